#include "report.h"

#include "../modes/mode.h"

#include "pqb/outcome.h"
#include "pqb/sandbox.h"
#include "pqb/trailer.h"

static bool leave(uint32_t image, const pqb_outcome *outcome)
{
    if (!pqb_trailer_erase(&pqb_flash_layout()->slots[image].secondary)) {
        return false;
    }
    pqb_outcome_write(image, outcome);
    return true;
}

static bool report(uint32_t image, uint32_t address, pqb_update_result result, pqb_status cause)
{
    PQB_SCRATCH pqb_outcome outcome;
    PQB_SCRATCH pqb_image_header header;

    outcome = (pqb_outcome){.result = (uint8_t)result, .cause = (uint8_t)cause};
    if (pqb_port_flash_read(address, &header, sizeof header) && header.magic == PQB_IMAGE_MAGIC) {
        outcome.version = header.version;
    }
    return leave(image, &outcome);
}

bool pqb_report_refusal(uint32_t image, uint32_t upload, pqb_status cause)
{
    return report(image, upload, PQB_UPDATE_REFUSED, cause);
}

bool pqb_report_transfer(const pqb_transfer *transfer, uint32_t image)
{
    if (pqb_keeps_outgoing() && transfer->cause != PQB_OK) {
        return report(image, pqb_flash_layout()->slots[image].primary.start, PQB_UPDATE_REVERTED,
                      (pqb_status)transfer->cause);
    }
    return report(image, pqb_mode_incoming_address(transfer, image), PQB_UPDATE_INSTALLED, PQB_OK);
}

bool pqb_report_undone(const pqb_transfer *transfer, uint32_t image)
{
    PQB_SCRATCH pqb_outcome outcome;

    (void)pqb_outcome_read(image, &outcome); /* for the version, which a power cut can cost */
    outcome.result = transfer->requested ? PQB_UPDATE_REFUSED : PQB_UPDATE_INSTALLED;
    outcome.cause = transfer->requested ? PQB_ERR_FLASH : PQB_OK;
    return leave(image, &outcome);
}
