/* Spoils one call in verify_on_mock.c's verifier, as a skipped instruction could. The variable
 * PQB_LAPSE is its name and the number of sound calls before it. */
#include "queued_rows.h"
#include "sample.h"

#include <stdlib.h>
#include <string.h>

static bool goes_wrong(const char *name)
{
    static unsigned long calls;
    const char *lapse = getenv("PQB_LAPSE");
    return lapse != NULL && strncmp(lapse, name, strlen(name)) == 0 &&
           calls++ == strtoul(lapse + strlen(name), NULL, 10);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAP(function) __typeof__(function) __real_##function, __wrap_##function

WRAP(pqb_signature_well_formed);
bool __wrap_pqb_signature_well_formed(const pqb_verification *job)
{
    return goes_wrong("well_formed") || __real_pqb_signature_well_formed(job);
}

static const int32_t zeros[PQB_N];

WRAP(pqb_driver_queue_factor);
void __wrap_pqb_driver_queue_factor(size_t factor, pqb_form form, const void *poly)
{
    const bool is_lost = factor == PQB_CHALLENGE_FACTOR && goes_wrong("challenge");
    __real_pqb_driver_queue_factor(factor, form, is_lost ? zeros : poly);
}

WRAP(pqb_device_load);
void __wrap_pqb_device_load(const pqb_row_source *source, const int32_t c[PQB_N])
{
    __real_pqb_device_load(source, goes_wrong("challenge") ? zeros : c);
}

/* `address`: the rows go elsewhere, and what the last signature left is hashed in their place.
 * `leftovers`: the stack still holds that, which otherwise is up to the compiler. */
WRAP(pqb_take_queued_rows);
size_t __wrap_pqb_take_queued_rows(pqb_queued_rows *out, pqb_verification *job, bool is_expanded)
{
    static pqb_queued_rows elsewhere, last;
    const bool strays = goes_wrong("address");
    if (goes_wrong("leftovers")) {
        *out = last;
    }
    const size_t rows = __real_pqb_take_queued_rows(strays ? &elsewhere : out, job, is_expanded);
    if (strays) {
        *out = last;
    }
    last = *out;
    return rows;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
