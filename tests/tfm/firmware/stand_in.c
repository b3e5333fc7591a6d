/* A secure image that asks of its bootloader what TF-M 2.2.2 does on the AN521, and stops where
 * that was seen to stop. It takes nothing from the port. Each letter on the UART is a command. */
#include "cortex_m.h"
#include "pqb/port.h"

#include <string.h>

#define SHARED_DATA ((const uint8_t *)0x38000000u)
#define PRIMARY(image) (0x10080000u + (image) * SLOT_SIZE)
#define SECONDARY(image) (PRIMARY(image) + 2 * SLOT_SIZE)
#define SLOT_SIZE 0x80000u
#define IMAGE_OK(slot) (*(volatile uint8_t *)((slot) + SLOT_SIZE - 24))
#define MAGIC(slot) ((uint8_t *)((slot) + SLOT_SIZE - 16))
#define MPC(offset) PQB_REGISTER(0x58007000u + (offset))
#define UART(offset) PQB_REGISTER(0x50200000u + (offset))

/* For an entry with each image's version, and no more. */
#define ROOM_FOR_VERSIONS (2 * (4 + 8))

static void print(const char *text)
{
    for (; *text != '\0'; text++) {
        while (UART(4) & 1) {
        }
        UART(0) = (uint8_t)*text;
    }
}

static void print_hex(const uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at < size; at++) {
        static const char digits[] = "0123456789abcdef";
        print((const char[]){digits[bytes[at] >> 4], digits[bytes[at] & 15], '\0'});
    }
    print("\n");
}

static _Noreturn void panic(const char *line)
{
    print(line);
    pqb_port_halt();
}

void pqb_fault_handler(void)
{
    panic("tfm: panic: fault\n");
}

/* Image 1 and both update slots become non-secure, if the MPC lets them. */
static void set_up_mpc(void)
{
    const uint32_t size = 32u << MPC(0x14);

    for (uint32_t at = PRIMARY(1); at < SECONDARY(1) + SLOT_SIZE; at += size) {
        const uint32_t block = (at - 0x10000000u) / size;
        MPC(0x18) = block / 32;
        const uint32_t word = MPC(0x1c);
        MPC(0x18) = block / 32;
        MPC(0x1c) = word | 1u << block % 32;
    }
    MPC(0) |= 0x80000010u;
    pqb_barrier();
}

static void read_shared_data(void)
{
    uint16_t head[2];
    size_t versions = 0;

    memcpy(head, SHARED_DATA, sizeof head);
    if (head[0] != 0x2016) {
        panic("tfm: panic: no shared data\n");
    }
    const uint8_t *const end = SHARED_DATA + head[1];
    for (const uint8_t *at = SHARED_DATA + 4; at < end; at += 4 + head[1]) {
        memcpy(head, at, sizeof head);
        versions += head[0] >> 12 == 2 ? 4u + head[1] : 0;
        if (versions > ROOM_FOR_VERSIONS) {
            panic("tfm: panic: too much for the update service\n");
        }
        print(head[0] >> 12 == 2 ? "tfm: version " : "tfm: record ");
        print(head[0] >> 6 & 0x3f ? "1 " : "0 ");
        print_hex(at + 4, head[1]);
    }
}

static void obey(char command, uint32_t image)
{
    static const uint32_t magic[] = {0xf395c277, 0x7fefd260, 0x0f505235, 0x8079b62c};

    if (command == 'q') {
        print(IMAGE_OK(PRIMARY(image)) == 1 ? "tfm: state READY\n" : "tfm: state TRIAL\n");
    } else if (command == 'i') {
        memcpy(MAGIC(SECONDARY(image)), magic, sizeof magic);
    } else if (command == 'a' && memcmp(MAGIC(PRIMARY(image)), magic, sizeof magic) == 0) {
        IMAGE_OK(PRIMARY(image)) = 1;
    }
}

int main(void)
{
    UART(0x10) = 217;
    UART(8) = 3;
    set_up_mpc();
    (void)IMAGE_OK(PRIMARY(1)); /* as psa_fwu_query() does, through the secure address */
    read_shared_data();
    for (char command = 'q'; command != 'r'; command = (char)UART(0)) {
        obey(command, 0);
        obey(command, 1);
        print("tfm: waiting\n");
        while ((UART(4) & 2) == 0) {
        }
    }
    pqb_port_reset();
}
