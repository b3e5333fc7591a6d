/* FPROT's bits can be cleared but not set until a reset, so the application cannot undo this. */
#include "k64f.h"
#include "pqb/hardening.h"
#include "pqb/port.h"

#define REGIONS (PQB_LINKER_VALUE(pqb_boot_end) / FLASH_REGION_SIZE)

/* Not inlined, so that it shares no value with the writes or with its other call. */
__attribute__((noinline)) static bool is_locked(void)
{
    for (uint32_t region = 0; region < REGIONS; region++) {
        if (FTFE_FPROT(region / 8) & 1u << region % 8) {
            return false;
        }
    }
    return true;
}

static void protect(uint32_t regions)
{
    for (uint32_t region = 0; region < regions; region++) {
        FTFE_FPROT(region / 8) &= (uint8_t)~(1u << region % 8);
    }
}

/* The region that the code shares with the store has to wait. */
void pqb_port_lock_code(void)
{
    protect(PQB_LINKER_VALUE(pqb_store_start) / FLASH_REGION_SIZE);
}

bool pqb_port_lock(void)
{
    protect(REGIONS);
    return is_locked();
}

void pqb_halt_unless_locked(void)
{
    if (PQB_HARDENED && !is_locked()) {
        pqb_port_halt();
    }
}
