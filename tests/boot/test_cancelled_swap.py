"""A cancelled swap changes nothing for an image that had no part in it."""

import pytest

from tests.support.boot.simulator import Failure

CANCELLED = "flash error; the swap is cancelled"


@pytest.fixture
def sign(vendor):
    return lambda index, major: vendor.sign(f"{major}.0.0", "--image-index", index)


@pytest.fixture(params=["swap-move", "swap-offset"])
def device(request, make_device, sign):
    """Image 1 has just had its trial."""
    device = make_device(sign(0, 1), sign(1, 1), mode=request.param)
    device.update(sign(1, 2), 1)
    assert device.boot().running(1) == "v2.0.0"
    return device


def request_for_good(device, image):
    device.update(image, 0)
    device.fail(Failure.ERASE, device.geometry.secondary(0))


def test_a_request_that_cannot_be_cleared_holds_up_no_revert(device, sign):
    request_for_good(device, sign(0, 2))
    boot = device.boot()
    assert CANCELLED in boot.lines
    assert (boot.running(0), boot.running(1)) == ("v1.0.0", "v1.0.0")


def test_nor_does_it_bring_a_failed_trial_back(device, sign):
    device.boot()
    request_for_good(device, sign(0, 2))
    for boot in device.boot(), device.boot():
        assert (CANCELLED in boot.lines, "image 1 reverting" in boot.lines) == (True, False)
        assert (boot.running(0), boot.running(1)) == ("v1.0.0", "v1.0.0")


def test_nor_does_it_hold_up_the_revert_of_a_lone_image(make_device, sign):
    """With sectors this large, the update slot holds the backup and the upload side by side."""
    device = make_device(sign(0, 1), mode="swap-offset", sector=8192, slot=4 * 8192, bank=8192)
    geometry = device.geometry
    device.update(sign(0, 2))
    assert device.boot().running() == "v2.0.0"
    device.update(sign(0, 3))
    device.fail(Failure.ERASE, geometry.sector_at(geometry.secondary().end - 1))
    boot = device.boot()
    assert CANCELLED in boot.lines
    assert boot.running() == "v1.0.0"
