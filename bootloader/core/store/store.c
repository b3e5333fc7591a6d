/* Between the state in RAM and the records of each version. */
#include "store.h"

#include "key_ids.h"
#include "migrate.h"

#include "pqb/hardening.h"
#include "pqb/sandbox.h"

#include <stddef.h>
#include <string.h>

#define GUARD_FACTOR 0x01000193u /* FNV-1a's */
#define GUARDED_KEYS offsetof(pqb_state, key_count)
#define CRC_SIZE 4u

typedef uint32_t __attribute__((may_alias)) any_word;

_Static_assert(sizeof(pqb_record_head) == 12 && offsetof(pqb_record, state) == 12, "stored");
_Static_assert(offsetof(pqb_state, revoked) == 8 && offsetof(pqb_state, key_count) == 12 &&
                   offsetof(pqb_state, image_count) == 13 &&
                   offsetof(pqb_state, active_slot) == 14 && offsetof(pqb_state, key_ids) == 24 &&
                   offsetof(pqb_state, images) == 88,
               "stored");
_Static_assert(offsetof(pqb_image_state, counters) == 64 &&
                   offsetof(pqb_image_state, transfer) == 96 &&
                   offsetof(pqb_image_state, floor) == 120 && sizeof(pqb_image_state) == 136,
               "stored");
_Static_assert(sizeof(pqb_swap_keys) == 80, "stored");
_Static_assert(sizeof(pqb_record_head) + sizeof(pqb_state) + CRC_SIZE <= PQB_RECORD_ROOM, "fits");
_Static_assert((GUARDED_KEYS | offsetof(pqb_state, images) | offsetof(pqb_image_state, transfer)) %
                       sizeof(any_word) ==
                   0,
               "the guard takes whole words");

/* By words, of which there is at least one. The shift brings a word's high bits into play. */
__attribute__((noinline)) static uint32_t mix(uint32_t sum, const void *data, size_t size)
{
    do {
        size -= sizeof(any_word);
        sum = (sum ^ sum >> 16 ^ *(const any_word *)((const uint8_t *)data + size)) * GUARD_FACTOR;
    } while (size > 0);
    return sum;
}

/* Of what decides which images may start. Never 0 for a state of zeros. */
__attribute__((noinline)) static uint32_t guard_of(const pqb_state *state)
{
    uint32_t sum = mix(~(uint32_t)state->revoked, (const uint8_t *)state + GUARDED_KEYS,
                       offsetof(pqb_state, images) - GUARDED_KEYS);

    for (uint32_t index = 0; index < pqb_flash_layout()->image_count; index++) {
        const pqb_image_state *image = &state->images[index];
        sum = mix(sum ^ image->floor, image, offsetof(pqb_image_state, transfer));
    }
    return sum;
}

void pqb_store_toggle_guard(pqb_store *store)
{
    if (PQB_HARDENED) {
        store->guard ^= guard_of(&store->record.state);
    }
}

/* Where the images end in a record of version 2. Their swap keys follow, if it has room for them.
 */
static uint32_t end_of_images(uint32_t count)
{
    return (uint32_t)(offsetof(pqb_record, state.images) + (count * sizeof(pqb_image_state)));
}

static void clear_from(pqb_record *record, uint32_t offset)
{
    if (offset < sizeof *record) {
        memset(record->bytes + offset, 0, sizeof *record - offset);
    }
}

/* The record may be from a build with another number of images, with or without encryption. */
static void unpack_v2(pqb_record *record)
{
    const uint32_t stated = record->state.image_count;
    const uint32_t count = stated - 1 < PQB_MAX_IMAGES - 1 ? stated : PQB_MAX_IMAGES;

#if PQB_CONFIDENTIAL
    pqb_swap_keys keys[PQB_MAX_IMAGES] = {0};

    if (record->head.size > end_of_images(count) + (count * sizeof *keys)) {
        memcpy(keys, record->bytes + end_of_images(count), count * sizeof *keys);
    }
#endif
    if (count < PQB_IMAGE_COUNT_LIMIT) {
        clear_from(record, end_of_images(count));
    }
#if PQB_CONFIDENTIAL
    memcpy(record->state.swap_keys, keys, sizeof record->state.swap_keys);
#endif
}

static void pack_v2(pqb_record *record, const pqb_state *state)
{
    const uint32_t count = pqb_flash_layout()->image_count;
    uint32_t end = end_of_images(count);

    record->state = *state;
    clear_from(record, end);
#if PQB_CONFIDENTIAL
    memcpy(record->bytes + end, state->swap_keys, count * sizeof(pqb_swap_keys));
    end += count * (uint32_t)sizeof(pqb_swap_keys);
#endif
    record->head.magic = PQB_MAGIC_V2;
    record->head.size = (uint16_t)PQB_ROUND_UP(end + CRC_SIZE, PQB_RECORD_UNIT);
}

/* Not inlined: the banks' copies must be off the stack before any image is checked. */
__attribute__((noinline)) void pqb_store_load(pqb_store *store)
{
    pqb_state *state = &store->record.state;
    PQB_SCRATCH pqb_record records[PQB_MAX_BANKS];

    memset(store, 0, sizeof *store);
    const pqb_findings found = pqb_banks_read(&store->banks, records);
    const pqb_bank *bank = &store->banks.bank[found.current];
    pqb_record *record = &records[found.current];

    store->unsaved = found.unsettled;
    store->damaged = found.damaged;
    store->foreign = found.foreign;
    store->record.sequence = bank->sequence;
    clear_from(record, bank->sequence == 0 ? 0 : record->head.size - CRC_SIZE);
    if (record->head.magic == PQB_MAGIC_V2) {
        unpack_v2(record);
    } else if (bank->sequence != 0) {
        /* It names no keys. Saving it ties its counters to today's, before the policy can change.
         */
        pqb_migrate_v1(&record->state, record->head.magic == PQB_MAGIC_V1_WITH_KEYS);
        pqb_key_ids_assign(&record->state);
        store->unsaved = true;
    }
    *state = record->state;
    state->image_count = (uint8_t)pqb_flash_layout()->image_count;
    pqb_key_ids_reorder(state, &record->state);
    pqb_store_toggle_guard(store);
    if (bank->marks > PQB_SETTLED_MARKS) {
        state->steps_done += bank->marks - PQB_SETTLED_MARKS;
    }
}

/* Not inlined, for the same reason. */
__attribute__((noinline)) static bool save_record(pqb_store *store)
{
    pqb_record record;

    pack_v2(&record, &store->record.state);
    if (store->foreign || (PQB_HARDENED && store->guard != guard_of(&record.state)) ||
        !pqb_banks_save(&store->banks, &record)) {
        return false;
    }
    store->record.sequence = record.head.sequence;
    store->unsaved = false;
    return true;
}

/* A glitch can make a save spoil both banks, and then RAM has the only copy. */
bool pqb_store_save(pqb_store *store)
{
    return save_record(store) || (PQB_SANDBOX && save_record(store));
}

/* In a store that a glitch has left unread, every bank would seem torn. */
void pqb_store_erase_torn(pqb_store *store)
{
    if (!PQB_HARDENED || store->guard == guard_of(&store->record.state)) {
        store->unsaved |= pqb_banks_erase_torn(&store->banks);
    }
}

static bool append_mark(pqb_store *store)
{
    return !store->unsaved && pqb_banks_mark(&store->banks);
}

bool pqb_store_count_step(pqb_store *store, bool as_record)
{
    store->record.state.steps_done++;
    return (!as_record && append_mark(store)) || pqb_store_save(store) ||
           (as_record && append_mark(store));
}
