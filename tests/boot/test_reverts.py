"""An unconfirmed trial is reverted whenever an authentic backup can be read."""

import itertools
from dataclasses import replace

import pytest

from tests.boot.campaign import SMALL_SWAPPING
from tests.boot.flash_faults import KINDS, READS, Fault, used_sectors
from tests.boot.observer import START
from tests.support.boot import application
from tests.support.boot.geometry import Area
from tests.support.boot.simulator import Corruption, Failure
from tests.support.boot.vendor import ENCRYPTED_TOO, ONE_KEY

CHANGES = [kind for kind in KINDS if kind not in READS]


def name_of(kind):
    return f"{type(kind).__name__}.{kind.name}"


def settles_on(device, image=0):
    return [device.boot() for _ in range(4)][-1].running(image)


def before_the(swap, observer):
    """Saves the device as snapshot 0, just before its update to v2 or its revert to v1."""
    observer.device.send(*observer.releases.offer("v2"), *[START] * (swap == "revert"), "save 0")
    return observer


def ends_in_v1(observer, fault, starts=1):
    """None if the fault never struck."""
    observer.starts(starts, "restore 0", "tolerate 0", *fault.commands)
    if not any(observer.strikes()):
        observer.device.send("heal")
        return None
    return observer.settles_on("heal") == "v1"


def faults_that_keep_the_trial(observer, kind, area, count):
    """Tries the fault at each operation that it can strike."""
    lasting = []
    for spared in itertools.count():
        fault = Fault(kind, area, spared, count)
        if (is_reverted := ends_in_v1(observer, fault)) is None:
            assert spared > 0
            return lasting
        lasting += [fault] * (not is_reverted)


@pytest.mark.parametrize("kind", KINDS, ids=name_of)
@pytest.mark.parametrize("swap", ["update", "revert"])
@pytest.mark.parametrize("geometry", SMALL_SWAPPING[:4], ids=str)
def test_no_single_fault_cancels_a_revert(observe, geometry, swap, kind):
    observer = before_the(swap, observe(geometry))
    assert faults_that_keep_the_trial(observer, kind, Area(0, geometry.size), 1) == []


@pytest.mark.parametrize("kind", READS, ids=name_of)
@pytest.mark.parametrize("geometry", SMALL_SWAPPING[:3], ids=str)
def test_no_single_misread_costs_a_confirmed_image(observe, geometry, kind):
    observer = before_the("revert", observe(geometry))
    for image in range(geometry.images):
        observer.device.confirm(image)
    observer.device.send("save 0")
    for spared in itertools.count():
        fault = Fault(kind, Area(0, geometry.size), spared, count=1)
        observer.starts(1, "restore 0", *fault.commands)
        if not any(observer.strikes()):
            break
        assert observer.settles_on("heal") == "v2", fault
    assert spared > 0


def test_no_single_misread_makes_a_test_permanent(observe):
    """Where flash is erased to zeros, one wrong bit looks like the request's flag."""
    geometry = replace(SMALL_SWAPPING[0], erased=0)
    observer = before_the("update", observe(geometry))
    flag = Area(application.field_address(geometry, geometry.secondary(), "image_ok"), 1)
    assert faults_that_keep_the_trial(observer, Corruption.READ, flag, 1) == []


def test_an_update_over_a_misread_image_is_reverted_to_an_earlier_backup(observe):
    """A failed trial has left v1 at the update slot's start, where the next upload spares it."""
    geometry = replace(SMALL_SWAPPING[1], sector=4096)
    observer = observe(geometry)
    observer.starts(2, *observer.releases.offer("v2"))
    misread = Fault(Failure.READ, Area(geometry.primary().start, 1), count=2)
    (trial,) = observer.starts(1, *observer.releases.offer("v3"), *misread.commands)
    assert (trial.started, trial.backup) == ("v3", "v1")
    assert observer.settles_on("heal") == "v1"


@pytest.mark.parametrize("images", [1, 2])
def test_a_trial_that_was_restored_is_still_reverted(observe, images):
    """It arrives damaged. What is left of its upload mends it, and its backup stays whole."""
    geometry = replace(SMALL_SWAPPING[1], sector=4096, images=images)
    observer = observe(geometry)
    observer.starts(1, *observer.releases.offer("v3"))
    observer.device.flip(geometry.primary(images - 1).start + 40)
    assert observer.look().backup == "v1"
    assert observer.settles_on() == "v1"


@pytest.mark.parametrize("count", [3, 7])
@pytest.mark.parametrize("geometry", SMALL_SWAPPING, ids=str)
def test_no_run_of_failed_writes_or_erases_cancels_a_revert(observe, geometry, count):
    observer = before_the("revert", observe(geometry))
    for kind in CHANGES:
        assert faults_that_keep_the_trial(observer, kind, Area(0, geometry.size), count) == []


@pytest.mark.parametrize("geometry", SMALL_SWAPPING, ids=str)
def test_a_misread_of_any_part_of_the_backup_only_delays_the_revert(observe, geometry):
    """The slot is external, as the simulator corrupts no read that is made in place."""
    observer = before_the("revert", observe(replace(geometry, external=True)))
    size = len(observer.releases["v1"][0])
    for offset, kind in itertools.product([*range(32), *range(32, size, 97), size - 1], READS):
        fault = Fault(kind, Area(geometry.secondary().start + offset, 1))
        assert ends_in_v1(observer, fault, starts=2) is not False, fault


@pytest.mark.parametrize("starts", [1, 3])
@pytest.mark.parametrize("geometry", SMALL_SWAPPING, ids=str)
def test_a_revert_that_met_a_dead_sector_is_tried_again(observe, geometry, starts):
    observer = before_the("revert", observe(geometry))
    areas = [*used_sectors(geometry), geometry.primary(), geometry.secondary(), geometry.store]
    faults = [Fault(kind, area) for area in areas for kind in [Failure.READ, *CHANGES]]
    verdicts = {fault: ends_in_v1(observer, fault, starts) for fault in faults}
    assert [fault for fault, is_reverted in verdicts.items() if is_reverted is False] == []
    assert sum(map(bool, verdicts.values())) > len(faults) / 2


@pytest.mark.parametrize("geometry", SMALL_SWAPPING, ids=str)
def test_a_revert_that_cannot_succeed_stops_wearing_the_flash(observe, geometry):
    observer = before_the("revert", observe(geometry))

    def wear_beside(dead):
        erases = observer.device.erase_counts
        return sum(erases(Area(0, geometry.size))) - sum(erases(dead))

    for sector in used_sectors(geometry):
        observer.starts(20, "restore 0", *Fault(Failure.WRITE, sector).commands)
        wear = wear_beside(sector)
        assert observer.starts(5)[-1].result != "retry"
        assert wear_beside(sector) == wear, sector


def test_the_first_release_gave_up_after_one_misread(observe):
    geometry = SMALL_SWAPPING[0]
    observer = before_the("revert", observe(geometry, released=True))
    fault = Fault(Corruption.READ, Area(geometry.secondary().start, 1), count=1)
    assert ends_in_v1(observer, fault) is False


def sign_part(vendor, version, index, *flags):
    return vendor.sign(version, "--image-index", index, *flags)


@pytest.mark.parametrize("on_trial", [0, 1])
def test_a_cancelled_swap_keeps_the_key_of_a_backup(make_device, vendor, on_trial):
    """One image is on trial, and the swap that would revert it also updates the other."""
    encrypt, other = ("--encrypt", vendor.key("kem")), 1 - on_trial
    device = make_device(
        *(sign_part(vendor, "1.0.0", index) for index in (0, 1)),
        policy=ENCRYPTED_TOO + ONE_KEY,
        simulator="boot_simulator_quick",
        confidential=True,
    )
    vendor.give_decryption_key(device)
    device.boot()
    device.update(sign_part(vendor, "2.0.0", on_trial, *encrypt), on_trial)
    device.boot()
    device.update(sign_part(vendor, "2.0.0", other, *encrypt), other)
    device.send("save 0")
    geometry = device.geometry
    request = Area(geometry.secondary(other).end - geometry.sector, geometry.sector)
    for area, spared, count in itertools.product([request, geometry.store], range(4), [3, 4, 6, 9]):
        fault = Fault(Failure.ERASE, area, spared, count)
        device.send("restore 0", *fault.commands, "boot", "boot", "boot", "heal")
        assert settles_on(device, on_trial) == "v1.0.0", fault


@pytest.mark.parametrize("cleared", [0, 1])
def test_confirmed_images_are_no_longer_tied(make_device, vendor, cleared):
    device = make_device(*(sign_part(vendor, "1.0.0", index) for index in (0, 1)))
    device.update(sign_part(vendor, "2.0.0", 0))
    device.update(sign_part(vendor, "2.0.0", 1, "-d", f"(0, {2 if cleared else 1}.0.0)"), 1)
    device.boot()
    device.confirm(0)
    device.confirm(1)
    settles_on(device)
    slot = device.geometry.primary(cleared)
    device.put(application.field_address(device.geometry, slot, "image_ok"), b"\xff")
    assert device.boot().running(1 - cleared) == "v2.0.0"


@pytest.mark.parametrize("geometry", SMALL_SWAPPING, ids=str)
def test_a_request_that_comes_back_does_not_put_the_backup_on_trial(observe, geometry):
    observer = observe(geometry)
    assert observer.starts(1, *observer.releases.offer("v2"))[0].started == "v2"
    again = [step for i in range(geometry.images) for step in application.request(geometry, i)]
    assert [seen.started for seen in observer.starts(3, *again)] == ["v1"] * 3
