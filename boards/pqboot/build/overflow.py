"""A link that failed for want of room, as a refusal of the layout in one line."""

import re
from pathlib import Path

from pqboot.config.geometry import round_up
from pqboot.config.layout import Layout

_FAILED_LINK = re.compile(
    r"^FAILED: (?:\[code=\d+\] )?(\w+)\.elf\b(.*?)(?=^FAILED: |\Z)", re.M | re.S
)
_FLASH_EXCESS = re.compile(r"region .FLASH. overflowed by (\d+) bytes?")
_USED_RAM_END = re.compile(r"^ +(0x[0-9a-f]+) +pqb_used_ram_end =", re.M)
_SMALLEST_SIGNATURE = 2420  # ML-DSA-44
_SHORT_OF_RAM = ("region `RAM' overflowed", "reaches into ram_window", "no RAM is left")


def cause(log: str, layout: Layout, work: Path, measured_boot: bool) -> str | None:
    """None if the build failed for another reason. `work` has the linker's maps."""
    links = dict(_FAILED_LINK.findall(log))
    samples = layout.board.samples
    for name in ("bootloader", *samples):
        text = links.get(name, "")
        if name in samples and (excess := _FLASH_EXCESS.search(text)):
            return _too_large(name, int(excess[1]), _used_ram_end(work, name), layout)
        if any(sign in text for sign in _SHORT_OF_RAM) and (end := _used_ram_end(work, name)):
            return _too_much_ram(name, end, layout, measured_boot)
    return None


def _used_ram_end(work: Path, name: str) -> int:
    maps = (path.read_text("utf-8", "replace") for path in work.glob(f"{name}.*map"))
    return max((int(end, 16) for text in maps for end in _USED_RAM_END.findall(text)), default=0)


def _too_large(name: str, excess: int, ram_end: int, layout: Layout) -> str:
    image = layout.board.samples.index(name)
    capacity = layout.capacity(image)
    takes = f"the sample {name}.bin takes {capacity + excess} bytes with its header"
    if layout.ram_window and capacity == layout.room_in_ram:
        ram = layout.board.ram
        data = ram_end - ram.start
        remedy = f"enlarge ram_window by {excess} bytes and room for a signature"
        if data + capacity + excess + _SMALLEST_SIGNATURE > ram.size:
            remedy = f"no window holds it beside its {data} bytes of data; give another --mode"
        return (
            f"{takes}, but ram_window ({layout.ram_window}) leaves it {capacity} of "
            f"{layout.board.name}'s {ram.size} bytes of RAM; {remedy}"
        )
    return (
        f"{takes}, but image {image}'s slots leave it {capacity} in {layout.mode}; enlarge them "
        f"by {round_up(excess, layout.sector_size):#x} bytes and room for a signature"
    )


def _too_much_ram(name: str, end: int, layout: Layout, measured_boot: bool) -> str | None:
    board, window = layout.board, layout.ram_window
    is_bootloader = name == "bootloader"
    what = "the bootloader" if is_bootloader else f"the sample {name}.bin"
    takes = f"{what} takes {end - board.ram.start} bytes of RAM"
    if window and window.start < end < window.end:
        return (
            f"{takes}, but {board.name} has {window.start - board.ram.start} below ram_window "
            f"({window}); start that at {round_up(end, board.vector_align):#x} or later"
        )
    limit = board.unshared_ram.end if measured_boot else board.ram.end
    if end <= limit:
        return None  # the board's own script gives it less
    remedy = "give a smaller --profile, or fewer options" if is_bootloader else "give fewer options"
    return f"{takes}, but {board.name} leaves it {limit - board.ram.start}; {remedy}"
