"""Finds firmware that no device would start: its code is not where its image puts it.

A binary file states no address, but a Cortex-M's vector table gives it away.
"""

import re
import struct

from imgtool_pq import stage_two, tlv
from imgtool_pq.build_layout import BuildLayout, Image
from imgtool_pq.image import claimed_index

_WORD = 4
# Where chips have their RAM. Narrow, so that data is seldom taken for a vector table.
_STACKS = [
    range(start, start + (2 << 20))
    for start in (
        0x10000000,
        0x1FFF0000,
        0x20200000,
        0x24000000,
        0x28000000,
        0x30000000,
        0x38000000,
    )
]
_PERIPHERALS = 0x40000000
_ENCODED = 0xE0C  # the flags of an encrypted or compressed body


def reset_handler(body: bytes, offset: int = 0) -> int | None:
    """None unless a vector table stands at that offset."""
    if len(body) < offset + 2 * _WORD:
        return None
    stack, entry = struct.unpack_from("<II", body, offset)
    is_stack = stack % _WORD == 0 and any(stack in ram for ram in _STACKS)
    return entry - 1 if is_stack and entry % 2 and entry < _PERIPHERALS else None


def room_before_vectors(data: bytes) -> int:
    """How many bytes of zeros or of erased flash come before a vector table. 0 without one."""
    blank = re.match(rb"\0*\xff*\0*", data)
    room = blank.end() // _WORD * _WORD if blank else 0
    return room if room >= tlv.HEADER.size and reset_handler(data, room) is not None else 0


def is_started(index: int, layout: BuildLayout) -> bool:
    """Any other image may be data, or another processor's firmware."""
    return index in (0, layout.application.index)


def wrong_link(
    body: bytes, index: int, load_address: int | None, layout: BuildLayout
) -> str | None:
    """What to say of a body whose reset handler is not in it, once it is in place."""
    handler = reset_handler(body)
    if handler is None or not is_started(index, layout):
        return None
    image = layout.images[index]
    starts = [place.body_start for place in layout.link_addresses(image)]
    if layout.ram_window and load_address is not None:
        starts = [load_address + image.flags["header_size"]]
    if any(0 <= handler - start < len(body) for start in starts):
        return None
    owners = [other for other in layout.images if other != image and _holds(other, handler)]
    hint = "link it for that address"
    if owners:
        hint = f"if it is {owners[0]}, sign it with --image-index {owners[0].index}"
    return (
        f"is linked for another address: its reset handler is at {handler:#x}, but this build "
        f"puts its {len(body)} bytes at {' or '.join(map(hex, starts))}; {hint}"
    )


def _holds(image: Image, address: int) -> bool:
    return image.start <= address < image.start + image.size


def doubt(data: bytes, address: int | None, layout: BuildLayout) -> str | None:
    """What to say of a signed image, after its name. `address` is that of a HEX file."""
    header = tlv.Header.unpack(data[: tlv.HEADER.size].ljust(tlv.HEADER.size, b"\0"))
    index = claimed_index(data) or 0
    if header.magic != tlv.IMAGE_MAGIC or index >= len(layout.images) or stage_two.is_one(data):
        return None
    image = layout.images[index]
    homes = [place.start for place in layout.link_addresses(image)] + [image.upload_address]
    if address is not None and address not in homes:
        return (
            f"lies at {address:#x}, but image {index} belongs at {image.start:#x}, or as an update "
            f"at {image.upload_address:#x}; a programmer would write it to the wrong place"
        )
    if header.flags & _ENCODED or not is_started(index, layout):
        return None
    body = data[header.header_size :][: header.body_size]
    if room := room_before_vectors(body):
        return (
            f"has {room} blank bytes between its header and its vector table, so a device cannot "
            "start it; it was given room for its header twice"
        )
    return wrong_link(body, index, header.load_address, layout)
