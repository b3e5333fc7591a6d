#ifndef LIKE_ZEPHYR_WATCHDOG_H
#define LIKE_ZEPHYR_WATCHDOG_H

#include <stdint.h>
#include <zephyr/device.h>

#define WDT_FLAG_RESET_SOC 2

struct wdt_timeout_cfg {
    struct {
        uint32_t max;
    } window;
    uint8_t flags;
};

int wdt_install_timeout(const struct device *device, const struct wdt_timeout_cfg *timeout);
int wdt_setup(const struct device *device, uint8_t options);
int wdt_feed(const struct device *device, int channel);

#endif
