/* DICE's layering. The device key comes from the secret alone, and the alias key from the secret
 * and the measurement. Only the alias key's seed leaves the bootloader. */
#include "identity.h"

#include "../core/log.h"
#include "shelf.h"
#include "x509.h"

#include "pqb/crypto.h"

#define DERIVATION_VERSION 1u
#define READ_ATTEMPTS 8

/* The seed comes first, so that a skipped permutation puts nothing of the secret into the tag. */
typedef struct {
    uint8_t seed[PQB_MLDSA_SEED_SIZE];
    uint8_t tag[PQB_SHELF_TAG_SIZE]; /* public */
} derived_seed;

typedef struct {
    uint8_t key[PQB_IDENTITY_KEY_SIZE];
    uint8_t secret[PQB_IDENTITY_SECRET_SIZE];
    uint8_t alias_id[PQB_X509_ID_SIZE];
    uint32_t der[PQB_X509_MAX_SIZE / sizeof(uint32_t)];
} certification;

_Static_assert(PQB_X509_MAX_SIZE % PQB_SHELF_UNIT == 0 &&
                   PQB_X509_MAX_SIZE + PQB_SHELF_UNIT <= PQB_SHELF_SIZE,
               "a certificate fits its shelf");

static const pqb_bytes unmeasured = {NULL, 0};

/* The factory's certificate has a tag of zeros. */
static const uint8_t own_tag[PQB_SHELF_TAG_SIZE] = "self-signed";

static void wipe_nothing(void)
{
}

void pqb_port_wipe_application_stack(void) __attribute__((weak, alias("wipe_nothing")));

/* The device's seed needs both its label and no measurement, so that no one fault turns an alias
 * into it. With so short a label, one image's usual measurement takes one permutation. */
static bool derive(derived_seed *out, pqb_identity_key which, pqb_bytes measurement)
{
    struct {
        uint8_t secret[PQB_SECRET_SIZE];
        uint8_t label[4];
    } input = {{0}, {'I', 'D', DERIVATION_VERSION, which == PQB_DEVICE_KEY ? 'D' : 'A'}};
    pqb_shake shake;

    if ((which == PQB_DEVICE_KEY) != (measurement.size == 0) || !pqb_secret_load(input.secret)) {
        return false;
    }
    pqb_shake_init(&shake, PQB_SHAKE256_RATE);
    pqb_shake_absorb(&shake, &input, sizeof input);
    pqb_shake_absorb(&shake, measurement.bytes, measurement.size);
    pqb_shake_finish(&shake, PQB_SHAKE_SUFFIX);
    pqb_shake_squeeze(&shake, out, sizeof *out);
    pqb_wipe(&shake, sizeof shake);
    pqb_wipe(&input, sizeof input);
    return true;
}

/* All of it twice, as a faulted key would be certified for good. */
static bool generate(certification *work, pqb_identity_key which, uint8_t *key,
                     pqb_bytes measurement, uint8_t *tag)
{
    derived_seed twice[2] = {0};
    const bool works = derive(&twice[0], which, measurement) &&
                       derive(&twice[1], which, measurement) &&
                       pqb_equal(&twice[0], &twice[1], sizeof twice[0]) &&
                       pqb_mldsa_keygen_twice(twice[0].seed, key, PQB_IDENTITY_KEY_SIZE,
                                              work->secret, sizeof work->secret) == PQB_SIGN_OK;

    if (tag != NULL) {
        memcpy(tag, twice[0].tag, sizeof twice[0].tag);
    }
    pqb_wipe(twice, sizeof twice);
    return works;
}

static bool issue(certification *work, const pqb_x509_subject *subject, const uint8_t *tag)
{
    const pqb_mldsa_key_pair device = {work->key, sizeof work->key, work->secret,
                                       sizeof work->secret};
    const size_t size = pqb_x509_issue((uint8_t *)work->der, subject, &device);

    return size != 0 && pqb_shelf_store(subject->which, tag, work->der, size);
}

static bool names_key(pqb_bytes certificate, const uint8_t *key)
{
    for (size_t at = 0; at + PQB_IDENTITY_KEY_SIZE <= certificate.size; at++) {
        if (memcmp(certificate.bytes + at, key, PQB_IDENTITY_KEY_SIZE) == 0) {
            return true;
        }
    }
    return false;
}

/* One bad read must not cost the factory's certificate. */
static pqb_bytes find_device_certificate(void)
{
    pqb_bytes found = {NULL, 0};

    for (int attempt = 0; attempt < READ_ATTEMPTS && found.size == 0; attempt++) {
        found = pqb_shelf_find(PQB_DEVICE_KEY, NULL);
    }
    return found;
}

/* Of the device's certificates, only a self-signed one for another key is ever replaced. */
static bool certify_device(certification *work, pqb_bytes stored)
{
    const pqb_x509_subject device = {PQB_DEVICE_KEY, work->key,
                                     work->secret + PQB_MLDSA_SECRET_TR_OFFSET, unmeasured};

    if (stored.size != 0 && !pqb_shelf_has_tag(PQB_DEVICE_KEY, own_tag)) {
        pqb_log("the device certificate is for another key");
        return false;
    }
    return issue(work, &device, own_tag);
}

/* The device's certificate comes first, or a power cut could leave a stale one beside a good alias.
 * Writing it takes the buffer, at whose end the alias key waits, so both keys are then made again.
 */
static bool certify_with(certification *work, pqb_bytes measurement)
{
    uint8_t *alias_key = (uint8_t *)work->der + sizeof work->der - PQB_IDENTITY_KEY_SIZE;
    const pqb_x509_subject alias = {PQB_ALIAS_KEY, alias_key, work->alias_id, measurement};
    uint8_t tag[PQB_SHELF_TAG_SIZE];

    for (int round = 0; round < 2; round++) {
        if (!generate(work, PQB_ALIAS_KEY, alias_key, measurement, tag)) {
            return false;
        }
        memcpy(work->alias_id, work->secret + PQB_MLDSA_SECRET_TR_OFFSET, sizeof work->alias_id);
        if (!generate(work, PQB_DEVICE_KEY, work->key, unmeasured, NULL)) {
            break;
        }
        const pqb_bytes stored = find_device_certificate();
        if (names_key(stored, work->key)) {
            return issue(work, &alias, tag);
        }
        if (round > 0 || !certify_device(work, stored)) {
            break;
        }
    }
    return false;
}

/* Not inlined, so that only a boot that certifies has this frame. */
__attribute__((noinline)) static void certify(pqb_bytes measurement)
{
    certification work;

    pqb_log("certifying the alias key");
    pqb_port_wipe_application_stack();
    (void)certify_with(&work, measurement);
    pqb_wipe(&work, sizeof work);
}

/* A seed counts only with the tag that was certified, so a faulted one is never handed over. */
__attribute__((noinline)) static bool look_up(pqb_bytes measurement, pqb_identity_entry *entry)
{
    pqb_bytes *found = entry->certificates;
    derived_seed alias;

    if (!derive(&alias, PQB_ALIAS_KEY, measurement)) {
        return false;
    }
    found[PQB_DEVICE_KEY] = pqb_shelf_find(PQB_DEVICE_KEY, NULL);
    found[PQB_ALIAS_KEY] = pqb_shelf_find(PQB_ALIAS_KEY, alias.tag);
    const bool is_certified = found[PQB_DEVICE_KEY].size != 0 && found[PQB_ALIAS_KEY].size != 0;
    if (is_certified) {
        memcpy(entry->alias_seed, alias.seed, sizeof alias.seed);
    }
    pqb_wipe(&alias, sizeof alias);
    return is_certified;
}

void pqb_identity_prepare(pqb_bytes measurement)
{
    pqb_identity_entry entry;

    if (!look_up(measurement, &entry)) {
        certify(measurement);
    }
    pqb_wipe(&entry, sizeof entry);
}

bool pqb_identity_hand_over(pqb_bytes measurement, pqb_identity_entry *entry)
{
    if (!look_up(measurement, entry)) {
        certify(measurement);
        if (!look_up(measurement, entry)) {
            pqb_log("no identity in this boot");
            return false;
        }
    }
    /* Where the lock hides the shelves, the application gets copies in RAM. */
    for (size_t which = 0; PQB_SHELF_COPIES != 0 && which < 2; which++) {
        pqb_bytes *der = &entry->certificates[which];
        uint8_t *copy = (uint8_t *)(uintptr_t)(PQB_SHELF_COPIES + which * PQB_SHELF_SIZE);
        der->bytes = memcpy(copy, der->bytes, der->size);
    }
    return true;
}
