/* ACL, by the nRF52840 DK's own lock.c. */
#include "nrf52840.h"

#include "hooks.h"
#include "pqb/port.h"

void pqb_nordic_system_init(void) __asm__("__real_SystemInit");
void pqb_system_init(void) __asm__("__wrap_SystemInit");

/* Zephyr's first call after a reset. As in ram_power.c: RAM that an application has switched off
 * must be on before anything is kept in it. */
void pqb_system_init(void)
{
    for (uint32_t block = 0; block < RAM_BLOCK_COUNT; block++) {
        POWER_RAM_POWERSET(block) = RAM_ALL_SECTIONS;
    }
    pqb_nordic_system_init();
}

void pqb_port_init(void)
{
    pqb_check_flash_driver();
}

_Noreturn void pqb_port_start(uint32_t body)
{
    pqb_leave_zephyr();
    pqb_halt_unless_locked();
    pqb_hand_over(body);
}
