"""Each rule of the format and the policy, broken alone."""

import hashlib
import struct
import uuid

import pytest

from tests.support.boot.forge import BODY, forge, tlv
from tests.support.boot.vendor import ONE_KEY, keys_table

UNPROTECTED = "unprotected TLV not allowed"
LENGTH = "wrong TLV length"
AREA = "truncated or malformed TLV area"
FORM = "message form not accepted"
COUNTER = tlv(0x50, bytes(4))

FORGERIES = {
    "another key's signature": ({"signed_by": "stranger"}, "bad ML-DSA signature"),
    "AES-128": ({"flags": 0x4}, "encrypted images are not supported"),
    "AES-256": ({"flags": 0x8}, "encrypted images are not supported"),
    "LZMA2": ({"flags": 0x400}, "compressed images are not supported"),
    "RAM load": ({"flags": 0x20}, "RAM load is not supported"),
    "non-bootable": ({"flags": 0x10}, "flagged non-bootable"),
    "position independent": ({"flags": 0x1}, "unsupported header flag"),
    "fixed elsewhere": ({"flags": 0x100, "load_address": 4}, "not linked for this slot"),
    "linked elsewhere": ({"body": b"LINK" + bytes(60)}, "not linked for this slot"),
    "no vector table": ({"body": bytes(4)}, "not linked for this slot"),
    "reserved byte": ({"signer": (65, 0, 0, 1)}, "malformed signer TLV"),
    "other parameter set": ({"signer": (44, 0, 0, 0)}, "malformed signer TLV"),
    "other index": ({"signer": (65, 0, 1, 0)}, "signed for another image index"),
    "encrypted form": ({"signer": (65, 0x20, 0, 0)}, FORM),
    "form unlike the hash": ({"signer": (65, 0x12, 0, 0)}, FORM),
    "long signer": ({"signer": (65, 0, 0, 0, 0)}, LENGTH),
    "short signature": ({"signature_size": 3308}, LENGTH),
    "long signature": ({"signature_size": 3310}, LENGTH),
    "long counter": ({"before": tlv(0x50, bytes(5))}, LENGTH),
    "short dependency": ({"before": tlv(0x40, bytes(11))}, LENGTH),
    "short UUID": ({"before": tlv(0x74, bytes(15))}, LENGTH),
    "ragged revocation": ({"before": tlv(0xD3, bytes(33))}, LENGTH),
    "short public key": ({"before": tlv(0xD1, bytes(1951))}, LENGTH),
    "short hash": ({"with_hash": False, "unprotected": tlv(0x10, bytes(31))}, LENGTH),
    "long Ed25519": ({"unprotected": tlv(0x24, bytes(65))}, LENGTH),
    "two counters": ({"before": COUNTER * 2}, "repeated TLV"),
    "two signers": ({"before": tlv(0xD0, bytes(36))}, "repeated TLV"),
    "two signatures": ({"before": tlv(0xD2, bytes(3309))}, "repeated TLV"),
    "two classical keys": (
        {"unprotected": tlv(0x01, bytes(32)) + tlv(0x02, bytes(91))},
        "repeated TLV",
    ),
    "two classical signatures": (
        {"unprotected": tlv(0x22, bytes(70)) + tlv(0x24, bytes(64))},
        "repeated TLV",
    ),
    "two pure markers": ({"unprotected": tlv(0x25, b"\1") * 2}, "repeated TLV"),
    "two hashes": ({"unprotected": tlv(0x11, bytes(48))}, "repeated TLV"),
    "no hash": ({"with_hash": False}, "no hash TLV"),
    "future TLV": ({"before": tlv(0xDF, b"")}, "unsupported TLV"),
    "after the signature": ({"after": COUNTER}, UNPROTECTED),
    "unprotected counter": ({"unprotected": COUNTER}, UNPROTECTED),
    "unprotected dependency": ({"unprotected": tlv(0x40, bytes(12))}, UNPROTECTED),
    "unprotected boot record": ({"unprotected": tlv(0x60, b"\xa0")}, UNPROTECTED),
    "type with a high byte": ({"unprotected": tlv(0x124, bytes(64))}, UNPROTECTED),
    "type zero": ({"unprotected": tlv(0, b"")}, UNPROTECTED),
    "stray bytes": ({"unprotected": b"\x24\x00"}, AREA),
    "overhanging TLV": ({"unprotected": tlv(0x24, bytes(64))[:-1]}, AREA),
    "needs an absent image": ({"before": tlv(0x40, b"\x01" + bytes(11))}, "dependency not met"),
}


def refusal(device):
    boot = device.boot()
    assert (boot.result, boot.accepted, boot.stats.operations) == ("nothing", [], 0)
    (cause,) = boot.refusals
    return cause


@pytest.mark.parametrize("name", FORGERIES)
def test_forgery(make_device, vendor, name):
    how, cause = FORGERIES[name]
    assert refusal(make_device(forge(vendor, **how))) == cause


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"before": tlv(0xA0, b"vendor") + tlv(0x1D2, b"") + tlv(0x60, b"\xa0")},
        {"before": tlv(0xD3, bytes(32))},
        {"unprotected": tlv(0x01, bytes(32)) + tlv(0x24, bytes(64)) + tlv(0x25, b"\x01")},
        {"flags": 0x100, "load_address": 4096},
    ],
    ids=["plain", "other TLVs", "revokes an unknown key", "classical TLVs", "fixed here"],
)
def test_what_the_format_allows_is_accepted(make_device, vendor, how):
    assert make_device(forge(vendor, **how)).boot().running() == "v2.0.0"


@pytest.mark.parametrize("erased", [0xFF, 0x00])
def test_blank(make_device, erased):
    assert refusal(make_device(erased=erased)) == "no image (blank slot or bad magic)"


@pytest.mark.parametrize("keys", [(), ("p256",)])
def test_unsigned(make_device, vendor, keys):
    assert refusal(make_device(vendor.sign("1.0.0", keys=keys))) == "no ML-DSA signature"


def test_unknown_key(make_device, vendor):
    assert refusal(make_device(vendor.sign("1.0.0", keys=("stranger",)))) == "unknown key"


@pytest.mark.parametrize(("size", "cause"), [(100, AREA), (2000, AREA), (-8, "hash mismatch")])
def test_truncated(make_device, vendor, size, cause):
    assert refusal(make_device(vendor.sign("1.0.0")[:size])) == cause


@pytest.mark.parametrize(
    ("offset", "layout", "value", "cause"),
    [
        (8, "<H", 31, "bad header size"),
        (8, "<H", 0xFFFF, "too large"),
        (10, "<H", 0xFFFF, "too large"),
        (10, "<H", 1, AREA),
        (12, "<I", 0, AREA),
        (12, "<I", 0x80000000, "too large"),
        (12, "<I", 0xFFFFFFE0, "too large"),
        (-38, "<H", 0, AREA),
        (-38, "<H", 3, AREA),
        (-38, "<H", 0xFFFF, "too large"),
    ],
)
def test_nonsense_lengths(make_device, vendor, offset, layout, value, cause):
    image = bytearray(vendor.sign("1.0.0"))
    struct.pack_into(layout, image, offset, value)
    assert refusal(make_device(bytes(image))).startswith(cause)


@pytest.mark.parametrize("mode", ["swap-move", "swap-offset", "overwrite"])
def test_tlvs_must_stay_out_of_the_trailers_sector(make_device, vendor, mode):
    device = make_device(mode=mode)
    room = device.geometry.capacity
    body = room - len(vendor.sign("1.0.0", size=8)) + 8
    device.provision(vendor.sign("1.0.0", size=body + 1))
    assert refusal(device) == f"too large for the slot ({room + 1} bytes, room for {room})"
    device.provision(vendor.sign("1.0.0", size=body))
    assert device.boot().result == "ready"


@pytest.mark.parametrize("form", [(), ("--pq-prehash",)])
def test_a_changed_body_under_a_mended_hash(make_device, vendor, form):
    hashed = bytearray(vendor.sign("1.0.0", *form)[:-40])
    hashed[100] ^= 1
    image = hashed + struct.pack("<HH", 0x6907, 40) + tlv(0x10, hashlib.sha256(hashed).digest())
    assert refusal(make_device(bytes(image))) == "bad ML-DSA signature"


def test_a_form_that_the_policy_leaves_out(make_device, vendor):
    pure, prehashed = vendor.sign("1.0.0"), vendor.sign("1.0.0", "--pq-prehash")
    assert refusal(make_device(prehashed, policy='forms = ["pure"]\n' + ONE_KEY)) == FORM
    assert refusal(make_device(pure, policy='forms = ["sha256"]\n' + ONE_KEY)) == FORM


def test_a_key_for_another_image(make_device, vendor):
    policy = keys_table("release", "images = [1]") + keys_table("next")
    device = make_device(vendor.sign("1.0.0"), policy=policy)
    assert refusal(device) == "key may not sign this image"


@pytest.mark.parametrize("carried", [b"", tlv(0xD1, bytes(1952))])
def test_a_key_id_needs_its_key_in_the_image(make_device, vendor, carried):
    policy = keys_table("release", 'storage = "id"')
    device = make_device(forge(vendor, before=carried), policy=policy)
    assert refusal(device) == "public key missing or wrong"


# A class's name is hashed with its vendor, so only a raw UUID is the same under another.
LAMP = str(uuid.uuid5(uuid.uuid5(uuid.NAMESPACE_DNS, "example.com"), "lamp"))


@pytest.mark.parametrize(
    ("flags", "accepted"),
    [
        (("--vid", "example.com", "--cid", "lamp"), True),
        (("--vid", "example.com", "--cid", "kettle"), False),
        (("--vid", "example.org", "--cid", "lamp"), False),
        (("--vid", "example.com", "--cid", LAMP), True),
        (("--vid", "example.org", "--cid", LAMP), False),
        (("--cid", LAMP), False),
        (("--vid", "example.com"), False),
        ((), False),
    ],
)
def test_vendor_and_class(make_device, vendor, flags, accepted):
    policy = 'vid = "example.com"\ncid = "lamp"\n' + ONE_KEY
    boot = make_device(vendor.sign("1.0.0", *flags), policy=policy).boot()
    assert boot.refusals == ([] if accepted else ["wrong vendor or class UUID"])
    assert (boot.result == "ready") == accepted


@pytest.mark.parametrize(
    ("offset", "cause"),
    [
        (0, AREA),
        (2, AREA),
        (5, "no ML-DSA signature"),
        (43, "unknown key"),
        (45, "no ML-DSA signature"),
    ],
    ids=["area's magic", "area's size", "signer's type", "key id's end", "signature's type"],
)
def test_one_changed_byte_of_the_protected_area(make_device, vendor, offset, cause):
    image = bytearray(forge(vendor))
    image[32 + len(BODY) + offset] ^= 1
    assert refusal(make_device(bytes(image))) == cause


def test_tlvs_too_large_to_copy_on_chip(make_device, vendor):
    device = make_device(vendor.sign("1.0.0"), external=True)
    device.update(forge(vendor, before=tlv(0xA0, bytes(10_000))))
    boot = device.boot()
    assert (boot.refusals, boot.running()) == (["flash cannot be read"], "v1.0.0")
