/* The library's port, on Zephyr's flash map. Partition slotN is the layout's Nth slot. */
#include "pqb/port.h"

#include "pqb/geometry.h"

#include <zephyr/storage/flash_map.h>
#include <zephyr/sys/reboot.h>

#define SLOT_LABEL(n) slot##n##_partition
#define PARTITION_IF_ANY(label)                                                                    \
    COND_CODE_1(DT_NODE_EXISTS(DT_NODELABEL(label)), (FIXED_PARTITION_ID(label)), (NO_PARTITION))
#define PARTITION(n, _) PARTITION_IF_ANY(SLOT_LABEL(n))
#define NO_PARTITION UINT8_MAX

static const uint8_t partitions[] = {LISTIFY(8, PARTITION, (, ))};

/* NULL outside the slots, and where the devicetree disagrees with the layout. A partition needs no
 * closing. */
static const struct flash_area *find(uint32_t address, off_t *offset)
{
    for (uint32_t n = 0; n < 2 * pqb_flash_layout()->image_count; n++) {
        const pqb_area *slot = pqb_numbered_slot(n / 2, n % 2);
        const struct flash_area *area;

        if (address - slot->start < slot->size && flash_area_open(partitions[n], &area) == 0 &&
            area->fa_size == slot->size) {
            *offset = (off_t)(address - slot->start);
            return area;
        }
    }
    return NULL;
}

bool pqb_port_flash_read(uint32_t address, void *out, size_t size)
{
    off_t offset;
    const struct flash_area *area = find(address, &offset);

    return area != NULL && flash_area_read(area, offset, out, size) == 0;
}

const uint8_t *pqb_port_flash_map(uint32_t address, size_t size)
{
    (void)size;
    return (const uint8_t *)address;
}

bool pqb_port_flash_write(uint32_t address, const void *data, size_t size)
{
    off_t offset;
    const struct flash_area *area = find(address, &offset);

    return area != NULL && flash_area_write(area, offset, data, size) == 0;
}

bool pqb_port_flash_erase(uint32_t address)
{
    off_t offset;
    const struct flash_area *area = find(address, &offset);

    return area != NULL && flash_area_erase(area, offset, pqb_sector_size_at(address)) == 0;
}

static void feed_nothing(void)
{
}

/* An application with a watchdog defines its own. */
void pqb_port_watchdog_feed(void) __attribute__((weak, alias("feed_nothing")));

_Noreturn void pqb_port_reset(void)
{
    sys_reboot(SYS_REBOOT_COLD);
}
