/* For a secure image: how it shares the chip with image 1. */
#ifndef PQB_PARTITION_H
#define PQB_PARTITION_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Opens image 1's RAM and code, the peripherals and the veneers to the non-secure world, and starts
 * that image. The update slots and every trailer stay secure. Returns only if that image does. */
void pqb_start_nonsecure(void);

/* For a secure image that uses neither: gives image 1 the FPU and every peripheral's interrupt.
 * The macro tells the secure sample that this board has the function. */
#define PQB_SHARES_FPU_AND_INTERRUPTS 1
void pqb_share_fpu_and_interrupts(void);

/* Whether the non-secure caller could itself read, or write, all of this memory. */
bool pqb_nonsecure_may_read(const void *start, size_t size);
bool pqb_nonsecure_may_write(void *start, size_t size);

#ifdef __cplusplus
}
#endif

#endif
