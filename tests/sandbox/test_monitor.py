"""The monitor serves what a sound pass asks, and ends a pass that asks anything else."""

import pytest

from tests.support.boot.geometry import Geometry
from tests.support.boot.vendor import ENCRYPTED_TOO, HEADER_SIZE, ONE_KEY

# As in mailbox.h.
FINISHED, WATCHDOG, MAP, BEGIN, UPDATE, END, LOG, HAS_SECRET, BACKUP_KEY, OPEN, READ = range(1, 12)
STOPPED = "the sandbox has failed"

SHAPE = {"bank": 0x8000}  # which puts the slots in port.c's mirror
FLASH = Geometry(**SHAPE)
PRIMARY, SECONDARY = FLASH.primary(), FLASH.secondary()
IN_THE_STACK = "s65536"


def ask(what, start=0, size=0, to=0):
    return f"{what} {start} {size} {to}"


@pytest.fixture
def make(make_device, monkeypatch, vendor):
    def make(*asks, images=1, **options):
        monkeypatch.setenv("SANDBOX_ASKS", " ".join(asks))
        policy = ENCRYPTED_TOO + ONE_KEY if options.get("confidential") else ONE_KEY
        signed = [vendor.sign("1.0.0", "--image-index", index) for index in range(images)]
        device = make_device(
            *signed, simulator="sandbox_simulator", policy=policy, **SHAPE, **options
        )
        if options.get("confidential"):
            vendor.give_decryption_key(device)
        return device

    return make


def is_stopped(device):
    boot = device.boot()
    assert (boot.result == "nothing") == (STOPPED in boot.lines)
    return boot.result == "nothing"


@pytest.mark.parametrize("external", [False, True])
@pytest.mark.parametrize("confidential", [False, True])
def test_it_boots_by_proof_updates_and_reverts(make, vendor, external, confidential):
    device = make(external=external, confidential=confidential)
    assert device.boot().accepted == ["0 v1.0.0+0 by signature"]
    assert device.boot().accepted == ["0 v1.0.0+0 by proof"]
    flags = ["--encrypt", vendor.key("kem")] if confidential else []
    device.update(vendor.sign("2.0.0", "-s", 2, *flags))
    assert [device.boot().running() for _ in range(2)] == ["v2.0.0", "v1.0.0"]
    device.update(vendor.sign("3.0.0", "-s", 3, *flags), permanent=True)
    assert (device.boot().running(), device.counter()) == ("v3.0.0", 3)


def test_a_changed_image_has_no_proof(make):
    device = make()
    device.boot()
    device.flip(PRIMARY.start + HEADER_SIZE + 100)
    assert device.boot().refusals == ["hash mismatch"]


def test_a_pass_that_only_says_it_has_finished_starts_nothing(make):
    assert make(ask(FINISHED)).boot().result == "nothing"


def test_a_stopped_pass_is_refused_whatever_its_mailbox_says(make, monkeypatch):
    monkeypatch.setenv("SANDBOX_NEVER_FINISHES", "1")
    assert is_stopped(make())


SOUND = {
    "the watchdog": [ask(WATCHDOG)],
    "a whole slot": [ask(MAP, *PRIMARY), ask(MAP, *SECONDARY)],
    "a proof of a slot": [ask(MAP, *PRIMARY), ask(BEGIN), ask(UPDATE, *PRIMARY), ask(END)],
    "a proof of the arena's ends": [ask(BEGIN), ask(UPDATE, "s0", 8), ask(UPDATE, "e8", 8)],
}
UNSOUND = {
    "nothing": [ask(0)],
    "an unknown request": [ask(READ + 1)],
    "the secret": [ask(MAP, *FLASH.secret_area)],
    "a byte before the slots": [ask(MAP, PRIMARY.start - 1, 2)],
    "a byte after the slots": [ask(MAP, SECONDARY.end - 1, 2)],
    "a size that wraps": [ask(MAP, PRIMARY.start + 8, 2**32 - 4)],
    "a read, with no external flash": [ask(READ, PRIMARY.start, 8, IN_THE_STACK)],
    "more of no proof": [ask(UPDATE, "s0", 8)],
    "the end of no proof": [ask(END)],
    "the end of a proof twice": [ask(BEGIN), ask(END), ask(END)],
    "a proof of the secret": [ask(BEGIN), ask(UPDATE, *FLASH.secret_area)],
    "a proof of a byte after the arena": [ask(BEGIN), ask(UPDATE, "e8", 9)],
    "a line that is not true": [ask(LOG)],
    "a key, with no encryption": [ask(HAS_SECRET)],
}


@pytest.mark.parametrize("name", SOUND)
def test_a_pass_may_ask_for(make, name):
    assert not is_stopped(make(*SOUND[name]))


@pytest.mark.parametrize("name", UNSOUND)
def test_a_pass_is_stopped_for(make, name):
    assert is_stopped(make(*UNSOUND[name]))


def test_a_pass_sees_no_other_images_slots(make):
    boot = make(ask(MAP, *PRIMARY), images=2).boot()
    assert (boot.result, boot.accepted) == ("nothing", ["0 v1.0.0+0 by signature"])


@pytest.mark.parametrize(
    ("start", "to", "stopped"),
    [(SECONDARY.start, IN_THE_STACK, False), (FLASH.secret_area.start, IN_THE_STACK, True)]
    + [(SECONDARY.start, to, True) for to in ("e7", PRIMARY.start)],
    ids=["a slot", "the secret", "past the arena", "to elsewhere"],
)
def test_external_flash_is_read_only_from_the_slots_to_the_arena(make, start, to, stopped):
    assert is_stopped(make(ask(READ, start, 8, to), external=True)) == stopped


@pytest.mark.parametrize(
    ("asks", "stopped"),
    [
        ([ask(HAS_SECRET), ask(OPEN, IN_THE_STACK, 2048)], False),
        ([ask(OPEN, IN_THE_STACK, 2048)] * 2, True),
        ([ask(OPEN, "e2047", 2048)], True),
        ([ask(READ + 1)], True),
    ],
    ids=["one", "two", "past the arena", "an unknown request"],
)
def test_a_pass_may_have_one_envelope_in_the_arena_opened(make, asks, stopped):
    assert is_stopped(make(*asks, confidential=True)) == stopped
