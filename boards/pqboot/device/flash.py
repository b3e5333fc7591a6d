"""A device's flash, as the factory and as an application write it. Neither judges an image."""

from collections.abc import Mapping

from imgtool_pq import tlv
from imgtool_pq.trailer import SET, SWAP_PERMANENT, SWAP_TEST, Field
from pqboot.config.board import Area
from pqboot.config.layout import Layout
from pqboot.device import outcome
from pqboot.device.image_file import ImageFile
from pqboot.device.store import Store, parse_store
from pqboot.errors import PqbootError

_MOST_MIB = 1024  # a command holds several copies in memory


def chips(layout: Layout) -> list[Area]:
    """The on-chip flash, then the external flash if the layout uses it."""
    board = layout.board
    areas = [
        board.flash,
        *([board.external.area] if board.external and layout.uses_external else []),
    ]
    if (size := sum(area.size for area in areas) >> 20) > _MOST_MIB:
        raise PqbootError(
            f"{board.name} has {size} MiB of flash, and this command can hold {_MOST_MIB}; "
            "in its board.toml, give only the part that the layout uses"
        )
    return areas


class Flash:
    """Addresses are the port's. `content` and bytes() have each of chips(), end to end.

    `others` has what else the board keeps, such as a UICR, by the memory's name in the Renode
    platform. Each is given without its blank end."""

    def __init__(
        self,
        layout: Layout,
        content: bytes | None = None,
        others: Mapping[str, bytes] | None = None,
    ) -> None:
        self.layout = layout
        self.others = dict(others or {})
        self._chips = chips(layout)
        self._erased = bytes([layout.board.erased])
        self._trailer = layout.trailer
        size = sum(chip.size for chip in self._chips)
        self._content = bytearray((content or b"").ljust(size, self._erased))

    @classmethod
    def of_memories(cls, layout: Layout, on_chip: bytes, memories: Mapping[str, bytes]) -> "Flash":
        """The inverse of `on_chip` and `memories`."""
        others, external = dict(memories), layout.board.external
        if external and external.memory and layout.uses_external:
            on_chip += others.pop(external.memory, b"")
        return cls(layout, on_chip, others)

    @property
    def on_chip(self) -> bytes:
        return self.read(self.layout.board.flash)

    @property
    def memories(self) -> dict[str, bytes]:
        """All but the on-chip flash, in the form of `others`."""
        external = self.layout.board.external
        if not (external and external.memory and self.layout.uses_external):
            return self.others
        return {**self.others, external.memory: self.read(external.area).rstrip(self._erased)}

    def __bytes__(self) -> bytes:
        return bytes(self._content)

    def copy(self) -> "Flash":
        return Flash(self.layout, bytes(self), self.others)

    # Bytes

    def read(self, area: Area) -> bytes:
        return bytes(self._content[self._place(area)])

    def write(self, address: int, data: bytes) -> None:
        self._content[self._place(Area(address, len(data)))] = data

    def erase(self, area: Area) -> None:
        self.write(area.start, self._erased * area.size)

    def erase_trailer(self, slot: Area) -> None:
        """Not the end of an image that shares its sector."""
        self.erase(self.layout.trailer_area(slot))

    def _place(self, area: Area) -> slice:
        offset = 0
        for chip in self._chips:
            if chip.start <= area.start and area.end <= chip.end:
                start = offset + area.start - chip.start
                return slice(start, start + area.size)
            offset += chip.size
        raise PqbootError(f"{area} is outside the flash ({', '.join(map(str, self._chips))})")

    # Slots

    def slot(self, image: int, number: int) -> Area:
        return self.layout.images[image].both[number]

    @property
    def active_slot(self) -> int:
        """The slot that the device last started, or where a new one has its only image."""
        if not self.layout.starts_either_slot:
            return 0
        if record := self.store().record:
            return record.active_slot
        first, second = map(self.header, self.layout.images[0].both)
        return int(first is None and second is not None)

    @property
    def update_slot(self) -> int:
        return 1 - self.active_slot

    def store(self) -> Store:
        layout, board = self.layout, self.layout.board
        store, extra_bank = self.read(layout.store), self.read(layout.extra_bank)
        return parse_store(store, extra_bank, board.write_size, board.erased)

    def awaits_confirmation(self, image: int) -> bool:
        slot = self.slot(image, self.active_slot)
        return (
            self._has_magic(slot)
            and (self.layout.starts_either_slot or self._is_set(slot, Field.COPY_DONE))
            and not self._is_set(slot, Field.IMAGE_OK)
        )

    def request(self, image: int) -> str | None:
        """If an update waits, how it is to be installed."""
        slot = self.slot(image, self.update_slot)
        if not self._has_magic(slot):
            return None
        is_ok = self._fields(slot)[-self._trailer.depth(Field.IMAGE_OK)] == SET
        if self.layout.starts_either_slot and self._is_set(slot, Field.COPY_DONE):
            # It has had its turn, unless MCUboot's library made the request.
            may_replace = is_ok and not self.awaits_confirmation(image)
            return "permanent" if may_replace and self._update_slot_is_newer() else None
        return "permanent" if is_ok else "test"

    def _update_slot_is_newer(self) -> bool:
        running, other = (
            self.header(self.slot(0, n)) for n in (self.active_slot, self.update_slot)
        )
        return bool(running and other and other.is_newer_than(running))

    def header(self, slot: Area) -> tlv.Header | None:
        header = tlv.Header.unpack(self.read(Area(slot.start, tlv.HEADER.size)))
        return header if header.magic == tlv.IMAGE_MAGIC else None

    def _has_magic(self, slot: Area) -> bool:
        return self._fields(slot).endswith(self._trailer.magic)

    def _is_set(self, slot: Area, field: Field) -> bool:
        return self._trailer.is_set(self._fields(slot), field)

    def _fields(self, slot: Area) -> bytes:
        size = self._trailer.depth(Field.SWAP_INFO)
        return self.read(Area(slot.end - size, size))

    # Outcomes

    def last_update(self, image: int = 0) -> outcome.LastUpdate | None:
        running, other = self.slot(image, self.active_slot), self.slot(image, self.update_slot)
        recorded = self._outcome_record(other).last_update
        if not self.layout.starts_either_slot or (recorded and not self._has_magic(other)):
            return recorded
        # Where nothing is copied, an install leaves no record.
        new, old = self.header(running), self.header(other)
        if not (new and old and self._is_set(running, Field.COPY_DONE)):
            return None
        is_upload = self._has_magic(other) or old.is_newer_than(new)
        if is_upload and not self._is_set(other, Field.COPY_DONE):
            return None
        return outcome.LastUpdate("installed", new.version)

    def bootloader_version(self) -> str | None:
        """As an application learns it."""
        slots = [self.slot(image, self.update_slot) for image in range(len(self.layout.images))]
        if self.layout.starts_either_slot:
            slots.append(self.slot(0, self.active_slot))
        records = map(self._outcome_record, slots)
        return next(filter(None, (record.bootloader_version for record in records)), None)

    def record_bootloader_version(self, version: str, slot: Area) -> None:
        if area := outcome.record_area(self.layout, slot):
            self.write(area.start, outcome.factory_record(version, area.size))

    def _outcome_record(self, slot: Area) -> outcome.OutcomeRecord:
        area = outcome.record_area(self.layout, slot)
        return outcome.parse_record(self.read(area)) if area else outcome.OutcomeRecord()

    # Images

    def install(self, image: ImageFile, index: int, slot_number: int = 0) -> None:
        slot = self.slot(index, slot_number)
        data, trailer = self._split_padding(image, slot)
        self.write(slot.start, data)
        self.write(slot.end - len(trailer), trailer)

    def confirm(self, index: int) -> None:
        """With the magic, as imgtool's --confirm does."""
        slot = self.slot(index, self.active_slot)
        for address, word in self._trailer.words(slot.end, {Field.IMAGE_OK: SET}):
            self.write(address, word)

    def request_update(self, image: ImageFile, index: int) -> None:
        """Requests a test, unless the file was padded with imgtool's --confirm."""
        number = self.update_slot
        slot, upload = self.slot(index, number), self.layout.upload(index, number)
        data, trailer = self._split_padding(image, upload)
        permanent = bool(trailer) and self._trailer.is_set(trailer, Field.IMAGE_OK)
        # Where an install leaves no record, nothing would write the version again.
        version = self.bootloader_version() if self.layout.starts_either_slot else None
        self.erase(slot)
        self.write(upload.start, data)
        self.erase_trailer(slot)
        if version:
            self.record_bootloader_version(version, slot)
        request = {Field.SWAP_INFO: index << 4 | (SWAP_PERMANENT if permanent else SWAP_TEST)}
        if permanent:
            request[Field.IMAGE_OK] = SET
        for address, word in self._trailer.words(slot.end, request):
            self.write(address, word)

    def _split_padding(self, image: ImageFile, room: Area) -> tuple[bytes, bytes]:
        """The image and, if imgtool padded it, its trailer, whatever slot size that was for."""
        data, trailer = image.data, b""
        size = self._trailer.depth(Field.SWAP_INFO)
        if len(data) > size and data.endswith(self._trailer.magic):
            data, trailer = data[:-size].rstrip(self._erased), data[-size:]
        if len(data) + len(trailer) > room.size:
            raise PqbootError(f"{image.name} has {len(data)} bytes, but its slot has {room.size}")
        return data, trailer
