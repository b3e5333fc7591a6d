/* The campaigns' commands: they switch a device on, and say what a user would find. observer.py
 * reads the answers. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl*): for memmem

#include "../support/boot/sim_flash.h"
#include "../support/boot/simulator.h"
#include "memo.h"

#include "pqb/boot.h"
#include "pqb/port.h"

#include <stdio.h>
#include <string.h>

#ifndef SIM_REMEMBERS
#define SIM_REMEMBERS 0
#endif

#define MAX_KNOWN_IMAGES 64
#define MAX_STARTS 6
#define NO_IMAGE (-1)
#define ABSENT (-2) /* nothing there can read as an image's magic */

/* Of the device after one start, as a line of text. */
typedef struct {
    char text[128];
} sighting;

static pqb_bytes known_images[MAX_KNOWN_IMAGES];
static int known_count;
static pqb_bytes plaintext;

static void know(void)
{
    if (known_count == MAX_KNOWN_IMAGES) {
        sim_die("too many images");
    }
    known_images[known_count++] = sim_hex_copy();
}

static void watch(void)
{
    plaintext = sim_hex_copy();
}

/* An encrypted body cannot be compared, so then the header and the TLVs stand for the image. */
static int image_at(uint32_t address, bool is_encrypted)
{
    for (int i = 0; i < known_count; i++) {
        const pqb_bytes *known = &known_images[i];
        pqb_image_header header;
        memcpy(&header, known->bytes, sizeof header);
        const size_t rest = header.header_size + (is_encrypted ? header.body_size : 0);
        if (memcmp(sim_flash_peek(address, sizeof header), &header, sizeof header) != 0) {
            continue;
        }
        const uint8_t *found = sim_flash_peek(address, known->size);
        if (memcmp(found, known->bytes, header.header_size) == 0 &&
            memcmp(found + rest, known->bytes + rest, known->size - rest) == 0 &&
            sim_flash_is_sound(address, known->size)) {
            return i;
        }
    }
    const size_t magic = sizeof(uint32_t);
    const bool is_absent = known_count > 0 && sim_flash_is_sound(address, magic) &&
                           memcmp(sim_flash_peek(address, magic), known_images->bytes, magic) != 0;
    return is_absent ? ABSENT : NO_IMAGE;
}

/* Which slot runs, what the processor finds there, and whether the other one is locked. */
typedef struct {
    uint32_t slot;
    int image;
    bool is_protected;
} hand_over;

#if PQB_EITHER_SLOT
/* The stories' headers have no padding. Once it is started, only the address counts. */
static hand_over hand_over_of(bool is_started)
{
    const pqb_layout *layout = pqb_flash_layout();
    const uint32_t slot = pqb_active_slot();
    const uint32_t start = pqb_running_slot(0)->start;
    const uint32_t header =
        is_started ? sim_started_body() - (uint32_t)sizeof(pqb_image_header) : start;
    bool is_right = header == start;

    if (is_started && layout->mode == PQB_MODE_RAM_LOAD) {
        const pqb_area window = layout->ram_window;
        is_right = header >= window.start &&
                   memcmp(sim_flash_peek(window.start + window.size - 4, 4), &slot, 4) == 0;
    }
    return (hand_over){slot, is_right ? image_at(header, false) : NO_IMAGE,
                       pqb_port_slot_is_protected(pqb_update_slot(0)->start)};
}
#else
static hand_over hand_over_of(bool is_started)
{
    (void)is_started;
    return (hand_over){0, image_at(pqb_flash_layout()->slots[0].primary.start, false), false};
}
#endif

static bool has_leaked(void)
{
    const pqb_layout *layout = pqb_flash_layout();
    bool found = false;

    for (uint32_t image = 0; image < layout->image_count && plaintext.size != 0; image++) {
        const pqb_area slot = layout->slots[image].secondary;
        found |= memmem(sim_flash_peek(slot.start, slot.size), slot.size, plaintext.bytes,
                        plaintext.size) != NULL;
    }
    return found;
}

/* The result; the resets before it; whether plaintext has leaked; the revoked keys; the running
 * slot; whether the other is locked; and for each image its counter, what runs or would, and what
 * lies where a backup does. */
static sighting look_after(const char *result, uint32_t resets)
{
    const pqb_layout *layout = pqb_flash_layout();
    const sim_floors floors = sim_read_floors();
    const hand_over first = hand_over_of(strcmp(result, "ready") == 0);
    sighting seen = {{0}};

    int size = snprintf(seen.text, sizeof seen.text, "%s %u %d %u %u %d", result, resets,
                        has_leaked(), floors.revoked, first.slot, first.is_protected);
    for (uint32_t image = 0; image < layout->image_count; image++) {
        const pqb_slots *slots = &layout->slots[image];
        const pqb_area *other = first.slot == 0 ? &slots->secondary : &slots->primary;
        size += snprintf(seen.text + size, sizeof seen.text - (size_t)size, " %u %d %d",
                         floors.counters[image],
                         image == 0 ? first.image : image_at(slots->primary.start, false),
                         image_at(other->start, PQB_CONFIDENTIAL));
    }
    return seen;
}

/* Boots, and again each time that the bootloader resets, up to a limit. */
static sighting start_once(uint32_t most_resets)
{
    uint32_t resets = 0;
    pqb_boot_result result = sim_boot();

    for (; result == PQB_BOOT_RETRY && resets < most_resets; resets++) {
        result = sim_boot();
    }
    const char *name = result == PQB_BOOT_READY   ? "ready"
                       : result == PQB_BOOT_RETRY ? "retry"
                                                  : "nothing";
    return look_after(name, resets);
}

/* After its first start a device is mostly in a state that it has been in before. */
static void start_again(sighting seen[MAX_STARTS], uint32_t starts, uint32_t resets)
{
    static memo table = {.capacity = 512};
    const uint32_t size = sim_flash_size();
    const uint32_t numbers[] = {starts, resets};
    const pqb_bytes inputs[] = {
        {(const uint8_t *)numbers, sizeof numbers},
        {sim_flash_peek(0, size), size},
        {sim_flash_word_states(0), sim_flash_state_count(size)},
    };
    memo_call call = MEMO_CALL(&table, inputs);
    const bool is_pure = SIM_REMEMBERS && sim_flash_is_undisturbed();
    const uint64_t draws = sim_flash_draws();

    if (is_pure && memo_recall(&call, seen, starts * sizeof *seen)) {
        return;
    }
    for (uint32_t i = 0; i < starts; i++) {
        seen[i] = start_once(resets);
    }
    if (sim_flash_draws() == draws && is_pure) {
        memo_keep(&call, seen, starts * sizeof *seen);
    }
}

static void look(void)
{
    (void)fputs(look_after("off", 0).text, stdout);
}

static void start(void)
{
    (void)fputs(start_once(sim_number()).text, stdout);
}

/* Several starts with no cut armed. The flash must be restored afterwards. */
static void settle(void)
{
    const uint32_t starts = sim_number();
    const uint32_t resets = sim_number();
    sighting seen[MAX_STARTS];

    if (starts < 1 || starts > MAX_STARTS) {
        sim_die("too many starts, or none");
    }
    (void)fputs(start_once(resets).text, stdout);
    start_again(seen, starts - 1, resets);
    for (uint32_t i = 0; i < starts - 1; i++) {
        (void)putchar(',');
        (void)fputs(seen[i].text, stdout);
    }
}

static void strikes(void)
{
    for (sim_strike kind = 0; kind < SIM_STRIKE_KINDS; kind++) {
        printf("%u ", sim_flash_take_strikes(kind));
    }
}

static void spare(void)
{
    sim_flash_suspend_failures(sim_number() != 0);
}

static void rewritable(void)
{
    const uint32_t one = sim_number();
    sim_flash_allow_rewrites(one, sim_number());
}

static void rewrites(void)
{
    printf("%u", sim_flash_rewrite_count());
}

static void record(void)
{
    sim_flash_record(sim_number() != 0);
}

static void redo(void)
{
    sim_flash_redo(sim_number());
}

/* As `look` would tell, but sooner. */
static void leaks(void)
{
    (void)putchar(has_leaked() ? '1' : '0');
}

static void export(void)
{
    FILE *file = fopen(sim_word(), "wb");

    if (file == NULL || !sim_flash_export(file) || fclose(file) != 0) {
        sim_die("cannot export the flash");
    }
}

static void import(void)
{
    FILE *file = fopen(sim_word(), "rb");

    if (file == NULL || !sim_flash_import(file) || fclose(file) != 0) {
        sim_die("cannot import that flash");
    }
}

bool sim_run_extra_command(const char *name)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } commands[] = {
        {"settle", settle},         {"start", start},       {"look", look},
        {"strikes", strikes},       {"know", know},         {"watch", watch},
        {"spare", spare},           {"record", record},     {"redo", redo},
        {"leaks", leaks},           {"export", export},     {"import", import},
        {"rewritable", rewritable}, {"rewrites", rewrites},
    };

    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(name, commands[i].name) == 0) {
            commands[i].run();
            return true;
        }
    }
    return false;
}
