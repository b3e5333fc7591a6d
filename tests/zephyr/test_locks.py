"""zephyr/bootloader with each lock, under Renode. The start-up and drivers are stand-ins."""

import re

import pytest

from pqboot.build.build_dir import load_build
from pqboot.testing import Firmware, Outcome
from pqboot.zephyr.locks import UNLOCKED_WARNING
from tests.support.board.skips import symbols
from tests.zephyr.boards import NRF52840, STM32WBA52
from tests.zephyr.workspace import PQBOOT, Workspace

CANNOT_LOCK = "pqboot: the bootloader and its secret cannot be locked"
UNLOCKED = "pqboot: WARNING: nothing is locked; an application can rewrite the bootloader"
ACL_1, ACL_6_SIZE, POWER_RAM_8 = 0x4001_E810, 0x4001_E864, 0x4000_0980


@pytest.fixture(scope="module")
def built(tmp_path_factory, board_key):
    def build(board):
        key = f'SB_CONFIG_PQBOOT_KEY_FILE="{board_key()}"'
        space = Workspace(tmp_path_factory.mktemp("zephyr"), board, PQBOOT, key)
        space.configure()
        space.output = space.build()
        return space

    return build


@pytest.fixture(scope="module")
def nrf(built):
    return built(NRF52840.with_config(PQBOOT_THIRD_BANK="y"))


@pytest.fixture(scope="module")
def wba(built, build_firmware, board_key, pqboot_emulator):
    """With the header of the port's own programs, which then run under it."""
    space = built(STM32WBA52.with_config(PQBOOT_HEADER_SIZE="0x400"))
    assert "there is no merged.hex, as a device boots only with 2 images" in space.output
    assert not space.merged.exists()
    port = build_firmware(board="stm32wba52", self_test=True).folder
    programs = port / "self_test.elf", port / "app.elf"
    return Firmware(pqboot_emulator, space.out, [board_key()], programs)


def self_test(device):
    """What an application finds that tries to read the secret, and to write and erase the rest."""
    device.boot()
    device.run_until("self-test: result: ", within=5)
    device.run_for(0.01)
    said = dict(re.findall("self-test: (.+?): (.+)", "\n".join(device.lines)))
    return [said[item].partition(":")[0] for item in ("secret", "store", "bootloader")]


def with_the_ports_self_test(space, build_firmware, board_key, emulator):
    program = build_firmware(board="nrf52840dk", self_test=True).folder / "self_test.elf"
    firmware = Firmware(emulator, space.out, [board_key()], [program])
    return firmware.provision(firmware.sign("1.0.0", "-s", 1))


def test_the_merged_file_boots_by_signature_and_then_by_proof(nrf, pqboot_emulator):
    device = nrf.programmed(pqboot_emulator)
    for way in ("signature", "proof"):
        boot = device.boot()
        assert (boot.outcome, boot.lines) == (
            Outcome.STARTED,
            [f"pqboot: image 0 v1.2.3+4 accepted by {way}"],
        )


def test_acl_keeps_an_application_out(nrf, build_firmware, board_key, pqboot_emulator):
    device = with_the_ports_self_test(nrf, build_firmware, board_key, pqboot_emulator)
    assert self_test(device) == ["protected"] * 3


def test_the_code_is_locked_early_and_a_weak_supply_is_waited_for(nrf, pqboot_emulator):
    """Both replace defaults of the core, which alone has link-time optimisation."""
    weak = nrf.programmed(pqboot_emulator).boot(prepare=["supply SupplyMillivolts 1650"])
    device = nrf.programmed(pqboot_emulator)
    sound = device.boot(prepare=["supply SupplyMillivolts 3000"])
    assert "0x00008000" in device.machine.run(f"sysbus ReadDoubleWord {ACL_6_SIZE}")
    assert weak.seconds > sound.seconds + 1


def test_nothing_starts_if_acl_has_been_spent(nrf, pqboot_emulator):
    spend = [
        f"sysbus WriteDoubleWord {ACL_1 + 4 * n} {v}" for n, v in enumerate((0xF8000, 4096, 2))
    ]
    boot = nrf.programmed(pqboot_emulator).boot(prepare=spend)
    assert boot.outcome is Outcome.NOTHING_BOOTABLE
    assert CANNOT_LOCK in boot.lines


def test_ram_that_an_application_switched_off_is_switched_on(nrf, pqboot_emulator):
    device = nrf.programmed(pqboot_emulator)
    device.boot(prepare=[f"sysbus WriteDoubleWord {POWER_RAM_8 + 8} 0xffff"])
    assert "0x0000FFFF" in device.machine.run(f"sysbus ReadDoubleWord {POWER_RAM_8}")


def test_a_chip_without_a_lock_has_no_secret_and_says_so(
    built, build_firmware, board_key, pqboot_emulator
):
    off = dict.fromkeys(("PQBOOT_LOCK_NRF52840", "PQBOOT_BOOT_PROOF", "PQBOOT_SECRET_RANDOM"), "n")
    space = built(NRF52840.with_config(**off))
    assert UNLOCKED_WARNING in space.output
    assert load_build(space.out).layout.secret.size == 0
    assert not [name for name in symbols(space.out / "bootloader.elf") if "poly1305" in name]
    device = space.programmed(pqboot_emulator)
    for _ in range(2):
        warning, verdict = device.boot().lines
        assert warning.startswith(UNLOCKED)
        assert verdict.endswith("accepted by signature")

    # So the self-test's "protected" is the lock's doing.
    device = with_the_ports_self_test(space, build_firmware, board_key, pqboot_emulator)
    assert self_test(device)[1:] == ["NOT protected"] * 2


def wba_device(wba):
    return wba.provision(wba.sign("1.0.0", "-s", 1, index=0), wba.sign("1.0.0", index=1))


def test_hdp_keeps_the_secure_image_out(wba):
    assert self_test(wba_device(wba)) == ["protected"] * 3


def test_nothing_starts_without_hdp_in_the_option_bytes(wba):
    assert "HDP_PEND=0x9" in (wba.folder / "option_bytes.txt").read_text()
    boot = wba_device(wba).boot(prepare=["flashControl SetOption 0x54 0x90000"])
    assert boot.outcome is Outcome.NOTHING_BOOTABLE
    assert CANNOT_LOCK in boot.lines
