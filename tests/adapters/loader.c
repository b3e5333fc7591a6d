/* Calls the adapter's hooks once, as MCUboot's loader does: `loader IMAGE SLOT OFFSET BAD_BYTE`.
 *
 * The files in the working directory are the device: `slot`, and if present `secret`, `proofs0`,
 * `proofs1`, and `header`, which replaces the loader's copy. The image lies at OFFSET, and BAD_BYTE
 * cannot be read. With a file `stacks`, the hook runs under two secrets, and the stacks that it
 * leaves are written there. */
#include "stand_in.h"

#include "bootutil/boot_hooks.h"
#include "pqb/mcuboot.h"

#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

struct flash_area {
    uint8_t bytes[1 << 18];
    uint32_t size;
};

static struct flash_area flash;
static int checked_image, checked_slot;
static uint32_t image_offset, bad_byte;
static uint8_t device_secret[PQB_MCUBOOT_SECRET_SIZE], proofs[PQB_MCUBOOT_PROOFS_SIZE];
static bool has_secret, has_proofs;
static int open_areas, open_hashes, hashes, saves, feeds;
static fih_ret verdict;

static void require(bool condition)
{
    if (!condition) {
        abort();
    }
}

static size_t load(const char *name, void *out, size_t room)
{
    FILE *file = fopen(name, "rb");
    const size_t size = file != NULL ? fread(out, 1, room, file) : 0;
    require(file == NULL || fclose(file) == 0);
    return size;
}

static void save(const char *name, const void *bytes, size_t size)
{
    FILE *file = fopen(name, "wb");
    require(file != NULL && fwrite(bytes, 1, size, file) == size);
    require(fclose(file) == 0);
}

void feed_watchdog(void)
{
    feeds++;
}

int flash_area_id_from_multi_image_slot(int image, int slot)
{
    return image == checked_image && slot == checked_slot && flash.size > 0 ? 7 : -1;
}

int flash_area_open(uint8_t id, const struct flash_area **area)
{
    require(id == 7);
    *area = &flash;
    open_areas++;
    return 0;
}

void flash_area_close(const struct flash_area *area)
{
    require(area == &flash);
    open_areas--;
}

uint32_t flash_area_get_size(const struct flash_area *area)
{
    return area->size;
}

int flash_area_read(const struct flash_area *area, uint32_t offset, void *out, uint32_t size)
{
    require(open_areas == 1 && offset <= area->size && size <= area->size - offset);
    memcpy(out, area->bytes + offset, size);
    return bad_byte >= offset && bad_byte - offset < size ? -1 : 0;
}

struct boot_loader_state *boot_get_loader_state(void)
{
    return NULL;
}

uint32_t boot_get_state_secondary_offset(struct boot_loader_state *state,
                                         const struct flash_area *area)
{
    require(state == NULL && area == &flash);
    return image_offset;
}

int bootutil_sha_init(bootutil_sha_context *hash)
{
    hashes++;
    open_hashes++;
    mbedtls_sha256_init(hash);
    return mbedtls_sha256_starts(hash, 0);
}

int bootutil_sha_update(bootutil_sha_context *hash, const void *bytes, uint32_t size)
{
    require(open_hashes == 1);
    return mbedtls_sha256_update(hash, bytes, size);
}

int bootutil_sha_finish(bootutil_sha_context *hash, uint8_t *digest)
{
    return mbedtls_sha256_finish(hash, digest);
}

int bootutil_sha_drop(bootutil_sha_context *hash)
{
    open_hashes--;
    mbedtls_sha256_free(hash);
    return 0;
}

bool pqb_platform_secret(uint8_t secret[PQB_MCUBOOT_SECRET_SIZE])
{
    memcpy(secret, device_secret, sizeof device_secret);
    return has_secret;
}

bool pqb_platform_load_proofs(uint32_t image, uint8_t record[PQB_MCUBOOT_PROOFS_SIZE])
{
    require(image == (uint32_t)checked_image);
    memcpy(record, proofs, sizeof proofs);
    return has_proofs;
}

void pqb_platform_save_proofs(uint32_t image, const uint8_t record[PQB_MCUBOOT_PROOFS_SIZE])
{
    require(image == (uint32_t)checked_image);
    memcpy(proofs, record, sizeof proofs);
    saves++;
}

static void check(void)
{
    verdict = boot_image_check_hook(checked_image, checked_slot);
}

static void check_under_two_secrets(void)
{
    static uint8_t stack[1 << 16], left[2][sizeof stack];
    static ucontext_t caller, callee;

    require(setvbuf(stdout, NULL, _IONBF, 0) == 0 && getcontext(&callee) == 0);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    /* The first run only lets the C library settle. */
    for (int run = 0; run < 3; run++) {
        device_secret[0] = (uint8_t)run;
        memset(stack, 0, sizeof stack);
        makecontext(&callee, check, 0);
        require(swapcontext(&caller, &callee) == 0);
        memcpy(left[run % 2], stack, sizeof stack);
    }
    save("stacks", left, sizeof left);
}

int main(int argc, char **argv)
{
    struct image_header header;
    uint8_t wants_stacks;

    require(argc == 5);
    checked_image = (int)strtol(argv[1], NULL, 0);
    checked_slot = (int)strtol(argv[2], NULL, 0);
    image_offset = (uint32_t)strtoul(argv[3], NULL, 0);
    bad_byte = (uint32_t)strtoul(argv[4], NULL, 0);
    const char *proofs_file = checked_image == 0 ? "proofs0" : "proofs1";
    flash.size = (uint32_t)load("slot", flash.bytes, sizeof flash.bytes);
    has_secret = load("secret", device_secret, sizeof device_secret) > 0;
    has_proofs = load(proofs_file, proofs, sizeof proofs) > 0;

    require(boot_read_image_header_hook(checked_image, checked_slot, &header) == BOOT_HOOK_REGULAR);
    memcpy(&header, flash.bytes + image_offset, sizeof header);
    (void)load("header", &header, sizeof header);
    if (load("stacks", &wants_stacks, 1) > 0) {
        check_under_two_secrets();
    } else {
        check();
    }

    require(open_areas == 0 && open_hashes == 0);
    require(verdict == FIH_BOOT_HOOK_REGULAR || verdict == FIH_FAILURE);
    if (saves > 0) {
        save(proofs_file, proofs, sizeof proofs);
    }
    (void)printf("%d %d %d %d\n", verdict == FIH_BOOT_HOOK_REGULAR, hashes, saves, feeds);
    return 0;
}
