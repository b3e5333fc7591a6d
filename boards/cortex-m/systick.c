/* Weak, for a board whose core has no SysTick. */
#include "cortex_m.h"
#include "pqb/timer.h"

#ifdef PQB_TIMER_HZ

#define SYSTICK_CONTROL PQB_REGISTER(0xe000e010u)
#define SYSTICK_RELOAD PQB_REGISTER(0xe000e014u)
#define SYSTICK_COUNT PQB_REGISTER(0xe000e018u)
#define ENABLED_ON_CORE_CLOCK 0x5u
#define HAS_WRAPPED 0x10000u /* reading clears it */

static void start_systick(void)
{
    SYSTICK_RELOAD = (PQB_TIMER_HZ / 1000u) - 1;
    SYSTICK_COUNT = 0;
    SYSTICK_CONTROL = ENABLED_ON_CORE_CLOCK;
}

void pqb_port_timer_start(void) __attribute__((weak, alias("start_systick")));

static bool systick_has_wrapped(void)
{
    return (SYSTICK_CONTROL & HAS_WRAPPED) != 0;
}

bool pqb_port_timer_ticked(void) __attribute__((weak, alias("systick_has_wrapped")));

static void stop_systick(void)
{
    SYSTICK_CONTROL = 0;
    SYSTICK_RELOAD = 0;
    SYSTICK_COUNT = 0;
}

void pqb_port_timer_stop(void) __attribute__((weak, alias("stop_systick")));

#endif
