/* NVMC and ACL follow boards/nrf52840dk/Nrf52840Nvmc.cs. Any register that is not named here reads
 * as zero and ignores writes, which lets a stray run go on where the chip might stop it. */
#include "peripherals.h"

#define FICR_DEVICEID 0x10000060u
#define UICR_PSELRESET 0x10001200u
#define UART_TXDRDY 0x4000211cu
#define UART_TXD 0x4000251cu
#define NVMC_READY 0x4001e400u
#define NVMC_READYNEXT 0x4001e408u
#define NVMC_CONFIG 0x4001e504u
#define NVMC_ERASEPAGE 0x4001e508u
#define NVMC_ERASEALL 0x4001e50cu
#define ACL 0x4001e800u
#define GPIO_IN 0x50000510u
#define DWT_CTRL 0xe0001000u
#define DWT_FUNCTION 0xe0001028u
#define WATCHPOINTS 4u
#define DEMCR 0xe000edfcu
#define SCB_VTOR 0xe000ed08u
#define SCB_AIRCR 0xe000ed0cu

/* So that endless polling, which is slow to emulate, meets the limit soon. */
#define POLLING_WORK 64u

enum {
    WRITE_ENABLED = 1,
    ERASE_ENABLED = 2
};
enum {
    ACL_ADDRESS,
    ACL_SIZE,
    ACL_PERMISSIONS,
    ACL_WRITTEN
};
enum {
    NO_WRITE = 2,
    NO_READ = 4
};

static bool is_acl(uint32_t address)
{
    return address - ACL < 16 * ACL_REGIONS && address % 4 == 0 && address / 4 % 4 != ACL_WRITTEN;
}

static bool denies(const chip *chip, uint32_t address, uint32_t access)
{
    for (size_t i = 0; i < ACL_REGIONS; i++) {
        const uint32_t *region = chip->io.acl[i];
        if ((region[ACL_PERMISSIONS] & access) &&
            (region[ACL_ADDRESS] | region[ACL_SIZE]) % PAGE == 0 &&
            region[ACL_SIZE] <= FLASH_SIZE / 2 && address >= region[ACL_ADDRESS] &&
            address - region[ACL_ADDRESS] < region[ACL_SIZE]) {
            return true;
        }
    }
    return false;
}

static void write_acl(chip *chip, uint32_t address, uint32_t value)
{
    uint32_t *region = chip->io.acl[(address - ACL) / 16];
    const uint32_t field = address / 4 % 4;

    value &= field == ACL_PERMISSIONS ? NO_WRITE | NO_READ : UINT32_MAX;
    if (!(region[ACL_WRITTEN] >> field & 1u) && (value != 0 || field == ACL_ADDRESS)) {
        region[ACL_WRITTEN] |= 1u << field;
        region[field] = value;
    }
}

static bool may_change(chip *chip, uc_engine *uc, uint32_t address)
{
    if (denies(chip, address, NO_WRITE)) {
        chip_end(chip, uc, FAULTED);
    }
    return chip->ending == RUNNING;
}

static void note_change(chip *chip, uint32_t address, uint32_t value, bool erased)
{
    digest *page = &chip->page_history[address / PAGE];
    digest *all = &chip->io.flash_history;

    *all = (digest){all->a - page->a, all->b - page->b};
    if (erased) {
        *page = (digest){1, 1};
    }
    digest_word(page, (uint64_t)address << 32 | value);
    *all = (digest){all->a + page->a, all->b + page->b};
}

static void erase(chip *chip, uc_engine *uc, uint32_t address)
{
    const uint32_t page = address - (address % PAGE);

    if (chip->io.nvmc_config == ERASE_ENABLED && page < FLASH_SIZE && may_change(chip, uc, page)) {
        memset(&chip->flash[page], 0xff, PAGE);
        note_change(chip, page, 0, true);
    }
}

void flash_write(chip *chip, uc_engine *uc, uint32_t address, unsigned size, uint32_t value)
{
    uint32_t word;

    if (chip->io.nvmc_config != WRITE_ENABLED) {
        return;
    }
    if (size != sizeof word || address % sizeof word != 0) {
        chip_end(chip, uc, FAULTED);
    } else if (may_change(chip, uc, address)) {
        memcpy(&word, &chip->flash[address], sizeof word);
        word &= value;
        memcpy(&chip->flash[address], &word, sizeof word);
        note_change(chip, address, word, false);
    }
}

uint32_t guarded_flash_read(chip *chip, uc_engine *uc, uint32_t address, unsigned size)
{
    uint32_t value = 0;

    if (denies(chip, address, NO_READ)) {
        chip_end(chip, uc, FAULTED);
    } else {
        chip->io.has_shown_secret |= chip->io.watchpoints != 0 && (chip->io.demcr & DEMCR_TRACE);
        memcpy(&value, &chip->flash[address], size < sizeof value ? size : sizeof value);
    }
    return value;
}

uint32_t peripheral_read(chip *chip, uint32_t address)
{
    chip->work += POLLING_WORK;
    switch (address) {
    case FICR_DEVICEID:
        return 0x03020100u;
    case FICR_DEVICEID + 4:
        return 0x07060504u;
    case UICR_PSELRESET:
    case UICR_PSELRESET + 4:
        return 18; /* as after the first boot */
    case UART_TXDRDY:
        return chip->io.uart_ready;
    case NVMC_READY:
    case NVMC_READYNEXT:
        return 1;
    case NVMC_CONFIG:
        return chip->io.nvmc_config;
    case GPIO_IN:
        return UINT32_MAX; /* no button is pressed */
    case DEMCR:
        return chip->io.demcr;
    case DWT_CTRL:
        return WATCHPOINTS << 28;
    case SCB_VTOR:
        return chip->io.vtor;
    default:
        if (mpu_has_register(address)) {
            return mpu_read(&chip->io.mpu, address);
        }
        return is_acl(address) ? chip->io.acl[(address - ACL) / 16][address / 4 % 4] : 0;
    }
}

static void transmit(chip *chip, uc_engine *uc, uint8_t byte)
{
    const size_t piece = 8;

    if (chip->uart_size == UART_ROOM) {
        chip_end(chip, uc, HUNG);
        return;
    }
    chip->uart[chip->uart_size++] = byte;
    chip->io.uart_ready = 1;
    for (size_t i = 0; chip->uart_size >= piece && i < chip->setup->secret_piece_count; i++) {
        chip->io.has_shown_secret |= memcmp(&chip->uart[chip->uart_size - piece],
                                            &chip->setup->secret_pieces[i * piece], piece) == 0;
    }
}

void peripheral_write(chip *chip, uc_engine *uc, uint32_t address, uint32_t value)
{
    if (chip->ending != RUNNING) {
        return; /* Unicorn finishes an IT block before it stops */
    }
    if (address == UART_TXD) {
        transmit(chip, uc, (uint8_t)value);
    } else if (address == UART_TXDRDY) {
        chip->io.uart_ready = value & 1u;
    } else if (address == NVMC_CONFIG) {
        chip->io.nvmc_config = value & 3u;
    } else if (address == NVMC_ERASEPAGE) {
        erase(chip, uc, value);
    } else if (address == NVMC_ERASEALL && (value & 1u)) {
        for (uint32_t page = 0; page < FLASH_SIZE; page += PAGE) {
            erase(chip, uc, page);
        }
    } else if (is_acl(address)) {
        write_acl(chip, address, value);
    } else if (mpu_has_register(address)) {
        const uint32_t was_on = chip->io.mpu.control;
        mpu_write(&chip->io.mpu, address, value);
        if ((was_on | chip->io.mpu.control) != 0 && address != MPU_RNR) {
            must(uc_ctl_flush_tlb(uc));
        }
    } else if (address == DEMCR) {
        chip->io.demcr = value;
    } else if (address - DWT_FUNCTION < 16 * WATCHPOINTS && (address - DWT_FUNCTION) % 16 == 0) {
        const uint32_t bit =
            (chip->io.demcr & DEMCR_TRACE) ? 1u << (address - DWT_FUNCTION) / 16 : 0;
        chip->io.watchpoints =
            value != 0 ? chip->io.watchpoints | bit : chip->io.watchpoints & ~bit;
    } else if (address == SCB_VTOR) {
        chip->io.vtor = value & ~0x7fu;
    } else if (address == SCB_AIRCR && value >> 16 == 0x05fa && (value & 4u)) {
        chip_end(chip, uc, RESET);
    }
}
