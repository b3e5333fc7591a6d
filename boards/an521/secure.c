/* For image 0. The bootloader has already made image 1's code non-secure. */
#include "an521.h"
#include "flash_range.h"
#include "pqb/port.h"
#include "trustzone.h"

#include <string.h>

#define SSRAM2 0x28000000u

/* The SAU is set as pqb_start_nonsecure() will set it, so that the port works before that too. */
void pqb_port_init(void)
{
    pqb_sau_open(0, NONSECURE_CODE_START, NONSECURE_CODE_END, 0);
    pqb_sau_open(2, NONSECURE_PERIPHERALS, SECURE_PERIPHERALS, 0);
    SAU_CTRL = SAU_ENABLE;
    APBNSPPCEXP1 |= PPC_UART0;
    pqb_barrier();
    pqb_console_open();
}

void pqb_open_gates(void)
{
    mpc_open_only(RAM_MPC, NONSECURE_RAM_START - SSRAM2, NONSECURE_RAM_END - SSRAM2);
    NSCCFG |= NSCCFG_CODE_IS_CALLABLE;
}

const uint8_t *pqb_port_flash_map(uint32_t address, size_t size)
{
    const uint32_t other = address - SECURE_ALIAS;

    if (!pqb_is_flash(address, size)) {
        return NULL;
    }
    if (other + size <= NONSECURE_CODE_START || other >= NONSECURE_CODE_END) {
        return (const uint8_t *)address;
    }
    return other >= NONSECURE_CODE_START && other + size <= NONSECURE_CODE_END
               ? (const uint8_t *)other
               : NULL;
}

bool pqb_port_flash_read(uint32_t address, void *out, size_t size)
{
    const uint8_t *bytes = pqb_port_flash_map(address, size);

    if (bytes != NULL) {
        memcpy(out, bytes, size);
    }
    return bytes != NULL;
}
