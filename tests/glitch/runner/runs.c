/* The faulted runs. One core steps through the boot with no fault. At each step that has a fault,
 * its chip is copied, and another core, which has no hook on each instruction, takes the copy to
 * its end. */
#include "shortcuts.h"
#include "thumb.h"

#include <stdlib.h>

#define OUTCOMES (1u << 16)

typedef enum {
    NO_FAULT,
    SKIP,
    FLIP,      /* before the instruction; `detail` is 32 * register + bit */
    SKIP_NEAR, /* and again `detail` instructions later */
    SKIP_FAR,  /* and again `detail` instructions of the decision code later */
} fault_kind;

typedef struct {
    uint32_t step;
    uint32_t kind;
    uint32_t detail;
    uint32_t second_pc; /* set by the run, if it came to a second skip */
    uint32_t result; /* set by the run: what the judge said, and in the upper half, of the next */
} fault;

/* Asked once for each distinct way in which a run ends, and in which the next boot does if the
 * flash has changed. It answers from 1 to 65,535. */
typedef uint32_t (*judge)(const chip *chip, bool is_next_boot);

/* Told of each instruction after the fault. */
typedef void (*tracer)(const registers *cpu);

typedef struct {
    digest state;
    uint32_t result;
} outcome;

typedef struct {
    core leader, stepper, sprinter;
    it_block leader_it, stepper_it;
    shortcuts *shortcuts;
    judge judge;
    tracer tracer;
    const uint8_t *is_decision; /* by halfword */
    fault *next, *end;
    uint32_t step;
    uint32_t until_second;
    bool judged;
    bool stepper_is_stale;
    bool boots_again;
    outcome outcomes[OUTCOMES];
    outcome next_boots[OUTCOMES];
} campaign;

/* Within a run, what was translated acts as the chip's instruction cache would. */
static void forget_defaced_code(campaign *campaign)
{
    if (chip_is_defaced(campaign->sprinter.chip)) {
        must(uc_ctl_flush_tb(campaign->sprinter.uc));
        campaign->stepper_is_stale = true;
    }
}

static uint32_t judge_next_boot(campaign *campaign)
{
    chip *chip = campaign->sprinter.chip;
    const digest flash = chip->io.flash_history;
    outcome *known = &campaign->next_boots[flash.a % OUTCOMES];

    if (!campaign->boots_again || digests_equal(flash, (digest){0, 0})) {
        return 0;
    }
    if (!digests_equal(known->state, flash)) {
        const registers cpu = chip_reset_registers(chip);
        chip_reset(chip);
        shortcuts_begin_run(campaign->shortcuts, false);
        core_run(&campaign->sprinter, &cpu);
        *known = (outcome){flash, campaign->judge(chip, true)};
        forget_defaced_code(campaign);
    }
    return known->result;
}

static void judge_run(campaign *campaign)
{
    const chip *chip = campaign->sprinter.chip;

    campaign->judged = true;
    forget_defaced_code(campaign);
    if (chip->ending == FORESEEN) {
        campaign->next->result = shortcuts_foreseen(campaign->shortcuts);
        return;
    }
    const bool goes_on = chip->ending == LEFT || (chip->ending == FAULTED && chip->io.vtor != 0);
    digest state = chip_digest(chip, NULL, false);
    digest_word(&state, (uint64_t)chip->cpu.r[15] << 32 | chip->ending);
    if (goes_on) {
        digest_bytes(&state, &chip->cpu, sizeof chip->cpu);
        digest_bytes(&state, chip->ram, chip->setup->used_ram);
    }
    outcome *known = &campaign->outcomes[state.a % OUTCOMES];
    if (!digests_equal(known->state, state)) {
        *known = (outcome){state, campaign->judge(chip, false)};
        known->result |= judge_next_boot(campaign) << 16;
    }
    campaign->next->result = known->result;
}

static void sprint(campaign *campaign, const registers *cpu)
{
    shortcuts_begin_run(campaign->shortcuts, true);
    core_run(&campaign->sprinter, cpu);
    const bool has_hung = campaign->sprinter.chip->ending == HUNG;
    judge_run(campaign);
    if (!has_hung) {
        shortcuts_learn(campaign->shortcuts, campaign->next->result);
    }
}

static registers registers_at(const core *core, uint32_t pc, uint32_t it_state)
{
    registers cpu = core_registers(core);

    cpu.r[15] = pc;
    cpu.xpsr = with_it_state(cpu.xpsr, it_state);
    return cpu;
}

static void skip(registers *cpu, const chip *chip)
{
    cpu->r[15] += size_at(chip, cpu->r[15]);
    cpu->xpsr = with_it_state(cpu->xpsr, it_advanced(it_state_of(cpu->xpsr)));
}

static void on_faulted_step(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    campaign *campaign = data;
    chip *chip = campaign->stepper.chip;
    const uint32_t pc = (uint32_t)address;
    const uint32_t it_state = it_follow(&campaign->stepper_it, chip, pc);

    (void)size;
    if (chip->ending != RUNNING) {
        return;
    }
    if (campaign->tracer != NULL) {
        const registers cpu = registers_at(&campaign->stepper, pc, it_state);
        campaign->tracer(&cpu);
    }
    const bool counts = campaign->next->kind == SKIP_NEAR || campaign->is_decision[pc / 2];
    if (campaign->until_second == 0 || !counts) {
        return;
    }
    if (--campaign->until_second == 0) {
        registers cpu = registers_at(&campaign->stepper, pc, it_state);
        campaign->next->second_pc = pc;
        skip(&cpu, chip);
        sprint(campaign, &cpu);
        chip->ending = HALTED; /* so that the stepper takes it no further */
        must(uc_emu_stop(uc));
    }
}

static void run_fault(campaign *campaign, registers cpu)
{
    const fault *fault = campaign->next;
    chip *chip = campaign->sprinter.chip;

    chip_copy(chip, campaign->leader.chip);
    if (fault->kind == FLIP) {
        cpu.r[fault->detail / 32] ^= 1u << fault->detail % 32;
    } else if (fault->kind != NO_FAULT) {
        skip(&cpu, chip);
    }
    campaign->until_second = fault->kind >= SKIP_NEAR ? fault->detail : 0;
    if (campaign->until_second == 0 && campaign->tracer == NULL) {
        sprint(campaign, &cpu);
        return;
    }
    if (campaign->stepper_is_stale) {
        must(uc_ctl_flush_tb(campaign->stepper.uc));
    }
    campaign->stepper_is_stale = false;
    campaign->judged = false;
    campaign->stepper_it = (it_block){cpu.r[15], it_state_of(cpu.xpsr)};
    core_run(&campaign->stepper, &cpu);
    if (!campaign->judged) {
        judge_run(campaign);
    }
}

static void on_leading_step(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    campaign *campaign = data;
    const uint32_t pc = (uint32_t)address;
    const uint32_t it_state = it_follow(&campaign->leader_it, campaign->leader.chip, pc);

    (void)size;
    for (; campaign->next < campaign->end && campaign->next->step == campaign->step;
         campaign->next++) {
        run_fault(campaign, registers_at(&campaign->leader, pc, it_state));
    }
    campaign->step++;
    if (campaign->next == campaign->end) {
        chip_end(campaign->leader.chip, uc, HALTED);
    }
}

/* The faults are in the order of their steps. Returns how many were run. */
size_t glitch_run(const setup *setup, const uint8_t *is_decision, fault *faults, size_t count,
                  judge judge, tracer tracer, bool boots_again)
{
    campaign *all = allocate(1, sizeof *all);
    chip *clean = chip_new(setup);
    chip *faulted = chip_new(setup);

    all->judge = judge;
    all->tracer = tracer;
    all->boots_again = boots_again;
    all->is_decision = is_decision;
    all->next = faults;
    all->end = faults + count;
    core_open(&all->leader, clean);
    core_open(&all->stepper, faulted);
    core_open(&all->sprinter, faulted);
    core_hook(&all->leader, UC_HOOK_CODE, (void *)on_leading_step, all, 1, 0);
    core_hook(&all->stepper, UC_HOOK_CODE, (void *)on_faulted_step, all, 1, 0);
    all->shortcuts = shortcuts_attach(&all->sprinter);

    const registers cpu = chip_reset_registers(clean);
    core_run(&all->leader, &cpu);

    const size_t done = (size_t)(all->next - faults);
    core_close(&all->leader);
    core_close(&all->stepper);
    core_close(&all->sprinter);
    shortcuts_free(all->shortcuts);
    free(clean);
    free(faulted);
    free(all);
    return done;
}
