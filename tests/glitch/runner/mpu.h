/* Armv7-M's MPU. */
#ifndef GLITCH_MPU_H
#define GLITCH_MPU_H

#include <stdbool.h>
#include <stdint.h>

#define MPU_RNR 0xe000ed98u
#define MPU_REGIONS 8u
#define SMALLEST_REGION 32u

typedef struct {
    uint32_t control;
    uint32_t number;
    uint32_t base[MPU_REGIONS];
    uint32_t attributes[MPU_REGIONS];
} mpu;

bool mpu_has_register(uint32_t address);
uint32_t mpu_read(const mpu *mpu, uint32_t address);
void mpu_write(mpu *mpu, uint32_t address, uint32_t value);

/* As UC_PROT_ bits. */
uint32_t mpu_allows(const mpu *mpu, uint32_t address, bool is_privileged);

#endif
