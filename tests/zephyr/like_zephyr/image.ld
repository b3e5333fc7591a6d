/* As Zephyr's: the code may fill the whole flash, and the RAM in use ends at _image_ram_end. */
ENTRY(pqb_reset_handler)
INCLUDE SECTIONS.ld

SECTIONS
{
    .rom_start pqb_flash_start : {
        KEEP(*(.vectors))
        . += 4 * 70; /* the interrupts' vectors */
        INCLUDE ROM_START.ld
    }
    .text : { *(.text .text.* .rodata*) . = ALIGN(4); }
    .stack pqb_ram_start (NOLOAD) : { . += 8192; pqb_stack_top = .; }
    .data : AT(ADDR(.text) + SIZEOF(.text)) { *(.data .data.*) . = ALIGN(4); }
    .bss (NOLOAD) : { *(.bss .bss.* COMMON) }
    _image_ram_end = .;
    /DISCARD/ : { *(.ARM.exidx*) }
}

pqb_data_start = ADDR(.data);
pqb_data_image = LOADADDR(.data);
pqb_data_size = SIZEOF(.data);
pqb_bss_start = ADDR(.bss);
pqb_bss_size = SIZEOF(.bss);
