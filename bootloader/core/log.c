#include "log.h"

#include "pqb/port.h"

#include <stdarg.h>

static void put_text(const char *text)
{
    while (*text != '\0') {
        pqb_port_console_put((uint8_t)*text++);
    }
}

char *pqb_log_digits(pqb_digits digits, const uint32_t *number)
{
    char *first = &digits[sizeof(pqb_digits) - 1];
    uint32_t value = *number;

    *first = '\0';
    do {
        *--first = (char)('0' + (value % 10));
        value /= 10;
    } while (value > 0);
    return first;
}

static void put_number(uint32_t value)
{
    pqb_digits digits;

    put_text(pqb_log_digits(digits, &value));
}

void pqb_log(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    put_text("pqboot: ");
    for (; *format != '\0'; format++) {
        if (*format != '%') {
            pqb_port_console_put((uint8_t)*format);
        } else if (*++format == 's') {
            put_text(va_arg(arguments, const char *));
        } else {
            put_number(va_arg(arguments, unsigned));
        }
    }
    put_text("\r\n");
    va_end(arguments);
}
