/* The application's part: a PSA attestation token (RFC 9783), signed with the alias key. */
#include "pqb/identity.h"

#include "hand_over.h"

#define SHARED_DATA_SIZE 1024u
#define SHARED_DATA_MAGIC 0x2016u
#define INSTANCE_ID_SIZE 32u

/* The RFC's own profile has only classical algorithms, and so ours needs another name. */
#define PROFILE "urn:uuid:6a1d0f0c-52b7-4c1e-9a53-8f0b7c2e41d9"

enum {
    CLAIM_NONCE = 10,
    CLAIM_INSTANCE_ID = 256,
    CLAIM_PROFILE = 265,
    CLAIM_CLIENT_ID = 2394,
    CLAIM_LIFECYCLE = 2395,
    CLAIM_IMPLEMENTATION_ID = 2396,
    CLAIM_COMPONENTS = 2399,
    CLAIM_COUNT = 7,
};

/* CBOR's major types. */
enum {
    NUMBER = 0x00,
    NEGATIVE = 0x20,
    BYTES = 0x40,
    TEXT = 0x60,
    ARRAY = 0x80,
    MAP = 0xa0,
};

/* {1: -49}, which is ML-DSA-65, as a string of bytes. */
#define PROTECTED_HEADER "\x44\xa1\x01\x38\x30"
#define BEFORE_PAYLOAD "\xd2\x84" PROTECTED_HEADER "\xa0"
#define SIGNED_BEFORE_PAYLOAD "\x84\x6aSignature1" PROTECTED_HEADER "\x40"
#define LONG_HEAD_SIZE 3u

/* Of all that is not a boot record. */
#define MOST_OTHER_BYTES (256u + PQB_IDENTITY_SIGNATURE_SIZE)

typedef struct {
    pqb_bytes measurement;
    size_t image_count;
    const uint8_t *entry; /* a pqb_identity_entry, at any alignment; or NULL */
} handed_over;

extern const uint8_t pqb_shared_data[SHARED_DATA_SIZE];

static uint16_t unknown_lifecycle(void)
{
    return 0;
}

uint16_t pqb_identity_lifecycle(void) __attribute__((weak, alias("unknown_lifecycle")));

/* The boot records come first, and the identity straight after them. */
static handed_over find_identity(void)
{
    const uint8_t *const start = pqb_shared_data + PQB_TLV_HEAD_SIZE;
    pqb_bytes rest = {start, SHARED_DATA_SIZE - PQB_TLV_HEAD_SIZE};
    handed_over found = {{start, 0}, 0, NULL};
    pqb_tlv entry = {0};

    while (pqb_tlv_next(&rest, &entry) && PQB_IS_BOOT_RECORD(entry.type)) {
        found.measurement.size = (size_t)(rest.bytes - start);
        found.image_count++;
    }
    if ((pqb_shared_data[0] | pqb_shared_data[1] << 8) == SHARED_DATA_MAGIC &&
        entry.type == PQB_ENTRY_IDENTITY && entry.value.size == sizeof(pqb_identity_entry) &&
        found.measurement.size <= PQB_TOKEN_MAX_SIZE - MOST_OTHER_BYTES) {
        found.entry = entry.value.bytes;
    }
    return found;
}

size_t pqb_identity_certificate(pqb_identity_key which, size_t offset, uint8_t *out,
                                size_t capacity)
{
    const uint8_t *entry = find_identity().entry;
    pqb_bytes der;

    if (entry == NULL || (which != PQB_DEVICE_KEY && which != PQB_ALIAS_KEY)) {
        return 0;
    }
    memcpy(&der, entry + offsetof(pqb_identity_entry, certificates) + which * sizeof der,
           sizeof der);
    if (offset < der.size && capacity > 0) {
        const size_t left = der.size - offset;
        memcpy(out, der.bytes + offset, capacity < left ? capacity : left);
    }
    return der.size;
}

static uint8_t *put(uint8_t *at, const void *data, size_t size)
{
    memcpy(at, data, size);
    return at + size;
}

/* Of a value below 65,536. */
static uint8_t *put_head(uint8_t *at, uint8_t type, size_t value)
{
    *at++ = (uint8_t)(type + (value < 24 ? value : value < 256 ? 24 : 25));
    if (value >= 256) {
        *at++ = (uint8_t)(value >> 8);
    }
    if (value >= 24) {
        *at++ = (uint8_t)value;
    }
    return at;
}

static uint8_t *put_claim(uint8_t *at, size_t claim, uint8_t type, size_t value)
{
    return put_head(put_head(at, NUMBER, claim), type, value);
}

/* A boot record already has the form of a software component. */
static uint8_t *put_claims(uint8_t *at, pqb_bytes nonce, const uint8_t *tr, handed_over identity)
{
    static const uint8_t implementation_id[32] = {PQB_IMPLEMENTATION_ID};

    at = put_head(at, MAP, CLAIM_COUNT);
    at = put(put_claim(at, CLAIM_NONCE, BYTES, nonce.size), nonce.bytes, nonce.size);
    at = put_claim(at, CLAIM_INSTANCE_ID, BYTES, 1 + INSTANCE_ID_SIZE);
    at = put(put(at, "\1", 1), tr, INSTANCE_ID_SIZE);
    at = put(put_claim(at, CLAIM_PROFILE, TEXT, sizeof PROFILE - 1), PROFILE, sizeof PROFILE - 1);
    at = put_claim(at, CLAIM_CLIENT_ID, NEGATIVE, 0); /* -1 */
    at = put_claim(at, CLAIM_LIFECYCLE, NUMBER, pqb_identity_lifecycle());
    at = put_claim(at, CLAIM_IMPLEMENTATION_ID, BYTES, sizeof implementation_id);
    at = put(at, implementation_id, sizeof implementation_id);
    at = put_claim(at, CLAIM_COMPONENTS, ARRAY, identity.image_count);
    for (pqb_tlv record; pqb_tlv_next(&identity.measurement, &record);) {
        at = put(at, record.value.bytes, record.value.size);
    }
    return at;
}

/* Of COSE's Sig_structure. Not inlined, so that the sponge does not lie under the signer. */
__attribute__((noinline)) static void hash_payload(uint8_t mu[PQB_MLDSA_MU_SIZE], const uint8_t *tr,
                                                   const uint8_t *payload, size_t size)
{
    pqb_shake shake;

    pqb_mldsa_mu_begin(&shake, tr, NULL, 0);
    pqb_shake_absorb(&shake, SIGNED_BEFORE_PAYLOAD, sizeof SIGNED_BEFORE_PAYLOAD - 1);
    pqb_shake_absorb(&shake, payload, size);
    pqb_mldsa_mu_end(&shake, mu);
}

/* Returns the token's size, or 0. */
static size_t sign_token(uint8_t *token, const pqb_mldsa_key_pair *alias, pqb_bytes nonce,
                         handed_over identity)
{
    const uint8_t *tr = alias->secret + PQB_MLDSA_SECRET_TR_OFFSET;
    uint8_t *const payload = put(token, BEFORE_PAYLOAD, sizeof BEFORE_PAYLOAD - 1);
    uint8_t *const claims = payload + LONG_HEAD_SIZE;
    uint8_t *const end = put_claims(claims, nonce, tr, identity);
    uint8_t *const signature = put_head(end, BYTES, PQB_IDENTITY_SIGNATURE_SIZE);
    uint8_t mu[PQB_MLDSA_MU_SIZE];
    uint8_t random[PQB_MLDSA_RANDOM_SIZE];

    /* With one boot record, the claims have at least 256 bytes. */
    if (put_head(payload, BYTES, (size_t)(end - claims)) != claims) {
        return 0;
    }
    hash_payload(mu, tr, payload, (size_t)(end - payload));
    pqb_hedge(random);
    const pqb_sign_status status =
        pqb_mldsa_sign_mu(alias, random, mu, signature, PQB_IDENTITY_SIGNATURE_SIZE);
    return status == PQB_SIGN_OK ? (size_t)(signature - token) + PQB_IDENTITY_SIGNATURE_SIZE : 0;
}

pqb_identity_result pqb_identity_token(const uint8_t *nonce, size_t nonce_size,
                                       uint8_t token[PQB_TOKEN_MAX_SIZE], size_t *size)
{
    const handed_over identity = find_identity();
    uint8_t key[PQB_IDENTITY_KEY_SIZE];
    uint8_t secret[PQB_IDENTITY_SECRET_SIZE];
    const pqb_mldsa_key_pair alias = {key, sizeof key, secret, sizeof secret};

    *size = 0;
    if (nonce_size != 32 && nonce_size != 48 && nonce_size != 64) {
        return PQB_IDENTITY_BAD_REQUEST;
    }
    if (identity.entry == NULL) {
        return PQB_IDENTITY_ABSENT;
    }
    if (pqb_mldsa_keygen_twice(identity.entry + offsetof(pqb_identity_entry, alias_seed), key,
                               sizeof key, secret, sizeof secret) == PQB_SIGN_OK) {
        *size = sign_token(token, &alias, (pqb_bytes){nonce, nonce_size}, identity);
    }
    memset(secret, 0, sizeof secret);
    __asm__ volatile("" : : "r"(secret) : "memory"); /* so that the wipe stays */
    return *size != 0 ? PQB_IDENTITY_OK : PQB_IDENTITY_FAULT;
}
