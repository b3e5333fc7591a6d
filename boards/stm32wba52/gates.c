#include "stm32wba52.h"

void pqb_open_gates(void)
{
    for (uint32_t at = NONSECURE_CODE_START; at < NONSECURE_CODE_END; at += FLASH_PAGE_SIZE) {
        const uint32_t page = (at - FLASH_NONSECURE_ALIAS) / FLASH_PAGE_SIZE;
        FLASH_SECBBR(page) &= ~FLASH_SECBB(page);
    }
    RCC_AHB1ENR |= RCC_GTZC1EN;
    (void)RCC_AHB1ENR; /* lets the clock start */
    for (uint32_t index = 0; index < MPCBB1_SECCFGR_COUNT; index++) {
        MPCBB1_SECCFGR(index) = 0;
    }
}
