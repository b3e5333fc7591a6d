/* The sandbox's port, for a core with an MPU of eight regions or more. sandbox.ld lays RAM out and
 * works out the sizes, and sandbox_switch.S changes sides. */
#include "pqb/sandbox.h"
#include "cortex_m.h"

#include <string.h>

#define MPU_CTRL PQB_REGISTER(0xe000ed94u)
#define MPU_RNR PQB_REGISTER(0xe000ed98u)
#define MPU_RBAR PQB_REGISTER(0xe000ed9cu)
#define MPU_RASR PQB_REGISTER(0xe000eda0u) /* RLAR on Armv8-M */
#define MPU_MAIR0 PQB_REGISTER(0xe000edc0u)
#define ON_OVER_DEFAULT_MAP 0x5u /* which serves privileged code alone */
#define REGIONS 8u

#define XPSR_THUMB 0x01000000u

typedef struct {
    const char *base;
    const char *attributes;
} region;

typedef struct {
    uint32_t control;
#if __ARM_ARCH >= 8
    uint32_t memory_types;
#endif
    uint32_t regions[REGIONS][2];
} mpu_setting;

typedef struct {
    uint32_t r0_to_r3[4];
    uint32_t r12;
    uint32_t lr;
    uint32_t pc;
    uint32_t xpsr;
} exception_frame;

extern char pqb_arena_start[];
extern char pqb_arena_stack_top[];
extern const char pqb_arena_end[];
extern const char pqb_arena_size[];

#if __ARM_ARCH >= 8

#define BASE_BITS UINT32_MAX
#define NORMAL_MEMORY 0xaau /* write-through */

/* RBAR, for any privilege. */
#define READ_EXECUTE 0x6
#define READ_ONLY 0x7
#define READ_WRITE 0x3
#define UP_TO(end) ((end) - 32 + 1)

/* Regions must not overlap. */
static const region sandbox_regions[REGIONS] = {
    {pqb_boot_start + READ_EXECUTE, UP_TO(pqb_store_start)},
    {pqb_boot_end + READ_ONLY, UP_TO(pqb_flash_end)},
    {pqb_arena_start + READ_WRITE, UP_TO(pqb_arena_end)},
};

#else

#define BASE_BITS (~0x1fu) /* the others read as the region's number */

/* RASR without the size: enabled, normal memory, write-through. The monitor can read and write all
 * but DENIED and CODE, and the sandbox can do what the name says. */
#define DENIED 0x10020001
#define NOTHING 0x11020001
#define READ_ONLY 0x12020001
#define READ_WRITE 0x13020001
#define CODE 0x06020001

/* Each stands for RASR's fields SIZE and SRD. */
extern const char pqb_mpu_flash[], pqb_mpu_code[], pqb_mpu_private[], pqb_mpu_private_rest[];
extern const char pqb_mpu_ram[], pqb_mpu_own_ram[], pqb_mpu_monitor_ram[];
extern const char pqb_mpu_private_base[], pqb_mpu_private_rest_base[];

/* A later region wins. */
static const region sandbox_regions[REGIONS] = {
    {pqb_flash_start, pqb_mpu_flash + READ_ONLY},
    {pqb_flash_start, pqb_mpu_code + CODE},
    {pqb_mpu_private_base, pqb_mpu_private + NOTHING},
    {pqb_mpu_private_rest_base, pqb_mpu_private_rest + NOTHING},
    {pqb_ram_start, pqb_mpu_ram + DENIED},
    {pqb_ram_start, pqb_mpu_own_ram + READ_WRITE},
    {pqb_ram_start, pqb_mpu_monitor_ram + NOTHING},
};

#endif

/* The board's own, while the sandbox is open. */
static mpu_setting set_aside;

/* Gives the MPU that setting, and leaves its last one there. */
static void exchange_setting(void)
{
    const uint32_t control = set_aside.control;

    set_aside.control = MPU_CTRL;
    MPU_CTRL = 0;
    for (uint32_t number = 0; number < REGIONS; number++) {
        uint32_t *words = set_aside.regions[number];
        MPU_RNR = number;
        const uint32_t base = MPU_RBAR;
        const uint32_t attributes = MPU_RASR;
        MPU_RBAR = words[0];
        MPU_RASR = words[1];
        words[0] = base;
        words[1] = attributes;
    }
#if __ARM_ARCH >= 8
    const uint32_t memory_types = MPU_MAIR0;
    MPU_MAIR0 = set_aside.memory_types;
    set_aside.memory_types = memory_types;
#endif
    MPU_CTRL = control;
    pqb_barrier();
}

static bool is_confined(void)
{
    bool holds = MPU_CTRL == ON_OVER_DEFAULT_MAP;

    for (uint32_t number = 0; number < REGIONS; number++) {
        MPU_RNR = number;
        holds &= (MPU_RBAR & BASE_BITS) == (uintptr_t)sandbox_regions[number].base &&
                 MPU_RASR == (uintptr_t)sandbox_regions[number].attributes;
    }
    return holds;
}

static void wipe_arena(void)
{
    memset(pqb_arena_start, 0, PQB_LINKER_VALUE(pqb_arena_size));
}

static void set_sandbox_stack(const void *top)
{
    __asm__ volatile("msr psp, %0" : : "r"(top) : "memory");
}

bool pqb_port_sandbox_open(void)
{
    exception_frame *first = (void *)(PQB_LINKER_VALUE(pqb_arena_stack_top) - sizeof *first);

    wipe_arena();
    first->pc = (uintptr_t)pqb_sandbox_main & ~1u;
    first->xpsr = XPSR_THUMB;
    set_sandbox_stack(first);
    set_aside.control = ON_OVER_DEFAULT_MAP;
#if __ARM_ARCH >= 8
    set_aside.memory_types = NORMAL_MEMORY;
#endif
    memcpy(set_aside.regions, sandbox_regions, sizeof set_aside.regions);
    exchange_setting();
    return is_confined();
}

void pqb_port_sandbox_close(void)
{
    exchange_setting();
    set_sandbox_stack(NULL);
#ifdef PQB_CONFIDENTIAL
    wipe_arena(); /* of keys and plaintext, as recovery may run next */
#endif
}

bool pqb_port_is_in_sandbox(void)
{
    uint32_t control;

    __asm__ volatile("mrs %0, control" : "=r"(control));
    return (control & 1u) != 0;
}
