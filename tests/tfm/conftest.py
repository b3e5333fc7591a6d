from pathlib import Path

import pytest

from pqboot.config.options import BuildOptions
from tests.support.board.fixtures import built_in


@pytest.fixture(scope="session")
def firmware(tmp_path_factory, board_key, pqboot_emulator):
    work = tmp_path_factory.mktemp("an521")
    options = BuildOptions("an521", (board_key(),))
    return built_in(work, pqboot_emulator, options, Path(__file__).parent / "firmware")


@pytest.fixture(scope="session")
def release(firmware):
    """release(n) is version n of the stand-in and of the non-secure sample."""
    sources = {"SPE": firmware.folder.parent / "stand_in.elf", "NSPE": firmware.folder / "app.elf"}

    def images(number):
        return [
            firmware.sign(
                f"{number}.0.{index}+7",
                *("-s", number, "--boot-record", kind, "-d", f"({1 - index},{number}.0.0)"),
                source=source,
            )
            for index, (kind, source) in enumerate(sources.items())
        ]

    return images
