"""From Zephyr's devicetree and Kconfig to a build that pqboot's commands take."""

from dataclasses import replace

import pytest

from pqboot.config.board import load_board
from pqboot.config.geometry import Area
from pqboot.config.layout import load_layout
from pqboot.errors import PqbootError
from pqboot.zephyr.board import partitions
from pqboot.zephyr.inputs import Kconfig, Node
from pqboot.zephyr.locks import UNLOCKED_WARNING
from tests.zephyr.boards import FLASH, NRF52840, STM32F429, STM32WBA52

UNKNOWN = replace(NRF52840, controller=["acme,flash"], config={"BOARD": '"acme"'})


def test_the_nrf52840_dk_gets_the_layout_and_the_lock_of_its_port(tmp_path):
    build, warnings = NRF52840.configured(tmp_path)
    board = load_board("nrf52840dk")
    own = load_layout(board.layout_file, board, "swap-move")
    for name in ("boot", "images", "store", "secret", "code", "header_size"):
        assert getattr(build.layout, name) == getattr(own, name)
    assert build.layout.board.protection == board.protection
    assert build.secret_source == "random"
    assert UNLOCKED_WARNING not in warnings


def test_a_chip_without_a_hook_has_no_secret_and_says_so(tmp_path):
    build, warnings = STM32F429.configured(tmp_path)
    assert UNLOCKED_WARNING in warnings
    assert (build.secret_source, build.layout.secret.size) == ("none", 0)
    assert build.layout.board.protection.bootloader == "NOT protected"
    settings = (build.folder / "config/config.cmake").read_text()
    assert "PROOF none" in settings
    assert "set(PQB_LOCK [==[none]==])" in settings


def test_unequal_sectors_are_known_though_the_devicetree_lacks_them(tmp_path):
    layout = STM32F429.configured(tmp_path)[0].layout
    assert layout.store == Area(0x0800_8000, 0x8000)
    assert layout.board.sector_at(0x0810_0000).size == 0x4000  # the second bank's first
    assert (layout.write_size, layout.sector_size) == (4, 0x2_0000)


@pytest.mark.parametrize(
    ("changes", "kernels"),
    [
        ({}, "armv7em"),
        ({"CPU_CORTEX_M4": "n", "ARMV8_M_DSP": "y"}, "armv7em"),
        ({"CPU_CORTEX_M4": "n", "CPU_CORTEX_M0PLUS": "y"}, "armv6m"),
        ({"CPU_CORTEX_M4": "n", "CPU_CORTEX_M3": "y"}, "c"),
        ({"CPU_CORTEX_M4": "n", "CPU_CORTEX_M": "n", "RISCV": "y", "RISCV_ISA_EXT_M": "y"}, "rv32"),
    ],
)
def test_the_core_chooses_the_kernels(tmp_path, changes, kernels):
    build, _ = STM32F429.with_config(**changes).configured(tmp_path)
    assert build.layout.board.kernels == kernels


@pytest.mark.parametrize(
    ("board", "cause"),
    [
        (NRF52840.with_partitions(slot1=None), "has no slot1_partition"),
        (NRF52840.with_config(PQBOOT_IMAGES="2"), "has no slot2_partition"),
        (replace(NRF52840, elsewhere=("slot1",)), "slot1_partition is not a partition of flash0"),
        (NRF52840.with_partitions(storage=(0xB000, 0x1000)), "boot_partition .* overlaps storage"),
        (NRF52840.with_partitions(storage=(0xF7000, 0x9000)), "slot1_partition .* overlaps stor"),
        (NRF52840.with_partitions(boot=(0, 0xD000)), "boot_partition .* overlaps slot0"),
        (NRF52840.with_partitions(boot=(0x1000, 0xB000)), "boot must start at 0x0"),
        (NRF52840.with_partitions(boot=(0, 0x3000)), "no room for code"),
        (STM32F429.with_partitions(slot1=(0x6_0000, 0x3_0000)), "not whole sectors"),
        (STM32F429.with_config(PQBOOT_BOOT_PROOF="y"), "hides no secret"),
        (STM32F429.with_config(CPU_CORTEX_M_HAS_VTOR="n"), "no VTOR"),
        (STM32F429.with_config(CPU_CORTEX_M="n", XTENSA="y"), "only on Cortex-M and on RV32I"),
        (STM32F429.with_config(TRUSTED_EXECUTION_NONSECURE="y"), "secure world"),
        (STM32F429.with_config(FLASH_LOAD_OFFSET="0x20000"), "from the start of the flash"),
        (NRF52840.with_config(PQBOOT_BOOT_PROFILE='"fast"'), "CONFIG_MAIN_STACK_SIZE=13824"),
        (replace(NRF52840, numbers={"write-block-size": 4}), "no erase-block-size"),
        (replace(NRF52840, numbers={"erase-block-size": 4096}), "no write-block-size"),
        (
            STM32F429.with_partitions(slot0=(0x2_0000, 0x2_0000), slot1=(0x4_0000, 0x2_0000)),
            "they suit PQBOOT_MODE_OVERWRITE$",
        ),
        (NRF52840.with_partitions(boot=(0, 0xB800)), "not whole sectors"),
        (
            replace(NRF52840, numbers={"erase-block-size": 2048, "write-block-size": 4}),
            "lock needs a sector_size of 0x1000, not 0x800",
        ),
        (
            NRF52840.with_partitions(
                boot=(0, 0x8_1000), slot0=(0x9_0000, 0x3_0000), slot1=(0xC_0000, 0x3_0000)
            ),
            "0x80000",
        ),
        (NRF52840.with_config(PM_S2RAM="y"), "resume an application before anything is locked"),
        (STM32WBA52.with_config(PQBOOT_IMAGES="1"), "needs CONFIG_PQBOOT_IMAGES=2"),
        (replace(STM32WBA52, flash=(0x0C00_0000, 0x20_0000)), "lock needs a flash.size"),
        (UNKNOWN, r"does not know this flash \(acme,flash\)"),
    ],
)
def test_what_cannot_work_stops_the_build(tmp_path, board, cause):
    with pytest.raises(PqbootError, match=cause):
        board.configured(tmp_path)
    assert not (tmp_path / "out/layout.json").exists()


def test_a_user_can_vouch_for_an_unknown_flash_but_not_for_one_that_faults(tmp_path):
    vouched = UNKNOWN.with_config(PQBOOT_FLASH_READS_NEVER_FAULT="y")
    assert vouched.configured(tmp_path)[0].layout.sector_size == 4096
    with_ecc = replace(vouched, controller=["st,stm32l4-flash-controller"])
    with pytest.raises(PqbootError, match="torn raises an NMI"):
        with_ecc.configured(tmp_path)


def test_the_build_depends_on_each_key_that_a_policy_names(tmp_path, board_key):
    (tmp_path / "policy.toml").write_text(f"version = 1\n[keys.a]\nfile = '{board_key()}'\n")
    build, _ = NRF52840.with_config(PQBOOT_BOOT_POLICY_FILE='"policy.toml"').configured(tmp_path)
    inputs = f"set(PQB_INPUTS [==[{tmp_path / 'policy.toml'};{board_key()}]==])"
    assert inputs in (build.folder / "config/config.cmake").read_text()


def test_partitions_may_be_nested_ungrouped_or_disabled():
    """As Zephyr's binding zephyr,mapped-partition allows."""

    def with_node(path, reg, **more):
        node = Node(f"{FLASH}/{path}", [path.rpartition("/")[2]], reg=reg, **more)
        tree = NRF52840.with_partitions(slot1=None).tree()
        both = Node(f"{FLASH}/both", reg=[0x8_2000, 0x7_6000])
        slot1 = Node(f"{both.path}/slot1", ["slot1_partition"], reg=[0x1000, 0x7_5000])
        nodes = tree.nodes | {each.path: each for each in (both, slot1, node)}
        return partitions(replace(tree, nodes=nodes), 1)

    assert with_node("partitions/slot0/secure", [0, 0x1000])["slot1_partition"].start == 0x8_3000
    assert with_node("old", [0xB000, 0x1000], enabled=False)["boot_partition"].size == 0xC000
    for path in ("settings", "partitions/boot/settings"):
        with pytest.raises(PqbootError, match=r"boot_partition .* overlaps settings"):
            with_node(path, [0xB000, 0x1000])


def test_the_flash_is_where_kconfig_has_it_linked(tmp_path):
    """As on xg24_rb4187c, whose devicetree has it at 0."""
    board = replace(STM32F429, flash=(0, 0x20_0000)).with_config(FLASH_BASE_ADDRESS="0x08000000")
    layout = board.configured(tmp_path)[0].layout
    assert (layout.boot.start, layout.images[0].primary.start) == (0x0800_0000, 0x0802_0000)


def test_configuring_again_rewrites_nothing(tmp_path):
    def times():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.*")}

    NRF52840.configured(tmp_path)
    before = times()
    NRF52840.configured(tmp_path)
    assert times() == before != {}


def test_kconfig_is_read_as_zephyr_writes_it(tmp_path):
    path = tmp_path / ".config"
    path.write_text(
        'CONFIG_A=y\n# CONFIG_B is not set\nCONFIG_C=0x10\nCONFIG_D="a \\"b\\" c\\\\d"\n'
    )
    config = Kconfig.read(path)
    assert (config.has("A"), config.has("B"), config.number("C")) == (True, False, 16)
    assert config.text("D") == 'a "b" c\\d'
