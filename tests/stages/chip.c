#include "chip.h"

#include "../../bootloader/stage_one/lms.h"
#include "sim_flash.h"
#include "simulator.h"

#include "pqb/app.h"
#include "pqb/policy.h"
#include "pqb/port.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define MOST_RESETS 8
#define BEHAVIOUR_OFFSET 8u

static pqb_stage_layout stages;
static pqb_boot_keys boot_keys;
static pqb_stage_note note;
static uint32_t watchdog_ms;
static const pqb_policy *other_policy;
static uint8_t behaviour;

const pqb_stage_layout *pqb_stages(void)
{
    return &stages;
}

const pqb_boot_keys *pqb_trusted_boot_keys(void)
{
    return &boot_keys;
}

pqb_stage_note *pqb_port_stage_note(void)
{
    return &note;
}

bool pqb_port_watchdog_start(uint32_t milliseconds)
{
    watchdog_ms = milliseconds;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*): the linker's names
const pqb_policy *__real_pqb_trust_policy(void);

const pqb_policy *__wrap_pqb_trust_policy(void)
{
    return behaviour == STAGE_HAS_OTHER_POLICY ? other_policy : __real_pqb_trust_policy();
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*)

chip_result chip_power_on(void)
{
    for (int resets = 0; resets < MOST_RESETS; resets++) {
        watchdog_ms = 0;
        memset(&note, 0xa5, sizeof note);
        if (!pqb_stage_one(&note)) {
            return CHIP_STUCK;
        }
        chip_on_stage_two(&note, watchdog_ms != 0);
        behaviour =
            *sim_flash_peek(stages.running.start + stages.header_size + BEHAVIOUR_OFFSET, 1);
        const pqb_boot_result result = behaviour == STAGE_CRASHES ? PQB_BOOT_READY : sim_boot();
        chip_after_stage_two(&note);

        const bool hangs = behaviour == STAGE_CRASHES || behaviour == STAGE_CRASHES_IN_HAND_OVER;
        if (result == PQB_BOOT_READY && hangs && watchdog_ms == 0) {
            return CHIP_STUCK;
        }
        if (result != PQB_BOOT_RETRY && !(result == PQB_BOOT_READY && hangs)) {
            return result == PQB_BOOT_READY ? CHIP_STARTED : CHIP_NOTHING;
        }
    }
    return CHIP_STUCK;
}

static void power(void)
{
    const chip_result result = chip_power_on();

    printf("%s", result == CHIP_STARTED ? "ready" : result == CHIP_NOTHING ? "nothing" : "stuck");
}

static void set_stages(void)
{
    pqb_area *areas[] = {&stages.record, &stages.running, &stages.backup, &stages.inbox,
                         &stages.mailbox};

    for (size_t i = 0; i < sizeof areas / sizeof *areas; i++) {
        areas[i]->start = sim_number();
        areas[i]->size = sim_number();
    }
    stages.header_size = sim_number();
    memcpy(boot_keys.layout_id, sim_hex().bytes, PQB_LAYOUT_ID_SIZE);
}

static void add_boot_key(void)
{
    memcpy(boot_keys.key_hashes[boot_keys.key_count++], sim_hex().bytes, 64);
}

static void set_lms_key(void)
{
    static uint8_t kept[60];
    const pqb_bytes key = sim_hex();

    boot_keys.lms_key = (pqb_bytes){memcpy(kept, key.bytes, key.size), key.size};
}

static void load_other_policy(void)
{
    void *library = dlopen(sim_word(), RTLD_NOW);
    void *symbol = library != NULL ? dlsym(library, "pqb_trust_policy") : NULL;
    const pqb_policy *(*get_policy)(void) = NULL;

    if (symbol == NULL) {
        sim_die("cannot load the key table");
    }
    memcpy((void *)&get_policy, (const void *)&symbol, sizeof get_policy);
    other_policy = get_policy();
}

static void hss(void)
{
    const pqb_bytes key = sim_hex_copy();
    const pqb_bytes signature = sim_hex_copy();

    printf("%d", pqb_hss_verify(key, signature, sim_hex()));
    free((void *)key.bytes);
    free((void *)signature.bytes);
}

/* As pqboot's own library does it. */
static void upload(void)
{
    const pqb_bytes file = sim_hex();
    pqb_upload state;
    pqb_app_result result = pqb_upload_begin(&state, 0);

    result = result != PQB_APP_OK ? result : pqb_upload_write(&state, file.bytes, file.size);
    result = result != PQB_APP_OK ? result : pqb_upload_finish(&state);
    printf("%s", pqb_app_result_text(result != PQB_APP_OK ? result : pqb_app_request_test(0)));
}

static void confirm(void)
{
    printf("%s", pqb_app_result_text(pqb_app_confirm(0)));
}

/* All that the application can learn. */
static void view(void)
{
    pqb_image_status status;
    pqb_outcome last;
    pqb_version own;
    pqb_stage_upload found;

    (void)pqb_app_status(0, &status);
    (void)pqb_app_last_update(0, &last);
    (void)pqb_app_bootloader_version(&own);
    printf("%u|%d|%s v%u %s: %s|%u", own.major, status.confirmed,
           pqb_find_stage_two(&found) ? "bootloader" : "image", last.version.major,
           pqb_update_result_text(last.result), pqb_status_text((pqb_status)last.cause),
           watchdog_ms);
}

bool sim_run_extra_command(const char *name)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } commands[] = {
        {"power", power},        {"stages", set_stages},        {"bootkey", add_boot_key},
        {"lmskey", set_lms_key}, {"policy", load_other_policy}, {"hss", hss},
        {"upload", upload},      {"confirm", confirm},          {"view", view},
    };

    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(name, commands[i].name) == 0) {
            commands[i].run();
            return true;
        }
    }
    return cuts_run_command(name);
}
