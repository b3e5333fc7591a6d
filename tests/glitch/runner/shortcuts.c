#include "shortcuts.h"

#include "kernels.h"

#include <stdlib.h>

#define FUTURES (1u << 19)
#define MOST_PASSED 256u

/* A run that has not met an earlier one soon seldom does before the next milestone. */
#define ALWAYS_COMPARED 6u
#define THEN_ONE_IN 16u

typedef struct {
    digest state;
    uint32_t result;
} future;

struct shortcuts {
    core *core;
    kernels *kernels;
    future futures[FUTURES];
    digest passed[MOST_PASSED];
    uint32_t passed_count;
    uint32_t foreseen;
    bool compares;
};

static void compare_with_earlier_runs(shortcuts *shortcuts, bool with_idle_arena)
{
    chip *chip = shortcuts->core->chip;

    if (!shortcuts->compares || chip->ending != RUNNING) {
        return;
    }
    const registers cpu = core_registers(shortcuts->core);
    const digest state = chip_digest(chip, &cpu, with_idle_arena);
    const future *known = &shortcuts->futures[state.a % FUTURES];
    if (digests_equal(known->state, state)) {
        shortcuts->foreseen = known->result;
        chip_end(chip, shortcuts->core->uc, FORESEEN);
    } else if (shortcuts->passed_count < MOST_PASSED) {
        shortcuts->passed[shortcuts->passed_count++] = state;
    }
}

static void at_milestone(uc_engine *uc, uint64_t address, uint32_t size, void *shortcuts)
{
    (void)uc;
    (void)address;
    (void)size;
    compare_with_earlier_runs(shortcuts, false);
}

static void at_frequent_point(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    shortcuts *shortcuts = data;

    (void)uc;
    (void)address;
    (void)size;
    if (shortcuts->passed_count < ALWAYS_COMPARED) {
        compare_with_earlier_runs(shortcuts, true);
    }
}

/* By the Keccak state, so that all runs choose the same places. */
static void after_permutation(void *data, uint32_t word_of_state)
{
    shortcuts *shortcuts = data;

    if (shortcuts->passed_count < ALWAYS_COMPARED || word_of_state % THEN_ONE_IN == 0) {
        compare_with_earlier_runs(shortcuts, true);
    }
}

static void hook_at(shortcuts *shortcuts, uint32_t address, void *callback)
{
    if (address != 0) {
        core_hook(shortcuts->core, UC_HOOK_CODE, callback, shortcuts, address, address);
    }
}

shortcuts *shortcuts_attach(core *core)
{
    const setup *setup = core->chip->setup;
    shortcuts *made = allocate(1, sizeof *made);

    made->core = core;
    made->kernels = kernels_attach(core, after_permutation, made);
    hook_at(made, setup->frequent_point, (void *)at_frequent_point);
    for (size_t i = 0; i < MOST_MILESTONES; i++) {
        hook_at(made, setup->milestones[i], (void *)at_milestone);
    }
    return made;
}

void shortcuts_free(shortcuts *shortcuts)
{
    kernels_free(shortcuts->kernels);
    free(shortcuts);
}

void shortcuts_begin_run(shortcuts *shortcuts, bool compares)
{
    kernels_begin_run(shortcuts->kernels);
    shortcuts->compares = compares;
    if (compares) {
        shortcuts->passed_count = 0;
    }
}

uint32_t shortcuts_foreseen(const shortcuts *shortcuts)
{
    return shortcuts->foreseen;
}

void shortcuts_learn(shortcuts *shortcuts, uint32_t result)
{
    for (uint32_t i = 0; i < shortcuts->passed_count; i++) {
        const digest state = shortcuts->passed[i];
        shortcuts->futures[state.a % FUTURES] = (future){state, result};
    }
}
