"""After Zephyr has linked: the check that the bootloader fits, and the HEX file of a device."""

import shutil
from dataclasses import replace
from pathlib import Path

from intelhex import IntelHex

from pqboot.build.build_dir import Build
from pqboot.build.hex_output import intel_hex
from pqboot.config.geometry import Area
from pqboot.config.layout import Layout
from pqboot.config.layout_checks import boot_with_room
from pqboot.device import ImageFile
from pqboot.device.factory import provision
from pqboot.device.sector_marks import mark_sectors
from pqboot.errors import PqbootError
from pqboot.zephyr.inputs import Kconfig

_KINDS = (".bin", ".elf", ".hex")


def collect(build: Build, config: Kconfig, linked: Path) -> str:
    """`linked` is Zephyr's ELF file. Returns a line about the size.

    Zephyr's linker knows nothing of the store and the secret. A bootloader that reaches into them
    would erase its own end, so no file of it is left for a programmer to find.
    """
    layout = build.layout
    size = linked.with_suffix(".bin").stat().st_size
    start = IntelHex(str(linked.with_suffix(".hex"))).minaddr()
    copies = {linked.with_suffix(kind): build.folder / f"bootloader{kind}" for kind in _KINDS}
    if fault := _misfit(layout, config, Area(start, size)):
        for path in (*copies, *copies.values()):
            path.unlink(missing_ok=True)
        raise PqbootError(fault)
    for source, copy in copies.items():
        shutil.copyfile(source, copy)
    banks = "three" if layout.extra_bank.size else "two"
    return f"bootloader: {size} of {layout.code.size} bytes, beside {banks} store banks"


def _misfit(layout: Layout, config: Kconfig, code: Area) -> str | None:
    if code.start != layout.code.start:
        return (
            f"the bootloader is linked for {code.start:#x}, not for {layout.code.start:#x}; "
            "choose boot_partition as its zephyr,code-partition"
        )
    if code.size <= layout.code.size:
        return None
    is_portable = config.text("PQBOOT_BOOT_PROFILE") == "portable"
    remedies = {
        "CONFIG_PQBOOT_COMPACT=y": not is_portable and not config.has("PQBOOT_COMPACT"),
        "CONFIG_PQBOOT_BOOT_PROFILE_PORTABLE=y": not is_portable,
        "CONFIG_PQBOOT_THIRD_BANK=n": bool(layout.extra_bank.size),
    }
    settings = " or ".join(setting for setting, helps in remedies.items() if helps)
    return (
        f"the bootloader takes {code.size} bytes, but boot_partition leaves it {layout.code.size} "
        f"beside the store{' and the secret' if layout.secret.size else ''}; "
        f"{f'set {settings}, or ' if settings else ''}enlarge it in an overlay: "
        f"{boot_with_room(layout, code.size)}"
    )


def merged_hex(build: Build, image: Path) -> bytes:
    """One file goes to many devices, so it never holds a secret."""
    flash = provision(replace(build, secret_source="none"), [ImageFile.read(image)])
    mark_sectors(flash)
    return intel_hex(build.layout.board, bytes(flash))
