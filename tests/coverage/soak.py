"""Runs the host tests on the `coverage` preset, and counts the lines that they reach."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.coverage.lines import FileCoverage, listing, read_coverage
from tests.support import host
from tests.support.figure import Figure

LEAST = 0.95
SOURCES = ["verifier", "bootloader"]
# No fuzzer counts, since it would reach lines without saying what they should do.
TESTS = ["accelerators", "adapters", "app", "boot", "crypto", "drivers", "kem", "main", "smp"]
TESTS += ["identity", "sandbox", "signer", "stages", "verifier", "wipes"]
# These run an optimised build, in which gcov's lines are not the source's.
CAMPAIGNS = "test_power_cuts or any_one_operation or one_dead_bank or ten_thousand_updates"


def run_tests(out: Path) -> Path:
    """Returns the build tree. It is a new one, as an old one may hold files that are gone."""
    builds = out / "build"
    shutil.rmtree(builds, ignore_errors=True)
    settings = {
        "PQBOOT_PRESET": "coverage",
        "PQBOOT_BUILD_DIR": str(builds),
        "PQBOOT_HOST_TESTS": ";".join(TESTS),
    }
    command = [sys.executable, "-m", "pytest", "-p", "tests.support.host_only", "--durations=10"]
    command += ["-k", f"not ({CAMPAIGNS})", *(f"tests/{folder}" for folder in TESTS)]
    log = out / "tests.log"
    with log.open("w") as file:
        done = subprocess.run(command, cwd=host.ROOT, env=os.environ | settings, stdout=file)
    if done.returncode != 0:
        raise RuntimeError(f"the host tests fail on the coverage build; see {log}")
    return builds / "coverage"


def figures_of(files: list[FileCoverage]) -> list[Figure]:
    def totals(prefix: str) -> tuple[int, int]:
        chosen = [file for file in files if file.path.startswith(prefix)]
        return sum(file.lines for file in chosen), sum(len(file.uncovered) for file in chosen)

    def fraction(lines: int, uncovered: int) -> float:
        return (lines - uncovered) * 10_000 // lines / 10_000  # rounded down

    figures = [Figure("line_coverage", fraction(*totals("")), least=LEAST)]
    for folder in SOURCES:
        lines, uncovered = totals(f"{folder}/")
        figures += [
            Figure(f"line_coverage_{folder}", fraction(lines, uncovered), least=LEAST),
            Figure(f"lines_{folder}", lines),
            Figure(f"lines_uncovered_{folder}", uncovered),
        ]
    return figures


def measure(out: Path, seed: int) -> list[Figure]:
    """The tests have seeds of their own."""
    out = out.absolute()
    out.mkdir(parents=True, exist_ok=True)
    files = read_coverage(host.ROOT, SOURCES, run_tests(out))
    (out / "uncovered.txt").write_text(listing(host.ROOT, files))
    print(f"coverage: the uncovered lines are in {out / 'uncovered.txt'}")
    return figures_of(files)
