"""Checks all code, or some: `python -m scripts.lint [FOLDER ...]`."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scripts.compile_flags import ROOT, CompileFlags


def c_files(folders: Sequence[Path], pattern: str) -> list[Path]:
    return sorted(path for folder in folders for path in folder.rglob(pattern))


def source_folders() -> list[Path]:
    return [
        path
        for path in ROOT.iterdir()
        if path.is_dir() and not path.name.startswith(".") and path.name not in ("build", "dist")
    ]


def passes(command: Sequence[str | Path]) -> bool:
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
    return result.returncode == 0


def has_headers(source: Path) -> bool:
    """Zephyr's are not here. A folder's compile_flags.txt names stand-ins, if there are any."""
    return (
        not source.is_relative_to(ROOT / "zephyr") or (source.parent / "compile_flags.txt").exists()
    )


def tidy(files: Sequence[Path]) -> bool:
    flags = CompileFlags()
    commands: list[list[str | Path]] = [
        ["clang-tidy-19", "--quiet", file, "--", *flags.of(file)] for file in files
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(passes, commands)))


def suits_windows() -> bool:
    """Only the emulator may use what Windows lacks."""
    cache = f"--cache-dir={ROOT / '.mypy_cache/win32'}"
    command = [sys.executable, "-m", "mypy", "--platform=win32", "--no-error-summary", cache]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    lines = (result.stdout + result.stderr).splitlines()
    faults = [line for line in lines if not line.startswith("boards/pqboot/emulator/")]
    print(*faults, sep="\n", end="\n" if faults else "", flush=True)
    return not faults


def main(arguments: Sequence[str]) -> int:
    folders = [Path(argument).resolve() for argument in arguments] or source_folders()
    python = (sys.executable, "-m")
    sources, headers = c_files(folders, "*.c"), c_files(folders, "*.h")
    checks: dict[str, Callable[[], bool]] = {
        "ruff": lambda: passes([*python, "ruff", "check", *folders]),
        "ruff format": lambda: passes([*python, "ruff", "format", "--check", *folders]),
        "mypy": lambda: passes([*python, "mypy"]),
        "mypy for Windows": suits_windows,
        "clang-format": lambda: (
            not (sources or headers)
            or passes(["clang-format-19", "--dry-run", "--Werror", *sources, *headers])
        ),
        "clang-tidy": lambda: tidy([source for source in sources if has_headers(source)]),
    }
    failed = []
    for name, check in checks.items():
        print(f"lint: {name}", flush=True)
        if not check():
            failed.append(name)
    if failed:
        print(f"lint: failed: {', '.join(failed)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
