/* As much of CMSIS as zephyr/bootloader/arch/cortex_m.c uses, at the architecture's addresses. */
#ifndef STAND_IN_CMSIS_CORE_H
#define STAND_IN_CMSIS_CORE_H

#include <stdint.h>

#define SCS(offset) (*(volatile uint32_t *)(0xe000e000u + (offset)))

typedef volatile struct {
    uint32_t CTRL, LOAD, VAL;
} systick_registers;

typedef volatile struct {
    uint32_t CPUID, ICSR, VTOR, AIRCR, SCR, CCR, SHPR[3], SHCSR;
} scb_registers;

typedef volatile struct {
    uint32_t TYPE, CTRL, RNR, RBAR, RASR;
} mpu_registers;

#define SysTick ((systick_registers *)&SCS(0x010))
#define SCB ((scb_registers *)&SCS(0xd00))
#define MPU ((mpu_registers *)&SCS(0xd90))

enum {
    MemoryManagement_IRQn = -12,
    SVCall_IRQn = -5
};

#define SCB_ICSR_PENDSTCLR_Msk (1u << 25)
#define SCB_ICSR_PENDSVCLR_Msk (1u << 27)
#define SCB_AIRCR_VECTKEY_Pos 16
#define SCB_CCR_UNALIGN_TRP_Msk (1u << 3)
#define SCB_CCR_DIV_0_TRP_Msk (1u << 4)
#define SCB_CCR_STKOFHFNMIGN_Msk (1u << 10)
#define SCB_CCR_DC_Msk (1u << 16)
#define SCB_CCR_IC_Msk (1u << 17)
#define MPU_TYPE_DREGION_Pos 8
#define MPU_TYPE_DREGION_Msk 0xff00u

#define NVIC_DisableIRQ(irq) (SCS(0x180 + (irq) / 32 * 4) = 1u << (irq) % 32)
#define NVIC_ClearPendingIRQ(irq) (SCS(0x280 + (irq) / 32 * 4) = 1u << (irq) % 32)
#define NVIC_SetPriority(irq, priority)                                                            \
    (((volatile uint8_t *)&SCS((irq) < 0 ? 0xd24 : 0x400))[irq] = (priority))
#define SCB_DisableDCache() (SCB->CCR &= ~SCB_CCR_DC_Msk)
#define SCB_DisableICache() (SCB->CCR &= ~SCB_CCR_IC_Msk)
#define SCB_InvalidateDCache_by_Addr(address, size) (SCS(0xf5c) = (uintptr_t)(address) + (size))
#define ARM_MPU_ClrRegion(number) (MPU->RNR = (number), MPU->RASR = 0)

#define MSR(name, value) __asm__ volatile("msr " name ", %0" : : "r"(value) : "memory")
#define __set_BASEPRI(value) MSR("basepri", value)
#define __set_MSPLIM(value) MSR("msplim", value)
#define __set_PSPLIM(value) MSR("psplim", value)
#define __set_PSP(value) MSR("psp", value)
#define __disable_irq() __asm__ volatile("cpsid i" ::: "memory")
#define __enable_irq() __asm__ volatile("cpsie i" ::: "memory")
#define __ISB() __asm__ volatile("isb" ::: "memory")
#define __DSB() __asm__ volatile("dsb" ::: "memory")

#endif
