/* Leaves boot records and bootloader information in RAM, in TF-M's shared-data format. */
#include "measure.h"

#include "../identity/identity.h"
#include "auth/trust.h"
#include "flash/header.h"
#include "sandbox/monitor.h"
#include "store/store.h"

#include "pqb/boot.h"
#include "pqb/stages.h"

#include <string.h>

/* The build defines these. */
#ifndef PQB_VERSION
#define PQB_VERSION 0, 0, 0
#define PQB_HAS_RECOVERY 0
#endif

/* 1 with --identity alone, which has no time for the rest. */
#ifndef PQB_ONLY_RECORDS
#define PQB_ONLY_RECORDS 0
#endif

/* 1 in BL2's place. TF-M gives the information's types another meaning, and its Firmware Update
 * partition does not start if there are more of them than its versions. */
#ifndef PQB_UNDER_TFM
#define PQB_UNDER_TFM 0
#endif

#define SHARED_DATA_SIZE 1024u
#define SHARED_DATA_MAGIC 0x2016u
#define HEAD_SIZE 4u

#define BOOT_RECORD_OF(image) (0x1000u | (image) << 6 | 0x3fu)
#define INFO_MODE 0x2000u
#define INFO_RECOVERY 0x2002u
#define INFO_RUNNING_SLOT 0x2003u
#define INFO_VERSION 0x2004u
#define INFO_CAPACITY_OF(image) (0x2005u + (image))
#define INFO_COUNTER_OF(image) (0x2010u + (image))
#define TFM_VERSION_OF(image) (0x2000u | (image) << 6)

_Static_assert((PQB_MAX_BOOT_RECORD_SIZE + 20) * PQB_MAX_IMAGES + 64 <= SHARED_DATA_SIZE,
               "all of it fits");

/* A record with SHA-512 for both digests, and the longest type and version, has 185 bytes. */
_Static_assert((185 + 20) * PQB_MAX_IMAGES + 64 + sizeof(pqb_identity_entry) <= SHARED_DATA_SIZE,
               "and so does an identity");

/* The linker places it, beyond the RAM that the hand-over wipes. */
extern uint8_t pqb_shared_data[SHARED_DATA_SIZE];

static uint8_t *put(uint8_t *at, const void *data, size_t size)
{
    memcpy(at, data, size);
    return at + size;
}

static void put_head(uint8_t *at, uint32_t type, size_t size)
{
    const uint16_t head[] = {(uint16_t)type, (uint16_t)size};

    (void)put(at, head, sizeof head);
}

static uint8_t *put_entry(uint8_t *at, uint32_t type, const void *value, size_t size)
{
    put_head(at, type, size);
    return put(at + HEAD_SIZE, value, size);
}

static uint8_t *put_information(uint8_t *at)
{
    static const uint8_t mcuboot_modes[] = {
        [PQB_MODE_SWAP_MOVE] = 3,  [PQB_MODE_SWAP_OFFSET] = 9, [PQB_MODE_OVERWRITE] = 2,
        [PQB_MODE_DIRECT_XIP] = 5, [PQB_MODE_RAM_LOAD] = 6,
    };
    static const uint8_t recovery = PQB_HAS_RECOVERY;
#if PQB_UPDATABLE
    const pqb_version version = pqb_stage_two_version();
#else
    static const pqb_version version = {PQB_VERSION, 0};
#endif
    const pqb_layout *layout = pqb_flash_layout();
    const uint8_t slot = (uint8_t)pqb_active_slot();
    pqb_store store = {0};

    at = put_entry(at, INFO_MODE, &mcuboot_modes[layout->mode], 1);
    at = put_entry(at, INFO_RECOVERY, &recovery, 1);
    at = put_entry(at, INFO_RUNNING_SLOT, &slot, 1);
    at = put_entry(at, INFO_VERSION, &version, sizeof version);
    pqb_store_load(&store);
    for (uint32_t image = 0; image < layout->image_count; image++) {
        const uint32_t capacity = pqb_image_capacity(image);
        const uint32_t counter = pqb_counter_floor(&store.record.state, image, 0);
        at = put_entry(at, INFO_CAPACITY_OF(image), &capacity, sizeof capacity);
        at = put_entry(at, INFO_COUNTER_OF(image), &counter, sizeof counter);
    }
    return at;
}

static uint32_t address_of_image(uint32_t index)
{
    return PQB_EITHER_SLOT ? pqb_boot_image_address()
                           : pqb_flash_layout()->slots[index].primary.start;
}

/* NULL if the slot can no longer be read. */
static uint8_t *put_record(uint8_t *at, uint32_t index, uint32_t address)
{
    PQB_OFF_STACK pqb_boot_record record;

    if (PQB_SANDBOX) {
        pqb_monitor_measure(&record, index, address);
    } else {
        pqb_make_boot_record(&record, index, address);
    }
    return record.size == 0 ? NULL
                            : put_entry(at, BOOT_RECORD_OF(index), record.bytes, record.size);
}

/* NULL if a slot can no longer be read. */
static inline uint8_t *put_versions(uint8_t *at)
{
    for (uint32_t index = 0; index < pqb_flash_layout()->image_count; index++) {
        pqb_image_header header;

        if (!pqb_port_flash_read(address_of_image(index), &header, sizeof header)) {
            return NULL;
        }
        if (header.magic == PQB_IMAGE_MAGIC) {
            at = put_entry(at, TFM_VERSION_OF(index), &header.version, sizeof header.version);
        }
    }
    return at;
}

static inline uint8_t *put_identity(uint8_t *at)
{
    const uint8_t *records = pqb_shared_data + HEAD_SIZE;
    pqb_identity_entry entry;

    if (pqb_identity_hand_over((pqb_bytes){records, (size_t)(at - records)}, &entry)) {
        at = put_entry(at, PQB_ENTRY_IDENTITY, &entry, sizeof entry);
    }
    pqb_wipe(&entry, sizeof entry);
    return at;
}

#if PQB_IDENTITY
/* The shared data is written anew before anything starts, so it can hold these meanwhile. */
__attribute__((noinline)) void pqb_certify_ahead(const uint32_t *addresses)
{
    uint8_t *at = pqb_shared_data;

    for (uint32_t index = 0; index < pqb_flash_layout()->image_count && at != NULL; index++) {
        if (addresses[index] != 0) {
            at = put_record(at, index, addresses[index]);
        }
    }
    if (at != NULL && at != pqb_shared_data) {
        pqb_identity_prepare((pqb_bytes){pqb_shared_data, (size_t)(at - pqb_shared_data)});
    }
}
#endif

/* Not inlined: its frame must not lie under the verifier's stack. */
__attribute__((noinline)) bool pqb_share_boot_data(void)
{
    const pqb_layout *layout = pqb_flash_layout();
    uint8_t *at = pqb_shared_data + HEAD_SIZE;

    /* An application may have left forged entries here before the reset. */
    memset(pqb_shared_data, 0, SHARED_DATA_SIZE);
    for (uint32_t index = 0; index < layout->image_count; index++) {
        const uint32_t address = address_of_image(index);
        if ((PQB_OPTIONAL_IMAGES >> index & 1u) && pqb_lacks_header(address)) {
            continue;
        }
        at = put_record(at, index, address);
        if (at == NULL) {
            return false;
        }
    }
    if (PQB_IDENTITY) {
        at = put_identity(at);
    }
    if (PQB_UNDER_TFM) {
        at = put_versions(at);
        if (at == NULL) {
            return false;
        }
    } else if (!PQB_ONLY_RECORDS) {
        at = put_information(at);
    }
    put_head(pqb_shared_data, SHARED_DATA_MAGIC, (size_t)(at - pqb_shared_data));
    return true;
}
