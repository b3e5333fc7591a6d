/* How the samples share the chip. As in TF-M, SRAM1 is non-secure and SRAM2 secure. */
INCLUDE layout.ld

pqb_nonsecure_ram_start = 0x20000000;
pqb_nonsecure_ram_end = 0x20010000;
pqb_secure_ram_start = 0x30010000;
/* The rest is for measured boot, and for the certificates of --identity. */
pqb_secure_ram_end = DEFINED(pqb_shelf_copies) ? pqb_shelf_copies : pqb_ram_end - 1K;

pqb_nonsecure_slot_start = pqb_image1_start - 0x04000000;
pqb_nonsecure_body_start = pqb_image1_body_start - 0x04000000;
pqb_nonsecure_body_limit = pqb_image1_body_limit - 0x04000000;

ASSERT(pqb_image1_start >= pqb_image0_end, "image 1's primary slot must lie above image 0's")
