/* auth/proof.h, for the sandbox. The monitor computes the proof, and never shows it. */
#include "../auth/proof.h"
#include "inside.h"

/* *match is what the monitor found on comparing the proof with the stored ones. */
static pqb_status read_for_monitor(const pqb_verdict *verdict, pqb_digests *digests,
                                   const pqb_image *image, uint32_t index, uint32_t *match)
{
    /* It only says that a proof is wanted. */
    pqb_proof_state *proof =
        PQB_HAS_PROOF && pqb_ask_monitor(PQB_ASK_PROOF_BEGIN, 0, 0) ? (void *)match : NULL;
    const pqb_status status = pqb_digest_image(verdict, digests, image, index, proof);

    *match = proof != NULL ? pqb_ask_monitor(PQB_ASK_PROOF_END, 0, 0) : 0;
    return status;
}

/* Not inlined: its buffers must be off the stack before the verifier's are on it. */
__attribute__((noinline)) pqb_status pqb_read_image(pqb_verdict *verdict, pqb_digests *digests,
                                                    const pqb_image *image, uint32_t index)
{
    uint32_t match;
    const pqb_status status = read_for_monitor(verdict, digests, image, index, &match);

    if (digests == NULL) {
        verdict->seal = match ^ image->address;
    }
    return status;
}

bool pqb_proof_holds(pqb_verdict *verdict, const pqb_image *image, uint32_t index,
                     const pqb_image_state *stored)
{
    return PQB_HAS_PROOF && pqb_is_set(stored->proofs[0]) &&
           pqb_read_image(verdict, NULL, image, index) == PQB_OK &&
           verdict->seal == (PQB_MATCH ^ image->address);
}
