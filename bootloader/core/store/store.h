/* Keeps the state in flash, whole across power cuts and changes of the bootloader. */
#ifndef PQB_STORE_H
#define PQB_STORE_H

#include "banks.h"
#include "state.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t sequence; /* 0 with no record; it rises with each save */
    pqb_state state;
} pqb_store_record;

typedef struct {
    bool unsaved; /* flash may not give this state again; set it after changing the state */
    bool damaged; /* at loading, some bank had no whole, settled record, and not all were blank */
    bool foreign; /* a bank holds a record of a later version, so nothing can be saved */
    uint32_t guard;
    pqb_banks banks;
    pqb_store_record record; /* last, so that short instructions reach the others */
} pqb_store;

/* Counters and revocations come in the policy's order. With no record in flash, they are zeros. */
void pqb_store_load(pqb_store *store);

/* Call it before and after changing a proof, a counter or a revocation. Any other change to them
 * is a glitch's stray write, and the state can then no longer be saved. */
void pqb_store_toggle_guard(pqb_store *store);

/* Act on a new state only once this has succeeded. */
bool pqb_store_save(pqb_store *store);

/* As pqb_banks_erase_torn(), if the guard holds. After an erase, the state is unsaved. */
void pqb_store_erase_torn(pqb_store *store);

/* Adds one to steps_done and saves it, as a whole record or as one mark. Either way falls back to
 * the other, if that is possible. */
bool pqb_store_count_step(pqb_store *store, bool as_record);

#endif
