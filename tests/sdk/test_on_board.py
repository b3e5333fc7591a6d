"""Programs that were built with the SDK, under Renode."""

import pytest

from pqboot.testing import Firmware
from tests.sdk.tools import BOARDS
from tests.support.board.skips import symbols

# The other two differ from the nRF52840 only in what their bootloaders use.
PORTS = [name for name in BOARDS if name not in ("multicore", "fpga-soc")]
TRUSTZONE = "stm32wba52", "an521"


@pytest.fixture(scope="module", params=PORTS)
def name(request):
    """A board's tests run together, so that its Renode starts once."""
    return request.param


@pytest.fixture
def start(name, pqboot_emulator, projects, board_key):
    """start(program) is a device that has booted it, beside any secure image."""

    def device_with(program, secure=None):
        project = projects(name)
        firmware = Firmware(pqboot_emulator, project.folder, [board_key()])
        images = [project.binaries / f"{program}.signed.bin"]
        if name in TRUSTZONE:
            own = project.binaries / "secure.signed.bin"
            images.insert(0, own if secure == "own" else firmware.sign("1.0.0", index=0))
        device = firmware.provision(*images)
        device.boot()
        return device

    return device_with


def test_cxx_the_c_library_floats_and_interrupts_work(start, name):
    device = start("features", secure="own")
    device.run_until("done\n")
    assert [line for line in device.lines if not line.startswith("pqboot: ")] == [
        *(["own secure image: 0"] if name in TRUSTZONE else []),
        "constructed: first",
        "constructed: second",
        "constructed: local",
        "zeroed: 0",
        "area: 225",
        "too much: refused",
        "handlers: 1 1 1",
        "float: hard" if BOARDS[name][3] else "float: soft",
        "version: 1.0",
        "done",
    ]


def test_noinit_outlasts_a_reset(start, name, projects):
    device = start("features")
    device.run_until("done\n")
    device.reset()
    device.run_until("done\n")
    address = symbols(projects(name).binaries / "features.elf")["starts"]
    at_power_on = 0xA5A5_A5A5
    assert f"{at_power_on + 2:X}" in device.machine.run(f"sysbus ReadDoubleWord {address}")


def test_start_up_code_of_ones_own_runs_and_the_watchdog_keeps_its_period(start, name):
    device = start("own_start")
    device.run_until("own start: ok")
    if name in ("example", "an521"):
        device.run_until("watchdog: none")
        return
    device.run_until("watchdog: started")

    device.strict = not name.startswith("stm32")  # Renode's IWDG warns when it bites

    # The watchdog was started within 0.5 s of power-on, and is never fed.
    assert not device.run_for(3.9 - device.machine.state.seconds).lines
    device.run_until("own start: ok", within=1.0)
