/* Nordic's start-up code writes these settings if it misses them, and resets. In a trial, that
 * would be a revert before main(). So they are made here, before any image has run. */
#include "nrf52840.h"
#include "pqb/port.h"

/* CMakeLists.txt sets them from PQB_NRF52840_UICR. */
#ifndef PQB_UICR_RESET_PIN
#define PQB_UICR_RESET_PIN 0
#endif
#ifndef PQB_UICR_NFC_PINS_AS_GPIO
#define PQB_UICR_NFC_PINS_AS_GPIO 0
#endif

/* Only a word that is still `unset`, and can become `value`: one that is blank, or that a power cut
 * left half written. True if it has become that. The next boot then finds it set, so a reset that
 * follows from this cannot repeat. Not inlined, for the sake of flash. */
__attribute__((noinline)) static bool set_word(volatile uint32_t *word, uint32_t unset,
                                               uint32_t value)
{
    if ((*word & (unset | value)) != (unset | value)) {
        return false;
    }
    pqb_nvmc_set_access(NVMC_WRITE);
    *word = value;
    pqb_nvmc_set_access(NVMC_READ_ONLY);
    return *word == value;
}

void pqb_set_up_uicr(void)
{
    bool changed = false;

    for (uint32_t copy = 0; PQB_UICR_RESET_PIN && copy < UICR_PSELRESET_COUNT; copy++) {
        changed |= set_word(&UICR_PSELRESET(copy), UICR_PIN_DISCONNECTED, RESET_PIN);
    }
    if (PQB_UICR_NFC_PINS_AS_GPIO) {
        changed |= set_word(&UICR_NFCPINS, UICR_PINS_FOR_NFC, ~UICR_PINS_FOR_NFC);
    }
    /* The chip reads them only at a reset. */
    if (changed) {
        pqb_port_reset();
    }
}
