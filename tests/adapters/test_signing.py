"""The signing commands that Zephyr and TF-M builds issue."""

import io
import os
import random
import re
import struct
import subprocess
import sys
from pathlib import Path

import cbor2
import pytest
from intelhex import IntelHex

from tests.adapters.rig import ADAPTERS, Device, cmake, configure
from tests.support.signing.tool import imgtool_pq, stock_imgtool

BODY = random.Random(0).randbytes(2000)
TRAILER_MAGIC = bytes.fromhex("77c295f360d2ef7f3552500f2cb67980")

LAYOUT = """\
# 1 "signing_layout.c"
enum image_attributes {
    RE_SECURE_IMAGE_OFFSET = (0x0),
    RE_SIGN_BIN_SIZE = ((0x4000UL) + (16 * 1024U)),
    %s
};
"""
TFM_COMMON = "--public-key-format full --align 1 --pad --pad-header -H 0x400 -s 1 -L 128"


@pytest.fixture
def both_accept(host_build, vendor, tmp_path):
    """The adapter, and then stock imgtool with the classical key."""
    device = Device(host_build("adapter_loader"), tmp_path / "device", vendor.key_table())

    def check(path, classical, index=0):
        data = path.read_bytes()
        if path.suffix == ".hex":
            data = IntelHex(io.StringIO(data.decode())).tobinstr()
        assert device.check(data, index=index).verdict == "passed by signature"
        assert stock_imgtool("verify", "-k", classical, path).exit_code == 0
        return data

    return check


@pytest.fixture(scope="module")
def rsa_key(tmp_path_factory):
    """Both builds' default kind of key."""
    path = tmp_path_factory.mktemp("rsa") / "rsa.pem"
    imgtool_pq("keygen", "-t", "rsa-3072", "-k", path)
    return path


@pytest.mark.parametrize(
    ("mode", "ending", "suffix"),
    [
        ("--align 4", "", ".bin"),
        ("--align 4", "", ".hex"),
        ("--align 4", "--pad --confirm", ".bin"),
        ("--align 4", "--pad --confirm", ".hex"),
        ("--overwrite-only --align 1", "", ".bin"),
    ],
)
def test_zephyrs_commands(both_accept, vendor, rsa_key, tmp_path, mode, ending, suffix):
    source, signed = tmp_path / f"zephyr{suffix}", tmp_path / f"zephyr.signed{suffix}"
    linked = bytes(0x200) + BODY  # the linker leaves room for the header
    source.write_bytes(linked)
    if suffix == ".hex":
        records = IntelHex()
        records.frombytes(linked, 0xC000)
        records.write_hex_file(source)
    imgtool = Path(sys.executable).with_name("imgtool-pq")
    command = [sys.executable, imgtool, "sign", "--version", "1.2.0+0", "--header-size", "0x200"]
    command += ["--slot-size", "32768", *mode.split(), "--key", rsa_key]
    command += ["--key", vendor.key("release")]  # CONFIG_MCUBOOT_EXTRA_IMGTOOL_ARGS
    subprocess.run([*command, *ending.split(), source, signed], check=True)
    data = both_accept(signed, rsa_key)
    assert data[0x200:].startswith(BODY)
    assert data.endswith(TRAILER_MAGIC) == bool(ending)


@pytest.mark.parametrize("flags", [[], ["--sha", "512"], ["--pure"]])
def test_ed25519_in_each_of_mcuboots_ways(both_accept, vendor, tmp_path, flags):
    key, source, signed = (tmp_path / name for name in ("ed25519.pem", "in.bin", "out.bin"))
    imgtool_pq("keygen", "-t", "ed25519", "-k", key)
    source.write_bytes(BODY)
    layout = ["-v", "1.0.0", "-H", "0x200", "--pad-header", "-S", "0x8000"]
    imgtool_pq("sign", *layout, "-k", key, "-k", vendor.key("release"), *flags, source, signed)
    assert both_accept(signed, key)[0x200:].startswith(BODY)


@pytest.fixture
def wrapper(vendor, tmp_path):
    """Runs it by name, beside another imgtool, as TF-M's build does."""
    (tmp_path / "imgtool.py").write_text("raise SystemExit('the wrong imgtool')")
    (tmp_path / "in.bin").write_bytes(BODY)

    def run(layout, flags, *, more_layout="", **variables):
        (tmp_path / layout).write_text(LAYOUT % more_layout)
        environment = {
            "PATH": f"{ADAPTERS / 'tfm'}{os.pathsep}{os.environ['PATH']}",
            "PQBOOT_PYTHON": sys.executable,
            "PQBOOT_TFM_KEY": vendor.key("release"),
            **variables,
        }
        command = ["mcuboot_imagesign_wrapper", "--layout", layout, *flags, "in.bin", "out.bin"]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


@pytest.mark.parametrize(
    ("part", "index", "flags", "software"),
    [
        ("s", 0, ["-v", "2.3.0", "-d", "(1,0.0.0+0)", "--overwrite-only"], "SPE"),
        ("ns", 1, ["--version", "0.0.0", "-d", "(0, 0.0.0+0)", "--overwrite-only"], "NSPE"),
        ("s_ns", 0, ["--version", "2.3.0", "--confirm"], "NSPE"),
    ],
)
def test_tfms_commands(wrapper, both_accept, rsa_key, tmp_path, part, index, flags, software):
    flags = [*flags, "-k", rsa_key, *TFM_COMMON.split(), "--measured-boot-record"]
    result = wrapper(f"signing_layout_{part}.o", flags)
    assert result.returncode == 0, result.stderr
    data = both_accept(tmp_path / "out.bin", rsa_key, index)
    assert (len(data), data[-16:]) == (0x8000, TRAILER_MAGIC)
    assert data[0x400:].startswith(BODY)
    assert cbor2.dumps(software) in data[0x400 + len(BODY) :][:200]


def test_a_tfm_that_runs_its_wrapper_by_path(both_accept, vendor, tmp_path):
    (tmp_path / "in.bin").write_bytes(BODY)
    (tmp_path / "signing_layout_s.o").write_text(LAYOUT % "")
    flags = f"-v 1.0.0 --layout signing_layout_s.o -k {vendor.key('p256')} {TFM_COMMON}"
    settings = {"KEY": vendor.key("release"), "PLATFORM_DEFAULT_IMAGE_SIGNING": "ON"}
    sign = ["--build", tmp_path, "--target", "signed_images"]
    variables = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PQBOOT_TFM_KEY": vendor.key("release"),
    }

    warning = configure("tfm", tmp_path, SIGNING_FLAGS=f"{flags} in.bin out.bin", **settings)
    assert "signed without ML-DSA" in cmake(*sign, fails=True, variables=variables)

    advice = re.search(r"Pass -DPython3_EXECUTABLE=(\S+)", warning)[1]
    output = configure("tfm", tmp_path, variables=variables, Python3_EXECUTABLE=advice)
    assert "without ML-DSA" not in output
    cmake(*sign, variables=variables)
    assert both_accept(tmp_path / "out.bin", vendor.key("p256"))[0x400:].startswith(BODY)


def test_tfms_direct_xip_address_and_a_key_for_each_image(wrapper, both_accept, vendor, tmp_path):
    flags = ["-v", "1.0.0", "-k", vendor.key("p256"), *TFM_COMMON.split()]
    keys = {"PQBOOT_TFM_KEY": vendor.key("other"), "PQBOOT_TFM_KEY_S": vendor.key("release")}
    fixed = "RE_IMAGE_ROM_FIXED = ((0x0) + (1 << 19))"
    assert wrapper("signing_layout_s.o", flags, more_layout=fixed, **keys).returncode == 0
    data = both_accept(tmp_path / "out.bin", vendor.key("p256"))
    assert struct.unpack_from("<I8xI", data, 4) == (0x80000, 0x100)


@pytest.mark.parametrize(
    ("flags", "settings", "cause"),
    [
        ([], {"PQBOOT_TFM_KEY": ""}, "set PQBOOT_TFM_KEY_S or PQBOOT_TFM_KEY"),
        ([], {"PQBOOT_TFM_KEY": "key.pem"}, "absolute path"),
        ([], {"more_layout": "RE_IMAGE_ROM_FIXED = exit(0)"}, "cannot work out"),
        (["-Eenc.pem"], {}, "--encrypt would make an image"),
        (["--psa-key-ids", "7"], {}, "--psa-key-ids would make an image"),
    ],
)
def test_tfm_gets_no_image_that_would_not_boot(wrapper, vendor, tmp_path, flags, settings, cause):
    flags = ["-v", "1.0.0", "-k", vendor.key("p256"), *TFM_COMMON.split(), *flags]
    result = wrapper("signing_layout_s.o", flags, **settings)
    (line,) = result.stderr.splitlines()
    assert result.returncode != 0
    assert cause in line
    assert not (tmp_path / "out.bin").exists()
