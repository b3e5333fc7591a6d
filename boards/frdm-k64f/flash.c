/* Writes and erases of the program flash, through FTFE. */
#include "flash_range.h"
#include "k64f.h"
#include "own_flash.h"
#include "pqb/port.h"

#include <string.h>

/* An interrupt's handler would run from flash. */
AFTER_VECTORS static bool run_command(uint32_t code, uint32_t address)
{
    if (pqb_is_own_flash(address)) {
        return false;
    }
    const uint32_t mask = pqb_disable_interrupts();

    FTFE_FSTAT = FSTAT_REFUSALS;
    FTFE_COMMAND = code << 24 | address;
    const uint32_t status = pqb_ftfe_launch();
    pqb_restore_interrupts(mask);
    return (status & (FSTAT_REFUSALS | FSTAT_MGSTAT0)) == 0;
}

bool pqb_port_flash_write(uint32_t address, const void *data, size_t size)
{
    bool done = pqb_is_flash(address, size) && (address | size) % FLASH_PHRASE_SIZE == 0;

    for (size_t offset = 0; done && offset < size; offset += FLASH_PHRASE_SIZE) {
        uint32_t words[2];

        memcpy(words, (const uint8_t *)data + offset, sizeof words);
        FTFE_DATA(0) = words[0];
        FTFE_DATA(1) = words[1];
        done = run_command(COMMAND_PROGRAM_PHRASE, address + offset);
    }
    return done;
}

bool pqb_port_flash_erase(uint32_t address)
{
    return pqb_is_flash(address, FLASH_SECTOR_SIZE) && address % FLASH_SECTOR_SIZE == 0 &&
           run_command(COMMAND_ERASE_SECTOR, address);
}
