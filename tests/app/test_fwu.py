"""The PSA Firmware Update API, with the real boot logic."""

import itertools
import random
import struct

import pytest

from tests.app.fwu_client import (
    BAD_STATE,
    DEPENDENCY_NEEDED,
    DOES_NOT_EXIST,
    FUNCTIONS,
    INVALID_ARGUMENT,
    INVALID_SIGNATURE,
    NOT_PERMITTED,
    REBOOT,
    STORAGE_FAILURE,
    SUCCESS,
    Client,
    State,
)
from tests.support.app.rig import GEOMETRIES, MODES, Failure, Geometry, PowerCutError, Tear

TWO_IMAGES = Geometry(images=2)


@pytest.fixture
def make_client(make_rig, signer):
    return lambda geometry=None: Client(make_rig(geometry), signer)


def test_a_query_leaves_nothing_of_what_its_buffer_held(make_client):
    answer = make_client().exchange("query")
    assert struct.unpack_from("<iB3si", answer) == (SUCCESS, State.READY, bytes(3), SUCCESS)


@pytest.mark.parametrize("geometry", GEOMETRIES, ids=str)
def test_two_updates_in_a_row(make_client, geometry):
    client = make_client(geometry)
    assert client.query() == (State.READY, 0, 1, 0, 0, 0, geometry.capacity, 0, geometry.primary())
    for version in (2, 3):
        assert client.prepare(client.image(version)) == SUCCESS
        assert client.call("install") == REBOOT
        if geometry.mode != "overwrite":
            assert client.reboot() == [(State.TRIAL, version)]
            assert client.call("accept") == SUCCESS
        assert client.reboot() == [(State.UPDATED, version)]
        assert client.call("clean") == SUCCESS
        assert client.reboot() == [(State.READY, version)]


TRANSITIONS = {
    State.READY: {"start": (SUCCESS, State.WRITING)},
    State.WRITING: {
        "write": (SUCCESS, State.WRITING),
        "finish": (SUCCESS, State.CANDIDATE),
        "cancel": (SUCCESS, State.FAILED),
    },
    State.CANDIDATE: {"install": (REBOOT, State.STAGED), "cancel": (SUCCESS, State.FAILED)},
    State.STAGED: {"reject": (SUCCESS, State.FAILED)},
    State.TRIAL: {"accept": (SUCCESS, State.UPDATED), "reject": (REBOOT, State.REJECTED)},
    State.REJECTED: {},
    State.FAILED: {"clean": (SUCCESS, State.READY)},
    State.UPDATED: {"clean": (SUCCESS, State.READY)},
}


@pytest.mark.parametrize("state", State, ids=lambda state: state.name)
def test_every_operation_in_every_state(make_client, state):
    for name in FUNCTIONS.split()[1:-1]:
        client = make_client()
        client.reach(state)
        client.rig.operations()
        data = client.image(2)[:64] if name == "write" else b""
        outcome = client.call(name, data=data), client.states()[0]
        assert outcome == TRANSITIONS[state].get(name, (BAD_STATE, state)), name
        assert outcome[0] != BAD_STATE or client.rig.operations() == 0


@pytest.mark.parametrize("mode", MODES[:2])
@pytest.mark.parametrize(
    ("before", "after", "version"),
    [
        (State.WRITING, State.READY, 1),
        (State.CANDIDATE, State.CANDIDATE, 1),
        (State.TRIAL, State.FAILED, 1),
        (State.REJECTED, State.FAILED, 1),
        (State.FAILED, State.FAILED, 1),
    ],
)
def test_what_a_reboot_does(make_client, mode, before, after, version):
    client = make_client(Geometry(mode))
    client.reach(before)
    assert client.reboot() == [(after, version)]


@pytest.mark.parametrize(("state", "name"), [(State.CANDIDATE, "cancel"), (State.STAGED, "reject")])
def test_abandoned_update_is_never_installed(make_client, state, name):
    client = make_client()
    client.reach(state)
    assert client.call(name) == SUCCESS
    assert client.reboot() == [(State.FAILED, 1)]


@pytest.mark.parametrize("state", [State.STAGED, State.TRIAL])
def test_reject_records_the_callers_error(make_client, state):
    client = make_client()
    client.reach(state)
    client.call("reject", number=77)
    assert client.query().error == 77


@pytest.mark.parametrize("mode", MODES)
def test_bootloaders_refusal_shows_as_failed(make_client, mode):
    client = make_client(Geometry(mode))
    forged = bytearray(client.image(2))
    forged[100] ^= 1
    assert (client.prepare(bytes(forged)), client.call("install")) == (SUCCESS, REBOOT)
    assert client.reboot() == [(State.FAILED, 1)]
    assert client.query().error == INVALID_SIGNATURE


def test_request_reboot_resets(make_client):
    client = make_client()
    client.exchange("reboot")
    assert client.rig.was_reset


def test_wrong_arguments_change_nothing(make_client):
    client = make_client()
    for name in ("query", "start", "write", "finish", "cancel", "clean"):
        assert [client.call(name, component) for component in (1, 255)] == [DOES_NOT_EXIST] * 2
    assert client.call("start", data=b"manifest") == INVALID_ARGUMENT
    assert client.call("start") == SUCCESS
    client.rig.operations()
    end = client.query().max_size
    for offset, size in [(16, 32), (0, 0), (0, 4097), (end, 1), (end - 32, 33), (2**32 - 32, 64)]:
        assert client.call("write", 0, offset, bytes(size)) == INVALID_ARGUMENT
    assert (client.rig.operations(), client.states()) == (0, [State.WRITING])
    assert client.call("write", 0, end - 32, bytes(32)) == SUCCESS


def test_blocks_come_in_any_order_and_may_be_repeated(make_client):
    client = make_client(Geometry(sector=512, write=16))
    image = client.image(2)
    offsets = list(range(0, len(image), 96)) * 2
    random.Random(1).shuffle(offsets)
    client.call("start")
    for offset in offsets:
        assert client.call("write", 0, offset, image[offset : offset + 96]) == SUCCESS
    assert client.call("write", 0, 96, bytes(32)) == INVALID_ARGUMENT
    assert (client.call("finish"), client.call("install")) == (SUCCESS, REBOOT)
    assert client.reboot() == [(State.TRIAL, 2)]


@pytest.mark.parametrize("kind", ["empty", "no image", "truncated", "bad TLVs", "other component"])
def test_finish_refuses_what_is_no_image_for_this_component(make_client, kind):
    client = make_client(Geometry("overwrite"))
    # The rest of the same image is still in the slot, and must not make up for what is missing.
    client.rig.put(client.rig.geometry.upload() + 4096, client.image(2)[4096:])
    file = {
        "empty": b"",
        "no image": bytes(range(256)),
        "truncated": client.image(2)[:4096],
        "bad TLVs": client.image(2)[:-40] + bytes(40),
        "other component": client.image(2, 1),
    }[kind]
    assert client.prepare(file) == INVALID_ARGUMENT
    assert client.query()[:2] == (State.FAILED, INVALID_ARGUMENT)


def test_dependency_must_be_installed_too(make_client):
    client = make_client(TWO_IMAGES)
    assert client.prepare(client.image(2, 1, "-d", "(0, 2.0.0)"), 1) == SUCCESS
    assert client.call("install") == DEPENDENCY_NEEDED
    assert client.states() == [State.READY, State.CANDIDATE]
    assert (client.prepare(client.image(2)), client.call("install")) == (SUCCESS, REBOOT)
    assert client.reboot() == [(State.TRIAL, 2)] * 2
    assert client.call("accept") == SUCCESS
    assert client.reboot() == [(State.UPDATED, 2)] * 2
    # Nor may the image that another depends on go back.
    assert (client.call("clean"), client.prepare(client.image(1))) == (SUCCESS, SUCCESS)
    assert client.call("install") == DEPENDENCY_NEEDED


def test_one_installation_at_a_time(make_client):
    client = make_client(TWO_IMAGES)
    client.reach(State.STAGED)
    assert (client.prepare(client.image(2, 1), 1), client.call("install")) == (SUCCESS, BAD_STATE)
    assert client.reboot() == [(State.TRIAL, 2), (State.CANDIDATE, 1)]
    assert client.call("install") == BAD_STATE
    assert (client.call("cancel", 1), client.call("clean", 1)) == (SUCCESS, NOT_PERMITTED)


def test_no_upload_starts_during_another_components_trial(make_client):
    client = make_client(TWO_IMAGES)
    client.reach(State.TRIAL)
    client.rig.operations()
    assert (client.call("start", 1), client.rig.operations()) == (NOT_PERMITTED, 0)


@pytest.mark.parametrize(
    ("state", "name"),
    [
        (State.READY, "start"),
        (State.WRITING, "finish"),
        (State.STAGED, "reject"),
        (State.TRIAL, "accept"),
        (State.FAILED, "clean"),
    ],
)
def test_a_flash_that_takes_nothing_is_reported(make_client, state, name):
    client = make_client()
    client.reach(state)
    for failure in Failure.WRITE, Failure.ERASE:
        client.rig.fail(failure, count=100)
    assert client.call(name) == STORAGE_FAILURE


def test_flash_failure_installs_neither_image(make_client):
    client = make_client(TWO_IMAGES)
    for index in (0, 1):
        client.prepare(client.image(2, index), index)
    client.rig.fail(Failure.WRITE, spared=2)
    assert client.call("install") == STORAGE_FAILURE
    assert client.reboot() == [(State.FAILED, 1)] * 2


def test_flash_failure_ends_the_upload(make_client):
    client = make_client()
    client.call("start")
    client.rig.fail(Failure.WRITE)
    assert client.call("write", data=client.image(2)[:1024]) == STORAGE_FAILURE
    assert client.query()[:2] == (State.FAILED, STORAGE_FAILURE)


@pytest.mark.parametrize("tear", [Tear.HALF, Tear.FAULTING])
@pytest.mark.parametrize(
    ("state", "name", "outcomes"),
    [
        (State.WRITING, "finish", {(State.READY, 1), (State.FAILED, 1), (State.CANDIDATE, 1)}),
        (State.CANDIDATE, "install", {(State.CANDIDATE, 1), (State.FAILED, 1), (State.TRIAL, 2)}),
        (State.TRIAL, "accept", {(State.FAILED, 1), (State.UPDATED, 2)}),
        (State.UPDATED, "clean", {(State.UPDATED, 2), (State.READY, 2)}),
    ],
)
def test_power_cut_leaves_a_true_state(make_client, tear, state, name, outcomes):
    for operation in itertools.count(1):
        client = make_client(Geometry(write=16))
        client.reach(state)
        client.rig.command("cut", operation, tear)
        try:
            client.call(name)
        except PowerCutError:
            assert client.reboot()[0] in outcomes, operation
        else:
            break
    assert operation > 2
