/* As much of MCUboot's interface as the adapter's hooks use. loader.c implements it. */
#ifndef STAND_IN_H
#define STAND_IN_H

#include <mbedtls/sha256.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define BOOT_IMAGE_NUMBER 2
#define BOOT_HOOK_REGULAR 1

typedef int fih_ret;
enum {
    FIH_SUCCESS = 10,
    FIH_FAILURE,
    FIH_BOOT_HOOK_REGULAR
};
#define FIH_DECLARE(name, value) fih_ret name = (value)
#define FIH_SET(name, value) ((name) = (value))
#define FIH_RET(value) return (value)

#define BOOT_LOG_MODULE_DECLARE(name) struct name
#define BOOT_LOG_INF(...) ((void)printf(__VA_ARGS__), (void)putchar('\n'))
#define BOOT_LOG_WRN BOOT_LOG_INF
#define BOOT_LOG_ERR BOOT_LOG_INF

void feed_watchdog(void);
#define MCUBOOT_WATCHDOG_FEED() feed_watchdog()

struct image_header {
    uint8_t bytes[32];
};
struct boot_loader_state;
struct boot_swap_state;
struct flash_area;

int flash_area_id_from_multi_image_slot(int image, int slot);
int flash_area_open(uint8_t id, const struct flash_area **area);
void flash_area_close(const struct flash_area *area);
uint32_t flash_area_get_size(const struct flash_area *area);
int flash_area_read(const struct flash_area *area, uint32_t offset, void *out, uint32_t size);

struct boot_loader_state *boot_get_loader_state(void);
uint32_t boot_get_state_secondary_offset(struct boot_loader_state *state,
                                         const struct flash_area *area);

#define EXPECTED_HASH_TLV 0x10
typedef mbedtls_sha256_context bootutil_sha_context;
int bootutil_sha_init(bootutil_sha_context *hash);
int bootutil_sha_update(bootutil_sha_context *hash, const void *bytes, uint32_t size);
int bootutil_sha_finish(bootutil_sha_context *hash, uint8_t *digest);
int bootutil_sha_drop(bootutil_sha_context *hash);

#endif
