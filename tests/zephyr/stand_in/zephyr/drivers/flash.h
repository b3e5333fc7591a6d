/* As much of Zephyr's flash interface as zephyr/bootloader/flash.c uses. */
#ifndef STAND_IN_FLASH_H
#define STAND_IN_FLASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define CONFIG_FLASH_HAS_DRIVER_ENABLED 1
#define CONFIG_FLASH_BASE_ADDRESS PQB_FLASH_START

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define __aligned(size) __attribute__((aligned(size))) /* NOLINT: Zephyr's name */
#define DEVICE_DT_GET(node) NULL

struct device;

struct flash_pages_info {
    off_t start_offset;
    size_t size;
};

struct flash_parameters {
    uint8_t erase_value;
};

bool device_is_ready(const struct device *device);
int flash_write(const struct device *device, off_t offset, const void *data, size_t size);
int flash_erase(const struct device *device, off_t offset, size_t size);
int flash_get_page_info_by_offs(const struct device *device, off_t offset,
                                struct flash_pages_info *page);
const struct flash_parameters *flash_get_parameters(const struct device *device);
size_t flash_get_write_block_size(const struct device *device);

#endif
