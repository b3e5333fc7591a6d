"""The builds that the board tests use: BuildOptions, with `kinds` in place of key files."""

from pathlib import Path

ROOMY_STM32L071 = Path(__file__).parent / "roomy_stm32l071.toml"
VARIANTS = {
    "default": {},
    "swap-offset": {"mode": "swap-offset"},
    "overwrite": {"mode": "overwrite"},
    "two images": {"layout": Path(__file__).parent / "two_images.toml", "profile": "fast"},
    "hybrid": {"kinds": ["ml-dsa-44", "ecdsa-p384"]},
    "tight": {"kinds": ["ml-dsa-65", "ecdsa-p256"], "recovery": True},
    "all hashes": {"hashes": ("sha256", "sha384", "sha512")},
    "expanded": {"profile": "expanded"},
    "silent": {"profile": "portable", "log": False, "proof": "none", "hashes": ()},
    "everything": {
        "kinds": ["ml-dsa-87", "ecdsa-p256"],
        "recovery": True,
        "proof": "hmac",
        "secret": "random",
        "double_check": True,
    },
}
