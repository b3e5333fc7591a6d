/* Like that of MCUboot 2.0 and 2.1, it includes nothing that it needs. */
int boot_read_image_header_hook(int img_index, int slot, struct image_header *img_head);
fih_ret boot_image_check_hook(int img_index, int slot);
int boot_perform_update_hook(int img_index, struct image_header *img_head,
                             const struct flash_area *area);
int boot_read_swap_state_primary_slot_hook(int image_index, struct boot_swap_state *state);
int boot_copy_region_post_hook(int img_index, const struct flash_area *area, size_t size);
int boot_serial_uploaded_hook(int img_index, const struct flash_area *area, size_t size);
int boot_img_install_stat_hook(int image_index, int slot, int *img_install_stat);
int boot_reset_request_hook(bool force);
