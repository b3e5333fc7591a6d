"""The secret of the devices that are glitched, and the forms in which it could be left behind."""

import hashlib
import struct

from tests.glitch import native
from tests.support import proof_model as model

STORED = hashlib.sha256(b"the glitch campaign's device").digest()
SECRET = model.device_secret(STORED, native.CHIP_ID)
_HASH_KEY = model.kmac256(SECRET, b"", b"pqboot proof v1 hash key")
_CLAMPED = int.from_bytes(_HASH_KEY[:16], "little") & 0x0FFFFFFC_0FFFFFFC_0FFFFFFC_0FFFFFFF
FORMS = STORED, SECRET, _HASH_KEY, _CLAMPED.to_bytes(16, "little")

# Four bytes would turn up by chance in memory, though hardly in a register.
PIECES = [secret[at : at + 8] for secret in FORMS for at in range(0, len(secret) - 7, 4)]
WORDS = {word for secret in FORMS for (word,) in struct.iter_unpack("<I", secret)}
