#include "cortex_m.h"
#include "pqb/boot.h"
#include "pqb/port.h"

#define DEMCR PQB_REGISTER(0xe000edfcu)
#define DEMCR_TRACE 0x01000000u /* powers the watchpoint and trace units */
#define DEMCR_MONITOR 0x00010000u
#define DWT_COMPARATORS (PQB_REGISTER(0xe0001000u) >> 28)
#define DWT_FUNCTION(n) PQB_REGISTER(0xe0001028u + 16u * (n))

/* They outlast a soft reset, so an application could have one watch for a byte of the secret.
 * On Armv6-M only a debugger can reach them. */
static void clear_debug_units(void)
{
#ifndef __ARM_ARCH_6M__
    const uint32_t setting = DEMCR;

    for (uint32_t left = setting & DEMCR_TRACE ? DWT_COMPARATORS : 0; left > 0; left--) {
        DWT_FUNCTION(left - 1) = 0;
    }
    DEMCR = setting & ~(DEMCR_TRACE | DEMCR_MONITOR);
    if (DEMCR & DEMCR_TRACE) {
        pqb_port_halt();
    }
#endif
}

int main(void)
{
    clear_debug_units();
    pqb_main();
}
