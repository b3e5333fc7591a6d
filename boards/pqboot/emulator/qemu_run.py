"""`pqboot run --qemu`, for firmware that Renode's TrustZone cannot run, such as TF-M."""

import contextlib
import math
import signal
import threading
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path
from time import monotonic
from typing import Any

from pqboot.build.build_dir import Build
from pqboot.config.board import Board
from pqboot.device import Flash, ImageFile, device_file, place_updates
from pqboot.device.inspection import has_bootloader_of
from pqboot.emulator import qemu
from pqboot.emulator.console import Console
from pqboot.emulator.machine import Machine
from pqboot.emulator.run import TEXT_NOT_SHOWN, Choices, check_update_slots_are_free
from pqboot.emulator.serial_port import SerialPort
from pqboot.emulator.session import UNTIL_SECONDS, Goal, Outcome
from pqboot.errors import PqbootError
from pqboot.terminal import note, say

_QUIET_SECONDS = 2.0
_STEP_SECONDS = 0.002


def run(build: Build, device: Path, *, updates: Sequence[ImageFile] = (), **flags: Any) -> int:
    """Returns the exit code. If the emulator fails, the device's file stays as it was."""
    layout, choices = build.layout, Choices(**flags)
    _check(choices, layout.board)
    with device_file.claimed(device):
        stored = device_file.load(device, layout)
        if not has_bootloader_of(stored, build):
            note(f"warning: {device} runs its own bootloader, which is not {build.folder}'s")
        flash = stored.copy()
        place_updates(flash, updates)
        if updates:
            with Machine(layout.board) as renode:
                check_update_slots_are_free(renode, stored)
        with qemu.started(layout.board) as machine, _stop_on_signals() as stop:
            machine.power_on(flash.on_chip)
            goal = _operate(machine, choices, stop)
            address = machine.stop()
            result = Flash.of_memories(layout, machine.read_flash(), flash.memories)
            if bytes(result) != bytes(stored):
                device_file.save(device, result)
    if stop.is_set() and not choices.serve:
        raise KeyboardInterrupt
    if choices.until is None:
        return Outcome.NOTHING_BOOTABLE if layout.boot.holds(address) else Outcome.STARTED
    if not goal.is_shown:
        note(f"the UART did not show {choices.until!r}; the CPU is at pc {address:#x}")
    return 0 if goal.is_shown else TEXT_NOT_SHOWN


def _check(choices: Choices, board: Board) -> None:
    if not board.qemu_machine:
        raise PqbootError(f"--qemu cannot run {board.name}: its board.toml states no qemu_machine")
    others = replace(choices, until=None, seconds=None, serve=False)
    for field in fields(Choices):
        if getattr(others, field.name) != field.default:
            flag = field.name.removesuffix("_port").replace("_", "-")
            raise PqbootError(f"give --qemu or --{flag}, not both: only Renode has that")
    choices.check(board)


def _operate(machine: qemu.Qemu, choices: Choices, stop: threading.Event) -> Goal:
    goal, console = choices.goal(), Console(say)
    ends_by_itself = not (choices.until or choices.seconds or choices.serve)
    heard = monotonic()
    deadline = heard + (UNTIL_SECONDS if ends_by_itself else goal.deadline)
    patience = _QUIET_SECONDS if ends_by_itself else math.inf
    with contextlib.closing(SerialPort()) as port:
        if choices.serve:
            say(f"serial port: {port.path}")
        while not (stop.is_set() or goal.is_shown) and monotonic() < min(
            deadline, heard + patience
        ):
            machine.send(port.receive(0))
            if output := machine.receive(_STEP_SECONDS):
                heard = monotonic()
                port.send(output)
                console.take(output)
                goal.is_shown = goal.text is not None and console.find(goal.text)
    console.finish_line()
    return goal


@contextlib.contextmanager
def _stop_on_signals() -> Iterator[threading.Event]:
    """A signal switches the device off, and its flash is kept."""
    stop = threading.Event()
    with contextlib.ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            stack.callback(signal.signal, number, signal.signal(number, lambda *_: stop.set()))
        yield stop
