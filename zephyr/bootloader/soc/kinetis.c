#include "hooks.h"

#include <fsl_ftfx_cache.h>
#include <soc.h>
#include <zephyr/kernel.h>

BUILD_ASSERT(!IS_ENABLED(CONFIG_KINETIS_KE1XF_ENABLE_CODE_CACHE),
             "nothing empties this cache; set CONFIG_KINETIS_KE1XF_ENABLE_CODE_CACHE=n");

/* Zephyr's driver leaves the old bytes in the flash controller's cache. */
static ftfx_cache_config_t cache;

void pqb_soc_before_changing_flash(void)
{
    (void)FTFx_CACHE_Init(&cache);
    (void)FTFx_CACHE_ClearCachePrefetchSpeculation(&cache, true);
}

void pqb_soc_after_changing_flash(void)
{
    const unsigned key = irq_lock(); /* the cache may not be emptied while code runs from flash */

    (void)FTFx_CACHE_ClearCachePrefetchSpeculation(&cache, false);
    irq_unlock(key);
}

void pqb_soc_leave(void)
{
#ifdef SYSMPU
    /* Zephyr turns it off. After a reset it is on, with one region that covers everything. */
    SYSMPU->CESR = SYSMPU_CESR_VLD_MASK;
#endif
}
