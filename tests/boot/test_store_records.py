"""Which records of the store are believed."""

import struct
import zlib

import pytest

from tests.support.boot.simulator import Device, Failure
from tests.support.boot.store import banks_of, move_to, stored_in
from tests.support.boot.vendor import ENCRYPTED_TOO, ONE_KEY, keys_table

SEQUENCE, SIZE, PHASE, PROOF, COUNTER, TRANSFER, CRC = 4, 10, 22, 100, 164, 196, 252
DOWN, MOVE, UP, RAISE = 1, 2, 3, 4
FORWARD = 2
MARK = b"\xa5" * 4
ROLLBACK = "security counter too low (rollback)"


@pytest.fixture
def device(make_device, vendor):
    """Its second bank holds a record with a counter of 1, and its first is blank."""
    device = make_device(vendor.sign("1.0.0", "-s", 1))
    device.boot()
    device.send(f"erase {device.geometry.store.start}")
    return device


def record_of(device):
    store = device.geometry.store
    return bytearray(device.get(store.start + store.size // 2, CRC))


def add_newer(device, record, marks=2, crc_error=0):
    struct.pack_into("<IH", record, SEQUENCE, 2, 2)
    crc = struct.pack("<I", zlib.crc32(record) ^ crc_error)
    device.put(device.geometry.store.start, bytes(record) + crc + MARK * marks)


@pytest.mark.parametrize(
    ("magic", "how", "believed"),
    [
        (b"PQS2", {}, True),
        (b"PQS2", {"marks": 1}, True),
        (b"PQS2", {"marks": 0}, False),
        (b"PQS2", {"crc_error": 1 << 31}, False),
        (b"PQS3", {"crc_error": 1}, False),
    ],
    ids=["whole", "one mark", "unmarked", "damaged", "damaged in its version too"],
)
def test_a_newer_record_with_a_higher_counter(device, magic, how, believed):
    record = record_of(device)
    record[:4], record[COUNTER] = magic, 2
    add_newer(device, record, **how)
    assert device.boot().refusals == ([ROLLBACK] if believed else [])


@pytest.mark.parametrize("size", [32, 256, 992])
@pytest.mark.parametrize("marks", [0, 2])
def test_a_record_of_a_later_version_is_neither_blank_nor_overwritten(device, vendor, size, marks):
    record = (b"PQS3" + struct.pack("<IHH", 2, 2, size)).ljust(size - 4, b"?")
    add_newer(device, bytearray(record), marks)
    device.update(vendor.sign("2.0.0"))
    boot = device.boot()
    assert (boot.result, boot.lines) == ("nothing", ["store from a newer bootloader"])
    assert boot.stats.operations == 0
    assert stored_in(device).foreign


@pytest.mark.parametrize("size", [0, 4, 250, 1056, 0xFFE0])
def test_a_record_of_an_impossible_size_is_damage(device, size):
    record = record_of(device)
    record[COUNTER] = 2
    struct.pack_into("<H", record, SIZE, size)
    add_newer(device, record)
    assert stored_in(device).damaged
    assert device.boot().running() == "v1.0.0"


BUILDS = [
    {"images": images, "confidential": confidential}
    for images in (1, 2)
    for confidential in (False, True)
]


def build_name(build):
    return f"{build['images']} {'encrypted' if build['confidential'] else 'plain'}"


@pytest.mark.parametrize("later", BUILDS, ids=build_name)
@pytest.mark.parametrize("first", BUILDS, ids=build_name)
def test_another_build_keeps_counters_and_revocations(make_device, vendor, first, later):
    def device_of(build):
        images = [
            vendor.sign("1.0.0", "-s", 5 + index, "--image-index", index, *revoke, keys=("next",))
            for index in range(build["images"])
        ]
        return make_device(*images, policy=policy, **build)

    revoke = "--revoke", vendor.key("release")
    policy = ONE_KEY + keys_table("next", 'revokes = ["release"]')
    old, new = device_of(first), device_of(later)
    assert old.boot().running() == "v1.0.0"
    move_to(new, old)
    new.provision(vendor.sign("9.0.0", "-s", 9))
    assert new.boot().refusals == ["revoked key"]
    kept = [5, 6][: min(first["images"], later["images"])]
    assert [new.counter(index) for index in range(len(kept))] == kept
    assert stored_in(new).record.revoked == (0,)
    if later["images"] > first["images"]:
        assert new.counter(1) == 6  # its own, and not what followed image 0 in the older record


@pytest.mark.parametrize("saves", [1, 2])
def test_a_released_store_that_is_too_small_for_version_2(
    make_device, release_build, vendor, saves
):
    """Two encrypted images, and banks of 512 bytes. The record to keep is in either of them."""

    def images(counter):
        return [vendor.sign("1.0.0", "-s", counter, "--image-index", index) for index in (0, 1)]

    shape = {"sector": 512, "bank": 512, "write": 32, "confidential": True}
    device = make_device(*images(0), policy=ENCRYPTED_TOO + ONE_KEY, **shape)
    key_table = vendor.key_table(ENCRYPTED_TOO + ONE_KEY)
    with Device(release_build("released_confidential"), key_table, device.geometry) as old:
        for counter in range(1, saves + 1):
            for index, image in enumerate(images(counter)):
                old.provision(image, index)
            assert old.boot().running() == "v1.0.0"
        move_to(device, old)
    assert stored_in(device).record.version == 1
    for counter in range(saves, saves + 4):
        assert (device.counter(0), device.counter(1)) == (counter, counter)
        assert stored_in(device).record.counter(1) == counter
        for index, image in enumerate(images(counter + 1)):
            device.update(image, index, permanent=True)
        assert [device.boot().running() for _ in range(2)] == ["v1.0.0"] * 2
    assert not stored_in(device).damaged


@pytest.mark.parametrize("dead", range(3))
@pytest.mark.parametrize("failure", [Failure.ERASE, Failure.WRITE])
def test_three_banks_go_on_without_one(make_device, vendor, dead, failure):
    device = make_device(vendor.sign("1.0.0", "-s", 1), banks=3)
    device.boot()
    device.fail(failure, banks_of(device.geometry)[dead])
    for release in range(2, 5):
        device.update(vendor.sign(f"{release}.0.0", "-s", release))
        device.send("cut 30 0", "boot", "cut 0 0")
        assert device.boot().running() == f"v{release}.0.0"
        device.confirm()
        device.boot()
        assert device.counter() == release


def test_three_banks_share_the_wear(make_device, vendor):
    device = make_device(banks=3)
    for counter in range(30):
        device.provision(vendor.sign("1.0.0", "-s", counter))
        device.boot()
    wear = [device.erase_counts(bank)[0] for bank in banks_of(device.geometry)]
    assert 15 <= min(wear) <= max(wear) <= 17


def test_a_larger_bootloader_may_take_the_third_bank(make_device, vendor):
    device = make_device(banks=3)
    for counter in range(1, 8):
        device.provision(vendor.sign("1.0.0", "-s", counter))
        device.boot()
        later = make_device(banks=2)
        later.put(later.geometry.store.start, device.get(*device.geometry.store))
        assert later.counter() == counter


@pytest.mark.parametrize("banks", [2, 3])
def test_the_first_boot_leaves_no_bank_blank(make_device, vendor, banks):
    device = make_device(vendor.sign("1.0.0"), banks=banks)
    device.boot()
    assert [device.get(bank.start, 4) for bank in banks_of(device.geometry)] == [b"PQS2"] * banks
    assert device.boot().stats.operations == 0


def test_two_cuts_keep_the_confirmed_image(make_device, vendor):
    """The first leaves unstable a mark of the save that follows a full bank. The second half erases
    that bank, which with this seed spoils only its last mark."""
    old = vendor.sign("1.0.0", "-s", 1, keys=("short",), size=1500)
    new = vendor.sign("2.0.0", "-s", 2, keys=("short",), size=1400)
    shape = {"sector": 512, "write": 32, "bank": 512, "slot": 0x1800}
    device = make_device(old, policy=keys_table("short"), **shape)
    device.boot()
    device.update(new)
    device.send("save 0")
    for operation in range(22, 34):
        device.send("restore 0", "seed 1", f"cut {operation} 2", "boot")
        device.send("seed 59", "cut 1 1", "boot", "cut 0 0")
        assert [device.boot() for _ in range(4)][-1].running() == "v1.0.0", operation


def test_a_proof_that_differs_in_any_byte_is_no_proof(device):
    device.send("save 0")
    for offset in range(32):
        device.send("restore 0")
        record = record_of(device)
        record[PROOF + offset] ^= 0x80
        add_newer(device, record)
        assert device.boot().accepted == ["0 v1.0.0+0 by signature"], offset


def test_updates_wait_for_the_store_to_take_the_counter(device, vendor):
    device.provision(vendor.sign("2.0.0", "-s", 2))
    device.update(vendor.sign("3.0.0", "-s", 3))
    device.fail(Failure.WRITE, device.geometry.store)
    assert device.boot().lines[1:] == ["flash error in the store; updates wait"]
    device.fail(Failure.WRITE, device.geometry.store, count=0)
    assert (device.boot().running(), device.counter()) == ("v3.0.0", 2)


def boot_in_a_swap(device, size, order):
    device.boot()
    record = record_of(device)
    record[PHASE] = FORWARD
    struct.pack_into("<IIBB", record, TRANSFER, size, size, 2, order)
    add_newer(device, record)
    return device.boot()


@pytest.mark.parametrize("order", [DOWN, MOVE, UP, RAISE])
def test_a_transfer_with_room_for_its_order_is_resumed(make_device, vendor, order):
    device = make_device(vendor.sign("1.0.0"))
    boot = boot_in_a_swap(device, device.geometry.sector, order)
    assert boot.lines[0] == "resuming an interrupted swap"


@pytest.mark.parametrize(
    ("geometry", "order"),
    [
        *(({"longer_primary": 1}, order) for order in (DOWN, UP, RAISE)),
        ({"mode": "swap-offset", "longer_secondary": 1}, MOVE),
        ({}, RAISE + 1),
    ],
)
def test_a_transfer_with_no_room_for_its_order_is_not_carried_out(
    make_device, vendor, geometry, order
):
    device = make_device(vendor.sign("1.0.0"), **geometry)
    boot = boot_in_a_swap(device, device.geometry.capacity, order)
    assert boot.lines == ["image 0 v1.0.0+0 accepted by proof"]
    for slot in device.geometry.primary(), device.geometry.secondary():
        assert not any(device.erase_counts(slot))
