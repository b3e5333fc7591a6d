/* Reads of the program flash. A phrase that power cut short, or that was programmed twice, gives a
 * bus fault on every read until its sector is erased. The Zephyr build uses this on other chips. */
#include "flash_range.h"
#include "k64f.h"
#include "pqb/port.h"

#include <string.h>

#define SCB_CCR PQB_REGISTER(0xe000ed14u)
#define CCR_BFHFNMIGN 0x100u
#define SCB_CFSR PQB_REGISTER(0xe000ed28u)
#define CFSR_BUS_FAULTS 0xff00u

/* From here on a load's bus fault is only recorded. Interrupts wait. */
AFTER_VECTORS static void begin_guard(void)
{
    __asm__ volatile("cpsid f" ::: "memory");
    SCB_CFSR = CFSR_BUS_FAULTS;
    SCB_CCR |= CCR_BFHFNMIGN;
    pqb_barrier();
}

/* False if there was a fault. */
AFTER_VECTORS static bool end_guard(void)
{
    pqb_barrier();
    const bool sound = (SCB_CFSR & CFSR_BUS_FAULTS) == 0;
    SCB_CFSR = CFSR_BUS_FAULTS;
    SCB_CCR &= ~CCR_BFHFNMIGN;
    __asm__ volatile("cpsie f" ::: "memory");
    return sound;
}

AFTER_VECTORS const uint8_t *pqb_port_flash_map(uint32_t address, size_t size)
{
    if (!pqb_is_flash(address, size)) {
        return NULL;
    }
    begin_guard();
    for (uint32_t phrase = address & ~(FLASH_PHRASE_SIZE - 1); phrase < address + size;
         phrase += FLASH_PHRASE_SIZE) {
        (void)PQB_REGISTER(phrase);
    }
    return end_guard() ? (const uint8_t *)address : NULL;
}

AFTER_VECTORS bool pqb_port_flash_read(uint32_t address, void *out, size_t size)
{
    if (!pqb_is_flash(address, size)) {
        return false;
    }
    begin_guard();
    memcpy(out, (const void *)address, size);
    return end_guard();
}
