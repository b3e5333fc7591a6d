/* Writes and erases, over Zephyr's driver. Reads are in place: the build has refused a flash on
 * which they could raise a fault that is not caught. Not every driver minds the data cache. */
#include "flash_range.h"
#include "hooks.h"
#include "log.h"
#include "pqb/geometry.h"
#include "pqb/port.h"

#include <string.h>
#include <zephyr/drivers/flash.h>

#ifndef CONFIG_FLASH_HAS_DRIVER_ENABLED
#error "Zephyr has no driver for this flash, or the devicetree has not enabled its controller"
#endif
#if PQB_FLASH_START != CONFIG_FLASH_BASE_ADDRESS
#error "the layout does not start where Zephyr's driver and linker have the flash"
#endif

extern const char pqb_store_start[];
extern const char pqb_factory_start[];
extern const char pqb_boot_end[];

static const struct device *const flash = DEVICE_DT_GET(DT_PARENT(DT_CHOSEN(zephyr_flash)));

static off_t offset_of(uint32_t address)
{
    return (off_t)(address - PQB_FLASH_START);
}

/* Not the code, the keys or what the factory wrote, which most chips here cannot lock. */
static bool may_change(uint32_t address, size_t size)
{
    return pqb_is_flash(address, size) && address >= (uintptr_t)pqb_store_start &&
           (address >= (uintptr_t)pqb_boot_end || address + size <= (uintptr_t)pqb_factory_start);
}

/* The family's cache first, as the core's is filled from it. */
static void finish_change(uint32_t address, uint32_t size)
{
    pqb_soc_after_changing_flash();
    pqb_forget_cached(address, size);
}

bool pqb_port_flash_write(uint32_t address, const void *data, size_t size)
{
    /* Some drivers read the data by words, or while the flash is busy. */
    uint8_t buffer[MAX(PQB_MAX_WRITE_SIZE, 64)] __aligned(8);
    bool works = true;

    if (!may_change(address, size)) {
        return false;
    }
    pqb_soc_before_changing_flash();
    for (size_t done = 0; works && done < size; done += sizeof buffer) {
        const size_t count = MIN(size - done, sizeof buffer);

        memcpy(buffer, (const uint8_t *)data + done, count);
        works = flash_write(flash, offset_of(address + done), buffer, count) == 0;
    }
    finish_change(address, size);
    return works;
}

bool pqb_port_flash_erase(uint32_t address)
{
    const uint32_t size = pqb_sector_size_at(address);

    if (!may_change(address, size)) {
        return false;
    }
    pqb_soc_before_changing_flash();
    pqb_soc_before_erasing();
    const bool works = flash_erase(flash, offset_of(address), size) == 0;

    pqb_soc_after_erasing();
    finish_change(address, size);
    return works;
}

static bool has_sectors_as_built(uint32_t start, uint32_t end)
{
    struct flash_pages_info page;

    for (uint32_t address = start; address < end; address += page.size) {
        if (flash_get_page_info_by_offs(flash, offset_of(address), &page) != 0 ||
            page.start_offset != offset_of(address) || page.size != pqb_sector_size_at(address)) {
            return false;
        }
    }
    return true;
}

/* An erase of a sector that is larger than the build thinks would take its neighbours too. */
void pqb_check_flash_driver(void)
{
    const pqb_layout *layout = pqb_flash_layout();
    bool agrees = device_is_ready(flash) &&
                  flash_get_parameters(flash)->erase_value == layout->erased &&
                  layout->write_size % flash_get_write_block_size(flash) == 0 &&
                  has_sectors_as_built((uintptr_t)pqb_store_start, (uintptr_t)pqb_boot_end);

    for (uint32_t n = 0; agrees && n < 2 * layout->image_count; n++) {
        const pqb_area *slot = pqb_numbered_slot(n / 2, n % 2);

        agrees = has_sectors_as_built(slot->start, slot->start + slot->size);
    }
    if (!agrees) {
        pqb_log("Zephyr's flash driver disagrees with the devicetree");
        pqb_log("no bootable image");
        pqb_port_halt();
    }
}
