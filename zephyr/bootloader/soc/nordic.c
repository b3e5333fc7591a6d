/* The nRF52, nRF53 and nRF91. */
#include "hooks.h"
#include "pqb/port.h"

#include <nrfx.h>
#include <zephyr/devicetree.h>

/* Several bytes' time at 9600 baud. A UART that flow control holds must not hold the boot. */
#define POLL_LIMIT 50000u

#if defined(CONFIG_SERIAL) && DT_HAS_COMPAT_STATUS_OKAY(nordic_nrf_uarte)
static void await(const volatile uint32_t *event)
{
    for (uint32_t poll = 0; poll < POLL_LIMIT && *event == 0; poll++) {
    }
}

/* Its receiver would go on writing by DMA into what is then the application's RAM. */
static void stop_uart(NRF_UARTE_Type *uarte)
{
    uarte->INTENCLR = UINT32_MAX;
    if (uarte->EVENTS_TXSTARTED) {
        await(&uarte->EVENTS_ENDTX);
    }
    uarte->TASKS_STOPTX = 1;
    uarte->TASKS_STOPRX = 1;
    if (uarte->EVENTS_RXSTARTED) {
        await(&uarte->EVENTS_RXTO);
    }
    uarte->ENABLE = 0;
    uarte->EVENTS_RXSTARTED = 0;
    uarte->EVENTS_ENDRX = 0;
    uarte->EVENTS_RXTO = 0;
    uarte->EVENTS_ENDTX = 0;
}

#define STOP_UART(node) stop_uart((NRF_UARTE_Type *)DT_REG_ADDR(node));
#else
#define STOP_UART(node)
#endif

void pqb_soc_leave(void)
{
    DT_FOREACH_STATUS_OKAY(nordic_nrf_uarte, STOP_UART)
#ifdef PPI_PRESENT
    NRF_PPI->CHENCLR = UINT32_MAX;
#endif
#ifdef DPPI_PRESENT
    NRF_DPPIC->CHENCLR = UINT32_MAX;
#endif
#ifdef CACHE_ENABLE_ENABLE_Msk
    NRF_CACHE->ENABLE = 0;
    NRF_CACHE->INVALIDATE = 1;
#elif defined(NVMC_ICACHECNF_CACHEEN_Msk)
    NRF_NVMC->ICACHECNF = 0;
#endif
}

static void feed(NRF_WDT_Type *watchdog)
{
    for (size_t i = 0; watchdog->RUNSTATUS != 0 && i < ARRAY_SIZE(watchdog->RR); i++) {
        watchdog->RR[i] = WDT_RR_RR_Reload;
    }
}

/* A watchdog keeps running through a soft reset, with the channels that the application chose. */
void pqb_port_watchdog_feed(void)
{
    feed((NRF_WDT_Type *)DT_REG_ADDR(DT_NODELABEL(wdt0)));
#if DT_NODE_EXISTS(DT_NODELABEL(wdt1))
    feed((NRF_WDT_Type *)DT_REG_ADDR(DT_NODELABEL(wdt1)));
#endif
}
