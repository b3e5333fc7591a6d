#ifndef STAND_IN_SYSTEM_TIMER_H
#define STAND_IN_SYSTEM_TIMER_H

#include <stdint.h>

/* Stops a timer of the SoC's. */
static inline void sys_clock_disable(void)
{
    *(volatile uint32_t *)0x40000000u = 0;
}

#endif
