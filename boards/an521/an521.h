/* The registers of the AN521 that the port uses. */
#ifndef PQB_AN521_H
#define PQB_AN521_H

#include "cortex_m.h"

/* Sets a secure address apart from the non-secure one of the same thing. */
#define SECURE_ALIAS 0x10000000u

/* A memory protection controller admits either secure or non-secure accesses to each block. Its
 * table has a bit for each, which is set for non-secure, and is clear after a reset. */
#define CODE_MPC 0x58007000u
#define RAM_MPC 0x58008000u
#define MPC_CTRL(mpc) PQB_REGISTER(mpc)
#define MPC_BUS_ERROR 0x10u
#define MPC_LOCKED 0x80000000u /* until a reset */
#define MPC_BLK_MAX(mpc) PQB_REGISTER((mpc) + 0x10u)
#define MPC_BLOCK_SIZE(mpc) (32u << PQB_REGISTER((mpc) + 0x14u))
#define MPC_BLK_IDX(mpc) PQB_REGISTER((mpc) + 0x18u)
#define MPC_BLK_LUT(mpc) PQB_REGISTER((mpc) + 0x1cu)

#define NSCCFG PQB_REGISTER(0x50080014u)
#define NSCCFG_CODE_IS_CALLABLE 0x1u
#define APBNSPPCEXP1 PQB_REGISTER(0x50080084u)
#define PPC_UART0 0x20u

#define RESET_MASK PQB_REGISTER(0x50021104u)
#define RESET_BY_CPU0 0x10u

/* A word of the table in which the blocks that lie wholly between two offsets are non-secure. */
static inline uint32_t mpc_word(uint32_t mpc, uint32_t index, uint32_t start, uint32_t end)
{
    const uint32_t size = MPC_BLOCK_SIZE(mpc);
    uint32_t word = 0;

    for (uint32_t bit = 0; bit < 32; bit++) {
        const uint32_t block = (32 * index + bit) * size;
        word |= (uint32_t)(block >= start && block + size <= end) << bit;
    }
    return word;
}

static inline void mpc_open_only(uint32_t mpc, uint32_t start, uint32_t end)
{
    for (uint32_t index = 0; index <= MPC_BLK_MAX(mpc); index++) {
        MPC_BLK_IDX(mpc) = index;
        MPC_BLK_LUT(mpc) = mpc_word(mpc, index, start, end);
    }
}

void pqb_console_open(void);
void pqb_console_close(void);

#endif
