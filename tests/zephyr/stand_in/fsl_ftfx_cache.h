/* NXP's calls, over one register: 1 while the cache holds old bytes. */
#ifndef STAND_IN_FSL_FTFX_CACHE_H
#define STAND_IN_FSL_FTFX_CACHE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    volatile uint32_t *is_stale;
} ftfx_cache_config_t;

static inline int FTFx_CACHE_Init(ftfx_cache_config_t *cache)
{
    cache->is_stale = (volatile uint32_t *)0x40000010u;
    return 0;
}

static inline int FTFx_CACHE_ClearCachePrefetchSpeculation(ftfx_cache_config_t *cache, bool before)
{
    if (!before) {
        *cache->is_stale = 0;
    }
    return 0;
}

#endif
