"""Builds a project as its user would."""

import os
import subprocess
import sysconfig
from pathlib import Path

from elftools.elf.elffile import ELFFile

from pqboot.config.board import SOURCE_ROOT

FIRMWARE = Path(__file__).parent / "firmware"
EXAMPLE_BOARD = SOURCE_ROOT / "tests/support/board/example_board"

# What --board takes, the last interrupt's handler and number, and the flags for floating point.
_HARD = "-mfloat-abi=hard"
BOARDS = {
    "nrf52840dk": ("nrf52840dk", "SPIM3_IRQHandler", 47, _HARD),
    "frdm-k64f": ("frdm-k64f", "ENET_Error_IRQHandler", 85, _HARD),
    "stm32f407": ("stm32f407", "FPU_IRQHandler", 81, _HARD),
    "stm32l071": ("stm32l071", "LPUART1_IRQHandler", 29, ""),
    "stm32wba52": ("stm32wba52", "WKUP_S_IRQHandler", 70, _HARD),
    "an521": ("an521", "IRQ123_Handler", 123, ""),
    "opentitan": ("opentitan", "", 0, ""),
    "multicore": ("multicore", "SPIM3_IRQHandler", 47, ""),
    "fpga-soc": ("fpga-soc", "SPIM3_IRQHandler", 47, ""),
    "example": (str(EXAMPLE_BOARD), "IRQ15_Handler", 15, ""),
}


def cmake(*arguments):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    return subprocess.run(
        ["cmake", *map(str, arguments)],
        env={**os.environ, "PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def configure(source, binaries, generator="Ninja", **variables):
    definitions = [f"-D{name}={value}" for name, value in variables.items()]
    return cmake(f"-G{generator}", f"-S{source}", f"-B{binaries}", *definitions)


def cmake_build(source, binaries, **variables):
    result = configure(source, binaries, **variables)
    assert result.returncode == 0, result.stdout
    result = cmake("--build", binaries)
    assert result.returncode == 0, result.stdout
    return result.stdout


def symbols(path):
    with path.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".symtab")
        return {symbol.name: symbol["st_value"] for symbol in table.iter_symbols()}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
