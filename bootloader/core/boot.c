/* The boot flow, as docs/design/architecture.md draws it. */
#include "pqb/boot.h"

#include "log.h"
#include "update/execute.h"
#include "update/observe.h"
#include "update/reconcile.h"
#include "update/record.h"

#include "pqb/sandbox.h"

#include <string.h>

/* An update, and the way back if it does not arrive whole. */
#define MAX_SWAPS 2

typedef struct {
    bool power_holds;
    uint32_t swaps;
    pqb_facts facts;
    pqb_store store;
} boot_context;

__attribute__((weak)) void pqb_port_wait_for_power(void)
{
}

static void before_erasing(boot_context *boot)
{
    if (!boot->power_holds) {
        pqb_port_wait_for_power();
        boot->power_holds = true;
    }
}

/* A glitch in reading the store could drop a counter or a revocation, for good once it is saved.
 * If two readings differ, the third has no glitch. Not inlined, to keep the copy off the stack. */
__attribute__((noinline)) static void check_loaded(pqb_store *store)
{
    pqb_store again;

    pqb_store_load(&again);
    if (memcmp(&again.record, &store->record, sizeof again.record) != 0) {
        pqb_store_load(store);
    }
}

static bool load(pqb_store *store)
{
    pqb_store_load(store);
    if (PQB_HARDENED) {
        check_loaded(store);
    }
    if (store->foreign) {
        pqb_log("store from a newer bootloader");
    }
    return !store->foreign;
}

static bool save(boot_context *boot)
{
    pqb_store *store = &boot->store;

    /* A bank that was only misread may hold the one record of how the bad image fits together. */
    if (store->damaged && boot->facts.bad != 0) {
        return true;
    }
    /* A power cut between a swap and its trial costs the trial, so a copy waits for the next boot.
     */
    const bool starts_trial = (boot->facts.fresh & boot->facts.unconfirmed) != 0;

    /* A third bank may still hold the swap's marks, which every later boot would count. */
    if (pqb_flash_layout()->extra_bank.size != 0 && boot->facts.fresh != 0 && !starts_trial) {
        store->unsaved = true;
    }
    /* With a second copy, a bank that a glitch erases takes no counter with it. */
    bool wants_a_copy = PQB_SANDBOX && store->unsaved;

    while (store->unsaved ||
           (!starts_trial && (wants_a_copy || pqb_banks_need_a_copy(&store->banks)))) {
        wants_a_copy &= store->unsaved;
        before_erasing(boot);
        if (!pqb_store_save(store)) {
            pqb_log("flash error in the store; updates wait");
            return false;
        }
    }
    return true;
}

static pqb_swap_result resume(boot_context *boot)
{
    if (pqb_swap_settle(&boot->store)) {
        return PQB_SWAP_NOT_NEEDED;
    }
    pqb_log("resuming an interrupted swap");
    before_erasing(boot);
    pqb_reconcile(&boot->store, &boot->facts);
    pqb_forget_primaries(&boot->facts);
    return pqb_swap_resume(&boot->store);
}

static pqb_swap_result update(boot_context *boot)
{
    const pqb_state *state = &boot->store.record.state;
    pqb_plan plan;

    pqb_observe_offers(&boot->facts, state);
    pqb_decide(&plan, &boot->facts, state);
    if (plan.replaced | plan.refused) {
        before_erasing(boot);
    }
    const pqb_swap_result result = pqb_execute(&plan, &boot->facts, &boot->store);
    boot->swaps += result == PQB_SWAP_DONE;
    return result;
}

/* Keeps what the next round needs to know of a swap. */
static void note_swap(boot_context *boot, pqb_swap_result result)
{
    for (uint32_t image = 0; image < pqb_flash_layout()->image_count; image++) {
        const pqb_transfer *transfer = &boot->store.record.state.images[image].transfer;
        if (transfer->incoming_size != 0 && result == PQB_SWAP_DONE) {
            boot->facts.fresh |= 1u << image;
        }
        if (transfer->incoming_size != 0 && result == PQB_SWAP_CANCELLED) {
            boot->facts.cancelled |= 1u << image;
        }
    }
}

static bool may_start(const pqb_facts *facts)
{
    const pqb_layout *layout = pqb_flash_layout();
    uint32_t culprit;
    const pqb_status fit = pqb_fit(facts, 0, &culprit);

    if (fit != PQB_OK) {
        pqb_log("image %u refused: %s", (unsigned)culprit, pqb_status_text(fit));
    }
    /* Image 0's seal goes into the address that is started. */
    for (uint32_t image = 1; PQB_HARDENED && image < layout->image_count; image++) {
        if (pqb_sealed_address(&facts->primary[image]) != layout->slots[image].primary.start) {
            return false;
        }
    }
    return fit == PQB_OK && facts->bad == 0;
}

/* Brings the slots and the store to rest. The result says only whether that worked. */
static pqb_boot_result bring_to_rest(boot_context *boot)
{
    if (!load(&boot->store)) {
        return PQB_BOOT_NOTHING;
    }
    pqb_swap_result swap = resume(boot);
    do {
        if (swap == PQB_SWAP_STALLED) {
            return PQB_BOOT_RETRY;
        }
        note_swap(boot, swap);
        pqb_observe_primaries(&boot->facts, &boot->store);
        if (swap == PQB_SWAP_STOPPED) {
            break;
        }
        if (!pqb_record_primaries(&boot->store, &boot->facts)) {
            return PQB_BOOT_RETRY;
        }
        /* A confirmed image's counter is in flash before any update is checked against it. */
        swap = save(boot) && boot->swaps < MAX_SWAPS ? update(boot) : PQB_SWAP_NOT_NEEDED;
    } while (swap != PQB_SWAP_NOT_NEEDED);
    return PQB_BOOT_READY;
}

/* Whether flash lacks a counter or a revocation that the primary images call for. A glitch can
 * make that so by any of many ways, all of which look like failing flash. */
static bool commit_is_missing(boot_context *boot)
{
    pqb_store *store = &boot->store;
    bool raises = false;

    for (uint32_t image = 0; image < pqb_flash_layout()->image_count; image++) {
        raises |= boot->facts.primary[image].raises;
    }
    if (!raises) {
        return false;
    }
    pqb_store_load(store);
    if (!pqb_swap_settle(store)) {
        return true;
    }
    store->unsaved = false;
    pqb_weigh_primaries(&boot->facts, &store->record.state);
    return !pqb_record_primaries(store, &boot->facts) || store->unsaved;
}

pqb_boot_result pqb_boot(uint32_t *body)
{
    PQB_OFF_STACK boot_context boot;
    const pqb_verdict *first = &boot.facts.primary[0];

    memset(&boot, 0, sizeof boot);
    pqb_boot_result result = bring_to_rest(&boot);
    if (PQB_SANDBOX && result == PQB_BOOT_READY && commit_is_missing(&boot)) {
        result = bring_to_rest(&boot);
    }
    if (result != PQB_BOOT_READY) {
        return result;
    }
    if (PQB_CONFIDENTIAL) {
        pqb_wipe(boot.facts.offer, sizeof boot.facts.offer); /* recovery may run next */
    }
    if (!may_start(&boot.facts)) {
        return PQB_BOOT_NOTHING;
    }
    /* Should a glitch lead here all the same, there is nothing at this address to start. */
    *body = pqb_sealed_address(first) + first->claims.body.start;
    return PQB_BOOT_READY;
}
