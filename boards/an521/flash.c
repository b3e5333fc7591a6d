/* The "flash" is RAM, which reads 0xff once it is erased, as in TF-M's driver. */
#include "an521.h"
#include "flash_range.h"
#include "own_flash.h"
#include "pqb/port.h"

#include <string.h>

#define SECTOR_SIZE 4096u

bool pqb_port_flash_write(uint32_t address, const void *data, size_t size)
{
    if (!pqb_is_flash(address, size) || pqb_is_own_flash(address)) {
        return false;
    }
    for (size_t offset = 0; offset < size; offset += sizeof(uint32_t)) {
        uint32_t word;

        memcpy(&word, (const uint8_t *)data + offset, sizeof word);
        PQB_REGISTER(address + offset) = word;
    }
    return true;
}

bool pqb_port_flash_erase(uint32_t address)
{
    if (!pqb_is_flash(address, SECTOR_SIZE) || pqb_is_own_flash(address)) {
        return false;
    }
    for (uint32_t offset = 0; offset < SECTOR_SIZE; offset += sizeof(uint32_t)) {
        PQB_REGISTER(address + offset) = UINT32_MAX;
    }
    return true;
}
