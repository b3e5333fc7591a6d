"""A skip acts as a NOP does, and the shortcuts change no result."""

import collections
import random
import re

import pytest

from tests.glitch import native
from tests.glitch.campaign import SPARE_WORK
from tests.glitch.native import Ending, Fault, Kind
from tests.glitch.target import put

NOPS = {2: bytes.fromhex("00bf"), 4: bytes.fromhex("aff30080")}


def all_that_counts(chip):
    ending = Ending(chip.ending)
    if ending is Ending.HUNG:
        return ending
    flash = tuple((page, chip.read(page, native.PAGE)) for page in chip.changed_pages())
    lasting = ending, flash, chip.has_shown_secret, bytes(chip.acl), chip.vtor
    return (
        (*lasting, tuple(chip.cpu.r), hash(bytes(chip.ram))) if ending is Ending.LEFT else lasting
    )


def test_a_skip_is_a_nop_also_in_it_blocks(bench):
    boot = bench("default", "genuine/later-boot")
    code, flash = boot.target.code, boot.scenario.flash
    executions = collections.Counter()
    for site in boot.survey.sites:
        executions[site.pc] += site.count
    once = [site for site in boot.survey.sites if executions[site.pc] == 1]
    addresses = sorted(code.text)
    in_it_blocks = {
        inside
        for i, pc in enumerate(addresses)
        if code.text[pc].startswith("it")
        for inside in addresses[i : i + len(code.text[pc].split()[0])]
    }
    conditional = [site for site in once if site.pc in in_it_blocks]
    sites = {site.first: site for site in (*conditional, *random.Random(0).sample(once, 40))}
    pcs = {boot.survey.step(site, 0): site.pc for site in sites.values()}
    limit = boot.survey.chip.work + SPARE_WORK
    skipped = boot.run([Fault(step) for step in pcs], judge=all_that_counts, shortcuts=False)
    compared = set()
    for fault, _, result, _ in skipped:
        pc = pcs[fault.step]
        with_nop = put(flash, pc, NOPS[4 if flash[pc + 1] >= 0xE8 else 2])
        patched = native.Survey(boot.target.setup(with_nop, work_limit=limit))
        if sum(site.count for site in patched.sites if site.pc == pc) == 1:
            assert all_that_counts(patched.chip) == result, code.describe(pc)
            compared.add(pc)
    assert len(compared) >= 30
    assert len(compared & in_it_blocks) >= 4


@pytest.mark.parametrize(
    ("build", "scenario", "count"),
    [
        ("unhardened", "rollback/with-proof", 500),
        ("default", "lattice/no-ct1", 300),
        ("double-check", "genuine/later-boot", 1000),
        ("double-check", "genuine/update", 150),
    ],
)
def test_the_shortcuts_change_nothing(bench, build, scenario, count):
    boot = bench(build, scenario)
    faults = random.Random(0).sample(boot.plan.skips(), count)
    faults += boot.plan.flips(count // 10) + boot.plan.near_skips(count // 10)
    plain = boot.run(faults, judge=all_that_counts, shortcuts=False)
    assert boot.run(faults, judge=all_that_counts) == plain
    assert len({run.outcome for run in plain}) >= 3, "the runs end in several ways"


def test_a_flip_and_a_second_skip_land_where_they_should(bench):
    boot = bench("default", "genuine/later-boot")
    last = boot.survey.step_count - 1
    faults = [Fault(last - 3, Kind.NEAR, 2), Fault(last, Kind.FLIP, 32 * 5 + 7)]
    (_, second_pc, _, _), (_, _, flipped, _) = boot.run(faults, judge=lambda chip: chip.cpu.r[5])
    assert flipped == boot.survey.chip.cpu.r[5] ^ 0x80
    assert second_pc == boot.survey.pc(last - 1)


def test_a_run_can_begin_just_before_a_conditional_load_or_store(bench):
    """Such an access is the first to its page, which takes another path through Unicorn."""
    boot = bench("default", "genuine/first-boot")
    code, survey = boot.target.code, boot.survey
    conditional = re.compile(r"(ld|st)r[bhd]?(eq|ne|cs|cc|hi|ls|ge|lt|gt|le)\b")
    steps = {s.pc: survey.step(s, 0) for s in survey.sites if conditional.match(code.text[s.pc])}
    faults = [Fault(step - 1, Kind.NONE) for step in steps.values()]
    results = {run.outcome for run in boot.run(faults, judge=all_that_counts, shortcuts=False)}
    assert results == {all_that_counts(survey.chip)}
