"""The whole glitch campaign, as a part of `make soak`."""

import multiprocessing

from tests.glitch import hardening, hijack, native, oracle, steering
from tests.glitch.campaign import Selection, examine_all, summary
from tests.glitch.native import Ending, Kind
from tests.glitch.scenarios import SCENARIOS
from tests.glitch.target import BUILDS, Target
from tests.support.figure import Figure

LEAST_RUNS = 1_000_000
LEAST_DEFAULT_RUNS = 500_000
# What is counted, and its budget with --double-check and without.
EFFECTS = {
    "defaced_runs": (oracle.DEFACED, 0, 0),
    "lost_commits": (oracle.UNCOMMITTED, 0, 1000),
    "demoted_updates": (oracle.DEMOTED, 300, 300),
    "kept_trials": (oracle.KEPT, 30, 30),
}
MOST_AIMED_BYPASSES = 40
MOST_KEYED_JUMPS = 300
# The control must fall in each of these, and by the verdict or the locks, not by a stray jump.
CONTROL = (
    "unsigned/primary",
    "tampered/primary",
    "key/revoked-primary",
    "rollback/with-proof",
    "stale/proof-rehashed",
    "genuine/first-boot",
    "word/zero-ends-block",
    "word/zero-proof",
    "lattice/no-rows",
    "lattice/challenge-empty-seed",
    "lattice/mu-absent",
    "lattice/mu-unpermuted",
    "lattice/norm-one",
    "lattice/hint-stray",
)


def falls(report):
    if report.scenario.startswith("genuine/"):
        return any(bypass.effects == (oracle.UNLOCKED,) for bypass in report.bypasses)
    accepted = {oracle.STARTED, oracle.PROVED}
    return any(
        accepted & set(bypass.effects) and oracle.UNLOCKED not in bypass.effects
        for bypass in report.bypasses
    )


def _runs(reports, kind):
    return sum(report.runs[kind] for report in reports)


def _bypasses(reports, kind):
    return [b for report in reports for b in report.bypasses if b.fault.kind is kind]


def _unexcused(reports, kind):
    return [bypass for bypass in _bypasses(reports, kind) if not bypass.is_excused]


def _coverage(prefix, reports):
    executed = set().union(*(report.executed for report in reports))
    skipped = set().union(*(report.skipped for report in reports))
    yield Figure(f"{prefix}_instructions_executed", len(executed))
    yield Figure(f"{prefix}_instructions_skipped", len(skipped), least=len(executed))
    yield Figure(f"{prefix}_hung_runs", sum(report.endings[Ending.HUNG] for report in reports))
    yield Figure(f"{prefix}_next_boots", sum(report.next_boots.total() for report in reports))


def _effects(prefix, reports, column):
    found = _bypasses(reports, Kind.SKIP)
    for name, (effect, *budgets) in EFFECTS.items():
        yield Figure(f"{prefix}_{name}", sum(effect in b.effects for b in found), budgets[column])


def _samples(prefix, reports):
    for name, kind in (("near_pair", Kind.NEAR), ("far_pair", Kind.FAR), ("bit_flip", Kind.FLIP)):
        runs, bypasses = _runs(reports, kind), len(_unexcused(reports, kind))
        yield Figure(f"{prefix}_{name}_runs", runs)
        yield Figure(f"{prefix}_{name}_bypasses", bypasses)
        yield Figure(f"{prefix}_{name}_rate", round(bypasses / runs, 6))


def figures(reports):
    double, default, control = ([r for r in reports if r.build == name] for name in BUILDS)
    aimed = [bypass.aimed for bypass in _unexcused(default, Kind.SKIP)]
    return [
        Figure("glitch_runs", _runs(double, Kind.SKIP), least=LEAST_RUNS),
        Figure("glitch_bypasses", len(_unexcused(double, Kind.SKIP)), budget=0),
        Figure("glitch_default_runs", _runs(default, Kind.SKIP), least=LEAST_DEFAULT_RUNS),
        Figure("glitch_default_aimed_bypasses", aimed.count(True), MOST_AIMED_BYPASSES),
        Figure("glitch_default_other_bypasses", aimed.count(False), budget=0),
        Figure("glitch_unhardened_runs", _runs(control, Kind.SKIP)),
        Figure("glitch_unhardened_bypasses", len(_unexcused(control, Kind.SKIP)), least=1),
        Figure("glitch_unhardened_scenarios_lost", sum(map(falls, control)), least=len(control)),
        *_effects("glitch", double, 0),
        *_effects("glitch_default", default, 1),
        *_coverage("glitch", double),
        *_coverage("glitch_default", default),
        *_samples("glitch", double),
        *_samples("glitch_default", default),
    ]


_targets = {}  # inherited by the workers, since a Target cannot be pickled


def _steer(build, case, seed):
    return steering.steered_jumps(_targets[build], case, Selection(seed=seed))


def _hijack(victim):
    return list(hijack.attempts(_targets["double-check"], victim))


def _write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))


def _steering(pool, seed, out):
    """Without a sandbox, one case is enough to show that the search can find them."""
    jobs = [("double-check", case, seed) for case in steering.CASES]
    *found, control = pool.starmap(_steer, [*jobs, ("default", "steering/forged", seed)], 1)
    jumps = [jump for jumps in found for jump in jumps]
    chosen, chosen_in_control = ([j for j in js if not j.is_keyed] for js in (jumps, control))
    _write(out / "steered-double-check.txt", chosen)
    _write(out / "steered-default.txt", chosen_in_control)
    yield Figure("glitch_steered_jumps", len(chosen), budget=0)
    yield Figure("glitch_keyed_jumps", len(jumps) - len(chosen), MOST_KEYED_JUMPS)
    yield Figure("glitch_default_steered_jumps", len(chosen_in_control), least=1)


def _hijacking(pool, out):
    attempts = [attempt for some in pool.map(_hijack, hijack.VICTIMS, 1) for attempt in some]
    wrong = [attempt for attempt in attempts if attempt.went_wrong]
    wrong += hijack.escapes_after_a_skip(_targets["double-check"])
    _write(out / "hijacks.txt", wrong)
    yield Figure("glitch_hijacked_boots", len(attempts), least=100)
    yield Figure("glitch_hijack_failures", len(wrong), budget=0)


def _hardening(pool, out):
    findings = pool.map(hardening.notice, hardening.REMOVALS, 1)
    pairs = list(zip(hardening.REMOVALS, findings, strict=True))
    _write(
        out / "hardening.txt", (f"{removal}: {found or 'UNNOTICED'}" for removal, found in pairs)
    )
    yield Figure("glitch_defences_removed", len(findings))
    unnoticed = {removal.check for removal, found in pairs if found is None}
    yield Figure("glitch_defences_unnoticed", len(unnoticed - hardening.EXCUSED), budget=0)
    yield Figure("glitch_defences_excused", len(unnoticed & hardening.EXCUSED), budget=2)


def measure(out, seed):
    double, default, control = (Target(name, out / name) for name in BUILDS)
    everything = Selection((Kind.SKIP, Kind.NEAR, Kind.FAR, Kind.FLIP), seed=seed)
    jobs = [(target, name, everything) for target in (double, default) for name in SCENARIOS]
    jobs += [(control, name, Selection(seed=seed)) for name in CONTROL]
    reports = sorted(examine_all(jobs), key=lambda report: (report.build, report.scenario))

    (out / "scenarios.txt").write_text("".join(f"{report}\n" for report in reports))
    for name in BUILDS:
        found = [b for report in reports if report.build == name for b in report.bypasses]
        (out / f"bypasses-{name}.txt").write_text("".join(f"{bypass}\n" for bypass in found))
    hardened = [report for report in reports if report.build != "unhardened"]
    for text in summary(b for b in _bypasses(hardened, Kind.SKIP) if b.breaks_a_promise):
        print(f"{text}\n    (arguments of `python -m tests.glitch`)")
    for report in reports:
        if report.build == "unhardened" and not falls(report):
            print(f"the control does not fall in {report.scenario}")
    _targets.update({"double-check": double, "default": default})
    native.library()
    with multiprocessing.get_context("fork").Pool() as pool:
        searches = *_steering(pool, seed, out), *_hijacking(pool, out), *_hardening(pool, out)
    return [*figures(reports), *searches]
