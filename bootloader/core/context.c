#include "context.h"

#include "log.h"

#include "pqb/sandbox.h"

#include <string.h>

static void wait_for_nothing(void)
{
}

void pqb_port_wait_for_power(void) __attribute__((weak, alias("wait_for_nothing")));

void pqb_before_erasing(pqb_boot_context *boot)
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

bool pqb_load_state(pqb_store *store)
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

bool pqb_save_state(pqb_boot_context *boot)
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
    if (!PQB_EITHER_SLOT && pqb_flash_layout()->extra_bank.size != 0 && boot->facts.fresh != 0 &&
        !starts_trial) {
        store->unsaved = true;
    }
    /* With a second copy, a bank that a glitch erases takes no counter with it. */
    bool wants_a_copy = PQB_SANDBOX && store->unsaved;

    while (store->unsaved ||
           (!starts_trial && (wants_a_copy || pqb_banks_need_a_copy(&store->banks)))) {
        wants_a_copy &= store->unsaved;
        pqb_before_erasing(boot);
        if (!pqb_store_save(store)) {
            pqb_log("flash error in the store; updates wait");
            return false;
        }
    }
    return true;
}
