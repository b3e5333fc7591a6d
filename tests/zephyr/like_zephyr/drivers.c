/* What port.c and the locks call, over a port's console. */
#include "cortex_m.h"

#include <string.h>
#include <zephyr/drivers/hwinfo.h>
#include <zephyr/drivers/uart.h>
#include <zephyr/kernel.h>
#include <zephyr/sys/reboot.h>

#define SCB_AIRCR PQB_REGISTER(0xe000ed0cu)
#define RESET_REQUEST 0x05fa0004u

void uart_open(void);
void uart_close(void);
void uart_put(uint8_t byte);

void SystemInit(void)
{
    uart_open();
}

bool device_is_ready(const struct device *device)
{
    (void)device;
    return true;
}

void uart_poll_out(const struct device *device, unsigned char byte)
{
    (void)device;
    uart_put(byte);
}

int hwinfo_get_device_id(uint8_t *id, size_t size)
{
    memset(id, 0x5a, size);
    return (int)size;
}

/* The ports' vector table has that handler already. */
void z_arm_nmi_set_handler(void (*handler)(void))
{
    (void)handler;
}

_Noreturn void sys_reboot(int kind)
{
    (void)kind;
    for (;;) {
        SCB_AIRCR = RESET_REQUEST;
    }
}

void pqb_check_flash_driver(void)
{
}

void pqb_leave_zephyr(void)
{
    uart_close();
}
