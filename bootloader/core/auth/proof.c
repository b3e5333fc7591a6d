#include "proof.h"

#include "pqb/port.h"

/* Not inlined: its buffers must be off the stack before the verifier's are on it. */
__attribute__((noinline)) pqb_status pqb_read_image(pqb_verdict *verdict, pqb_digests *digests,
                                                    const pqb_image *image, uint32_t index)
{
    const pqb_policy *policy = pqb_trust_policy();
    uint8_t secret[PQB_SECRET_SIZE];
    pqb_proof_state state;
    const bool has_secret =
        PQB_CONFIDENTIAL ? pqb_cipher_load_secret(secret) : pqb_secret_load(secret);
    pqb_proof_state *proof = has_secret ? &state : NULL;

    /* An earlier pass may have read other bytes, whose proof must not outlive this one. */
    if (PQB_HAS_PROOF) {
        pqb_wipe(verdict->proof, sizeof verdict->proof);
    }
    if (proof != NULL) {
        pqb_proof_begin(proof, secret);
    }
    const pqb_status status = pqb_digest_image(verdict, digests, image, index, proof);
    if (PQB_HAS_PROOF && proof != NULL) {
        pqb_proof_end(proof, secret, index, policy->id, verdict->proof);
    }
    pqb_wipe(secret, sizeof secret);
    return status;
}

bool pqb_proof_holds(pqb_verdict *verdict, const pqb_image *image, uint32_t index,
                     const pqb_image_state *stored)
{
    if (!PQB_HAS_PROOF || !pqb_is_set(stored->proofs[0]) ||
        pqb_read_image(verdict, NULL, image, index) != PQB_OK ||
        (PQB_HARDENED && !pqb_is_set(verdict->proof))) {
        return false;
    }
    for (size_t i = 0; i < 2; i++) {
        if (pqb_equal(verdict->proof, stored->proofs[i], PQB_PROOF_SIZE)) {
            verdict->seal = pqb_match(verdict->proof, stored->proofs[i]) ^ image->address;
            return true;
        }
    }
    return false;
}
