/* What one boot knows about the slots. */
#ifndef PQB_FACTS_H
#define PQB_FACTS_H

#include "../auth/verdict.h"

#include "pqb/trailer.h"

typedef struct {
    pqb_swap_type type;
    pqb_status status; /* of the upload; PQB_OK if there is no request */
    uint32_t address;
} pqb_request;

/* The masks have a bit for each image. */
typedef struct {
    uint32_t bad;         /* the primary image is not authentic */
    uint32_t unconfirmed; /* it, or an image tied to it, is bad or awaits confirmation */
    uint32_t fresh;       /* it took part in a swap in this boot, and has not run since */
    uint32_t cancelled;   /* its request has cancelled a swap in this boot */
    uint32_t updates;     /* its offer is an authentic upload that was requested */
    uint32_t fallbacks;   /* its offer is an authentic image that was not */
    uint32_t unreadable;  /* it needs a fallback, which cannot be read */
    pqb_request requests[PQB_IMAGE_COUNT_LIMIT];
    pqb_verdict primary[PQB_IMAGE_COUNT_LIMIT];
    pqb_verdict offer[PQB_IMAGE_COUNT_LIMIT]; /* what the update slot has to replace it with */
} pqb_facts;

/* Before a swap: the verdicts will be sealed for other bytes, and a glitch must not find them. */
static inline void pqb_forget_primaries(pqb_facts *facts)
{
    if (PQB_HARDENED) {
        pqb_wipe(facts->primary, sizeof facts->primary);
    }
}

#endif
