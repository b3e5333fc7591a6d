/* The registers that zephyr/bootloader/soc/nordic.c uses. */
#ifndef STAND_IN_NRFX_H
#define STAND_IN_NRFX_H

#include <stdint.h>

typedef volatile struct {
    uint32_t ENABLE, INTENCLR, TASKS_STOPTX, TASKS_STOPRX;
    uint32_t EVENTS_TXSTARTED, EVENTS_ENDTX, EVENTS_RXSTARTED, EVENTS_ENDRX, EVENTS_RXTO;
} NRF_UARTE_Type;

typedef volatile struct {
    uint32_t RUNSTATUS, RR[8];
} NRF_WDT_Type;

#define WDT_RR_RR_Reload 0x6e524635u
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(array)[0])

#endif
