/* RASR's fields SIZE and SRD for the regions of fence.S. A region has 2^bits bytes, of which
 * single eighths can be left out. */
fence_code_size = ABSOLUTE(pqb_code_end) - pqb_boot_start;
fence_code_bits = LOG2CEIL(fence_code_size);
fence_code_eighths = ((fence_code_size - 1) >> (fence_code_bits - 3)) + 1;
pqb_fence_code = ((0xff00 << fence_code_eighths) & 0xff00) | ((fence_code_bits - 1) << 1);

pqb_fence_all_ram = (LOG2CEIL(pqb_ram_end - pqb_ram_start) - 1) << 1;

/* Whole eighths of one region, and the rest in eighths of a second, so as to take little RAM. */
fence_ram_size = pqb_arena_end - pqb_ram_start;
fence_ram_bits = MAX(11, LOG2CEIL(fence_ram_size + 1));
fence_ram_eighths = fence_ram_size >> (fence_ram_bits - 3);
pqb_fence_own_ram = ((0xff00 << fence_ram_eighths) & 0xff00) | ((fence_ram_bits - 1) << 1);

fence_rest_offset = fence_ram_eighths << (fence_ram_bits - 3);
fence_rest_step = 1 << (fence_ram_bits - 6);
fence_rest_eighths = (fence_ram_size - fence_rest_offset + fence_rest_step - 1) / fence_rest_step;
pqb_fence_rest_start = pqb_ram_start + fence_rest_offset;
pqb_fence_rest = ((0xff00 << fence_rest_eighths) & 0xff00) | ((fence_ram_bits - 4) << 1);

/* The hand-over must wipe all that can be written. */
pqb_used_ram_end = pqb_fence_rest_start + (fence_rest_eighths * fence_rest_step);
