"""What Zephyr has worked out for a build: its Kconfig values and its devicetree."""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from pqboot.config.geometry import Area
from pqboot.errors import PqbootError


@dataclass(frozen=True)
class Kconfig:
    """By name, without CONFIG_. What is not set is off, zero or empty."""

    values: dict[str, str]

    @classmethod
    def read(cls, path: Path) -> "Kconfig":
        text = path.read_text(encoding="utf-8")
        return cls(dict(re.findall(r"^CONFIG_(\w+)=(.*)$", text, re.MULTILINE)))

    def has(self, *names: str) -> bool:
        """Any of them."""
        return any(self.values.get(name) == "y" for name in names)

    def number(self, name: str) -> int:
        return int(self.values.get(name, "0"), 0)

    def text(self, name: str) -> str:
        return re.sub(r"\\(.)", r"\1", self.values.get(name, '""')[1:-1])


@dataclass(frozen=True)
class Node:
    path: str
    labels: list[str] = field(default_factory=list)
    compatible: list[str] = field(default_factory=list)
    address: int | None = None  # as the CPU sees it
    reg: list[int] = field(default_factory=list)  # as written
    numbers: dict[str, int] = field(default_factory=dict)
    enabled: bool = True

    @property
    def name(self) -> str:
        return self.labels[0] if self.labels else self.path

    @property
    def parent_path(self) -> str:
        return self.path.rpartition("/")[0] or "/"

    def holds(self, other: "Node") -> bool:
        return other.path.startswith(f"{self.path}/")

    @property
    def area(self) -> Area:
        if self.address is None or not self.reg:
            raise PqbootError(f"the devicetree's {self.name} has no reg")
        return Area(self.address, self.reg[-1])


@dataclass(frozen=True)
class Devicetree:
    """As describe.py writes it."""

    nodes: dict[str, Node]
    chosen_paths: dict[str, str]

    @classmethod
    def read(cls, path: Path) -> "Devicetree":
        tree = json.loads(path.read_text(encoding="utf-8"))
        return cls({node["path"]: Node(**node) for node in tree["nodes"]}, tree["chosen"])

    def as_linked(self, config: Kconfig) -> "Devicetree":
        """Zephyr's linker goes by Kconfig, in which some boards move the flash or the RAM."""
        nodes = dict(self.nodes)
        for kind in ("flash", "sram"):
            if (name := f"{kind.upper()}_BASE_ADDRESS") in config.values:
                node = self.chosen(f"zephyr,{kind}")
                nodes[node.path] = replace(node, address=config.number(name))
        return replace(self, nodes=nodes)

    def chosen(self, name: str) -> Node:
        if name not in self.chosen_paths:
            raise PqbootError(f"the devicetree chooses no {name}")
        return self.nodes[self.chosen_paths[name]]

    def labelled(self, label: str) -> Node | None:
        return next((node for node in self.nodes.values() if label in node.labels), None)

    def parent(self, node: Node) -> Node:
        return self.nodes[node.parent_path]

    def partitions(self, flash: Node) -> dict[str, Area]:
        """By path. One may be in a group, or inside another, from whose start it counts."""
        nodes = [node for node in self.nodes.values() if node.reg and flash.holds(node)]
        return {
            node.path: Area(
                flash.area.start + node.reg[0] + sum(up.reg[0] for up in nodes if up.holds(node)),
                node.reg[1],
            )
            for node in nodes
            if node.enabled
        }
