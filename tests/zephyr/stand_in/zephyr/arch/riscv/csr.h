/* Unicorn lacks a CLIC's registers, so each CSR is a word of memory here. */
#ifndef STAND_IN_CSR_H
#define STAND_IN_CSR_H

#include <stdint.h>

enum {
    mstatus = 0x300,
    mie = 0x304,
    mtvec = 0x305,
    mscratch = 0x340,
    mepc,
    mcause
};

#define MSTATUS_IEN 0x8u
#define MSTATUS_MPIE 0x80u
#define MSTATUS_MPP 0x1800u

#define CSR(number) (((volatile uint32_t *)0xf0000000u)[number])
#define csr_write(number, value) (CSR(number) = (value))
#define csr_clear(number, bits) (CSR(number) &= ~(bits))

#endif
