/* The port, as far as every non-secure image has the same. */
#include "pqb/port.h"
#include "psa/update.h"

/* The secure image has opened the console. */
void pqb_port_init(void)
{
}

_Noreturn void pqb_port_reset(void)
{
    (void)psa_fwu_request_reboot();
    pqb_port_halt();
}

_Noreturn void pqb_port_halt(void)
{
    for (;;) {
        __asm__ volatile("wfi");
    }
}
