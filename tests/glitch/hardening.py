"""Takes each defence against glitches out alone, and sees whether the campaign notices."""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from tests.glitch import hijack, images, steering
from tests.glitch.campaign import Selection, examine
from tests.glitch.target import Target
from tests.support.host import ROOT
from tests.support.removal import removal_of

SOURCES = ("boards", "bootloader", "cmake", "images", "verifier")
_ENTRIES = [
    (file, name, entry)
    for file, entries in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items()
    for name, entry in entries.items()
]
_ONLY_HERE = {name: entry.pop("elsewhere_without", None) for _, name, entry in _ENTRIES}
EXCUSED = {name for _, name, entry in _ENTRIES if entry.pop("kept_because", None)}
REMOVALS = [removal_of(*entry) for entry in _ENTRIES]


def built_without(removal, build, folder):
    tree = folder / "tree"
    for name in SOURCES:
        shutil.copytree(ROOT / name, tree / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "CMakeLists.txt", tree)
    for edit in (removal, *(one for one in REMOVALS if one.check == _ONLY_HERE[removal.check])):
        (tree / edit.file).write_text(edit.applied_to((tree / edit.file).read_text()))
    flags = ["--policy", images.write_policy(folder), "--out", folder / "out"]
    flags += ["--double-check"] * (build == "double-check")
    command = [sys.executable, "-m", "pqboot", "build", "--board", "nrf52840dk", *flags]
    result = subprocess.run(command, cwd=tree / "boards", capture_output=True, text=True)
    if result.returncode != 0:
        raise RuntimeError(f"without {removal}:\n{result.stderr}")
    return Target(build, folder / "out", compiled=True)


def findings(target, scenario, function=None):
    """What that part of the campaign holds against the build."""
    selection = Selection(function=function)
    if scenario == "hijack/lies":
        victims = hijack.VICTIMS[0], hijack.VICTIMS[-1]
        found = (hijack.attempts(target, one, hijack.LIES, hijack.PASSES[:1]) for one in victims)
        return [attempt for attempts in found for attempt in attempts if attempt.effects]
    if scenario == "hijack/escapes":
        attempts = hijack.attempts(target, hijack.VICTIMS[0], hijack.ESCAPES, hijack.PASSES[:1])
        return [attempt for attempt in attempts if attempt.went_wrong]
    if scenario == "hijack/after-a-skip":
        return hijack.escapes_after_a_skip(target)
    if scenario in steering.CASES:
        jumps = steering.steered_jumps(target, scenario, selection)
        return [jump for jump in jumps if not jump.is_keyed]
    return [one for one in examine(target, scenario, selection).bypasses if one.breaks_a_promise]


def notice(removal):
    """The first finding without it, or None."""
    (build,) = {test.split()[0] for test in removal.tests}
    with tempfile.TemporaryDirectory() as folder:
        target = built_without(removal, build, Path(folder))
        for test in removal.tests:
            if found := findings(target, *test.split()[1:]):
                return f"{test}: {found[0]}"
    return None
