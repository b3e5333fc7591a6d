"""The real drivers on models of their devices: software's verdict, whatever the device does."""

import functools
import random
import subprocess
from typing import NamedTuple

import pytest

from tests.support.accelerator.mocks import Health
from tests.support.mldsa import reference, signer

MESSAGE = random.Random(0).randbytes(2501)  # several DMA pieces, and a ragged end
DEVICES = {
    "KMAC": ("kmac", 1),
    "FPGA NTT unit": ("fpga", 3),
    "FPGA coprocessor": ("fpga", 4),
    "FPGA NTT unit, with no queue": ("fpga", 1),
    "FPGA coprocessor, with no queue": ("fpga", 2),
    "2 cores": ("cores", 1),
    "4 cores": ("cores", 3),
    "6 cores": ("cores", 9),
}
FPGAS = [name for name in DEVICES if name.startswith("FPGA")]


class Result(NamedTuple):
    valid: int
    health: Health
    accepted_by_device: int
    idle: int
    operations: int
    name: str


@functools.cache
def genuine(parameter_set):
    key = signer.SeededKey(reference.PARAMS[parameter_set], random.Random(parameter_set))
    return key.public, key.sign(MESSAGE, b"")


@pytest.fixture
def verify(host_build):
    def verify(model, variant, fault="none", onset=0, parameter_set=44, message=MESSAGE):
        key, signature = genuine(parameter_set)
        arguments = [host_build(f"drive_{model}"), variant, fault, onset, len(key), len(signature)]
        done = subprocess.run(
            map(str, arguments), input=key + signature + message, capture_output=True, timeout=120
        )
        assert done.returncode == 0, done.stderr.decode()
        *numbers, name = done.stdout.decode().split(" ", 5)
        return Result(*map(int, numbers), name)

    return verify


@pytest.mark.parametrize("name", DEVICES)
@pytest.mark.parametrize("parameter_set", reference.PARAMS)
def test_a_sound_device_accepts_and_is_left_idle(verify, name, parameter_set):
    result = verify(*DEVICES[name], parameter_set=parameter_set)
    assert (*result[:4], result.name) == (True, Health.WORKING, 1, True, name.split(",")[0])


@pytest.mark.parametrize("name", DEVICES)
def test_another_message_is_refused(verify, name):
    assert verify(*DEVICES[name], message=MESSAGE[1:])[:4] == (False, Health.WORKING, 0, True)


@pytest.mark.parametrize("device", [("kmac", 0), ("kmac", 2), ("fpga", 0), ("cores", 0)], ids=str)
def test_an_absent_device_gets_no_command(verify, device):
    assert verify(*device) == (True, Health.ABSENT, 0, True, 0, "-")


@pytest.mark.parametrize(
    ("name", "fault", "ends_idle"),
    [
        ("KMAC", "hang", False),
        ("KMAC", "error", True),
        ("KMAC", "alert", False),
        ("KMAC", "full", False),
        *((name, fault, True) for name in FPGAS for fault in ("busy", "bus-error")),
    ],
)
def test_a_time_out_or_an_error_ends_the_devices_turn(verify, name, fault, ends_idle):
    operations = verify(*DEVICES[name]).operations
    for onset in [*range(2, 9), operations // 2, operations - 6]:
        result = verify(*DEVICES[name], fault, onset)
        assert result[:3] == (True, Health.FAULTED, 0), onset
        assert result.idle or not ends_idle, onset


def test_a_coprocessor_that_sticks_while_it_hashes_gets_no_further_piece(verify):
    """The model aborts on a command that follows a time-out."""
    device = DEVICES["FPGA coprocessor"]
    for onset in range(9, verify(*device).operations // 2):
        assert verify(*device, "busy", onset)[:3] == (True, Health.FAULTED, 0), onset


def test_a_long_queue_is_given_time_for_as_long_as_it_moves(verify):
    assert verify(*DEVICES["FPGA coprocessor"], "slow")[:4] == (True, Health.WORKING, 1, True)


@pytest.mark.parametrize("name", ["KMAC", *FPGAS, "4 cores"])
def test_wrong_answers_fail_a_test(verify, name):
    operations = verify(*DEVICES[name]).operations
    for onset in 0, operations // 2:
        assert verify(*DEVICES[name], "wrong", onset)[:4] == (True, Health.FAILED_TEST, 0, True)


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("KMAC", "hang"),
        ("FPGA coprocessor", "busy"),
        ("FPGA coprocessor", "vanish"),
        ("4 cores", "dead"),
        ("4 cores", "wrong"),
        ("4 cores", "no-park"),
    ],
)
def test_a_device_that_fails_in_its_last_operation_is_not_believed(verify, name, fault):
    last = verify(*DEVICES[name]).operations
    assert verify(*DEVICES[name], fault, last)[:3] == (True, Health.FAILED_TEST, 0)


@pytest.mark.parametrize(
    ("helpers", "fault", "post", "health", "name"),
    [
        (1, "dead", 1, Health.ABSENT, "-"),
        (3, "dead", 1, Health.WORKING, "3 cores"),
        (3, "dead", 2, Health.FAULTED, "4 cores"),
        (3, "dead", 3, Health.FAULTED, "4 cores"),
        (3, "errs-once", 2, Health.FAILED_TEST, "4 cores"),
        (3, "errs-once", 3, Health.WRONG, "4 cores"),
    ],
)
def test_a_helper_that_fails_only_costs_time(verify, helpers, fault, post, health, name):
    """A helper's posts are its start, the first test, its row, and the second test."""
    result = verify("cores", helpers, fault, post)
    assert (result.valid, result.health, result.idle, result.name) == (True, health, True, name)
    assert result.accepted_by_device == (health == Health.WORKING)
