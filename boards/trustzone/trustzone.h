/* For the port of a chip with TrustZone. Its memory.ld says how the samples share the memory. */
#ifndef PQB_TRUSTZONE_H
#define PQB_TRUSTZONE_H

#include "cortex_m.h"

#define SAU_CTRL PQB_REGISTER(0xe000edd0u)
#define SAU_RNR PQB_REGISTER(0xe000edd8u)
#define SAU_RBAR PQB_REGISTER(0xe000eddcu)
#define SAU_RLAR PQB_REGISTER(0xe000ede0u)
#define SAU_ENABLE 0x1u
#define SAU_CALLABLE 0x2u
#define SAU_GRANULE 32u

#define NONSECURE_PERIPHERALS 0x40000000u
#define SECURE_PERIPHERALS 0x50000000u

extern const char pqb_nonsecure_ram_start[];
extern const char pqb_nonsecure_ram_end[];
extern const char pqb_nonsecure_slot_start[];
extern const char pqb_nonsecure_body_start[];
extern const char pqb_nonsecure_body_limit[];

#define NONSECURE_CODE_START PQB_LINKER_VALUE(pqb_nonsecure_slot_start)
#define NONSECURE_CODE_END PQB_LINKER_VALUE(pqb_nonsecure_body_limit)
#define NONSECURE_RAM_START PQB_LINKER_VALUE(pqb_nonsecure_ram_start)
#define NONSECURE_RAM_END PQB_LINKER_VALUE(pqb_nonsecure_ram_end)

static inline void pqb_sau_open(uint32_t number, uint32_t start, uint32_t end, uint32_t flags)
{
    SAU_RNR = number;
    SAU_RBAR = start;
    SAU_RLAR = (end - SAU_GRANULE) | flags | SAU_ENABLE;
}

/* The port's. The SAU only tells the core; this opens the gates at the memories and peripherals. */
void pqb_open_gates(void);

#endif
