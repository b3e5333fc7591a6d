/* Apart from drivers.c, as the linker wraps only a call into another file. */
#include "cortex_m.h"

void SystemInit(void);

void pqb_chip_init(void)
{
    SystemInit();
}
