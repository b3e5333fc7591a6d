"""Where a derailed bootloader can go, by Renode's MPU. tests/glitch has a model of its own."""

import struct

import pytest

from pqboot.testing import Outcome
from tests.board.monitor_bus import read
from tests.support.board.skips import divert, set_register, symbols

LINK_REGISTER = 14


def test_a_return_into_a_slot_runs_nothing(firmware):
    (entry,) = struct.unpack_from("<I", firmware.build.app.read_bytes(), 4)
    derail = divert(firmware, "memcmp", set_register(LINK_REGISTER, entry))
    boot = firmware.provision(firmware.sign("1.0.0")).boot(prepare=[derail])
    assert (boot.outcome, boot.lines) == (Outcome.NOTHING_BOOTABLE, [])


# Renode lets through the rest of a KiB that it has allowed in part.
@pytest.mark.parametrize(("offset", "written"), [(-16, True), (1024, False), (0x10000, False)])
def test_a_copy_reaches_only_the_ram_that_is_wiped(firmware, offset, written):
    target = symbols(firmware.folder / "bootloader.elf")["pqb_used_ram_end"] + offset
    device = firmware.provision()
    secret = firmware.layout.secret
    arguments = (set_register(*each) for each in enumerate((target, secret.start, 4)))
    device.boot(prepare=[divert(firmware, "memcpy", *arguments)])
    assert (
        read(device.machine, target).to_bytes(4, "little") == device.read(secret)[:4]
    ) == written


def test_only_the_images_own_vector_table_is_started(firmware):
    body = firmware.layout.images[0].primary.start + firmware.layout.header_size
    copy = firmware.layout.images[0].secondary.start
    device = firmware.provision(firmware.sign("1.0.0"))
    device.write(copy, firmware.build.app.read_bytes()[:64])
    for table, outcome in (body, Outcome.STARTED), (copy, Outcome.NOTHING_BOOTABLE):
        derail = divert(firmware, "pqb_leave_fence", set_register(0, table))
        assert device.boot(prepare=[derail]).outcome is outcome
