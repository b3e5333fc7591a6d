/* The coprocessor as docs/boards/fpga-soc.md describes it. Variant 1 has no Keccak, and 2 has. 3
 * and 4 are the same with the queue. Faults: `busy` for ever, `bus-error`, `vanish` from the bus,
 * `wrong` rows, and `slow`, which takes half a time-out for each command. */
#include "../support/accelerator/plain_arithmetic.h"
#include "model.h"

#include <stdint.h>

/* The driver calls this before each access, and it carries out the access before. */
static uintptr_t access_registers(void);
#define PQB_FPGA_BASE access_registers()

#include "../../verifier/drivers/fpga.c" // NOLINT(bugprone-suspicious-include)

#define BUS_ERROR 4u
#define POLLS_OF_A_COMMAND 3u
#define HAS_KECCAK (model_variant == 2 || model_variant == 4)
#define HAS_QUEUE (model_variant > 2)

typedef struct {
    uint32_t command;
    uint8_t *operand;
    size_t length;
} request;

static pqb_fpga_registers registers;
static request queue[FPGA_QUEUE_SIZE];
static polynomial work, factors[8];
static pqb_shake sponge;
static uint32_t errors, busy_for, matrix_columns, entries_sampled, oldest, waiting;
static bool is_at_rest = true;

static void read_operand(polynomial out, const request *asked)
{
    static const size_t widths[] = {32, 10, 18, 20, 0, 0, 8};
    const uint32_t format = asked->command & 0x70;

    model_require(HAS_QUEUE || format <= FPGA_Z20, "the last formats come with the queue");
    if (format == FPGA_CANDIDATES || format == FPGA_LANES) {
        model_require(accept_candidates(out, asked->operand, asked->length, format == FPGA_LANES),
                      "there are enough candidates");
    } else {
        unpack(out, asked->operand, widths[format >> 4]);
    }
}

static void sample_entry(polynomial out)
{
    model_require(matrix_columns != 0, "ADD_MATRIX needs the sampler");
    const uint8_t place[] = {(uint8_t)(entries_sampled % matrix_columns),
                             (uint8_t)(entries_sampled / matrix_columns)};
    uint8_t candidates[PQB_CANDIDATES_SIZE];
    pqb_shake stream = sponge;

    entries_sampled++;
    pqb_shake_absorb(&stream, place, sizeof place);
    pqb_shake_finish(&stream, PQB_SHAKE_SUFFIX);
    pqb_shake_squeeze(&stream, candidates, sizeof candidates);
    (void)accept_candidates(out, candidates, sizeof candidates, false);
}

static void run_on_sponge(uint32_t operation, uint32_t argument, const request *asked)
{
    model_require(HAS_KECCAK, "only a device with Keccak hashes");
    if (operation == FPGA_BEGIN) {
        pqb_shake_init(&sponge, argument);
        matrix_columns = 0;
    } else if (operation == FPGA_ABSORB) {
        pqb_shake_absorb(&sponge, asked->operand, asked->length);
    } else if (operation == FPGA_FINISH) {
        pqb_shake_finish(&sponge, (uint8_t)argument);
    } else if (operation == FPGA_SQUEEZE) {
        pqb_shake_squeeze(&sponge, asked->operand, asked->length);
    } else {
        model_require(operation == FPGA_EXPAND && sponge.position == 32, "EXPAND follows a seed");
        matrix_columns = argument + 1;
        entries_sampled = 0;
    }
}

static void store(uint32_t operation, uint32_t argument, uint8_t *out)
{
    const int64_t error = model_suffers("wrong") ? PQB_Q / 2 : 0;
    polynomial w;

    for (size_t i = 0; i < PQB_N; i++) {
        w[i] = (work[i] + PQB_Q + error) % PQB_Q;
        if (operation == FPGA_STORE) {
            ((int32_t *)out)[i] = (int32_t)w[i];
        }
    }
    if (operation != FPGA_STORE) {
        model_require(HAS_QUEUE, "rounding comes with the queue");
        decompose(out, w, argument, operation == FPGA_STORE_SIGNS);
    }
}

static void run_on_factor(uint32_t operation, polynomial factor, const request *asked)
{
    polynomial other = {0};

    if (operation == FPGA_KEEP) {
        memcpy(factor, work, sizeof work);
        return;
    }
    if (operation == FPGA_MULTIPLY) {
        memcpy(other, work, sizeof work);
        memset(work, 0, sizeof work);
    } else if (operation == FPGA_ADD_MATRIX) {
        sample_entry(other);
    } else {
        read_operand(other, asked);
    }
    add_product(work, other, factor);
}

static void execute(const request *asked)
{
    const uint32_t operation = asked->command & 0xf;
    const uint32_t argument = asked->command >> 8;

    model_count_operation();
    busy_for = model_suffers("slow") ? MAX_POLLS / 2 : POLLS_OF_A_COMMAND;
    if (model_suffers("bus-error")) {
        errors = BUS_ERROR;
        waiting = 0;
    } else if (model_suffers("vanish")) {
        busy_for = waiting = 0;
    } else if (operation == FPGA_STORE || operation >= FPGA_STORE_HIGH) {
        store(operation, argument, asked->operand);
    } else if (operation >= FPGA_BEGIN) {
        run_on_sponge(operation, argument, asked);
    } else if (operation == FPGA_NTT || operation == FPGA_INVERSE) {
        transform(work, operation == FPGA_INVERSE);
    } else if (operation == FPGA_LOAD) {
        read_operand(work, asked);
    } else {
        run_on_factor(operation, factors[argument], asked);
    }
}

static void accept(uint32_t command)
{
    model_require(waiting < FPGA_QUEUE_SIZE, "the queue has room");
    is_at_rest = false;
    if (errors == 0 && !model_suffers("vanish")) {
        queue[(oldest + waiting++) % FPGA_QUEUE_SIZE] =
            (request){command, (uint8_t *)(uintptr_t)registers.address, registers.length};
    }
}

static uintptr_t access_registers(void)
{
    static uint32_t shown, reads;

    if (registers.control == FPGA_ABORT) {
        model_count_operation();
        errors = matrix_columns = waiting = 0;
        busy_for = POLLS_OF_A_COMMAND;
        is_at_rest = true;
    } else if (registers.command != 0) {
        model_require(errors == 0 && busy_for == 0, "no command while busy or after an error");
        accept(registers.command);
    } else if (registers.queue != shown) {
        model_require(HAS_QUEUE, "only a device with a queue has its register");
        model_require(reads < MAX_POLLS || !model_suffers("busy"), "no command after a time-out");
        accept(registers.queue);
        reads = 0;
    } else {
        busy_for -= busy_for > 0;
        reads++;
    }
    if (busy_for == 0 && waiting > 0 && !model_suffers("busy")) {
        waiting--;
        execute(&queue[oldest++ % FPGA_QUEUE_SIZE]);
    }
    const bool answers = model_variant != 0 && !model_suffers("vanish");
    registers.control = registers.command = 0;
    registers.id = answers ? FPGA_IDENTITY : 0;
    registers.features = answers ? HAS_KECCAK | (HAS_QUEUE ? FPGA_HAS_QUEUE : 0) : 0;
    registers.status = answers ? errors | (busy_for > 0 || model_suffers("busy")) : 0;
    /* A write shows as a change. So the count is there only when a wait has lasted. */
    registers.queue = shown = reads >= MAX_POLLS - 1 ? waiting : 0;
    return (uintptr_t)&registers;
}

bool model_is_idle(void)
{
    return is_at_rest;
}
