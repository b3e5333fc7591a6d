"""Neither a weak supply nor an application can wear the flash out through the bootloader."""

import random
import struct

import pytest

from tests.boot.campaign import SMALL
from tests.boot.observer import START
from tests.support.boot import application
from tests.support.boot.forge import tlv
from tests.support.boot.geometry import Area
from tests.support.boot.simulator import Tear

UNPROTECTED_START = b"\x07\x69\x28\x00"  # of an area that holds only the hash
PADDING = 0x02  # a TLV that the bootloader passes over
PADDINGS = tlv(PADDING, bytes(32)), tlv(0x24, bytes(64)), tlv(0x25, b"\1")


def all_erases(device):
    return sum(device.erase_counts(Area(0, device.geometry.size)))


def cost_of_brown_outs(device, times, operations=2, tear=Tear.NONE):
    before = all_erases(device)
    device.brown_out(times, operations, tear)
    return all_erases(device) - before


def in_mid_swap(observer):
    observer.device.send(*observer.releases.offer("v2"), "cut 20 0", START)
    return observer.device


@pytest.mark.parametrize("geometry", SMALL[:3], ids=str)
def test_10000_short_power_ons_cost_under_100_erases(observe, geometry):
    observer = observe(geometry)
    assert cost_of_brown_outs(in_mid_swap(observer), 10_000) < 100
    assert observer.starts(1)[0].started == "v2"


def test_they_cost_the_first_release_an_erase_each(observe):
    assert cost_of_brown_outs(in_mid_swap(observe(SMALL[0], released=True)), 200) >= 200


@pytest.mark.parametrize("geometry", SMALL, ids=str)
def test_a_short_power_on_erases_nothing_wherever_an_update_stands(observe, geometry):
    observer = observe(geometry)
    device, offer = observer.device, observer.releases.offer
    confirm = [application.confirm(geometry, image)[0] for image in range(geometry.images)]
    spoil = f"put {geometry.upload_address() + 64} 5555"
    scenes = {
        "update": offer("v2"),
        "revert": [],
        "another update": offer("v4"),
        "counter": confirm * (geometry.mode != "overwrite"),
        "refusal": [*offer("v5"), spoil],
    }
    for name, setup in scenes.items():
        device.send(*setup, "save 0")
        for nth in range(1, observer.operations(START) + 1):
            device.send("restore 0", f"cut {nth} {nth % len(Tear)}", START)
            assert cost_of_brown_outs(device, 2, operations=50) == 0, (name, nth)
        device.send("restore 0", START)


@pytest.mark.parametrize("geometry", SMALL, ids=str)
def test_a_device_with_nothing_to_write_does_not_wait_for_power(observe, geometry):
    assert observe(geometry).starts(1, "weak 1")[0].started == "v1"


def with_unprotected(image, before=b"", after=b""):
    """Puts TLVs around the hash."""
    head = image.rindex(UNPROTECTED_START)
    tlvs = before + image[head + 4 :] + after
    return image[:head] + struct.pack("<HH", 0x6907, 4 + len(tlvs)) + tlvs


def trailer(geometry, *flags):
    slot = geometry.primary()
    magic = f"put {slot.end - 16} {application.magic(geometry).hex()}"
    return [magic, *(f"put {application.field_address(geometry, slot, f)} 01" for f in flags)]


def junk_request(geometry, image, turn):
    damaged = image[:64] + turn.to_bytes(4, "little") + image[68:]
    return application.upload(geometry, damaged) + application.request(geometry)


# Each gives the primary slot's image for a turn, and what else the application does.
VARIATIONS = {
    "a TLV's length": lambda g, image, n: (
        with_unprotected(image, after=tlv(PADDING, bytes(32 + n))),
        [],
    ),
    "a TLV's value": lambda g, image, n: (
        with_unprotected(image, after=tlv(PADDING, bytes([n] * 32))),
        [],
    ),
    "the count of TLVs": lambda g, image, n: (
        with_unprotected(image, after=b"".join(PADDINGS[: n % 4])),
        [],
    ),
    "the order of TLVs": lambda g, image, n: (
        with_unprotected(image, **{("before", "after")[n % 2]: tlv(PADDING, bytes(32))}),
        [],
    ),
    "what follows the image": lambda g, image, n: (image + random.Random(n).randbytes(64), []),
    "the trailer": lambda g, image, n: (
        image,
        [[], trailer(g, "copy_done"), trailer(g, "copy_done", "image_ok")][n % 3],
    ),
    "a trial's TLV": lambda g, image, n: (
        with_unprotected(image, after=tlv(PADDING, bytes([n] * 32))),
        trailer(g, "copy_done"),
    ),
    "a request for junk": lambda g, image, n: (image, junk_request(g, image, n)),
}


@pytest.mark.parametrize("mode", ["swap-move", "overwrite"])
@pytest.mark.parametrize("varied", VARIATIONS)
def test_unsigned_bytes_do_not_wear_the_store_out(make_device, vendor, varied, mode):
    image = vendor.sign("1.0.0")
    device = make_device(image, mode=mode, simulator="boot_simulator_quick")
    for turn in range(100):
        variant, commands = VARIATIONS[varied](device.geometry, image, turn)
        device.provision(variant)
        device.send(*commands)
        assert device.boot().running() == "v1.0.0"
    assert max(device.erase_counts(device.geometry.store)) < 10
