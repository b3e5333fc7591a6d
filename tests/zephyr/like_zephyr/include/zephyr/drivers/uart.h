#ifndef LIKE_ZEPHYR_UART_H
#define LIKE_ZEPHYR_UART_H

#include <zephyr/device.h>

void uart_poll_out(const struct device *device, unsigned char byte);

#endif
