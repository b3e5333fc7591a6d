/* The program memory, which erases to zero. The CPU stalls while its own bank is busy. */
#include "flash_range.h"
#include "own_flash.h"
#include "pqb/port.h"
#include "stm32l071.h"

#include <string.h>

/* A store to flash starts the operation that PECR selects: with no bit set, programming a word. */
static bool operate(uint32_t operation, uint32_t address, uint32_t word)
{
    uint32_t interrupt_mask;

    if (pqb_is_own_flash(address)) {
        return false;
    }
    /* In an application: a key that is out of sequence, or meets an open lock, faults. */
    __asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(interrupt_mask) : : "memory");
    if (!(FLASH->pecr & PECR_PELOCK)) {
        FLASH->pecr |= PECR_PELOCK;
    }
    FLASH->pekeyr = PEKEY_1;
    FLASH->pekeyr = PEKEY_2;
    FLASH->prgkeyr = PRGKEY_1;
    FLASH->prgkeyr = PRGKEY_2;
    __asm__ volatile("msr primask, %0" : : "r"(interrupt_mask) : "memory");
    FLASH->sr = SR_ERRORS;
    FLASH->pecr |= operation;
    PQB_REGISTER(address) = word;
    pqb_barrier();
    while (FLASH->sr & SR_BSY) {
    }
    const uint32_t status = FLASH->sr;
    FLASH->sr = SR_EOP;
    FLASH->pecr &= ~operation;
    FLASH->pecr |= PECR_PELOCK;
    return (status & SR_ERRORS) == 0;
}

bool pqb_port_flash_write(uint32_t address, const void *data, size_t size)
{
    bool done = pqb_is_flash(address, size) && (address | size) % sizeof(uint32_t) == 0;

    for (size_t offset = 0; done && offset < size; offset += sizeof(uint32_t)) {
        uint32_t word;

        memcpy(&word, (const uint8_t *)data + offset, sizeof word);
        done = operate(0, address + offset, word);
    }
    return done;
}

bool pqb_port_flash_erase(uint32_t address)
{
    return pqb_is_flash(address, FLASH_PAGE_SIZE) && address % FLASH_PAGE_SIZE == 0 &&
           operate(PECR_ERASE | PECR_PROG, address, 0);
}
