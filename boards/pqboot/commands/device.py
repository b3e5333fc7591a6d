"""The commands that run or read a device's file."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from pqboot.build.build_dir import load_build
from pqboot.commands.common import PATH, read_image
from pqboot.device import dump, inspection, inspection_text
from pqboot.emulator import coprocessor, qemu_run
from pqboot.emulator.machine import EXTERNAL_FLASH_CONDITIONS
from pqboot.emulator.run import run
from pqboot.emulator.session import UNTIL_SECONDS
from pqboot.errors import PqbootError
from pqboot.terminal import note, say


@click.command("run")
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--device", required=True, type=PATH, help="A file that `provision` wrote.")
@click.option(
    "--update",
    "updates",
    multiple=True,
    type=PATH,
    help="First put this image in its update slot and request a test; once for each image. "
    "For direct-XIP, give both slots' files and the right one is taken.",
)
@click.option("--confirm", is_flag=True, help="Have the running application confirm itself.")
@click.option(
    "--cut-power",
    type=click.IntRange(1, 2**31 - 1),
    metavar="N",
    help="Cut power during the Nth flash write or erase.",
)
@click.option(
    "--until",
    metavar="TEXT",
    help=f"Go on, through resets, until the UART shows this; for at most {UNTIL_SECONDS} s, "
    "unless --for says otherwise.",
)
@click.option(
    "--for", "seconds", type=float, metavar="SECONDS", help="Run for this much of the board's time."
)
@click.option(
    "--gdb",
    "gdb_port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="Wait at reset for GDB, on this port of 127.0.0.1; 0 picks a free one.",
)
@click.option("--serve", is_flag=True, help="Keep running, with a serial port for an SMP client.")
@click.option("--recovery-button", is_flag=True, help="Hold the recovery button at power-on.")
@click.option(
    "--coprocessor",
    type=click.Choice(coprocessor.VARIANTS),
    help="On fpga-soc, which hardware is fitted.  [default: full]",
)
@click.option(
    "--external-flash",
    type=click.Choice(EXTERNAL_FLASH_CONDITIONS),
    help="The state of the board's external flash chip.  [default: working]",
)
@click.option("--qemu", is_flag=True, help="On an521, use QEMU in place of Renode, as TF-M needs.")
def run_command(
    folder: Path, device: Path, updates: tuple[Path, ...], qemu: bool, **choices: Any
) -> int:
    """Power a device on under Renode, print its UART, and write its flash back.

    Exits 0 if the application started, 1 if nothing is bootable, 2 on wrong use, 3 if power was
    cut, 4 if the emulator failed, and 5 if the text of --until never came.
    """
    built = load_build(folder)
    images = [read_image(path, built) for path in updates]
    board = built.layout.board
    if board.starts_tfm and board.qemu_machine and not qemu:
        note("Renode runs the samples, but TF-M itself faults under it; for that, give --qemu")
    return int((qemu_run.run if qemu else run)(built, device, updates=images, **choices))


@click.command("inspect")
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--device", required=True, type=PATH, help="A device's file, or a raw or .hex flash dump."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "--same-layout", is_flag=True, help="Accept another bootloader than DIR's, with DIR's layout."
)
def inspect_command(folder: Path, device: Path, as_json: bool, same_layout: bool) -> None:
    """Show a device's slots, counters, revocations and last update. Changes nothing."""
    built = load_build(folder)
    flash = dump.load(device, built.layout)
    if not same_layout and not inspection.has_bootloader_of(flash, built):
        raise PqbootError(
            f"{device} holds another bootloader than {folder}; name the build that it was "
            "programmed from, or give --same-layout if that had the same partitions and options"
        )
    report = inspection.inspect(flash, built)
    say(json.dumps(asdict(report), indent=2) if as_json else inspection_text.describe(report))
