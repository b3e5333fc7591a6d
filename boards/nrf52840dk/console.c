/* UART0 without EasyDMA, polled: 115200 baud, 8N1, no flow control. */
#include "nrf52840.h"
#include "pqb/port.h"

void pqb_console_open(void)
{
    /* The line idles high. */
    P0_OUT |= 1u << CONSOLE_TX_PIN;
    P0_PIN_CNF(CONSOLE_TX_PIN) = PIN_OUTPUT;
    P0_PIN_CNF(CONSOLE_RX_PIN) = PIN_INPUT_PULLED_UP;

    UART_PSEL_TXD = CONSOLE_TX_PIN;
    UART_PSEL_RXD = CONSOLE_RX_PIN;
    UART_BAUDRATE = UART_BAUD_115200;
    UART_ENABLE = UART_ENABLED;
    UART_TASKS_STARTTX = 1;
    UART_TASKS_STARTRX = 1;
}

void pqb_console_close(void)
{
    UART_TASKS_STOPRX = 1;
    UART_TASKS_STOPTX = 1;
    UART_EVENTS_RXDRDY = 0;
    UART_ENABLE = 0;
    UART_BAUDRATE = UART_BAUD_AT_RESET;
    UART_PSEL_TXD = UART_PIN_DISCONNECTED;
    UART_PSEL_RXD = UART_PIN_DISCONNECTED;

    P0_PIN_CNF(CONSOLE_TX_PIN) = PIN_AT_RESET;
    P0_PIN_CNF(CONSOLE_RX_PIN) = PIN_AT_RESET;
    P0_OUT = 0;
}

/* Returns once the byte has been sent, so that a reset or the hand-over cuts nothing off. */
__attribute__((noinline)) void pqb_port_console_put(uint8_t byte)
{
    UART_TXD = byte;
    while (UART_EVENTS_TXDRDY == 0) {
    }
    UART_EVENTS_TXDRDY = 0;
}

bool pqb_port_console_get(uint8_t *byte)
{
    if (UART_EVENTS_RXDRDY == 0) {
        return false;
    }
    /* In this order, because reading RXD raises the event again if another byte waits. */
    UART_EVENTS_RXDRDY = 0;
    *byte = (uint8_t)UART_RXD;
    return true;
}
