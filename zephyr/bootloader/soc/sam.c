#include "pqb/port.h"

#include <soc.h>
#include <zephyr/kernel.h>

#ifdef WDT_CR_WDRSTT
BUILD_ASSERT(!IS_ENABLED(CONFIG_WDT_DISABLE_AT_BOOT),
             "nothing could start this watchdog again; set CONFIG_WDT_DISABLE_AT_BOOT=n");

#define WDT_RESTART (0xa5000000u | WDT_CR_WDRSTT)
#define QUIET_US 200u           /* three periods of the slow clock at its slowest */
#define RESTART_EVERY_US 10000u /* so that the waits take 2% of the time */

/* It runs from reset, for 16 seconds. Its mode can be set only once, which the application may. */
void pqb_port_watchdog_feed(void)
{
    static uint32_t restarted_at;

    if (k_cycle_get_32() - restarted_at < k_us_to_cyc_ceil32(RESTART_EVERY_US)) {
        return;
    }
    WDT->WDT_CR = WDT_RESTART;
    k_busy_wait(QUIET_US); /* another write so soon could end the period early */
    restarted_at = k_cycle_get_32();
}
#endif
