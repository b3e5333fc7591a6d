/* MCUboot's image-access hooks. This file is compiled with MCUboot's headers and flags. */
#include "mcuboot_config/mcuboot_config.h"

#include "configuration.h"

#include "check.h"

#include "bootutil/bootutil.h"
#include "bootutil/bootutil_log.h"
#include "bootutil/crypto/sha.h"
#include "bootutil/fault_injection_hardening.h"
#include "bootutil/image.h"
#include "flash_map_backend/flash_map_backend.h"

/* Last: before MCUboot 2.2, it includes nothing that it needs. */
#include "bootutil/boot_hooks.h"

BOOT_LOG_MODULE_DECLARE(mcuboot);

_Static_assert(sizeof(struct image_header) == PQB_MCUBOOT_HEADER_SIZE, "the headers are the same");

#define SLOT_COUNT 2

#ifdef MCUBOOT_SWAP_USING_OFFSET
#define IMAGE_START(area) boot_get_state_secondary_offset(boot_get_loader_state(), area)
#else
#define IMAGE_START(area) 0u
#endif

/* With a pure classical signature, MCUboot may be built without any SHA-2 of its own. */
#ifdef MCUBOOT_SIGN_PURE
#define HAS_HASH false
#else
#define HAS_HASH true
#endif

static const struct image_header *headers[BOOT_IMAGE_NUMBER][SLOT_COUNT];
static const struct flash_area *slot_area;
static uint32_t image_start;
static bootutil_sha_context hash;

bool pqb_mcuboot_read(uint32_t offset, void *out, size_t size)
{
    return size == 0 || flash_area_read(slot_area, image_start + offset, out, (uint32_t)size) == 0;
}

void pqb_mcuboot_feed_watchdog(void)
{
    MCUBOOT_WATCHDOG_FEED();
}

/* The backends' return codes disagree, so MCUboot itself reads none of them. */
bool pqb_mcuboot_hash_begin(uint16_t type)
{
    if (!HAS_HASH || type != EXPECTED_HASH_TLV) {
        return false;
    }
    (void)bootutil_sha_init(&hash);
    return true;
}

void pqb_mcuboot_hash_update(const uint8_t *bytes, size_t size)
{
    if (HAS_HASH) {
        (void)bootutil_sha_update(&hash, bytes, (uint32_t)size);
    }
}

void pqb_mcuboot_hash_end(uint8_t *digest)
{
    if (HAS_HASH) {
        (void)bootutil_sha_finish(&hash, digest);
        (void)bootutil_sha_drop(&hash);
    }
}

static bool is_slot(int index, int slot)
{
    return index >= 0 && index < BOOT_IMAGE_NUMBER && slot >= 0 && slot < SLOT_COUNT;
}

static pqb_mcuboot_outcome check_slot(int index, int slot, const char **cause)
{
    pqb_mcuboot_outcome outcome = PQB_MCUBOOT_REFUSED;

    *cause = "its slot cannot be opened";
    if (!is_slot(index, slot) || headers[index][slot] == NULL) {
        return outcome;
    }
    const int id = flash_area_id_from_multi_image_slot(index, slot);
    if (id < 0 || flash_area_open((uint8_t)id, &slot_area) != 0) {
        return outcome;
    }
    const uint32_t size = flash_area_get_size(slot_area);
    image_start = IMAGE_START(slot_area);
    if (image_start < size) {
        outcome =
            pqb_mcuboot_check((uint32_t)index, size - image_start, headers[index][slot], cause);
    }
    flash_area_close(slot_area);
    return outcome;
}

/* Never FIH_SUCCESS, with which MCUboot would skip its own checks. */
fih_ret boot_image_check_hook(int img_index, int slot)
{
    FIH_DECLARE(verdict, FIH_FAILURE);
    const char *cause;

    if (PQB_MCUBOOT_DEVELOPMENT) {
        BOOT_LOG_WRN("pqboot: WARNING: this build trusts the development key; do not ship it");
    }
    const pqb_mcuboot_outcome outcome = check_slot(img_index, slot, &cause);
    if (outcome == PQB_MCUBOOT_BY_SIGNATURE || outcome == PQB_MCUBOOT_BY_PROOF) {
        BOOT_LOG_INF("pqboot: image %d slot %d passed by %s", img_index, slot,
                     outcome == PQB_MCUBOOT_BY_PROOF ? "proof" : "signature");
        FIH_SET(verdict, FIH_BOOT_HOOK_REGULAR);
    } else {
        BOOT_LOG_ERR("pqboot: image %d slot %d refused: %s", img_index, slot, cause);
    }
    FIH_RET(verdict);
}

/* MCUboot starts an image by its own copy of the header, which it may have read earlier, or during
 * a swap from the other slot. This notes where that copy is, to compare it with what is signed. */
int boot_read_image_header_hook(int img_index, int slot, struct image_header *img_head)
{
    if (is_slot(img_index, slot)) {
        headers[img_index][slot] = img_head;
    }
    return BOOT_HOOK_REGULAR;
}
