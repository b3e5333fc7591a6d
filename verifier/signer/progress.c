#include "pqb/mldsa_sign.h"

static void ignore_progress(void)
{
}

void pqb_signer_progress(void) __attribute__((weak, alias("ignore_progress")));
