INCLUDE layout.ld

/* `pqboot build` needs the size of a bootloader that outgrows its partition, to make room for it.
 * So the partition's limit is checked there. */
MEMORY
{
    FLASH (rx) : ORIGIN = pqb_boot_start, LENGTH = pqb_flash_end - pqb_boot_start
    RAM (rw) : ORIGIN = pqb_ram_start, LENGTH = pqb_ram_end - pqb_ram_start
}

has_sandbox = DEFINED(pqb_sandbox_svc_handler);
pqb_stack_size = has_sandbox ? pqb_monitor_stack_size : pqb_boot_stack_size;

INCLUDE sections.ld
INCLUDE sandbox.ld
