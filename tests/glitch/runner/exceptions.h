/* Entering and leaving a handler, as Armv7-M does it. Unicorn leaves that to us. */
#ifndef GLITCH_EXCEPTIONS_H
#define GLITCH_EXCEPTIONS_H

#include "chip.h"

#define HARD_FAULT 3u

void exceptions_attach(core *core);

/* Changes *cpu to the state at the handler's first instruction. False if the core would lock up. */
bool exception_enter(chip *chip, registers *cpu, uint32_t number);

#endif
