/* The port of pqb/sandbox.h as a second stack. Nothing confines it: this tests the monitor alone.
 *
 * Each pass begins with the requests in $SANDBOX_ASKS, as a hijacked one might. A request is four
 * numbers: what is asked, the range, and the place to read to. A number after `s` counts from the
 * arena's start, and one after `e` back from its end. With $SANDBOX_NEVER_FINISHES, a pass ends in
 * a request for nothing. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl*): for mmap's flags

#include "../support/boot/simulator.h"
#include "sandbox/inside.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

/* The slots must lie here, as the monitor reads them at their own addresses. */
#define MIRROR_START 0x10000u
#define MIRROR_SIZE 0x40000u

extern char pqb_arena_start[];
extern char pqb_arena_end[];

PQB_IN_ARENA static _Alignas(16) uint8_t stack[1 << 17];
static ucontext_t monitor, sandbox;
static bool is_inside;

static uint32_t take_number(char **text)
{
    *text += strspn(*text, " ");
    const char base = **text;
    *text += base == 's' || base == 'e';
    const uint32_t number = (uint32_t)strtoul(*text, text, 10);

    if (base == 'e') {
        return (uint32_t)(uintptr_t)pqb_arena_end - number;
    }
    return base == 's' ? (uint32_t)(uintptr_t)pqb_arena_start + number : number;
}

static void run_pass(void)
{
    for (char *asks = getenv("SANDBOX_ASKS"); asks != NULL && *asks != '\0';) {
        const pqb_ask ask = (pqb_ask)take_number(&asks);
        const uint32_t start = take_number(&asks);
        const uint32_t size = take_number(&asks);
        pqb_sandbox_mailbox.answer = take_number(&asks);
        (void)pqb_ask_monitor(ask, start, size);
    }
    pqb_sandbox_main();
}

bool pqb_port_sandbox_open(void)
{
    pqb_port_sandbox_close();
    if (getcontext(&sandbox) != 0) {
        return false;
    }
    sandbox.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&sandbox, run_pass, 0);
    return true;
}

bool pqb_port_sandbox_switch(void)
{
    if (pqb_sandbox_mailbox.ask == PQB_ASK_FINISHED && getenv("SANDBOX_NEVER_FINISHES") != NULL) {
        pqb_sandbox_mailbox.ask = 0;
    }
    is_inside = !is_inside;
    return (is_inside ? swapcontext(&monitor, &sandbox) : swapcontext(&sandbox, &monitor)) == 0;
}

void pqb_port_sandbox_close(void)
{
    memset(pqb_arena_start, 0, (uintptr_t)pqb_arena_end - (uintptr_t)pqb_arena_start);
}

bool pqb_port_is_in_sandbox(void)
{
    return is_inside;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(pqb_port_flash_map) __real_pqb_port_flash_map, __wrap_pqb_port_flash_map;

const uint8_t *__wrap_pqb_port_flash_map(uint32_t address, size_t size)
{
    static void *mirror;
    const uint8_t *bytes = __real_pqb_port_flash_map(address, size);

    if (mirror == NULL) {
        mirror = mmap((void *)MIRROR_START, MIRROR_SIZE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    }
    if (mirror == MAP_FAILED || address - MIRROR_START > MIRROR_SIZE - size) {
        sim_die("that flash has no mirror at its own address");
    }
    return bytes != NULL ? memcpy((void *)(uintptr_t)address, bytes, size) : NULL;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
