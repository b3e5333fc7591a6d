"""A device's partitions. All other statements of them are generated from this one."""

from dataclasses import dataclass, replace
from pathlib import Path

from imgtool_pq.trailer import Field, Trailer
from pqboot.config import encryption, identity, layout_checks, stages
from pqboot.config.board import EITHER_SLOT_MODES, MIN_BANK_SIZE, MODES, SWAP_MODES, Board
from pqboot.config.geometry import Area, Run, round_up
from pqboot.config.tables import (
    Table,
    check_choice,
    expect_format,
    expect_keys,
    expect_number,
    expect_types,
    read_table,
)
from pqboot.errors import PqbootError

FORMAT = 1
MAX_IMAGES = 4

# What a build has room for unless it asks for more: PQB_MAX_IMAGES and PQB_MAX_WRITE_SIZE.
USUAL_IMAGES = 2
USUAL_WRITE_SIZE = 32

_WIDE_TRAILER_UNITS = 8  # as in pqb/geometry.h
_IMGTOOL_ALIGN = 32  # the most that its --align takes
_SLOT_NUMBER_SIZE = 4  # the RAM window's last word
_MARKS_IN_A_BANK = 4


@dataclass(frozen=True)
class Slots:
    primary: Area
    secondary: Area
    optional: bool = False  # the device starts without this image

    @property
    def both(self) -> tuple[Area, Area]:
        """By slot number."""
        return self.primary, self.secondary


@dataclass(frozen=True)
class Layout:
    """Its areas are at the port's addresses, the external ones too."""

    board: Board
    mode: str
    header_size: int
    boot: Area
    images: tuple[Slots, ...]
    storage: Area | None
    holds_decryption_key: bool = False
    extra_bank_size: int = 0
    ram_window: Area | None = None  # in ram-load
    has_identity: bool = False
    updatable: bool = False  # `code` is divided as config/stages.py says

    @property
    def swaps(self) -> bool:
        return self.mode in SWAP_MODES

    @property
    def starts_either_slot(self) -> bool:
        return self.mode in EITHER_SLOT_MODES

    @property
    def linked_slots(self) -> range:
        """The numbers of those that an application is linked for, apart."""
        return range(2 if self.mode == "direct-xip" else 1)

    @property
    def slots(self) -> list[Area]:
        return [slot for image in self.images for slot in image.both]

    @property
    def uses_external(self) -> bool:
        return any(self.board.is_external(area.start) for area in self.partitions().values())

    @property
    def has_external_slot(self) -> bool:
        return any(self.board.is_external(slot.start) for slot in self.slots)

    @property
    def sector_size(self) -> int:
        """The largest in any slot, which is what a swap moves at a time."""
        device_at = self.board.device_at
        return max(max(device_at(slot.start).sector_sizes(slot)) for slot in self.slots)

    @property
    def write_size(self) -> int:
        """Of every write to a slot."""
        return max(self.board.device_at(slot.start).write_size for slot in self.slots)

    @property
    def unusual_runs(self) -> list[Run]:
        """Those that the firmware cannot take for erasable sectors of `sector_size`."""
        used = [Area.between(self.code.end, self.boot.end), *self.slots]
        return [
            run
            for device in filter(None, (self.board.on_chip, self.board.external))
            for run in device.runs
            if any(map(run.area.overlaps, used))
            and (run.sector_size != self.sector_size or not device.needs_erase)
        ]

    @property
    def is_uneven(self) -> bool:
        """Whether it needs PQB_UNEVEN_FLASH."""
        has_two_write_sizes = self.write_size != self.board.write_size
        return bool(self.unusual_runs or has_two_write_sizes or self.board.shared_trailer_size)

    @property
    def secret(self) -> Area:
        """A sector for the device secret, and then those of a decryption key."""
        flash, end = self.board.on_chip, self.boot.end
        if not self.board.hides_secret:
            return Area(end, 0)
        # A later stage two may have other options, and must find the store in its place.
        has_key = self.holds_decryption_key or self.updatable
        key = flash.sectors_below(end, encryption.LARGEST_STORED_KEY * has_key)
        return Area.between(flash.sector_at(key.start - 1).start, end)

    @property
    def record_size(self) -> int:
        """As in bootloader/core/store/record.h."""
        return round_up(104 + len(self.images) * (136 + 80 * self.holds_decryption_key), 32)

    @property
    def least_bank_size(self) -> int:
        """Released devices keep their banks where they are: see `with_room_for_a_record`."""
        write_size = self.board.write_size
        if len(self.images) <= USUAL_IMAGES and write_size <= USUAL_WRITE_SIZE:
            return MIN_BANK_SIZE
        return round_up(self.record_size, write_size) + _MARKS_IN_A_BANK * write_size

    @property
    def store(self) -> Area:
        """Two equal banks. The second may be only the start of a larger sector."""
        flash, least = self.board.on_chip, self.board.store_size // 2 or self.least_bank_size
        second = flash.sectors_below(self.secret.start, least)
        first = flash.sectors_below(second.start, least)
        return Area(first.start, 2 * first.size)

    @property
    def extra_bank(self) -> Area:
        """Just below the store, and empty if it has none. pqb/layout.h says how it is used."""
        sectors = self.board.on_chip.sectors_below(self.store.start, self.extra_bank_size)
        return Area(sectors.start, self.extra_bank_size)

    @property
    def identity(self) -> Area:
        """Two certificates, just below the extra bank. Empty without --identity."""
        size = 2 * identity.shelf_size(self.board) if self.has_identity else 0
        return Area(self.extra_bank.start - size, size)

    @property
    def code(self) -> Area:
        return Area.between(self.boot.start, self.identity.start)

    @property
    def trailer_align(self) -> int:
        return max(8, self.write_size)

    @property
    def trailer(self) -> Trailer:
        return Trailer(self.trailer_align, self.board.erased)

    @property
    def least_trailer_size(self) -> int:
        """For the fields and the record of an outcome."""
        return max(128, _WIDE_TRAILER_UNITS * self.trailer_align)

    def trailer_area(self, slot: Area) -> Area:
        """What no image may use: pqb_trailer_size(). An outcome's record lies at its start."""
        if shared := self.board.shared_trailer_size:
            return Area(slot.end - shared, shared)
        least = self.least_trailer_size if self.trailer_align > USUAL_WRITE_SIZE else 1
        return self.board.device_at(slot.start).sectors_below(slot.end, least)

    def room(self, slot: Area, is_primary: bool) -> int:
        """What the trailer and a swap's spare sector leave. bootloader/core/flash/layout.c has the
        same rule."""
        unit, shares = self.sector_size, self.board.shared_trailer_size != 0
        if shares and is_primary and self.mode == "swap-offset":
            return slot.size - unit
        room = slot.size - self.trailer_area(slot).size
        if self.swaps and not shares:
            room -= room % unit
        has_spare = self.mode == ("swap-move" if is_primary else "swap-offset")
        return room - unit * has_spare

    @property
    def room_in_ram(self) -> int:
        return self.ram_window.size - _SLOT_NUMBER_SIZE if self.ram_window else 0

    def room_in_slots(self, image: int) -> int:
        slots = self.images[image]
        return min(self.room(slots.primary, True), self.room(slots.secondary, False))

    def capacity(self, image: int) -> int:
        """The largest signed image."""
        room = self.room_in_slots(image)
        if image == 1:
            room -= room % self.board.nonsecure_block_size
        return min(room, self.room_in_ram) if self.ram_window else room

    def upload(self, image: int, slot: int = 1) -> Area:
        """From where an update is put to the end of its slot. Slot 0 takes one only in a mode that
        starts either slot."""
        area = self.images[image].both[slot]
        skipped = self.sector_size if self.mode == "swap-offset" else 0
        return Area(area.start + skipped, area.size - skipped)

    def body(self, image: int, slot: int = 0) -> Area:
        """What an application is linked for. Only direct-xip runs one from slot 1."""
        start = (self.ram_window or self.images[image].both[slot]).start
        return Area.between(start + self.header_size, start + self.capacity(image))

    def sign_args(self, image: int, slot: int = 0, capacity: int | None = None) -> list[str]:
        """imgtool's flags; in direct-xip, for that slot. The slot size puts a padded image's
        trailer at the end of the slot that it goes to. --max-sectors sets how much of it imgtool
        keeps free: all that exceeds the capacity.
        """
        is_fixed = self.mode == "direct-xip"
        place = self.upload(image, slot if is_fixed else 1)
        align = min(self.write_size, _IMGTOOL_ALIGN)
        fields = Trailer(max(8, align), self.board.erased).depth(Field.SWAP_SIZE)
        max_sectors = -(-(place.size - (capacity or self.capacity(image)) - fields) // (3 * align))
        return [
            *("--header-size", hex(self.header_size), "--pad-header"),
            *("--slot-size", hex(place.size), "--max-sectors", str(max_sectors)),
            *("--align", str(align)),
            *(("--erased-val", "0") if self.board.erased == 0 else ()),
            *(("--rom-fixed", hex(place.start)) if is_fixed else ()),
            *(("--load-addr", hex(self.ram_window.start)) if self.ram_window else ()),
        ]

    def partitions(self) -> dict[str, Area]:
        areas = {"boot": self.boot}
        for index, slots in enumerate(self.images):
            areas[f"image {index} primary"] = slots.primary
            areas[f"image {index} secondary"] = slots.secondary
        if self.storage:
            areas["storage"] = self.storage
        return areas

    def as_written(self, area: Area) -> Table:
        """As layout.toml and layout.json give it."""
        if not self.board.is_external(area.start):
            return {"start": area.start, "size": area.size}
        base = self.board.device_at(area.start).area.start
        return {"start": area.start - base, "size": area.size, "device": "external"}

    def in_mode(self, mode: str) -> "Layout":
        """Unchecked."""
        window = self.ram_window or _default_ram_window(self.board)
        return replace(self, mode=mode, ram_window=window if mode == "ram-load" else None)

    def with_decryption_key(self) -> "Layout":
        """The key's sectors come out of the room for code."""
        encryption.check_board(self.board)
        return layout_checks.checked(replace(self, holds_decryption_key=True))

    def with_identity(self) -> "Layout":
        """So do the certificates' sectors."""
        identity.check_board(self.board)
        return layout_checks.checked(replace(self, has_identity=True))

    def with_stages(self) -> "Layout":
        stages.check_board(self.board, self.mode)
        roomy = replace(self, updatable=True)
        bank = roomy.store.size // 2 * self.board.third_bank
        return layout_checks.checked(replace(roomy, extra_bank_size=bank))

    def with_extra_bank(self, size: int) -> "Layout":
        """It too comes out of the room for code."""
        if size not in (0, self.store.size // 2, self.store.size):
            raise PqbootError(f"a store of {self.store.size} bytes has no extra bank of {size}")
        return layout_checks.checked(replace(self, extra_bank_size=size))

    def with_room_for_a_record(self) -> "Layout":
        """Two encrypted images need more than the smallest bank. The store's two banks then act
        as one, which keeps a released device's record in place, and the extra bank is the other."""
        if self.store.size // 2 < self.record_size + 3 * self.board.write_size:
            return self.with_extra_bank(self.store.size)
        return self

    @property
    def can_grow(self) -> bool:
        """Whether `with_room_for` can move the slots, which takes equal sectors on one device."""
        return not self.board.sectors and not self.has_external_slot

    def with_room_for(self, code_size: int) -> "Layout":
        """A larger boot partition. The slots follow it, and each gives up the same share."""
        slot_count = len(self.slots)
        share = round_up(code_size - self.code.size, slot_count * self.board.boot_align)
        share //= slot_count
        boot = Area(self.boot.start, self.boot.size + slot_count * share)
        images = []
        start = boot.end
        for slots in self.images:
            primary = Area(start, slots.primary.size - share)
            secondary = Area(primary.end, slots.secondary.size - share)
            images.append(replace(slots, primary=primary, secondary=secondary))
            start = secondary.end
        return layout_checks.checked(replace(self, boot=boot, images=tuple(images)))


def load_layout(path: Path, board: Board, mode: str) -> Layout:
    table = read_table(path)
    try:
        return layout_from_table(table, board, mode)
    except PqbootError as error:
        raise PqbootError(f"{path}: {error}") from error


def layout_from_table(table: Table, board: Board, mode: str) -> Layout:
    expect_format(table, "layouts", FORMAT)
    if mode not in MODES:
        raise PqbootError(f"there is no mode {mode!r}; the modes are {', '.join(MODES)}")
    required = ("format", "header_size", "boot", "image")
    expect_keys(table, "the layout", required, ("storage", "ram_window"))
    images = table["image"]
    if not isinstance(images, list) or not 1 <= len(images) <= MAX_IMAGES:
        found = f", but this has {len(images)}" if isinstance(images, list) else ""
        raise PqbootError(f"a layout has 1 to {MAX_IMAGES} [[image]] tables{found}")
    window = Area.from_table(table["ram_window"], "ram_window") if "ram_window" in table else None
    layout = Layout(
        board=board,
        mode=mode,
        header_size=expect_number(table["header_size"], "header_size"),
        boot=_area(table["boot"], "boot", board),
        images=tuple(_slots(image, f"image {index}", board) for index, image in enumerate(images)),
        storage=_area(table["storage"], "storage", board) if "storage" in table else None,
        ram_window=window,
    )
    return layout_checks.checked(layout.in_mode(mode))


def _default_ram_window(board: Board) -> Area:
    middle = round_up(board.ram.start + board.ram.size // 2, board.vector_align)
    return Area.between(middle, board.unshared_ram.end)


def _slots(value: object, name: str, board: Board) -> Slots:
    areas = dict.fromkeys(("primary", "secondary"), object)
    table = expect_types(value, name, areas, {"optional": bool})
    primary, secondary = (_area(table[key], f"{name} {key}", board) for key in areas)
    return Slots(primary, secondary, table.get("optional", False))


def _area(value: object, name: str, board: Board) -> Area:
    table = dict(expect_keys(value, name, ("start", "size"), ("device",)))
    device = table.pop("device", "internal")
    check_choice("device", device, ("internal", "external"))
    area = Area.from_table(table, name)
    if device == "internal":
        layout_checks.check_place(name, area, board.on_chip)
        return area
    if board.external is None:
        raise PqbootError(
            f"{name} is external, but {board.name} has only its own flash ({board.flash}); "
            "put it there, or give the board an [external] table"
        )
    area = Area(board.external.area.start + area.start, area.size)
    layout_checks.check_place(name, area, board.external, is_external=True)
    return area
