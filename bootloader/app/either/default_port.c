/* Alone in its file, so that the linker looks for a port's own definition in an archive. */
#include "pqb/port.h"

static bool protects_no_slot(uint32_t address)
{
    (void)address;
    return false;
}

bool pqb_port_slot_is_protected(uint32_t address) __attribute__((weak, alias("protects_no_slot")));
