#include "hooks.h"
#include "pqb/boot.h"
#include "pqb/port.h"

#include <zephyr/arch/riscv/csr.h>
#include <zephyr/drivers/timer/system_timer.h>
#include <zephyr/kernel.h>

BUILD_ASSERT(!IS_ENABLED(CONFIG_RISCV_PMP), "a locked PMP entry would outlast the hand-over");
BUILD_ASSERT(!IS_ENABLED(CONFIG_CACHE_MANAGEMENT), "the hand-over does not turn caches off");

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

void pqb_leave_zephyr(void)
{
    csr_clear(mstatus, MSTATUS_IEN);
    pqb_soc_leave();
    /* The machine timer cannot be stopped, but its deadline can be put off. */
    if (IS_ENABLED(CONFIG_SYS_CLOCK_EXISTS)) {
        sys_clock_set_timeout(K_TICKS_FOREVER, true);
    }
    /* A CLIC takes the place of mie. */
    for (unsigned irq = 0; IS_ENABLED(CONFIG_RISCV_HAS_CLIC) && irq < CONFIG_NUM_IRQS; irq++) {
        irq_disable(irq);
    }
    csr_write(mie, 0);
}

_Noreturn void pqb_port_halt(void)
{
    for (;;) {
        __asm__ volatile("wfi");
    }
}
