#ifndef STAND_IN_CLOCK_CONTROL_SILABS_H
#define STAND_IN_CLOCK_CONTROL_SILABS_H

#include <stdint.h>

struct silabs_clock_control_cmu_config {
    uint32_t bit;
};

#define SILABS_DT_CLOCK_CFG(node) {((node) & 0xf00u) - 0x100u}

#endif
