/* driver PAGE_SIZE WRITE_SIZE ERASED [write|erase ADDRESS]: runs the port over a flash driver with
 * those properties, and prints each call that the driver takes. */
#include "hooks.h"
#include "log.h"
#include "pqb/port.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zephyr/drivers/flash.h>

static size_t page_size;
static size_t write_size;
static struct flash_parameters parameters;

bool device_is_ready(const struct device *device)
{
    return device == NULL;
}

/* Like Kinetis's driver, which reads the data by words. */
int flash_write(const struct device *device, off_t offset, const void *data, size_t size)
{
    const uint8_t *bytes = data;

    if (!device_is_ready(device) || (uintptr_t)data % 4 || ((size_t)offset | size) % write_size) {
        return -1;
    }
    printf("write %#lx: %u to %u\n", (long)offset, bytes[0], bytes[size - 1]);
    return 0;
}

int flash_erase(const struct device *device, off_t offset, size_t size)
{
    printf("erase %#lx: %zu\n", (long)offset, size);
    return device_is_ready(device) ? 0 : -1;
}

int flash_get_page_info_by_offs(const struct device *device, off_t offset,
                                struct flash_pages_info *page)
{
    page->start_offset = offset - (offset % (off_t)page_size);
    page->size = page_size;
    return device_is_ready(device) ? 0 : -1;
}

const struct flash_parameters *flash_get_parameters(const struct device *device)
{
    (void)device;
    return &parameters;
}

size_t flash_get_write_block_size(const struct device *device)
{
    (void)device;
    return write_size;
}

void pqb_soc_before_changing_flash(void)
{
    puts("before");
}

void pqb_soc_after_changing_flash(void)
{
    puts("after");
}

void pqb_soc_before_erasing(void)
{
    puts("erasing");
}

void pqb_soc_after_erasing(void)
{
    puts("erased");
}

void pqb_forget_cached(uint32_t address, uint32_t size)
{
    printf("forget %#x: %u\n", address, size);
}

void pqb_log(const char *format, ...)
{
    puts(format);
}

_Noreturn void pqb_port_halt(void)
{
    exit(2);
}

int main(int count, char **arguments)
{
    _Alignas(4) uint8_t data[101];

    for (size_t i = 0; i < sizeof data; i++) {
        data[i] = (uint8_t)i;
    }
    page_size = strtoul(arguments[1], NULL, 0);
    write_size = strtoul(arguments[2], NULL, 0);
    parameters.erase_value = (uint8_t)strtoul(arguments[3], NULL, 0);
    pqb_check_flash_driver();
    if (count == 4) {
        return 0;
    }
    const uint32_t address = (uint32_t)strtoul(arguments[5], NULL, 0);
    const bool works = strcmp(arguments[4], "erase") == 0
                           ? pqb_port_flash_erase(address)
                           : pqb_port_flash_write(address, data + 1, sizeof data - 1);
    return works ? 0 : 1;
}
