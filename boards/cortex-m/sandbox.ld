/* The sandbox's arena, which follows the monitor's RAM, and its regions in sandbox.c. An Armv7-M
 * region has 2^bits bytes, of which single eighths can be left out. With no sandbox it is empty. */
monitor_size = ABSOLUTE(ADDR(.bss)) + SIZEOF(.bss) - pqb_ram_start;
monitor_bits = MAX(8, LOG2CEIL(monitor_size));
monitor_eighths = ((monitor_size - 1) >> (monitor_bits - 3)) + 1;
pqb_arena_start = pqb_ram_start + (has_sandbox ? monitor_eighths << (monitor_bits - 3) : monitor_size);
pqb_arena_stack_top = pqb_arena_start + pqb_sandbox_stack_size;

SECTIONS
{
    .arena pqb_arena_start (NOLOAD) : {
        *(.scratch)
        . = MAX(., has_sandbox ? pqb_sandbox_stack_size : 0);
        *pqb_sandboxed.a:*(.data .data.* .bss .bss.* COMMON)
        *(.arena)
    } > RAM AT > RAM
}

own_size = pqb_arena_start + SIZEOF(.arena) - pqb_ram_start;
own_bits = MAX(8, LOG2CEIL(own_size));
own_eighths = ((own_size - 1) >> (own_bits - 3)) + 1;
pqb_arena_end = pqb_ram_start + (has_sandbox ? own_eighths << (own_bits - 3) : own_size);
pqb_arena_size = pqb_arena_end - pqb_arena_start;
pqb_used_ram_end = pqb_arena_end;

code_size = ABSOLUTE(pqb_code_end) - pqb_flash_start;
code_bits = LOG2CEIL(code_size);
code_eighths = ((code_size - 1) >> (code_bits - 3)) + 1;

/* The store and the secret, in two regions. An eighth is the largest that divides both their ends.
 */
private_ends = pqb_store_start | pqb_boot_end;
private_shift = LOG2CEIL(private_ends & -private_ends);
pqb_mpu_private_base = pqb_store_start >> (private_shift + 3) << (private_shift + 3);
pqb_mpu_private_rest_base = pqb_mpu_private_base + (8 << private_shift);
private_first = (pqb_store_start - pqb_mpu_private_base) >> private_shift;
private_end = (pqb_boot_end - pqb_mpu_private_base) >> private_shift;
private_left_out = ~((1 << private_end) - (1 << private_first));

flash_bits = LOG2CEIL(pqb_flash_end - pqb_flash_start);
ram_bits = LOG2CEIL(pqb_ram_end - pqb_ram_start);

/* RASR's fields SRD and SIZE. */
pqb_mpu_flash = (flash_bits - 1) << 1;
pqb_mpu_code = ((0xff00 << code_eighths) & 0xff00) | ((code_bits - 1) << 1);
pqb_mpu_private = ((private_left_out << 8) & 0xff00) | ((private_shift + 2) << 1);
pqb_mpu_private_rest = (private_left_out & 0xff00) | ((private_shift + 2) << 1);
pqb_mpu_ram = (ram_bits - 1) << 1;
pqb_mpu_own_ram = ((0xff00 << own_eighths) & 0xff00) | ((own_bits - 1) << 1);
pqb_mpu_monitor_ram = ((0xff00 << monitor_eighths) & 0xff00) | ((monitor_bits - 1) << 1);

ASSERT(!has_sandbox || private_end <= 16, "the MPU cannot cover the store and the secret")
ASSERT(!has_sandbox || (pqb_flash_start % (1 << flash_bits) | pqb_ram_start % (1 << ram_bits)) == 0,
       "for the MPU, flash and RAM must each start at a multiple of their size")
