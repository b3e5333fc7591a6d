/* A run that comes to certain places with registers, RAM, flash and peripherals all as an earlier
 * run had them will end as that one did. So it is not taken further. */
#ifndef GLITCH_SHORTCUTS_H
#define GLITCH_SHORTCUTS_H

#include "chip.h"

typedef struct shortcuts shortcuts;

/* Attaches those of kernels.h too. */
shortcuts *shortcuts_attach(core *core);
void shortcuts_free(shortcuts *shortcuts);

/* Unless it `compares`, the run goes to its end. */
void shortcuts_begin_run(shortcuts *shortcuts, bool compares);

/* After the ending FORESEEN. */
uint32_t shortcuts_foreseen(const shortcuts *shortcuts);

/* Notes that each state which the last run that compared passed through leads to this result. */
void shortcuts_learn(shortcuts *shortcuts, uint32_t result);

#endif
