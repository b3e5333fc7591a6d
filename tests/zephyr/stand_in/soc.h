/* The registers that zephyr/bootloader/soc uses, one after another in the test's SoC. */
#ifndef STAND_IN_SOC_H
#define STAND_IN_SOC_H

#include <cmsis_core.h>

typedef volatile struct {
    uint32_t IEN, PPUSATD0_SET, PPUSATD1_SET, CTRL, CESR, ACR, OPTCR, KR, PR, SR;
} soc_registers;

#define SOC ((soc_registers *)0x40000100u)
#define SMU_S SOC
#define SAU SOC
#define SYSMPU SOC
#define FLASH SOC
#define IWDG SOC
#define WDT SOC
#define WDT_CR KR

#define _SMU_PPUSATD0_RESETVALUE 0xffffffffu
#define _SMU_PPUSATD1_RESETVALUE 0x003fffffu
#define SYSMPU_CESR_VLD_MASK 1u
#define WDT_CR_WDRSTT 1u

#ifdef STM32F4
#define FLASH_OPTCR_WDG_SW (1u << 5)
#define FLASH_ACR_ICEN (1u << 9)
#define FLASH_ACR_DCEN (1u << 10)
#define FLASH_ACR_ICRST (1u << 11)
#define FLASH_ACR_DCRST (1u << 12)
#else
#define FLASH_OPTCR_IWDG_SW (1u << 5)
#define FLASH_ACR_PRFTEN (1u << 8)
#define FLASH_ACR_ARTEN (1u << 9)
#define FLASH_ACR_ARTRST (1u << 11)
#endif

#endif
