#include "record.h"

#include "../modes/mode.h"
#include "decide.h"

#include <string.h>

/* A proof covers bytes that the signature does not, and varying those must not wear the store out.
 * An odd number, so that a proof which one misread has spoilt can always be put right. */
#define MAX_PROOF_RENEWALS 3

/* An encrypted fallback is found only by its proof, so one that has not arrived keeps its place. */
static uint8_t *place_of_proof(pqb_image_state *stored, uint32_t tag)
{
    const pqb_transfer *last = &stored->transfer;
    const bool is_awaited =
        !last->requested && last->incoming_tag != 0 && last->incoming_tag != tag;

    return stored->proofs[is_awaited && PQB_CONFIDENTIAL];
}

static void keep_proof(pqb_store *store, uint32_t image, const pqb_verdict *verdict)
{
    pqb_image_state *stored = &store->record.state.images[image];
    uint8_t *proof = place_of_proof(stored, verdict->claims.tag);
    uint32_t tag;

    if (!PQB_HAS_PROOF || verdict->by_proof || pqb_equal(proof, verdict->proof, PQB_PROOF_SIZE)) {
        return;
    }
    memcpy(&tag, pqb_trust_policy()->id, sizeof tag); /* a new policy needs new proofs */
    tag ^= verdict->claims.tag;
    if (tag != stored->proof_tag) {
        stored->proof_tag = tag;
        stored->proof_renewals = 0;
    }
    if (stored->proof_renewals < MAX_PROOF_RENEWALS) {
        stored->proof_renewals++;
        memcpy(proof, verdict->proof, PQB_PROOF_SIZE);
        store->unsaved = true;
    }
}

static void commit(pqb_store *store, uint32_t image, const pqb_verdict *verdict, bool may_revoke)
{
    pqb_state *state = &store->record.state;
    pqb_image_state *stored = &state->images[image];
    const pqb_authority *authority = &verdict->claims.authority;
    uint32_t *counter = &stored->counters[pqb_place_of(authority)];

    if (may_revoke && pqb_raises_epoch(authority, state)) {
        if (PQB_DELEGATION) {
            pqb_raise_epoch(state, authority->key, pqb_epoch_of(authority));
        }
        store->unsaved = true;
    }
    if (verdict->claims.security_counter > *counter) {
        *counter = verdict->claims.security_counter;
        store->unsaved = true;
    }
    if (may_revoke && (verdict->claims.authority.revokes & ~state->revoked)) {
        state->revoked |= verdict->claims.authority.revokes;
        if (PQB_DELEGATION) {
            pqb_drop_certified_counters(state, authority->revokes);
        }
        store->unsaved = true;
    }
    if (pqb_keeps_outgoing() && stored->trial_tag != 0) {
        stored->trial_tag = 0;
        store->unsaved = true;
    }
    if (pqb_was_absent(state, image)) {
        state->were_absent &= (uint8_t)~(1u << image);
        store->unsaved = true;
    }
    if (pqb_tied_images(state) & 1u << image) {
        state->tied &= (uint8_t)~(1u << image);
        store->unsaved = true;
    }
}

__attribute__((noinline)) static void record(pqb_store *store, const pqb_facts *facts)
{
    const bool may_revoke = pqb_would_start(facts, 0);
    /* A counter would shut out the backup that two images which do not fit together may need. */
    const bool misfit = pqb_flash_layout()->image_count > 1 && facts->bad == 0 && !may_revoke;

    pqb_store_toggle_guard(store);
    for (uint32_t image = 0; image < pqb_flash_layout()->image_count; image++) {
        const pqb_verdict *verdict = &facts->primary[image];
        if (pqb_is_absent(verdict, image) || !pqb_claims_hold(verdict)) {
            continue;
        }
        if (!(facts->bad >> image & 1u)) {
            keep_proof(store, image, verdict);
        }
        if (!(facts->unconfirmed >> image & 1u) && !misfit) {
            commit(store, image, verdict, may_revoke);
        }
    }
    pqb_store_toggle_guard(store);
}

/* A wrong counter or revocation would shut the genuine image out for good, so all is done twice.
 * Not inlined, to keep the copy off the stack while images are authenticated. */
__attribute__((noinline)) bool pqb_record_primaries(pqb_store *store, const pqb_facts *facts)
{
    pqb_store copy = *store;

    record(store, facts);
    if (!PQB_HARDENED) {
        return true;
    }
    record(&copy, facts);
    return memcmp(&copy.record, &store->record, sizeof copy.record) == 0;
}
