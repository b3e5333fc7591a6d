/* The image-access hooks that the adapter has no use for. A platform may define its own. */
#include "bootutil/bootutil.h"
#include "bootutil/bootutil_public.h"

/* Last: before MCUboot 2.2, it includes nothing that it needs. */
#include "bootutil/boot_hooks.h"

__attribute__((weak)) int boot_perform_update_hook(int img_index, struct image_header *img_head,
                                                   const struct flash_area *area)
{
    (void)img_index;
    (void)img_head;
    (void)area;
    return BOOT_HOOK_REGULAR;
}

__attribute__((weak)) int boot_read_swap_state_primary_slot_hook(int image_index,
                                                                 struct boot_swap_state *state)
{
    (void)image_index;
    (void)state;
    return BOOT_HOOK_REGULAR;
}

__attribute__((weak)) int boot_copy_region_post_hook(int img_index, const struct flash_area *area,
                                                     size_t size)
{
    (void)img_index;
    (void)area;
    (void)size;
    return 0;
}

__attribute__((weak)) int boot_serial_uploaded_hook(int img_index, const struct flash_area *area,
                                                    size_t size)
{
    (void)img_index;
    (void)area;
    (void)size;
    return 0;
}

/* NOLINTBEGIN(readability-non-const-parameter): MCUboot declares it so */
__attribute__((weak)) int boot_img_install_stat_hook(int image_index, int slot,
                                                     int *img_install_stat)
{
    (void)image_index;
    (void)slot;
    (void)img_install_stat;
    return BOOT_HOOK_REGULAR;
}
/* NOLINTEND(readability-non-const-parameter) */

__attribute__((weak)) int boot_reset_request_hook(bool force)
{
    (void)force;
    return 0;
}
