"""Layouts on uneven and external flash: what Python derives, and that the firmware agrees."""

import contextlib
import random
import subprocess
from collections import defaultdict
from dataclasses import replace

import pytest

from pqboot.build import generate
from pqboot.build.build_dir import Build, load_build
from pqboot.config.board import MODES, load_board
from pqboot.config.geometry import Area, FlashDevice, Run
from pqboot.config.layout import layout_from_table, load_layout
from pqboot.errors import PqbootError
from tests.support import host

NRF = load_board("nrf52840dk")
BOOT = 0x20000
EXTERNAL = 0x9000_0000

_REPORT = """
static const pqb_layout *current;
const pqb_layout *pqb_flash_layout(void) { return current; }
#if PQB_EITHER_SLOT
uint32_t pqb_active_slot(void) { return 0; }
#endif
static void report(const pqb_layout *layout)
{
    current = layout;
    for (uint32_t i = 0; i < layout->image_count; i++) {
        const pqb_slots *slots = &layout->slots[i];
        printf("%u %u %u %u %u %d ", pqb_image_capacity(i), pqb_upload_address(i),
               pqb_trailer_size(&slots->primary), pqb_trailer_size(&slots->secondary),
               pqb_sector_size_at(slots->secondary.start), pqb_needs_erase(slots->secondary.start));
    }
    printf("%u %u\\n", pqb_sector_size_at(layout->store.start), pqb_store_write_size());
}
"""


def expected_report(layout):
    board, numbers = layout.board, []
    for index, slots in enumerate(layout.images):
        start = slots.secondary.start
        numbers += [layout.capacity(index), layout.upload(index).start]
        numbers += [layout.trailer_area(slot).size for slot in slots.both]
        numbers += [board.sector_at(start).size, board.device_at(start).needs_erase]
    return [*numbers, board.sector_at(layout.store.start).size, board.write_size]


def random_board(chance):
    sizes = (128, 512, 2048, 4096, 0x4000)
    common = chance.choice(sizes)
    is_even = chance.random() < 0.4
    runs = [Run(Area(n * 0x8000, 0x8000), chance.choice([common, *sizes])) for n in range(32)]
    external = FlashDevice(
        (Run(Area(EXTERNAL, 0x100000), chance.choice([common, 4096])),),
        chance.choice([4, 4, 16, 512]),
        chance.random() < 0.8,
    )
    return replace(
        NRF,
        sectors=() if is_even else tuple(runs),
        sector_size=common if is_even else max(run.sector_size for run in runs),
        write_size=min(common, chance.choice([4, 4, 32, 512])),
        needs_erase=chance.random() < 0.8,
        shared_trailer_size=chance.choice([0, 0, 0, 0x100, 0x1000]),
        boot_align=128,
        external=external,
    )


def random_table(chance, board, mode):
    starts = {"internal": BOOT, "external": 0}

    def slot(device):
        flash = board.external if device == "external" else board.on_chip
        start = flash.area.start + starts[device]
        size = chance.randint(1, 6) * chance.choice([0x4000, 0x4000, 0x1000, 0x200])
        size = flash.boundary_from(start + size) - start
        starts[device] += size
        return {"start": starts[device] - size, "size": size, "device": device}

    count = 1 if mode in ("direct-xip", "ram-load") else chance.choice([1, 1, 2, 4])
    devices = ["internal", "internal", "external"]
    return {
        "format": 1,
        "header_size": 0x200,
        "boot": {"start": 0, "size": BOOT},
        "ram_window": {"start": 0x2002_0000, "size": chance.choice([0x4000, 0x20000])},
        "image": [
            {"primary": slot("internal"), "secondary": slot(chance.choice(devices))}
            for _ in range(count)
        ],
    }


@pytest.fixture(scope="module")
def layouts():
    chance, found = random.Random(17), []
    for mode in MODES * 200:
        board = random_board(chance)
        with contextlib.suppress(PqbootError):
            found.append(layout_from_table(random_table(chance, board, mode), board, mode))
    return found


def test_the_random_layouts_have_every_trait_in_every_mode(layouts):
    traits = {
        "plain": lambda layout: not layout.is_uneven,
        "unequal": lambda layout: layout.board.sectors,
        "shared": lambda layout: layout.board.shared_trailer_size,
        "wide": lambda layout: layout.write_size == 512,
        "no erase": lambda layout: not layout.board.needs_erase,
        "external": lambda layout: layout.uses_external,
    }
    seen = {(each.mode, name) for each in layouts for name, has in traits.items() if has(each)}
    missing = {(mode, name) for mode in MODES for name in traits} - seen
    assert missing == {("direct-xip", "external")}


def test_the_compiled_firmware_finds_the_same_capacity_trailers_and_sectors(layouts, tmp_path):
    alike = defaultdict(list)
    an521 = load_board("an521")
    in_blocks = [load_layout(an521.layout_file, an521, mode) for mode in ("swap-move", "overwrite")]
    for layout in (*layouts, *in_blocks):
        alike[tuple(generate.definitions(layout))].append(layout)
    core = host.ROOT / "bootloader"
    for definitions, group in alike.items():
        source = '#include <stdio.h>\n#include "pqb/geometry.h"\n#include "flash/layout.c"\n'
        for n, layout in enumerate(group):
            source += generate.layout_source(layout, True).replace("pqb_flash_layout", f"get{n}")
        calls = "".join(f"report(get{n}());" for n in range(len(group)))
        source += f"{_REPORT}int main(void) {{ {calls} }}\n"
        flags = [f"-I{core}/include", f"-I{core}/core", *(f"-D{name}" for name in definitions)]
        command = ["cc", "-Werror", *flags, "-xc", "-", "-o", tmp_path / "report"]
        subprocess.run(command, input=source, text=True, check=True)
        lines = subprocess.check_output([tmp_path / "report"], text=True).splitlines()
        for layout, line in zip(group, lines, strict=True):
            assert list(map(int, line.split())) == expected_report(layout), layout


def test_the_stores_banks_start_sectors_of_their_own_and_hold_a_record(layouts):
    for plain in layouts:
        with contextlib.suppress(PqbootError):
            plain = plain.with_decryption_key().with_room_for_a_record()
        board, bank = plain.board, plain.store.size // 2
        starts = (plain.extra_bank.start, plain.store.start, plain.store.start + bank)
        assert all(map(board.on_chip.is_boundary, (*starts, plain.secret.start)))
        assert plain.code.end <= starts[0] and plain.store.end <= plain.secret.start
        words = -(-plain.record_size // board.write_size) + 4
        assert words * board.write_size <= max(bank, plain.extra_bank.size)


def test_a_plain_layout_needs_no_definition():
    table = random_table(random.Random(3), NRF, "direct-xip")
    table["image"][0]["secondary"] = {"start": 0x80000, "size": 0x8000}
    assert generate.definitions(layout_from_table(table, NRF, "overwrite")) == []


def test_layout_json_gives_a_layout_back(tmp_path):
    (tmp_path / "board.toml").write_text(
        'format = 1\nbased_on = "nrf52840dk"\nneeds_erase = false\n'
        "sectors = [{ size = 0x1000, count = 128 }, { size = 0x8000, count = 16 }]\n"
        f"[external]\nbase = {EXTERNAL}\nsize = 0x100000\nsector_size = 512\nwrite_size = 512\n"
    )
    board, chance, modes = load_board(tmp_path), random.Random(5), set()
    for mode in MODES * 12:
        table = random_table(chance, board, mode)
        for image in table["image"][1:]:
            image["optional"] = True
        try:
            build = Build(tmp_path, layout_from_table(table, board, mode), "factory", False)
        except PqbootError:
            continue
        (tmp_path / "layout.json").write_text(build.to_json())
        assert load_build(tmp_path) == build
        modes.add(mode)
    assert modes == set(MODES)
