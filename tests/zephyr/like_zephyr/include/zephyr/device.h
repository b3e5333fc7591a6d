#ifndef LIKE_ZEPHYR_DEVICE_H
#define LIKE_ZEPHYR_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <zephyr/devicetree.h>

#define DEVICE_DT_GET(node) NULL

struct device;

bool device_is_ready(const struct device *device);

#endif
