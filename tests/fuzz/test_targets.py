"""A short seeded run of each target that `make soak` runs long."""

import pytest

from tests.fuzz import build, runner, soak
from tests.fuzz.catalogue import BY_NAME, TARGETS

SEED = 1


@pytest.mark.parametrize("name", BY_NAME)
def test_a_short_run_gets_deep_and_finds_nothing(name, tmp_path):
    target = BY_NAME[name]
    run = runner.fuzz(target, tmp_path, SEED, target.brief_runs)
    assert run.finding is None
    assert run.executions == target.brief_runs
    assert run.milestones >= set(target.milestones)


def test_the_unoptimised_build_links_and_counts_edges(tmp_path):
    target = BY_NAME["store_confidential"]
    build.build(build.COUNTING_TREE)
    runner.fuzz(target, tmp_path, SEED, target.brief_runs)
    reached, present = runner.count_edges(target, tmp_path)
    assert 0 < reached <= present


def test_the_long_runs_add_up():
    assert sum(target.soak_runs for target in TARGETS) >= soak.LEAST_EXECUTIONS
