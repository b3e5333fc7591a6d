"""Runs a step with this checkout's packages, in a Python that has their dependencies.

West updates the checkout and pipx the installed pqboot. What is generated must suit the C sources
that it is compiled with, which are the checkout's.
"""

import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    root = Path(__file__).resolve().parents[3]
    sys.path[:0] = [str(root / folder) for folder in ("boards", "keys", "imgtool-plugin")]
    runpy.run_module("pqboot.zephyr", run_name="__main__")
