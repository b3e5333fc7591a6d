"""The manual keeps up with the code: its messages, its functions and its links."""

import re
import subprocess

import pytest

from tests.support.c_source import code_of
from tests.support.host import ROOT

DOCS = ROOT / "docs"
PAGES = sorted([*DOCS.rglob("*.md"), *ROOT.glob("*.md")])
PUBLIC_HEADERS = (
    *(f"bootloader/include/pqb/{name}.h" for name in ("app", "boot", "port", "smp", "status")),
    *(f"verifier/include/pqb/{name}.h" for name in ("accelerator", "mldsa", "shake")),
    *(f"bootloader/adapters/include/pqb/{name}.h" for name in ("mcuboot", "psa")),
    "bootloader/app/include/psa/update.h",
)

LOG_CALL = re.compile(r"\b(?:pqb_log|pqb_log_routine|BOOT_LOG_\w+)\([^;]*;")
NOT_FOR_USERS = re.compile(
    r"^#\s*(?:error|include).*|\b(?:_Static_assert|BUILD_ASSERT|__asm__)[^;]*;", re.M
)
CRYPTOGRAPHIC_LABEL = re.compile(r"pqboot [a-z ]+ v\d")


def literals(source, code, start, end):
    runs = re.compile(r"(?<!\w)_+(?!\w)").finditer(code, start, end)
    return [source[run.start() + 1 : run.end() - 1] for run in runs if source[run.start()] == '"']


def without(pattern, code):
    return pattern.sub(lambda match: " " * len(match[0]), code)


def messages_in(source):
    """Each line that is logged, and any other literal of several words."""
    code = without(NOT_FOR_USERS, code_of(source))
    found = set()
    for call in LOG_CALL.finditer(code):
        line, *choices = literals(source, code, *call.span()) or [""]
        before, _, after = line.rpartition("%s")
        found |= {before + choice + after for choice in choices} or {line}
    others = literals(source, without(LOG_CALL, code), 0, len(code))
    found |= {text for text in others if " " in text and not CRYPTOGRAPHIC_LABEL.match(text)}
    return {text.removeprefix("pqboot: ").replace("%d", "%u") for text in found} - {""}


def messages_of_the_code():
    folders = ROOT / "bootloader", ROOT / "zephyr/bootloader"
    sources = (path.read_text("utf-8") for folder in folders for path in folder.rglob("*.[ch]"))
    return {text.replace("%s", "%u") for source in sources for text in messages_in(source)}


def messages_of_the_page():
    """Those in a table's first column, as format strings in which every value is a %u."""
    page = (DOCS / "reference/messages.md").read_text("utf-8")
    cells = " ".join(re.findall(r"^\| (`.*?) \|", page, re.M))
    cells = re.sub(r"NAME|CAUSE|(?<![A-Z])N(?![A-Z])", "%u", cells)
    return set(re.findall("`(.*?)`", cells))


def test_every_message_is_explained():
    assert messages_of_the_code() - messages_of_the_page() == set()


def test_every_explained_message_exists():
    assert messages_of_the_page() - messages_of_the_code() == {"ok"}  # which is one word


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('pqb_log("stuck");', {"stuck"}),
        (
            'pqb_log("image %u %s", i,\n  up ? "rises" : "falls");',
            {"image %u rises", "image %u falls"},
        ),
        ('BOOT_LOG_ERR("pqboot: slot %d; empty", slot);', {"slot %u; empty"}),
        ('return FAIL(3, "no room"); /* "a comment" */', {"no room"}),
        ('_Static_assert(1, "for the compiler");\n#error "this too"\nput("key");', set()),
    ],
)
def test_each_kind_of_message_is_found(source, expected):
    assert messages_in(source) == expected


def test_each_cause_has_its_number():
    source = (ROOT / "bootloader/core/status.c").read_text("utf-8")
    page = (DOCS / "reference/messages.md").read_text("utf-8")
    causes = re.findall(r'TEXT\(PQB_\w+,[^"]*"(.*?)"', source)
    listed = re.findall(r"^\| `([^`]*)` \| (\d+) \|", page, re.M)
    assert listed == [(cause, str(number)) for number, cause in enumerate(causes)] != []


@pytest.mark.parametrize("header", PUBLIC_HEADERS)
def test_every_public_function_is_described(header):
    code = code_of((ROOT / header).read_text("utf-8"))
    page = (DOCS / "reference/c-interface.md").read_text("utf-8")
    functions = set(re.findall(r"\b((?:pqb|psa_fwu)_\w+)\(", code))
    assert functions
    assert functions - set(re.findall(r"`(\w+)`", page)) == set()


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_paths_lead_somewhere(page):
    for target, anchor in links_of(page):
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), target
    for path in re.findall(r"`((?:boards|bootloader|tests|verifier)/[\w./-]*)`", prose_of(page)):
        assert (ROOT / path).exists()


def test_the_indexes_reach_every_page():
    indexes = DOCS / "README.md", DOCS / "boards/README.md"
    linked = {target for index in indexes for target, _ in links_of(index)}
    assert set(DOCS.glob("*/*.md")) - linked == set()


def test_the_pages_that_the_code_cites_exist():
    command = "git", "grep", "-hoE", r"docs/[a-zA-Z0-9/-]+\.md"
    cited = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert {path for path in cited.split() if not (ROOT / path).exists()} == set()
