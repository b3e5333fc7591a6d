"""Prints the devicetree as JSON. Zephyr's Python runs this, as only it can load edt.pickle."""

import json
import pickle
import sys
from pathlib import Path
from typing import Any


def describe(node: Any) -> dict[str, Any]:
    values = {name: each.val for name, each in node.props.items()}
    return {
        "path": node.path,
        "labels": node.labels,
        "compatible": node.compats,
        "address": node.regs[0].addr if node.regs else None,
        "enabled": node.status == "okay",
        "reg": values.get("reg", []),
        "numbers": {name: value for name, value in values.items() if type(value) is int},
    }


if __name__ == "__main__":
    zephyr, pickled = map(Path, sys.argv[1:])
    sys.path.insert(0, str(zephyr / "scripts/dts/python-devicetree/src"))
    tree = pickle.loads(pickled.read_bytes())
    chosen = {name: node.path for name, node in tree.chosen_nodes.items()}
    print(json.dumps({"chosen": chosen, "nodes": [describe(node) for node in tree.nodes]}))
