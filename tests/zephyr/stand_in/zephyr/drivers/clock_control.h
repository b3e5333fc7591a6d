#ifndef STAND_IN_CLOCK_CONTROL_H
#define STAND_IN_CLOCK_CONTROL_H

#include <stdint.h>
#include <zephyr/devicetree.h>

#define clock_control_off(device, clock)                                                           \
    (*(volatile uint32_t *)0x40000008u &= ~*(uint32_t *)(clock))

#endif
