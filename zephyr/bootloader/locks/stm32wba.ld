/* The option bytes that lock.c expects, after the vectors. The emulated factory reads them here. */
. = 0x200;
KEEP(*(.vectors.config))
