INCLUDE memory.ld

MEMORY
{
    FLASH (rx) : ORIGIN = pqb_nonsecure_body_start,
                 LENGTH = pqb_nonsecure_body_limit - pqb_nonsecure_body_start
    RAM (rw) : ORIGIN = pqb_nonsecure_ram_start,
               LENGTH = pqb_nonsecure_ram_end - pqb_nonsecure_ram_start
}

pqb_stack_size = DEFINED(pqb_stack_size) ? pqb_stack_size : 4K;

INCLUDE sections.ld
