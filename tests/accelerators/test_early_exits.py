"""The checks that stop a faulty device at once, where a later one would catch it too."""

import pytest

from tests.accelerators.test_boot_on_mocks import AGAIN, BY_SIGNATURE, MU, with_device
from tests.accelerators.test_faulty_devices import genuine, run
from tests.support.accelerator.mocks import KINDS, Fault, Health

__all__ = ["run", "with_device"]


@pytest.mark.parametrize(
    ("name", "answer"),
    [("rows", 2), ("shake", 10), ("shake", 4)],
    ids=["row out of range", "no matrix entry", "no challenge"],
)
def test_an_impossible_answer_is_the_devices_last(run, name, answer):
    [[result]] = run(KINDS[name], (KINDS[name].settings(Fault.ONES, answer, 1), genuine()))
    assert result == (True, Health.WRONG, 0, answer + 1)


@pytest.mark.parametrize(
    "fault",
    [Fault.ONES, Fault.ZEROS, Fault.UNWRITTEN, Fault.PREVIOUS],
    ids=["out of range", "zeros", "unwritten", "repeated"],
)
# After the rows come the closing test and, unless it is `lapses_0`, the row worked out again.
@pytest.mark.parametrize(("build", "spared"), [("queue", 2), ("lapses_0", 1), ("lapses_1", 2)])
def test_a_queued_row_that_cannot_be_right_is_not_hashed(run, monkeypatch, build, spared, fault):
    """The second of two verifications, so that the first has left the right row in its place."""
    monkeypatch.setenv("PQB_LAPSE", "leftovers 1")
    kind = KINDS["product+queue"]._replace(build=build)
    [[first]] = run(kind, (kind.settings(), genuine()))
    spoilt = kind.settings(fault, first.answers + 4, 1)
    [[_, second]] = run(kind, (spoilt, genuine(), genuine()))
    assert second == (True, Health.WRONG, 1, 2 * first.answers - spared), "nothing follows the rows"


def test_a_mu_counts_only_if_the_test_after_it_passes(with_device, vendor):
    device = with_device(KINDS["shake"], vendor.sign("1.0.0"), Fault.ONE_BIT, MU + 1, 1)
    failed = "mock failed its known-answer test; using software"
    assert device.boot().lines == [failed, AGAIN, BY_SIGNATURE]
