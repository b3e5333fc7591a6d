/* There are four ways to the boot partition, and each is locked until the next reset: the flash
 * controller's page operations, its bank erase, the CPU's loads, and address translation. */
#include "opentitan.h"
#include "pqb/hardening.h"
#include "pqb/port.h"

#define CSR_WRITE(name, value) __asm__ volatile("csrw " name ", %0" ::"r"(value) : "memory")
#define CSR_CLEAR(name, bits) __asm__ volatile("csrc " name ", %0" ::"r"(bits) : "memory")
#define CSR_READ(name, variable) __asm__ volatile("csrr %0, " name : "=r"(variable))

#define MSECCFG "0x747"
#define MSECCFG_LOCK_BYPASS 0x4u
#define PMP_LOCKED 0x80u
#define PMP_TOP_OF_RANGE 0x08u

/* Entry 0 only holds the start, but unlocked it could override entry 1. */
#define PMP_ENTRIES ((PMP_LOCKED | PMP_TOP_OF_RANGE) << 8 | PMP_LOCKED)
#define PMP_ENTRIES_MASK 0xffffu

/* The code and the store lie below the secret. */
#define CODE PQB_LINKER_VALUE(pqb_boot_start)
#define SECRET PQB_LINKER_VALUE(pqb_secret_start)
#define END PQB_LINKER_VALUE(pqb_boot_end)

#define RULES(readable) (FLASH_ALLOWS(readable, MUBI_FALSE, MUBI_FALSE) << 4 | MUBI_TRUE)

static uint32_t pages(uint32_t start, uint32_t end)
{
    return (start - PQB_LINKER_VALUE(pqb_flash_start)) / FLASH_PAGE_SIZE |
           (end - start) / FLASH_PAGE_SIZE << FLASH_REGION_SIZE_SHIFT;
}

/* Where regions overlap, the lowest counts, so the application's cannot override 0 and 1. */
static void lock_region(uint32_t region, uint32_t its_pages, uint32_t rules)
{
    FLASH_MP_REGION(region) = its_pages;
    FLASH_MP_REGION_CFG(region) = rules;
    FLASH_REGION_CFG_REGWEN(region) = 0;
}

static bool region_is_locked(uint32_t region, uint32_t its_pages, uint32_t rules)
{
    return FLASH_REGION_CFG_REGWEN(region) == 0 && FLASH_MP_REGION(region) == its_pages &&
           FLASH_MP_REGION_CFG(region) == rules;
}

/* A bank erase ignores the regions. */
static void forbid_bank_erase(void)
{
    FLASH_MP_BANK_CFG_SHADOWED = 0;
    FLASH_MP_BANK_CFG_SHADOWED = 0;
    FLASH_BANK_CFG_REGWEN = 0;
}

static bool bank_erase_is_forbidden(void)
{
    return FLASH_BANK_CFG_REGWEN == 0 && FLASH_MP_BANK_CFG_SHADOWED == 0;
}

/* So do the CPU's loads. */
static void hide_from_cpu(void)
{
    uint32_t config;

    CSR_READ("pmpcfg0", config);
    CSR_WRITE("pmpaddr0", SECRET / 4);
    CSR_WRITE("pmpaddr1", END / 4);
    CSR_WRITE("pmpcfg0", (config & ~PMP_ENTRIES_MASK) | PMP_ENTRIES);
    CSR_CLEAR(MSECCFG, MSECCFG_LOCK_BYPASS);
}

static bool is_hidden_from_cpu(void)
{
    uint32_t low;
    uint32_t high;
    uint32_t config;
    uint32_t security;

    CSR_READ("pmpaddr0", low);
    CSR_READ("pmpaddr1", high);
    CSR_READ("pmpcfg0", config);
    CSR_READ(MSECCFG, security);
    return low == SECRET / 4 && high == END / 4 && (config & PMP_ENTRIES_MASK) == PMP_ENTRIES &&
           (security & MSECCFG_LOCK_BYPASS) == 0;
}

/* It comes after the PMP, and could show the secret at another address. */
static void forbid_translation(void)
{
    for (uint32_t bus = 0; bus < 2; bus++) {
        for (uint32_t slot = 0; slot < 2; slot++) {
            IBEX_ADDR_EN(bus, slot) = 0;
            IBEX_REGWEN(bus, slot) = 0;
        }
    }
}

static bool translation_is_forbidden(void)
{
    uint32_t left_on = 0;

    for (uint32_t bus = 0; bus < 2; bus++) {
        for (uint32_t slot = 0; slot < 2; slot++) {
            left_on |= IBEX_REGWEN(bus, slot) | IBEX_ADDR_EN(bus, slot);
        }
    }
    return left_on == 0;
}

/* Not inlined, so that it shares no value with the writes or with its other call. */
__attribute__((noinline)) static bool is_locked(void)
{
    return is_hidden_from_cpu() && translation_is_forbidden() && bank_erase_is_forbidden() &&
           region_is_locked(0, pages(SECRET, END), RULES(MUBI_FALSE)) &&
           region_is_locked(1, pages(CODE, SECRET), RULES(MUBI_TRUE));
}

/* The last two regions, so that the application's own come first. */
void pqb_port_lock_code(void)
{
    lock_region(6, pages(CODE, PQB_LINKER_VALUE(pqb_store_start)), RULES(MUBI_TRUE));
    lock_region(7, pages(PQB_LINKER_VALUE(pqb_factory_start), END), RULES(MUBI_TRUE));
}

bool pqb_port_lock(void)
{
    hide_from_cpu();
    forbid_translation();
    forbid_bank_erase();
    lock_region(0, pages(SECRET, END), RULES(MUBI_FALSE));
    lock_region(1, pages(CODE, SECRET), RULES(MUBI_TRUE));
    return is_locked();
}

void pqb_halt_unless_locked(void)
{
    if (PQB_HARDENED && !is_locked()) {
        pqb_port_halt();
    }
}
