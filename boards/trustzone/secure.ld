INCLUDE memory.ld

MEMORY
{
    FLASH (rx) : ORIGIN = pqb_body_start, LENGTH = pqb_body_limit - pqb_body_start
    RAM (rw) : ORIGIN = pqb_secure_ram_start, LENGTH = pqb_secure_ram_end - pqb_secure_ram_start
}

pqb_stack_size = DEFINED(pqb_stack_size) ? pqb_stack_size : 4K;

/* The veneers come first, so that they stay in place when the code behind them changes. */
SECTIONS
{
    .vectors : { KEEP(*(.vectors)) } > FLASH
    .gnu.sgstubs pqb_body_start + pqb_vector_align : { *(.gnu.sgstubs*) . = ALIGN(32); } > FLASH
}

pqb_veneers_start = ADDR(.gnu.sgstubs);
pqb_veneers_end = ADDR(.gnu.sgstubs) + SIZEOF(.gnu.sgstubs);

INCLUDE sections.ld
