"""A Zephyr board as a board.toml and a layout.toml, so that every command takes its build."""

import itertools
import json

from pqboot.config import board as board_file
from pqboot.config import layout as layout_file
from pqboot.config.geometry import Area
from pqboot.config.tables import Table
from pqboot.errors import PqbootError
from pqboot.zephyr import flash
from pqboot.zephyr.inputs import Devicetree, Kconfig
from pqboot.zephyr.locks import Lock

_CORE_VECTORS = 16
_LEAST_VECTOR_ALIGN = 128
_LEAST_HEADER_SIZE = 0x200  # Zephyr's ROM_START_OFFSET


def board_table(tree: Devicetree, config: Kconfig, lock: Lock) -> Table:
    _check_cpu(config)
    ram = tree.chosen("zephyr,sram").area
    flash_keys = flash.board_keys(tree, config, lock.has_own_flash_driver)
    return {
        "format": board_file.FORMAT,
        "description": f"Zephyr's {config.text('BOARD')}",
        "toolchain": "zephyr",
        "cpu": config.text("ARCH"),
        "kernels": _kernels(config),
        "has_small_cache": True,  # for the shorter Keccak, as Zephyr's drivers need the room
        "ram": {"start": ram.start, "size": ram.size},
        "vector_align": _vector_align(config),
        "max_boot_size": flash_keys["flash"]["size"],
        "samples": ["app"],
        "outputs": [],
        "protects_slot": False,
        "watchdog_ms": {"shortest": 1, "longest": 0xFFFF_FFFF},  # only its driver knows
        **flash_keys,
        **lock.board_keys,
    }


def _check_cpu(config: Kconfig) -> None:
    if not config.has("CPU_CORTEX_M", "RISCV") or config.has("64BIT", "RISCV_ISA_RV32E"):
        raise PqbootError("pqboot starts applications only on Cortex-M and on RV32I")
    if config.has("CPU_CORTEX_M") and not config.has("CPU_CORTEX_M_HAS_VTOR"):
        raise PqbootError("this CPU has no VTOR, so an application would get no interrupts")
    if config.has("TRUSTED_EXECUTION_NONSECURE"):
        raise PqbootError("a bootloader starts in the secure world; build for the board without ns")
    if not config.has("XIP") or config.number("FLASH_LOAD_OFFSET"):
        raise PqbootError(
            "pqboot runs in place from the start of the flash; "
            "it needs CONFIG_XIP=y and CONFIG_FLASH_LOAD_OFFSET=0"
        )


def _kernels(config: Kconfig) -> str:
    if config.has("CPU_CORTEX_M4", "CPU_CORTEX_M7", "ARMV8_M_DSP"):
        return "armv7em"
    if config.has("CPU_CORTEX_M0PLUS"):
        return "armv6m"
    return "rv32" if config.has("RISCV_ISA_EXT_M") else "c"


def _vector_align(config: Kconfig) -> int:
    if config.has("RISCV"):
        return 4
    table_size = 4 * (_CORE_VECTORS + config.number("NUM_IRQS"))
    return max(_LEAST_VECTOR_ALIGN, 1 << (table_size - 1).bit_length())


def layout_table(tree: Devicetree, config: Kconfig) -> Table:
    boot, *areas = (
        {"start": area.start, "size": area.size}
        for area in partitions(tree, config.number("PQBOOT_IMAGES")).values()
    )
    usual_header_size = max(_LEAST_HEADER_SIZE, _vector_align(config))
    return {
        "format": layout_file.FORMAT,
        "header_size": config.number("PQBOOT_HEADER_SIZE") or usual_header_size,
        "boot": boot,
        "image": [
            {"primary": primary, "secondary": secondary}
            for primary, secondary in zip(areas[::2], areas[1::2], strict=True)
        ],
    }


def partitions(tree: Devicetree, images: int) -> dict[str, Area]:
    """By label: the boot partition, and then each image's two slots."""
    labels = ["boot_partition", *(f"slot{n}_partition" for n in range(2 * images))]
    memory = tree.chosen("zephyr,flash")
    areas = tree.partitions(memory)
    ours = {}
    for label in labels:
        node = tree.labelled(label)
        if node is None:
            raise PqbootError(f"the devicetree has no {label}; add it in an overlay")
        if node.path not in areas:
            raise PqbootError(
                f"{label} is not a partition of {memory.name}, the only flash that pqboot "
                "serves under Zephyr; move it there in an overlay"
            )
        ours[label] = node
    # The application would write over the store or an image, or a swap over its data.
    for (label, node), (path, area) in itertools.product(ours.items(), areas.items()):
        other, own = tree.nodes[path], areas[node.path]
        is_kin = other.holds(node) or (node.holds(other) and label != "boot_partition")
        if other != node and not is_kin and own.overlaps(area):
            raise PqbootError(
                f"{label} ({own}) overlaps {other.name} ({area}); move one in an overlay"
            )
    return {label: areas[node.path] for label, node in ours.items()}


def as_toml(table: Table) -> str:
    return "".join(f"{key} = {_toml_value(value)}\n" for key, value in table.items())


def _toml_value(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_toml_value(each)}' for key, each in value.items())} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml_value, value))}]"
    return hex(value) if type(value) is int else json.dumps(value)
