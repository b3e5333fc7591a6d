/* What the files of the port, an architecture, a SoC family and a lock ask of each other. */
#ifndef PQB_ZEPHYR_HOOKS_H
#define PQB_ZEPHYR_HOOKS_H

#include <stdint.h>

/* flash.c: halts unless Zephyr's driver describes the flash as the build did. */
void pqb_check_flash_driver(void);

/* soc/, optional: what the family needs around each write and erase, and Zephyr's driver lacks. */
void pqb_soc_before_changing_flash(void);
void pqb_soc_after_changing_flash(void);

/* soc/, optional: what only an erase needs, for the time that it takes. */
void pqb_soc_before_erasing(void);
void pqb_soc_after_erasing(void);

/* soc/, optional: stops what the family's drivers leave running. */
void pqb_soc_leave(void);

/* arch/: the next read of these bytes goes to the flash, and not to the core's cache. */
void pqb_forget_cached(uint32_t address, uint32_t size);

/* arch/: leaves interrupts, timer, caches and MPU as a reset does. No driver works after it. */
void pqb_leave_zephyr(void);

/* Wipes the bootloader's RAM and the registers, and starts the image. */
__attribute__((noreturn)) void pqb_hand_over(uint32_t vector_table);

#endif
