/* The nRF52840 around the core: memory, NVMC, ACL, UART and reset. native.py mirrors the structs.
 */
#ifndef GLITCH_CHIP_H
#define GLITCH_CHIP_H

#include "digest.h"
#include "mpu.h"

#include <unicorn/unicorn.h>

#define PAGE 0x1000u
#define FLASH_SIZE 0x100000u
#define FLASH_PAGES (FLASH_SIZE / PAGE)
#define RAM 0x20000000u
#define RAM_SIZE 0x40000u
#define RAM_PAGES (RAM_SIZE / PAGE)
#define ACL_REGIONS 8u
#define UART_ROOM 0x4000u
#define DEMCR_TRACE 0x01000000u

typedef enum {
    RUNNING,
    HALTED,
    FAULTED,
    RESET,
    HUNG,
    LEFT,     /* an instruction was fetched outside the bootloader */
    FORESEEN, /* the rest of the run is that of an earlier one */
} ending;

/* The part of a kernel between the making and the freeing of its frame. */
typedef struct {
    uint32_t start; /* 0: it has no shortcut */
    uint32_t end;
    uint32_t frame_size;
} kernel;

#define MOST_MILESTONES 8u

typedef struct {
    const uint8_t *flash;
    const uint8_t *ram;
    const uint8_t *secret_pieces; /* of eight bytes each */
    uint32_t secret_piece_count;
    uint32_t code_end;
    uint32_t secret;   /* its page */
    uint32_t used_ram; /* how much the bootloader has for itself */
    uint32_t arena;    /* where the sandbox's part of that begins */
    uint32_t sandbox_main;
    uint32_t hijacked;   /* bit n: pass n begins at `foreign` instead */
    uint32_t foreign;    /* a page of flash that unprivileged code may then run */
    uint32_t lock_fails; /* a register of ACL is spent from the start */
    kernel keccak, sha256;
    uint32_t frequent_point;              /* functions at which runs are compared; 0: none */
    uint32_t milestones[MOST_MILESTONES]; /* in these, a closed sandbox's arena is not in use */
    uint64_t work_limit;
} setup;

typedef struct {
    uint32_t r[16];
    uint32_t xpsr;
    uint32_t control;
    uint32_t psp; /* while it is not the stack in use */
    uint32_t padding;
} registers;

typedef struct {
    uint32_t acl[ACL_REGIONS][4]; /* address, size, permissions, and a bit for each one written */
    uint32_t nvmc_config;
    uint32_t vtor;
    uint32_t uart_ready;
    uint32_t demcr;
    uint32_t watchpoints;      /* a bit for each that is armed */
    uint32_t has_shown_secret; /* to the UART or a watchpoint */
    uint32_t parked_msp;       /* 0 unless the process stack is in use */
    uint32_t is_unprivileged;
    mpu mpu;
    digest flash_history; /* the sum of the pages' */
} peripherals;

typedef struct {
    uint8_t flash[FLASH_SIZE];
    uint8_t ram[RAM_SIZE];
    uint8_t uart[UART_ROOM];
    digest page_history[FLASH_PAGES]; /* of the writes to each page; zero if there were none */
    peripherals io;
    registers cpu;        /* once the run has ended */
    uint64_t stray_pages; /* of RAM beyond the bootloader's that may have been written */
    uint64_t work;        /* bytes of code executed */
    uint32_t ending;
    uint32_t uart_size;
    uint32_t passes; /* that the sandbox has begun */
    uint32_t sandbox_faults;
    bool fetch_refused;
    const setup *setup;
} chip;

/* One Unicorn engine on a chip's memory. Several may share a chip. */
typedef struct {
    uc_engine *uc;
    uc_context *at_reset;
    chip *chip;
    bool maps_stray_pages;
    mpu mapped_under; /* the setting for which its TLB holds */
} core;

/* Ends the process, with a message, if Unicorn refuses. */
void must(uc_err error);
void *allocate(size_t count, size_t size);

chip *chip_new(const setup *setup);
registers chip_reset_registers(const chip *chip);

/* Keeps only the flash. */
void chip_reset(chip *chip);
bool chip_is_defaced(const chip *chip);

/* Both were made from one setup. */
void chip_copy(chip *to, const chip *from);

/* The first ending stands. */
void chip_end(chip *chip, uc_engine *uc, ending ending);

/* Everything that the rest of a run depends on, or with no `cpu`, all that outlasts a reset. It
 * leaves out the log, and what lies below a stack's pointer. */
digest chip_digest(const chip *chip, const registers *cpu, bool with_idle_arena);

void core_open(core *core, chip *chip);
void core_close(core *core);
void core_hook(core *core, int type, void *callback, void *data, uint32_t first, uint32_t last);
registers core_registers(const core *core);

/* All but CONTROL and PSP. */
void core_set_registers(core *core, const registers *cpu);

/* Runs until the chip has an ending. */
void core_run(core *core, const registers *from);

/* Before a callback for a load or a store, Unicorn puts that instruction's IT state into xPSR, and
 * never takes it out. The next block would then begin with instructions that are conditional. */
void forget_it_state(uc_engine *uc);

#endif
