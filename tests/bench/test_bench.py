"""The benchmark's own parts: the whole-boot meter, the budgets and the manual's tables."""

import json
import sys
from pathlib import Path

import pytest

from tests import soak
from tests.bench import __main__ as bench
from tests.bench.__main__ import PAGES
from tests.bench.assembled import link
from tests.support import report
from tests.support.cortex_m.m4meter import Meter
from tests.support.cortex_m.machine import NVMC, NVMC_ERASEPAGE, UART, UART_TXD, Machine
from tests.support.figure import Figure

PROGRAM = """
    .syntax unified; .thumb
    .word STACK_TOP, main
    .global main, pqb_reset_handler, pqb_hand_over, application
    .type main, %function
main:
pqb_reset_handler:
    push {r4-r7}; movs r0, #0; movs r1, #9
1:  ldr r2, [sp]; ldr r3, [sp, #4]; ldrd r4, r5, [sp]; subs r1, #1; bne 1b
    pop {r4-r7}; b pqb_hand_over; nop
pqb_hand_over:
    bx lr; nop
application:
    b .
"""


def test_a_boot_is_charged_as_the_meter_charges_a_call(tmp_path):
    call = Meter(link(tmp_path / "call", PROGRAM)).call("main")
    machine = Machine(link(tmp_path / "boot", PROGRAM.replace("bx lr", "b application")))
    flash = bytearray(machine.sections[0][1].ljust(4096, b"\xff"))
    boot = machine.boot(flash, machine.symbols["application"])
    assert boot.started
    assert (boot.cycles, boot.stack) == (call["cycles"], 16)
    assert sum(boot.profile.values()) == boot.cycles


def test_erases_words_and_the_log_are_charged_their_time(tmp_path):
    work = f"""
        ldr r0, ={NVMC + NVMC_ERASEPAGE}; ldr r1, =0x1000; str r1, [r0]; str r1, [r0]
        str r0, [r1]; str r0, [r1, #4]; str r0, [r1, #8]
        ldr r0, ={UART + UART_TXD}; movs r1, #65; str r1, [r0]; b application"""
    machine = Machine(link(tmp_path / "boot", PROGRAM.replace("bx lr", work)))
    flash = bytearray(machine.sections[0][1].ljust(8192, b"\xff"))
    boot = machine.boot(flash, machine.symbols["application"])
    assert (boot.erases, boot.words, boot.log) == ({0x1000: 2}, 3, "A")
    assert boot.seconds == pytest.approx(
        {
            "cpu": boot.nrf52840_cycles / 64e6,
            "erasing": 0.17,
            "programming": 123e-6,
            "log": 1 / 11_520,
        }
    )


@pytest.mark.parametrize("value", [10, 11])
def test_a_missed_budget_fails_the_run_and_is_still_recorded(tmp_path, monkeypatch, value):
    monkeypatch.setattr(bench, "BUILD_DIR", tmp_path)
    monkeypatch.setattr(bench.verifier, "measure", lambda *_: [Figure("cost", value, budget=10)])
    monkeypatch.setattr(sys, "argv", ["bench", "--only", "verifier"])
    if value > 10:
        with pytest.raises(SystemExit, match="over budget: cost"):
            bench.main()
    else:
        bench.main()
    assert json.loads((tmp_path / "bench/results.json").read_text()) == {"cost": value}


def test_tables_are_replaced_and_the_prose_is_kept():
    page = "before\n<!-- figures: a_.* -->\nstale\n<!-- end -->\nafter\n"
    page += "<!-- figures: (?P<row>.)_(?P<column>.) -->\n<!-- end -->\n"
    figures = [Figure("a_x", 1200, 1000, 5000, "other"), Figure("b_x", 2), Figure("b_y", 3)]
    filled = report.fill_in(page, figures)
    assert "| `a_x` | 1,200 | 1,000 (missed) | 5,000 (other) |\n\n<!-- end -->\nafter\n" in filled
    assert "| `a` | 1,200 |  |\n| `b` | 2 | 3 |\n" in filled
    assert filled.startswith("before\n")
    assert "stale" not in filled
    assert report.fill_in(filled, figures) == filled
    with pytest.raises(ValueError, match="no figure matches"):
        report.fill_in(page, figures[1:])


def test_some_figures_replace_only_the_tables_that_they_fill():
    page = "<!-- figures: a_.* -->\n<!-- end -->\n"
    page += "<!-- figures: (?P<row>.)_(?P<column>.) -->\n<!-- end -->\n"
    filled = report.fill_in(page, [Figure("a_x", 1), Figure("b_x", 2)])
    partly = report.fill_in(filled, [Figure("a_x", 7)], are_all=False)
    assert partly == filled.replace("| `a_x` | 1 |", "| `a_x` | 7 |") != filled
    assert report.fill_in(page, [], are_all=False) == page


def test_a_page_of_both_the_benchmark_and_the_soak_keeps_the_others_tables(tmp_path):
    shared = {page.name for page in PAGES} & {Path(name).name for name in soak.PARTS.values()}
    assert shared == report.SHARED_PAGES
    text = "".join(f"<!-- figures: {name} -->\n<!-- end -->\n" for name in "ab")
    for name in shared:
        page = tmp_path / name
        page.write_text(text)
        report.update_page(page, [Figure("a", 123)], are_all=True)
        report.update_page(page, [Figure("b", 456)], are_all=True)
        assert "123" in page.read_text()
        assert "456" in page.read_text()
