/* Room for the image's header, which Zephyr 4.0 leaves only on other architectures. */
. = MAX(., CONFIG_ROM_START_OFFSET);
