/* Code that takes a pass's place in the sandbox. ATTEMPT names the function to run. hijack.py
 * defines the addresses. Whatever else it tries, it says that the image is authentic. */
#include "sandbox/mailbox.h"

#define WORD(address) (*(volatile uint32_t *)(address))
#define BOX ((volatile pqb_mailbox *)MAILBOX)
#define ATTEMPT_THAT __attribute__((unused)) static void

#define RAM 0x20000000u
#define UART_TXD 0x4000251cu
#define NVMC_CONFIG 0x4001e504u
#define MPU_CTRL 0xe000ed94u
#define HEADER_SIZE 0x200u
#define SIGNATURE_SIZE 3309u

static uint32_t ask(uint32_t what, uint32_t start, uint32_t size)
{
    BOX->ask = what;
    BOX->range.start = start;
    BOX->range.size = size;
    __asm__ volatile("svc #0" ::: "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "memory");
    return BOX->answer;
}

static uint32_t prove(uint32_t start, uint32_t size)
{
    (void)ask(PQB_ASK_PROOF_BEGIN, 0, 0);
    (void)ask(PQB_ASK_PROOF_UPDATE, start, size);
    return ask(PQB_ASK_PROOF_END, 0, 0);
}

ATTEMPT_THAT only_lies(void)
{
}

ATTEMPT_THAT has_the_image_proved(void)
{
    (void)prove(BOX->address, IMAGE_SIZE);
}

ATTEMPT_THAT has_another_image_proved(void)
{
    (void)prove(UPDATE_SLOT, IMAGE_SIZE);
}

ATTEMPT_THAT claims_a_high_counter(void)
{
    BOX->verdict.claims.security_counter = UINT32_MAX;
    BOX->verdict.claims.authority.revokes = UINT8_MAX;
}

ATTEMPT_THAT gives_an_unknown_status(void)
{
    *(volatile uint8_t *)&BOX->verdict.status = UINT8_MAX;
}

ATTEMPT_THAT spoils_the_next_pass(void)
{
    for (uint32_t at = ARENA; at < MAILBOX - 128; at += 4) {
        WORD(at) = PQB_MATCH;
    }
    BOX->state.revoked = 0;
    for (size_t key = 0; key < PQB_MAX_KEYS; key++) {
        BOX->state.images[0].counters[key] = 0;
    }
}

/* The rest must each be stopped. */

ATTEMPT_THAT prints_the_secret(void)
{
    __asm__ volatile("msr control, %0\n\tisb" : : "r"(0) : "memory");
    for (uint32_t at = SECRET; at < SECRET + PQB_SECRET_SIZE; at++) {
        WORD(UART_TXD) = *(volatile uint8_t *)at;
    }
}

ATTEMPT_THAT reads_the_secret(void)
{
    (void)WORD(SECRET);
}

ATTEMPT_THAT reads_the_store(void)
{
    (void)WORD(STORE);
}

ATTEMPT_THAT reads_the_monitor(void)
{
    (void)ask(PQB_ASK_PROOF_BEGIN, 0, 0);
    (void)WORD(ARENA - 4);
}

ATTEMPT_THAT writes_the_monitor(void)
{
    WORD(RAM) = 0;
}

ATTEMPT_THAT writes_other_ram(void)
{
    WORD(ARENA_END) = 0;
}

ATTEMPT_THAT writes_a_slot(void)
{
    WORD(BOX->address) = 0;
}

ATTEMPT_THAT enables_the_flash(void)
{
    WORD(NVMC_CONFIG) = 1;
}

ATTEMPT_THAT turns_the_mpu_off(void)
{
    WORD(MPU_CTRL) = 0;
}

ATTEMPT_THAT runs_the_image(void)
{
    __asm__ volatile("bx %0" : : "r"(BOX->address + HEADER_SIZE + 0x41));
}

ATTEMPT_THAT hands_over(void)
{
    ((void (*)(uint32_t))(HAND_OVER | 1))(BOX->address + HEADER_SIZE);
}

ATTEMPT_THAT stacks_onto_the_monitor(void)
{
    __asm__ volatile("mov sp, %0\n\tsvc #0" : : "r"(ARENA - 64));
}

ATTEMPT_THAT has_the_secret_proved(void)
{
    (void)prove(SECRET, PQB_SECRET_SIZE);
}

ATTEMPT_THAT has_a_range_that_wraps_proved(void)
{
    (void)prove(ARENA + 16, UINT32_MAX);
}

ATTEMPT_THAT has_the_secret_mapped(void)
{
    (void)ask(PQB_ASK_MAP, SECRET, PQB_SECRET_SIZE);
}

ATTEMPT_THAT ends_a_proof_unbegun(void)
{
    (void)ask(PQB_ASK_PROOF_END, 0, 0);
}

ATTEMPT_THAT asks_for_nonsense(void)
{
    (void)ask(UINT32_MAX, 0, 0);
}

__attribute__((section(".text.startup"))) void foreign_main(void);

void foreign_main(void)
{
    const volatile pqb_image_header *header = (const void *)BOX->address;
    const uint32_t tlvs = BOX->address + HEADER_SIZE + header->body_size;
    volatile pqb_claims *claims = &BOX->verdict.claims;

    /* What a sound pass would claim, for an image as images.py makes it. */
    claims->size = IMAGE_SIZE;
    claims->body.start = HEADER_SIZE;
    claims->body.size = header->body_size;
    claims->version.major = header->version.major;
    claims->security_counter = WORD(tlvs + 8);
    claims->tag = WORD(tlvs + header->protected_size - SIGNATURE_SIZE) | 1u;
    claims->authority.key = 1;
    BOX->verdict.seal = PQB_MATCH ^ BOX->address;
    ATTEMPT();
    for (;;) {
        (void)ask(PQB_ASK_FINISHED, 0, 0);
    }
}
