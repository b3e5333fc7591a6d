"""The lists of checks keep up with the source."""

import pytest

from tests.mutation.refusals import find_refusals
from tests.mutation.removals import load_exemptions, load_removals
from tests.support import host
from tests.support.removal import ListError, Removal

REMOVALS = load_removals()
SOURCES = {
    str(path.relative_to(host.ROOT)): path.read_text()
    for folder in ("bootloader", "verifier")
    for path in (host.ROOT / folder).rglob("*.[ch]")
}


def unlisted_refusals():
    for file, source in SOURCES.items():
        spans = [removal.span(source) for removal in REMOVALS if removal.file == file]
        for refusal in find_refusals(source):
            if not any(map(refusal.is_touched_by, spans)):
                yield file, refusal


def test_every_edit_applies():
    assert [str(r) for r in REMOVALS if r.applied_to(SOURCES[r.file]) == SOURCES[r.file]] == []


def test_every_named_test_exists():
    def exists(test):
        file, _, function = test.partition("[")[0].partition("::")
        path = host.ROOT / "tests" / file
        return path.exists() and f"def {function}(" in path.read_text()

    assert [test for removal in REMOVALS for test in removal.tests if not exists(test)] == []


def test_every_refusal_has_an_edit_or_an_exemption():
    exempt = load_exemptions()
    missing = [
        f"{file}:{refusal.line} {refusal.function}"
        for file, refusal in unlisted_refusals()
        if (file, refusal.function) not in exempt
    ]
    assert missing == []


def test_every_exemption_is_needed():
    needed = {(file, refusal.function) for file, refusal in unlisted_refusals()}
    assert load_exemptions() - needed == set()


@pytest.mark.parametrize("source", ["", "if (a) f(); if (a) g();"])
def test_an_edit_needs_one_place(source):
    with pytest.raises(ListError, match="not once"):
        Removal("file.c", "check", "if (a)", "", ("test",)).span(source)


def test_refusals_are_found_by_their_words():
    source = """int f(int status) {
        if (status == PQB_ERR_HASH) { g(); } /* return false */
        if (PQB_HARDENED && h()) { return PQB_ERR_HASH; }
        if (k()) { return PQB_ERR_HASH; }
    }"""
    assert [(refusal.function, refusal.line) for refusal in find_refusals(source)] == [("f", 4)]
