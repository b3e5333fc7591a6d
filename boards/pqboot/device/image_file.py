"""A file that should hold a signed image, and what it says of itself. None of that is checked."""

from dataclasses import dataclass
from pathlib import Path

from imgtool_pq import build_layout, firmware, patch, placement, tlv
from imgtool_pq.image import claimed_index, claimed_size
from pqboot.config.layout import Layout


@dataclass(frozen=True)
class ImageFile:
    name: str
    data: bytes
    address: int | None = None  # of a HEX file

    @classmethod
    def read(cls, path: Path) -> "ImageFile":
        content = firmware.read(path)
        return cls(str(path), content.data, content.address)

    def doubt(self, build_folder: Path) -> str | None:
        """Why that build would not start it, as far as shows without its keys."""
        if not self.has_header:
            return f"{self.name} has no image header; `imgtool-pq sign` adds one"
        if patch.is_patch(self.data):
            return None
        layout, size = build_layout.load(build_folder), claimed_size(self.data)
        if self.index < len(layout.images) and size > (room := layout.images[self.index].capacity):
            return (
                f"{self.name} has {size} bytes, but this build has room for {room}; "
                "sign it with --for"
            )
        fault = placement.doubt(self.data, self.address, layout)
        return fault and f"{self.name} {fault}"

    @property
    def has_header(self) -> bool:
        return self.data.startswith(tlv.IMAGE_MAGIC.to_bytes(4, "little"))

    @property
    def index(self) -> int:
        """The image index that it says it was signed for; 0 if it does not say."""
        if patch.is_patch(self.data):
            return patch.claimed_index(self.data)
        return claimed_index(self.data) or 0

    def linked_slot(self, layout: Layout) -> int | None:
        """For direct-XIP, if its header or its reset vector tells."""
        if layout.mode != "direct-xip" or not self.has_header:
            return None
        header = tlv.Header.unpack(self.data.ljust(tlv.HEADER.size, b"\0"))
        for number, slot in enumerate(layout.images[0].both):
            if header.flags & tlv.FLAG_ROM_FIXED:
                if header.load_address in (slot.start, slot.start - layout.board.flash.start):
                    return number
            elif firmware.resets_into(self.data[header.header_size :], range(slot.start, slot.end)):
                return number
        return None
