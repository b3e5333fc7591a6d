"""What a build with --identity needs of its board, its layout and its stack."""

import hashlib
from typing import TYPE_CHECKING

from pqboot.config.board import Board
from pqboot.config.geometry import Area, round_up
from pqboot.errors import PqbootError
from pqboot_keys import Policy

if TYPE_CHECKING:
    from pqboot.config.layout import Layout

MONITOR_STACK = 2048  # it has none for a verifier, which signing needs too

_PARAMETER_SET = 65
_LEAST_SHELF_SIZE = 8192  # for a certificate under an ML-DSA-87 CA
_LARGEST_WRITE = 64  # PQB_SHELF_UNIT
_GROWTH_OF_BOOT = 0x8000
_APPLICATION_STACK = 0x4000


def check_board(board: Board) -> None:
    if not board.hides_secret:
        raise PqbootError(
            f"{board.name} hides no secret from the application, so it can have no --identity"
        )
    if board.sectors or board.write_size > _LARGEST_WRITE:
        raise PqbootError(
            f"--identity needs equal sectors, and writes of at most {_LARGEST_WRITE} bytes; "
            f"{board.name}'s flash has not"
        )


def shelf_size(board: Board) -> int:
    return round_up(_LEAST_SHELF_SIZE, board.sector_size)


def with_room(layout: "Layout", slots_may_move: bool) -> "Layout":
    """A default layout grows by a fixed amount, so that its slots do not follow the code's size."""
    if slots_may_move and layout.can_grow:
        layout = layout.with_room_for(layout.code.size + _GROWTH_OF_BOOT)
    layout = layout.with_identity()
    window, kept = layout.ram_window, copies(layout)
    if window and kept and window.overlaps(kept):
        raise PqbootError(
            f"ram_window ({window}) overlaps the certificates' copies ({kept}); "
            f"end it at {kept.start:#x}"
        )
    return layout


def copies(layout: "Layout") -> Area | None:
    """The RAM in which the application finds the certificates, if it cannot read their flash."""
    if not (layout.has_identity and layout.board.hides_store):
        return None
    return Area(layout.board.unshared_ram.end - layout.identity.size, layout.identity.size)


def _parameter_sets(policy: Policy) -> set[int]:
    return {_PARAMETER_SET, *policy.parameter_sets}


def extra_stack(policy: Policy) -> int:
    """For both keys and a certificate, and for what signing takes beyond verifying."""
    has_all_sets = len(_parameter_sets(policy)) > 1
    return 16896 + 1536 * has_all_sets


def cmake_settings(layout: "Layout", policy: Policy, measured_boot: bool) -> dict[str, str]:
    board, kept = layout.board, copies(layout)
    implementation = hashlib.sha256(f"pqboot on {board.name}".encode()).digest()
    definitions = {
        "PQB_SHELVES_START": f"{layout.identity.start:#x}u",
        "PQB_SHELF_SIZE": f"{shelf_size(board):#x}u",
        "PQB_SHELF_COPIES": f"{kept.start if kept else 0:#x}u",
        "PQB_HAS_RANDOM": int(board.has_random),
        "PQB_ONLY_RECORDS": int(not measured_boot),
        "PQB_IMPLEMENTATION_ID": ",".join(map(str, implementation)),
    }
    return {
        "PQB_IDENTITY_DEFINITIONS": " ".join(f"{n}={value}" for n, value in definitions.items()),
        "PQB_PARAMETER_SETS": " ".join(map(str, sorted(_parameter_sets(policy)))),
        "PQB_BOARD_KERNELS": board.kernels,
    }


def linker_lines(layout: "Layout") -> list[str]:
    """An application's stack is large enough to sign, unless it says otherwise."""
    if not layout.has_identity:
        return []
    lines = [f"pqb_stack_size = DEFINED(pqb_stack_size) ? pqb_stack_size : {_APPLICATION_STACK};\n"]
    if kept := copies(layout):
        lines += [
            f"pqb_shelf_copies = {kept.start:#x};\n",
            'ASSERT(pqb_used_ram_end <= pqb_shelf_copies, "no RAM is left for the certificates")\n',
        ]
    return lines
