#include "hooks.h"

#include <soc.h>
#include <zephyr/drivers/clock_control.h>
#include <zephyr/drivers/clock_control/clock_control_silabs.h>
#include <zephyr/kernel.h>

/* A FIFO of 16 bytes, and the one that is being sent. */
#define LONGEST_QUEUE_US(node) (180u * USEC_PER_SEC / DT_PROP(node, current_speed))

#ifdef CONFIG_SERIAL
/* An application's driver does not take a UART whose clock is already on. */
#define STOP_UART(node)                                                                            \
    {                                                                                              \
        struct silabs_clock_control_cmu_config clock = SILABS_DT_CLOCK_CFG(node);                  \
        k_busy_wait(LONGEST_QUEUE_US(node));                                                       \
        clock_control_off(DEVICE_DT_GET(DT_CLOCKS_CTLR(node)), &clock);                            \
    }
#else
#define STOP_UART(node)
#endif

/* Zephyr moves the peripherals to their non-secure aliases. After a reset they are secure. */
static void make_peripherals_secure(void)
{
#ifdef CONFIG_ARM_SECURE_FIRMWARE
    SMU_S->IEN = 0;
    SAU->CTRL = 0;
    __DSB();
    __ISB();
    SMU_S->PPUSATD0_SET = _SMU_PPUSATD0_RESETVALUE;
    SMU_S->PPUSATD1_SET = _SMU_PPUSATD1_RESETVALUE;
#endif
}

void pqb_soc_leave(void)
{
    DT_FOREACH_STATUS_OKAY(silabs_gecko_usart, STOP_UART)
    make_peripherals_secure();
}
