"""The shared data, read as TF-M's attestation service reads it."""

import hashlib
import json
import re
import struct
from importlib import metadata

import cbor2
import pytest

from imgtool_pq import keyfile
from pqboot.build import build
from pqboot.build.build_dir import load_build
from pqboot.config.options import BuildOptions
from pqboot.errors import PqbootError

TYPE, MEASUREMENT, VERSION, SIGNER, HASH_NAME = 1, 2, 4, 5, 6


def shared_data(device, firmware):
    """The boot records by module, and the bootloader's information by minor type."""
    area = json.loads((firmware.folder / "layout.json").read_text())["shared_data"]
    answer = device.machine.run(f"sysbus ReadBytes {area['start']:#x} {area['size']}")
    data = bytes(int(byte, 16) for byte in re.findall(r"0x([0-9A-F]{2}),", answer))
    magic, end = struct.unpack_from("<HH", data)
    assert (magic, len(data), any(data[end:])) == (0x2016, area["size"], False)
    records, information, offset = {}, {}, 4
    while offset < end:
        kind, size = struct.unpack_from("<HH", data, offset)
        value = data[offset + 4 : offset + 4 + size]
        if kind >> 12 == 1:
            assert kind & 0x3F == 0x3F
            records[kind >> 6 & 0x3F] = record = cbor2.loads(value)
            assert cbor2.dumps(record) == value
        else:
            assert kind >> 12 == 2
            information[kind & 0xFFF] = int.from_bytes(value, "little") if size < 8 else value
        offset += 4 + size
    assert offset == end
    return records, information


def claims(firmware, image, version, algorithm="sha256"):
    header_size, protected_size, body_size = struct.unpack_from("<HHI", image, 8)
    return {
        MEASUREMENT: hashlib.new(
            algorithm, image[: header_size + body_size + protected_size]
        ).digest(),
        VERSION: version,
        SIGNER: keyfile.load(firmware.keys[0]).key_id,
        HASH_NAME: algorithm.upper(),
    }


def test_both_images_are_measured_on_signature_and_proof_boots(firmware):
    secure = firmware.sign("1.2.3", "--boot-record", "SPE", "--security-counter", 7)
    other = firmware.sign("255.0.65535+9", "--security-counter", 300, index=1)
    device = firmware.provision(secure, other)
    version = struct.pack("<BBHI", *map(int, metadata.version("pqboot").split(".")[:3]), 0)
    capacities = [firmware.layout.capacity(index) for index in (0, 1)]
    for how in ("signature", "proof"):
        assert f"pqboot: image 0 v1.2.3+0 accepted by {how}" in device.boot().lines
        records, information = shared_data(device, firmware)
        assert records == {
            0: claims(firmware, secure, "1.2.3") | {TYPE: "SPE"},
            1: claims(firmware, other, "255.0.65535"),
        }
        assert information == {
            **{0x00: 3, 0x02: 0, 0x03: 0, 0x04: version},
            **{0x05: capacities[0], 0x06: capacities[1], 0x10: 7, 0x11: 300},
        }

    # The digest is the hash TLV, so a proof boot must notice a change to it.
    device.write(device.layout.images[0].primary.start + len(secure) - 1, bytes([secure[-1] ^ 1]))
    assert "pqboot: no bootable image" in device.boot().lines


@pytest.mark.parametrize(
    "record",
    [{MEASUREMENT: bytes(32), TYPE: "x"}, {TYPE: "x" * 24, MEASUREMENT: bytes(32)}],
    ids=["type not first", "one byte too long"],
)
def test_unusable_record_is_replaced(firmware, monkeypatch, record):
    monkeypatch.setattr("imgtool.image.create_sw_component_data", lambda *_: cbor2.dumps(record))
    secure = firmware.sign("1.0.0", "--boot-record", "SPE")
    assert cbor2.dumps(record) in secure
    device = firmware.provision(secure, firmware.sign("1.0.0", index=1))
    device.boot()
    assert shared_data(device, firmware)[0][0] == claims(firmware, secure, "1.0.0")


def test_measurement_follows_an_update_and_its_revert(build_firmware):
    firmware = build_firmware(measured_boot=True, hashes=("sha256", "sha512"), mode="swap-offset")
    first = firmware.sign("1.0.0", "--security-counter", 1)
    second = firmware.sign("2.0.0", "--sha", "512", "--boot-record", "APP", "--security-counter", 2)
    device = firmware.provision(first)
    assert "app: running v2.0.0+0" in device.boot(second).lines
    records, information = shared_data(device, firmware)
    assert records[0][MEASUREMENT] == claims(firmware, second, "2.0.0", "sha512")[MEASUREMENT]
    assert (records[0][TYPE], information[0x00], information[0x10]) == ("APP", 9, 1)
    assert "pqboot: image 0 reverting" in device.boot().lines
    assert shared_data(device, firmware)[0] == {0: claims(firmware, first, "1.0.0")}
    assert load_build(firmware.folder).measured_boot


def test_build_without_the_option_has_none_of_it(build_firmware):
    firmware = build_firmware()
    assert json.loads((firmware.folder / "layout.json").read_text())["shared_data"] is None
    assert b"pqb_share" not in (firmware.folder / "bootloader.map").read_bytes()


def test_build_without_sha2_is_refused(tmp_path, board_key):
    with pytest.raises(PqbootError, match="--measured-boot needs SHA-2"):
        build(BuildOptions(keys=(board_key(),), hashes=(), measured_boot=True), tmp_path / "out")
    assert not (tmp_path / "out").exists()
