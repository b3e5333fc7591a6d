"""A new device, as the factory writes it."""

import secrets
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imgtool_pq.mlkem import KemKey
from imgtool_pq.patch import is_patch
from pqboot.build.build_dir import Build
from pqboot.config import encryption
from pqboot.config.layout import Layout
from pqboot.device import stages
from pqboot.device.flash import Flash
from pqboot.device.image_file import ImageFile
from pqboot.errors import PqbootError
from pqboot_keys import stored_decryption_key

SECRET_SIZE = 32
_SECRET_MARKER = b"pqboot secret v1".ljust(32, b"\0")


class _Place(NamedTuple):
    image: int
    slot: int = 0


def provision(
    build: Build, images: Sequence[ImageFile], decryption_key: KemKey | None = None
) -> Flash:
    layout = build.layout
    placed = _placed(layout, images)
    flash = Flash(layout)
    flash.write(layout.code.start, build.bootloader())
    version = stages.provision(flash, build, images) or build.bootloader_version
    if build.secret_source == "factory":
        flash.write(layout.secret.start, secrets.token_bytes(SECRET_SIZE) + _SECRET_MARKER)
    if decryption_key:
        encryption.check_board(layout.board)
        if not layout.holds_decryption_key:
            raise PqbootError("this bootloader takes no --decryption-key; build with --encryption")
        first_sector = layout.board.sector_at(layout.secret.start)
        offset, stored = stored_decryption_key(decryption_key, first_sector.size)
        flash.write(layout.secret.start + offset, stored)
    for place, image in placed.items():
        if layout.holds_decryption_key:
            image = ImageFile(
                image.name, encryption.as_installed(image.name, image.data, decryption_key)
            )
        flash.install(image, place.image, place.slot)
        if layout.board.starts_tfm:  # which takes any other image for a trial, and updates none
            flash.confirm(place.image)
    if version:
        flash.record_bootloader_version(version, flash.slot(0, flash.update_slot))
    return flash


def doubts(layout: Layout, images: Sequence[ImageFile]) -> Iterator[str]:
    """Why a device with those images would not boot."""
    if len(layout.images) == 1:
        return
    placed = _placed(layout, images)
    needed = [index for index, slots in enumerate(layout.images) if not slots.optional]
    if any(_Place(index) not in placed for index in needed):
        which = f"{len(needed)} images"
        if len(needed) < len(layout.images):
            which = " and ".join(f"image {index}" for index in needed)
        yield f"this device boots only with {which}; give --image for each"
    for place, image in placed.items():
        if image.index != place.image:
            yield f"{image.name} is signed as image {image.index}, but given as {place.image}"


def _placed(layout: Layout, images: Sequence[ImageFile]) -> dict[_Place, ImageFile]:
    """In the order given, unless that cannot tell which image or slot is left out."""
    for image in images:
        if is_patch(image.data):
            raise PqbootError(f"{image.name} is a patch; a new device needs the signed image")
    count, images = len(layout.images), stages.applications(images)
    if layout.starts_either_slot:
        if len(images) > 2:
            raise PqbootError(f"{len(images)} images are given, but the layout has 2 slots")
        linked = [image.linked_slot(layout) for image in images]
        free = (slot for slot in (0, 1) if slot not in linked)
        places = [_Place(0, next(free) if slot is None else slot) for slot in linked]
    elif len(images) > count:
        raise PqbootError(f"{len(images)} images are given, but the layout has {count}")
    elif len(images) < count and any(slots.optional for slots in layout.images):
        places = [_Place(image.index) for image in images]
    else:
        places = [_Place(index) for index in range(len(images))]

    placed: dict[_Place, ImageFile] = {}
    for place, image in zip(places, images, strict=True):
        if place.image >= count:
            raise PqbootError(
                f"{image.name} is signed as image {place.image}, but the layout has {count} images"
            )
        if place in placed:
            what = f"slot {place.slot}" if layout.starts_either_slot else f"image {place.image}"
            raise PqbootError(f"{placed[place].name} and {image.name} are both for {what}")
        placed[place] = image
    return placed
