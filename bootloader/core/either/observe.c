#include "observe.h"

#include "../auth/authenticate.h"
#include "../flash/header.h"
#include "../log.h"
#include "place.h"

#include "pqb/sandbox.h"

#define VOTES 5

/* A refused image loses its trailer, so it gets another try. */
static void examine_with_care(pqb_verdict *verdict, uint32_t slot, const pqb_state *state,
                              pqb_method method)
{
    pqb_examine_slot(verdict, slot, state, method);
    if (!pqb_is_sealed_for(verdict, slot)) {
        pqb_examine_slot(verdict, slot, state, method);
    }
}

/* Where the flash is erased to zeros, one misread bit looks like a confirmation. */
static bool is_marked_ok(const pqb_area *slot)
{
    volatile int votes = 0; /* so that a glitch's stray result is one vote, and is not added */

    for (int i = 0; i < VOTES; i++) {
        if (pqb_trailer_is_ok(slot)) {
            votes = votes + 1;
        }
    }
    return votes > VOTES / 2;
}

static bool other_seems_confirmed(const pqb_transfer *last)
{
    const pqb_area *other = pqb_update_slot(0);

    return pqb_has_header(other->start) &&
           ((last->requested && last->outgoing_tag != 0) || is_marked_ok(other));
}

static bool is_on_trial(uint32_t tag, const pqb_image_state *stored)
{
    const pqb_area *slot = pqb_running_slot(0);

    /* A revert erases the trailer, so a blank one confirms nothing that the store has on trial. */
    if (tag == stored->trial_tag) {
        return !is_marked_ok(slot);
    }
    if (tag == stored->transfer.incoming_tag || is_marked_ok(slot)) {
        return false;
    }
    /* An unknown image is a programmer's. But if the store has lost a record, the other slot's
     * image may have been running, and this be an upload that nobody has requested. */
    return !pqb_trailer_lacks_magic(slot) || other_seems_confirmed(&stored->transfer);
}

void pqb_weigh_active(pqb_facts *facts, const pqb_state *state)
{
    const pqb_verdict *active = &facts->primary[0];

    facts->bad = !pqb_is_sealed_for(active, pqb_active_slot());
    facts->unconfirmed = facts->bad || is_on_trial(active->claims.tag, &state->images[0]);
}

/* Not inlined, so that a second call shares no register with the first. */
__attribute__((noinline)) static void examine_active(pqb_facts *facts, const pqb_state *state)
{
    examine_with_care(&facts->primary[0], pqb_active_slot(), state, PQB_BY_PROOF_OR_SIGNATURE);
    pqb_weigh_active(facts, state);
    /* A glitch here would revert a confirmed image, or confirm a trial. If two results differ, the
     * third has no glitch. */
    if (PQB_HARDENED) {
        const uint32_t bad = facts->bad;
        const uint32_t unconfirmed = facts->unconfirmed;
        pqb_weigh_active(facts, state);
        if (facts->bad != bad || facts->unconfirmed != unconfirmed) {
            pqb_weigh_active(facts, state);
        }
    }
}

void pqb_observe_active(pqb_facts *facts, const pqb_state *state)
{
    /* Read first: a misplaced verdict can land on it. */
    const bool may_look_again = PQB_SANDBOX && !facts->fresh;

    examine_active(facts, state);
    /* One glitch must not have a confirmed image give way. */
    if (may_look_again && (facts->bad || facts->unconfirmed)) {
        examine_active(facts, state);
    }
    pqb_log_verdict(&facts->primary[0], 0);
}

/* A stolen key must not shut out its revocation or a new epoch with a high version. */
static bool gives_way_to(const pqb_claims *active, const pqb_claims *update)
{
    return (update->authority.revokes & 1u << active->authority.key) ||
           pqb_supersedes(&update->authority, &active->authority) ||
           !pqb_version_is_older(&update->version, &active->version);
}

/* Of two confirmed images MCUboot starts the newer, so that is how its library makes a permanent
 * request. It also puts right a store that has forgotten. This only glances at the header. */
static bool seems_newer_and_confirmed(const pqb_claims *active)
{
    const pqb_area *other = pqb_update_slot(0);
    PQB_SCRATCH pqb_image_header header;

    return pqb_port_flash_read(other->start, &header, sizeof header) &&
           header.magic == PQB_IMAGE_MAGIC &&
           pqb_version_is_older(&active->version, &header.version) &&
           pqb_trailer_has_magic(other) && is_marked_ok(other);
}

static pqb_swap_type read_request(const pqb_facts *facts)
{
    if (pqb_update_request(0) != PQB_SWAP_NONE) {
        return is_marked_ok(pqb_update_slot(0)) ? PQB_SWAP_PERMANENT : PQB_SWAP_TEST;
    }
    return !facts->bad && seems_newer_and_confirmed(&facts->primary[0].claims) ? PQB_SWAP_PERMANENT
                                                                               : PQB_SWAP_NONE;
}

static pqb_status judge_request(const pqb_facts *facts, const pqb_transfer *last)
{
    const pqb_verdict *update = &facts->offer[0];

    if (update->status != PQB_OK) {
        return update->status;
    }
    /* If its copy_done was never written, the image that gave way last still looks requested. */
    if (update->claims.tag == last->outgoing_tag) {
        return last->requested ? PQB_ERR_OLDER_VERSION : PQB_ERR_NOT_CONFIRMED;
    }
    /* An upload may be the only way out for an image that is bad or unconfirmed. */
    return facts->unconfirmed || gives_way_to(&facts->primary[0].claims, &update->claims)
               ? PQB_OK
               : PQB_ERR_OLDER_VERSION;
}

static bool observe_request(pqb_facts *facts, const pqb_state *state)
{
    const uint32_t other = pqb_active_slot() ^ 1u;
    const pqb_swap_type type = read_request(facts);
    pqb_request *request = &facts->requests[0];
    pqb_verdict *update = &facts->offer[0];

    *request = (pqb_request){type, PQB_OK, pqb_update_slot(0)->start};
    if (type == PQB_SWAP_NONE) {
        return false;
    }
    pqb_log("image %u update requested (%s)", 0u, type == PQB_SWAP_TEST ? "test" : "permanent");
    examine_with_care(update, other, state, PQB_BY_SIGNATURE);
    request->status = judge_request(facts, &state->images[0].transfer);
    if (request->status == update->status) {
        pqb_log_verdict(update, 0);
    } else if (facts->unconfirmed) {
        request->type = PQB_SWAP_NONE; /* it is the fallback */
    } else {
        pqb_log("image %u refused: %s", 0u, pqb_status_text(request->status));
    }
    return request->status == PQB_OK && pqb_is_sealed_for(update, other);
}

static bool is_the_way_back(const pqb_verdict *fallback, const pqb_transfer *last)
{
    return last->requested && fallback->claims.tag == last->outgoing_tag;
}

/* Any authentic image is better than a bad one. A failed trial goes back only to a confirmed one,
 * and an image that was itself a fallback has nowhere to go. */
static bool observe_fallback(pqb_facts *facts, const pqb_state *state)
{
    const uint32_t other = pqb_active_slot() ^ 1u;
    const pqb_transfer *last = &state->images[0].transfer;
    pqb_verdict *fallback = &facts->offer[0];
    const bool was_a_fallback =
        !last->requested && facts->primary[0].claims.tag == last->incoming_tag;

    if (!facts->bad && (!facts->unconfirmed || facts->fresh || was_a_fallback)) {
        return false;
    }
    examine_with_care(fallback, other, state, PQB_BY_PROOF_OR_SIGNATURE);
    /* An empty slot is no news when the active image is the trouble. */
    if (fallback->status != PQB_ERR_NO_IMAGE || !facts->bad) {
        pqb_log_verdict(fallback, 0);
    }
    return pqb_is_sealed_for(fallback, other) &&
           (facts->bad || is_the_way_back(fallback, last) || is_marked_ok(pqb_update_slot(0)));
}

/* It is proven by its trailer; by a programmer, who has left it alone on the chip; or by having run
 * last, unless it would raise the counter or revoke a key, and so was never confirmed. */
static bool fallback_is_unproven(const pqb_facts *facts, const pqb_state *state)
{
    const pqb_verdict *fallback = &facts->offer[0];
    const pqb_area *slot = pqb_update_slot(0);

    if (is_marked_ok(slot) ||
        (pqb_header_is_blank(pqb_running_slot(0)->start) && pqb_trailer_lacks_magic(slot))) {
        return false;
    }
    return !is_the_way_back(fallback, &state->images[0].transfer) ||
           fallback->claims.security_counter > pqb_counter_floor(state, 0, 0) ||
           (fallback->claims.authority.revokes & ~state->revoked) != 0 ||
           pqb_raises_epoch(&fallback->claims.authority, state);
}

void pqb_observe_other(pqb_facts *facts, const pqb_state *state)
{
    facts->updates = observe_request(facts, state);
    facts->fallbacks = !facts->updates && observe_fallback(facts, state);
    facts->unproven = facts->updates ? facts->requests[0].type != PQB_SWAP_PERMANENT
                                     : facts->fallbacks && fallback_is_unproven(facts, state);
}
