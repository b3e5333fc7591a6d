"""Compilers and other tools, from the system's packages."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from pqboot.dependencies.cache import announce, run_tool
from pqboot.errors import SetupError


@dataclass(frozen=True)
class Package:
    """A Debian or Ubuntu package, and how to tell that its job is already done."""

    name: str
    is_present: Callable[[], bool]


def program(name: str, package: str | None = None) -> Package:
    return Package(package or name, lambda: shutil.which(name) is not None)


def compiler_file(compiler: str, file: str, package: str) -> Package:
    def is_present() -> bool:
        if shutil.which(compiler) is None:
            return False
        return Path(run_tool([compiler, f"-print-file-name={file}"]).strip()).is_absolute()

    return Package(package, is_present)


_BUILD_TOOLS = (program("cmake"), program("ninja", "ninja-build"))
FIRMWARE_TOOLS = (
    *_BUILD_TOOLS,
    program("arm-none-eabi-gcc", "gcc-arm-none-eabi"),
    compiler_file("arm-none-eabi-gcc", "libc_nano.a", "libnewlib-arm-none-eabi"),
)
RISCV_TOOLS = (
    program("riscv64-unknown-elf-gcc", "gcc-riscv64-unknown-elf"),
    compiler_file("riscv64-unknown-elf-gcc", "picolibc.specs", "picolibc-riscv64-unknown-elf"),
)
QEMU = program("qemu-system-arm")


def firmware_tools(toolchain: str) -> tuple[Package, ...]:
    return (*_BUILD_TOOLS, *RISCV_TOOLS) if toolchain.startswith("riscv") else FIRMWARE_TOOLS


def missing(packages: Iterable[Package]) -> list[str]:
    return [package.name for package in packages if not package.is_present()]


def require(packages: Iterable[Package]) -> None:
    if names := missing(packages):
        raise SetupError(f"tools are missing; {_advice(names)}")


def install(packages: Iterable[Package]) -> None:
    """Installs what is missing with apt, through sudo unless we are root."""
    names = missing(packages)
    if not names:
        return
    if sys.platform == "win32" or shutil.which("apt-get") is None:
        raise SetupError(f"there is no apt-get here; install the equivalents of {' '.join(names)}")
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if sudo and shutil.which("sudo") is None:
        raise SetupError(f"there is no sudo here; as root, run: apt-get install {' '.join(names)}")

    announce(f"installing {' '.join(names)} with {' '.join([*sudo, 'apt-get'])}")
    # The password prompt needs the terminal, which run_tool() hides.
    if sudo and subprocess.run([*sudo, "true"]).returncode != 0:
        raise SetupError(f"sudo refused; as root, run: apt-get install {' '.join(names)}")
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-oDPkg::Lock::Timeout=300"]
    try:
        run_tool([*apt, "update"])
    except SetupError as error:
        announce(f"going on with the old package lists, as {_as_apt(error)}")
    try:
        run_tool([*apt, "install", "--yes", "--no-install-recommends", *names])
    except SetupError as error:
        raise SetupError(f"cannot install {' '.join(names)}: {_as_apt(error)}") from error


def _as_apt(error: SetupError) -> str:
    return f"apt-get failed:{str(error).partition(' failed:')[2]}"


def _advice(names: list[str]) -> str:
    if sys.platform in ("win32", "darwin"):
        return f"put the equivalents of {', '.join(names)} on PATH (docs/guide/installing.md)"
    return f"on Debian or Ubuntu, run: {shlex.join(['sudo', 'apt-get', 'install', *names])}"
