"""Parses an image by the rules of bootloader/core/image/image.c, in the same order."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from imgtool_pq import tlv
from imgtool_pq.causes import Cause, Refused
from imgtool_pq.certificate import SIGNED_PART, Certificate
from imgtool_pq.envelope import FIXED_PART, Envelope
from imgtool_pq.mldsa import KEY_ID_SIZE

_IS_A_PATCH = "the file is a patch; give the signed image that it was made for"
_REFUSED_FLAGS = {
    0x00C: Cause.ENCRYPTED,
    0xE00: Cause.COMPRESSED,
    tlv.FLAG_RAM_LOAD: Cause.RAM_LOAD,
    0x010: Cause.NON_BOOTABLE,
    ~tlv.FLAG_ROM_FIXED: Cause.FLAGS,
}
# The least and the greatest size of each type. The signer's key narrows two of them.
_PROTECTED_SIZES = {
    tlv.SIGNER: (tlv.SIGNER_VALUE.size, tlv.SIGNER_VALUE.size),
    tlv.PUBLIC_KEY: (1, 0xFFFF),
    tlv.SIGNATURE: (1, 0xFFFF),
    tlv.REVOCATION: (KEY_ID_SIZE, tlv.MAX_REVOKED * KEY_ID_SIZE),
    tlv.COUNTER: (4, 4),
    tlv.VENDOR: (16, 16),
    tlv.CLASS: (16, 16),
    tlv.DEPENDENCY: (12, 12),
}
_ENVELOPE_SIZES = {tlv.ENVELOPE: (FIXED_PART.size, 0xFFFF)}
_CERTIFICATE_SIZES = {tlv.CERTIFICATE: (SIGNED_PART.size + 1, 0xFFFF)}
_UNPROTECTED_SIZES = {
    tlv.SHA256: (32, 32),
    tlv.SHA384: (48, 48),
    tlv.SHA512: (64, 64),
    tlv.KEY_HASH: (32, 64),
    tlv.CLASSICAL_KEY: (32, 512),
    tlv.RSA2048: (256, 256),
    tlv.ECDSA: (8, 104),
    tlv.RSA3072: (384, 384),
    tlv.ED25519: (64, 64),
    tlv.PURE_MARKER: (1, 1),
}
_AT_MOST_ONCE = {
    "hashes": set(tlv.HASHES),
    "classical keys": {tlv.KEY_HASH, tlv.CLASSICAL_KEY},
    "classical signatures": {tlv.RSA2048, tlv.ECDSA, tlv.RSA3072, tlv.ED25519},
    "pure markers": {tlv.PURE_MARKER},
}


class Record(NamedTuple):
    kind: int
    value: bytes


class Signer(NamedTuple):
    parameter_set: int
    form: int
    image_index: int
    reserved: int
    key_id: bytes


@dataclass(frozen=True)
class Image:
    """Well formed, but not yet authentic."""

    header: tlv.Header
    size: int
    hashed_bytes: memoryview
    protected: dict[int, bytes]  # the types that we know, but for dependencies
    unprotected: list[Record]
    signer: Signer
    hash: Record

    @property
    def signature(self) -> bytes:
        return self.protected[tlv.SIGNATURE]

    @property
    def body(self) -> memoryview:
        return self.hashed_bytes[self.header.header_size :][: self.header.body_size]

    @property
    def envelope(self) -> Envelope | None:
        value = self.protected.get(tlv.ENVELOPE)
        return Envelope.unpack(value) if value else None

    @property
    def certificate(self) -> Certificate | None:
        value = self.protected.get(tlv.CERTIFICATE)
        return Certificate.unpack(value) if value else None

    @property
    def signed_bytes(self) -> memoryview:
        signed, start = self.hashed_bytes[: -len(self.signature)], self.header.header_size
        if self.envelope:
            return memoryview(bytes(signed[:start]) + signed[start + self.header.body_size :])
        return signed

    @property
    def revoked_ids(self) -> list[bytes]:
        return split_ids(self.protected.get(tlv.REVOCATION, b""))

    @property
    def security_counter(self) -> int:
        return int.from_bytes(self.protected.get(tlv.COUNTER, b""), "little")


def split_ids(value: bytes) -> list[bytes]:
    return [value[at : at + KEY_ID_SIZE] for at in range(0, len(value), KEY_ID_SIZE)]


def parse(
    data: bytes,
    capacity: int | None,
    image_count: int,
    confidential: bool = False,
    ram_load: bool = False,
    delegation: bool = True,
) -> Image:
    """The last three: as a bootloader that was built for encrypted images, RAM load or roots."""
    header = tlv.Header.unpack(_read(data, 0, tlv.HEADER.size))
    _check_header(header, confidential * tlv.FLAG_AES256 | ram_load * tlv.FLAG_RAM_LOAD)
    protected_area, unprotected_area = _areas(data, header, capacity)
    sizes = _PROTECTED_SIZES | (_ENVELOPE_SIZES if confidential else {})
    sizes |= _CERTIFICATE_SIZES if delegation else {}
    protected, last_kind = _protected(protected_area, sizes, image_count)
    unprotected = _unprotected(unprotected_area)
    hashes = [record for record in unprotected if record.kind in tlv.HASHES]

    if tlv.SIGNER not in protected or tlv.SIGNATURE not in protected:
        raise Refused(Cause.UNSIGNED)
    if last_kind != tlv.SIGNATURE:
        raise Refused(Cause.TLV_UNPROTECTED, f"type {last_kind:#x} follows the ML-DSA signature")
    if not hashes:
        raise Refused(Cause.NO_HASH)
    if len(protected.get(tlv.REVOCATION, b"")) % KEY_ID_SIZE:
        raise Refused(Cause.TLV_LENGTH, "the revocation does not hold whole key ids")
    signer = Signer(*tlv.SIGNER_VALUE.unpack(protected[tlv.SIGNER]))
    marks = (
        header.flags & tlv.FLAG_AES256,
        signer.form == tlv.FORM_ENCRYPTED,
        tlv.ENVELOPE in protected,
    )
    if confidential and any(marks) and not all(marks):
        raise Refused(Cause.ENCRYPTED, "its flag, message form and envelope disagree")
    if signer.reserved:
        raise Refused(Cause.SIGNER, "its reserved byte is not zero")
    hashed_size = header.header_size + header.body_size + header.protected_size
    size = hashed_size + len(unprotected_area)
    hashed_bytes = memoryview(data)[:hashed_size]
    return Image(header, size, hashed_bytes, protected, unprotected, signer, hashes[0])


def claimed_index(data: bytes) -> int | None:
    """The image index that a file says it was signed for, even if it is not well formed."""
    header = tlv.Header.unpack(_read(data, 0, tlv.HEADER.size))
    start = header.header_size + header.body_size
    with suppress(Refused):
        for kind, value in _records(data[start : start + header.protected_size]):
            if kind == tlv.SIGNER and len(value) == tlv.SIGNER_VALUE.size:
                return Signer(*tlv.SIGNER_VALUE.unpack(value)).image_index
    return None


def claimed_size(data: bytes) -> int:
    """From the header to the last TLV, without padding, even if the file is not well formed."""
    header = tlv.Header.unpack(_read(data, 0, tlv.HEADER.size))
    middle = header.header_size + header.body_size + header.protected_size
    magic, size = tlv.HEAD.unpack(_read(data, middle, tlv.HEAD.size))
    return middle + (int(size) if magic == tlv.UNPROTECTED_MAGIC else 0)


def _read(data: bytes, offset: int, size: int) -> bytes:
    """Beyond the end of the file, a device sees erased flash."""
    return data[offset : offset + size].ljust(size, b"\xff")


def _check_header(header: tlv.Header, allowed_flags: int) -> None:
    if header.magic != tlv.IMAGE_MAGIC:
        raise Refused(Cause.NO_IMAGE, "the file does not start with an image header")
    for mask, cause in _REFUSED_FLAGS.items():
        if header.flags & mask & ~allowed_flags:
            detail = f"the header's flags are {header.flags:#x}"
            raise Refused(cause, _IS_A_PATCH if header.is_patch else detail)
    if header.header_size < tlv.HEADER.size:
        raise Refused(Cause.HEADER, f"{header.header_size} bytes")


def _areas(data: bytes, header: tlv.Header, capacity: int | None) -> tuple[bytes, bytes]:
    def check_fit(size: int) -> None:
        if capacity is not None and size > capacity:
            raise Refused(Cause.TOO_LARGE, f"{size} bytes, room for {capacity}")

    start = header.header_size + header.body_size
    middle = start + header.protected_size
    check_fit(header.body_size)
    check_fit(middle + tlv.HEAD.size)
    magic, size = tlv.HEAD.unpack(_read(data, middle, tlv.HEAD.size))
    if magic != tlv.UNPROTECTED_MAGIC:
        short = f"the file has {len(data)} bytes, but its header promises more than {middle}"
        raise Refused(Cause.TLV_AREA, short if len(data) < middle + 2 else "wrong magic")
    check_fit(middle + size)
    protected = data[start:middle]
    if size < tlv.HEAD.size or (
        protected and not protected.startswith(tlv.HEAD.pack(tlv.PROTECTED_MAGIC, len(protected)))
    ):
        raise Refused(Cause.TLV_AREA, "wrong magic or size")
    return protected, _read(data, middle, size)


def _records(area: bytes) -> Iterator[Record]:
    at = tlv.HEAD.size
    while at < len(area):
        kind, size = tlv.HEAD.unpack(_read(area, at, tlv.HEAD.size))
        at += tlv.HEAD.size + size
        if at > len(area):
            raise Refused(Cause.TLV_AREA, "a TLV runs past the end of its area")
        yield Record(kind, area[at - size : at])


def _check_size(record: Record, sizes: dict[int, tuple[int, int]]) -> None:
    least, greatest = sizes[record.kind]
    if not least <= len(record.value) <= greatest:
        raise Refused(Cause.TLV_LENGTH, f"type {record.kind:#x} has {len(record.value)} bytes")


def _protected(
    area: bytes, sizes: dict[int, tuple[int, int]], image_count: int
) -> tuple[dict[int, bytes], int]:
    """The known TLVs, and the type of the last one."""
    found: dict[int, bytes] = {}
    kind = 0
    for record in _records(area):
        kind = record.kind
        if kind not in sizes:
            if kind in tlv.OURS:
                why = ", a certificate, and no key of the policy delegates"
                detail = f"type {kind:#x}{why if kind == tlv.CERTIFICATE else ''}"
                raise Refused(Cause.TLV_UNSUPPORTED, detail)
            continue
        _check_size(record, sizes)
        if kind == tlv.DEPENDENCY:
            if record.value[0] >= image_count:
                raise Refused(Cause.DEPENDENCY, f"the device has no image {record.value[0]}")
        elif kind in found:
            raise Refused(Cause.TLV_REPEATED, f"type {kind:#x}")
        else:
            found[kind] = record.value
        if kind == tlv.CERTIFICATE:
            Certificate.unpack(record.value)
    return found, kind


def _unprotected(area: bytes) -> list[Record]:
    found: list[Record] = []
    for record in _records(area):
        if record.kind not in _UNPROTECTED_SIZES:
            raise Refused(Cause.TLV_UNPROTECTED, f"type {record.kind:#x}")
        _check_size(record, _UNPROTECTED_SIZES)
        for name, kinds in _AT_MOST_ONCE.items():
            if record.kind in kinds and any(other.kind in kinds for other in found):
                raise Refused(Cause.TLV_REPEATED, f"there are two {name}")
        found.append(record)
    return found
