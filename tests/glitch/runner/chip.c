#include "chip.h"

#include <stdio.h>
#include <stdlib.h>

void must(uc_err error)
{
    if (error != UC_ERR_OK) {
        (void)fprintf(stderr, "glitch runner: %s\n", uc_strerror(error));
        abort();
    }
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);

    if (memory == NULL) {
        must(UC_ERR_NOMEM);
    }
    return memory;
}

chip *chip_new(const setup *setup)
{
    chip *made = allocate(1, sizeof *made);

    made->setup = setup;
    memcpy(made->flash, setup->flash, FLASH_SIZE);
    made->stray_pages = UINT64_MAX;
    chip_reset(made);
    return made;
}

/* An application has left a watchpoint armed, which a soft reset does not clear. */
void chip_reset(chip *chip)
{
    for (size_t page = 0; page < RAM_PAGES; page++) {
        if (page * PAGE < chip->setup->used_ram || (chip->stray_pages >> page & 1u)) {
            memcpy(&chip->ram[page * PAGE], &chip->setup->ram[page * PAGE], PAGE);
        }
    }
    chip->io = (peripherals){
        .demcr = DEMCR_TRACE, .watchpoints = 1, .flash_history = chip->io.flash_history};
    chip->io.acl[1][3] = chip->setup->lock_fails ? 4 : 0; /* its permissions */
    chip->stray_pages = chip->work = 0;
    chip->uart_size = chip->passes = chip->sandbox_faults = 0;
    chip->ending = RUNNING;
}

bool chip_is_defaced(const chip *chip)
{
    for (size_t page = 0; page * PAGE < chip->setup->code_end; page++) {
        if (chip->page_history[page].a != 0) {
            return true;
        }
    }
    return false;
}

registers chip_reset_registers(const chip *chip)
{
    registers cpu = {.r[14] = UINT32_MAX, .xpsr = 1u << 24};

    memcpy(&cpu.r[13], &chip->flash[0], sizeof cpu.r[13]);
    memcpy(&cpu.r[15], &chip->flash[4], sizeof cpu.r[15]);
    cpu.r[15] &= ~1u;
    return cpu;
}

static size_t own_ram(const chip *chip)
{
    return (size_t)(chip->setup->used_ram + PAGE - 1) / PAGE * PAGE;
}

void chip_copy(chip *to, const chip *from)
{
    if (!digests_equal(to->io.flash_history, from->io.flash_history)) {
        for (size_t page = 0; page < FLASH_PAGES; page++) {
            if (!digests_equal(to->page_history[page], from->page_history[page])) {
                memcpy(&to->flash[page * PAGE], &from->flash[page * PAGE], PAGE);
                to->page_history[page] = from->page_history[page];
            }
        }
    }
    for (uint64_t left = to->stray_pages | from->stray_pages; left != 0; left &= left - 1) {
        const size_t start = (size_t)__builtin_ctzll(left) * PAGE;
        memcpy(&to->ram[start], &from->ram[start], PAGE);
    }
    memcpy(to->ram, from->ram, own_ram(from));
    memcpy(to->uart, from->uart, from->uart_size);
    to->uart_size = from->uart_size;
    to->passes = from->passes;
    to->sandbox_faults = from->sandbox_faults;
    to->io = from->io;
    to->stray_pages = from->stray_pages;
    to->work = from->work;
    to->ending = RUNNING;
}

void chip_end(chip *chip, uc_engine *uc, ending ending)
{
    if (chip->ending == RUNNING) {
        chip->ending = ending;
    }
    must(uc_emu_stop(uc));
}

/* From `pointer` to `end`. A pointer that has left its stack may find a use for all of it. */
static void digest_stack(digest *sum, const chip *chip, uint32_t pointer, size_t start, size_t end)
{
    const size_t offset = (pointer - RAM) & ~7u;
    const size_t first = offset >= start && offset <= end ? offset : start;

    digest_bytes(sum, &chip->ram[first], end - first);
}

digest chip_digest(const chip *chip, const registers *cpu, bool with_idle_arena)
{
    const size_t used = chip->setup->used_ram;
    const size_t arena = chip->setup->arena;
    digest sum = {0, 0};

    digest_bytes(&sum, &chip->io, sizeof chip->io);
    if (cpu != NULL) {
        const uint32_t msp = chip->io.parked_msp != 0 ? chip->io.parked_msp : cpu->r[13];
        const uint32_t psp = chip->io.parked_msp != 0 ? cpu->r[13] : cpu->psp;
        digest_bytes(&sum, cpu, sizeof *cpu);
        digest_word(&sum, chip->setup->hijacked != 0 ? chip->passes : 0);
        digest_stack(&sum, chip, msp, 0, arena);
        if (psp != 0 || with_idle_arena) {
            digest_stack(&sum, chip, psp, arena, used);
        }
    }
    digest_bytes(&sum, &chip->ram[used], own_ram(chip) - used);
    digest_word(&sum, chip->stray_pages);
    for (uint64_t left = chip->stray_pages; left != 0; left &= left - 1) {
        digest_bytes(&sum, &chip->ram[(size_t)__builtin_ctzll(left) * PAGE], PAGE);
    }
    return sum;
}
