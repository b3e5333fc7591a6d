/* With RAM load, the checks on an image read its copy in the window as they would read flash. */
#include "pqb/geometry.h"
#include "pqb/sandbox.h"

#include <string.h>

#if PQB_EITHER_SLOT

static uint8_t *ram_at_its_address(uint32_t address, size_t size)
{
    (void)size;
    return (uint8_t *)(uintptr_t)address;
}

uint8_t *pqb_port_ram_map(uint32_t address, size_t size)
    __attribute__((weak, alias("ram_at_its_address")));

#if !PQB_SANDBOX

const uint8_t *pqb_reach_flash_in_place(uint32_t address, size_t size)
{
    return pqb_is_in_ram_window(address, size) ? pqb_port_ram_map(address, size)
                                               : pqb_port_flash_map(address, size);
}

bool pqb_reach_flash(uint32_t address, void *out, size_t size)
{
    if (!pqb_is_in_ram_window(address, size)) {
        return pqb_port_flash_read(address, out, size);
    }
    memcpy(out, pqb_port_ram_map(address, size), size);
    return true;
}

#endif
#endif
