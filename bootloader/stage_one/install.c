/* Installs a stage two, and takes it back unless an application confirms it.
 *
 *   at rest --request--> copying --authentic--> on trial --confirmed--> at rest
 *                           |                      |
 *                           +----> restoring <-----+--> at rest
 *
 * Each phase is saved before its work begins, and that work can be repeated. */
#include "area.h"
#include "record.h"

#include "pqb/outcome.h"

#include <string.h>

#define MAX_STARTS 3 /* a trial that loses power looks like one that has crashed */
#define USUAL_WATCHDOG_MS 4000u
#define COPY_ATTEMPTS 3
#define PIECE_SIZE 256u
#define SUM_FACTOR 0x01000193u
#define CONFIRMED 1u

_Static_assert(PIECE_SIZE % PQB_MAX_WRITE_SIZE == 0 && PQB_MAX_WRITE_SIZE <= 32, "whole writes");

/* At one request. The model check takes fewer. */
#ifndef MAX_ATTEMPTS
#define MAX_ATTEMPTS 5
#endif

static void wait_for_nothing(void)
{
}

void pqb_port_wait_for_power(void) __attribute__((weak, alias("wait_for_nothing")));

/* Of all of either area, against faults of the flash. 0 only if it cannot be read. */
static uint32_t sum_of(const pqb_area *area)
{
    uint32_t piece[PIECE_SIZE / 4];
    uint32_t sum = 0;

    for (uint32_t offset = 0; offset < area->size; offset += sizeof piece) {
        pqb_port_watchdog_feed();
        if (!pqb_port_flash_read(area->start + offset, piece, sizeof piece)) {
            return 0;
        }
        for (size_t i = 0; i < sizeof piece / 4; i++) {
            sum = (sum ^ sum >> 16 ^ piece[i]) * SUM_FACTOR;
        }
    }
    return sum != 0 ? sum : 1;
}

/* By a look of its own. At rest, or with no backup, whatever a glitch had had copied would stay. */
static bool may_be_overwritten(const pqb_area *area)
{
    pqb_stage_record saved;

    (void)pqb_stage_record_load(&saved);
    return area->start == pqb_stages()->running.start
               ? saved.phase != PQB_STAGE_AT_REST && saved.backup_sum != 0
               : saved.phase == PQB_STAGE_AT_REST;
}

/* Leaves the rest of the area blank. */
static bool copy(const pqb_area *to, uint32_t from, uint32_t size)
{
    uint8_t piece[PIECE_SIZE];

    pqb_port_wait_for_power();
    bool works = size <= to->size && may_be_overwritten(to);
    for (uint32_t offset = 0; works && offset < to->size; offset += pqb_stage_sector_size()) {
        works = erase_within(to, to->start + offset);
    }
    for (uint32_t offset = 0; works && offset < size; offset += sizeof piece) {
        const uint32_t count = size - offset < sizeof piece ? size - offset : sizeof piece;
        pqb_port_watchdog_feed();
        memset(piece, pqb_flash_layout()->erased, sizeof piece);
        works = pqb_port_flash_read(from + offset, piece, count) &&
                (pqb_flash_holds(to->start + offset, piece, sizeof piece) ||
                 write_within(to, to->start + offset, piece, sizeof piece));
    }
    return works;
}

/* The copy's sum, or 0. */
static uint32_t duplicate(const pqb_area *to, const pqb_area *from, uint32_t wanted_sum)
{
    for (int attempt = 0; attempt < COPY_ATTEMPTS; attempt++) {
        const uint32_t sum = sum_of(from);
        if (sum != 0 && (wanted_sum == 0 || sum == wanted_sum) &&
            copy(to, from->start, from->size) && sum_of(to) == sum) {
            return sum;
        }
    }
    return 0;
}

static pqb_message read_mail(uint32_t serial)
{
    pqb_mail mail;
    pqb_message message;

    const bool is_readable = pqb_port_flash_read(pqb_stages()->mailbox.start, &mail, sizeof mail);
    pqb_invert(&message, &mail.inverse, sizeof message);
    if (!is_readable || memcmp(&message, &mail.message, sizeof message) != 0 ||
        message.serial != serial) {
        message.kind = PQB_MESSAGE_NONE;
    }
    return message;
}

static bool enter(pqb_stage_record *record, pqb_stage_phase phase)
{
    if (!pqb_is_stage_record(record)) {
        return false;
    }
    record->phase = phase;
    return pqb_stage_record_save(record);
}

/* Whether or not that can be saved: the previous stage two is always safe to go back to. */
static void turn_back(pqb_stage_record *record, pqb_update_result result, uint32_t cause)
{
    record->result = (uint8_t)result;
    record->cause = (uint8_t)cause;
    (void)enter(record, PQB_STAGE_RESTORING);
}

static pqb_status prepare(pqb_stage_record *record, uint32_t address, bool can_save)
{
    const pqb_stage_layout *stages = pqb_stages();
    const pqb_status status = pqb_check_stage_two(&record->offer, address, &record->floor);

    if (status != PQB_OK) {
        return status;
    }
    record->source = address;
    record->backup_sum = can_save ? duplicate(&stages->backup, &stages->running, 0) : 0;
    return record->backup_sum != 0 ? PQB_OK : PQB_ERR_FLASH;
}

static void take_request(pqb_stage_record *record, uint32_t address)
{
    pqb_status status = PQB_ERR_DID_NOT_START;

    if (record->serial == 0) {
        pqb_read_rank(&record->floor, pqb_stages()->running.start);
    }
    /* Counted, so that no upload can reset the device for ever. The save also mends blank banks,
     * which cuts can all leave torn, before a record matters. */
    memset(&record->offer, 0, sizeof record->offer);
    if (record->attempts++ < MAX_ATTEMPTS) {
        status = prepare(record, address, enter(record, PQB_STAGE_AT_REST));
    }
    record->serial++;
    record->attempts = 0;
    record->starts = 0;
    record->result = PQB_UPDATE_REFUSED;
    record->cause = (uint8_t)status;
    if (status != PQB_OK || !enter(record, PQB_STAGE_COPYING)) {
        record->cause = (uint8_t)(status != PQB_OK ? status : PQB_ERR_FLASH);
        record->backup_sum = 0;
        (void)enter(record, PQB_STAGE_AT_REST);
    }
}

static void start_trial(pqb_stage_record *record)
{
    record->starts++;
    if (!enter(record, PQB_STAGE_ON_TRIAL)) {
        turn_back(record, PQB_UPDATE_REVERTED, PQB_ERR_FLASH);
    }
}

/* The check of the copy is the one that counts. With that of the upload, no one glitch passes both.
 */
static void install(pqb_stage_record *record)
{
    const pqb_area *running = &pqb_stages()->running;
    pqb_status status = PQB_ERR_FLASH;
    pqb_offer copied;

    for (int attempt = 0; attempt < COPY_ATTEMPTS && status != PQB_OK; attempt++) {
        status = copy(running, record->source, record->offer.size)
                     ? pqb_check_stage_two(&copied, running->start, &record->floor)
                     : PQB_ERR_FLASH;
    }
    if (status == PQB_OK && memcmp(&copied, &record->offer, sizeof copied) == 0) {
        start_trial(record);
    } else {
        turn_back(record, PQB_UPDATE_REFUSED, status != PQB_OK ? status : PQB_ERR_GLITCH);
    }
}

/* Where the flash is erased to zeros, one misread bit looks like a confirmation. */
static bool is_confirmed(uint32_t flag)
{
    static const uint8_t confirmed = CONFIRMED;
    int votes = 0;

    for (int i = 0; i < 3; i++) {
        votes += pqb_flash_holds(flag, &confirmed, 1);
    }
    return votes >= 2;
}

static void commit(pqb_stage_record *record)
{
    pqb_stage_record kept = *record;

    kept.floor = kept.offer.rank;
    kept.result = PQB_UPDATE_INSTALLED;
    kept.backup_sum = 0; /* so that not even a glitch brings the old one back */
    if (enter(&kept, PQB_STAGE_AT_REST)) {
        *record = kept;
    } else {
        turn_back(record, PQB_UPDATE_REVERTED, PQB_ERR_FLASH);
    }
}

static void judge_trial(pqb_stage_record *record, const pqb_message *message)
{
    if (message->kind == PQB_MESSAGE_WATCH && is_confirmed(message->value)) {
        commit(record);
    } else if (message->kind == PQB_MESSAGE_WATCH) {
        turn_back(record, PQB_UPDATE_REVERTED, PQB_ERR_NOT_CONFIRMED);
    } else if (message->kind == PQB_MESSAGE_GIVE_UP) {
        turn_back(record, PQB_UPDATE_REVERTED, message->value);
    } else if (record->starts >= MAX_STARTS) {
        turn_back(record, PQB_UPDATE_REVERTED, PQB_ERR_DID_NOT_START);
    } else {
        start_trial(record);
    }
}

/* If the flash has lost the backup, an authentic trial is better than nothing. */
static void restore(pqb_stage_record *record)
{
    const pqb_stage_layout *stages = pqb_stages();

    /* With no sum, the running area has not been touched. */
    if (record->backup_sum == 0 ||
        duplicate(&stages->running, &stages->backup, record->backup_sum) != 0) {
        record->backup_sum = 0;
        (void)enter(record, PQB_STAGE_AT_REST);
    } else if (pqb_check_stage_two(&record->offer, stages->running.start, &record->floor) ==
               PQB_OK) {
        record->cause = PQB_OK;
        (void)enter(record, PQB_STAGE_ON_TRIAL);
    }
}

bool pqb_stage_one(pqb_stage_note *note)
{
    pqb_stage_record record;

    if (!pqb_stage_record_load(&record)) {
        (void)pqb_stage_record_save(&record);
    }
    const pqb_message message = read_mail(record.serial);

    if (record.phase == PQB_STAGE_AT_REST && message.kind == PQB_MESSAGE_INSTALL) {
        take_request(&record, message.value);
    }
    if (record.phase == PQB_STAGE_COPYING) {
        install(&record);
    } else if (record.phase == PQB_STAGE_ON_TRIAL) {
        judge_trial(&record, &message);
    }
    if (record.phase == PQB_STAGE_RESTORING) {
        restore(&record);
    }
    const bool is_on_trial = record.phase == PQB_STAGE_ON_TRIAL;
    /* The chip may lack that period. A watchdog that runs already may keep its own. */
    if (is_on_trial && !pqb_port_watchdog_start(record.offer.watchdog_ms)) {
        (void)pqb_port_watchdog_start(USUAL_WATCHDOG_MS);
    }
    *note = (pqb_stage_note){
        .kind = is_on_trial ? PQB_NOTE_ON_TRIAL : PQB_NOTE_AT_REST,
        .serial = record.serial,
        .result = record.result,
        .cause = record.cause,
        .version = record.offer.rank.version,
    };
    return is_on_trial || record.phase == PQB_STAGE_AT_REST;
}
