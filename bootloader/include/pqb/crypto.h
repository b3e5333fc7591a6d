/* What the boot logic needs beside ML-DSA. The build picks a file in crypto/ for each part. */
#ifndef PQB_CRYPTO_H
#define PQB_CRYPTO_H

#include "pqb/image.h"
#include "pqb/policy.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PQB_SECRET_SIZE 32
#define PQB_PROOF_SIZE 32

/* pqb_add_crypto() changes these for a build with no SHA-2, proof or ECDSA, which saves memory. */
#ifndef PQB_MAX_DIGEST_SIZE
#define PQB_MAX_DIGEST_SIZE 64
#endif
#ifndef PQB_PROOF_STATE_SIZE
#define PQB_PROOF_STATE_SIZE 240 /* room for any variant */
#endif
#ifndef PQB_HAS_PROOF
#define PQB_HAS_PROOF 1
#endif
#ifndef PQB_HAS_ECDSA
#define PQB_HAS_ECDSA 1
#endif

/* Not optimised away. */
void pqb_wipe(void *bytes, size_t size);

/* In constant time. */
bool pqb_equal(const void *a, const void *b, size_t size);

#define PQB_MATCH 0x3ca5965au

/* PQB_MATCH only if all 32 bytes are equal: each of them adds its share. In constant time. */
uint32_t pqb_match(const uint8_t a[PQB_PROOF_SIZE], const uint8_t b[PQB_PROOF_SIZE]);

/* The stored secret mixed with the chip's id. False if the device has none.
 * Call it before pqb_port_lock(): a build that draws its own secret may write the page. */
bool pqb_secret_load(uint8_t secret[PQB_SECRET_SIZE]);

typedef struct {
    _Alignas(uint32_t) unsigned char opaque[PQB_PROOF_STATE_SIZE];
} pqb_proof_state;

void pqb_proof_begin(pqb_proof_state *state, const uint8_t secret[PQB_SECRET_SIZE]);
void pqb_proof_update(pqb_proof_state *state, const uint8_t *bytes, size_t size);

/* Wipes the state. */
void pqb_proof_end(pqb_proof_state *state, const uint8_t secret[PQB_SECRET_SIZE],
                   uint32_t image_index, const uint8_t policy_id[PQB_POLICY_ID_SIZE],
                   uint8_t proof[PQB_PROOF_SIZE]);

/* Assignment copies a running hash. */
typedef struct {
    _Alignas(uint64_t) unsigned char opaque[224];
} pqb_sha2;

/* `type` is that of a hash TLV. False if the build lacks that hash. */
bool pqb_sha2_begin(pqb_sha2 *sha2, uint16_t type);
void pqb_sha2_update(pqb_sha2 *sha2, const uint8_t *bytes, size_t size);
void pqb_sha2_end(pqb_sha2 *sha2, uint8_t digest[PQB_MAX_DIGEST_SIZE]);

/* Whether the image has the classical signature that the policy asks for, if it asks for one.
 * `digest` is what was computed for the hash TLV, and has its size. */
bool pqb_classical_accepts(const pqb_image *image, const uint8_t *digest);

#endif
