"""Whether every layout that the release fitted still builds, with its slots where they were."""

import contextlib
import functools
import io
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pqboot.build import build
from pqboot.build.fitting import Lean
from pqboot.errors import PqbootError
from tests.support.board import released_sizes
from tests.support.figure import Figure
from tests.support.signing.tool import imgtool_pq


def measure():
    if not released_sizes.has_the_recorded_compiler():
        print("layouts: the release's sizes are known for another GCC only", file=sys.stderr)
        return []
    refused = moved = 0
    steps = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        key_of_kind = functools.cache(functools.partial(_new_key, folder))
        for released in released_sizes.BUILDS:
            try:
                lean = released.build_tightly(key_of_kind, folder / "tight").lean
                steps[lean] += 1
                print(f"layouts: {released.name}: lean step {lean.name}", file=sys.stderr)
            except PqbootError as error:
                refused += 1
                print(f"layouts: {released.name}: {error}", file=sys.stderr)
            boot = build(released.build_options(key_of_kind), folder / "default").layout.boot
            if boot.size != released.boot:
                moved += 1
                print(f"layouts: {released.name}: boot is now {boot}", file=sys.stderr)
    return [
        Figure("released_layouts", len(released_sizes.BUILDS)),
        *(Figure(f"released_layouts_lean_{lean.name.lower()}", steps[lean]) for lean in Lean),
        Figure("released_layouts_refused", refused, 0),
        Figure("released_layouts_moved", moved, 0),
    ]


def _new_key(folder, kind):
    with contextlib.redirect_stdout(io.StringIO()):
        imgtool_pq("keygen", "-t", kind, "-k", folder / f"{kind}.pem")
    return folder / f"{kind}.pem"
