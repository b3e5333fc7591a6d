"""An edit that takes one check out of a source file, as a table of TOML describes it."""

import re
from dataclasses import dataclass

# What each kind of edit puts in its snippet's place. A condition keeps its side effects.
EDITS = {"never": "(({}) && 0)", "always": "(({}) || 1)", "drop": "", "replace": None}


class ListError(Exception):
    pass


def _pattern(snippet: str) -> re.Pattern[str]:
    """White space is free, so that formatting breaks no entry."""
    return re.compile(r"\s*".join(map(re.escape, re.findall(r"\w+|\S", snippet))))


@dataclass(frozen=True)
class Removal:
    file: str
    check: str
    snippet: str
    replacement: str
    tests: tuple[str, ...]
    after: str = ""  # the snippet is then the first one after this

    def __str__(self) -> str:
        return f"{self.file}: {self.check}"

    def span(self, source: str) -> tuple[int, int]:
        landmark = self.after or self.snippet
        found = list(_pattern(landmark).finditer(source))
        if len(found) != 1:
            raise ListError(f"{self}: '{landmark}' occurs {len(found)} times, not once")
        match = _pattern(self.snippet).search(source, found[0].end() if self.after else 0)
        if match is None:
            raise ListError(f"{self}: no '{self.snippet}' follows '{self.after}'")
        return match.span()

    def applied_to(self, source: str) -> str:
        start, end = self.span(source)
        return source[:start] + self.replacement + source[end:]


def removal_of(file: str, check: str, entry: dict) -> Removal:
    kinds = [kind for kind in EDITS if kind in entry]
    wanted = {*kinds, "tests", *(["with"] if kinds == ["replace"] else [])}
    if len(kinds) != 1 or set(entry) - {"after"} != wanted or not entry["tests"]:
        raise ListError(f"{file}: {check}: needs `tests`, and one of {', '.join(EDITS)} (`with`)")
    snippet, template = entry[kinds[0]], EDITS[kinds[0]]
    replacement = entry["with"] if template is None else template.format(snippet)
    return Removal(file, check, snippet, replacement, tuple(entry["tests"]), entry.get("after", ""))
