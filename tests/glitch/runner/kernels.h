/* The rounds of Keccak and of SHA-256 depend on their inputs alone. So their whole effect is
 * remembered: on the state, on their stack frame and on the registers. */
#ifndef GLITCH_KERNELS_H
#define GLITCH_KERNELS_H

#include "chip.h"

typedef struct kernels kernels;

/* Told of the end of each permutation. */
typedef void (*permutation_listener)(void *data, uint32_t word_of_state);

kernels *kernels_attach(core *core, permutation_listener listener, void *data);
void kernels_free(kernels *kernels);
void kernels_begin_run(kernels *kernels);

#endif
