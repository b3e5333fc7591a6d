#include "pqb/layout.h"

#include "pqb/geometry.h"

/* Swap-by-move keeps its spare sector in the primary slot, swap-by-offset in the secondary. */
static uint32_t spare_size(pqb_mode in_mode)
{
    const pqb_layout *layout = pqb_flash_layout();
    return layout->mode == in_mode ? layout->sector_size : 0;
}

uint32_t pqb_backup_address(uint32_t image)
{
    return pqb_update_slot(image)->start;
}

uint32_t pqb_offset_address(uint32_t image)
{
    return pqb_backup_address(image) + (pqb_mode_swaps() ? pqb_flash_layout()->sector_size : 0);
}

uint32_t pqb_upload_address(uint32_t image)
{
    return pqb_backup_address(image) + spare_size(PQB_MODE_SWAP_OFFSET);
}

uint32_t pqb_other_address(uint32_t image)
{
    return pqb_backup_address(image) + spare_size(PQB_MODE_SWAP_MOVE);
}

/* A swap rewrites the primary slot's trailer, so an image at rest stays out of that sector. */
static uint32_t primary_room(uint32_t image)
{
    const pqb_layout *layout = pqb_flash_layout();
    const pqb_area *slot = &layout->slots[image].primary;

    return pqb_shares_trailers() && layout->mode == PQB_MODE_SWAP_OFFSET
               ? slot->size - layout->sector_size
               : pqb_slot_room(slot) - spare_size(PQB_MODE_SWAP_MOVE);
}

uint32_t pqb_image_capacity(uint32_t image)
{
    const pqb_layout *layout = pqb_flash_layout();
    const uint32_t primary = primary_room(image);
    const uint32_t secondary =
        pqb_slot_room(&layout->slots[image].secondary) - spare_size(PQB_MODE_SWAP_OFFSET);
    const uint32_t in_flash = primary < secondary ? primary : secondary;
    const uint32_t in_ram = pqb_ram_slot_address() - PQB_IF_EITHER_SLOT(ram_window.start);

    if (PQB_NONSECURE_BLOCK_SIZE > 1 && image == 1) {
        return in_flash & ~(PQB_NONSECURE_BLOCK_SIZE - 1);
    }
    return pqb_loads_into_ram() && in_ram < in_flash ? in_ram : in_flash;
}

uint32_t pqb_image_room(uint32_t image, uint32_t address)
{
    const pqb_layout *layout = pqb_flash_layout();
    const uint32_t capacity = pqb_image_capacity(image);
    uint32_t left = capacity;

    if (pqb_is_in_ram_window(address, 1)) {
        left = pqb_ram_slot_address() - address;
    } else if (layout->mode == PQB_MODE_SWAP_MOVE && address == pqb_other_address(image)) {
        left = pqb_slot_room(&layout->slots[image].secondary) - layout->sector_size;
    }
    return left < capacity ? left : capacity;
}

bool pqb_is_read_in_place(uint32_t image, uint32_t address)
{
    const pqb_layout *layout = pqb_flash_layout();

    if (pqb_loads_into_ram()) {
        return !layout->external_secondary || pqb_is_in_ram_window(address, 1);
    }
    return !(layout->external_secondary || PQB_CONFIDENTIAL) ||
           address == layout->slots[image].primary.start;
}
