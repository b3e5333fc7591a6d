"""An application that sysbuild builds beside the bootloader: its checks, and its signature."""

import contextlib
import io
import json
import shlex
from pathlib import Path

from intelhex import IntelHex

from imgtool_pq import cli
from pqboot.build.build_dir import Build
from pqboot.errors import PqbootError
from pqboot.zephyr.board import partitions
from pqboot.zephyr.inputs import Devicetree, Kconfig

TRUST_FILE = "config/trust.json"  # the flags that give `imgtool-pq verify` the bootloader's keys


def check(build: Build, tree: Devicetree, config: Kconfig) -> None:
    """Each image has its own devicetree and Kconfig, and Zephyr does not compare them."""
    layout = build.layout
    theirs = partitions(tree.as_linked(config), len(layout.images)).items()
    for (label, area), ours in zip(theirs, (layout.boot, *layout.slots), strict=True):
        if area != ours:
            raise PqbootError(
                f"{label} is {area} for the application, but {ours} for the bootloader; "
                "give both the same partitions, the bootloader's in sysbuild/pqboot.overlay"
            )
    if tree.chosen("zephyr,code-partition") != tree.labelled("slot0_partition"):
        raise PqbootError("choose slot0_partition as the application's zephyr,code-partition")
    if (room := config.number("ROM_START_OFFSET")) != layout.header_size:
        raise PqbootError(
            f"the application leaves {room:#x} bytes for a header of {layout.header_size:#x}; "
            f"set CONFIG_PQBOOT_HEADER_SIZE={room:#x} in sysbuild/pqboot.conf"
        )
    if (images := config.number("UPDATEABLE_IMAGE_NUMBER")) > len(layout.images):
        raise PqbootError(
            f"the application updates {images} images, but the bootloader has "
            f"{len(layout.images)}; set CONFIG_PQBOOT_IMAGES={images} in sysbuild/pqboot.conf"
        )
    _check_signing(config)


def _check_signing(config: Kconfig) -> None:
    if not config.has("BUILD_OUTPUT_BIN"):
        raise PqbootError("signing needs CONFIG_BUILD_OUTPUT_BIN=y")
    if config.has("MCUBOOT_GENERATE_UNSIGNED_IMAGE"):
        raise PqbootError("no unsigned image starts; remove CONFIG_MCUBOOT_GENERATE_UNSIGNED_IMAGE")
    if config.text("MCUBOOT_ENCRYPTION_KEY_FILE"):
        raise PqbootError("this build has no encryption; remove CONFIG_MCUBOOT_ENCRYPTION_KEY_FILE")
    if config.has("MCUBOOT_GENERATE_CONFIRMED_IMAGE"):
        raise PqbootError(
            "a programmed image needs no confirming, so use merged.hex, "
            "and remove CONFIG_MCUBOOT_GENERATE_CONFIRMED_IMAGE"
        )
    if not Path(key := config.text("MCUBOOT_SIGNATURE_KEY_FILE")).is_file():
        raise PqbootError(f"there is no key {key}; correct SB_CONFIG_PQBOOT_KEY_FILE")


def sign(build: Build, config: Kconfig, binary: Path) -> None:
    """Writes NAME.signed.bin and NAME.signed.hex, if the bootloader would start them.

    It signs once, since two ML-DSA signatures of one image differ.
    """
    signed, as_hex = (binary.with_suffix(f".signed.{kind}") for kind in ("bin", "hex"))
    signed.unlink(missing_ok=True)
    as_hex.unlink(missing_ok=True)
    key = config.text("MCUBOOT_SIGNATURE_KEY_FILE")
    flags = [
        *("--key", key, "--version", config.text("MCUBOOT_IMGTOOL_SIGN_VERSION")),
        *shlex.split(config.text("MCUBOOT_EXTRA_IMGTOOL_ARGS")),
    ]
    for name in ("VID", "CID"):
        if config.has(f"MCUBOOT_IMGTOOL_UUID_{name}"):
            flags += f"--{name.lower()}", config.text(f"MCUBOOT_IMGTOOL_UUID_{name}_NAME")
    place = "--for", build.folder, "--image-index", 0
    if _imgtool_pq("sign", *place, *flags, binary, signed):
        raise PqbootError("the application was not signed")

    trust = json.loads((build.folder / TRUST_FILE).read_text(encoding="utf-8"))
    with contextlib.redirect_stdout(io.StringIO()) as verdict:
        refused = _imgtool_pq("verify", *place, *trust, signed)
    if refused:
        signed.unlink()
        cause = verdict.getvalue().partition("\n")[0]
        raise PqbootError(
            f"the bootloader would not start the application as {key} signs it ({cause}); "
            "correct SB_CONFIG_PQBOOT_KEY_FILE or CONFIG_MCUBOOT_EXTRA_IMGTOOL_ARGS"
        )
    records = IntelHex()
    records.frombytes(signed.read_bytes(), build.layout.images[0].primary.start)
    records.write_hex_file(as_hex)


def _imgtool_pq(*arguments: object) -> object:
    """Returns its exit code."""
    try:
        cli.main([str(argument) for argument in arguments])
    except SystemExit as end:
        return end.code
    return 0
