#include "pqb/flash.h"

#include "pqb/layout.h"
#include "pqb/sandbox.h"

/* With no `expected`, compares with the erased value. */
static bool matches(uint32_t address, const uint8_t *expected, size_t size)
{
    const uint8_t erased = pqb_flash_layout()->erased;
    PQB_SCRATCH uint8_t found[32];

    while (size > 0) {
        const size_t count = size < sizeof found ? size : sizeof found;
        if (!pqb_port_flash_read(address, found, count)) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            if (found[i] != (expected != NULL ? expected[i] : erased)) {
                return false;
            }
        }
        expected = expected != NULL ? expected + count : NULL;
        address += (uint32_t)count;
        size -= count;
    }
    return true;
}

bool pqb_flash_holds(uint32_t address, const void *data, size_t size)
{
    return matches(address, data, size);
}

bool pqb_flash_is_erased(uint32_t address, size_t size)
{
    return matches(address, NULL, size);
}

bool pqb_flash_write(uint32_t address, const void *data, size_t size)
{
    return pqb_port_flash_write(address, data, size) && matches(address, data, size);
}

bool pqb_flash_erase(uint32_t address, uint32_t size)
{
    const uint32_t sector = pqb_flash_layout()->sector_size;

    for (uint32_t offset = 0; offset < size; offset += sector) {
        pqb_port_watchdog_feed();
        if (!pqb_port_flash_erase(address + offset) || !matches(address + offset, NULL, sector)) {
            return false;
        }
    }
    return true;
}
