"""Why a layout cannot work, in one line that gives the sizes and what would do."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from pqboot.config import stages
from pqboot.config.board import MODES
from pqboot.config.geometry import Area, FlashDevice, round_up
from pqboot.errors import PqbootError

if TYPE_CHECKING:
    from pqboot.config.layout import Layout

_HEADER_SIZES = range(32, 0x10000)


def checked(layout: "Layout") -> "Layout":
    for name, area in layout.partitions().items():
        board = layout.board
        check_place(name, area, board.device_at(area.start), board.is_external(area.start))
    if fault := next(_faults(layout), None):
        raise PqbootError(fault)
    if fault := next(_faults_in_mode(layout), None):
        raise PqbootError(fault + _other_modes(layout))
    return layout


def check_place(name: str, area: Area, device: FlashDevice, is_external: bool = False) -> None:
    """Addresses are shown as the layout gives them."""
    base = device.area.start if is_external else 0
    shown, flash = (Area(each.start - base, each.size) for each in (area, device.area))
    if area.start < device.area.start or area.end > device.area.end:
        if device.area.holds(area.start):
            remedy = f"from that start it can have {device.area.end - area.start:#x} bytes"
        else:
            remedy = f"its start must be from {flash.start:#x} to {flash.end - 1:#x}"
        kind = "external flash" if is_external else "flash"
        raise PqbootError(f"{name} ({shown}) is outside the {kind} ({flash}); {remedy}")
    for verb, address in (("start", area.start), ("end", max(area.end, area.start + 1))):
        if not device.is_boundary(address):
            sector = device.sector_at(address)
            choices = [
                a - base for a in (sector.start, sector.end) if verb == "start" or a > area.start
            ]
            raise PqbootError(
                f"{name} ({shown}) is not whole sectors of {sector.size} bytes; "
                f"it can {verb} at {' or '.join(map(hex, choices))}"
            )


def check_room_for_shared_data(layout: "Layout") -> None:
    window, shared = layout.ram_window, layout.board.shared_data
    if window and window.overlaps(shared):
        raise PqbootError(
            f"ram_window ({window}) overlaps measured boot's data ({shared}); "
            f"end it at {shared.start:#x}"
        )


def boot_with_room(layout: "Layout", code_size: int) -> str:
    """The end of a message: the smallest boot that leaves so much for code."""
    board = layout.board
    limit = min(board.max_boot_size, board.flash.size)
    size = round_up(code_size, board.boot_align)
    while size <= limit:
        larger = replace(layout, boot=Area(board.flash.start, size))
        end = board.on_chip.boundary_from(larger.boot.end)
        if end == larger.boot.end and larger.code.size >= code_size and _banks_fit(larger):
            return f"a boot of {size:#x} bytes leaves {larger.code.size} for code"
        size = round_up(max(end - board.flash.start, size + 1), board.boot_align)
    return f"no boot up to {limit:#x} bytes, the most that {board.name} locks, leaves enough"


def _shown(layout: "Layout", name: str) -> str:
    area = layout.as_written(layout.partitions()[name])
    return f"{name} ({Area(area['start'], area['size'])})"


def _faults(layout: "Layout") -> Iterator[str]:
    """Those of any mode. Each check relies on those before it, so only the first counts."""
    yield from _overlaps(layout)
    if layout.updatable:
        yield from stages.faults(layout)
    yield from _boot_faults(layout)
    yield from _header_faults(layout)
    yield from _write_faults(layout)
    if layout.images[0].optional:
        yield "image 0 cannot be optional, as it is the one that starts; images 1 to 3 can"


def _faults_in_mode(layout: "Layout") -> Iterator[str]:
    yield from _device_faults(layout)
    if layout.starts_either_slot and len(layout.images) > 1:
        yield f"{layout.mode} starts one image, but the layout has {len(layout.images)}"
    if layout.starts_either_slot and layout.holds_decryption_key:
        yield f"{layout.mode} takes no encrypted updates, as it never copies one into flash"
    if layout.swaps:
        yield from _swap_faults(layout)
    if layout.ram_window:
        yield from _window_faults(layout, layout.ram_window)
    yield from _capacity_faults(layout)
    if len(layout.images) > 1:
        yield from _block_faults(layout)


def _other_modes(layout: "Layout") -> str:
    others = (layout.in_mode(mode) for mode in MODES if mode != layout.mode)
    fitting = [
        f"{other.mode} ({min(map(other.capacity, range(len(other.images))))} bytes)"
        for other in others
        if not any(_faults_in_mode(other))
    ]
    return f"; as it is, the layout suits --mode {', '.join(fitting)}" if fitting else ""


def _overlaps(layout: "Layout") -> Iterator[str]:
    partitions = sorted(layout.partitions().items(), key=lambda item: item[1].start)
    for (name, area), (next_name, next_area) in itertools.pairwise(partitions):
        if area.end > next_area.start:
            start, room = layout.as_written(area)["start"], next_area.start - area.start
            yield (
                f"{_shown(layout, name)} overlaps {_shown(layout, next_name)}; "
                f"start {next_name} at {start + area.size:#x}"
                + (f", or cut {name} to {room:#x} bytes" if room else "")
            )


def _banks_fit(layout: "Layout") -> bool:
    return layout.store.end <= layout.secret.start


def _boot_faults(layout: "Layout") -> Iterator[str]:
    board, boot = layout.board, layout.boot
    if boot.start != board.flash.start:
        yield f"boot must start at {board.flash.start:#x}, where the chip starts; it is {boot}"
    if excess := boot.size % board.boot_align:
        sizes = filter(None, (boot.size - excess, boot.size - excess + board.boot_align))
        yield (
            f"boot must be a multiple of {board.boot_align:#x}, the unit of locking; "
            f"it has {boot.size:#x} bytes, and can have {' or '.join(map(hex, sizes))}"
        )
    if layout.code.size <= 0:
        yield (
            "boot has no room for code beside the store's and the secret's sectors: it has "
            f"{boot.size:#x} bytes, and they take {boot.size - layout.code.size:#x}; "
            + boot_with_room(layout, 1)
        )
    if boot.size > board.max_boot_size:
        yield (
            f"boot is over {board.max_boot_size:#x} bytes, the most the chip locks; "
            f"cut it by {boot.size - board.max_boot_size:#x}"
        )
    bank = layout.store.size // 2
    if not _banks_fit(layout):
        yield (
            f"the store's first bank is {bank} bytes at {layout.store.start:#x}, but boot leaves "
            f"its second only {layout.secret.start - layout.store.start - bank}; "
            + boot_with_room(layout, 1)
        )
    if bank < layout.least_bank_size:
        needed = round_up(layout.least_bank_size, board.sector_at(layout.store.start).size)
        yield (
            f"the store's banks have {bank} bytes, but {len(layout.images)} image(s) at a write "
            f"size of {board.write_size} need {layout.least_bank_size}; "
            f"give the board a store_size of {2 * needed:#x}"
        )


def _header_faults(layout: "Layout") -> Iterator[str]:
    size, align = layout.header_size, layout.board.vector_align
    if size not in _HEADER_SIZES or size % align:
        valid = range(round_up(_HEADER_SIZES[0], align), _HEADER_SIZES.stop, align)
        nearest = next((each for each in valid if each >= size), valid[-1] if valid else None)
        yield (
            f"header_size must be a multiple of {align:#x}, for the vector table, "
            f"at least {_HEADER_SIZES[0]:#x} and at most {_HEADER_SIZES[-1]:#x}; it is {size:#x}"
            + (f", and {nearest:#x} would do" if nearest else "")
        )


def _named_slots(layout: "Layout") -> Iterator[tuple[str, Area, bool]]:
    for index, slots in enumerate(layout.images):
        yield f"image {index} primary", slots.primary, True
        yield f"image {index} secondary", slots.secondary, False


def _write_faults(layout: "Layout") -> Iterator[str]:
    board, shared = layout.board, layout.board.shared_trailer_size
    usable = round_up(max(shared, layout.least_trailer_size), max(32, layout.write_size))
    if shared not in (0, usable):
        yield (
            f"{board.name}'s shared_trailer_size of {shared:#x} does not suit writes of "
            f"{layout.write_size} bytes; {usable:#x} would"
        )
    for name, slot, _ in _named_slots(layout):
        smallest = min(board.device_at(slot.start).sector_sizes(slot))
        if smallest < layout.write_size:
            yield (
                f"{_shown(layout, name)} has sectors of {smallest} bytes, but another slot makes "
                f"every write {layout.write_size}; keep all slots on one device"
            )
        if shared > (last := board.sector_at(slot.end - 1).size):
            yield (
                f"{_shown(layout, name)} ends in a sector of {last} bytes, but {board.name}'s "
                f"shared_trailer_size is {shared}; end it in a larger one, or make that {last}"
            )


def _device_faults(layout: "Layout") -> Iterator[str]:
    for name, slot, is_primary in _named_slots(layout):
        runs_in_place = layout.mode == "direct-xip" or (is_primary and layout.mode != "ram-load")
        if not runs_in_place:
            continue
        if layout.board.is_external(slot.start):
            yield (
                f"{_shown(layout, name)} is external, but in {layout.mode} an image runs from it; "
                f"put it in the chip's flash ({layout.board.flash})"
            )
        if slot.start % (align := layout.board.vector_align) and (
            layout.starts_either_slot and not is_primary
        ):
            yield (
                f"{_shown(layout, name)} must start at a multiple of {align:#x} in direct-xip, "
                f"for the vector table; it can start at {round_up(slot.start, align):#x}"
            )


def _swap_faults(layout: "Layout") -> Iterator[str]:
    unit = layout.sector_size
    for name, slot, _ in _named_slots(layout):
        device = layout.board.device_at(slot.start)
        # Within a run, every step ends as the first does.
        steps = (
            slot.start + round_up(max(run.area.start, slot.start) - slot.start, unit)
            for run in device.runs
            if run.area.overlaps(slot)
        )
        moves = f"{layout.mode} moves {unit:#x} bytes at a time, the largest sector in any slot"
        if split := next(
            (at for at in steps if at < slot.end and not device.is_boundary(at)), None
        ):
            yield (
                f"{moves}, which in {_shown(layout, name)} would split the sector at "
                f"{device.sector_at(split).start:#x}; start it at {round_up(slot.start, unit):#x}"
            )
        if excess := slot.size % unit:
            sizes = filter(None, (slot.size - excess, slot.size - excess + unit))
            yield (
                f"{moves}, but {_shown(layout, name)} has {slot.size:#x}; "
                f"it can have {' or '.join(map(hex, sizes))}"
            )


def _window_faults(layout: "Layout", window: Area) -> Iterator[str]:
    ram, align = layout.board.ram, layout.board.vector_align
    if window.start <= ram.start or window.end > ram.end or window.size <= 0:
        yield (
            f"ram_window ({window}) must lie in {layout.board.name}'s RAM ({ram}), above the "
            f"bootloader's and the application's data; the default is "
            f"{replace(layout, ram_window=None).in_mode(layout.mode).ram_window}"
        )
    if window.start % align or window.size % 4:
        start = round_up(window.start, align)
        yield (
            f"ram_window ({window}) must start at a multiple of {align:#x}, for the vector table, "
            f"and be whole words; {Area.between(start, window.end - window.end % 4)} would do"
        )


def _capacity_faults(layout: "Layout") -> Iterator[str]:
    for name, slot, is_primary in _named_slots(layout):
        if not _holds_an_image(layout, slot, is_primary):
            yield (
                f"{name.rpartition(' ')[0]}'s slots leave no room for an image in {layout.mode}: "
                f"{_shown(layout, name)} has {slot.size:#x} bytes, and needs "
                f"{_smallest_slot(layout, slot, is_primary):#x} or more"
            )
    if layout.ram_window and layout.capacity(0) <= layout.header_size:
        yield (
            f"ram_window ({layout.ram_window}) leaves no room for an image: it has "
            f"{layout.ram_window.size:#x} bytes, and needs {layout.header_size + 8:#x} or more"
        )


def _block_faults(layout: "Layout") -> Iterator[str]:
    block, start = layout.board.nonsecure_block_size, layout.images[1].primary.start
    rule = f"on {layout.board.name}, image 1 can use only whole blocks of {block:#x} bytes"
    if start % block:
        yield (
            f"{rule}, but {_shown(layout, 'image 1 primary')} starts inside one; "
            f"it can start at {round_up(start, block):#x}"
        )
    if layout.capacity(1) <= layout.header_size:
        yield (
            f"{rule}, but its slots leave it {layout.room_in_slots(1):#x} in {layout.mode}; "
            f"it needs {round_up(layout.header_size + 1, block):#x} or more"
        )


def _holds_an_image(layout: "Layout", slot: Area, is_primary: bool) -> bool:
    has_two_units = not layout.swaps or slot.size >= 2 * layout.sector_size
    return has_two_units and layout.room(slot, is_primary) > layout.header_size


def _smallest_slot(layout: "Layout", slot: Area, is_primary: bool) -> int:
    device = layout.board.device_at(slot.start)
    while not _holds_an_image(layout, slot, is_primary):
        step = layout.sector_size if layout.swaps else device.sector_at(slot.end).size
        slot = Area(slot.start, slot.size + step)
    return slot.size
