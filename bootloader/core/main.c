#include "pqb/boot.h"

#include "log.h"
#include "measure.h"
#include "stop.h"

#include "pqb/policy.h"
#include "pqb/port.h"
#include "pqb/recovery.h"
#include "pqb/trailer.h"

/* 1 with --lock-fallback. */
#ifndef PQB_LOCKS_FALLBACK
#define PQB_LOCKS_FALLBACK 0
#endif

#ifdef PQB_TRIAL_WATCHDOG_MS
/* Turns a trial that hangs into the reset that reverts it. A watchdog that runs already may keep
 * its own period, which serves as well, so the trial goes ahead either way. */
static void watch_any_trial(void)
{
    for (uint32_t image = 0; image < pqb_flash_layout()->image_count; image++) {
        if (pqb_awaits_confirmation(image)) {
            if (!pqb_port_watchdog_start(PQB_TRIAL_WATCHDOG_MS)) {
                pqb_log("the trial's watchdog period cannot be set");
            }
            return;
        }
    }
}
#else
static void watch_any_trial(void)
{
}
#endif

#if PQB_RECOVERY_TIMEOUT_MS
#define stays_in_recovery() false
#define offer_recovery() pqb_recovery_offer(pqb_stop_requested())
#else
#define stays_in_recovery() pqb_stop_requested()
#define offer_recovery() (void)0
#endif

static void lock_nothing(void)
{
}

void pqb_port_lock_code(void) __attribute__((weak, alias("lock_nothing")));

_Noreturn void pqb_main(void)
{
    uint32_t body = 0;

    pqb_port_init();
    pqb_port_lock_code();
    if (pqb_trust_policy()->development) {
        pqb_log("WARNING: this build trusts the development key; do not ship it");
    }

    /* Even before recovery: an upload into an unfinished swap would destroy both images. */
    const pqb_boot_result result = pqb_boot(&body);
    if (result == PQB_BOOT_RETRY) {
        pqb_port_reset();
    }
    /* A slot that has just been read and now cannot be gets the next boot's full attention. */
    if (PQB_MEASURED_BOOT && result == PQB_BOOT_READY && !pqb_share_boot_data()) {
        pqb_port_reset();
    }
    /* Recovery needs that slot for its upload. */
    if (PQB_LOCKS_FALLBACK && result == PQB_BOOT_READY && !stays_in_recovery()) {
        pqb_boot_protect_fallback();
    }
    if (!pqb_port_lock()) {
        pqb_log("the bootloader and its secret cannot be locked");
        pqb_log("no bootable image");
        pqb_port_halt();
    }
    if (result != PQB_BOOT_READY) {
        pqb_log("no bootable image");
    } else if (!stays_in_recovery()) {
        offer_recovery();
        watch_any_trial();
        pqb_port_start(body);
    }
    pqb_stop();
}
