/* Unicorn stays on its main stack: a change of stacks is a change of that one's pointer. */
#include "exceptions.h"

#define SVC 11u
#define EXCEPTION_NUMBER 0x1ffu
#define THUMB (1u << 24)
#define FRAME_IS_PADDED (1u << 9)
#define TO_MAIN_STACK 0xfffffff9u
#define TO_PROCESS_STACK 0xfffffffdu
#define UNPRIVILEGED 1u

/* As Unicorn numbers them. */
#define TOOK_SVC 2u
#define RETURNS 8u

static const size_t stacked[] = {0, 1, 2, 3, 12, 14, 15, 16}; /* xPSR follows the registers */
#define FRAME_SIZE (4 * sizeof stacked / sizeof *stacked)

/* NULL if it cannot be stacked or unstacked. A frame in flash is not modelled, and faults. */
static uint8_t *frame_at(chip *chip, uint32_t address, bool is_privileged, uint32_t access)
{
    const mpu *mpu = &chip->io.mpu;
    const bool is_allowed = (mpu_allows(mpu, address, is_privileged) & access) &&
                            (mpu_allows(mpu, address + FRAME_SIZE - 1, is_privileged) & access);

    return is_allowed && address - RAM <= chip->setup->used_ram - FRAME_SIZE
               ? &chip->ram[address - RAM]
               : NULL;
}

static uint32_t *word_of(registers *cpu, size_t number)
{
    return number == 16 ? &cpu->xpsr : &cpu->r[number];
}

bool exception_enter(chip *chip, registers *cpu, uint32_t number)
{
    const bool from_process_stack = chip->io.parked_msp != 0;
    const uint32_t sp = (cpu->r[13] - FRAME_SIZE) & ~7u;
    uint8_t *frame = frame_at(chip, sp, !chip->io.is_unprivileged, UC_PROT_WRITE);

    if ((cpu->xpsr & EXCEPTION_NUMBER) != 0 || (frame == NULL && !from_process_stack)) {
        return false;
    }
    cpu->xpsr |= cpu->r[13] & 4u ? FRAME_IS_PADDED : 0;
    for (size_t i = 0; frame != NULL && i < FRAME_SIZE / 4; i++) {
        memcpy(frame + (4 * i), word_of(cpu, stacked[i]), 4);
    }
    number = frame != NULL ? number : HARD_FAULT;
    chip->sandbox_faults += number == HARD_FAULT;
    cpu->psp = from_process_stack ? sp : cpu->psp;
    cpu->r[13] = from_process_stack ? chip->io.parked_msp : sp;
    cpu->r[14] = from_process_stack ? TO_PROCESS_STACK : TO_MAIN_STACK;
    memcpy(&cpu->r[15], &chip->flash[(chip->io.vtor + (4 * number)) % FLASH_SIZE], 4);
    cpu->r[15] &= ~1u;
    cpu->xpsr = THUMB | number;
    chip->io.parked_msp = 0;
    chip->io.is_unprivileged = false;
    return true;
}

/* The return value is in the PC, without its lowest bit. */
static bool leave(chip *chip, registers *cpu)
{
    const bool to_process_stack = (cpu->r[15] | 1u) == TO_PROCESS_STACK;
    const bool is_privileged = !(cpu->control & UNPRIVILEGED);
    const uint32_t sp = to_process_stack ? cpu->psp : cpu->r[13];
    const uint8_t *frame = frame_at(chip, sp, is_privileged, UC_PROT_READ);
    const setup *setup = chip->setup;

    if (frame == NULL || (!to_process_stack && (cpu->r[15] | 1u) != TO_MAIN_STACK)) {
        return false;
    }
    for (size_t i = 0; i < FRAME_SIZE / 4; i++) {
        memcpy(word_of(cpu, stacked[i]), frame + (4 * i), 4);
    }
    chip->io.parked_msp = to_process_stack ? cpu->r[13] : 0;
    chip->io.is_unprivileged = !is_privileged;
    cpu->r[13] = sp + FRAME_SIZE + (cpu->xpsr & FRAME_IS_PADDED ? 4 : 0);
    cpu->r[15] &= ~1u;
    cpu->xpsr &= ~FRAME_IS_PADDED;
    if (cpu->r[15] == setup->sandbox_main && (setup->hijacked >> chip->passes++ % 32 & 1u)) {
        cpu->r[15] = setup->foreign;
    }
    return (cpu->xpsr & (EXCEPTION_NUMBER | THUMB)) == THUMB;
}

static void on_exception(uc_engine *uc, uint32_t kind, void *data)
{
    core *core = data;
    registers cpu = core_registers(core);

    if (core->chip->ending != RUNNING) {
        return;
    }
    if (kind == TOOK_SVC ? !exception_enter(core->chip, &cpu, SVC)
                         : kind != RETURNS || !leave(core->chip, &cpu)) {
        must(uc_emu_stop(uc));
        return;
    }
    core_set_registers(core, &cpu);
    if (core->chip->io.is_unprivileged) {
        must(uc_ctl_flush_tlb(uc)); /* Unicorn has one TLB for both privileges */
    }
    if (kind == TOOK_SVC) {
        must(uc_reg_write(uc, UC_ARM_REG_PSP, &cpu.psp));
    }
}

void exceptions_attach(core *core)
{
    core_hook(core, UC_HOOK_INTR, (void *)on_exception, core, 1, 0);
}
