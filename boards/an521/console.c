/* UART0, polled, for either world. */
#include "an521.h"
#include "pqb/port.h"

/* An application gives it to the non-secure world, and then has no other way to it. */
#define UART0 (0x40200000u + (PQB_BOOTLOADER ? SECURE_ALIAS : 0))
#define UART_DATA PQB_REGISTER(UART0)
#define UART_STATE PQB_REGISTER(UART0 + 0x4u)
#define UART_CTRL PQB_REGISTER(UART0 + 0x8u)
#define UART_BAUDDIV PQB_REGISTER(UART0 + 0x10u)
#define TRANSMIT 0x1u /* in STATE, that buffer is full; in CTRL, it is enabled */
#define RECEIVE 0x2u

#define DIVIDER (25000000u / 115200u)
#define CYCLES_OF_A_BYTE (10 * DIVIDER)

/* Far longer than a byte takes. The non-secure world can stop the UART, and must not be able to
 * hang the secure one with it. */
#define POLL_LIMIT 100000u

void pqb_console_open(void)
{
    UART_BAUDDIV = DIVIDER;
    UART_CTRL = TRANSMIT | RECEIVE;
}

/* No flag tells when the last byte has left the shift register. */
void pqb_console_close(void)
{
    for (volatile uint32_t wait = 0; wait < CYCLES_OF_A_BYTE; wait++) {
    }
    UART_CTRL = 0;
    UART_BAUDDIV = 0;
}

void pqb_port_console_put(uint8_t byte)
{
    UART_DATA = byte;
    for (uint32_t poll = 0; poll < POLL_LIMIT && (UART_STATE & TRANSMIT) != 0; poll++) {
    }
}

bool pqb_port_console_get(uint8_t *byte)
{
    if ((UART_STATE & RECEIVE) == 0) {
        return false;
    }
    *byte = (uint8_t)UART_DATA;
    return true;
}
