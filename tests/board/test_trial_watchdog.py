"""`pqboot build --trial-watchdog`: a trial that hangs at once is reverted."""

import shutil
import struct

import pytest

from tests.board.monitor_bus import SET_RESET_PIN, read
from tests.board.variants import ROOMY_STM32L071
from tests.support.board.command import pqboot
from tests.support.board.fixtures import EXAMPLE_BOARD

PERIOD_MS = 500
PERIOD = PERIOD_MS / 1000
BOARDS = ["nrf52840dk", "frdm-k64f", "opentitan", "stm32l071", "stm32wba52"]
NRF_WATCHDOG_RUNS = 0x4001_0400
THUMB_LOOP, RISCV_NOP, RISCV_LOOP = 0xE7FE, 0x13, 0x6F


@pytest.fixture
def watched(build_firmware):
    def build(board):
        layout = ROOMY_STM32L071 if board == "stm32l071" else None
        return build_firmware(
            board=board, layout=layout, mode="swap-move", trial_watchdog=PERIOD_MS
        )

    return build


def new_device(firmware):
    indexes = range(len(firmware.apps))
    return firmware.provision(*(firmware.sign("1.0.0", index=index) for index in indexes))


def hanging_update(firmware):
    """It does nothing but jump on the spot."""
    layout = firmware.layout
    if layout.board.toolchain.startswith("riscv"):
        return firmware.sign("2.0.0", body=struct.pack("<II", RISCV_NOP, RISCV_LOOP))
    entry = layout.images[0].primary.start + layout.header_size + 8
    stack = layout.board.ram.start + 0x400
    return firmware.sign("2.0.0", body=struct.pack("<III", stack, entry | 1, THUMB_LOOP))


@pytest.mark.parametrize("board", BOARDS)
def test_a_trial_that_hangs_is_reverted_after_the_period(watched, board):
    firmware = watched(board)
    device = new_device(firmware)
    device.strict = not board.startswith("stm32")  # Renode's IWDG warns when it bites
    device.boot(hanging_update(firmware))
    assert device.awaits_confirmation()
    # `boot` has let a tenth of a second pass.
    assert not device.run_for(PERIOD - 0.2).lines
    device.run_until("pqboot: ", within=1.0)
    device.run_until("app: running v1.0.0")
    assert not device.awaits_confirmation()


def test_without_the_option_it_hangs_for_good(firmware):
    device = new_device(firmware)
    device.boot(hanging_update(firmware))
    assert not device.run_for(4 * PERIOD).lines
    assert device.awaits_confirmation()


def test_it_runs_in_a_trial_only_and_spares_one_that_feeds_it(watched):
    firmware = watched("nrf52840dk")
    device = new_device(firmware)
    device.boot()
    assert not read(device.machine, NRF_WATCHDOG_RUNS)

    device.boot(firmware.sign("2.0.0"))
    assert read(device.machine, NRF_WATCHDOG_RUNS)
    assert not device.run_for(3 * PERIOD).lines
    device.confirm()
    assert "app: running v2.0.0+0" in device.boot().lines
    assert not read(device.machine, NRF_WATCHDOG_RUNS)


def test_a_watchdog_that_runs_already_keeps_its_period_and_still_ends_the_trial(watched):
    firmware = watched("nrf52840dk")
    registers = {0x4001_0504: 32768, 0x4001_0508: 1, 0x4001_0000: 1}  # one second
    start = [f"sysbus WriteDoubleWord {address} {value}" for address, value in registers.items()]
    device = new_device(firmware)
    boot = device.boot(hanging_update(firmware), prepare=[*SET_RESET_PIN, *start])
    assert "pqboot: the trial's watchdog period cannot be set" in boot.lines
    device.run_until("app: running v1.0.0")


@pytest.mark.parametrize(
    ("board", "period", "cause"),
    [
        (EXAMPLE_BOARD, 500, "example_board has none"),
        ("nrf52840dk", 0, "takes 20 to 1000000 ms"),
        ("nrf52840dk", 19, "takes 20 to 1000000 ms"),
        ("multicore", 1_000_001, "takes 20 to 1000000 ms"),
        ("stm32wba52", 32_001, "takes 20 to 32000 ms"),
        ("nrf52840dk", "2s", "not a valid integer"),
        ("stm32l071", 500, "overwrite mode, which has no trials"),
    ],
)
def test_a_watchdog_that_cannot_be_had_is_refused(tmp_path, board, period, cause):
    result = pqboot("build", "--board", board, "--out", tmp_path / "o", "--trial-watchdog", period)
    assert cause in result.error(2)
    assert not (tmp_path / "o").exists()


@pytest.mark.parametrize(
    "periods", ["{ shortest = 0, longest = 9 }", "{ shortest = 9, longest = 8 }", "{ longest = 9 }"]
)
def test_a_boards_wrong_periods_are_refused(tmp_path, periods):
    description = shutil.copytree(EXAMPLE_BOARD, tmp_path / "own") / "board.toml"
    description.write_text(f"watchdog_ms = {periods}\n{description.read_text()}")
    assert "watchdog_ms" in pqboot("boards", description.parent).error(2)
