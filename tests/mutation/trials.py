"""A pytest plugin that tries removals in the tree that it runs in, which campaign.py has copied.

The tests are collected once. Each run of some of them is a fork, so it shares no fixture or program
with another.
"""

import contextlib
import dataclasses
import json
import os
import pickle
import resource
import signal
from pathlib import Path

import pytest

from tests.support import host
from tests.support.host_only import needs_an_emulator
from tests.support.removal import ListError, Removal

# For each process. A program that has lost the bound of a loop is killed, and its test fails.
CPU_SECONDS = 20
WALL_SECONDS = 900


@dataclasses.dataclass
class Run:
    ending: str  # passed, failed or error
    count: int = 0  # of the tests that began
    detail: str = ""


class Watcher:
    """Only a failure in a test's own body counts, and only if its program could be built."""

    def __init__(self) -> None:
        self.run = Run("passed")

    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        if call.excinfo and self.run.ending == "passed":
            excused = call.excinfo.errisinstance((host.BuildError, pytest.skip.Exception))
            self.run.ending = "failed" if call.when == "call" and not excused else "error"
            message = call.excinfo.exconly()
            if self.run.ending == "failed":
                message = " ".join(message.replace("=" * 5, "").split())[:200]
            self.run.detail = f"{item.nodeid} ({call.when}): {message}"


def _run_here(config: pytest.Config, items: list[pytest.Function]) -> Run:
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.alarm(WALL_SECONDS)
    watcher = Watcher()
    config.pluginmanager.register(watcher)
    for item, following in zip(items, [*items[1:], None], strict=True):
        watcher.run.count += 1
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        if watcher.run.ending != "passed":
            break
    return watcher.run


def run_until_failure(config: pytest.Config, items: list[pytest.Function]) -> Run:
    answer = host.BUILD_DIR / "run.pickle"
    answer.unlink(missing_ok=True)
    if (child := os.fork()) == 0:
        try:
            os.setpgid(0, 0)
            answer.write_bytes(pickle.dumps(_run_here(config, items)))
        finally:
            os._exit(0)
    try:
        os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)  # with any program that a fixture left running
        os.waitpid(child, 0)
    if not answer.exists():
        return Run("error", detail="the tests themselves crashed or ran out of time")
    return pickle.loads(answer.read_bytes())


def select(session: pytest.Session, removal: Removal) -> list[pytest.Function]:
    """A name in brackets takes the cases whose id holds that text."""
    chosen = []
    for test in removal.tests:
        function, _, case = test.removesuffix("]").partition("[")
        items = [
            item
            for item in session.items
            if item.nodeid.partition("[")[0] == f"tests/{function}"
            and case in item.nodeid.partition("[")[2]
            and not needs_an_emulator(item)
        ]
        if not items:
            raise ListError(f"there is no host test {test}")
        chosen += [item for item in items if item not in chosen]
    return chosen


def try_removal(session: pytest.Session, removal: Removal) -> Run:
    path = host.ROOT / removal.file
    original = path.read_text()
    try:
        items = select(session, removal)
        path.write_text(removal.applied_to(original))
    except ListError as error:
        return Run("error", detail=str(error))
    try:
        return run_until_failure(session.config, items)
    finally:
        path.write_text(original)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--removals", type=Path, help="a pickled list; the answers go beside it")


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool:
    if session.testsfailed:
        raise session.Interrupted("the tests cannot be collected")
    request = session.config.getoption("removals")
    removals = pickle.loads(request.read_bytes())
    host.configure()
    host.configure = lambda: None  # once is enough for all the forks

    runs = []
    for removal in removals:
        runs.append(try_removal(session, removal))
        print(f"\n{runs[-1].ending}: {removal}\n    {runs[-1].detail}", flush=True)

    # The control: with the check in its place, the very same tests must pass.
    controls: dict[tuple[pytest.Function, ...], Run] = {}
    for removal, run in zip(removals, runs, strict=True):
        if run.ending == "failed":
            items = tuple(select(session, removal)[: run.count])
            if items not in controls:
                controls[items] = run_until_failure(session.config, list(items))
            if controls[items].ending != "passed":
                run.ending, run.detail = "error", f"without the edit: {controls[items].detail}"

    request.with_suffix(".json").write_text(json.dumps([[run.ending, run.detail] for run in runs]))
    return True
