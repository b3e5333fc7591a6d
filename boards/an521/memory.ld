/* The samples share SSRAM2 as TF-M does. */
INCLUDE layout.ld

pqb_secure_ram_start = pqb_ram_start;
pqb_secure_ram_end = pqb_ram_end;
pqb_nonsecure_ram_start = 0x28100000;
pqb_nonsecure_ram_end = 0x28200000;

pqb_nonsecure_slot_start = pqb_image1_start - 0x10000000;
pqb_nonsecure_body_start = pqb_image1_body_start - 0x10000000;
pqb_nonsecure_body_limit = pqb_image1_body_limit - 0x10000000;
