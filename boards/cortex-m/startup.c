/* The vector table and C's start-up, for the bootloader and for the sample applications. */
#include "cortex_m.h"
#include "pqb/recovery.h"
#include "pqb/sandbox.h"

#include <string.h>

extern char pqb_stack_top[];
extern char pqb_data_start[];
extern const char pqb_data_image[];
extern const char pqb_data_size[];
extern char pqb_bss_start[];
extern const char pqb_bss_size[];

static void init_nothing(void)
{
}

void pqb_chip_init(void) __attribute__((weak, alias("init_nothing")));
void pqb_early_init(void) __attribute__((weak, alias("init_nothing")));

_Noreturn void pqb_reset_handler(void)
{
#if defined(PQB_IN_RECOVERY) && defined(PQB_RECOVERY_REQUEST)
    const bool recovery_is_asked = pqb_recovery_take_request();
#endif
    pqb_chip_init();
    pqb_early_init();
    memcpy(pqb_data_start, pqb_data_image, PQB_LINKER_VALUE(pqb_data_size));
    memset(pqb_bss_start, 0, PQB_LINKER_VALUE(pqb_bss_size));
#if defined(PQB_IN_RECOVERY) && defined(PQB_RECOVERY_REQUEST)
    pqb_recovery_is_asked = recovery_is_asked;
#endif
    (void)main();
    pqb_port_halt();
}

static void unexpected_exception(void)
{
    pqb_port_halt();
}

void pqb_nmi_handler(void) __attribute__((weak, alias("unexpected_exception")));
void pqb_fault_handler(void) __attribute__((weak, alias("unexpected_exception")));
void pqb_svc_handler(void) __attribute__((weak, alias("unexpected_exception")));
void pqb_systick_handler(void) __attribute__((weak, alias("unexpected_exception")));

#if PQB_SANDBOX
void pqb_sandbox_reset_handler(void);
void pqb_sandbox_fault_handler(void); /* passes on what is not the sandbox's */
void pqb_sandbox_svc_handler(void);
#define ON_RESET pqb_sandbox_reset_handler
#define ON_FAULT pqb_sandbox_fault_handler
#define ON_SVC pqb_sandbox_svc_handler
#else
#define ON_RESET pqb_reset_handler
#define ON_FAULT pqb_fault_handler
#define ON_SVC pqb_svc_handler
#endif

typedef void (*handler)(void);

/* The core's exceptions only: nothing here enables a peripheral's interrupt. */
typedef struct {
    void *stack_top;
    handler reset;
    handler nmi;
    handler faults[5];
    handler reserved[3];
    handler svc;
    handler debug_monitor;
    handler reserved_13;
    handler pend_sv;
    handler systick;
} vector_table;

_Static_assert(sizeof(vector_table) == 16 * sizeof(handler), "the core has 16 vectors");

__attribute__((used, section(".vectors"))) const vector_table pqb_vectors = {
    .stack_top = pqb_stack_top,
    .reset = ON_RESET,
    .nmi = pqb_nmi_handler,
    .faults = {ON_FAULT, ON_FAULT, ON_FAULT, ON_FAULT, ON_FAULT},
    .svc = ON_SVC,
    .debug_monitor = unexpected_exception,
    .pend_sv = unexpected_exception,
    .systick = pqb_systick_handler,
};
