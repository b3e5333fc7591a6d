"""Which flash pqboot can serve, and its geometry. Zephyr's devicetree tells only part of that."""

from pqboot.config.tables import Table
from pqboot.errors import PqbootError
from pqboot.zephyr.inputs import Devicetree, Kconfig, Node

_KIB = 1024
_LEAST_WRITE_SIZE = 4
_SHARED_TRAILER_SIZE = 0x400

# These are names of controllers, or of series where one controller's name covers unlike flash.
# The vendors' registers for these tell of no ECC error that a read could raise.
_PLAIN = {
    *(f"nordic,nrf{series}-flash-controller" for series in (52, 53, 91)),
    *(f"st,stm32{series}-flash-controller" for series in ("f1", "f2", "f4", "f7", "wb0")),
    *("gd32e10x", "gd32e50x", "gd32f3x0", "gd32f403", "gd32f4xx", "gd32l23x", "gd32vf103"),
    "nxp,kinetis-ftfa",
    "silabs,gecko-flash-controller",
    "silabs,series2-flash-controller",
}
# These have ECC, or may have. Its fault is a bus fault, which CONFIG_PQBOOT_GUARDED_READS catches.
_GUARDED = {"nxp,kinetis-ftfe", "nxp,kinetis-ftfl", "atmel,sam-flash-controller"}
_TORN_WORD = (
    "reading a word that a power cut has torn raises {}, which this build cannot catch, "
    "so one cut during an update could stop every later boot"
)
_ERASED_PAGE = "reading an erased page raises a bus fault, and every boot reads some"
_FAULTS = {
    # Zephyr gives the U0, the WL, and the H5 and U5, the controllers of the G0, the L4 and the L5.
    **{
        f"st,stm32{series}-flash-controller": _TORN_WORD.format("an NMI")
        for series in ("g0", "g4", "l4", "l5", "u3", "wb")
    },
    "st,stm32wba-flash-controller": _TORN_WORD.format("an NMI")
    + "; in the secure world it can, with zephyr/bootloader/overlays/stm32wba52-secure.overlay",
    "st,stm32h7-flash-controller": _TORN_WORD.format("a bus fault"),
    "gd32a50x": _TORN_WORD.format("an ECC error"),
    "nordic,rram-controller": _TORN_WORD.format("an ECC error"),
    "nxp,msf1": _TORN_WORD.format("an ECC error"),
    "nxp,iap-fmc55": _ERASED_PAGE,
    "nxp,iap-fmc553": _ERASED_PAGE,
}
_SAM0_WRITES_PER_ROW, _SAM0_ROW_SIZE = 8, 256
_STM32F1_BANK_SIZE = 512 * _KIB
_UNSTATED_SECTOR_SIZES = {"stm32l0x": 128, "stm32l1x": 256}


def board_keys(tree: Devicetree, config: Kconfig, has_own_driver: bool) -> Table:
    """Those of board.toml that describe the flash."""
    flash = tree.chosen("zephyr,flash")
    if "soc-nv-flash" not in flash.compatible:
        raise PqbootError(
            f"this board's code is in {flash.name}, which is not the chip's own flash "
            "(soc-nv-flash); pqboot cannot write to an external flash while it runs from it"
        )
    controller = tree.parent(flash)
    if not has_own_driver:
        _check_reads(controller, config)
    _check_writes(flash, config)
    if "write-block-size" not in flash.numbers:
        raise PqbootError(f"{flash.name} has no write-block-size; state it in an overlay")
    write_size = max(_LEAST_WRITE_SIZE, flash.numbers["write-block-size"])
    if "atmel,sam0-nvmctrl" in controller.compatible:
        _check_sam0_writes(flash, write_size, config)
    return {
        "flash": {"start": flash.area.start, "size": flash.area.size},
        "write_size": write_size,
        "erased": config.number("PQBOOT_FLASH_ERASED_VALUE"),
        **_sectors(flash, controller, config),
    }


def _check_reads(controller: Node, config: Kconfig) -> None:
    names = {*controller.compatible, config.text("SOC_SERIES")}
    faults = {name: _FAULTS[name] for name in names & _FAULTS.keys()}
    if not config.has("PQBOOT_GUARDED_READS"):
        faults |= dict.fromkeys(names & _GUARDED, _TORN_WORD.format("a bus fault"))
    if faults:
        name = min(faults)
        raise PqbootError(f"cannot serve this flash ({name}) safely: {faults[name]}")
    if not names & (_PLAIN | _GUARDED) and not config.has("PQBOOT_FLASH_READS_NEVER_FAULT"):
        raise PqbootError(
            f"pqboot does not know this flash ({', '.join(controller.compatible) or 'no driver'}); "
            "if the CPU reads it in place, and no read faults even after a power cut during a "
            "write, set CONFIG_PQBOOT_FLASH_READS_NEVER_FAULT=y"
        )


def _check_writes(flash: Node, config: Kconfig) -> None:
    series = config.text("SOC_SERIES")
    if config.has("K6X_HSRUN") or series == "kv5x":
        remedy = "; lower the clock to 120 MHz in an overlay, and set CONFIG_K6X_HSRUN=n"
        raise PqbootError(
            "Zephyr starts this chip in high-speed run mode, in which its flash cannot be written"
            + (remedy if series == "k6x" else "")
        )
    if series == "stm32f1x" and flash.area.size > _STM32F1_BANK_SIZE:
        raise PqbootError(
            "Zephyr's driver writes only the first bank of this flash; "
            f"give {flash.name} a size of {_STM32F1_BANK_SIZE // _KIB} KiB in an overlay"
        )


def _check_sam0_writes(flash: Node, write_size: int, config: Kconfig) -> None:
    if config.has("SOC_FLASH_SAM0_EMULATE_BYTE_PAGES"):
        raise PqbootError(
            "with CONFIG_SOC_FLASH_SAM0_EMULATE_BYTE_PAGES each write erases its neighbours, "
            "which a power cut would lose; turn it off"
        )
    least = _SAM0_ROW_SIZE // _SAM0_WRITES_PER_ROW
    if config.has("CPU_CORTEX_M0PLUS") and write_size < least:
        raise PqbootError(
            f"a row of this flash takes only {_SAM0_WRITES_PER_ROW} writes between erases; give "
            f"{flash.name} a write-block-size of {least} in an overlay, for the application too"
        )


def _sectors(flash: Node, controller: Node, config: Kconfig) -> Table:
    """With boot_align, as a port that lends its Renode platform would lend its lock's too."""
    if runs := _unequal_sectors(flash, controller):
        return {
            "sectors": [{"size": size, "count": count} for size, count in runs if count > 0],
            "shared_trailer_size": _SHARED_TRAILER_SIZE,
            "boot_align": runs[0][0],
        }
    # A SAM's first 16 KiB have smaller sectors than it states, but hold only code.
    stated = flash.numbers.get("erase-block-size") or flash.numbers.get("page-size")
    size = stated or _UNSTATED_SECTOR_SIZES.get(config.text("SOC_SERIES"))
    if not size:
        raise PqbootError(
            f"{flash.name} has no erase-block-size; "
            "if its sectors are equal, state it in an overlay"
        )
    return {"sector_size": size, "boot_align": size}


def _unequal_sectors(flash: Node, controller: Node) -> list[tuple[int, int]]:
    """Sizes and counts, which only Zephyr's drivers know. Each boot compares them."""
    names, size = {*controller.compatible, *flash.compatible}, flash.area.size
    if "st,stm32f7-flash-controller" in names:  # in single-bank mode, as it is delivered
        return _growing_bank(size, 16 * _KIB if size <= 512 * _KIB else 32 * _KIB)
    if names & {
        "st,stm32f2-flash-controller",
        "st,stm32f4-flash-controller",
        "gd,gd32-nv-flash-v3",
    }:
        if size < 2048 * _KIB:
            return _growing_bank(size, 16 * _KIB)
        rest = (256 * _KIB, (size - 2048 * _KIB) // (256 * _KIB))
        return [*2 * _growing_bank(1024 * _KIB, 16 * _KIB), rest]
    if "gd,gd32-nv-flash-v2" in names:
        first = min(size, 512 * _KIB)
        pages = (flash.numbers[f"bank{n}-page-size"] for n in (0, 1))
        banks = zip(pages, (first, size - first), strict=True)
        return [(page, bank // page) for page, bank in banks]
    return []


def _growing_bank(size: int, smallest: int) -> list[tuple[int, int]]:
    return [(smallest, 4), (4 * smallest, 1), (8 * smallest, size // (8 * smallest) - 1)]
