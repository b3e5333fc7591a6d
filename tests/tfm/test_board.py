"""What the tools do for a board that starts TF-M, and the port under Renode."""

import json
import re
from dataclasses import replace

import pytest

from pqboot.config.board import load_board
from pqboot.config.layout import layout_from_table
from pqboot.config.options import BuildOptions
from pqboot.config.tables import read_table
from pqboot.emulator import qemu_run
from pqboot.errors import PqbootError
from pqboot.testing import Area, Outcome
from tests.support.board.command import pqboot

BLOCK = 0x2_0000
LOCK_THE_MPC = "codeMpc WriteDoubleWord 0 0x80000000"


def board_with(folder, base, line):
    (folder / "board.toml").write_text(f'format = 1\nbased_on = "{base}"\n{line}\n')
    return load_board(folder)


def test_only_image_1s_code_is_non_secure_whatever_tfm_asks(firmware, release):
    device = firmware.provision(*release(1))
    device.boot()
    device.run_until("tfm: waiting")
    assert device.lines.count("tfm: state READY") == 2
    starts = range(0, firmware.layout.board.flash.size, BLOCK)
    opened = [at for at in starts if "True" in device.machine.run(f"codeMpc IsNonSecure {at}")]
    assert opened == [0x10_0000, 0x12_0000, 0x14_0000]


def test_nothing_starts_if_the_mpc_was_locked_otherwise(firmware, release):
    device = firmware.provision(*release(1))
    device.boot(prepare=[LOCK_THE_MPC])
    device.run_until("cannot be locked")
    assert device.run_for(0.1).outcome is Outcome.NOTHING_BOOTABLE


def test_the_stack_stays_clear_of_the_shared_data_below_it(firmware, release):
    """A lock that fails stops the bootloader at its very end, before it wipes its RAM."""
    device = firmware.provision(*release(1))
    device.boot(*release(2), prepare=[LOCK_THE_MPC])
    device.run_until("cannot be locked")
    assert "pqboot: image 1 swapping" in device.lines
    lowest = device.machine.run(f"sysbus ReadBytes {firmware.layout.board.ram.start} 256")
    assert re.findall(r"0x(\w\w),", lowest) == ["A5"] * 256


def test_the_build_says_what_tfm_needs_and_what_is_not_locked(tmp_path, board_key):
    flags = "--key", board_key(), "--mode", "overwrite", "--out", tmp_path
    result = pqboot("build", "--board", "an521", *flags)
    assert "build TF-M with: -DMCUBOOT_UPGRADE_STRATEGY=OVERWRITE_ONLY" in result.out
    assert "no secret and no proof; bootloader: NOT locked" in result.err
    layout = json.loads((tmp_path / "layout.json").read_text())
    assert layout["shared_data"] == {"start": 0x3800_0000, "size": 1024}


@pytest.mark.parametrize("mode", ["swap-offset", "direct-xip", "ram-load"])
def test_a_mode_that_tfm_cannot_update_in_is_refused(mode):
    with pytest.raises(PqbootError, match=f"has no {mode}; give --mode swap-move or overwrite"):
        BuildOptions("an521", mode=mode)


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--hash", "none"], "attestation needs SHA-2"), (["--proof", "hmac"], "hides no secret")],
)
def test_what_the_board_cannot_have_is_refused(tmp_path, options, cause):
    assert cause in pqboot("build", "--board", "an521", "--out", tmp_path, *options).error(2)


@pytest.mark.parametrize(("name", "index"), [("secure.bin", 1), ("app.bin", 0)])
def test_a_binary_is_not_signed_as_the_other_image(firmware, name, index):
    with pytest.raises(PqbootError, match="is linked for another address"):
        firmware.sign("1.0.0", source=firmware.folder / name, index=index)


@pytest.mark.parametrize(
    ("address", "left"), [(0x3001_FC00, 0x1_FC00), (0x3002_0000, 0x2_0000), (0x2FFF_FC00, 0x2_0000)]
)
def test_the_shared_data_ends_the_ram_or_lies_outside_it(tmp_path, address, left):
    board = board_with(tmp_path, "stm32wba52", f"tfm_shared_data = {address}")
    assert (board.shared_data, board.unshared_ram.size) == (Area(address, 1024), left)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tfm_shared_data = 0x3000_0000", "start ram at 0x30000400, or end it there"),
        ("tfm_shared_data = 0x0c00_0000", "is in the flash"),
        ("tfm_shared_data = -1024", "tfm_shared_data"),
        ("tfm_shared_data = 0xffff_ff00", "below 4 GiB"),
        ('qemu_machine = "mps2-an521,dumpdtb=x"', "qemu_machine"),
        ("nonsecure_block_size = 0", "nonsecure_block_size must be a power of two"),
        ("nonsecure_block_size = 0x3000", "nonsecure_block_size must be a power of two"),
    ],
)
def test_a_wrong_key_is_refused(tmp_path, line, cause):
    with pytest.raises(PqbootError, match=cause):
        board_with(tmp_path, "stm32wba52", line)


def test_qemu_is_refused_for_a_board_that_it_lacks(firmware, tmp_path):
    layout = replace(firmware.layout, board=load_board("stm32wba52"))
    with pytest.raises(PqbootError, match="states no qemu_machine"):
        qemu_run.run(replace(firmware.build, layout=layout), tmp_path / "none")


def padded_app(firmware, size):
    """The non-secure sample, which takes that much once signed, by a signer that knows no limit."""
    body = (firmware.folder / "app.bin").read_bytes()

    def signed(body):
        return firmware.sign("2.0.0", "--max-sectors", 1, body=body, index=1)

    return signed(body + bytes(size - len(signed(body))))


def test_the_largest_image_1_is_non_secure_to_its_end(firmware):
    """The model has the FPGA's blocks. QEMU's are too small to show this."""
    layout = firmware.layout
    device = firmware.provision(firmware.sign("1.0.0"), padded_app(firmware, layout.capacity(1)))
    device.boot()
    device.run_until("app: running v2.0.0")
    last = layout.images[1].primary.start - layout.board.flash.start + layout.capacity(1) - 1
    assert "True" in device.machine.run(f"codeMpc IsNonSecure {last}")


def test_an_update_that_reaches_the_trailers_block_is_refused(firmware):
    device = firmware.provision(*(firmware.sign("1.0.0", index=index) for index in (0, 1)))
    boot = device.boot(padded_app(firmware, 3 * BLOCK + 1))
    cause = "too large for the slot (393217 bytes, room for 393216)"
    assert f"pqboot: image 1 refused: {cause}" in boot.lines
    device.run_until("app: running v1.0.0")


@pytest.mark.parametrize("excess", [0, 1])
def test_provision_warns_of_it(firmware, tmp_path, excess):
    large = tmp_path / "large.bin"
    large.write_bytes(padded_app(firmware, 3 * BLOCK + excess))
    images = "--image", firmware.sign_file("1.0.0", index=0), "--image", large
    result = pqboot("provision", firmware.folder, "--device", tmp_path / "device.bin", *images)
    warning = "has 393217 bytes, but this build has room for 393216"
    assert (result.code, warning in result.err, "room" in result.err) == (0, excess, excess)


def test_sign_refuses_it_too(firmware, tmp_path):
    source, body = tmp_path / "large.bin", (firmware.folder / "app.bin").read_bytes()
    spare = 3 * BLOCK - len(firmware.sign("2.0.0", index=1))
    source.write_bytes(body + bytes(spare))
    assert len(firmware.sign("2.0.0", source=source, index=1)) == 3 * BLOCK
    source.write_bytes(body + bytes(spare + 4))
    with pytest.raises(PqbootError, match="keeps 131072 for the trailer; 4 bytes too many"):
        firmware.sign("2.0.0", source=source, index=1)


def layout_with(mode, primary, secondary):
    board = load_board("an521")
    table = read_table(board.layout_file)
    table["image"][1]["primary"] |= primary
    table["image"][1]["secondary"] |= secondary
    return layout_from_table(table, board, mode)


@pytest.mark.parametrize(
    ("mode", "secondary", "kib"),
    [
        ("swap-move", {}, [504, 384]),
        ("overwrite", {}, [508, 384]),
        ("swap-move", {"size": 2 * BLOCK}, [504, 128]),
    ],
)
def test_only_image_1_is_held_to_whole_blocks(mode, secondary, kib):
    layout = layout_with(mode, {}, secondary)
    assert [layout.capacity(index) / 1024 for index in (0, 1)] == kib


@pytest.mark.parametrize(
    ("primary", "cause"),
    [
        ({"start": 0x1010_1000, "size": 3 * BLOCK}, "it can start at 0x10120000"),
        ({"size": BLOCK}, "only whole blocks of 0x20000 bytes, but its slots leave it 0x1e000"),
    ],
)
def test_a_slot_that_does_not_suit_the_blocks_is_refused(primary, cause):
    with pytest.raises(PqbootError, match=cause):
        layout_with("swap-move", primary, {})
