"""Flash that reports errors, lies, or changes between reads."""

import pytest

from tests.support.boot.geometry import MODES, Area
from tests.support.boot.simulator import Failure


@pytest.fixture
def v1(vendor):
    return vendor.sign("1.0.0", "-s", 1)


@pytest.fixture
def v2(vendor):
    return vendor.sign("2.0.0", "-s", 2, size=1500)


@pytest.fixture(params=MODES)
def device(request, make_device, v1, v2):
    """With v2 waiting in external flash, saved as snapshot 0."""
    device = make_device(v1, mode=request.param, external=True)
    device.boot()
    device.update(v2)
    device.send("save 0")
    return device


def boot_through_resets(device, most=4):
    for _ in range(most):
        boot = device.boot()
        if boot.result != "retry":
            break
    return boot


def assert_runs_one_of(device, boot, v1, v2):
    assert boot.result == "ready", boot.lines
    assert device.holds({"v1.0.0": v1, "v2.0.0": v2}[boot.running()])


@pytest.mark.parametrize("failure", [f for f in Failure if f != Failure.READ])
def test_one_failed_operation_is_repeated(device, v2, failure):
    for spared in range(60):
        device.send("restore 0")
        device.fail(failure, (0, device.geometry.size), spared, count=1)
        assert (device.boot().running(), device.holds(v2)) == ("v2.0.0", True)


@pytest.mark.parametrize("failure", Failure)
def test_flash_that_fails_for_a_while_loses_nothing(device, v1, v2, failure):
    everything = (0, device.geometry.size)
    for spared in range(0, 1500, 17) if failure == Failure.READ else range(60):
        device.send("restore 0")
        device.fail(failure, everything, spared)
        boot_through_resets(device)
        device.fail(failure, everything, count=0)
        assert_runs_one_of(device, boot_through_resets(device), v1, v2)


@pytest.mark.parametrize("failure", Failure)
def test_any_one_dead_sector_in_the_update_slot(device, v1, v2, failure):
    slot, size = device.geometry.secondary(), device.geometry.sector
    for start in range(slot.start, slot.end, size):
        device.send("restore 0")
        device.fail(failure, (start, size))
        for _ in range(2):
            assert_runs_one_of(device, boot_through_resets(device), v1, v2)


@pytest.mark.parametrize("mode", ["swap-move", "swap-offset"])
def test_a_dead_sector_that_only_the_new_image_needs(make_device, vendor, v1, mode):
    device = make_device(v1, mode=mode)
    device.update(vendor.sign("2.0.0", "-s", 2, size=5000), permanent=True)
    device.fail(Failure.WRITE, (device.geometry.primary().start + 7 * 1024, 1024))
    boot = boot_through_resets(device)
    assert (boot.running(), device.holds(v1), device.counter()) == ("v1.0.0", True, 1)


def test_a_write_protected_update_slot_cancels_the_swap(device, v1):
    device.fail(Failure.ERASE, device.geometry.secondary())
    boot = device.boot()
    assert "flash error; the swap is cancelled" in boot.lines
    assert (boot.running(), device.holds(v1)) == ("v1.0.0", True)


@pytest.mark.parametrize(("mode", "midway"), [("swap-move", 55), ("swap-offset", 35)])
def test_a_swap_that_can_go_neither_way_stops_and_wears_nothing(make_device, v1, v2, mode, midway):
    device = make_device(v1, mode=mode, external=True)
    geometry = device.geometry
    device.update(v2)
    device.send(f"cut {midway} 0", "boot")
    device.fail(Failure.READ, geometry.secondary())
    device.fail(Failure.ERASE, geometry.secondary())
    assert boot_through_resets(device).result == "nothing"
    wear = device.erase_counts(Area(0, geometry.size))
    assert {device.boot().result for _ in range(20)} == {"nothing"}
    assert device.erase_counts(Area(0, geometry.size)) == wear
    device.send("heal")
    assert_runs_one_of(device, device.boot(), v1, v2)


@pytest.mark.parametrize(("mode", "midway"), [("swap-move", 55), ("swap-offset", 35)])
def test_another_images_update_waits_for_a_stopped_swap(make_device, vendor, v1, v2, mode, midway):
    old, new = (vendor.sign(version, "--image-index", 1) for version in ("1.0.0", "2.0.0"))
    device = make_device(v1, old, mode=mode, external=True)
    geometry = device.geometry
    device.update(v2, permanent=True)
    device.send(f"cut {midway} 0", "boot")
    device.update(new, 1)
    device.fail(Failure.READ, geometry.secondary(0))
    device.fail(Failure.ERASE, geometry.secondary(0))
    assert boot_through_resets(device).result == "nothing"
    assert not any(device.erase_counts(geometry.primary(1)))
    device.send("heal")
    boot = boot_through_resets(device)
    assert (boot.result, boot.running(1)) == ("ready", "v2.0.0")


def test_an_update_that_changes_after_its_check_never_runs(device, v1, v2):
    """One byte reads wrong in every pattern of its first five reads."""
    outcomes = set()
    for offset in [12, 20, 700, 1540, 1545, 3000, len(v2) - 38, len(v2) - 1]:
        for first_reads in range(32):
            device.send(
                "restore 0", f"waver {device.geometry.upload_address() + offset} {first_reads}"
            )
            boot = boot_through_resets(device)
            device.send("waver 0 0")
            outcomes.add(boot.running())
            if boot.result == "ready":
                assert_runs_one_of(device, boot, v1, v2)
            assert_runs_one_of(device, boot_through_resets(device), v1, v2)
    assert {"v1.0.0", "v2.0.0"} <= outcomes


@pytest.mark.parametrize("offset", [20, 700, 1545])
@pytest.mark.parametrize("good_reads", [0, 1, 2, 3])
def test_no_proof_is_stored_for_the_changed_bytes(device, v1, v2, offset, good_reads):
    changed = bytearray(v2)
    changed[offset] ^= 1
    pattern = 2**32 - 2**good_reads
    device.send(f"waver {device.geometry.upload_address() + offset} {pattern}")
    boot = boot_through_resets(device)
    assert boot.result != "ready" or not device.holds(changed)
    if device.geometry.mode != "overwrite":
        assert_runs_one_of(device, boot, v1, v2)

    device.provision(bytes(changed))
    device.put(device.geometry.secondary().start, b"\xff" * device.geometry.slot)
    boot = device.boot()
    assert (boot.result, boot.accepted) == ("nothing", [])
