"""Images that depend on each other move together."""

import pytest

from tests.support.boot.forge import forge, tlv

DEPENDENCY = "dependency not met"


@pytest.fixture
def sign(vendor):
    def sign(index, major, needs=None):
        flags = ["-d", f"({1 - index}, {needs}.0.0)"] if needs else []
        return vendor.sign(f"{major}.0.0", "-s", major, "--image-index", index, *flags)

    return sign


@pytest.fixture(params=["swap-move", "swap-offset"])
def device(request, make_device, sign):
    device = make_device(sign(0, 1, needs=1), sign(1, 1), mode=request.param)
    assert running(device) == ("v1.0.0", "v1.0.0")
    return device


def running(device):
    boot = device.boot()
    return boot.running(0), boot.running(1)


@pytest.mark.parametrize(("confirmed", "major"), [((), 1), ((0,), 1), ((1,), 1), ((0, 1), 2)])
def test_they_stay_only_if_both_are_confirmed(device, sign, confirmed, major):
    device.update(sign(0, 2, needs=2), 0)
    device.update(sign(1, 2), 1)
    assert running(device) == ("v2.0.0", "v2.0.0")
    for index in confirmed:
        device.confirm(index)
    assert running(device) == running(device) == (f"v{major}.0.0",) * 2
    assert (device.counter(0), device.counter(1)) == (major, major)


def test_a_permanent_image_follows_the_test_that_it_needs(device, sign):
    device.update(sign(0, 2, needs=2), 0, permanent=True)
    device.update(sign(1, 2), 1)
    assert [running(device), running(device)] == [("v2.0.0", "v2.0.0"), ("v1.0.0", "v1.0.0")]


def test_independent_images_are_confirmed_one_by_one(device, sign):
    device.update(sign(0, 2), 0)
    device.update(sign(1, 2), 1)
    device.boot()
    device.confirm(1)
    assert running(device) == ("v1.0.0", "v2.0.0")


def test_an_unmet_dependency_is_refused_once(device, sign):
    device.update(sign(0, 2, needs=2), 0)
    boot = device.boot()
    assert (boot.refusals, boot.running(0)) == ([DEPENDENCY], "v1.0.0")
    assert "image 0 swapping" not in boot.lines
    assert device.boot().refusals == []


def test_a_bad_partner_stops_both(device, sign):
    device.update(sign(0, 2, needs=2), 0)
    device.update(sign(1, 2), 1)
    device.flip(device.geometry.upload_address(1) + 99)
    boot = device.boot()
    assert (boot.refusals, boot.running(0)) == (["hash mismatch", DEPENDENCY], "v1.0.0")


def test_an_update_may_not_break_an_installed_image(device, vendor):
    device.update(vendor.sign("0.9.0", "-s", 1, "--image-index", 1), 1)
    boot = device.boot()
    assert (boot.refusals, boot.running(1)) == ([DEPENDENCY], "v1.0.0")


def test_an_update_cannot_lean_on_an_image_that_is_being_reverted(device, sign):
    device.update(sign(1, 2), 1)
    device.boot()
    device.update(sign(0, 2, needs=2), 0)
    boot = device.boot()
    assert (boot.refusals, boot.running(0), boot.running(1)) == ([DEPENDENCY], "v1.0.0", "v1.0.0")


def test_no_revert_that_would_leave_a_dependency_unmet(device, sign):
    device.update(sign(0, 2, needs=2), 0)
    device.update(sign(1, 2), 1)
    device.boot()
    device.flip(device.geometry.secondary(0).start + 99)
    boot = device.boot()
    assert boot.refusals == ["hash mismatch", DEPENDENCY]
    assert (boot.running(0), boot.running(1)) == ("v2.0.0", "v2.0.0")
    assert "image 1 reverting" not in boot.lines


def test_a_damaged_image_takes_its_partner_back(device, sign):
    device.update(sign(0, 2, needs=2), 0)
    device.update(sign(1, 2), 1)
    device.boot()
    device.confirm(0)
    device.confirm(1)
    device.flip(device.geometry.primary(1).start + 99)
    assert running(device) == ("v1.0.0", "v1.0.0")


def test_both_must_be_authentic_and_fit(make_device, sign):
    assert make_device(sign(0, 1), images=2).boot().result == "nothing"
    swapped = make_device(sign(1, 1), sign(0, 1)).boot()
    assert (swapped.result, swapped.refusals) == ("nothing", ["signed for another image index"] * 2)
    misfit = make_device(sign(0, 2, needs=2), sign(1, 1)).boot()
    assert (misfit.result, misfit.refusals) == ("nothing", [DEPENDENCY])


def test_a_last_resort_that_would_not_fit_either_is_left_alone(make_device, sign):
    device = make_device(sign(0, 2, needs=2), sign(1, 1))
    device.boot()
    device.put(device.geometry.upload_address(0), sign(0, 3, needs=3))
    boot = device.boot()
    assert (boot.result, boot.stats.operations) == ("nothing", 0)


@pytest.mark.parametrize("majors", [(1, 2), (2, 1)])
def test_the_highest_dependency_on_an_image_counts(make_device, vendor, sign, majors):
    needs = b"".join(tlv(0x40, bytes([1, 0, 0, 0, major]) + bytes(7)) for major in majors)
    boot = make_device(forge(vendor, before=needs), sign(1, 1)).boot()
    assert (boot.result, boot.refusals) == ("nothing", [DEPENDENCY])


def test_any_version_of_an_image_needs_it_present(make_device, vendor, sign):
    device = make_device(sign(0, 1), images=2)
    device.update(vendor.sign("2.0.0", "-s", 2, "-d", "(1, 0.0.0)"))
    boot = device.boot()
    assert (DEPENDENCY in boot.refusals, boot.versions[0]) == (True, "v1.0.0")
