"""After Zephyr has linked: the check that the bootloader fits, and the HEX file of a device."""

import shutil
from dataclasses import replace
from pathlib import Path

from pqboot.build.build_dir import Build
from pqboot.build.hex_output import intel_hex
from pqboot.config.layout_checks import boot_with_room
from pqboot.device import ImageFile
from pqboot.device.factory import provision
from pqboot.device.sector_marks import mark_sectors
from pqboot.errors import PqbootError

_KINDS = (".bin", ".elf", ".hex")


def collect(build: Build, linked: Path) -> str:
    """`linked` is Zephyr's ELF file. Returns a line about the size.

    Zephyr's linker knows nothing of the store and the secret. A bootloader that reaches into them
    would erase its own end, so no file of it is left for a programmer to find.
    """
    layout = build.layout
    size, room = linked.with_suffix(".bin").stat().st_size, layout.code.size
    copies = {linked.with_suffix(kind): build.folder / f"bootloader{kind}" for kind in _KINDS}
    if size > room:
        for path in (*copies, *copies.values()):
            path.unlink(missing_ok=True)
        remedy = "CONFIG_PQBOOT_COMPACT=y or CONFIG_PQBOOT_BOOT_PROFILE_PORTABLE=y"
        remedy += " or CONFIG_PQBOOT_THIRD_BANK=n" if layout.extra_bank.size else ""
        raise PqbootError(
            f"the bootloader takes {size} bytes, but boot_partition leaves it {room} beside the "
            f"store{' and the secret' if layout.secret.size else ''}; set {remedy}, or enlarge it "
            f"in an overlay: {boot_with_room(layout, size)}"
        )
    for source, copy in copies.items():
        shutil.copyfile(source, copy)
    return f"bootloader: {size} of {room} bytes, in {build.folder}"


def merged_hex(build: Build, image: Path) -> bytes:
    """One file goes to many devices, so it never holds a secret."""
    flash = provision(replace(build, secret_source="none"), [ImageFile.read(image)])
    mark_sectors(flash)
    return intel_hex(build.layout.board, bytes(flash))
