"""Which flash the build takes, by the names and numbers in Zephyr 4.0's devicetrees."""

from dataclasses import replace

import pytest

from pqboot.errors import PqbootError
from pqboot.zephyr.flash import board_keys
from pqboot.zephyr.inputs import Kconfig
from tests.zephyr.boards import FLASH, NRF52840

KIB = 1024
EQUAL = {"write-block-size": 8, "erase-block-size": 4096}
STM32F1 = "st,stm32f1-flash-controller"
GD32 = "gd,gd32-flash-controller"
VOUCHED = {"PQBOOT_FLASH_READS_NEVER_FAULT": "y"}
GUARDED = {"PQBOOT_GUARDED_READS": "y"}


def keys(controller, series="", numbers=EQUAL, size=1024, kind=("soc-nv-flash",), **config):
    tree = replace(NRF52840, controller=[controller], flash=(0, size * KIB), numbers=numbers).tree()
    tree.nodes[FLASH] = replace(tree.nodes[FLASH], compatible=list(kind))
    return board_keys(tree, Kconfig({"SOC_SERIES": f'"{series}"', **config}), has_own_driver=False)


@pytest.mark.parametrize(
    ("controller", "series", "cause"),
    [
        ("st,stm32l4-flash-controller", "stm32wlx", "raises an NMI"),
        ("st,stm32wba-flash-controller", "stm32wbax", "stm32wba52-secure.overlay"),
        ("st,stm32h7-flash-controller", "stm32h7x", "raises a bus fault"),
        ("nxp,iap-fmc55", "lpc55xxx", "reading an erased page"),
        ("nxp,msf1", "mcxn", "ECC error"),
        ("nordic,rram-controller", "nrf54l", "ECC error"),
        (GD32, "gd32a50x", "ECC error"),
    ],
)
def test_nobody_can_vouch_for_a_flash_that_faults(controller, series, cause):
    with pytest.raises(PqbootError, match=f"cannot serve this flash .*{cause}"):
        keys(controller, series, **VOUCHED, **GUARDED)


@pytest.mark.parametrize("controller", ["nxp,kinetis-ftfe", "atmel,sam-flash-controller"])
def test_a_flash_that_may_raise_a_bus_fault_needs_a_core_that_can_ignore_it(controller):
    assert keys(controller, "k6x", **GUARDED)["sector_size"] == 4096
    with pytest.raises(PqbootError, match="raises a bus fault"):
        keys(controller, "ke1xz", **VOUCHED)


def test_a_new_series_behind_a_known_gd32_controller_is_unknown():
    assert keys(GD32, "gd32vf103", {"write-block-size": 2, "page-size": KIB})["write_size"] == 4
    with pytest.raises(PqbootError, match="does not know this flash"):
        keys(GD32, "gd32h7xx")


def test_a_board_that_runs_from_external_flash_is_refused():
    with pytest.raises(PqbootError, match="cannot write to an external flash while it runs"):
        keys("nxp,imx-flexspi", kind=["nxp,imx-flexspi-nor"], **VOUCHED)


@pytest.mark.parametrize(
    ("series", "config", "cause"),
    [("k6x", {"K6X_HSRUN": "y"}, "written; lower the clock"), ("kv5x", {}, "cannot be written$")],
)
def test_a_kinetis_in_high_speed_mode_cannot_write(series, config, cause):
    with pytest.raises(PqbootError, match=cause):
        keys("nxp,kinetis-ftfe", series, **GUARDED, **config)


def test_the_second_bank_of_an_stm32f1_is_out_of_reach():
    assert keys(STM32F1, "stm32f1x", size=512)["flash"]["size"] == 512 * KIB
    with pytest.raises(PqbootError, match="a size of 512 KiB"):
        keys(STM32F1, "stm32f1x", size=1024)


def test_a_sam_d21_takes_few_writes_to_a_row():
    def samd21(write_size, **config):
        numbers = {"write-block-size": write_size, "erase-block-size": 256}
        return keys("atmel,sam0-nvmctrl", "", numbers, CPU_CORTEX_M0PLUS="y", **VOUCHED, **config)

    assert samd21(32)["write_size"] == 32
    with pytest.raises(PqbootError, match="write-block-size of 32"):
        samd21(16)
    with pytest.raises(PqbootError, match="each write erases its neighbours"):
        samd21(32, SOC_FLASH_SAM0_EMULATE_BYTE_PAGES="y")


@pytest.mark.parametrize(("series", "size"), [("stm32l0x", 128), ("stm32l1x", 256)])
def test_pages_that_the_devicetree_does_not_state(series, size):
    assert keys(STM32F1, series, {"write-block-size": 4})["sector_size"] == size


F4_BANK = [(16, 4), (64, 1), (128, 7)]


@pytest.mark.parametrize(
    ("controller", "kind", "size", "runs"),
    [
        ("st,stm32f2-flash-controller", "", 1024, F4_BANK),
        ("st,stm32f4-flash-controller", "", 128, [(16, 4), (64, 1)]),
        ("st,stm32f4-flash-controller", "", 1536, [(16, 4), (64, 1), (128, 11)]),
        ("st,stm32f4-flash-controller", "", 2048, 2 * F4_BANK),
        ("st,stm32f7-flash-controller", "", 512, [(16, 4), (64, 1), (128, 3)]),
        ("st,stm32f7-flash-controller", "", 2048, [(32, 4), (128, 1), (256, 7)]),
        (GD32, "gd,gd32-nv-flash-v3", 3072, [*F4_BANK, *F4_BANK, (256, 4)]),
        (GD32, "gd,gd32-nv-flash-v2", 512, [(2, 256)]),
        (GD32, "gd,gd32-nv-flash-v2", 3072, [(2, 256), (4, 640)]),
    ],
)
def test_unequal_sectors_are_those_of_zephyrs_drivers(controller, kind, size, runs):
    numbers = {"write-block-size": 2, "bank0-page-size": 2 * KIB, "bank1-page-size": 4 * KIB}
    sectors = keys(controller, "gd32f4xx", numbers, size, [kind, "soc-nv-flash"])["sectors"]
    assert [(run["size"] // KIB, run["count"]) for run in sectors] == runs
