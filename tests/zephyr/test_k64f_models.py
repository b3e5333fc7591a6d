"""What Zephyr's start-up needs of the FRDM-K64F's models, beyond what its port does."""

import re
from dataclasses import replace

from pqboot.build.build_dir import load_build
from pqboot.emulator.machine import Machine
from pqboot.zephyr.configure import configure
from tests.support.host import ROOT
from tests.zephyr.boards import NRF52840

MCG_C5, MCG_S, PLLCLKEN, LOCK = 0x4006_4004, 0x4006_4006, 0x40, 0x40


def test_the_pll_locks_before_it_is_chosen(tmp_path):
    """NXP's CLOCK_EnablePll0() waits for that, for ever."""
    config = {"BOARD": '"frdm_k64f"', "SOC": '"mk64f12"', "PQBOOT_GUARDED_READS": "y"}
    board = replace(NRF52840, config=config, controller=["nxp,kinetis-ftfe"])
    platforms = ROOT / "zephyr/bootloader/renode"
    configure(board.tree(), board.kconfig(), tmp_path, tmp_path, platforms)
    with Machine(load_build(tmp_path).layout.board) as machine:

        def is_locked():
            answer = machine.run(*2 * [f"sysbus ReadByte {MCG_S}"])
            return bool(int(re.findall(r"0x\w+", answer)[-1], 16) & LOCK)

        assert not is_locked()
        machine.run(f"sysbus WriteByte {MCG_C5} {PLLCLKEN}")
        assert is_locked()
