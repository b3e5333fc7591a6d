#include "check.h"

#include "lms.h"

#include "pqb/mldsa.h"
#include "pqb/port.h"

#include <string.h>

#define PROTECTED_MAGIC 0x6908u
#define KEY_ID_SIZE 32u
#define BYTES_BETWEEN_FEEDS 1024u
#define LMS_MESSAGE_SIZE 64u

static const uint8_t context[] = PQB_STAGE_TWO_CONTEXT;
#define CONTEXT_SIZE (sizeof context - 1)

/* In place, and not yet authentic. An absent TLV is empty. */
typedef struct {
    const uint8_t *start;
    const uint8_t *tlvs;
    const uint8_t *layout_id;
    pqb_bytes signer;
    pqb_bytes key;
    pqb_bytes lms;
    pqb_bytes signature;
    bool names_first_key; /* for revocation */
} parts;

static void take_part(parts *found, pqb_offer *offer, const pqb_tlv *tlv)
{
    const uint8_t *value = tlv->value.bytes;
    const size_t size = tlv->value.size;

    if (tlv->type == PQB_TLV_SIGNER && size == sizeof(pqb_signer)) {
        found->signer = tlv->value;
    } else if (tlv->type == PQB_TLV_PUBLIC_KEY) {
        found->key = tlv->value;
    } else if (tlv->type == PQB_TLV_LMS_SIGNATURE) {
        found->lms = tlv->value;
    } else if (tlv->type == PQB_TLV_COUNTER && size == sizeof offer->rank.counter) {
        memcpy(&offer->rank.counter, value, size);
    } else if (tlv->type == PQB_TLV_STAGE_TWO && size == sizeof(pqb_stage_two_tlv)) {
        found->layout_id = value;
        memcpy(&offer->watchdog_ms, value + PQB_LAYOUT_ID_SIZE, sizeof offer->watchdog_ms);
    } else if (tlv->type == PQB_TLV_REVOCATION && size == KEY_ID_SIZE) {
        found->names_first_key = memcmp(value, pqb_trusted_boot_keys()->key_hashes[0], size) == 0;
    }
}

static pqb_status parse(parts *found, pqb_offer *offer, uint32_t address)
{
    const pqb_stage_layout *stages = pqb_stages();
    pqb_image_header header;

    memset(found, 0, sizeof *found);
    memset(offer, 0, sizeof *offer);
    if (!pqb_port_flash_read(address, &header, sizeof header)) {
        return PQB_ERR_UNREADABLE;
    }
    if (header.magic != PQB_IMAGE_MAGIC) {
        return PQB_ERR_NO_IMAGE;
    }
    offer->rank.version = header.version;
    if (header.flags != 0) {
        return PQB_ERR_FLAGS;
    }
    if (header.header_size != stages->header_size) {
        return PQB_ERR_OTHER_LAYOUT;
    }
    const uint32_t body_end = header.header_size + header.body_size;
    const uint32_t size = body_end + header.protected_size;
    if (header.body_size > stages->running.size || size > stages->running.size) {
        return PQB_ERR_TOO_LARGE;
    }
    if (header.protected_size < PQB_TLV_HEAD_SIZE) {
        return PQB_ERR_UNSIGNED;
    }
    offer->size = size;
    found->start = pqb_port_flash_map(address, size);
    if (found->start == NULL) {
        return PQB_ERR_UNREADABLE;
    }
    const uint16_t area_head[] = {PROTECTED_MAGIC, header.protected_size};
    found->tlvs = found->start + body_end;
    pqb_bytes rest = {found->tlvs + sizeof area_head, header.protected_size - sizeof area_head};
    pqb_tlv last = {0};
    while (pqb_tlv_next(&rest, &last)) {
        take_part(found, offer, &last);
    }
    if (rest.size != 0 || memcmp(found->tlvs, area_head, sizeof area_head) != 0) {
        return PQB_ERR_TLV_AREA;
    }
    found->signature = last.value;
    return last.type == PQB_TLV_SIGNATURE && found->signer.size != 0 ? PQB_OK : PQB_ERR_UNSIGNED;
}

/* Its place among the boot keys, or their count. */
static uint32_t find_boot_key(const parts *found)
{
    const pqb_boot_keys *trusted = pqb_trusted_boot_keys();
    uint8_t tr[PQB_MLDSA_TR_SIZE];
    uint32_t key = 0;

    if (found->key.size == 0) {
        return trusted->key_count;
    }
    pqb_mldsa_hash_key(tr, found->key.bytes, found->key.size);
    while (key < trusted->key_count && memcmp(trusted->key_hashes[key], tr, sizeof tr) != 0) {
        key++;
    }
    return key;
}

static pqb_status check_rank(pqb_rank *rank, const parts *found, uint32_t key,
                             const pqb_rank *floor)
{
    rank->has_revoked = floor->has_revoked || (key == 1 && found->names_first_key);
    rank->is_by_second_key = key == 1;
    if (key == 0 && floor->has_revoked) {
        return PQB_ERR_KEY_REVOKED;
    }
    /* A thief's counter must not shut out the revocation of the stolen key. */
    if ((rank->has_revoked != floor->has_revoked && !floor->is_by_second_key) ||
        rank->counter > floor->counter) {
        return PQB_OK;
    }
    if (rank->counter < floor->counter) {
        return PQB_ERR_ROLLBACK;
    }
    return pqb_version_is_older(&rank->version, &floor->version) ? PQB_ERR_OLDER_VERSION : PQB_OK;
}

static bool is_linked_for_its_place(const parts *found)
{
    const pqb_stage_layout *stages = pqb_stages();
    const uint8_t *body = found->start + stages->header_size;
    const uint32_t size = (uint32_t)(found->tlvs - body);
    uint32_t first_words[2];

    if (size < sizeof first_words) {
        return false;
    }
    memcpy(first_words, body, sizeof first_words);
    return pqb_port_can_start(first_words, stages->running.start + stages->header_size, size);
}

static void absorb_between(pqb_shake *shake, const uint8_t *from, const uint8_t *to)
{
    while (from < to) {
        const size_t left = (size_t)(to - from);
        const size_t count = left < BYTES_BETWEEN_FEEDS ? left : BYTES_BETWEEN_FEEDS;
        pqb_port_watchdog_feed();
        pqb_shake_absorb(shake, from, count);
        from += count;
    }
}

static bool mldsa_accepts(const parts *found, uint32_t key)
{
    uint8_t mu[PQB_MLDSA_MU_SIZE];
    pqb_shake shake;

    pqb_mldsa_mu_begin(&shake, pqb_trusted_boot_keys()->key_hashes[key], context, CONTEXT_SIZE);
    absorb_between(&shake, found->start, found->signature.bytes);
    pqb_mldsa_mu_end(&shake, mu);
    return pqb_mldsa_verify_mu(found->key.bytes, found->key.size, found->signature.bytes,
                               found->signature.size, mu) == PQB_MLDSA_VALID;
}

/* LMS signs a digest of all that comes before it, but for the two places that give the size of the
 * protected TLVs: that depends on the signature. Only ML-DSA's may follow. */
static bool lms_accepts(const parts *found)
{
    const pqb_bytes *lms = &found->lms;
    const uint8_t *size_field = found->start + offsetof(pqb_image_header, protected_size);
    uint8_t message[LMS_MESSAGE_SIZE];
    pqb_shake shake;

    if (lms->size == 0 || lms->bytes + lms->size + PQB_TLV_HEAD_SIZE != found->signature.bytes) {
        return false;
    }
    pqb_shake_init(&shake, PQB_SHAKE256_RATE);
    pqb_shake_absorb(&shake, context, CONTEXT_SIZE);
    absorb_between(&shake, found->start, size_field);
    absorb_between(&shake, size_field + sizeof(uint16_t), found->tlvs);
    absorb_between(&shake, found->tlvs + PQB_TLV_HEAD_SIZE, lms->bytes - PQB_TLV_HEAD_SIZE);
    pqb_shake_finish(&shake, PQB_SHAKE_SUFFIX);
    pqb_shake_squeeze(&shake, message, sizeof message);
    return pqb_hss_verify(pqb_trusted_boot_keys()->lms_key, *lms,
                          (pqb_bytes){message, sizeof message});
}

static void ready_nothing(void)
{
}

void pqb_port_ready_watchdog(void) __attribute__((weak, alias("ready_nothing")));

pqb_status pqb_check_stage_two(pqb_offer *offer, uint32_t address, const pqb_rank *floor)
{
    const pqb_boot_keys *trusted = pqb_trusted_boot_keys();
    parts found;

    pqb_port_ready_watchdog();
    pqb_status status = parse(&found, offer, address);

    if (status != PQB_OK) {
        return status;
    }
    if (found.signer.bytes[offsetof(pqb_signer, form)] != PQB_FORM_STAGE_TWO) {
        return PQB_ERR_FORM;
    }
    const uint32_t key = find_boot_key(&found);
    if (key >= trusted->key_count) {
        return PQB_ERR_UNKNOWN_KEY;
    }
    if (found.layout_id == NULL ||
        memcmp(found.layout_id, trusted->layout_id, PQB_LAYOUT_ID_SIZE) != 0) {
        return PQB_ERR_OTHER_LAYOUT;
    }
    status = check_rank(&offer->rank, &found, key, floor);
    if (status != PQB_OK) {
        return status;
    }
    if (!is_linked_for_its_place(&found)) {
        return PQB_ERR_WRONG_ADDRESS;
    }
    if (!mldsa_accepts(&found, key)) {
        return PQB_ERR_SIGNATURE;
    }
    return !PQB_HAS_LMS || trusted->lms_key.size == 0 || lms_accepts(&found) ? PQB_OK : PQB_ERR_LMS;
}

void pqb_read_rank(pqb_rank *rank, uint32_t address)
{
    parts found;
    pqb_offer offer;

    (void)parse(&found, &offer, address);
    *rank = offer.rank;
    rank->is_by_second_key = pqb_trusted_boot_keys()->key_count > 1 && find_boot_key(&found) == 1;
    rank->has_revoked = rank->is_by_second_key && found.names_first_key;
}
