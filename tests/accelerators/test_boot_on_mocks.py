"""The real boot logic over a faulty device: good images boot, and forged ones leave no trace."""

import hashlib

import pytest

from tests.support.accelerator.mocks import ABSENT, FAULTS, FOR_EVER, KINDS, STUCK, Fault
from tests.support.boot.simulator import Failure
from tests.support.boot.vendor import ENCRYPTED_TOO, HEADER_SIZE, ONE_KEY, keys_table

FULL = KINDS["shake+rows"]
EXPANDED = keys_table("release", 'storage = "expanded"')
AGAIN = "checking again in software"
BY_SIGNATURE = "image 0 v1.0.0+0 accepted by signature"

# With FULL: a test, mu and a test; then two tests, the challenge and six rows, the challenge and
# the first row again, w1 twice, and two tests.
MU = 1
ANSWERS_AN_IMAGE = 3 + 15


@pytest.fixture
def v1(vendor):
    return vendor.sign("1.0.0", size=1500)


@pytest.fixture
def v2(vendor):
    return vendor.sign("2.0.0", size=1500)


@pytest.fixture
def with_device(make_device, monkeypatch):
    def make(kind, image, *fault, **options):
        monkeypatch.setenv("PQB_MOCK_DEVICE", kind.settings(*fault))
        return make_device(image, simulator=f"boot_on_{kind.build}", **options)

    return make


def with_another_body(image):
    """The signature is the genuine one, and the hash TLV is right."""
    hashed = bytearray(image[:-40])
    hashed[HEADER_SIZE + 1000] ^= 1
    return bytes(hashed) + image[-40:-32] + hashlib.sha256(hashed).digest()


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        (KINDS["shake"], "mock used for the hash and the signature"),
        (FULL, "mock used for the hash and the signature"),
        (KINDS["product"], "mock used for the signature"),
        (ABSENT, "no accelerator found; using software"),
    ],
)
def test_the_log_says_what_was_used_and_a_proof_uses_nothing(with_device, v1, kind, line):
    device = with_device(kind, v1)
    assert device.boot().lines == [line, BY_SIGNATURE]
    assert device.boot().lines == ["image 0 v1.0.0+0 accepted by proof"]


def test_an_expanded_key_takes_only_the_hash_from_the_device(with_device, v1):
    device = with_device(FULL, v1, policy=EXPANDED)
    assert device.boot().lines == ["mock used for the hash", BY_SIGNATURE]


def test_an_encrypted_body_stays_off_the_device(with_device, vendor, v1):
    device = with_device(FULL, v1, policy=ENCRYPTED_TOO + ONE_KEY, confidential=True)
    vendor.give_decryption_key(device)
    device.boot()
    device.update(vendor.sign("2.0.0", "--encrypt", vendor.key("kem")))
    boot = device.boot()
    assert boot.running() == "v2.0.0"
    assert [line for line in boot.lines if "mock" in line] == ["mock used for the signature"]


@pytest.mark.parametrize(
    ("fault", "first", "lines"),
    [
        (Fault.ZEROS, 0, ["mock failed its known-answer test; using software"]),
        (Fault.ERROR, MU, ["mock timed out or reported an error; using software", AGAIN]),
        (Fault.ONE_BIT, MU, [AGAIN, "mock used for the signature"]),
        (Fault.ONE_BIT, 7, ["mock gave a wrong answer; using software", "mock used for the hash"]),
    ],
)
def test_the_log_names_the_fault(with_device, v1, fault, first, lines):
    assert with_device(FULL, v1, fault, first, 1).boot().lines == [*lines, BY_SIGNATURE]


def test_a_wrong_hash_from_the_device_does_not_refuse_an_upload(with_device, v2):
    """Unlike a primary image, an upload gets no second look."""
    device = with_device(FULL, b"no image", Fault.ONE_BIT, MU, 1)
    device.update(v2)
    boot = device.boot()
    assert AGAIN in boot.lines
    assert boot.running() == "v2.0.0"


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
@pytest.mark.parametrize("count", [1, FOR_EVER])
def test_no_fault_costs_a_good_update(with_device, v1, v2, fault, count):
    # Where a hash is repeated, the previous answer is the right one.
    repeats = () if fault is Fault.PREVIOUS else (12, 15)
    for first in (0, MU, 2, 5, 8, 13, 14, *repeats, ANSWERS_AN_IMAGE - 1):
        device = with_device(FULL, v1, fault, ANSWERS_AN_IMAGE + first, count)
        device.update(v2)
        boot = device.boot()
        assert (boot.running(), boot.refusals) == ("v2.0.0", []), first
        assert boot.lines[0] == "mock used for the hash and the signature"
        assert AGAIN in boot.lines or any("using software" in line for line in boot.lines), first


@pytest.mark.parametrize("fault", STUCK, ids=lambda fault: fault.name)
@pytest.mark.parametrize("count", [1, FOR_EVER])
def test_a_forged_body_does_not_inherit_the_mu_before_it(with_device, v1, fault, count):
    """With an expanded key only the tests lie between the two images' hashes."""
    for first in range(6):
        device = with_device(FULL, v1, fault, first, count, policy=EXPANDED)
        device.update(with_another_body(v1))
        boot = device.boot()
        assert boot.accepted == ["0 v1.0.0+0 by signature"], first
        assert len(boot.refusals) == 1, first
        assert device.holds(v1), first


@pytest.mark.parametrize("first", range(1, 6))
def test_a_forgery_in_the_primary_slot_gets_no_proof(with_device, v1, first):
    device = with_device(FULL, v1, Fault.PREVIOUS, first, policy=EXPANDED)
    device.boot()
    store = device.get(*device.geometry.store)
    device.provision(with_another_body(v1))
    assert device.boot().result == "nothing"
    assert device.get(*device.geometry.store) == store


def test_flash_that_fails_in_mid_hash_leaves_the_device_stopped(with_device, v1, v2):
    device = with_device(FULL, v1)
    device.update(v2)
    device.fail(Failure.READ, (device.geometry.upload_address() + 1100, 4), count=1)
    boot = device.boot()
    assert AGAIN in boot.lines
    assert boot.running() == "v2.0.0"
