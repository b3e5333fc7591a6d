"""No plaintext outlasts its image, and a swap copies out only what the last one brought in."""

import struct

import pytest

from tests.support.boot.forge import tlv
from tests.support.boot.geometry import MODES, Area
from tests.support.boot.simulator import Failure
from tests.support.boot.vendor import ENCRYPTED_TOO, ONE_KEY, PLAINTEXT, readable_body

SECTOR = 1024
swap_modes = pytest.mark.parametrize("mode", ["swap-move", "swap-offset"])


def with_unsigned(image, tlvs, more_claimed=0):
    """The image has only its hash unprotected."""
    head = struct.pack("<HH", 0x6907, 40 + len(tlvs) + more_claimed)
    return image[:-40] + head + image[-36:] + tlvs


@pytest.fixture
def small(vendor):
    """With four more bytes, it fills its last sector."""
    flags = "1.0.0", "--encrypt", vendor.key("kem")
    overhead = len(vendor.sign(*flags, size=1500)) - 1500
    return vendor.sign(*flags, size=SECTOR + -(overhead + 4) % SECTOR)


@pytest.fixture
def large(vendor):
    return vendor.sign("2.0.0", "--encrypt", vendor.key("kem"), body=readable_body("two", 12000))


@pytest.fixture
def device(make_device, vendor, small, mode):
    shape = {"mode": mode, "confidential": True, "external": True, "slot": 32768}
    device = make_device(vendor.decrypted(small), policy=ENCRYPTED_TOO + ONE_KEY, **shape)
    vendor.give_decryption_key(device)
    device.boot()
    return device


def beyond(device, image):
    slot = device.geometry.primary()
    return Area(slot.start + len(image), slot.size - SECTOR - len(image))


def install(device, image):
    device.update(image, permanent=True)
    return device.boot().running()


@pytest.mark.parametrize("mode", MODES)
def test_a_smaller_image_leaves_nothing_of_a_larger_one(device, small, large):
    assert install(device, large) == "v2.0.0"
    assert PLAINTEXT in device.get(*beyond(device, small))
    assert install(device, small) == "v1.0.0"
    assert set(device.get(*beyond(device, small))) == {0xFF}


@swap_modes
def test_nor_does_a_swap_that_is_undone(device, small, large):
    device.update(large)
    device.fail(Failure.WRITE, Area(device.geometry.primary().start + 12 * SECTOR, SECTOR))
    boots = [device.boot() for _ in range(3)]
    assert "undoing the swap" in boots[1].lines
    assert boots[2].running() == "v1.0.0"
    assert set(device.get(*beyond(device, small))) == {0xFF}


@swap_modes
@pytest.mark.parametrize("tail", ["erased", "stuck"])
def test_a_stretched_tlv_carries_no_plaintext_out(device, small, large, tail):
    """The upload changes once it has been judged, to claim what follows it in the primary slot."""
    judged = with_unsigned(small, b"")
    stretched = with_unsigned(small, tlv(0x02, bytes(512))[:4], more_claimed=512)
    padding = tlv(0x25, b"\1")
    assert install(device, large) == "v2.0.0"
    plaintext = device.get(device.geometry.primary().start + len(stretched), SECTOR)
    assert PLAINTEXT in plaintext[:512]

    device.update(with_unsigned(judged, padding), permanent=True)
    device.send("cut 8 0", "boot")
    device.put(device.geometry.upload_address(), stretched)
    assert device.boot().running() == "v1.0.0"
    if tail == "stuck":
        device.put(device.geometry.primary().start + len(stretched), plaintext)
    assert install(device, large) == "v2.0.0"
    assert PLAINTEXT not in device.get(*device.geometry.secondary())
