/* The real boot logic on simulated flash. simulator.py drives it: a line in, a line out.
 * Arguments: a shared library with the key table, then the layout's numbers. */
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier,cert-dcl*): for getline

#include "simulator.h"

#include "auth/trust.h"
#include "optional_images.h"
#include "sim_flash.h"
#include "store/store.h"

#include "pqb/boot.h"
#include "pqb/port.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_RUNS 64

static const pqb_policy *policy;
static uint8_t unique_id[PQB_UNIQUE_ID_SIZE];
static jmp_buf power_cut;
static bool power_is_weak;
static bool muted;
static uint32_t started_body;

uint32_t sim_optional_images;

const pqb_policy *pqb_trust_policy(void)
{
    return policy;
}

void pqb_port_console_put(uint8_t byte)
{
    if (byte != '\r' && !muted) {
        (void)putchar(byte == '\n' ? '|' : byte);
    }
}

void pqb_port_unique_id(uint8_t id[PQB_UNIQUE_ID_SIZE])
{
    memcpy(id, unique_id, sizeof unique_id);
}

/* Weak power never gets better: it ends in a cut. */
void pqb_port_wait_for_power(void)
{
    if (power_is_weak) {
        longjmp(power_cut, 1);
    }
}

/* This processor runs anything, unless it begins with "LINK" and another address. */
bool pqb_port_can_start(const uint32_t first_words[2], uint32_t body, uint32_t size)
{
    (void)size;
    return memcmp(first_words, "LINK", 4) != 0 || first_words[1] == body;
}

_Noreturn void sim_die(const char *why)
{
    (void)fprintf(stderr, "simulator: %s\n", why);
    abort();
}

char *sim_word(void)
{
    char *next = strtok(NULL, " \n");
    if (next == NULL) {
        sim_die("an argument is missing");
    }
    return next;
}

uint32_t sim_number(void)
{
    return (uint32_t)strtoul(sim_word(), NULL, 10);
}

static int nibble(char digit)
{
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

pqb_bytes sim_hex(void)
{
    char *text = sim_word();
    uint8_t *bytes = (uint8_t *)text;
    const size_t size = strlen(text) / 2;

    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)(nibble(text[2 * i]) << 4 | nibble(text[(2 * i) + 1]));
    }
    return (pqb_bytes){bytes, size};
}

pqb_bytes sim_hex_copy(void)
{
    const pqb_bytes given = sim_hex();
    uint8_t *copy = malloc(given.size > 0 ? given.size : 1);

    if (copy == NULL) {
        sim_die("out of memory");
    }
    return (pqb_bytes){memcpy(copy, given.bytes, given.size), given.size};
}

pqb_boot_result sim_boot(void)
{
    started_body = 0;
    sim_flash_reset();
    const pqb_boot_result result = pqb_boot(&started_body);

#if PQB_EITHER_SLOT && !defined(PQB_BOOTLOADER)
    /* As pqb_main() does. */
    if (result == PQB_BOOT_READY) {
        pqb_boot_protect_fallback();
    }
#endif
    return result;
}

uint32_t sim_started_body(void)
{
    return started_body;
}

/* The address, and the slot's number as the core gives it. */
static void started(void)
{
    uint32_t slot = 0;

#if PQB_EITHER_SLOT
    slot = pqb_active_slot();
#endif
    printf("%u %u", started_body, slot);
}

static void boot(void)
{
    const pqb_boot_result result = sim_boot();

    printf("%s", result == PQB_BOOT_READY   ? "ready"
                 : result == PQB_BOOT_RETRY ? "retry"
                                            : "nothing");
}

static void erase(void)
{
    printf("%s", pqb_port_flash_erase(sim_number()) ? "done" : "failed");
}

static void program(void)
{
    const uint32_t address = sim_number();
    const pqb_bytes data = sim_hex();
    printf("%s", pqb_port_flash_write(address, data.bytes, data.size) ? "done" : "failed");
}

static void put(void)
{
    const uint32_t address = sim_number();
    const pqb_bytes data = sim_hex();
    sim_flash_put(address, data.bytes, data.size);
}

static void get(void)
{
    const uint32_t address = sim_number();
    const uint32_t size = sim_number();
    const uint8_t *bytes = sim_flash_peek(address, size);

    for (uint32_t i = 0; i < size; i++) {
        printf("%02x", bytes[i]);
    }
}

sim_floors sim_read_floors(void)
{
    sim_floors floors = {0};
    pqb_store store;

    sim_flash_suspend_failures(true);
    pqb_store_load(&store);
    sim_flash_suspend_failures(false);
    for (uint32_t image = 0; image < pqb_flash_layout()->image_count; image++) {
        floors.counters[image] = pqb_counter_floor(&store.record.state, image, 0);
    }
    floors.revoked = store.record.state.revoked;
    return floors;
}

/* Each image's counter, then the revoked keys. */
static void inspect(void)
{
    const sim_floors floors = sim_read_floors();

    for (uint32_t image = 0; image < pqb_flash_layout()->image_count; image++) {
        printf("%u ", floors.counters[image]);
    }
    printf("%u", floors.revoked);
}

static void weak(void)
{
    power_is_weak = sim_number() != 0;
}

static void mute(void)
{
    muted = sim_number() != 0;
}

static void cut(void)
{
    const uint32_t nth = sim_number();
    sim_flash_arm_cut(nth, (sim_tear)sim_number(), &power_cut);
}

static void damage(void)
{
    const uint32_t address = sim_number();
    sim_flash_damage(address, (sim_tear)sim_number());
}

static void fail(void)
{
    const sim_failure failure = (sim_failure)sim_number();
    pqb_area area;

    area.start = sim_number();
    area.size = sim_number();
    const uint32_t spared = sim_number();
    sim_flash_fail(failure, area, spared, sim_number());
}

static void waver(void)
{
    const uint32_t address = sim_number();
    sim_flash_waver(address, sim_number());
}

static void heal(void)
{
    sim_flash_heal();
}

static void tolerate(void)
{
    sim_flash_tolerate_reprogramming(sim_number() != 0);
}

static void trace(void)
{
    sim_flash_trace(sim_number() != 0);
}

static void stats(void)
{
    const sim_stats taken = sim_flash_take_stats();
    printf("%u %u %u", taken.operations, taken.bytes_read, taken.longest_hunger);
}

static void wear(void)
{
    printf("%u", sim_flash_erase_count(sim_number()));
}

static void reads(void)
{
    printf("%u", sim_flash_read_count(sim_number()));
}

/* Whether these bytes are anywhere in an update slot. */
static void leaked(void)
{
    const pqb_layout *layout = pqb_flash_layout();
    const pqb_bytes text = sim_hex();
    bool found = false;

    for (uint32_t image = 0; image < layout->image_count; image++) {
        const pqb_area *slot = &layout->slots[image].secondary;
        const uint8_t *bytes = sim_flash_peek(slot->start, slot->size);
        for (size_t i = 0; i + text.size <= slot->size; i++) {
            found |= bytes[i] == text.bytes[0] && memcmp(bytes + i, text.bytes, text.size) == 0;
        }
    }
    printf("%s", found ? "yes" : "no");
}

static void seed(void)
{
    sim_flash_seed(sim_number());
}

static void save(void)
{
    sim_flash_save(sim_number() % SIM_SNAPSHOTS);
}

static void restore(void)
{
    sim_flash_restore(sim_number() % SIM_SNAPSHOTS);
}

static void chip(void)
{
    unique_id[0] = (uint8_t)sim_number();
}

__attribute__((weak)) bool sim_run_extra_command(const char *name)
{
    (void)name;
    return false;
}

static void execute(const char *name)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } commands[] = {
        {"boot", boot},         {"erase", erase},   {"write", program},   {"put", put},
        {"get", get},           {"weak", weak},     {"inspect", inspect}, {"cut", cut},
        {"fail", fail},         {"damage", damage}, {"waver", waver},     {"stats", stats},
        {"wear", wear},         {"seed", seed},     {"save", save},       {"restore", restore},
        {"chip", chip},         {"reads", reads},   {"leaked", leaked},   {"heal", heal},
        {"tolerate", tolerate}, {"trace", trace},   {"mute", mute},       {"started", started},
    };

    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(name, commands[i].name) == 0) {
            commands[i].run();
            return;
        }
    }
    if (!sim_run_extra_command(name)) {
        sim_die("no such command");
    }
}

static void execute_until_cut(const char *name)
{
    if (setjmp(power_cut) == 0) {
        execute(name);
    } else {
        printf("cut");
    }
}

static pqb_area area(void)
{
    const uint32_t start = sim_number();
    return (pqb_area){start, sim_number()};
}

/* A build that lacks a member must be given zeros for it. */
__attribute__((unused)) static void lacks(size_t numbers)
{
    while (numbers-- > 0) {
        if (sim_number() != 0) {
            sim_die("this build cannot have that layout");
        }
    }
}

static void read_uneven_members(pqb_layout *layout)
{
#if PQB_UNEVEN_FLASH
    static pqb_run runs[MAX_RUNS];

    layout->store_write_size = sim_number();
    layout->shared_trailer_size = sim_number();
    layout->runs = runs;
    layout->run_count = sim_number();
    if (layout->run_count > MAX_RUNS) {
        sim_die("too many runs of sectors");
    }
    for (uint32_t i = 0; i < layout->run_count; i++) {
        runs[i].area = area();
        runs[i].sector_size = sim_number();
        runs[i].needs_no_erase = sim_number() != 0;
    }
#else
    (void)layout;
    lacks(3);
#endif
}

static void read_either_slot_members(pqb_layout *layout)
{
#if PQB_EITHER_SLOT
    layout->flash_start = sim_number();
    layout->ram_window = area();
#else
    (void)layout;
    lacks(3);
#endif
}

static void read_layout(char *numbers)
{
    pqb_layout layout = {.mode = (pqb_mode)strtoul(strtok(numbers, " "), NULL, 10)};

    layout.sector_size = sim_number();
    layout.write_size = sim_number();
    layout.trailer_align = sim_number();
    layout.erased = (uint8_t)sim_number();
    layout.external_secondary = sim_number() != 0;
    layout.store = area();
    layout.secret = area();
    layout.image_count = sim_number();
    for (uint32_t image = 0; image < layout.image_count && image < PQB_MAX_IMAGES; image++) {
        layout.slots[image].primary = area();
        layout.slots[image].secondary = area();
    }
    layout.extra_bank = area();
    read_uneven_members(&layout);
    read_either_slot_members(&layout);
    sim_flash_init(&layout);
    sim_flash_offer_protection(sim_number() != 0);
    sim_optional_images = sim_number();
}

static void load_policy(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    void *symbol = library != NULL ? dlsym(library, "pqb_trust_policy") : NULL;
    const pqb_policy *(*get_policy)(void) = NULL;

    if (symbol == NULL) {
        sim_die("cannot load the key table");
    }
    memcpy((void *)&get_policy, (const void *)&symbol, sizeof get_policy);
    policy = get_policy();
}

int main(int argc, char **argv)
{
    char *line = NULL;
    size_t capacity = 0;

    if (argc != 3) {
        sim_die("usage: simulator KEY_TABLE.so 'LAYOUT NUMBERS'");
    }
    load_policy(argv[1]);
    read_layout(argv[2]);
    /* A line holds any number of commands; their answers are joined by tabs. */
    while (getline(&line, &capacity, stdin) > 0) {
        for (const char *name = strtok(line, " \n"); name != NULL; name = strtok(NULL, " \n")) {
            execute_until_cut(name);
            (void)putchar('\t');
        }
        (void)putchar('\n');
        (void)fflush(stdout);
    }
    free(line);
    return 0;
}
