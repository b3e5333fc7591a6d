/* Unicorn, with address translation of our own. That keeps RAM from being executable, without which
 * each store takes Unicorn's slow path, and it shows every first touch of a page at no other cost.
 */
#include "chip.h"
#include "exceptions.h"
#include "peripherals.h"
#include "thumb.h"

#define CODE_RAM 0x00800000u /* RAM again, on the code bus */
#define FICR 0x10000000u
#define FICR_AND_UICR_SIZE 0x2000u
#define PERIPHERALS 0x40000000u
#define PERIPHERALS_SIZE 0x20000000u
#define SYSTEM 0xe0000000u
#define SYSTEM_SIZE 0x100000u

/* Outside the core's address space: the address of an access that needs a callback is added. */
#define FLASH_BY_CALLBACK 0x60000000u
#define RAM_BY_CALLBACK 0x70000000u

#define UNICORN_PAGE 0x400u
#define THUMB (1u << 24)
#define WFI 0xbf30u
#define NEVER 0xfffffffeu
#define REGISTER_COUNT 19
#define PLAIN_REGISTERS 17 /* without CONTROL and PSP */

static int register_ids[REGISTER_COUNT] = {
    UC_ARM_REG_R0,  UC_ARM_REG_R1,   UC_ARM_REG_R2,      UC_ARM_REG_R3,  UC_ARM_REG_R4,
    UC_ARM_REG_R5,  UC_ARM_REG_R6,   UC_ARM_REG_R7,      UC_ARM_REG_R8,  UC_ARM_REG_R9,
    UC_ARM_REG_R10, UC_ARM_REG_R11,  UC_ARM_REG_R12,     UC_ARM_REG_SP,  UC_ARM_REG_LR,
    UC_ARM_REG_PC,  UC_ARM_REG_XPSR, UC_ARM_REG_CONTROL, UC_ARM_REG_PSP,
};

static bool is_ram(uint32_t address)
{
    return address - RAM < RAM_SIZE || address - CODE_RAM < RAM_SIZE;
}

static uint32_t allowed_at(const chip *chip, uint32_t address)
{
    const bool is_foreign = chip->setup->hijacked != 0 && address - chip->setup->foreign < PAGE;

    return is_foreign && chip->io.is_unprivileged
               ? UC_PROT_READ | UC_PROT_EXEC
               : mpu_allows(&chip->io.mpu, address, !chip->io.is_unprivileged);
}

static uc_tlb_entry ram_entry(core *core, uint32_t offset, uc_mem_type access)
{
    const uint32_t page = offset / PAGE;

    if (page * PAGE >= core->chip->setup->used_ram) {
        if (access != UC_MEM_WRITE) {
            return (uc_tlb_entry){RAM + offset, UC_PROT_READ};
        }
        core->chip->stray_pages |= (uint64_t)1 << page;
        core->maps_stray_pages = true;
    }
    return (uc_tlb_entry){RAM + offset, UC_PROT_READ | UC_PROT_WRITE};
}

static bool find_page(core *core, uint32_t address, uc_mem_type access, uc_tlb_entry *entry)
{
    const setup *setup = core->chip->setup;
    const bool is_code = address < setup->code_end ||
                         (core->chip->io.is_unprivileged && address - setup->foreign < PAGE);

    if (is_code && access != UC_MEM_WRITE) {
        *entry = (uc_tlb_entry){address, UC_PROT_READ | UC_PROT_EXEC};
    } else if (access == UC_MEM_FETCH) {
        core->chip->fetch_refused = true;
        return false;
    } else if (is_ram(address)) {
        *entry = ram_entry(core, address % RAM_SIZE, access);
    } else if (address < FLASH_SIZE && access == UC_MEM_WRITE) {
        *entry = (uc_tlb_entry){FLASH_BY_CALLBACK + address, UC_PROT_WRITE};
    } else if (address < FLASH_SIZE) {
        const bool guarded = address - setup->secret < PAGE;
        *entry = (uc_tlb_entry){guarded ? FLASH_BY_CALLBACK + address : address, UC_PROT_READ};
    } else if (address - FICR < FICR_AND_UICR_SIZE || address - PERIPHERALS < PERIPHERALS_SIZE ||
               address - SYSTEM < SYSTEM_SIZE) {
        *entry = (uc_tlb_entry){address, UC_PROT_READ | UC_PROT_WRITE};
    } else {
        return false;
    }
    return true;
}

void forget_it_state(uc_engine *uc)
{
    uint32_t xpsr;

    must(uc_reg_read(uc, UC_ARM_REG_XPSR, &xpsr));
    if (it_state_of(xpsr) != 0) {
        xpsr = with_it_state(xpsr, 0);
        must(uc_reg_write(uc, UC_ARM_REG_XPSR, &xpsr));
    }
}

/* In a page of Unicorn's that the MPU divides, each access to RAM is checked by a callback. Such a
 * page of flash allows what any part of it does. */
static bool translate(uc_engine *uc, uint64_t wide, uc_mem_type access, uc_tlb_entry *entry,
                      void *data)
{
    core *core = data;
    const uint32_t address = (uint32_t)wide;
    const uint32_t page = address - (address % UNICORN_PAGE);
    const uint32_t reading = access == UC_MEM_FETCH ? UC_PROT_EXEC : UC_PROT_READ;
    uint32_t somewhere = 0;
    uint32_t everywhere = UC_PROT_ALL;

    if (access != UC_MEM_FETCH) {
        forget_it_state(uc);
    }
    for (uint32_t offset = 0; offset < UNICORN_PAGE; offset += SMALLEST_REGION) {
        const uint32_t allowed = allowed_at(core->chip, page + offset);
        somewhere |= allowed;
        everywhere &= allowed;
    }
    if (!(somewhere & (access == UC_MEM_WRITE ? UC_PROT_WRITE : reading)) ||
        !find_page(core, address, access, entry)) {
        return false;
    }
    entry->perms &= somewhere;
    if (somewhere != everywhere && address - RAM < RAM_SIZE) {
        entry->paddr = RAM_BY_CALLBACK + address - RAM;
    }
    return true;
}

static uint8_t *checked_ram(chip *chip, uc_engine *uc, uint32_t offset, uint32_t access)
{
    if (!(allowed_at(chip, RAM + offset) & access)) {
        chip_end(chip, uc, FAULTED);
        return NULL;
    }
    return &chip->ram[offset];
}

static uint64_t on_read(uc_engine *uc, uint64_t offset, unsigned size, void *chip)
{
    const uint32_t address = PERIPHERALS + (uint32_t)offset;

    forget_it_state(uc);
    if (address - RAM_BY_CALLBACK < RAM_SIZE) {
        const uint8_t *bytes = checked_ram(chip, uc, address - RAM_BY_CALLBACK, UC_PROT_READ);
        uint64_t value = 0;
        if (bytes != NULL) {
            memcpy(&value, bytes, size);
        }
        return value;
    }
    return address - FLASH_BY_CALLBACK < FLASH_SIZE
               ? guarded_flash_read(chip, uc, address - FLASH_BY_CALLBACK, size)
               : peripheral_read(chip, address);
}

static void on_write(uc_engine *uc, uint64_t offset, unsigned size, uint64_t value, void *chip)
{
    const uint32_t address = PERIPHERALS + (uint32_t)offset;

    forget_it_state(uc);
    if (address - RAM_BY_CALLBACK < RAM_SIZE) {
        uint8_t *bytes = checked_ram(chip, uc, address - RAM_BY_CALLBACK, UC_PROT_WRITE);
        if (bytes != NULL) {
            memcpy(bytes, &value, size);
        }
    } else if (address - FLASH_BY_CALLBACK < FLASH_SIZE) {
        flash_write(chip, uc, address - FLASH_BY_CALLBACK, size, (uint32_t)value);
    } else {
        peripheral_write(chip, uc, address, (uint32_t)value);
    }
}

static uint64_t on_ficr_read(uc_engine *uc, uint64_t offset, unsigned size, void *chip)
{
    (void)uc;
    (void)size;
    return peripheral_read(chip, FICR + (uint32_t)offset);
}

static void on_block(uc_engine *uc, uint64_t address, uint32_t size, void *data)
{
    chip *chip = data;

    (void)address;
    chip->work += size;
    if (chip->work > chip->setup->work_limit) {
        chip_end(chip, uc, HUNG);
    }
}

void core_hook(core *core, int type, void *callback, void *data, uint32_t first, uint32_t last)
{
    uc_hook hook;
    must(uc_hook_add(core->uc, &hook, type, callback, data, first, last));
}

void core_open(core *core, chip *chip)
{
    *core = (typeof(*core)){.chip = chip};
    must(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &core->uc));
    uc_engine *uc = core->uc;
    must(uc_ctl_set_cpu_model(uc, UC_CPU_ARM_CORTEX_M4));
    must(uc_ctl_tlb_mode(uc, UC_TLB_VIRTUAL));
    must(uc_mem_map_ptr(uc, 0, FLASH_SIZE, UC_PROT_ALL, chip->flash));
    must(uc_mem_map_ptr(uc, RAM, RAM_SIZE, UC_PROT_READ | UC_PROT_WRITE, chip->ram));
    must(uc_mmio_map(uc, FICR, FICR_AND_UICR_SIZE, on_ficr_read, chip, NULL, NULL));
    must(uc_mmio_map(uc, PERIPHERALS, SYSTEM + SYSTEM_SIZE - PERIPHERALS, on_read, chip, on_write,
                     chip));
    core_hook(core, UC_HOOK_TLB_FILL, (void *)translate, core, 1, 0);
    core_hook(core, UC_HOOK_BLOCK, (void *)on_block, chip, 1, 0);
    exceptions_attach(core);
    must(uc_context_alloc(uc, &core->at_reset));
    must(uc_context_save(uc, core->at_reset));
}

void core_close(core *core)
{
    must(uc_context_free(core->at_reset));
    must(uc_close(core->uc));
}

static void point_at(void *values[REGISTER_COUNT], registers *cpu)
{
    for (size_t i = 0; i < 16; i++) {
        values[i] = &cpu->r[i];
    }
    values[16] = &cpu->xpsr;
    values[17] = &cpu->control;
    values[18] = &cpu->psp;
}

registers core_registers(const core *core)
{
    registers cpu = {0};
    void *values[REGISTER_COUNT];

    point_at(values, &cpu);
    must(uc_reg_read_batch(core->uc, register_ids, values, REGISTER_COUNT));
    return cpu;
}

void core_set_registers(core *core, const registers *cpu)
{
    registers copy = *cpu;
    void *values[REGISTER_COUNT];

    copy.r[15] |= 1u;
    point_at(values, &copy);
    must(uc_reg_write_batch(core->uc, register_ids, values, PLAIN_REGISTERS));
    /* From a hook, only this call makes the core go there. */
    must(uc_reg_write(core->uc, UC_ARM_REG_PC, &copy.r[15]));
}

static void run_until_stopped(core *core, const registers *from)
{
    chip *chip = core->chip;

    if (core->maps_stray_pages || chip->io.is_unprivileged ||
        memcmp(&core->mapped_under, &chip->io.mpu, sizeof(mpu)) != 0) {
        must(uc_ctl_flush_tlb(core->uc));
        core->maps_stray_pages = false;
    }
    must(uc_context_restore(core->uc, core->at_reset));
    must(uc_reg_write(core->uc, UC_ARM_REG_PSP, &from->psp));
    core_set_registers(core, from);
    must(uc_reg_write(core->uc, UC_ARM_REG_CONTROL, &from->control));
    chip->fetch_refused = false;
    /* A fault, a refused fetch and WFI all give the same error. */
    (void)uc_emu_start(core->uc, from->r[15] | 1u, NEVER, 0, 0);
    core->mapped_under = chip->io.mpu;
}

static ending ending_at(const chip *chip, const registers *cpu)
{
    const uint32_t pc = cpu->r[15];
    const bool is_memory = is_ram(pc) || (pc >= chip->setup->code_end && pc < FLASH_SIZE);

    if (chip->fetch_refused && is_memory && (cpu->xpsr & THUMB) &&
        (allowed_at(chip, pc) & UC_PROT_EXEC)) {
        return LEFT;
    }
    return pc - 2 < chip->setup->code_end && halfword_at(chip, pc - 2) == WFI ? HALTED : FAULTED;
}

/* Only the sandbox's faults go to their handler. For any other, that halts. */
void core_run(core *core, const registers *from)
{
    chip *chip = core->chip;
    registers cpu = *from;

    chip->cpu = (registers){0};
    for (;;) {
        run_until_stopped(core, &cpu);
        cpu = core_registers(core);
        if (chip->ending == RUNNING) {
            chip->cpu = cpu;
            chip->ending = ending_at(chip, &cpu);
        }
        if (chip->ending != FAULTED || chip->io.parked_msp == 0 ||
            !exception_enter(chip, &cpu, HARD_FAULT)) {
            return;
        }
        chip->cpu = (registers){0};
        chip->ending = RUNNING;
    }
}
