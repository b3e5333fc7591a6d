/* What trustzone/nonsecure.c leaves to the chip. */
#include "pqb/port.h"
#include "stm32wba52.h"

void pqb_port_watchdog_feed(void)
{
    IWDG_KR = IWDG_RELOAD;
}
