#include "hooks.h"
#include "pqb/boot.h"
#include "pqb/port.h"

#include <zephyr/arch/riscv/csr.h>
#include <zephyr/devicetree.h>
#include <zephyr/kernel.h>

BUILD_ASSERT(!IS_ENABLED(CONFIG_RISCV_PMP),
             "a locked PMP entry would outlast the hand-over; set CONFIG_RISCV_PMP=n");
BUILD_ASSERT(!IS_ENABLED(CONFIG_CACHE_MANAGEMENT),
             "the hand-over does not turn caches off; set CONFIG_CACHE_MANAGEMENT=n");
BUILD_ASSERT(!IS_ENABLED(CONFIG_FPU), "the hand-over does not wipe the FPU; set CONFIG_FPU=n");
BUILD_ASSERT(!IS_ENABLED(CONFIG_RISCV_HAS_PLIC), "the hand-over does not reset a PLIC");
BUILD_ASSERT(!IS_ENABLED(CONFIG_RISCV_HAS_CLIC) || IS_ENABLED(CONFIG_NUCLEI_ECLIC),
             "the hand-over resets no CLIC but Nuclei's");

#if DT_HAS_COMPAT_STATUS_OKAY(nuclei_systimer)
#define MTIMECMP (DT_REG_ADDR(DT_INST(0, nuclei_systimer)) + 8)
#elif DT_HAS_COMPAT_STATUS_OKAY(riscv_machine_timer)
#define MTIMECMP DT_REG_ADDR_BY_NAME(DT_INST(0, riscv_machine_timer), mtimecmp)
#elif defined(CONFIG_SYS_CLOCK_EXISTS)
#error "the hand-over cannot stop this system timer"
#endif

#define MSTATUS_AT_TRAP (MSTATUS_MPIE | MSTATUS_MPP)

int main(void)
{
    pqb_main();
}

/* The body starts with code. No instruction is all zeros or all ones. */
bool pqb_port_can_start(const uint32_t first_words[2], uint32_t body, uint32_t size)
{
    ARG_UNUSED(size);
    return body % 4 == 0 && (uint16_t)first_words[0] != 0 && first_words[0] != UINT32_MAX;
}

void pqb_forget_cached(uint32_t address, uint32_t size)
{
    ARG_UNUSED(address);
    ARG_UNUSED(size);
}

/* The machine timer counts from reset. Only its deadline can be taken away. */
static void stop_timer(void)
{
#ifdef MTIMECMP
    volatile uint32_t *deadline = (volatile uint32_t *)MTIMECMP;

    deadline[1] = UINT32_MAX;
    deadline[0] = UINT32_MAX;
#endif
}

static void stop_interrupts(void)
{
#ifdef CONFIG_NUCLEI_ECLIC
    /* Four bytes for each: pending, enabled, its trigger, and its level. */
    volatile uint8_t *settings = (volatile uint8_t *)DT_REG_ADDR(DT_NODELABEL(eclic)) + 0x1000;

    for (unsigned i = 0; i < 4 * CONFIG_NUM_IRQS; i++) {
        settings[i] = 0;
    }
    csr_write(0x307, 0); /* mtvt */
#endif
    csr_write(mie, 0);
}

/* A trap must not enter Zephyr's handler, whose RAM is about to be wiped. */
static void forget_traps(void)
{
    csr_write(mtvec, 0);
    csr_write(mscratch, 0);
    csr_write(mepc, 0);
    csr_write(mcause, 0);
    csr_clear(mstatus, MSTATUS_AT_TRAP);
}

void pqb_leave_zephyr(void)
{
    csr_clear(mstatus, MSTATUS_IEN);
    pqb_soc_leave();
    stop_timer();
    stop_interrupts();
    forget_traps();
}

_Noreturn void pqb_port_halt(void)
{
    for (;;) {
        __asm__ volatile("wfi");
    }
}
