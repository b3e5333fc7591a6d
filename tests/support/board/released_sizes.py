"""Builds again what the release built, in the least flash that it fitted."""

import subprocess
import tomllib
from dataclasses import dataclass, replace

from pqboot.build import build
from pqboot.config.board import Area, load_board
from pqboot.config.layout import load_layout
from pqboot.config.options import BuildOptions
from tests.support.host import RELEASED

_RECORD = tomllib.loads((RELEASED / "sizes-v1.toml").read_text("utf-8"))


def has_the_recorded_compiler():
    version = subprocess.check_output(["arm-none-eabi-gcc", "-dumpversion"], text=True)
    return version.startswith(_RECORD["gcc"] + ".")


@dataclass(frozen=True)
class Released:
    size: int
    room: int
    boot: int
    options: dict

    @property
    def name(self):
        others = (f"{name}={value}" for name, value in self.options.items() if name != "board")
        return " ".join([self.options["board"], *others])

    @property
    def spare(self):
        """The bytes that it left unused in its tightest layout."""
        return (self.room - self.size) % load_board(self.options["board"]).boot_align

    def build_options(self, key_of_kind):
        options = dict(self.options)
        options["keys"] = tuple(map(key_of_kind, options.pop("kinds", ["ml-dsa-65"])))
        if "hashes" in options:
            options["hashes"] = tuple(options["hashes"])
        if "layout" in options:
            options["layout"] = RELEASED / options["layout"]
        return BuildOptions(**options)

    def tightest_layout(self, options):
        """With one more unit taken from `boot`, the release would have refused it."""
        board = load_board(options.board)
        layout = load_layout(options.layout or board.layout_file, board, options.mode)
        if layout.boot.size < self.boot:
            layout = layout.with_room_for(layout.code.size + self.boot - layout.boot.size)
        unneeded = self.room - self.size - self.spare
        return replace(layout, boot=Area(layout.boot.start, self.boot - unneeded))

    def build_tightly(self, key_of_kind, out):
        options = self.build_options(key_of_kind)
        return build(options, out, layout=self.tightest_layout(options))


BUILDS = [Released(**entry) for entry in _RECORD["builds"]]
