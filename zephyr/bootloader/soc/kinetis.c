#include "hooks.h"

#include <soc.h>

void pqb_soc_leave(void)
{
#ifdef SYSMPU
    /* Zephyr turns it off. After a reset it is on, with one region that covers everything. */
    SYSMPU->CESR = SYSMPU_CESR_VLD_MASK;
#endif
}
