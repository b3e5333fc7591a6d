"""The lists in checks/: each security check, the edit that removes it, and who should notice."""

import tomllib
from pathlib import Path

from tests.support.removal import Removal, removal_of

CHECKS = Path(__file__).parent / "checks"


def _tables() -> list[tuple[str, str, dict]]:
    return [
        (file, name, table)
        for path in sorted(CHECKS.glob("*.toml"))
        for file, tables in tomllib.loads(path.read_text()).items()
        for name, table in tables.items()
    ]


def load_removals() -> list[Removal]:
    return [removal_of(file, name, table) for file, name, table in _tables() if name != "exempt"]


def load_exemptions() -> set[tuple[str, str]]:
    """The files and functions that have a refusal with no removal. The lists say why."""
    return {(file, key) for file, name, table in _tables() if name == "exempt" for key in table}
