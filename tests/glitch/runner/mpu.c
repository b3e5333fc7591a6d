#include "mpu.h"

#include <unicorn/unicorn.h>

#define TYPE 0xe000ed90u
#define CTRL 0xe000ed94u
#define RBAR 0xe000ed9cu /* then RASR, and three aliases of the two */
#define REGISTERS_END 0xe000edbcu

#define ENABLE 1u
#define DEFAULT_MAP 4u
#define RBAR_VALID 0x10u
#define NEVER_EXECUTE (1u << 28)
#define SYSTEM_SPACE 0xe0000000u

bool mpu_has_register(uint32_t address)
{
    return address >= TYPE && address < REGISTERS_END && address % 4 == 0;
}

static bool is_base(uint32_t address)
{
    return (address - RBAR) % 8 == 0;
}

uint32_t mpu_read(const mpu *mpu, uint32_t address)
{
    if (address >= RBAR) {
        return is_base(address) ? mpu->base[mpu->number] | mpu->number
                                : mpu->attributes[mpu->number];
    }
    if (address == TYPE) {
        return MPU_REGIONS << 8;
    }
    return address == CTRL ? mpu->control : mpu->number;
}

void mpu_write(mpu *mpu, uint32_t address, uint32_t value)
{
    if (address == CTRL) {
        mpu->control = value & 7u;
    } else if (address == MPU_RNR) {
        mpu->number = value % MPU_REGIONS;
    } else if (address >= RBAR && is_base(address)) {
        mpu->number = value & RBAR_VALID ? value % MPU_REGIONS : mpu->number;
        mpu->base[mpu->number] = value & ~(SMALLEST_REGION - 1);
    } else if (address >= RBAR) {
        mpu->attributes[mpu->number] = value;
    }
}

static bool covers(uint32_t base, uint32_t attributes, uint32_t address)
{
    const uint32_t bits = (attributes >> 1 & 31u) + 1;
    const bool is_left_out = bits >= 8 && (attributes >> (8 + (address >> (bits - 3) & 7u)) & 1u);

    return (attributes & ENABLE) && (uint64_t)(address ^ base) >> bits == 0 && !is_left_out;
}

uint32_t mpu_allows(const mpu *mpu, uint32_t address, bool is_privileged)
{
    enum {
        R = UC_PROT_READ,
        RW = UC_PROT_READ | UC_PROT_WRITE
    };
    /* By RASR's field AP: for unprivileged code, then for privileged. */
    static const uint32_t rights[2][8] = {{0, 0, R, RW, 0, 0, R, R}, {0, RW, RW, RW, 0, R, R, R}};

    if (address >= SYSTEM_SPACE) {
        return is_privileged ? UC_PROT_ALL : 0;
    }
    if (!(mpu->control & ENABLE)) {
        return UC_PROT_ALL;
    }
    for (uint32_t i = MPU_REGIONS; i-- > 0;) {
        const uint32_t attributes = mpu->attributes[i];
        if (covers(mpu->base[i], attributes, address)) {
            const uint32_t access = rights[is_privileged][attributes >> 24 & 7u];
            return access == 0 || (attributes & NEVER_EXECUTE) ? access : access | UC_PROT_EXEC;
        }
    }
    return is_privileged && (mpu->control & DEFAULT_MAP) ? UC_PROT_ALL : 0;
}
