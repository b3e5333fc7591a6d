"""Runs pqboot's own CMake for Zephyr, with like_zephyr/ in Zephyr's place."""

import os
import pickle
import struct
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

from intelhex import IntelHex

from pqboot.build.build_dir import load_build
from pqboot.device import Flash
from pqboot.testing import Device
from tests.support.host import ROOT
from tests.zephyr.boards import APPLICATION_CONFIG

LIKE_ZEPHYR = Path(__file__).parent / "like_zephyr"
PQBOOT = "SB_CONFIG_BOOTLOADER_PQBOOT=y"


def idle_program(board, header=0x200):
    """As Zephyr's binary, with room for the header."""
    body = board.flash[0] + board.partitions["slot0"][0] + header
    vectors = struct.pack("<II", board.ram[0] + 0x4000, body + 9)
    return bytes(header) + vectors + b"\x30\xbf\xfd\xe7" * 64


def _as_edtlib(tree):
    def node(each):
        values = each.numbers | ({"reg": each.reg} if each.reg else {})
        return SimpleNamespace(
            path=each.path,
            labels=each.labels,
            status="okay",
            compats=each.compatible,
            regs=[SimpleNamespace(addr=each.address)] if each.reg else [],
            props={name: SimpleNamespace(val=value) for name, value in values.items()},
        )

    nodes = {path: node(each) for path, each in tree.nodes.items()}
    chosen = {name: nodes[path] for name, path in tree.chosen_paths.items()}
    return SimpleNamespace(nodes=list(nodes.values()), chosen_nodes=chosen)


class Workspace:
    """An application's folder, with a space in its path, and its sysbuild."""

    def __init__(self, folder, board, *settings, version="4.0.0", application=None):
        self.folder = folder / "my app"
        self.folder.mkdir()
        self.build_folder = self.folder / "build"
        self.out, self.merged = self.build_folder / "pqboot/out", self.build_folder / "merged.hex"
        self.signed = self.build_folder / "app/zephyr/zephyr.signed.bin"
        self.write("sysbuild.conf", *settings)
        self.write("command_line.conf")
        header = board.kconfig().number("PQBOOT_HEADER_SIZE") or 0x200
        for name, tree, values in (
            ("pqboot", board.tree(), board.kconfig().values),
            (
                "app",
                (application or board).tree(),
                APPLICATION_CONFIG | {"ROM_START_OFFSET": header},
            ),
        ):
            self.write(f"{name}.config", *(f"CONFIG_{key}={each}" for key, each in values.items()))
            (self.folder / f"{name}.pickle").write_bytes(pickle.dumps(_as_edtlib(tree)))
        (self.folder / "app.bin").write_bytes(idle_program(board, header))
        self.environment = os.environ | {
            "ZEPHYR_BASE": str(LIKE_ZEPHYR),
            "LIKE_ZEPHYR": str(self.folder),
            "LIKE_ZEPHYR_VERSION": version,
            "LIKE_ZEPHYR_PYTHON": sys.executable,
            "PQBOOT_PYTHON": sys.executable,
        }

    def write(self, name, *lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines))

    def configure(self, fails=False):
        source = "-S", LIKE_ZEPHYR / "sysbuild", "-B", self.build_folder
        return self._cmake(
            fails, "-GNinja", *source, f"-DAPP_DIR={self.folder}", f"-DMODULE={ROOT}"
        )

    def build(self, fails=False):
        return self._cmake(fails, "--build", self.build_folder)

    def settings_of(self, image):
        return (self.build_folder / image / "zephyr/.config.sysbuild").read_text().splitlines()

    def programmed(self, emulator):
        """A blank chip that has been given merged.hex."""
        layout = load_build(self.out).layout
        flash, area = Flash(layout), layout.board.flash
        flash.write(area.start, IntelHex(str(self.merged)).tobinstr(area.start, size=area.size))
        return Device(emulator, flash, self.out)

    def _cmake(self, fails, *arguments):
        """What it prints, as one line."""
        command = ["cmake", *arguments]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return " ".join((done.stdout + done.stderr).split())
