"""Measures pqboot by the Cortex-M4 cycle model, and fails if a figure exceeds its budget."""

import argparse
import json
import sys

from tests.accelerators import benchmark as accelerators
from tests.bench import (
    adapter,
    boards,
    cache,
    cores,
    identity,
    kem,
    layouts,
    patches,
    plot,
    signer,
    stages,
    verifier,
)
from tests.bench.boot import Boots
from tests.bench.updates import Updates
from tests.rtl import benchmark as fpga
from tests.signing import benchmark as signing
from tests.support import report
from tests.support.host import BUILD_DIR, ROOT

GROUPS = (
    "verifier",
    "signer",
    "identity",
    "cache",
    "cores",
    "proof",
    "boots",
    "sizes",
    "options",
    "scaling",
    "downtime",
    "modes",
    "encryption",
    "patches",
    "adapter",
    "boards",
    "layouts",
    "accelerators",
    "fpga",
    "signing",
    "stages",
)
PERFORMANCE_PAGE = ROOT / "docs/reference/performance.md"
PAGES = (
    PERFORMANCE_PAGE,
    ROOT / "README.md",
    ROOT / "docs/design/signer.md",
    ROOT / "docs/design/self-update.md",
    *sorted(ROOT.glob("docs/guide/*.md")),
)


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("--only", action="append", choices=GROUPS, help="just these figures")
    parser.add_argument("--profile", action="store_true", help="show the cost by function")
    parser.add_argument("--docs", action="store_true", help="update their tables in the manual")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    out = BUILD_DIR / "bench"
    out.mkdir(parents=True, exist_ok=True)
    (out / "results.json").unlink(missing_ok=True)

    figures, boots, updates = [], None, Updates(out)
    for group in arguments.only or GROUPS:
        print(f"measuring: {group}", file=sys.stderr, flush=True)
        if group == "verifier":
            figures += verifier.measure(out, arguments.profile)
        elif group == "signer":
            figures += signer.measure(out, arguments.profile)
        elif group == "identity":
            figures += identity.measure(out)
        elif group == "cache":
            figures += cache.measure(out, arguments.profile)
        elif group == "encryption":
            figures += kem.measure(out, arguments.profile)
        elif group in ("downtime", "modes"):
            figures += getattr(updates, group)()
        elif group == "patches":
            figures += patches.measure(out)
        elif group == "cores":
            figures += cores.measure(out)
        elif group == "boards":
            figures += boards.measure(out)
        elif group == "layouts":
            figures += layouts.measure()
        elif group == "adapter":
            figures += adapter.measure(out)
        elif group == "accelerators":
            figures += accelerators.measure(out)
        elif group == "fpga":
            figures += fpga.measure(out)
        elif group == "stages":
            figures += stages.measure(out)
        elif group == "signing":
            figures += signing.measure()
        else:
            boots = boots or Boots(out)
            figures += getattr(boots, group)()

    results = {figure.name: figure.value for figure in figures}
    (out / "results.json").write_text(json.dumps(results, indent=2) + "\n")
    print(report.terminal_table(figures, arguments.profile))
    print(f"\nCycles are modelled. Results: {out / 'results.json'}")
    if arguments.docs:
        for page in PAGES:
            report.update_page(page, figures, are_all=not arguments.only)
        if not arguments.only:
            PERFORMANCE_PAGE.with_suffix(".svg").write_text(plot.draw(results), "utf-8")
    if missed := [figure.name for figure in figures if figure.missed]:
        sys.exit(f"over budget: {', '.join(missed)}")


if __name__ == "__main__":
    main()
