/* What the FPGA has no use for. */
#include "pqb/port.h"

#include <string.h>

/* Nothing here starts its watchdogs. */
void pqb_port_watchdog_feed(void)
{
}

/* It has no serial number. */
void pqb_port_unique_id(uint8_t id[PQB_UNIQUE_ID_SIZE])
{
    memset(id, 0, PQB_UNIQUE_ID_SIZE);
}
