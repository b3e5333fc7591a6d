/* As much of Zephyr's kernel.h as zephyr/bootloader/arch and soc use. */
#ifndef STAND_IN_KERNEL_H
#define STAND_IN_KERNEL_H

#include <stdint.h>

#define ARG_UNUSED(name) (void)(name)
#define BUILD_ASSERT(condition, message) _Static_assert(condition, message)
#define USEC_PER_SEC 1000000u
#define irq_lock() 0
#define irq_unlock(key) (void)(key)

/* Time passes only where the test's SoC says so, a cycle to each microsecond. */
#define STAND_IN_CLOCK (*(volatile uint32_t *)0x40000400u)
#define k_cycle_get_32() STAND_IN_CLOCK
#define k_us_to_cyc_ceil32(microseconds) (microseconds)
#define k_busy_wait(microseconds) (STAND_IN_CLOCK += (microseconds))

/* An option that is on is defined as 1, and one that is off is not defined. */
#define IS_ENABLED(option) IS_ONE(option)
#define IS_ONE(value) SECOND_OF(COMMA_IF_##value 1, 0, 0)
#define COMMA_IF_1 0,
#define SECOND_OF(...) SECOND(__VA_ARGS__)
#define SECOND(first, second, ...) second

#endif
