"""The bootloader cannot change its own code and keys, and trusts no key that has changed."""

import pytest

from imgtool_pq import keyfile
from pqboot.testing import Outcome
from tests.board.monitor_bus import SET_RESET_PIN
from tests.support.board.skips import divert, is_risc_v, set_register

BOARDS = "nrf52840dk", "frdm-k64f", "opentitan", "stm32l071", "stm32wba52", "an521"


@pytest.mark.parametrize("board", BOARDS)
def test_a_misplaced_erase_changes_neither_code_nor_keys_nor_secret(build_firmware, board):
    firmware = build_firmware(board=board)
    layout, sector = firmware.layout, firmware.layout.board.sector_size
    images = [firmware.sign("1.0.0", "-s", 1, index=i) for i in range(len(layout.board.samples))]
    last_of_the_code = layout.code.start + (len(firmware.build.bootloader()) - 1) // sector * sector
    places = [
        layout.code.start,
        last_of_the_code,
        *[layout.secret.start] * bool(layout.secret.size),
    ]
    for place in places:
        device = firmware.provision(*images)
        kept = [area for area in (layout.code, layout.secret) if area.size]
        before = list(map(device.read, kept))
        misplace = divert(
            firmware, "pqb_flash_erase", set_register(10 * is_risc_v(firmware), place)
        )
        device.boot(prepare=[*SET_RESET_PIN * (board == "nrf52840dk"), misplace])
        assert list(map(device.read, kept)) == before, hex(place)


@pytest.mark.parametrize("variant", ["default", "expanded"])
@pytest.mark.parametrize("damage", ["blank", "one bit"])
def test_a_key_that_is_not_its_ids_is_refused(variants, variant, damage):
    firmware = variants(variant)
    start = b"PQBX\x01\x41" if variant == "expanded" else keyfile.load(firmware.keys[0]).public
    binary = firmware.build.bootloader()
    at = binary.rindex(start) + 400
    device = firmware.provision(firmware.sign("1.0.0"))
    device.write(at, b"\xff" * 1500 if damage == "blank" else bytes([binary[at] ^ 1]))
    boot = device.boot()
    assert boot.outcome is Outcome.NOTHING_BOOTABLE
    assert boot.lines[0] == "pqboot: image 0 refused: public key missing or wrong"
