/* The registers that the port uses, with the addresses and bits of ST's stm32wba52xx.h. */
#ifndef PQB_STM32WBA52_H
#define PQB_STM32WBA52_H

#include "../trustzone/trustzone.h"
#include "cortex_m.h"
#include "interrupt_mask.h"

#include <stdbool.h>

#ifdef PQB_NONSECURE
#define PERIPHERALS NONSECURE_PERIPHERALS
#else
#define PERIPHERALS SECURE_PERIPHERALS
#endif
#define PERIPHERAL(offset) PQB_REGISTER(PERIPHERALS + (offset))

#define FLASH_SECURE_ALIAS 0x0c000000u
#define FLASH_NONSECURE_ALIAS 0x08000000u
#define FLASH_PAGE_SIZE 8192u
#define FLASH_PAGE_COUNT 128u
#define FLASH_WORD_SIZE 16u

#define FLASH_ACR PERIPHERAL(0x22000u)
#define FLASH_SECKEYR PERIPHERAL(0x2200cu)
#define FLASH_KEY1 0x45670123u
#define FLASH_KEY2 0xcdef89abu
#define FLASH_SECSR PERIPHERAL(0x22024u)
#define FLASH_SR_ERRORS 0xfau
#define FLASH_SR_BUSY 0x30000u /* BSY and WDW */
#define FLASH_SECCR1 PERIPHERAL(0x2202cu)
#define FLASH_CR_PG 0x1u
#define FLASH_CR_PER 0x2u
#define FLASH_CR_PNB(page) ((page) << 3)
#define FLASH_CR_STRT 0x10000u
#define FLASH_CR_LOCK 0x80000000u
#define FLASH_ECCR PERIPHERAL(0x22030u)
#define FLASH_ECCR_ECCD 0x80000000u
#define FLASH_OPTR PERIPHERAL(0x22040u)
#define FLASH_OPTR_TZEN 0x80000000u
#define FLASH_SECBOOTADD0R PERIPHERAL(0x2204cu)
#define FLASH_BOOT_LOCK 0x1u
#define FLASH_BOOT_ADDRESS_MASK 0xffffff80u
#define FLASH_SECWMR1 PERIPHERAL(0x22050u)
#define FLASH_SECWMR2 PERIPHERAL(0x22054u)
#define FLASH_PAGE_MASK 0x7fu
#define FLASH_PEND(page) ((page) << 16)
#define FLASH_HDPEN 0x80000000u
#define FLASH_SECBBR(page) PERIPHERAL(0x22080u + (4 * ((page) / 32)))
#define FLASH_SECBB(page) (1u << ((page) % 32))

/* The PLL's, or the oscillator's after a reset. */
#define CLOCK_HZ (PQB_BOOTLOADER ? 98000000u : 16000000u)

#define ICACHE_CR PERIPHERAL(0x30400u)
#define ICACHE_EN 0x1u
#define ICACHE_SR PERIPHERAL(0x30404u)
#define ICACHE_BUSY 0x1u

#define RAMCFG_M1CR PERIPHERAL(0x26000u)
#define RAMCFG_WAIT_STATES(count) ((count) << 16)

#define PWR_VOSR PERIPHERAL(0x602080cu)
#define PWR_RANGE_1 0x10000u
#define PWR_RANGE_2 0x0u /* for at most 16 MHz */
#define PWR_SVMSR PERIPHERAL(0x602083cu)
#define PWR_READY 0x8000u /* in both */

#define RCC_CR PERIPHERAL(0x6020c00u)
#define RCC_PLL1ON 0x1000000u
#define RCC_PLL1RDY 0x2000000u
#define RCC_CFGR1 PERIPHERAL(0x6020c1cu)
#define RCC_FROM_HSI 0x0u
#define RCC_FROM_PLL 0x3u
#define RCC_SWS_SHIFT 2
#define RCC_PLL1CFGR PERIPHERAL(0x6020c28u)
#define PLL_FROM_HSI 0x2u
#define PLL_INPUT_BY(divider) (((divider) - 1) << 8) /* to between 4 and 8 MHz */
#define PLL_OUTPUT_ON 0x40000u
#define PLL_IN_STEPS 0x100000u
#define PLL_STEPS_DONE 0x400000u
#define RCC_PLL1DIVR PERIPHERAL(0x6020c34u)
#define PLL_FACTORS_AT_RESET 0x01010280u
#define PLL_MULTIPLY_AND_DIVIDE(n, r) (((r) - 1) << 24 | 0x10200u | ((n) - 1))
#define RCC_CFGR4 PERIPHERAL(0x6020e00u)
#define RCC_CFGR4_AT_RESET 0x10u
#define RCC_RADIO_BUS_BY_4 0x6u
#define RCC_AHB2RSTR PERIPHERAL(0x6020c64u)
#define RCC_RNGRST 0x40000u
#define RCC_AHB1ENR PERIPHERAL(0x6020c88u)
#define RCC_RAMCFGEN 0x20000u
#define RCC_GTZC1EN 0x1000000u
#define RCC_AHB2ENR PERIPHERAL(0x6020c8cu)
#define RCC_GPIOAEN 0x1u
#define RCC_GPIOBEN 0x2u
#define RCC_RNGEN 0x40000u
#define RCC_AHB4ENR PERIPHERAL(0x6020c94u)
#define RCC_PWREN 0x4u
#define RCC_APB2ENR PERIPHERAL(0x6020ca4u)
#define RCC_USART1EN 0x4000u
#define RCC_CCIPR2 PERIPHERAL(0x6020ce4u)
#define RCC_RNGSEL_HSI 0x2000u

#define GPIOA 0x2020000u
#define GPIOB 0x2020400u
#define GPIO_MODER(port) PERIPHERAL(port)
#define GPIO_AFRH(port) PERIPHERAL((port) + 0x24u)
#define GPIO_SECCFGR(port) PERIPHERAL((port) + 0x30u)

#define USART1_CR1 PERIPHERAL(0x13800u)
#define USART_ENABLE_BOTH_WAYS 0xdu
#define USART1_BRR PERIPHERAL(0x1380cu)
#define USART1_ISR PERIPHERAL(0x1381cu)
#define USART_ORE 0x8u
#define USART_RXNE 0x20u
#define USART_TC 0x40u
#define USART1_ICR PERIPHERAL(0x13820u)
#define USART1_RDR PERIPHERAL(0x13824u)
#define USART1_TDR PERIPHERAL(0x13828u)

#define RNG_CR PERIPHERAL(0x20a0800u)
#define RNG_CR_RNGEN 0x4u
#define RNG_CR_CONDRST 0x40000000u
#define RNG_SR PERIPHERAL(0x20a0804u)
#define RNG_SR_DRDY 0x1u
#define RNG_SR_ERRORS 0x66u
#define RNG_DR PERIPHERAL(0x20a0808u)
#define RNG_NSCR PERIPHERAL(0x20a080cu)
#define RNG_HTCR PERIPHERAL(0x20a0810u)

#define IWDG_REGISTER(offset) PERIPHERAL(0x3000u + (offset))
#include "stm32_iwdg.h"

#define MPCBB1_SECCFGR(index) PERIPHERAL(0x32d00u + (4 * (index)))
#define MPCBB1_SECCFGR_COUNT 4u

#define SAU_LAST_REGION 7u

#define UID_ADDRESS 0x0bf90700u
#define UID_WORDS 3u
#define UID(index) PQB_REGISTER(UID_ADDRESS + (4 * (index)))

/* To CLOCK_HZ, and back to every setting of a reset. */
void pqb_speed_up(void);
void pqb_slow_down(void);

/* The instruction cache holds data too. This switches it off, which empties it, and returns what
 * pqb_cache_resume() takes. */
bool pqb_cache_pause(void);
void pqb_cache_resume(bool was_on);

void pqb_console_open(void);
void pqb_console_close(void);

/* Makes every page secure, or leaves that to the option bytes. */
void pqb_flash_claim_all(bool claimed);

/* As pqb_hand_over, but it also hides the boot partition, which it does from RAM. */
_Noreturn void pqb_hide_and_hand_over(uint32_t vector_table);

#endif
