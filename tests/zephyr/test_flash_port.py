"""zephyr/bootloader/flash.c, over a stand-in for Zephyr's driver."""

import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.host import ROOT
from tests.zephyr.boards import NRF52840

STAND_IN = Path(__file__).parent / "stand_in"
AS_BUILT = (4096, 4, 0xFF)
BASE = 0x0800_0000  # so that an address is not also an offset
REFUSED, HALTED = 1, 2


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    folder = tmp_path_factory.mktemp("port")
    board = replace(NRF52840, flash=(BASE, 0x10_0000)).with_config(PQBOOT_SECRET_RANDOM="n")
    config = board.configured(folder)[0].folder / "config"
    names = "zephyr/bootloader", "boards/flash", "bootloader/include", "bootloader/core"
    command = [
        *("cc", "-no-pie", "-fno-pie", "-Wall", "-Werror", "-o", folder / "port"),
        *(f"-I{path}" for path in (STAND_IN, *(ROOT / name for name in names))),
        *(f"-DPQB_FLASH_START={BASE}u", "-DPQB_FLASH_SIZE=0x100000u"),
        *(STAND_IN / "driver.c", ROOT / "zephyr/bootloader/flash.c"),
        *(config / "layout.c", config / "layout.ld"),
    ]
    subprocess.run(command, check=True)

    def run(*arguments):
        done = subprocess.run([folder / "port", *map(str, arguments)], capture_output=True)
        return done.returncode, done.stdout.decode().splitlines()

    return run


@pytest.mark.parametrize(
    "driver", [(8192, 4, 0xFF), (2048, 4, 0xFF), (4096, 8, 0xFF), (4096, 4, 0)]
)
def test_a_driver_that_disagrees_with_the_devicetree_changes_nothing(port, driver):
    lines = ["Zephyr's flash driver disagrees with the devicetree", "no bootable image"]
    assert port(*driver, "erase", BASE + 0xC000) == (HALTED, lines)


def test_unaligned_data_reaches_the_driver_whole_and_the_cache_forgets_the_old(port):
    calls = ["before", "write 0xc000: 1 to 64", "write 0xc040: 65 to 100"]
    calls += ["after", "forget 0x800c000: 100"]
    assert port(*AS_BUILT, "write", BASE + 0xC000) == (0, calls)


def test_the_store_can_be_erased(port):
    calls = ["before", "erasing", "erase 0x9000: 4096", "erased", "after", "forget 0x8009000: 4096"]
    assert port(*AS_BUILT, "erase", BASE + 0x9000) == (0, calls)


@pytest.mark.parametrize("operation", ["write", "erase"])
@pytest.mark.parametrize("offset", [0, 0x8000, 0xAFC0, 0xB000, 0xF_FFC0, 0x10_0000, -0x1000])
def test_the_code_the_factorys_secret_and_what_is_no_flash_are_refused(port, operation, offset):
    assert port(*AS_BUILT, operation, BASE + offset) == (REFUSED, [])
