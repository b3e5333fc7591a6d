"""A seeded slice of the campaign, and its command."""

import pytest

from tests.glitch import tally
from tests.glitch.__main__ import main
from tests.glitch.campaign import Selection, examine
from tests.glitch.code import Role
from tests.glitch.scenarios import SCENARIOS
from tests.glitch.xip_scenarios import XIP_SCENARIOS


def slices():
    """Each scenario runs on one of the two builds."""
    return [(("default", "double-check")[i % 2], name) for i, name in enumerate(sorted(SCENARIOS))]


@pytest.mark.parametrize(("build", "scenario"), slices())
def test_a_slice_finds_no_bypass(target, build, scenario):
    report = examine(target(build), scenario, Selection(fraction=0.015))
    assert report.runs.total() > 0
    assert [str(b) for b in report.bypasses if b.breaks_a_promise] == []


def every_skip_in(functions, target, scenario, least_runs=100):
    """A slice would miss the few instructions that matter."""
    frames = target.code.frames.items()
    addresses = {pc for pc, calls in frames if calls and calls[0].function in functions}
    report = examine(target, scenario, Selection(addresses=addresses))
    assert report.runs.total() > least_runs
    return [str(bypass) for bypass in report.bypasses]


def test_no_skip_keeps_out_a_commit_that_a_refusal_makes_due(target):
    aim = {"pqb_boot", "pqb_adopt_image", "is_unasked_trial", "refuse", "record", "commit"}
    assert every_skip_in(aim, target("xip-double-check"), "xip/request-refused-at-first-boot") == []


def test_a_store_that_a_skip_leaves_unread_is_not_erased_as_torn(target):
    aim = {"pqb_boot", "bring_to_rest", "pqb_load_state"}
    assert every_skip_in(aim, target("xip-default"), "xip/request-rolled-back", 20) == []


def test_a_skip_in_examining_a_failed_trial_does_not_confirm_it(target):
    aim = {"pqb_weigh_active", "is_on_trial", "is_marked_ok"}
    assert every_skip_in(aim, target("xip-default"), "xip/genuine-revert", 50) == []


@pytest.mark.parametrize("scenario", sorted(XIP_SCENARIOS))
def test_a_slice_finds_no_bypass_in_direct_xip(target, scenario):
    report = examine(target("xip-double-check"), scenario, Selection(fraction=0.003))
    assert report.runs.total() > 0
    assert [str(b) for b in report.bypasses if b.breaks_a_promise] == []


@pytest.mark.parametrize(
    ("scenario", "function"),
    [
        ("rollback/with-proof", "pqb_trust_check"),
        ("key/revoked-primary", "pqb_trust_check"),
        ("genuine/first-boot", "pqb_port_lock"),
        ("lattice/norm-one", "pqb_signature_well_formed"),
        ("lattice/mu-unpermuted", "finish"),
    ],
)
def test_the_control_falls_where_the_default_build_stands(target, scenario, function):
    selection = Selection(function=function)
    control = examine(target("unhardened"), scenario, selection)
    assert tally.falls(control)
    hardened = examine(target("default"), scenario, selection)
    assert hardened.runs.total() > 0
    assert [str(bypass) for bypass in hardened.bypasses if bypass.breaks_a_promise] == []


def test_only_double_check_stands_against_an_aimed_skip(target):
    selection = Selection(function="pqb_keccak_xor_lanes")
    default = examine(target("default"), "word/zero-ends-block", selection)
    assert {bypass.aimed for bypass in default.bypasses} == {True}
    assert examine(target("double-check"), "word/zero-ends-block", selection).bypasses == []


def test_the_decision_code_and_every_instruction_are_planned(bench):
    boot = bench("double-check", "genuine/later-boot")
    code, survey, planned = boot.target.code, boot.survey, set(boot.plan.steps)
    assert {survey.pc(step) for step in planned} == {site.pc for site in survey.sites}
    for function in ("pqb_trust_check", "pqb_port_lock", "pqb_hand_over", "pqb_proof_holds"):
        sites = [site for site in survey.sites if code.frames[site.pc][0].function == function]
        assert {code.roles[site.pc] for site in sites} == {Role.DECISION}
        assert planned.issuperset(step for site in sites for step in survey.steps(site)[-4:])


def test_the_command_names_a_bypass_and_replays_it(target, capsys):
    target("unhardened")
    where = ["--build", "unhardened", "--scenario", "rollback/with-proof"]
    assert main(["--no-build", *where, "--function", "pqb_trust_check"]) == 1
    lines = capsys.readouterr().out.splitlines()
    first = next(i for i, line in enumerate(lines) if "--replay" in line)
    assert main(["--no-build", *lines[first].split()]) == 1
    replay = capsys.readouterr().out.splitlines()
    assert replay[-first:] == lines[1 : first + 1]
    assert any("pqb_hand_over" in line or "pqb_verify_once" in line for line in replay)
