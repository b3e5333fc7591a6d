/* Where things are in a device's flash. `pqboot build` generates the one instance. */
#ifndef PQB_LAYOUT_H
#define PQB_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* 1 in a build for encrypted updates. */
#ifndef PQB_CONFIDENTIAL
#define PQB_CONFIDENTIAL 0
#endif

/* 1 in a build for direct-XIP or RAM load, where nothing is swapped and either slot can start. */
#ifndef PQB_EITHER_SLOT
#define PQB_EITHER_SLOT 0
#endif

/* 1 in a build whose layout has the members for it, below. */
#ifndef PQB_UNEVEN_FLASH
#define PQB_UNEVEN_FLASH 0
#endif

/* Bit i: the device starts even if image i is absent. Never image 0. */
#ifndef PQB_OPTIONAL_IMAGES
#define PQB_OPTIONAL_IMAGES 0u
#endif

/* Image 1 can run only from whole blocks of this size, the first of which starts its slot. */
#ifndef PQB_NONSECURE_BLOCK_SIZE
#define PQB_NONSECURE_BLOCK_SIZE 1u
#endif

/* Both size buffers, so a build raises them only if it must: to 4, and to at most 512. */
#ifndef PQB_MAX_IMAGES
#define PQB_MAX_IMAGES 2
#endif
#ifndef PQB_MAX_WRITE_SIZE
#define PQB_MAX_WRITE_SIZE 32
#endif

typedef enum {
    PQB_MODE_SWAP_MOVE,
    PQB_MODE_SWAP_OFFSET,
    PQB_MODE_OVERWRITE,
    PQB_MODE_DIRECT_XIP,
    PQB_MODE_RAM_LOAD,
} pqb_mode;

/* Whole sectors. */
typedef struct {
    uint32_t start;
    uint32_t size;
} pqb_area;

typedef struct {
    pqb_area primary;
    pqb_area secondary;
} pqb_slots;

/* Sectors of one size, end to end. */
typedef struct {
    pqb_area area;
    uint32_t sector_size; /* a power of two, at least 128 */
    bool needs_no_erase;  /* it can be written over, so pqb_port_flash_erase() is never called */
} pqb_run;

typedef struct {
    pqb_mode mode;
    uint32_t sector_size;    /* the largest in any slot, and what a swap moves at a time */
    uint32_t write_size;     /* the largest unit of writing in any slot: a power of two, from 4 */
    uint32_t trailer_align;  /* MCUboot's maximum alignment: 8, or write_size if that is more */
    uint8_t erased;          /* 0xff or 0x00 */
    bool external_secondary; /* for RAM load, the primary slot may be off chip too */
    uint32_t image_count;
    pqb_slots slots[PQB_MAX_IMAGES];
    pqb_area store;  /* two equal banks, each of at least 512 bytes */
    pqb_area secret; /* empty where every boot checks the signature */
    /* Optional, and locked like the store: a third bank, as large as each of the other two.
     * Where those are too small for a record, it has the size of both, and they act as one. */
    pqb_area extra_bank;
#if PQB_UNEVEN_FLASH
    const pqb_run *runs; /* flash that no run names has sectors of sector_size */
    uint32_t run_count;
    uint32_t store_write_size; /* or 0, for write_size */
    /* If not 0, a trailer takes only that much of its slot's last sector, and an image the rest. */
    uint32_t shared_trailer_size;
#endif
#if PQB_EITHER_SLOT
    uint32_t flash_start; /* an image may give its slot's address as an offset from it */
    pqb_area ram_window;  /* for RAM load. Its last word holds the active slot's number */
#endif
} pqb_layout;

const pqb_layout *pqb_flash_layout(void);

#if PQB_EITHER_SLOT
/* The slot of the image that runs, or is about to: 0 for the primary, 1 for the secondary. */
uint32_t pqb_active_slot(void);
#else
#define pqb_active_slot() 0u
#endif

#define pqb_numbered_slot(image, slot)                                                             \
    ((slot) == 0 ? &pqb_flash_layout()->slots[image].primary                                       \
                 : &pqb_flash_layout()->slots[image].secondary)
#define pqb_running_slot(image) pqb_numbered_slot(image, pqb_active_slot())
#define pqb_update_slot(image) pqb_numbered_slot(image, pqb_active_slot() ^ 1u)

/* Where an application puts an update, by the mode's convention: at one of the two places below.
 * Either swap mode installs an update from both. */
uint32_t pqb_upload_address(uint32_t image);

/* The update slot's start, where a swap leaves the image that it replaced. */
uint32_t pqb_backup_address(uint32_t image);

/* One sector in, as for swap-by-offset. In a mode that does not swap, the slot's start again. */
uint32_t pqb_offset_address(uint32_t image);

/* Of those two, the one that is not pqb_upload_address(), if there is one. */
uint32_t pqb_other_address(uint32_t image);

/* The largest image, TLVs included, that stays clear of the trailers and the spare sector. */
uint32_t pqb_image_capacity(uint32_t image);

/* The capacity for an image at `address`. One sector in, it can be a sector less. */
uint32_t pqb_image_room(uint32_t image, uint32_t address);

/* False for an image off chip, which may change between reads, and for one that may be encrypted.
 */
bool pqb_is_read_in_place(uint32_t image, uint32_t address);

#ifdef __cplusplus
}
#endif

#endif
