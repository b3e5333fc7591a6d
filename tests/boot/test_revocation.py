"""Rotation and revocation, also after the release key is stolen."""

import pytest

from imgtool_pq import keyfile
from tests.support.boot.forge import forge, tlv
from tests.support.boot.vendor import keys_table

POLICY = (
    "refuse_older_versions = true\n"
    + keys_table("release")
    + keys_table("next", 'revokes = ["release"]')
    + keys_table("last", 'revokes = ["release", "next"]')
)
MOST = 2**32 - 1
REVOKED = "revoked key"
ROLLBACK = "security counter too low (rollback)"


@pytest.fixture
def sign(vendor):
    def sign(major, counter, key="release", revokes=None, index=0):
        flags = ["--revoke", vendor.key(revokes)] if revokes else []
        flags += ["--image-index", index, "-s", counter]
        return vendor.sign(f"{major}.0.0", *flags, keys=(key,))

    return sign


@pytest.fixture
def device(make_device, sign):
    device = make_device(sign(1, 1), policy=POLICY)
    device.boot()
    return device


def install(device, image):
    device.update(image, permanent=True)
    return device.boot().refusals


def test_it_takes_effect_on_confirmation_only(device, sign):
    device.update(sign(2, 1, "next", revokes="release"))
    assert [device.boot().running(), device.boot().running()] == ["v2.0.0", "v1.0.0"]
    device.update(sign(2, 1, "next", revokes="release"))
    device.boot()
    device.confirm()
    assert install(device, sign(3, 9)) == [REVOKED]


def test_it_outlives_the_image_that_carried_it(device, sign):
    assert install(device, sign(2, 2, "next", revokes="release")) == []
    assert install(device, sign(3, 3, "next")) == []
    assert install(device, sign(4, 4)) == [REVOKED]


def test_it_ends_the_proofs_made_under_that_key(device, sign):
    install(device, sign(2, 1, "next", revokes="release"))
    device.provision(sign(1, 1))
    boot = device.boot()
    assert (boot.result, boot.refusals) == ("nothing", [REVOKED, REVOKED])


@pytest.mark.parametrize("victim", ["next", "release"])
def test_a_stolen_key_revokes_neither_its_successor_nor_itself(device, vendor, victim):
    revocation = tlv(0xD3, keyfile.load(vendor.key(victim)).key_id)
    image = forge(vendor, before=revocation + tlv(0x50, b"\x01\0\0\0"))
    assert install(device, image) == ["key may not revoke that key"]


def test_a_stolen_key_cannot_lock_out_its_revocation(device, sign):
    assert install(device, sign(255, MOST)) == []
    assert install(device, sign(2, 2, "next")) == [ROLLBACK]
    assert install(device, sign(2, 2, "next", revokes="release")) == []
    assert device.counter() == 2
    assert install(device, sign(3, 3, "next")) == []


def test_a_revoking_trial_is_held_to_every_counter_but_the_revoked_keys(device, sign):
    install(device, sign(3, 9))
    device.update(sign(2, 2, "next", revokes="release"))
    assert (device.boot().running(), device.counter()) == ("v2.0.0", 9)
    assert (device.boot().running(), device.counter()) == ("v3.0.0", 9)


def test_a_replayed_revocation_never_lowers_the_counter(device, sign):
    revocation = sign(5, 2, "next", revokes="release")
    install(device, revocation)
    install(device, sign(5, 7, "next"))
    assert (install(device, revocation), device.counter()) == ([ROLLBACK], 7)


def test_nor_does_one_that_the_device_had_missed(device, sign):
    install(device, sign(5, 7, "next"))
    assert install(device, sign(5, 2, "next", revokes="release")) == [ROLLBACK]


def test_a_later_key_takes_over_from_both(device, sign):
    install(device, sign(2, MOST, "next", revokes="release"))
    assert install(device, sign(3, 3, "last", revokes="next")) == []
    assert [install(device, sign(4, 4, key)) for key in ("release", "next")] == [[REVOKED]] * 2


def test_it_may_not_strand_the_other_image(make_device, sign):
    device = make_device(sign(1, 1), sign(1, 1, index=1), policy=POLICY)
    revocation = sign(2, 2, "next", revokes="release")
    assert install(device, revocation) == ["revocation leaves an image without a key"]

    device.update(revocation)
    device.update(sign(2, 2, "next", index=1), 1)
    assert device.boot().running(1) == "v2.0.0"
    device.confirm(0)
    boot = device.boot()
    assert (boot.running(0), boot.running(1), boot.refusals) == ("v1.0.0", "v1.0.0", [])


def revoked_keys(device):
    return int(device.send("inspect")[0].split()[-1])


@pytest.mark.parametrize(("partner", "revoked"), [(None, 0), ("release", 0), ("next", 1)])
def test_no_revocation_takes_effect_unless_the_device_boots(make_device, sign, partner, revoked):
    device = make_device(sign(2, 2, "next", revokes="release"), policy=POLICY, images=2)
    if partner:
        device.provision(sign(1, 1, partner, index=1), 1)
    assert (device.boot().result == "ready", revoked_keys(device)) == (revoked, revoked)


def test_an_unrequested_revocation_is_only_a_test(make_device, sign):
    device = make_device(policy=POLICY)
    device.put(device.geometry.upload_address(), sign(2, 0, "next", revokes="release"))
    assert (device.boot().running(), revoked_keys(device)) == ("v2.0.0", 0)
    device.confirm()
    assert (device.boot().running(), revoked_keys(device)) == ("v2.0.0", 1)
