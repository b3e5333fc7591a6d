"""The port on a model that is not ours, beneath a stand-in for TF-M."""

import contextlib
import hashlib
import re
import signal
import struct
import subprocess
import sys

import cbor2
import pytest
import serial

from pqboot.testing import Area
from tests.support.board.command import pqboot

TYPE, MEASUREMENT = 1, 2


@contextlib.contextmanager
def serving(firmware, path):
    """Yields a function that sends a command, and returns the lines up to the next prompt."""
    command = [sys.executable, "-m", "pqboot", "run", firmware.folder, "--device", path]
    command += ["--qemu", "--serve", "--for", "120"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        try:
            port = serial.Serial(run.stdout.readline().removeprefix("serial port: ").strip())

            def tell(letter):
                port.write(letter.encode())
                lines = []
                while (line := run.stdout.readline()) != "tfm: waiting\n":
                    assert line, lines
                    assert "panic" not in line
                    assert "no bootable" not in line, lines
                    lines.append(line)
                return "".join(lines)

            with port:
                yield tell
        finally:
            run.send_signal(signal.SIGINT)
    assert run.returncode == 0


def check(said, images, state):
    assert re.findall(r"state (\w+)", said) == [state, state]
    for index, (image, kind) in enumerate(zip(images, ("SPE", "NSPE"), strict=True)):
        (version,) = re.findall(rf"tfm: version {index} (\w+)", said)
        (record,) = re.findall(rf"tfm: record {index} (\w+)", said)
        claims = cbor2.loads(bytes.fromhex(record))
        hashed = image[: sum(struct.unpack_from("<HHI", image, 8))]
        assert bytes.fromhex(version) == image[20:28]
        assert (claims[TYPE], claims[MEASUREMENT]) == (kind, hashlib.sha256(hashed).digest())


def saved(device, folder):
    device.save(folder / "device.bin")
    return folder / "device.bin"


def run(firmware, path, *flags):
    return pqboot("run", firmware.folder, "--device", path, "--qemu", *flags)


def test_both_images_are_tried_reverted_and_kept_through_resets(firmware, release, tmp_path):
    first, second = release(1), release(2)
    device = firmware.provision(*first)
    storage = firmware.layout.storage
    device.write(storage.start, b"\x5a" * storage.size)
    for slots, image in zip(firmware.layout.images, second, strict=True):
        device.write(slots.secondary.start, image)
    path = saved(device, tmp_path)
    with serving(firmware, path) as tell:
        check(tell(""), first, "READY")
        tell("i")
        check(tell("r"), second, "TRIAL")
        check(tell("r"), first, "READY")
        tell("i")
        check(tell("r"), second, "TRIAL")
        tell("a")
        check(tell("r"), second, "READY")
        tell("i")
        said = tell("r")
        assert said.count("refused: security counter too low") == 2
        check(said, second, "READY")

    check(run(firmware, path, "--until", "waiting").out, second, "READY")
    assert firmware.load(path).read(storage) == b"\x5a" * storage.size


def test_an_image_without_a_trailer_would_stay_on_trial(firmware, release, tmp_path):
    """Which is why `provision` writes one."""
    device = firmware.provision(*release(1))
    for slots in firmware.layout.images:
        device.erase(Area(slots.primary.end - 64, 64))
    with serving(firmware, saved(device, tmp_path)) as tell:
        tell("")
        tell("a")
        assert re.findall(r"state (\w+)", tell("q")) == ["TRIAL", "TRIAL"]


def test_the_stand_in_faults_if_the_bootloader_leaves_the_mpc_alone(firmware, release, tmp_path):
    """As TF-M does under its own BL2. Here, the chip starts at the stand-in's vectors."""
    images = release(1)
    device = firmware.provision(*images)
    device.write(firmware.layout.boot.start, images[0][0x400:0x440])
    result = run(firmware, saved(device, tmp_path), "--until", "fault\n")
    assert result.out.splitlines() == ["tfm: panic: fault"]


def test_the_samples_take_an_update_and_revert_it(firmware, tmp_path):
    path = saved(firmware.provision(*(firmware.sign("1.0.0", index=i) for i in (0, 1))), tmp_path)
    update = firmware.sign_file("2.0.0", index=1)
    assert run(firmware, path, "--update", update, "--until", "app: running v2.0.0").code == 0
    result = run(firmware, path)
    assert (result.code, result.err) == (0, "")
    assert "app: running v1.0.0+0" in result.out.splitlines()


def test_exit_codes_tell_what_did_not_come(firmware, release, tmp_path):
    path = saved(firmware.provision(release(1)[0]), tmp_path)
    result = run(firmware, path)
    assert (result.code, result.out.splitlines()[-1]) == (1, "pqboot: no bootable image")
    result = run(firmware, path, "--until", "waiting", "--for", 0.1)
    assert result.code == 5
    assert "did not show 'waiting'" in result.err


def test_a_lock_up_leaves_the_file_as_it_was(firmware, release, tmp_path):
    device = firmware.provision(*release(1))
    device.write(firmware.layout.boot.start + 4, bytes(60))  # no handler can run
    path = saved(device, tmp_path)
    before = path.read_bytes()
    result = run(firmware, path)
    assert result.code == 4
    assert "pqboot: error: QEMU failed: qemu: fatal: Lockup" in result.err
    assert path.read_bytes() == before


@pytest.mark.parametrize("flags", [["--confirm"], ["--cut-power", 3], ["--gdb", 0]], ids=str)
def test_renodes_options_are_refused(firmware, tmp_path, flags):
    assert f"--qemu or {flags[0]}," in run(firmware, tmp_path / "none", *flags).error(2)
