/* For code in the sandbox: what only the monitor can do. */
#ifndef PQB_INSIDE_H
#define PQB_INSIDE_H

#include "mailbox.h"

uint32_t pqb_ask_monitor(pqb_ask ask, uintptr_t start, size_t size);

#endif
