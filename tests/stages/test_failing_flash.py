"""Flash that fails during an update of the bootloader. The promises are checked while it does."""

import pytest

from tests.support.boot.geometry import Area
from tests.support.boot.simulator import Corruption, Failure

CHANGES = [Failure.WRITE, Failure.ERASE, Failure.SILENT_WRITE, Corruption.WRITE]


def bank(rig, number):
    return Area(rig.areas["record"].start + number * rig.geometry.sector, rig.geometry.sector)


def starts(rig, times=3):
    return all(rig.power_on()[-1] == "ready" for _ in range(times))


@pytest.mark.parametrize("failure", CHANGES)
@pytest.mark.parametrize("number", range(3))
def test_one_dead_bank_costs_nothing(make_rig, number, failure):
    rig = make_rig(simulator="stages_simulator_quick")
    rig.install(rig.stage_two(2))
    rig.fail(failure, bank(rig, number))
    rig.offer(rig.stage_two(3))
    assert starts(rig)
    assert rig.running == 2
    rig.install(rig.stage_two(4))
    assert starts(rig)
    assert rig.running == 4

    others = [bank(rig, other) for other in range(3) if other != number]
    wear = list(map(rig.erase_counts, others))
    assert starts(rig)
    assert list(map(rig.erase_counts, others)) == wear


@pytest.mark.parametrize("failure", CHANGES)
@pytest.mark.parametrize("name", ["record", "backup", "mailbox"])
def test_with_a_dead_area_the_old_one_stays_and_applications_still_update(
    make_rig, vendor, name, failure
):
    rig = make_rig()
    rig.fail(failure, rig.areas[name])
    rig.offer(rig.stage_two(2))
    assert starts(rig)
    assert rig.view.last_update == "bootloader v2 refused: the flash failed during the swap"
    assert rig.erase_counts(rig.areas["running"]) == [0] * 6
    assert "image 0 v2.0.0+0 accepted by proof" in rig.install(vendor.sign("2.0.0"))


def test_without_a_backup_the_copying_is_never_begun(make_rig):
    """So the record is saved no more often than for a forgery."""

    def wear_of_the_record(spoil):
        rig = make_rig()
        rig.offer(rig.stage_two(2))
        spoil(rig)
        assert starts(rig)
        assert "refused" in rig.view.last_update
        return sum(rig.erase_counts(rig.areas["record"]))

    forged = wear_of_the_record(lambda rig: rig.flip(rig.geometry.upload_address(0) + 100))
    assert wear_of_the_record(lambda rig: rig.fail(Failure.WRITE, rig.areas["backup"])) == forged


@pytest.mark.parametrize("failure", [*CHANGES, Failure.READ, Corruption.READ])
def test_any_one_operation_may_fail(make_rig, failure):
    rig = make_rig(simulator="stages_simulator_quick")
    stages = Area(rig.areas["record"].start, rig.areas["mailbox"].end - rig.areas["record"].start)
    rig.offer(rig.stage_two(2))
    rig.send("save 0")
    kept = 0
    for spared in range(0, 700, 35) if failure.name == "READ" else range(0, 80, 4):
        rig.send("restore 0", "heal")
        rig.fail(failure, stages, spared, count=1)
        assert starts(rig, 1)
        rig.send("confirm")
        assert starts(rig)
        kept += rig.running == 2
        assert rig.view.confirmed
    assert kept >= 17


def test_with_the_backup_lost_an_authentic_trial_goes_on_until_it_is_confirmed(make_rig):
    rig = make_rig()
    rig.offer(rig.stage_two(2))
    rig.power_on()
    rig.flip(rig.areas["backup"].start + 100)
    assert "bootloader v2.0.0+0 on trial" in rig.power_on()
    rig.send("confirm")
    assert "bootloader v2.0.0+0 installed" in rig.power_on()


def test_an_upload_that_changes_after_its_check_is_refused_in_its_copy(make_rig):
    rig = make_rig(simulator="stages_simulator_quick")
    rig.offer(rig.stage_two(2))
    rig.send("save 0")
    for operation in range(1, 200):
        rig.send("restore 0", f"cut {operation} 0", "power")
        if rig.running == rig.geometry.erased:
            break
    rig.flip(rig.geometry.upload_address(0) + 100)
    assert "bootloader v2.0.0+0 refused: bad ML-DSA signature" in rig.power_on()
    assert rig.running == 1


def test_with_every_record_lost_the_running_one_sets_the_floor(make_rig):
    rig = make_rig()
    rig.install(rig.stage_two(3, "-s", 2))
    rig.put(rig.areas["record"].start, bytes(rig.areas["record"].size))
    assert starts(rig)
    rig.offer(rig.stage_two(4, "-s", 1))
    rig.power_on()
    assert "rollback" in rig.view.last_update
    assert "bootloader v4.0.0+0 installed" in rig.install(rig.stage_two(4, "-s", 2))
