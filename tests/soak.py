"""`make soak`: the long campaigns. Fails if one finds a fault, or falls short of its size."""

import argparse
import importlib
import json
import sys
import time

from tests.support import report
from tests.support.host import BUILD_DIR, ROOT

# The part FOLDER is the module tests.FOLDER.soak, and FOLDER-VARIANT is soak_VARIANT there.
# Each has its figures on one page of docs/.
PARTS = {
    "boot": "security/power-cuts.md",
    "model": "security/power-cuts.md",
    "stages": "design/self-update.md",
    "glitch": "security/glitches.md",
    "glitch-xip": "security/glitches.md",
    "glitch-stages": "design/self-update.md",
    "fuzz": "security/fuzzing.md",
    "properties": "security/fuzzing.md",
    "analysis": "security/static-analysis.md",
    "coverage": "security/coverage.md",
    "mutation": "security/coverage.md",
}
FORMER_NAMES = {"proofs": "analysis"}


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    parser.add_argument(
        "--only",
        action="append",
        type=lambda name: FORMER_NAMES.get(name, name),
        choices=PARTS,
        help="just these campaigns",
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--docs", action="store_true", help="update their tables in docs/")
    arguments = parser.parse_args()
    arguments.only = arguments.only or list(PARTS)
    return arguments


def main():
    arguments = parse_arguments()
    out = BUILD_DIR / "soak"
    results = out / "results.json"
    results.unlink(missing_ok=True)

    figures = []
    for part in arguments.only:
        print(f"running: {part}", flush=True)
        started = time.monotonic()
        (out / part).mkdir(parents=True, exist_ok=True)
        folder, *variant = part.split("-")
        campaign = importlib.import_module("_".join([f"tests.{folder}.soak", *variant]))
        figures += campaign.measure(out / part, arguments.seed)
        # After each part, so that an interrupted soak leaves what it has found.
        results.write_text(json.dumps({f.name: f.value for f in figures}, indent=2) + "\n")
        print(f"{part} took {(time.monotonic() - started) / 60:.1f} minutes", flush=True)

    print(report.terminal_table(figures, with_profiles=False))
    print(f"\nResults: {results}")
    if arguments.docs:
        for name in {PARTS[part] for part in arguments.only}:
            are_all = all(part in arguments.only for part in PARTS if PARTS[part] == name)
            report.update_page(ROOT / "docs" / name, figures, are_all=are_all)
    if missed := [figure.name for figure in figures if figure.missed]:
        sys.exit(f"missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
