"""What each file of zephyr/bootloader/locks protects, and what it takes for granted."""

from dataclasses import dataclass
from operator import attrgetter

from pqboot.config.board import Board, load_board
from pqboot.config.tables import Table
from pqboot.errors import PqbootError
from pqboot.zephyr.inputs import Kconfig

UNLOCKED_WARNING = (
    "nothing is locked on this chip: an application can rewrite the bootloader, its keys and its "
    "rollback counters. There is no secret, so every boot checks the signature"
)
_UNLOCKED: Table = {
    "hides_secret": False,
    "has_random": False,
    "locks_code_early": False,
    "protection": {"secret": "none", "bootloader": "NOT protected", "store": "NOT protected"},
}
_PROPERTIES = (
    "hides_secret",
    "hides_store",
    "has_random",
    "locks_code_early",
    "max_boot_size",
    "extra_stack",
    "samples",  # which tell a secure image from a non-secure one
)
_GEOMETRY = ("flash.size", "sector_size", "write_size", "erased")


@dataclass(frozen=True)
class Lock:
    name: str
    port: str = ""  # the board whose code it is
    has_own_flash_driver: bool = False

    @property
    def board_keys(self) -> Table:
        if not self.port:
            return _UNLOCKED
        port = load_board(self.port)
        properties = {key: getattr(port, key) for key in _PROPERTIES}
        periods = {"shortest": port.watchdog_ms[0], "longest": port.watchdog_ms[-1]}
        return properties | {"protection": vars(port.protection), "watchdog_ms": periods}

    def check(self, board: Board, config: Kconfig) -> None:
        if not self.port:
            return
        if config.number("PQBOOT_IMAGES") < len(board.samples):
            raise PqbootError(f"this chip's lock needs CONFIG_PQBOOT_IMAGES={len(board.samples)}")
        if config.has("PM_S2RAM"):
            raise PqbootError(
                "with CONFIG_PM_S2RAM a reset can resume an application before anything is locked; "
                "turn it off for the bootloader"
            )
        # The lock covers whole sectors of the real chip, whatever the devicetree says.
        port = load_board(self.port)
        for name in _GEOMETRY:
            found, wanted = map(attrgetter(name), (board, port))
            if found != wanted:
                raise PqbootError(
                    f"this chip's lock needs a {name} of {wanted:#x}, not {found:#x}; "
                    "correct zephyr,flash in the devicetree"
                )


def lock_of(config: Kconfig) -> Lock:
    if config.has("PQBOOT_LOCK_NRF52840"):
        return Lock("nrf52840", "nrf52840dk")
    if config.has("PQBOOT_LOCK_STM32WBA"):
        return Lock("stm32wba", "stm32wba52", has_own_flash_driver=True)
    return Lock("none")
