"""Tries removals in a copy of the project."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.support import host
from tests.support.removal import Removal

COPIED = ["CMakeLists.txt", "CMakePresets.json", "pyproject.toml"]
COPIED += ["bootloader", "cmake", "images", "tests", "verifier", "zephyr"]
VERDICTS = {"failed": "noticed", "passed": "unnoticed", "error": "error"}
# The folders whose CMakeLists.txt makes the programs of another.
PROGRAMS_FROM = {"smp": "app"}


class Trial(NamedTuple):
    removal: Removal
    verdict: str
    detail: str

    def __str__(self) -> str:
        return f"{self.verdict}: {self.removal}\n    {self.detail}".rstrip()


def _refresh(copy: Path) -> None:
    """A file that is the same keeps its time, so that a second campaign builds little."""
    names = {
        path.relative_to(host.ROOT)
        for name in COPIED
        for path in [host.ROOT / name, *(host.ROOT / name).rglob("*")]
        if path.is_file() and "__pycache__" not in path.parts
    }
    for path in [path for path in copy.rglob("*") if path.is_file()]:
        if path.relative_to(copy) not in names and "__pycache__" not in path.parts:
            path.unlink()
    for name in names:
        source, target = host.ROOT / name, copy / name
        if not target.exists() or target.read_bytes() != source.read_bytes():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target)


def run_campaign(removals: list[Removal], out: Path) -> list[Trial]:
    out = out.absolute()
    _refresh(out / "copy")
    request, log = out / "removals.pickle", out / "tests.log"
    request.write_bytes(pickle.dumps(removals))
    request.with_suffix(".json").unlink(missing_ok=True)

    files = sorted({test.partition("::")[0] for removal in removals for test in removal.tests})
    folders = {file.partition("/")[0] for file in files}
    settings = {
        "PQBOOT_PRESET": "mutation",
        "PQBOOT_BUILD_DIR": str(out / "build"),
        "PQBOOT_HOST_TESTS": ";".join(sorted({PROGRAMS_FROM.get(name, name) for name in folders})),
        "ASAN_OPTIONS": "symbolize=0:detect_leaks=0",  # both are slow
    }
    (out / "build").mkdir(exist_ok=True)
    command = [sys.executable, "-m", "pytest", "-q", "--tb=no", "-p", "tests.mutation.trials"]
    command += ["-p", "no:cacheprovider", f"--removals={request}", f"--basetemp={out}/build/tmp"]
    command += [f"tests/{file}" for file in files]
    with log.open("w") as file:
        subprocess.run(
            command, cwd=out / "copy", env=os.environ | settings, stdout=file, stderr=file
        )
    if not request.with_suffix(".json").exists():
        raise RuntimeError(f"the campaign did not finish; see {log}")

    runs = json.loads(request.with_suffix(".json").read_text())
    return [
        Trial(removal, VERDICTS[ending], detail)
        for removal, (ending, detail) in zip(removals, runs, strict=True)
    ]
