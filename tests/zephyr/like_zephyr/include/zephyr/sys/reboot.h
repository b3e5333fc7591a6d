#ifndef LIKE_ZEPHYR_REBOOT_H
#define LIKE_ZEPHYR_REBOOT_H

#define SYS_REBOOT_COLD 1

_Noreturn void sys_reboot(int kind);

#endif
