#include "hooks.h"

#include <soc.h>
#include <zephyr/drivers/clock_control.h>
#include <zephyr/drivers/clock_control/clock_control_silabs.h>
#include <zephyr/kernel.h>

#define CONSOLE DT_CHOSEN(zephyr_console)
#define LONGEST_QUEUE_BITS 180u /* a FIFO of 16 bytes, and the one that is being sent */

/* An application's driver does not take a UART whose clock is already on. */
static void stop_console(void)
{
#ifdef CONFIG_SERIAL
    static const struct silabs_clock_control_cmu_config clock = SILABS_DT_CLOCK_CFG(CONSOLE);

    k_busy_wait(LONGEST_QUEUE_BITS * USEC_PER_SEC / DT_PROP(CONSOLE, current_speed));
    clock_control_off(DEVICE_DT_GET(DT_CLOCKS_CTLR(CONSOLE)), (clock_control_subsys_t)&clock);
#endif
}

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
    stop_console();
    make_peripherals_secure();
}
