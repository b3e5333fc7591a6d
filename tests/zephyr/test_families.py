"""What zephyr/bootloader/soc adds to Zephyr's flash and watchdog drivers."""

import pytest

from tests.zephyr.cores import SOC, with_soc

AROUND_A_CHANGE = "pqb_soc_before_changing_flash", "pqb_soc_after_changing_flash"
AROUND_AN_ERASE = "pqb_soc_before_erasing", "pqb_soc_after_erasing"
STALE_CACHE, IWDG_KR, IWDG_PR, CLOCK = SOC + 0x10, SOC + 0x11C, SOC + 0x120, SOC + 0x400
WDT_RESTART = SOC + 0x11C, 0xA500_0001


def writes_of(core, folder, functions):
    compiled = core.compile(core.source, folder / "program")
    assert compiled.returncode == 0, compiled.stderr
    return core.writes_of(folder / "program", *functions)


def test_a_kinetis_empties_its_flash_cache_after_a_change(tmp_path):
    core = with_soc("Cortex-M7", "kinetis.c")
    assert writes_of(core, tmp_path, AROUND_A_CHANGE) == [[], [(STALE_CACHE, 0)]]


def test_a_sams_watchdog_is_left_alone_after_a_restart(tmp_path):
    """A write within three periods of its slow clock, up to 150 us, can reset the chip."""
    core = with_soc("Cortex-M7", "sam.c", clock=(0x400, 0, 10_000))
    first, second = writes_of(core, tmp_path, 2 * ["pqb_port_watchdog_feed"])
    assert first == [WDT_RESTART, (CLOCK, 10_200)]
    assert second == []


@pytest.mark.parametrize("series", ["STM32F4", "STM32F7"])
def test_a_watchdog_that_runs_from_reset_is_slowed_for_an_erase(series, tmp_path):
    core = with_soc("Cortex-M7", "stm32.c", series, OPTCR=(0x118, 0, 0x0FFF_AACD))
    assert writes_of(core, tmp_path, AROUND_AN_ERASE) == [
        [(IWDG_KR, 0x5555), (IWDG_PR, prescaler), (IWDG_KR, 0xAAAA)] for prescaler in (6, 0)
    ]


def test_a_watchdog_that_is_off_is_left_alone(tmp_path):
    """Its clock is off too, so it would never take a new period."""
    core = with_soc("Cortex-M7", "stm32.c", "STM32F4", OPTCR=(0x118, 0, 0x0FFF_AAED))
    assert writes_of(core, tmp_path, AROUND_AN_ERASE) == [[], []]


@pytest.mark.parametrize(
    ("source", "option"),
    [
        ("sam.c", "CONFIG_WDT_DISABLE_AT_BOOT"),
        ("kinetis.c", "CONFIG_KINETIS_KE1XF_ENABLE_CODE_CACHE"),
    ],
)
def test_a_setting_that_would_outlast_the_bootloader_stops_the_build(source, option, tmp_path):
    sound, unsound = (with_soc("Cortex-M7", source, *options) for options in ((), (option,)))
    assert sound.compile(sound.source, tmp_path / "program").returncode == 0
    assert f"set {option}=n" in unsound.compile(unsound.source, tmp_path / "program").stderr
