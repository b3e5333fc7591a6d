#include "pqb/port.h"

#include <soc.h>

#ifdef WDT_CR_WDRSTT
#define WDT_RESTART (0xa5000000u | WDT_CR_WDRSTT)

/* It runs from reset, for 16 seconds. Its mode can be set only once, which the application may. */
void pqb_port_watchdog_feed(void)
{
    WDT->WDT_CR = WDT_RESTART;
}
#endif
