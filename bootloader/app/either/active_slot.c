#include "active_slot.h"

#include "pqb/geometry.h"
#include "pqb/port.h"

#include <string.h>

static uint32_t slot_of_this_program(void)
{
    if (pqb_loads_into_ram()) {
        uint32_t slot;

        memcpy(&slot, pqb_port_ram_map(pqb_ram_slot_address(), sizeof slot), sizeof slot);
        return slot & 1u;
    }
    const pqb_area *second = pqb_numbered_slot(0, 1);

    return (uintptr_t)&pqb_active_slot_is_in_use - second->start < second->size ? 1 : 0;
}

/* Weak, for a program that also holds the boot logic, or that runs on a host. */
uint32_t pqb_active_slot(void) __attribute__((weak, alias("slot_of_this_program")));

bool pqb_active_slot_is_in_use(void)
{
    return true;
}

bool pqb_give_up_active_slot(void)
{
    return false;
}
