"""The checks on an application that sysbuild builds, and its signature."""

import json
import subprocess
import uuid
from dataclasses import replace

import pytest
from intelhex import IntelHex

from pqboot.errors import PqbootError
from pqboot.zephyr import application
from pqboot.zephyr.inputs import Kconfig
from tests.support.board.skips import symbols
from tests.support.host import ROOT
from tests.support.signing.tool import imgtool_pq
from tests.zephyr.boards import APPLICATION_CONFIG, NRF52840, STM32WBA52
from tests.zephyr.workspace import idle_program


@pytest.fixture
def config(board_key):
    key = {"MCUBOOT_SIGNATURE_KEY_FILE": f'"{board_key()}"'}
    return lambda **changes: Kconfig(APPLICATION_CONFIG | key | changes)


@pytest.fixture
def sign(tmp_path, board_key, config):
    def signed(board=NRF52840, **changes):
        trusting = board.with_config(PQBOOT_BOOT_KEY_FILE=f'"{board_key()}"')
        (tmp_path / "zephyr.bin").write_bytes(idle_program(board))
        application.sign(
            trusting.configured(tmp_path)[0], config(**changes), tmp_path / "zephyr.bin"
        )
        return tmp_path / "zephyr.signed.bin"

    return signed


@pytest.mark.parametrize(
    ("board", "changes", "cause"),
    [
        (NRF52840.with_partitions(slot0=(0xD000, 0x7_5000)), {}, "slot0_partition is 0xd000"),
        (NRF52840.with_partitions(storage=(0xF_7000, 0x9000)), {}, "overlaps storage"),
        (replace(NRF52840, code_partition="slot1"), {}, "choose slot0_partition"),
        (NRF52840, {"ROM_START_OFFSET": "0x400"}, "CONFIG_PQBOOT_HEADER_SIZE=0x400"),
        (NRF52840, {"UPDATEABLE_IMAGE_NUMBER": "2"}, "CONFIG_PQBOOT_IMAGES=2"),
        (NRF52840, {"BUILD_OUTPUT_BIN": "n"}, "needs CONFIG_BUILD_OUTPUT_BIN"),
        (NRF52840, {"MCUBOOT_GENERATE_UNSIGNED_IMAGE": "y"}, "no unsigned image starts"),
        (NRF52840, {"MCUBOOT_GENERATE_CONFIRMED_IMAGE": "y"}, "needs no confirming"),
        (NRF52840, {"MCUBOOT_ENCRYPTION_KEY_FILE": '"a.pem"'}, "has no encryption"),
        (NRF52840, {"MCUBOOT_SIGNATURE_KEY_FILE": '"/no/key.pem"'}, "there is no key /no/key.pem"),
    ],
)
def test_an_application_that_does_not_suit_is_refused(tmp_path, config, board, changes, cause):
    build, _ = NRF52840.configured(tmp_path)
    application.check(build, NRF52840.tree(), config())
    with pytest.raises(PqbootError, match=cause):
        application.check(build, board.tree(), config(**changes))


@pytest.mark.parametrize("board", [NRF52840, STM32WBA52], ids=["one image", "the secure image"])
def test_both_files_hold_one_signature_made_with_the_users_flags(sign, board_key, board):
    signed = sign(board, MCUBOOT_EXTRA_IMGTOOL_ARGS='"-s 7 --custom-tlv 0xa0 \\"a b\\""')
    records = IntelHex(str(signed.with_suffix(".hex")))
    assert records.minaddr() == board.flash[0] + board.partitions["slot0"][0]
    assert records.tobinstr() == signed.read_bytes()
    assert b"\xa0\0\3\0a b" in signed.read_bytes()
    report = json.loads(imgtool_pq("verify", "--json", "-k", board_key(), signed).stdout)
    assert (report["version"], report["security_counter"]) == ("1.2.3+4", 7)


def test_the_vendor_that_kconfig_names_is_signed(sign):
    vendor = "12345678-1234-5678-1234-567812345678"
    signed = sign(MCUBOOT_IMGTOOL_UUID_VID="y", MCUBOOT_IMGTOOL_UUID_VID_NAME=f'"{vendor}"')
    assert b"\x74\0\x10\0" + uuid.UUID(vendor).bytes in signed.read_bytes()


@pytest.mark.parametrize(
    ("kind", "cause"), [("ml-dsa-65", "unknown key"), ("ecdsa-p256", "would not start|not signed")]
)
def test_a_key_that_the_bootloader_does_not_trust_leaves_no_file(sign, board_key, kind, cause):
    folder = sign().parent
    with pytest.raises(PqbootError, match=cause):
        sign(MCUBOOT_SIGNATURE_KEY_FILE=f'"{board_key("other", kind)}"')
    assert not list(folder.glob("zephyr.signed.*"))


@pytest.mark.parametrize("zephyrs_own", ["", ". += 0x200;"], ids=["4.0", "with room already"])
def test_a_risc_v_application_starts_after_its_header(tmp_path, zephyrs_own):
    room = (ROOT / "zephyr/application/header_room.ld").read_text()
    script = f"SECTIONS {{ rom_start 0x800c000 : {{ {zephyrs_own} {room} *(.init) }} }}"
    (tmp_path / "link.ld").write_text(script.replace("CONFIG_ROM_START_OFFSET", "0x200"))
    (tmp_path / "entry.S").write_text('.section .init, "ax"\n.global _start\n_start: nop\n')
    command = "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 -nostdlib -T link.ld entry.S"
    subprocess.run(command.split(), cwd=tmp_path, check=True)
    assert symbols(tmp_path / "a.out")["_start"] == 0x800_C200
