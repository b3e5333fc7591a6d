#include "partition.h"

#include "trustzone.h"

#include <arm_cmse.h>

#define SCB_VTOR_NS PQB_REGISTER(0xe002ed08u)
#define SCB_NSACR PQB_REGISTER(0xe000ed8cu)
#define NSACR_FPU 0xc00u
#define NVIC_ITNS(index) PQB_REGISTER(0xe000e380u + (4 * (index)))
#define NVIC_ITNS_COUNT 4u

/* Arm's value for the top of a secure stack, to which no forged return can then succeed. */
#define STACK_SEAL 0xfef5eda5u

extern const char pqb_secure_ram_start[];
extern const char pqb_veneers_start[];
extern const char pqb_veneers_end[];

typedef void __attribute__((cmse_nonsecure_call)) nonsecure_entry(void);

static void open_memory(void)
{
    pqb_sau_open(0, NONSECURE_CODE_START, NONSECURE_CODE_END, 0);
    pqb_sau_open(1, NONSECURE_RAM_START, NONSECURE_RAM_END, 0);
    pqb_sau_open(2, NONSECURE_PERIPHERALS, SECURE_PERIPHERALS, 0);
    pqb_sau_open(3, PQB_LINKER_VALUE(pqb_veneers_start), PQB_LINKER_VALUE(pqb_veneers_end),
                 SAU_CALLABLE);
    SAU_CTRL = SAU_ENABLE;
    pqb_open_gates();
    pqb_barrier();
}

void pqb_share_fpu_and_interrupts(void)
{
    SCB_NSACR |= NSACR_FPU;
    for (uint32_t index = 0; index < NVIC_ITNS_COUNT; index++) {
        NVIC_ITNS(index) = UINT32_MAX;
    }
    pqb_barrier();
}

void pqb_start_nonsecure(void)
{
    static _Alignas(8) const uint32_t sealed_stack[2] = {STACK_SEAL, STACK_SEAL};
    const uint32_t vectors = PQB_LINKER_VALUE(pqb_nonsecure_body_start);

    /* Below the main stack lies non-secure RAM. The process stack is never used. */
    __asm__ volatile("msr msplim, %0" ::"r"(pqb_secure_ram_start));
    __asm__ volatile("msr psp, %0" ::"r"(sealed_stack));
    open_memory();

    SCB_VTOR_NS = vectors;
    __asm__ volatile("msr msp_ns, %0" ::"r"(PQB_REGISTER(vectors)));
    pqb_barrier();
    nonsecure_entry *const entry = (nonsecure_entry *)(PQB_REGISTER(vectors + 4) & ~1u);
    entry();
}

static bool lies_in(const void *start, size_t size, uint32_t first, uint32_t end)
{
    const uint32_t address = (uint32_t)(uintptr_t)start;

    return address >= first && address < end && size <= end - address;
}

/* The ranges are those that the SAU opens, less the peripherals; the TTA instruction adds the
 * caller's MPU. CMSE_NONSECURE would ask for its NSR and NSRW bits, which Renode never sets. */
bool pqb_nonsecure_may_read(const void *start, size_t size)
{
    return (lies_in(start, size, NONSECURE_RAM_START, NONSECURE_RAM_END) ||
            lies_in(start, size, NONSECURE_CODE_START, NONSECURE_CODE_END)) &&
           cmse_check_address_range((void *)start, size, CMSE_MPU_NONSECURE | CMSE_MPU_READ) !=
               NULL;
}

bool pqb_nonsecure_may_write(void *start, size_t size)
{
    return lies_in(start, size, NONSECURE_RAM_START, NONSECURE_RAM_END) &&
           cmse_check_address_range(start, size, CMSE_MPU_NONSECURE | CMSE_MPU_READWRITE) != NULL;
}
