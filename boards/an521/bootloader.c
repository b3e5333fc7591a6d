/* The bootloader divides the flash between the worlds, and locks the MPC against TF-M.
 *
 * TF-M would make the update slots and image 1's trailer non-secure. But its flash driver uses only
 * secure addresses, so its Firmware Update service would fault on them. */
#include "an521.h"
#include "pqb/port.h"

extern const char pqb_image1_start[];
extern const char pqb_image1_body_limit[];

#define NONSECURE_START (PQB_LINKER_VALUE(pqb_image1_start) - SECURE_ALIAS)
#define NONSECURE_END (PQB_LINKER_VALUE(pqb_image1_body_limit) - SECURE_ALIAS)

void pqb_port_init(void)
{
    RESET_MASK |= RESET_BY_CPU0; /* or pqb_port_reset() would be ignored */
    pqb_console_open();
}

/* Not inlined, so that one glitch cannot spoil both a write and its check. */
__attribute__((noinline)) static bool is_locked(void)
{
    for (uint32_t index = 0; index <= MPC_BLK_MAX(CODE_MPC); index++) {
        MPC_BLK_IDX(CODE_MPC) = index;
        if (MPC_BLK_LUT(CODE_MPC) != mpc_word(CODE_MPC, index, NONSECURE_START, NONSECURE_END)) {
            return false;
        }
    }
    return (MPC_CTRL(CODE_MPC) & MPC_LOCKED) != 0;
}

bool pqb_port_lock(void)
{
    mpc_open_only(CODE_MPC, NONSECURE_START, NONSECURE_END);
    MPC_CTRL(CODE_MPC) = MPC_BUS_ERROR | MPC_LOCKED;
    pqb_barrier();
    return is_locked();
}

_Noreturn void pqb_port_start(uint32_t body)
{
    if (!is_locked()) {
        pqb_port_halt();
    }
    pqb_console_close();
    pqb_hand_over(body);
}
