#ifndef LIKE_ZEPHYR_HWINFO_H
#define LIKE_ZEPHYR_HWINFO_H

#include <stddef.h>
#include <stdint.h>

int hwinfo_get_device_id(uint8_t *id, size_t size);

#endif
