"""Flash faults that once cost a device its images, its counter or its plaintext."""

import pytest

from tests.support.boot import application
from tests.support.boot.geometry import Area
from tests.support.boot.simulator import Corruption, Failure
from tests.support.boot.vendor import ENCRYPTED_TOO, ONE_KEY, PLAINTEXT

SECTOR = 1024
BOTH_TRIES = 2  # an image counts as bad only when it is refused twice
in_swap_modes = pytest.mark.parametrize("mode", ["swap-move", "swap-offset"])


def sector(slot, number=0):
    return Area(slot.start + number * SECTOR, SECTOR)


def pair(vendor, n, *flags, **more):
    """Each needs the other at its own version."""
    return [
        vendor.sign(f"{n}.0.0", "--image-index", i, "-d", f"({1 - i}, {n}.0.0)", *flags, **more)
        for i in (0, 1)
    ]


@pytest.fixture
def offered_pair(make_device, vendor):
    """Two images at v1, with v2 requested for both."""

    def offer(mode, *flags, **more):
        device = make_device(*pair(vendor, 1), mode=mode)
        device.boot()
        for index, image in enumerate(pair(vendor, 2, *flags, **more)):
            device.update(image, index)
        return device

    return offer


def started(boot):
    """The versions in the primary slots, of a boot that swaps nothing."""
    assert boot.result == "ready"
    return boot.versions[:2]


def test_overwriting_catches_up_with_an_image_that_stayed_behind(offered_pair):
    device = offered_pair("overwrite")
    device.fail(Failure.ERASE, device.geometry.primary())
    assert device.boot().result == "nothing"
    device.send("heal")
    assert device.boot().result == "ready"
    assert started(device.boot()) == ["v2.0.0"] * 2


@in_swap_modes
def test_a_tied_image_is_mended_alone_if_nothing_else_starts(offered_pair, mode):
    device = offered_pair(mode, "-s", 5)
    device.fail(Failure.READ, sector(device.geometry.primary(1)))
    assert device.boot().result == "nothing"
    device.send("heal")
    assert device.boot().result == "ready"
    device.confirm(0)
    assert started(device.boot()) == ["v2.0.0"] * 2
    assert (device.counter(0), device.counter(1)) == (0, 0), "they are still tied"


@in_swap_modes
def test_one_read_error_brings_no_failed_trial_back(offered_pair, mode):
    device = offered_pair(mode)
    device.boot()
    device.boot()
    device.fail(Failure.READ, sector(device.geometry.primary(1)), count=BOTH_TRIES)
    assert device.boot().result == "nothing"
    assert started(device.boot()) == ["v1.0.0"] * 2


@in_swap_modes
def test_a_last_resort_that_stalls_is_not_tried_for_ever(make_device, vendor, mode):
    newer = pair(vendor, 2)
    device = make_device(pair(vendor, 1)[0], newer[1], mode=mode)
    device.send(*application.upload(device.geometry, newer[0], 0))
    device.fail(Failure.ERASE, sector(device.geometry.primary(0)))
    assert [device.boot().result for _ in range(3)] == ["retry", "retry", "nothing"]
    device.send("heal")
    assert device.boot().result == "ready"


@in_swap_modes
def test_a_last_resort_that_was_undone_waits_for_one_power_on(make_device, vendor, mode):
    newer = pair(vendor, 2)
    device = make_device(pair(vendor, 1)[0], newer[1], mode=mode)
    device.send(*application.upload(device.geometry, newer[0], 0))
    device.fail(Corruption.WRITE, sector(device.geometry.primary(0)))
    assert [device.boot().result for _ in range(4)] == [*["retry"] * 3, "nothing"]
    device.send("heal")
    assert [device.boot().result for _ in range(2)] == ["nothing", "ready"]
    assert started(device.boot()) == ["v2.0.0"] * 2


def test_no_swap_is_undone_into_a_pair_that_cannot_start(offered_pair):
    device = offered_pair("swap-move")
    device.fail(Failure.READ, sector(device.geometry.primary(0)), count=BOTH_TRIES)
    device.fail(Failure.WRITE, sector(device.geometry.secondary(1)))
    assert [device.boot().result for _ in range(2)] == ["retry", "ready"]
    assert started(device.boot()) == ["v2.0.0"] * 2


@in_swap_modes
def test_a_trailer_does_not_undo_a_swap_that_has_overwritten_one_image(offered_pair, mode):
    device = offered_pair(mode)
    device.fail(Failure.READ, device.geometry.primary(1))
    assert [device.boot().result for _ in range(2)] == ["nothing"] * 2
    device.send("heal")
    assert device.boot().result == "ready"
    assert started(device.boot()) == ["v2.0.0"] * 2


@in_swap_modes
def test_a_swap_is_undone_before_it_reaches_a_misread_image(offered_pair, mode):
    device = offered_pair(mode, size=6000)
    device.fail(Failure.READ, sector(device.geometry.primary(1)), count=BOTH_TRIES)
    device.fail(Failure.WRITE, sector(device.geometry.primary(0), 7))
    assert [device.boot().result for _ in range(3)] == ["retry", "retry", "ready"]
    assert started(device.boot()) == ["v1.0.0"] * 2


@pytest.mark.parametrize("dead_sector", [1, 5])
def test_a_revert_that_skips_a_copy_leaks_no_plaintext(make_device, vendor, dead_sector):
    encrypt = ("--encrypt", vendor.key("kem"))
    old = vendor.decrypted(vendor.sign("1.0.0", *encrypt, size=8000))
    device = make_device(old, policy=ENCRYPTED_TOO + ONE_KEY, confidential=True)
    vendor.give_decryption_key(device)
    device.boot()
    device.update(vendor.sign("2.0.0", *encrypt, size=1000))
    device.boot()
    device.fail(Failure.ERASE, sector(device.geometry.primary(), dead_sector))
    device.boot()
    device.boot()
    device.send("heal")
    assert device.boot().running() == "v1.0.0"
    assert PLAINTEXT not in device.get(*device.geometry.secondary())


def test_one_misread_of_the_secret_spoils_no_encrypted_swap(make_device, vendor):
    device = make_device(vendor.sign("1.0.0"), policy=ENCRYPTED_TOO + ONE_KEY, confidential=True)
    vendor.give_decryption_key(device)
    device.boot()
    device.update(vendor.sign("2.0.0", "--encrypt", vendor.key("kem")))
    device.send("save 0")
    for spared in range(30):
        device.send("restore 0")
        device.fail(Corruption.READ, (device.geometry.secret_area.start, 32), spared, count=1)
        boot = device.boot()
        device.send("heal")
        assert "restoring" not in " ".join(boot.lines), spared
        assert device.boot().running() == "v1.0.0", spared


def test_one_read_error_in_the_trailer_confirms_nothing(make_device, vendor):
    device = make_device(vendor.sign("1.0.0"))
    device.update(vendor.sign("2.0.0", "-s", 9))
    device.boot()
    device.send("save 0")
    for spared in range(6):
        device.send("restore 0")
        device.fail(Failure.READ, (device.geometry.primary().end - SECTOR, SECTOR), spared, 1)
        device.boot()
        device.send("heal")
        assert (device.boot().running(), device.counter()) == ("v1.0.0", 0)


@pytest.mark.parametrize("fault", [Corruption.READ, Failure.READ], ids=["silent", "loud"])
def test_one_misread_of_the_secret_cancels_no_revert(make_device, vendor, fault):
    device = make_device(vendor.sign("1.0.0"), policy=ENCRYPTED_TOO + ONE_KEY, confidential=True)
    vendor.give_decryption_key(device)
    device.boot()
    device.update(vendor.sign("2.0.0", "--encrypt", vendor.key("kem")))
    device.boot()
    device.send("save 0")
    for spared in range(30):
        device.send("restore 0")
        device.fail(fault, (device.geometry.secret_area.start, 32), spared, count=1)
        device.boot()
        device.send("heal")
        assert device.boot().running() == "v1.0.0", spared
