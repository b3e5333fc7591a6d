/* Acts on a plan: clears the refused requests, and makes the swap. */
#ifndef PQB_EXECUTE_H
#define PQB_EXECUTE_H

#include "decide.h"
#include "swap.h"

pqb_swap_result pqb_execute(const pqb_plan *plan, pqb_facts *facts, pqb_store *store);

#endif
