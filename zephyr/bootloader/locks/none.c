/* For a chip that has no hook. The build has left the secret and the proof out. */
#include "hooks.h"
#include "log.h"
#include "pqb/port.h"

void pqb_port_init(void)
{
    pqb_log("WARNING: nothing is locked; an application can rewrite the bootloader and its keys");
    pqb_check_flash_driver();
}

bool pqb_port_lock(void)
{
    return true;
}

_Noreturn void pqb_port_start(uint32_t body)
{
    pqb_leave_zephyr();
    pqb_hand_over(body);
}
