/* HDP, by the STM32WBA52 port. Zephyr's flash driver knows neither the secure world nor ECC faults,
 * so the flash, clock, watchdog and chip id are that port's too. It takes Zephyr for its
 * console. */
#include "cortex_m.h"
#include "hooks.h"

#include <zephyr/devicetree.h>
#include <zephyr/kernel.h>

BUILD_ASSERT(DT_SAME_NODE(DT_CLOCKS_CTLR(DT_NODELABEL(rcc)), DT_NODELABEL(clk_hsi)),
             "the port raises the clock from its reset state; have rcc run from clk_hsi");

/* As in stm32wba52.h, whose names clash with ST's. */
void pqb_console_open(void);
void pqb_console_close(void);

void pqb_console_open(void)
{
    z_arm_nmi_set_handler(pqb_nmi_handler);
}

void pqb_console_close(void)
{
    pqb_leave_zephyr();
}
