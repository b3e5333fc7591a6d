#include "log.h"

void pqb_log(const char *format, ...)
{
    (void)format;
}

char *pqb_log_digits(pqb_digits digits, const uint32_t *number)
{
    (void)number;
    digits[0] = '\0';
    return digits;
}
