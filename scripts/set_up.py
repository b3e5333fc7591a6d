"""Installs what a make target needs. It runs outside the virtual environment, which it makes."""

import ctypes.util
import hashlib
import importlib.util
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from pqboot.dependencies import system
from pqboot.dependencies.cache import announce, run_tool
from pqboot.errors import SetupError

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"

# Debian and Ubuntu leave these out of a minimal system.
PYTHON_TOOLS = (
    system.Package(
        f"python3.{sys.version_info.minor}-venv",
        lambda: importlib.util.find_spec("ensurepip") is not None,
    ),
    system.Package(
        "ca-certificates",
        lambda: not shutil.which("apt-get") or Path("/etc/ssl/certs/ca-certificates.crt").exists(),
    ),
)
_PYTHON = f"python3.{sys.version_info.minor}"
DEVELOPMENT_TOOLS = (
    system.program("cc", "gcc"),
    system.compiler_file("cc", "crt1.o", "libc6-dev"),
    system.program("clang-19"),
    system.program("clang-format-19"),
    system.program("clang-tidy-19"),
    system.program("llvm-cov-19", "llvm-19"),
    system.compiler_file(
        "clang-19", f"libclang_rt.fuzzer-{platform.machine()}.a", "libclang-rt-19-dev"
    ),
    system.program("frama-c", "frama-c-base"),
    system.program("spin"),
    system.compiler_file("cc", "libz.so", "zlib1g-dev"),
    system.program("dtc", "device-tree-compiler"),
    system.program("valgrind"),
    system.program("softhsm2-util", "softhsm2"),
    system.program("gdb-multiarch"),
    system.QEMU,
    *system.RISCV_TOOLS,
    # cocotb embeds Python, and Debian packages its shared library apart.
    system.Package(
        f"lib{_PYTHON}",
        lambda: sys.base_prefix != "/usr" or bool(ctypes.util.find_library(_PYTHON)),
    ),
)


def install_python_packages(development: bool) -> None:
    """Does nothing if they were installed from this pyproject.toml, in this folder."""
    state = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / "pqboot-installed"
    python = VENV / "bin/python"
    enough = [f"{state} dev"] if development else [f"{state} dev", f"{state} run"]
    if python.exists() and stamp.exists() and stamp.read_text() in enough:
        return

    requirement = ".[dev]" if development else "."
    announce(f"installing the Python packages of {requirement!r} in {VENV}")
    stamp.unlink(missing_ok=True)
    try:
        if not _has_pip(python):
            run_tool([sys.executable, "-m", "venv", "--clear", VENV])
        run_tool([python, "-m", "pip", "install", "--editable", requirement], cwd=ROOT)
    except SetupError as error:
        raise SetupError(f"cannot install the Python packages: {error}") from error
    stamp.write_text(enough[-1])


def _has_pip(python: Path) -> bool:
    command = [str(python), "-m", "pip", "--version"]
    return python.exists() and subprocess.run(command, capture_output=True).returncode == 0


def main(target: str) -> int:
    development = target == "dev-tools"
    try:
        system.install(
            [*PYTHON_TOOLS, *system.FIRMWARE_TOOLS, *(DEVELOPMENT_TOOLS if development else ())]
        )
        install_python_packages(development)
        return subprocess.run([VENV / "bin/python", "-m", "pqboot.dependencies"]).returncode
    except SetupError as error:
        announce(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
