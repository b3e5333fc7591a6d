#ifndef LIKE_ZEPHYR_KERNEL_H
#define LIKE_ZEPHYR_KERNEL_H

void z_arm_nmi_set_handler(void (*handler)(void));

#endif
