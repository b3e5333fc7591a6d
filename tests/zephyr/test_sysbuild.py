"""sysbuild.conf to merged.hex, by the module's CMake under a stand-in for sysbuild."""

import shutil

import pytest

from pqboot.build.build_dir import load_build
from tests.support.signing.tool import imgtool_pq
from tests.zephyr.boards import NRF52840
from tests.zephyr.workspace import PQBOOT, Workspace

MCUBOOT = "SB_CONFIG_BOOTLOADER_MCUBOOT=y"
OVERWRITE = "SB_CONFIG_PQBOOT_MODE_OVERWRITE=y"
OFFSET = "SB_CONFIG_PQBOOT_MODE_SWAP_OFFSET=y"
KEY = 'SB_CONFIG_PQBOOT_KEY_FILE="key.pem"'
POLICY = 'SB_CONFIG_PQBOOT_POLICY_FILE="policy.toml"'


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ([PQBOOT, MCUBOOT], "sysbuild.conf selects two bootloaders"),
        ([MCUBOOT + "\r", PQBOOT + "\r"], "sysbuild.conf selects two bootloaders"),
        ([PQBOOT, "SB_CONFIG_BOOT_ENCRYPTION=y"], "has no encryption"),
        ([PQBOOT, 'SB_CONFIG_BOOT_SIGNATURE_KEY_FILE="a.pem"'], "set SB_CONFIG_PQBOOT_KEY_FILE"),
        ([PQBOOT, "SB_CONFIG_MCUBOOT_MODE_OVERWRITE_ONLY=y"], "pqboot's mode is swap-move"),
        ([PQBOOT, OVERWRITE, "SB_CONFIG_MCUBOOT_MODE_DIRECT_XIP=y"], "only MCUboot obeys"),
        ([PQBOOT, POLICY], "set SB_CONFIG_PQBOOT_KEY_FILE to the key of the policy"),
        ([PQBOOT, KEY], "my app/key.pem: No such file"),
        ([PQBOOT, OFFSET], "swap-offset only from Zephyr 4.1 on"),
    ],
)
def test_a_setting_that_would_be_lost_stops_the_build(tmp_path, settings, cause):
    assert cause in Workspace(tmp_path, NRF52840, *settings).configure(fails=True)


def test_the_command_line_can_choose_either_bootloader(tmp_path):
    space = Workspace(tmp_path, NRF52840, MCUBOOT, "SB_CONFIG_MCUBOOT_MODE_OVERWRITE_ONLY=y")
    space.write("command_line.conf", PQBOOT, OVERWRITE)
    assert "trusts the development key" in space.configure()
    assert load_build(space.out).layout.mode == "overwrite"
    assert "CONFIG_MCUBOOT_BOOTLOADER_MODE_OVERWRITE_ONLY=y" in space.settings_of("app")

    shutil.rmtree(space.build_folder)
    space.write("sysbuild.conf", PQBOOT)
    space.write("command_line.conf", MCUBOOT, "SB_CONFIG_BOOT_ENCRYPTION=y")
    space.configure()
    assert not space.out.exists()


def test_a_later_zephyr_gets_swap_offset_and_a_limit_on_the_size(tmp_path):
    space = Workspace(tmp_path, NRF52840, PQBOOT, OFFSET, version="4.3.0")
    space.configure()
    settings = space.settings_of("app")
    assert "CONFIG_MCUBOOT_BOOTLOADER_MODE_SWAP_USING_OFFSET=y" in settings
    assert [line for line in settings if "_BOOTLOADER_MCUBOOT" in line or "_END_" in line] == [
        "CONFIG_BOOTLOADER_MCUBOOT=y",
        "CONFIG_ROM_END_OFFSET=0x4000",
    ]


def test_an_overlay_that_only_the_application_has_stops_the_build(tmp_path):
    moved = NRF52840.with_partitions(slot1=(0x8_2000, 0x7_0000))
    output = Workspace(tmp_path, NRF52840, PQBOOT, application=moved).configure(fails=True)
    assert "slot1_partition is 0x82000..0xf2000 for the application" in output


def test_a_change_of_keys_never_leaves_a_file_that_would_not_boot(tmp_path, board_key):
    space = Workspace(tmp_path, NRF52840, PQBOOT, POLICY, KEY.replace("key", "${APP_DIR}/key"))
    space.write("policy.toml", "version = 1", "[keys.release]", 'file = "keys/release.pub"')
    (space.folder / "keys").mkdir()

    def use(name, *files):
        for file in files:
            shutil.copyfile(board_key(name), space.folder / file)

    use("first", "key.pem", "keys/release.pub")
    space.configure()
    space.build()
    imgtool_pq("verify", "-k", board_key("first"), space.signed)

    use("second", "keys/release.pub")
    assert "would not start the application" in space.build(fails=True)
    assert not space.merged.exists()
    assert not space.signed.exists()

    use("second", "key.pem")
    space.build()
    assert space.merged.exists()

    use("third", "key.pem")
    assert "would not start the application" in space.build(fails=True)
    space.merged.touch()
    space.write("sysbuild.conf", PQBOOT, MCUBOOT)
    space.configure(fails=True)
    assert not space.merged.exists()
