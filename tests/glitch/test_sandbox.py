"""Hijacked passes, steered jumps, and the defences without which the campaign finds them."""

import pytest

from tests.glitch import hardening, hijack, steering
from tests.glitch.campaign import Selection
from tests.support.host import ROOT


@pytest.mark.parametrize("victim", ["tampered/update-rehashed", "word/faulted-proof-first-boot"])
def test_other_code_in_either_pass_gains_nothing(target, victim):
    passes = (4, 8) if "update" in victim else (1, 2)
    attempts = list(hijack.attempts(target("double-check"), victim, passes=passes))
    assert {attempt.name for attempt in attempts} == {*hijack.LIES, *hijack.ESCAPES}
    assert [attempt for attempt in attempts if attempt.went_wrong] == []


@pytest.mark.parametrize(
    ("build", "case", "function", "is_steered"),
    [
        ("default", "steering/forged", "feed", True),
        ("default", "steering/too-large-update", "pqb_log_verdict", True),
        ("double-check", "steering/too-large-update", "pqb_log_verdict", False),
        ("double-check", "steering/forged", "pqb_poly1305_update", False),
    ],
)
def test_an_image_steers_a_return_only_without_the_sandbox(
    target, build, case, function, is_steered
):
    frames = target(build).code.text
    changes_sp = {
        pc for pc, text in frames.items() if "sp" in text or text.startswith(("push", "pop"))
    }
    jumps = steering.steered_jumps(
        target(build), case, Selection(function=function, addresses=changes_sp)
    )
    chosen = {jump.target | 1 for jump in jumps if not jump.is_keyed}
    assert 0x77777777 in chosen if is_steered else chosen == set()


def test_every_defence_is_still_where_its_entry_says():
    for removal in hardening.REMOVALS:
        source = (ROOT / removal.file).read_text()
        assert removal.applied_to(source) != source


@pytest.mark.parametrize("check", ["there are two passes", "an address of 0 is written twice"])
def test_the_campaign_notices_a_missing_defence(check):
    (removal,) = (one for one in hardening.REMOVALS if one.check == check)
    assert hardening.notice(removal)


def test_a_watchpoint_that_outlasts_the_reset_is_cleared(bench):
    chip = bench("default", "genuine/later-boot").survey.chip
    assert (chip.demcr, chip.watchpoints, chip.has_shown_secret) == (0, 0, 0)
