#include "pqb/port.h"

#include <soc.h>
#include <zephyr/kernel.h>

#ifdef WDT_CR_WDRSTT
BUILD_ASSERT(!IS_ENABLED(CONFIG_WDT_DISABLE_AT_BOOT),
             "nothing could start this watchdog again; set CONFIG_WDT_DISABLE_AT_BOOT=n");

#define WDT_RESTART (0xa5000000u | WDT_CR_WDRSTT)

/* It runs from reset, for 16 seconds. Its mode can be set only once, which the application may. */
void pqb_port_watchdog_feed(void)
{
    WDT->WDT_CR = WDT_RESTART;
}
#endif
