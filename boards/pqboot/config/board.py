"""What the tools know about a board: its board.toml, which docs/boards/porting.md describes."""

import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pqboot.config import board_flash
from pqboot.config.geometry import Area as Area
from pqboot.config.geometry import FlashDevice, Run
from pqboot.config.names import check_names
from pqboot.config.tables import (
    Table,
    check_choice,
    expect_format,
    expect_keys,
    expect_number,
    expect_types,
    read_table,
)
from pqboot.errors import PqbootError

FORMAT = 1
_PACKAGE = Path(__file__).resolve().parents[1]

# An installed package carries the sources; in a checkout they lie around it.
SOURCE_ROOT = _PACKAGE / "firmware" if (_PACKAGE / "firmware").is_dir() else _PACKAGE.parents[1]
_BUILT_IN = SOURCE_ROOT / "boards"

PROFILES = ("small", "fast", "expanded", "expanded-small", "portable")
SWAP_MODES = ("swap-move", "swap-offset")
EITHER_SLOT_MODES = ("direct-xip", "ram-load")
MODES = (*SWAP_MODES, "overwrite", *EITHER_SLOT_MODES)
PROOFS = ("poly1305", "hmac", "none")
HASHES = ("sha256", "sha384", "sha512")

_REQUIRED = {
    "format": int,
    "description": str,
    "toolchain": str,
    "cpu": str,
    "kernels": str,
    "ram": dict,
    "flash": dict,
    "write_size": int,
    "erased": int,
    "vector_align": int,
    "max_boot_size": int,
    "hides_secret": bool,
    "protection": dict,
}
_OPTIONAL = {
    "based_on": str,
    "defaults": dict,
    "sector_size": int,
    "sectors": list,
    "needs_erase": bool,
    "shared_trailer_size": int,
    "external": dict,
    "boot_align": int,
    "store_size": int,
    "third_bank": bool,
    "hides_store": bool,
    "extra_stack": int,
    "devicetree_flash": str,
    "recovery_button": str,
    "samples": list,
    "outputs": list,
    "locks_code_early": bool,
    "protects_slot": bool,
    "has_small_cache": bool,
    "has_mpu": bool,
    "has_random": bool,
    "has_coprocessor": bool,
    "watchdog_ms": dict,
    "cpu_hz": int,
    "nonsecure_block_size": int,
    "tfm_shared_data": int,
    "qemu_machine": str,
}
MIN_BANK_SIZE = 512
_SHARED_DATA_SIZE = 1024


@dataclass(frozen=True)
class Protection:
    """What keeps the application away from each, in a few words for `pqboot boards`."""

    secret: str
    bootloader: str
    store: str


@dataclass(frozen=True)
class Defaults:
    """What `pqboot build` chooses for this board where the user does not."""

    profile: str = "small"
    mode: str = "swap-move"
    proof: str = "poly1305"
    sha2: bool = True  # if not, only a classical key brings SHA-2 in
    key_in_image: bool = False  # the bootloader holds only each key's id
    stack_size: int = 0  # if not 0, what a build needs that has one key and no other option


@dataclass(frozen=True)
class Board:
    folder: Path
    description: str
    toolchain: str
    cpu: str
    kernels: str
    ram: Area
    flash: Area
    sector_size: int  # the largest
    write_size: int
    erased: int
    vector_align: int
    max_boot_size: int
    boot_align: int
    hides_secret: bool  # from the application, which proofs and a decryption key need
    protection: Protection
    defaults: Defaults = field(default_factory=Defaults)
    sectors: tuple[Run, ...] = ()  # empty if all have sector_size
    needs_erase: bool = True
    shared_trailer_size: int = 0  # if not 0, an image may fill a slot's last sector but for this
    external: FlashDevice | None = None
    store_size: int = 0  # if 0, what the layout's record needs
    based_on: str | None = None  # a board whose settings, Renode models and platform this extends
    devicetree_flash: str = "flash0"
    recovery_button: str | None = None  # its name in the Renode platform
    samples: tuple[str, ...] = ("app",)  # the CMake target of each image's sample
    third_bank: bool = False  # its lock covers one more bank below the store, as far as the code
    hides_store: bool = False  # its lock denies reads of that part too
    extra_stack: int = 0  # bytes that its driver or its CPU needs beyond a Cortex-M4's
    outputs: tuple[str, ...] = ()  # further files that its build makes, for `pqboot build` to keep
    locks_code_early: bool = False  # it has pqb_port_lock_code(), and locks the store later
    protects_slot: bool = False  # it has pqb_port_protect_slot()
    has_small_cache: bool = False  # for instructions, of 2 KiB or so
    has_mpu: bool = False  # a Cortex-M's, for the sandbox
    has_random: bool = False
    has_coprocessor: bool = False
    watchdog_ms: range = range(0)  # the periods that its port can give the watchdog
    cpu_hz: int = 0  # while the bootloader runs; if 0, it has no timer
    nonsecure_block_size: int = 1  # image 1 can run only from whole blocks of it
    tfm_shared_data: int | None = None  # with this address, it stands in for TF-M's BL2
    qemu_machine: str | None = None  # one whose flash is RAM

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def reference(self) -> str:
        """What `load_board` takes to find it again, from any folder."""
        return self.name if self.folder.parent == _BUILT_IN else str(self.folder)

    @property
    def on_chip(self) -> FlashDevice:
        runs = self.sectors or (Run(self.flash, self.sector_size),)
        return FlashDevice(runs, self.write_size, self.needs_erase, None, self.devicetree_flash)

    def is_external(self, address: int) -> bool:
        return self.external is not None and self.external.area.holds(address)

    def device_at(self, address: int) -> FlashDevice:
        return self.external if self.external and self.is_external(address) else self.on_chip

    def sector_at(self, address: int) -> Area:
        return self.device_at(address).sector_at(address)

    @property
    def shared_data(self) -> Area:
        """Where measured boot leaves its data. bootloader/core/measure.c has the same size."""
        start = self.tfm_shared_data
        return Area(self.ram.end - _SHARED_DATA_SIZE if start is None else start, _SHARED_DATA_SIZE)

    @property
    def unshared_ram(self) -> Area:
        """What that leaves of `ram`."""
        shared = self.shared_data
        return Area.between(self.ram.start, shared.start) if shared.overlaps(self.ram) else self.ram

    @property
    def starts_tfm(self) -> bool:
        return self.tfm_shared_data is not None

    @property
    def folders(self) -> list[Path]:
        return [_BUILT_IN / self.based_on, self.folder] if self.based_on else [self.folder]

    @property
    def layout_file(self) -> Path:
        own = self.folder / "layout.toml"
        return own if own.exists() else self.folders[0] / "layout.toml"


def board_names() -> list[str]:
    return sorted(path.parent.name for path in _BUILT_IN.glob("*/board.toml"))


def load_board(name_or_path: str | os.PathLike[str]) -> Board:
    """A built-in board's name wins over a folder of that name; ./NAME is the folder."""
    name = os.fspath(name_or_path)
    folder = _BUILT_IN / name if name in board_names() else Path(os.path.realpath(name))
    path = folder / "board.toml"
    if not name or not os.path.isfile(path):  # noqa: PTH113 (this one never raises)
        raise PqbootError(
            f"there is no board {name!r}; give a folder with a board.toml, "
            f"or one of {', '.join(board_names())}"
        )
    table = read_table(path)
    try:
        return _board_from_table(folder, _with_base(table))
    except PqbootError as error:
        raise PqbootError(f"{path}: {error}") from error


def _with_base(table: Table) -> Table:
    expect_format(table, "boards", FORMAT)
    if "based_on" not in table:
        return table
    check_choice("built-in board", table["based_on"], tuple(board_names()))
    base = read_table(_BUILT_IN / table["based_on"] / "board.toml")
    if "based_on" in base:
        raise PqbootError(f"{table['based_on']} is itself based on {base['based_on']}; name that")
    if table.keys() & {"sector_size", "sectors"}:
        base = {key: base[key] for key in base.keys() - {"sector_size", "sectors"}}
    for key in ("defaults", "protection", "external"):
        if isinstance(table.get(key), dict):
            table[key] = base.get(key, {}) | table[key]
    return base | table


def _board_from_table(folder: Path, table: Table) -> Board:
    values = dict(expect_types(table, "the board", _REQUIRED, _OPTIONAL))
    check_names(table)
    del values["format"]
    for key in ("ram", "flash"):
        values[key] = Area.from_table(table[key], key)
        board_flash.check_range(key, values[key])
    values["sectors"] = board_flash.listed_runs(table, values["flash"])
    sizes = [run.sector_size for run in values["sectors"]] or [table["sector_size"]]
    values["sector_size"] = max(sizes)
    if "external" in table:
        values["external"] = board_flash.external_device(table["external"])
    texts = dict.fromkeys(("secret", "bootloader", "store"), str)
    values["protection"] = Protection(**expect_types(table["protection"], "protection", texts))
    values["defaults"] = _defaults(table.get("defaults", {}), table["hides_secret"])
    values["outputs"] = tuple(map(str, table.get("outputs", ())))
    values["samples"] = tuple(table.get("samples", ["app"]))
    if "watchdog_ms" in table:
        values["watchdog_ms"] = _periods(table["watchdog_ms"])
    values.setdefault("boot_align", min(sizes))
    board = Board(folder, **values)
    _check(board)
    return board


def _periods(value: object) -> range:
    keys = ("shortest", "longest")
    table = expect_keys(value, "watchdog_ms", keys)
    shortest, longest = (expect_number(table[key], f"watchdog_ms.{key}") for key in keys)
    if not 0 < shortest <= longest < 1 << 32:
        raise PqbootError("watchdog_ms needs 0 < shortest <= longest < 2^32")
    return range(shortest, longest + 1)


def _defaults(table: Table, hides_secret: bool) -> Defaults:
    kinds = {name: type(value) for name, value in asdict(Defaults()).items()}
    implied: Table = {} if hides_secret else {"proof": "none"}
    defaults = Defaults(**implied | expect_types(table, "defaults", {}, kinds))
    check_choice("profile", defaults.profile, PROFILES)
    check_choice("mode", defaults.mode, MODES)
    check_choice("proof", defaults.proof, PROOFS)
    if defaults.stack_size % 16:
        raise PqbootError("stack_size must be a multiple of 16")
    if defaults.proof != "none" and not hides_secret:
        raise PqbootError("a proof needs hides_secret")
    return defaults


def _check(board: Board) -> None:
    sector = min(run.sector_size for run in board.on_chip.runs)
    board_flash.check_device("flash", board.on_chip)
    check_choice("kernels", board.kernels, ("c", "armv7em", "armv6m", "rv32"))
    if board.erased not in (0x00, 0xFF):
        raise PqbootError("erased must be 0xff or 0x00")
    board_flash.check_power_of_two("vector_align", board.vector_align, 4)
    board_flash.check_power_of_two("boot_align", board.boot_align, sector)
    board_flash.check_power_of_two("nonsecure_block_size", board.nonsecure_block_size, 1)
    for name, area in (("flash", board.flash), ("ram", board.ram)):
        if board.external and board.external.area.overlaps(area):
            raise PqbootError(
                f"external ({board.external.area}) overlaps {name} ({area}); give it another base"
            )
    if board.store_size % (2 * sector) or 0 < board.store_size < 2 * MIN_BANK_SIZE:
        raise PqbootError(
            f"store_size must be an even number of sectors, at least {2 * MIN_BANK_SIZE} bytes"
        )
    if board.starts_tfm:
        _check_shared_data(board)
    if "app" not in board.samples or not all(isinstance(name, str) for name in board.samples):
        raise PqbootError('samples must be a list of names, one of which is "app"')


def _check_shared_data(board: Board) -> None:
    shared, ram = board.shared_data, board.ram
    board_flash.check_range("tfm_shared_data", shared)
    if shared.overlaps(board.flash):
        raise PqbootError(f"tfm_shared_data ({shared}) is in the flash; give an address in RAM")
    if shared.overlaps(ram) and shared.end != ram.end:
        raise PqbootError(
            f"tfm_shared_data ({shared}) is inside ram ({ram}); "
            f"start ram at {shared.end:#x}, or end it there"
        )
