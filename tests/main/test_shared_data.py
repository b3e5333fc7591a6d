"""What measured boot leaves for the application, read as docs/reference/formats.md describes it."""

import hashlib
import struct

import cbor2
import pytest

from imgtool_pq import keyfile
from tests.main.trace import entries, port_calls
from tests.support.boot.forge import forge, tlv
from tests.support.boot.simulator import Failure
from tests.support.boot.vendor import ONE_KEY, keys_table

POLICY = 'hashes = ["sha256", "sha384", "sha512"]\n' + ONE_KEY
RECORD = 0x103F
TYPE, MEASUREMENT, VERSION, SIGNER, HASH_NAME, UNKNOWN_CLAIM = 1, 2, 4, 5, 6, 7


@pytest.fixture
def chip(make_device):
    return lambda *images, **geometry: make_device(
        *images, simulator="main_full", policy=POLICY, **geometry
    )


def own_record(vendor, image, version, bits=256):
    hashed = image[: sum(struct.unpack_from("<HHI", image, 8))]
    return {
        VERSION: version,
        SIGNER: keyfile.load(vendor.key("release")).key_id,
        HASH_NAME: f"SHA{bits}",
        MEASUREMENT: hashlib.new(f"sha{bits}", hashed).digest(),
    }


@pytest.mark.parametrize("bits", [256, 384, 512])
@pytest.mark.parametrize("software", [None, "SPE"])
def test_the_record_holds_the_digest_by_signature_and_by_proof(chip, vendor, bits, software):
    flags = ["--boot-record", software] if software else []
    image = vendor.sign("255.10.65535", "--sha", bits, *flags)
    expected = own_record(vendor, image, "255.10.65535", bits)
    expected |= {TYPE: software} if software else {}
    device = chip(image)
    for _ in range(2):
        assert cbor2.loads(entries(device.boot())[RECORD]) == expected


@pytest.mark.parametrize(
    "record",
    [
        b"\xa0",
        b"\xa1\x01\x63SP",
        cbor2.dumps({VERSION: "9.9.9", TYPE: "not first"}),
        cbor2.dumps({UNKNOWN_CLAIM: "9.9.9", TYPE: "not first"}),
        cbor2.dumps({TYPE: "x" * 24, MEASUREMENT: bytes(32)}),
        cbor2.dumps({TYPE: {MEASUREMENT: bytes(32)}}),
    ],
    ids=[
        "empty",
        "cut short",
        "type not first",
        "unknown first",
        "one byte too long",
        "type not text",
    ],
)
def test_an_unusable_type_is_left_out(chip, vendor, record):
    image = forge(vendor, before=tlv(0x60, record))
    assert cbor2.loads(entries(chip(image).boot())[RECORD]) == own_record(vendor, image, "2.0.0")


@pytest.mark.parametrize("software", ["SPE", "x" * 23])
def test_a_signer_chooses_nothing_but_the_type(chip, vendor, software):
    """The last claim of this record only ends as the measurement does."""
    lies = {TYPE: software, VERSION: "9.9.9", SIGNER: bytes(32), MEASUREMENT: b"\x11" * 32}
    record = cbor2.dumps({**lies, 99: b"\x02\x58\x20" + bytes(32)})
    image = forge(vendor, before=tlv(0x60, record))
    found = cbor2.loads(entries(chip(image).boot())[RECORD])
    assert found == {TYPE: software, **own_record(vendor, image, "2.0.0")}


@pytest.mark.parametrize("key_format", ["hash", "full"])
@pytest.mark.parametrize("is_checked", [True, False])
def test_a_classical_key_is_the_signer_only_if_it_was_checked(
    make_device, vendor, is_checked, key_format
):
    flags = "--boot-record", "SPE", "--public-key-format", key_format
    image = vendor.sign("1.0.0", *flags, keys=("release", "p256"))
    policy = POLICY + keys_table("p256") * is_checked
    record = entries(make_device(image, simulator="main_full", policy=policy).boot())[RECORD]
    if is_checked:
        assert record[:-32] in image, "as imgtool wrote it"
    else:
        assert cbor2.loads(record) == {TYPE: "SPE", **own_record(vendor, image, "1.0.0")}


@pytest.mark.parametrize(
    ("mode", "number"), [("overwrite", 2), ("swap-move", 3), ("swap-offset", 9)]
)
def test_the_information_about_two_images(chip, vendor, mode, number):
    images = [vendor.sign(f"{i + 1}.0.0", "--image-index", i, "-s", 7 + i) for i in (0, 1)]
    device = chip(*images, mode=mode)
    found = entries(device.boot())
    assert [cbor2.loads(found.pop(RECORD + 64 * i))[VERSION] for i in (0, 1)] == ["1.0.0", "2.0.0"]
    capacity = struct.pack("<I", device.geometry.capacity)
    assert found == {
        0x2000: bytes([number]),
        0x2002: b"\x01",
        0x2003: b"\0",
        0x2004: struct.pack("<BBHI", 4, 5, 6, 0),
        0x2005: capacity,
        0x2006: capacity,
        0x2010: struct.pack("<I", 7),
        0x2011: struct.pack("<I", 8),
    }


def test_no_image_starts_unmeasured_whenever_its_slot_fails(chip, vendor):
    image = vendor.sign("1.0.0")
    device = chip(image)
    device.boot()
    endings = []
    while "start" not in endings:
        device.fail(Failure.READ, device.geometry.primary(), spared=len(endings))
        boot = device.boot()
        endings.append(port_calls(boot)[-1])
    assert endings[-2] == "reset"
    assert cbor2.loads(entries(boot)[RECORD]) == own_record(vendor, image, "1.0.0")


def test_tfm_gets_each_version_and_no_other_information(make_device, vendor):
    images = vendor.sign("1.2.3+4"), vendor.sign("255.0.65535+70000", "--image-index", 1)
    device = make_device(*images, simulator="main_tfm", policy=POLICY)
    device.boot()
    endings = []
    while "start" not in endings:
        device.fail(Failure.READ, device.geometry.primary(1), spared=len(endings))
        boot = device.boot()
        endings.append(port_calls(boot)[-1])
    found = entries(boot)
    assert [kind for kind in found if kind >> 12 != 2] == [RECORD, RECORD + 64]
    assert {kind: value for kind, value in found.items() if kind >> 12 == 2} == {
        0x2000: struct.pack("<BBHI", 1, 2, 3, 4),
        0x2040: struct.pack("<BBHI", 255, 0, 65535, 70000),
    }
