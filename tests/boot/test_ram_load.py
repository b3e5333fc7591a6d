"""RAM load bounds an image to the window, and trusts only the copy."""

import struct

import pytest

from tests.boot.either_slot_fixtures import device, sign, started
from tests.support.boot.simulator import Failure
from tests.support.boot.vendor import HEADER_SIZE

__all__ = ["device", "sign"]

WRONG_ADDRESS = "not linked for this slot"


@pytest.fixture
def mode():
    return "ram-load"


def test_the_last_word_of_the_window_names_the_slot(device, sign):
    word = device.geometry.ram_window.end - 4, 4
    device.update(sign(2, 1))
    slots = [(device.boot().slot, device.get(*word)) for _ in range(2)]
    assert slots == [(1, b"\1\0\0\0"), (0, bytes(4))]


def test_an_image_must_lie_inside_the_window_and_below_the_slots_number(device, vendor):
    window = device.geometry.ram_window
    size = len(vendor.sign("2.0.0", "-s", 2, "--load-addr", window.start))
    highest = (window.end - 4 - size) // 4 * 4
    for address in window.start - 4, highest + 4, window.end, 4096, 2**32 - 4, highest:
        device.update(vendor.sign("2.0.0", "-s", 2, "--load-addr", address))
        boot = device.boot()
        expected = ("v2.0.0", []) if address == highest else ("v1.0.0", [WRONG_ADDRESS])
        assert (boot.running(), boot.refusals) == expected, hex(address)


def test_an_image_that_is_not_for_ram_is_refused(device, vendor):
    device.update(vendor.sign("2.0.0", "-s", 2))
    boot = device.boot()
    assert (boot.running(), len(boot.refusals)) == ("v1.0.0", 1)


@pytest.mark.parametrize("offset", [4, 12, 100, 1000])  # load address, size, body, signature
def test_a_slot_that_changes_between_reads_starts_only_signed_bytes(device, sign, offset):
    images = {"v1.0.0": sign(1, 0), "v2.0.0": sign(2, 1)}
    device.update(images["v2.0.0"])
    device.send("save 0")
    outcomes = set()
    for pattern in range(16):
        device.send("restore 0", f"waver {device.geometry.secondary().start + offset} {pattern}")
        boot = device.boot()
        image = images[boot.running()]
        assert device.get(boot.body - HEADER_SIZE, len(image)) == image
        outcomes.add(boot.running())
    assert outcomes == set(images)


def test_a_misread_load_address_starts_no_image_elsewhere(device, vendor):
    """Nothing in this body tells the port where it was linked for."""
    address = device.geometry.ram_window.start
    device.update(vendor.sign("2.0.0", "-s", 2, "--load-addr", address))
    device.send("save 0")
    for pattern in range(16):
        device.send("restore 0", f"waver {device.geometry.secondary().start + 5} {pattern}")
        assert device.boot().body == address + HEADER_SIZE, pattern


def test_a_refused_copy_does_not_stay_in_ram(device, vendor, sign):
    address = device.geometry.ram_window.start + 0x2000
    device.update(vendor.sign("2.0.0", "-s", 2, "--load-addr", address, keys=("stranger",)))
    assert started(device) == ("v1.0.0", 0)
    assert device.get(device.geometry.ram_window.start, len(sign(1, 0))) == sign(1, 0)
    assert b"FIRMWARE" not in device.get(address, 4096)


def header(address, header_size=32, protected_size=0, body_size=0):
    """In a header of no bytes, the last field doubles as an unprotected area's head."""
    fields = address, header_size, protected_size, body_size, 0x20, 0x6907, 0
    return struct.pack("<IIHHIIHH8x", 0x96F3B83D, *fields)


def test_a_malformed_upload_is_refused_with_its_cause(device):
    window, capacity = device.geometry.ram_window, device.geometry.capacity
    for upload, cause in [
        (b"\xff" * 32, "no image"),
        (header(window.end - 24, header_size=0, body_size=20), "bad header size"),
        (header(window.start, body_size=2**32 - 16), "too large"),
        (header(window.start, protected_size=0xFFF0, body_size=capacity), "too large"),
        (header(window.start) + struct.pack("<HH", 0x6908, 0xFFF0), "truncated or malformed"),
        (header(window.start) + struct.pack("<HH", 0x6907, 0xFFF0), "too large"),
    ]:
        device.update(upload)
        boot = device.boot()
        assert (boot.running(), boot.refusals[0][: len(cause)]) == ("v1.0.0", cause)


@pytest.mark.parametrize("offset", [0, 100, -40])  # the header, the body, the unprotected area
def test_an_unreadable_upload_is_refused_as_that(device, sign, offset):
    image = sign(2, 1)
    device.update(image)
    device.fail(Failure.READ, (device.geometry.secondary().start + offset % len(image), 1))
    boot = device.boot()
    assert (boot.running(), boot.refusals) == ("v1.0.0", ["flash cannot be read"])


def test_a_copy_must_have_the_size_that_the_slot_gave(device, sign):
    image = sign(2, 1)
    device.update(image)
    # The unprotected area's size reads wrong before each copy, and right in it.
    device.send(f"waver {device.geometry.secondary().start + len(image) - 38} {0x55555555}")
    assert started(device) == ("v1.0.0", 0)
