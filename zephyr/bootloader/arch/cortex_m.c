#include "hooks.h"

#include <cmsis_core.h>
#include <zephyr/drivers/timer/system_timer.h>
#include <zephyr/kernel.h>

BUILD_ASSERT(
    !IS_ENABLED(CONFIG_SYS_CLOCK_EXISTS) || IS_ENABLED(CONFIG_CORTEX_M_SYSTICK) ||
        IS_ENABLED(CONFIG_SYSTEM_TIMER_HAS_DISABLE_SUPPORT),
    "the hand-over cannot stop this system timer; use CONFIG_CORTEX_M_SYSTICK in its place");
BUILD_ASSERT(!IS_ENABLED(CONFIG_FPU), "the hand-over does not wipe the FPU; set CONFIG_FPU=n");
BUILD_ASSERT(!IS_ENABLED(CONFIG_ARM_MPU) || IS_ENABLED(CONFIG_CPU_HAS_ARM_MPU),
             "the hand-over does not reset this vendor's MPU; set CONFIG_ARM_MPU=n");
BUILD_ASSERT(!IS_ENABLED(CONFIG_TRUSTED_EXECUTION_SECURE),
             "the hand-over starts no non-secure image; set CONFIG_TRUSTED_EXECUTION_SECURE=n");

#define AIRCR_KEY (0x05fau << SCB_AIRCR_VECTKEY_Pos)

#if defined(__DCACHE_PRESENT) && __DCACHE_PRESENT
#define HAS_DATA_CACHE 1
#endif

void pqb_forget_cached(uint32_t address, uint32_t size)
{
#ifdef HAS_DATA_CACHE
    SCB_InvalidateDCache_by_Addr((void *)address, (int32_t)size);
#else
    ARG_UNUSED(address);
    ARG_UNUSED(size);
#endif
}

static void stop_timers(void)
{
#ifdef CONFIG_SYSTEM_TIMER_HAS_DISABLE_SUPPORT
    sys_clock_disable();
#endif
#ifdef CONFIG_CPU_CORTEX_M_HAS_SYSTICK
    SysTick->CTRL = 0;
    SysTick->LOAD = 0;
    SysTick->VAL = 0;
#endif
}

static void stop_interrupts(void)
{
    for (int irq = 0; irq < CONFIG_NUM_IRQS; irq++) {
        NVIC_DisableIRQ(irq);
        NVIC_ClearPendingIRQ(irq);
        NVIC_SetPriority(irq, 0);
    }
    SCB->ICSR = SCB_ICSR_PENDSTCLR_Msk | SCB_ICSR_PENDSVCLR_Msk;
    SCB->SCR = 0;
#ifdef CONFIG_ARM_SECURE_FIRMWARE
    SCB->AIRCR = AIRCR_KEY; /* Zephyr gives the NMI and the faults to the non-secure world */
#endif
#ifdef CONFIG_ARMV7_M_ARMV8_M_MAINLINE
    const int first_with_priority = MemoryManagement_IRQn;

    SCB->SHCSR = 0;
    SCB->CCR &= ~(SCB_CCR_DIV_0_TRP_Msk | SCB_CCR_UNALIGN_TRP_Msk);
    __set_BASEPRI(0);
#else
    const int first_with_priority = SVCall_IRQn;
#endif
    for (int exception = first_with_priority; exception < 0; exception++) {
        NVIC_SetPriority(exception, 0);
    }
}

static void stop_caches_and_mpu(void)
{
#ifdef HAS_DATA_CACHE
    if (SCB->CCR & SCB_CCR_DC_Msk) {
        SCB_DisableDCache();
    }
#endif
#if defined(__ICACHE_PRESENT) && __ICACHE_PRESENT
    SCB_DisableICache();
#endif
#ifdef CONFIG_ARM_MPU
    MPU->CTRL = 0;
    for (uint32_t left = (MPU->TYPE & MPU_TYPE_DREGION_Msk) >> MPU_TYPE_DREGION_Pos; left > 0;) {
        ARM_MPU_ClrRegion(--left);
    }
#endif
}

/* Zephyr runs main() on the process stack. This goes on at the same address. */
static void use_main_stack(void)
{
    uint32_t scratch;

#ifdef CONFIG_CPU_CORTEX_M_HAS_SPLIM
    __set_MSPLIM(0);
    __set_PSPLIM(0);
    SCB->CCR &= ~SCB_CCR_STKOFHFNMIGN_Msk;
#endif
    __asm__ volatile("mov %0, sp\n\tmsr msp, %0\n\tmsr control, %1\n\tisb"
                     : "=&l"(scratch)
                     : "l"(0)
                     : "memory");
    __set_PSP(0);
}

void pqb_leave_zephyr(void)
{
    __disable_irq();
    pqb_soc_leave();
    stop_timers();
    stop_interrupts();
    stop_caches_and_mpu();
    use_main_stack();
    __DSB();
    __enable_irq(); /* as after a reset; nothing is left that could interrupt */
}
