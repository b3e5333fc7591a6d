#include "encrypted_form.h"

#include "../core/auth/privileged.h"
#include "../core/auth/proof.h"
#include "../core/auth/scheme_mldsa.h"

#include <string.h>

/* Here the signature covers the body only through a digest, which must count in the seal too. */
static void seal_body(pqb_verdict *verdict, const pqb_digests *digests, const uint8_t *expected)
{
    verdict->seal ^= pqb_match(digests->body, expected) ^ PQB_MATCH;
}

pqb_status pqb_envelope_check(pqb_verdict *verdict, pqb_digests *digests, const pqb_image *image,
                              uint32_t index, const pqb_key *key)
{
    const pqb_bytes *field = &image->fields[PQB_FIELD_ENVELOPE].value;
    const pqb_envelope *envelope = (const pqb_envelope *)field->bytes;
    const bool installed = pqb_is_read_in_place(index, image->address);
    const uint8_t *expected = installed ? envelope->plain_digest : envelope->encrypted_digest;
    uint8_t signed_mu[PQB_MLDSA_MU_SIZE];

    if (memcmp(digests->body, expected, PQB_BODY_DIGEST_SIZE) != 0) {
        return PQB_ERR_HASH;
    }
    memcpy(signed_mu, digests->mu, sizeof signed_mu);
    pqb_status status = pqb_check_mldsa(verdict, image, key, signed_mu);
    seal_body(verdict, digests, expected);
    if (status != PQB_OK || installed) {
        return status;
    }

    /* Only now is the decryption key touched, and with the very copy in RAM that was signed. */
    status = pqb_pass_open_envelope(verdict, envelope, field->size);
    if (status != PQB_OK) {
        return status;
    }
    verdict->encrypted = true;
    status = pqb_read_image(verdict, digests, image, index);
    seal_body(verdict, digests, envelope->plain_digest);
    /* Comparing mu covers the header's padding, which was read again. */
    if (status == PQB_OK &&
        (memcmp(digests->body, envelope->plain_digest, PQB_BODY_DIGEST_SIZE) != 0 ||
         memcmp(digests->mu, signed_mu, sizeof signed_mu) != 0)) {
        return PQB_ERR_HASH;
    }
    return status;
}
