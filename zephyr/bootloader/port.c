/* The console, chip id, watchdog and reset, over Zephyr's drivers. */
#include "pqb/port.h"

#include "hooks.h"

#include <string.h>
#include <zephyr/device.h>
#include <zephyr/drivers/hwinfo.h>
#include <zephyr/drivers/uart.h>
#include <zephyr/drivers/watchdog.h>
#include <zephyr/sys/reboot.h>

BUILD_ASSERT(!IS_ENABLED(CONFIG_SMP), "another core would run on after the hand-over");

#ifdef CONFIG_PQBOOT_LOG
void pqb_port_console_put(uint8_t byte)
{
    const struct device *console = DEVICE_DT_GET(DT_CHOSEN(zephyr_console));

    if (device_is_ready(console)) {
        uart_poll_out(console, byte);
    }
}
#endif

#ifdef CONFIG_HWINFO
/* The id only binds the secret to its chip, so a chip that gives none still boots. */
void pqb_port_unique_id(uint8_t id[PQB_UNIQUE_ID_SIZE])
{
    memset(id, 0, PQB_UNIQUE_ID_SIZE);
    (void)hwinfo_get_device_id(id, PQB_UNIQUE_ID_SIZE);
}
#endif

#ifdef CONFIG_WATCHDOG
static const struct device *const watchdog = DEVICE_DT_GET(DT_ALIAS(watchdog0));

bool pqb_port_watchdog_start(uint32_t milliseconds)
{
    const struct wdt_timeout_cfg timeout = {
        .window.max = milliseconds,
        .flags = WDT_FLAG_RESET_SOC,
    };

    return device_is_ready(watchdog) && wdt_install_timeout(watchdog, &timeout) >= 0 &&
           wdt_setup(watchdog, 0) == 0;
}
#endif

static void feed_by_driver(void)
{
#ifdef CONFIG_WATCHDOG
    if (device_is_ready(watchdog)) {
        (void)wdt_feed(watchdog, 0);
    }
#endif
}

/* A family has its own if its watchdog can be running without Zephyr's driver knowing. */
void pqb_port_watchdog_feed(void) __attribute__((weak, alias("feed_by_driver")));

static void do_nothing(void)
{
}

void pqb_soc_before_changing_flash(void) __attribute__((weak, alias("do_nothing")));
void pqb_soc_after_changing_flash(void) __attribute__((weak, alias("do_nothing")));
void pqb_soc_before_erasing(void) __attribute__((weak, alias("do_nothing")));
void pqb_soc_after_erasing(void) __attribute__((weak, alias("do_nothing")));
void pqb_soc_leave(void) __attribute__((weak, alias("do_nothing")));

_Noreturn void pqb_port_reset(void)
{
    sys_reboot(SYS_REBOOT_COLD);
}
