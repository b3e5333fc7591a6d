#include "hooks.h"
#include "pqb/port.h"

#include <soc.h>

#define IWDG_RELOAD_KEY 0xaaaau

void pqb_soc_leave(void)
{
#ifdef FLASH_ACR_DCRST
    /* A cache can be emptied only while it is off. */
    FLASH->ACR &= ~(FLASH_ACR_ICEN | FLASH_ACR_DCEN);
    FLASH->ACR |= FLASH_ACR_ICRST | FLASH_ACR_DCRST;
    FLASH->ACR &= ~(FLASH_ACR_ICRST | FLASH_ACR_DCRST);
#endif
#ifdef FLASH_ACR_ARTRST
    FLASH->ACR &= ~(FLASH_ACR_ARTEN | FLASH_ACR_PRFTEN);
    FLASH->ACR |= FLASH_ACR_ARTRST;
    FLASH->ACR &= ~FLASH_ACR_ARTRST;
#endif
#ifdef ICACHE_CR_EN
    /* Turning it off empties it. It caches data too, and could keep the secret. */
    ICACHE->CR &= ~ICACHE_CR_EN;
#endif
}

#ifdef IWDG
/* Harmless while the watchdog is off. An option byte can have it run from reset. */
void pqb_port_watchdog_feed(void)
{
    IWDG->KR = IWDG_RELOAD_KEY;
}
#endif
