"""What is checked twice. One wrong read stands in for a glitch; tests/glitch skips instructions."""

import pytest

from tests.support.boot.geometry import MODES
from tests.support.boot.simulator import Failure
from tests.support.boot.vendor import ENCRYPTED_TOO, HEADER_SIZE, ONE_KEY

DOUBLE = "boot_simulator_double"
BANKS = 2
IN_THE_BODY = 500


@pytest.mark.parametrize("readings_spared", [0, 1])
def test_one_bad_reading_of_the_store_allows_no_rollback(make_device, vendor, readings_spared):
    device = make_device(vendor.sign("2.0.0", "-s", "5"))
    device.boot()
    device.provision(vendor.sign("1.0.0", "-s", "1"))
    store = device.geometry.store
    device.send(f"erase {store.start}")  # the copy, which would hide the fault
    device.fail(Failure.READ, (store.start + store.size // BANKS, 4), readings_spared, count=1)
    assert device.boot().refusals == ["security counter too low (rollback)"]
    assert device.counter() == 5


def test_one_bad_reading_of_the_store_loses_no_counter(make_device, vendor):
    device = make_device(vendor.sign("2.0.0", "-s", "5"))
    device.boot()
    device.fail(Failure.READ, device.geometry.store, count=BANKS)
    boot = device.boot()
    assert (boot.accepted, boot.stats.operations) == (["0 v2.0.0+0 by proof"], 0)


def test_an_image_that_changes_between_the_checks_is_refused(make_device, vendor):
    device = make_device(vendor.sign("1.0.0"), external=True)
    device.boot()
    device.update(vendor.sign("2.0.0"))
    major_version = device.geometry.upload_address() + 20
    device.send(f"waver {major_version} {0b10}")
    boot = device.boot()
    assert (boot.refusals, boot.running()) == (["two checks disagree"], "v1.0.0")


@pytest.mark.parametrize("proven", [False, True])
@pytest.mark.parametrize("simulator", ["boot_simulator", DOUBLE])
def test_only_double_check_sees_a_change_that_one_pass_misses(
    make_device, vendor, simulator, proven
):
    device = make_device(vendor.sign("1.0.0"), simulator=simulator)
    if proven:
        device.boot()
    address = device.geometry.primary().start + HEADER_SIZE + IN_THE_BODY
    device.flip(address)
    device.send(f"waver {address} {0b1}")
    boot = device.boot()
    if simulator == DOUBLE:
        assert (boot.refusals, boot.stats.operations) == (["hash mismatch"], 0)
    else:
        assert boot.running() == "v1.0.0"


def test_double_check_names_what_its_second_pass_found(make_device, vendor):
    device = make_device(vendor.sign("1.0.0"), simulator=DOUBLE)
    address = device.geometry.primary().start + HEADER_SIZE + IN_THE_BODY
    device.send(f"waver {address} {0b1010}")  # the second pass of both attempts
    assert device.boot().refusals == ["hash mismatch"]


def test_double_check_stores_no_proof_on_which_its_passes_disagree(make_device, vendor):
    image = vendor.sign("1.0.0", keys=("release", "p256"))
    device = make_device(vendor.sign("0.9.0"), simulator=DOUBLE, external=True)
    device.boot()
    device.update(image)
    # The policy asks for no ECDSA, so only the proof covers this byte.
    device.send(f"waver {device.geometry.upload_address() + len(image) - 1} {0b1}")
    boot = device.boot()
    assert (boot.refusals, boot.running()) == (["two checks disagree"], "v0.9.0")


@pytest.mark.parametrize("readings_spared", [0, 1])
def test_double_check_needs_no_secret_in_either_pass(make_device, vendor, readings_spared):
    device = make_device(vendor.sign("1.0.0"), simulator=DOUBLE)
    device.fail(Failure.READ, device.geometry.secret_area, spared=readings_spared, count=1)
    for evidence in ("signature", "signature", "proof"):
        assert device.boot().accepted == [f"0 v1.0.0+0 by {evidence}"]


@pytest.mark.parametrize("confidential", [False, True])
@pytest.mark.parametrize("mode", MODES)
def test_double_check_boots_updates_and_reverts(make_device, vendor, mode, confidential):
    policy = ENCRYPTED_TOO * confidential + ONE_KEY
    device = make_device(
        vendor.sign("1.0.0"), simulator=DOUBLE, mode=mode, confidential=confidential, policy=policy
    )
    encryption = ()
    if confidential:
        vendor.give_decryption_key(device)
        encryption = ("--encrypt", vendor.key("kem"))
    assert device.boot().accepted == ["0 v1.0.0+0 by signature"]
    assert device.boot().accepted == ["0 v1.0.0+0 by proof"]
    device.update(vendor.sign("2.0.0", *encryption))
    assert device.boot().accepted[1:] == ["0 v2.0.0+0 by signature", "0 v2.0.0+0 by proof"]
    assert device.boot().running() == ("v2.0.0" if mode == "overwrite" else "v1.0.0")


@pytest.mark.parametrize("readings_spared", range(0, 12, 2))
def test_a_pass_with_no_proof_costs_no_encrypted_backup(make_device, vendor, readings_spared):
    policy = ENCRYPTED_TOO + ONE_KEY
    device = make_device(vendor.sign("1.0.0"), simulator=DOUBLE, confidential=True, policy=policy)
    device.boot()
    device.update(vendor.sign("2.0.0"))
    device.fail(Failure.READ, device.geometry.secret_area, spared=readings_spared, count=6)
    assert [device.boot().running() for _ in range(3)][-1] == "v1.0.0"
