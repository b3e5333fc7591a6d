/* For a file that adds commands to the simulator. */
#ifndef SIMULATOR_H
#define SIMULATOR_H

#include "pqb/boot.h"
#include "pqb/image.h"
#include "pqb/layout.h"

#include <stdbool.h>
#include <stdint.h>

/* False if there is no such command. The simulator's own definition knows none. */
bool sim_run_extra_command(const char *name);

/* The command's next argument. Hexadecimal is decoded in place, and lasts until the line ends. */
char *sim_word(void);
uint32_t sim_number(void);
pqb_bytes sim_hex(void);

/* On the heap, where it lasts, and where the sanitizer sees a read past its end. */
pqb_bytes sim_hex_copy(void);

_Noreturn void sim_die(const char *why);

/* A reset, and then pqb_boot(). */
pqb_boot_result sim_boot(void);
uint32_t sim_started_body(void);

typedef struct {
    uint32_t counters[PQB_MAX_IMAGES];
    uint32_t revoked; /* bit k: key k of the policy */
} sim_floors;

/* As the store has them. No failure strikes while it is read. */
sim_floors sim_read_floors(void);

#endif
