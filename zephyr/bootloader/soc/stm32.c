#include "hooks.h"
#include "pqb/port.h"

#include <soc.h>

#define IWDG_RELOAD_KEY 0xaaaau
#define IWDG_UNLOCK_KEY 0x5555u
#define IWDG_HALF_A_SECOND 0u /* prescalers */
#define IWDG_32_SECONDS 6u

#ifdef FLASH_OPTCR_IWDG_SW
#define FLASH_OPTCR_WDG_SW FLASH_OPTCR_IWDG_SW
#endif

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

#ifdef FLASH_OPTCR_WDG_SW
/* On the F2, F4 and F7 an erase outlasts such a watchdog's period, and nothing can feed it then. */
static void set_period_if_it_runs_from_reset(uint32_t prescaler)
{
    if (FLASH->OPTCR & FLASH_OPTCR_WDG_SW) {
        return;
    }
    IWDG->KR = IWDG_UNLOCK_KEY;
    IWDG->PR = prescaler;
    while (IWDG->SR != 0) {
    }
    IWDG->KR = IWDG_RELOAD_KEY;
}

void pqb_soc_before_erasing(void)
{
    set_period_if_it_runs_from_reset(IWDG_32_SECONDS);
}

void pqb_soc_after_erasing(void)
{
    set_period_if_it_runs_from_reset(IWDG_HALF_A_SECOND);
}
#endif
