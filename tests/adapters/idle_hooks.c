/* Prints what the hooks that the adapter has no use for tell MCUboot. */
#include "stand_in.h"

#include "bootutil/boot_hooks.h"

int main(void)
{
    int statistic = 7;

    printf("%d ", boot_perform_update_hook(0, NULL, NULL));
    printf("%d ", boot_read_swap_state_primary_slot_hook(0, NULL));
    printf("%d ", boot_img_install_stat_hook(0, 0, &statistic));
    printf("%d ", boot_copy_region_post_hook(0, NULL, 0));
    printf("%d ", boot_serial_uploaded_hook(0, NULL, 0));
    printf("%d %d", boot_reset_request_hook(false), statistic);
    return 0;
}
