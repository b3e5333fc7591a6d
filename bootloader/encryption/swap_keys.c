#include "swap_keys.h"

#include "../core/modes/mode.h"

#include <string.h>

enum {
    PURPOSE_NONCE = 1,
    PURPOSE_MASK = 2,
    PURPOSE_BACKUP = 3,
};

bool pqb_swap_keys_available(void)
{
    uint8_t secret[PQB_SECRET_SIZE];
    const bool usable = pqb_cipher_load_secret(secret);

    pqb_wipe(secret, sizeof secret);
    return usable;
}

/* Masks a key, or unmasks it. */
static bool mask(uint8_t out[PQB_BODY_KEY_SIZE], const uint8_t in[PQB_BODY_KEY_SIZE],
                 const pqb_swap_keys *keys)
{
    if (!pqb_cipher_derive(out, PURPOSE_MASK, keys->mask_nonce, PQB_NONCE_SIZE)) {
        return false;
    }
    for (size_t i = 0; i < PQB_BODY_KEY_SIZE; i++) {
        out[i] ^= in[i];
    }
    return true;
}

static bool key_of(uint8_t key[PQB_BODY_KEY_SIZE], const pqb_swap_keys *keys, bool incoming)
{
    return incoming ? mask(key, keys->masked_key, keys)
                    : pqb_cipher_derive(key, PURPOSE_BACKUP, keys->backup_nonce, PQB_NONCE_SIZE);
}

bool pqb_swap_keys_for_backup(uint8_t key[PQB_BODY_KEY_SIZE], const pqb_state *state,
                              uint32_t index, pqb_area body)
{
    const pqb_swap_keys *keys = &state->swap_keys[index];
    const pqb_transfer *last = &state->images[index].transfer;
    /* A revert that is open or abandoned, and a restore, leave the backup under its incoming key.
     */
    const bool incoming =
        last->progress == PQB_TRANSFER_ABANDONED ||
        (pqb_keeps_outgoing() && (last->progress == PQB_TRANSFER_OPEN || last->outgoing_size == 0));
    const pqb_area *kept = incoming ? &keys->incoming_body : &keys->backup_body;

    return kept->start == body.start && kept->size == body.size && key_of(key, keys, incoming);
}

bool pqb_swap_keys_prepare(pqb_state *state, uint32_t sequence, uint32_t index,
                           const pqb_verdict *incoming, const pqb_verdict *outgoing)
{
    /* The sequence makes the nonce fresh. Should the store ever be lost and the sequence repeat,
     * a nonce still comes back only with the same key to mask and the same image to encrypt. */
    struct {
        uint32_t sequence;
        uint32_t index;
        uint8_t key[PQB_BODY_KEY_SIZE];
        uint8_t outgoing_proof[PQB_PROOF_SIZE];
    } input = {sequence, index, {0}, {0}};
    pqb_swap_keys *keys = &state->swap_keys[index];
    uint8_t nonce[PQB_BODY_KEY_SIZE];

    if (incoming->encrypted) {
        memcpy(input.key, incoming->key, sizeof input.key);
    }
    if (outgoing != NULL) {
        memcpy(input.outgoing_proof, outgoing->proof, sizeof input.outgoing_proof);
    }
    bool done = pqb_cipher_derive(nonce, PURPOSE_NONCE, &input, sizeof input);
    if (done) {
        memcpy(keys->mask_nonce, nonce, PQB_NONCE_SIZE);
        keys->incoming_body = incoming->encrypted ? incoming->claims.body : (pqb_area){0, 0};
        done = mask(keys->masked_key, input.key, keys);
    }
    if (done && outgoing != NULL) {
        memcpy(keys->backup_nonce, nonce + PQB_NONCE_SIZE, PQB_NONCE_SIZE);
        keys->backup_body = outgoing->claims.body;
    }
    pqb_wipe(&input, sizeof input);
    return done;
}

static bool in_primary(uint32_t index, uint32_t address)
{
    const pqb_area *slot = &pqb_flash_layout()->slots[index].primary;
    return address - slot->start < slot->size;
}

bool pqb_swap_keys_convert(const pqb_state *state, const pqb_step *copy, uint32_t offset,
                           uint8_t *bytes, uint32_t size)
{
    const pqb_swap_keys *keys = &state->swap_keys[copy->image];
    const bool incoming = copy->kind == PQB_STEP_COPY_INCOMING;
    const pqb_area *body = incoming ? &keys->incoming_body : &keys->backup_body;
    const uint32_t start = copy->offset + offset;
    const uint32_t body_end = body->start + body->size;
    const uint32_t first = start > body->start ? start : body->start;
    const uint32_t end = start + size < body_end ? start + size : body_end;
    uint8_t key[PQB_BODY_KEY_SIZE];

    if (first >= end || in_primary(copy->image, copy->from) == in_primary(copy->image, copy->to)) {
        return true;
    }
    const bool have_key = key_of(key, keys, incoming);
    if (have_key) {
        pqb_cipher_apply(key, first - body->start, bytes + (first - start), end - first);
    }
    pqb_wipe(key, sizeof key);
    return have_key;
}
