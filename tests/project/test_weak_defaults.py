"""A port's own function is called in place of a default, however the port was compiled."""

import re
import subprocess

import pytest

from tests.support.host import ROOT

OPTIMISED_AT_LINK_TIME = "bootloader", "verifier", "boards/cortex-m", "zephyr"
WEAK_WITH_A_BODY = re.compile(r"\(\(weak\)\)[^;]*\{")


@pytest.mark.parametrize("folder", OPTIMISED_AT_LINK_TIME)
def test_every_default_is_an_alias(folder):
    """An adapter has the flags of the program that it joins, and so do its replacements."""
    sources = {*(ROOT / folder).rglob("*.[ch]")} - {*(ROOT / "bootloader/adapters").rglob("*")}
    assert not [path for path in sources if WEAK_WITH_A_BODY.search(path.read_text("utf-8"))]


def test_a_replacement_in_assembly_is_called(tmp_path):
    (tmp_path / "port.S").write_text(
        ".section .text.port\n.global pqb_chip_init\n.thumb_func\npqb_chip_init: bx lr\n"
    )
    command = [
        *("arm-none-eabi-gcc", "-mcpu=cortex-m4", "-Os", "-flto", "-nostdlib", "-o", "program"),
        *(f"-I{ROOT / name}/include" for name in ("bootloader", "verifier")),
        *("-Wl,--entry=pqb_reset_handler,--unresolved-symbols=ignore-all", "port.S"),
        ROOT / "boards/cortex-m/startup.c",
    ]
    subprocess.run(command, cwd=tmp_path, check=True)
    code = subprocess.check_output(["arm-none-eabi-objdump", "-d", tmp_path / "program"], text=True)
    assert re.search(r"\bbl\b.*<pqb_chip_init>", code)
