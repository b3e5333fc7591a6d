/* A boot with no fault, which notes when each instruction runs, and through which calls. */
#include "thumb.h"

#include <stdlib.h>

#define SLOTS (1u << 20)
#define MOST_SITES (SLOTS / 2)
#define MOST_STEPS (1u << 26)
#define MOST_CALLS 64u
#define MOST_MARKS 4096u
#define MARKER_SIZE 4u

/* An instruction as reached through one chain of calls. */
typedef struct {
    uint32_t pc;
    uint32_t caller; /* the site of the call; site 0 stands for the reset */
    uint32_t count;
    uint32_t first; /* where its steps begin in `steps_by_site` */
    uint32_t is_sandboxed;
} site;

typedef struct {
    uint32_t calls[MOST_CALLS];
    uint32_t depth;
} call_stack;

typedef struct {
    chip *chip;
    site *sites;
    uint32_t *site_by_step;
    uint32_t *steps_by_site;
    uint32_t site_count, step_count, mark_count;
    uint32_t marks[MOST_MARKS]; /* the steps that load a part of the marker, or of a copy of it */

    const uint8_t *marker;
    uint32_t *slots;
    call_stack privileged, sandboxed;
    uint32_t passes;
} survey;

static uint32_t site_for(survey *survey, uint32_t pc, uint32_t caller)
{
    uint32_t slot = ((pc / 2) + (caller * 0x9e3779b1u)) % SLOTS;

    for (; survey->slots[slot] != 0; slot = (slot + 1) % SLOTS) {
        const site *known = &survey->sites[survey->slots[slot]];
        if (known->pc == pc && known->caller == caller) {
            return survey->slots[slot];
        }
    }
    survey->sites[survey->site_count] = (site){.pc = pc, .caller = caller};
    survey->slots[slot] = survey->site_count;
    return survey->site_count++;
}

static void on_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    survey *survey = data;
    const uint32_t pc = (uint32_t)address;
    call_stack *stack = survey->chip->io.parked_msp ? &survey->sandboxed : &survey->privileged;

    (void)size;
    if (survey->step_count == MOST_STEPS || survey->site_count == MOST_SITES ||
        stack->depth == MOST_CALLS - 1) {
        chip_end(survey->chip, uc, HUNG);
        return;
    }
    /* A pass counts as called by the monitor. */
    if (survey->passes != survey->chip->passes) {
        survey->passes = survey->chip->passes;
        *stack = (call_stack){.calls = {survey->privileged.calls[survey->privileged.depth]}};
    }
    const uint32_t call = survey->sites[stack->calls[stack->depth]].pc;
    if (stack->depth > 0 && pc == call + size_at(survey->chip, call)) {
        stack->depth--;
    }
    const uint32_t here = site_for(survey, pc, stack->calls[stack->depth]);
    survey->sites[here].count++;
    survey->sites[here].is_sandboxed = stack == &survey->sandboxed;
    survey->site_by_step[survey->step_count++] = here;
    if (is_call(survey->chip, pc)) {
        stack->calls[++stack->depth] = here;
    }
}

static void on_load(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
                    void *data)
{
    survey *survey = data;
    const bool in_ram = address >= RAM;
    const uint8_t *memory = in_ram ? survey->chip->ram : survey->chip->flash;
    const uint64_t offset = in_ram ? address - RAM : address;
    const uint64_t last = (in_ram ? RAM_SIZE : FLASH_SIZE) - MARKER_SIZE;

    forget_it_state(uc);
    (void)type;
    (void)value;
    for (uint64_t at = offset < MARKER_SIZE ? 0 : offset - MARKER_SIZE + 1;
         at < offset + (uint64_t)size && at <= last; at++) {
        if (memcmp(&memory[at], survey->marker, MARKER_SIZE) == 0 &&
            survey->mark_count < MOST_MARKS) {
            survey->marks[survey->mark_count++] = survey->step_count - 1;
        }
    }
}

static void sort_steps(survey *survey)
{
    uint32_t end = 0;

    survey->steps_by_site = allocate(survey->step_count + 1, sizeof(uint32_t));
    for (uint32_t i = 0; i < survey->site_count; i++) {
        end += survey->sites[i].count;
        survey->sites[i].first = end;
    }
    for (uint32_t step = survey->step_count; step-- > 0;) {
        survey->steps_by_site[--survey->sites[survey->site_by_step[step]].first] = step;
    }
}

/* The marker, if there is one, has four bytes. */
survey *glitch_survey(const setup *setup, const uint8_t *marker)
{
    survey *made = allocate(1, sizeof *made);
    core core;

    made->chip = chip_new(setup);
    made->sites = allocate(MOST_SITES, sizeof(site));
    made->site_count = 1;
    made->site_by_step = allocate(MOST_STEPS, sizeof(uint32_t));
    made->slots = allocate(SLOTS, sizeof(uint32_t));
    made->marker = marker;
    core_open(&core, made->chip);
    core_hook(&core, UC_HOOK_CODE, (void *)on_instruction, made, 1, 0);
    if (marker != NULL) {
        core_hook(&core, UC_HOOK_MEM_READ, (void *)on_load, made, 1, 0);
    }
    const registers cpu = chip_reset_registers(made->chip);
    core_run(&core, &cpu);
    core_close(&core);
    sort_steps(made);
    return made;
}

void glitch_free_survey(survey *survey)
{
    free(survey->chip);
    free(survey->sites);
    free(survey->site_by_step);
    free(survey->steps_by_site);
    free(survey->slots);
    free(survey);
}

/* The same boot, with nothing noted, which is much quicker. */
void glitch_boot(const setup *setup, chip *into)
{
    chip *made = chip_new(setup);
    const registers cpu = chip_reset_registers(made);
    core core;

    core_open(&core, made);
    core_run(&core, &cpu);
    core_close(&core);
    memcpy(into, made, offsetof(chip, fetch_refused));
    free(made);
}
