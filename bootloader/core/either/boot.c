/* The boot flow of direct-XIP and RAM load, as docs/design/either-slot.md draws it. The store says
 * which slot is active and whether its image is on trial. The trailers tell the application. */
#include "pqb/boot.h"

#include "../context.h"
#include "../log.h"
#include "../measure.h"
#include "../update/record.h"
#include "../update/report.h"
#include "change.h"
#include "observe.h"
#include "place.h"
#include "ram_load.h"

#include "pqb/sandbox.h"

#include <string.h>

/* A refusal, and the commit that it has made due. */
#define MAX_ROUNDS 2

/* What pqb_main() and recovery ask for afterwards. */
static struct {
    uint32_t slot;
    uint32_t address; /* of the image's header, where it runs */
    bool is_found;
    bool has_way_back; /* it is on trial, and the other slot's image is authentic */
} choice;

static void protect_nothing(uint32_t address, uint32_t size)
{
    (void)address;
    (void)size;
}

void pqb_port_protect_slot(uint32_t address, uint32_t size)
    __attribute__((weak, alias("protect_nothing")));

uint32_t pqb_active_slot(void)
{
    return choice.slot & 1u;
}

bool pqb_boot_found_image(void)
{
    return choice.is_found;
}

void pqb_boot_assume_slot(uint32_t slot)
{
    choice.slot = slot;
}

uint32_t pqb_boot_image_address(void)
{
    return choice.address;
}

void pqb_boot_protect_fallback(void)
{
    if (choice.has_way_back) {
        pqb_port_protect_slot(pqb_update_slot(0)->start, pqb_update_slot(0)->size);
    }
}

/* Only in the boot that first saves the image's tag: a torn flag may look blank. */
static void mark_as_started(void)
{
    const pqb_area *slot = pqb_running_slot(0);

    if (pqb_trailer_has_magic(slot) && !pqb_trailer_is_set(slot, PQB_TRAILER_COPY_DONE)) {
        (void)pqb_trailer_write(slot, PQB_TRAILER_COPY_DONE, 1);
    }
}

/* An application confirms only if its trailer shows a trial. */
static void ask_for_confirmation(void)
{
    const pqb_area *slot = pqb_running_slot(0);

    if (!pqb_shares_trailers() && !pqb_trailer_has_magic(slot)) {
        (void)(pqb_trailer_erase(slot) && pqb_trailer_write(slot, PQB_TRAILER_COPY_DONE, 1) &&
               pqb_trailer_write_magic(slot));
    }
}

/* No verdict is ever moved or kept from before, as a glitch could leave it half of each. */
static void look_at_active_slot(pqb_boot_context *boot)
{
    pqb_forget_primaries(&boot->facts);
    choice.slot = boot->store.record.state.active_slot;
    pqb_observe_active(&boot->facts, &boot->store.record.state);
}

/* Before the store is saved: until then, a power cut only repeats the erase. */
static void withdraw_failed_image(pqb_boot_context *boot, pqb_status status)
{
    pqb_transfer *change = &boot->store.record.state.images[0].transfer;
    const bool is_way_back = change->requested;
    const pqb_status cause = status != PQB_OK ? status : PQB_ERR_NOT_CONFIRMED;

    pqb_before_erasing(boot);
    const bool is_withdrawn = status == PQB_ERR_NO_IMAGE ||
                              (is_way_back && pqb_shares_trailers()) ||
                              pqb_report(0, pqb_update_slot(0)->start, PQB_UPDATE_REVERTED, cause);
    if (is_withdrawn && !is_way_back) {
        change->outgoing_tag = 0; /* a request for it is a new one */
    }
}

static void keep_old_slot(pqb_boot_context *boot)
{
    (void)pqb_load_state(&boot->store);
    look_at_active_slot(boot);
}

/* Goes over to the update or the fallback. False if a glitch has spoilt the state. */
static bool take_other_slot(pqb_boot_context *boot)
{
    pqb_facts *facts = &boot->facts;
    const pqb_status old = facts->primary[0].status;

    if (facts->fallbacks && old != PQB_ERR_NO_IMAGE) {
        pqb_log("image %u reverting", 0u);
    }
    if (PQB_IDENTITY) {
        pqb_certify_ahead(&pqb_update_slot(0)->start);
    }
    if (!pqb_change_slot(&boot->store, facts)) {
        return false;
    }
    facts->fresh = 1;
    look_at_active_slot(boot);
    if (facts->bad || facts->primary[0].claims.tag != facts->offer[0].claims.tag) {
        keep_old_slot(boot);
        return true;
    }
    if (facts->fallbacks) {
        withdraw_failed_image(boot, old);
    }
    if (!pqb_record_primaries(&boot->store, facts)) {
        return false;
    }
    (void)pqb_save_state(boot);
    if (boot->store.unsaved) {
        /* A trial that the store does not know of might never be reverted. */
        if (facts->updates && old == PQB_OK) {
            keep_old_slot(boot);
        }
    } else if (facts->updates) {
        mark_as_started();
        choice.has_way_back = facts->unconfirmed && old == PQB_OK;
    } else if (facts->unconfirmed) {
        ask_for_confirmation();
    }
    return true;
}

/* A newer image that lost to a revocation or an epoch only looks requested. An upload may have
 * taken its place since, even one of the same bytes. */
static bool is_outranked(const pqb_verdict *refused, const pqb_transfer *last)
{
    return last->cause != PQB_OK && refused->alleged_tag == last->outgoing_tag &&
           pqb_trailer_is_set(pqb_update_slot(0), PQB_TRAILER_COPY_DONE);
}

static void refuse(pqb_boot_context *boot)
{
    const pqb_facts *facts = &boot->facts;
    const pqb_request *request = &facts->requests[0];
    pqb_transfer *last = &boot->store.record.state.images[0].transfer;

    /* A misread image that shares the trailer's sector may be the only one to go back to. */
    if (request->type == PQB_SWAP_NONE || (pqb_shares_trailers() && facts->unconfirmed)) {
        return;
    }
    pqb_before_erasing(boot);
    const bool is_erased =
        is_outranked(&facts->offer[0], last)
            ? pqb_report(0, pqb_running_slot(0)->start, PQB_UPDATE_INSTALLED, PQB_OK)
            : pqb_report(0, request->address, PQB_UPDATE_REFUSED, request->status);

    /* From now on, a request for the image that gave way is a new one. */
    if (is_erased && !facts->unconfirmed && last->outgoing_tag != 0) {
        last->outgoing_tag = 0;
        last->cause = PQB_OK;
        boot->store.unsaved = true;
        (void)pqb_save_state(boot);
    }
}

/* False if a glitch has spoilt the state. */
static bool choose_slot(pqb_boot_context *boot)
{
    pqb_facts *facts = &boot->facts;
    const pqb_state *state = &boot->store.record.state;

    look_at_active_slot(boot);
    const bool is_new = pqb_adopt_image(&boot->store, facts);
    if (!pqb_record_primaries(&boot->store, facts)) {
        return false;
    }
    /* A torn record of an installation must not turn up after the application has used that slot.
     */
    if (boot->store.damaged && !facts->bad) {
        pqb_before_erasing(boot);
        pqb_store_erase_torn(&boot->store);
    }
    /* A confirmed image's counter is in flash before any update is checked against it. */
    const bool is_saved = pqb_save_state(boot);
    if (is_new && is_saved) {
        facts->fresh = !pqb_trailer_is_set(pqb_running_slot(0), PQB_TRAILER_COPY_DONE);
        mark_as_started();
    }
    pqb_observe_other(facts, state);
    if (facts->updates || facts->fallbacks) {
        const bool waits = facts->updates && !is_saved && !facts->bad;
        return waits || take_other_slot(boot);
    }
    refuse(boot);
    return true;
}

/* An image that the store does not know is on trial while the other slot seems confirmed, which a
 * refusal ends. Its counter is then due in this boot. A glitch may have kept the refusal from
 * happening, so with the sandbox there is a second round in any case. */
static bool may_be_confirmed_now(pqb_boot_context *boot)
{
    pqb_facts *facts = &boot->facts;
    const pqb_state *state = &boot->store.record.state;

    if (facts->bad || !facts->unconfirmed ||
        facts->primary[0].claims.tag == state->images[0].transfer.incoming_tag) {
        return false;
    }
    pqb_weigh_active(facts, state);
    return PQB_SANDBOX || !facts->unconfirmed;
}

/* A glitch can keep a counter or a revocation out of the flash by any of many ways, all of which
 * look like failing flash. */
static bool commit_is_missing(pqb_boot_context *boot)
{
    pqb_store *store = &boot->store;

    if (store->unsaved || !pqb_any_raises(&boot->facts)) {
        return store->unsaved;
    }
    pqb_store_load(store);
    store->unsaved = false;
    pqb_weigh_active(&boot->facts, &store->record.state);
    return !pqb_record_primaries(store, &boot->facts) || store->unsaved;
}

static pqb_boot_result bring_to_rest(pqb_boot_context *boot)
{
    if (!pqb_load_state(&boot->store)) {
        return PQB_BOOT_NOTHING;
    }
    return choose_slot(boot) ? PQB_BOOT_READY : PQB_BOOT_RETRY;
}

pqb_boot_result pqb_boot(uint32_t *body)
{
    PQB_OFF_STACK pqb_boot_context boot;
    pqb_verdict *chosen = &boot.facts.primary[0];

    memset(&boot, 0, sizeof boot);
    memset(&choice, 0, sizeof choice);
    if (pqb_loads_into_ram()) {
        pqb_ram_load_begin();
    }
    pqb_boot_result result;
    uint32_t rounds = 0;
    do {
        result = bring_to_rest(&boot);
    } while (result == PQB_BOOT_READY && ++rounds < MAX_ROUNDS && may_be_confirmed_now(&boot));
    if (PQB_SANDBOX && result == PQB_BOOT_READY && commit_is_missing(&boot)) {
        result = bring_to_rest(&boot);
    }
    if (result != PQB_BOOT_READY) {
        return result;
    }
    if (boot.facts.bad || !pqb_put_in_place(chosen, pqb_active_slot(), &boot.store.record.state)) {
        return PQB_BOOT_NOTHING;
    }
    pqb_log_routine("image %u starts from slot %u", 0u, (unsigned)pqb_active_slot());
    choice.is_found = true;
    /* Should a glitch lead here all the same, there is nothing at this address to start. */
    choice.address = pqb_sealed_address(chosen);
    *body = pqb_sealed_address(chosen) + chosen->claims.body.start;
    return PQB_BOOT_READY;
}
