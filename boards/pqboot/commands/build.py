"""`pqboot build`."""

from pathlib import Path
from typing import Any

import click

from imgtool_pq.commands.common import PinHidingCommand
from pqboot.build import build, stages
from pqboot.commands.common import BOARD_HELP, BOARDS_OWN, PATH
from pqboot.config.board import HASHES, MODES, PROFILES, PROOFS
from pqboot.config.layout import load_layout
from pqboot.config.options import SECRETS, TFM_STRATEGIES, BuildOptions
from pqboot.config.recovery import SMP_NAMES
from pqboot.errors import PqbootError
from pqboot.terminal import command_line, note, say
from pqboot_keys import development_key


@click.command("build", cls=PinHidingCommand)
@click.option("--board", required=True, metavar="NAME|PATH", help=BOARD_HELP)
@click.option("--out", required=True, type=PATH, metavar="DIR", help="Where the results go.")
@click.option(
    "--key",
    "keys",
    multiple=True,
    type=PATH,
    help="A public key to trust, as a file or a PKCS #11 URI; may be repeated. "
    "Without any, the development key.",
)
@click.option("--policy", type=PATH, help="A trust policy file, in place of --key.")
@click.option(
    "--profile",
    type=click.Choice(PROFILES),
    help="The verifier's trade between RAM, speed and flash." + BOARDS_OWN,
)
@click.option("--mode", type=click.Choice(MODES), help="How updates are installed." + BOARDS_OWN)
@click.option("--layout", type=PATH, help="A layout file, in place of the board's partitions.")
@click.option("--recovery", is_flag=True, help="Include serial recovery.")
@click.option("--recovery-patches", is_flag=True, help="Let serial recovery take patches too.")
@click.option("--log/--no-log", default=BuildOptions.log, help="Report each boot on the UART.")
@click.option("--quiet-log", is_flag=True, help="Report only updates and faults.")
@click.option(
    "--proof",
    type=click.Choice(PROOFS),
    help="How later boots check the image; with none, by its signature." + BOARDS_OWN,
)
@click.option(
    "--secret",
    type=click.Choice(SECRETS),
    help="Who makes the device secret: `provision`, or the chip at first boot.  "
    "[default: factory; with --identity, random if the chip can]",
)
@click.option(
    "--hash",
    "hashes",
    multiple=True,
    type=click.Choice([*HASHES, "none"]),
    help="A SHA-2 hash to build in; may be repeated. Without any, what the keys and board need.",
)
@click.option(
    "--encryption", is_flag=True, help="Also take updates that are encrypted with ML-KEM."
)
@click.option(
    "--accelerator/--no-accelerator",
    default=BuildOptions.accelerator,
    help="Link the driver for the board's accelerator or spare cores, if it has one.",
)
@click.option(
    "--reencryption/--no-reencryption",
    default=BuildOptions.reencryption,
    help="Decapsulate as FIPS 203 says; without it, the signature alone vouches for a ciphertext.",
)
@click.option(
    "--measured-boot", is_flag=True, help="Leave each image's digest in RAM, for attestation."
)
@click.option(
    "--identity", is_flag=True, help="Give the device an ML-DSA key that is bound to its firmware."
)
@click.option(
    "--double-check",
    is_flag=True,
    help="Authenticate every image twice, in a sandbox, against glitches.",
)
@click.option(
    "--trial-watchdog",
    type=int,
    metavar="MS",
    help="Start the watchdog with this period before a trial, so that one that hangs is reverted.",
)
@click.option(
    "--recovery-request", is_flag=True, help="Let the application ask for serial recovery."
)
@click.option(
    "--recovery-wait",
    type=int,
    metavar="MS",
    help="Listen this long at each boot, and enter serial recovery if an SMP client speaks.",
)
@click.option(
    "--recovery-timeout",
    type=int,
    metavar="SECONDS",
    help="Leave serial recovery and start the image after this long without an upload.",
)
@click.option(
    "--recovery-resume",
    is_flag=True,
    help="In serial recovery too, resume an upload after a reset and check its SHA-256.",
)
@click.option(
    "--smp-name",
    type=click.Choice(SMP_NAMES),
    default=BuildOptions.smp_name,
    help="What the SMP server calls the bootloader. Some clients know only MCUboot.",
)
@click.option(
    "--lock-fallback",
    is_flag=True,
    help="In direct-xip and ram-load, write-protect the previous image during a trial.",
)
@click.option(
    "--self-test",
    is_flag=True,
    help="Also write self_test.bin, an application that says whether the locks hold.",
)
@click.option("--updatable", is_flag=True, help="Split the bootloader, so that it can be updated.")
@click.option(
    "--boot-key",
    "boot_keys",
    multiple=True,
    type=PATH,
    help="With --updatable: a public key for new bootloaders. A second one may revoke the first.",
)
@click.option(
    "--boot-lms-key", type=PATH, help="With --updatable: also require this LMS key's signature."
)
def build_command(out: Path, hashes: tuple[str, ...], **choices: Any) -> None:
    """Compile the bootloader and the sample application."""
    if "none" in hashes and set(hashes) != {"none"}:
        raise PqbootError("--hash none cannot be combined with another --hash")
    built_in = tuple(name for name in hashes if name != "none") if hashes else None
    options = BuildOptions(hashes=built_in, **choices)
    result = build(options, out)

    layout = result.layout
    if layout.updatable:
        say(stages.summary(layout, out))
    else:
        say(f"bootloader: {len(result.bootloader())} of {layout.code.size} bytes, in {out}")
    for index in range(len(layout.images)):
        say(f"image {index}: up to {layout.capacity(index)} bytes when signed, in {layout.mode}")
    if layout.mode == "direct-xip":
        say(f"{result.app.name} is linked for slot 0, and {result.app_for(1).name} for slot 1")
    for index, sample in enumerate(result.samples):
        what = f"image {index} ({sample.name}) " if len(result.samples) > 1 else ""
        flags = command_line("--for", out, *(["--image-index", index] if what else []))
        say(f"sign {what}with: imgtool-pq sign -k KEY -v VERSION {flags} IN OUT")
    if result.has_self_test:
        say(f"to test the locks, sign and provision {out / 'self_test.elf'} as image 0")
    toolchain = command_line(result.sdk.absolute() / "toolchain.cmake")
    say(f"build your application with: cmake --toolchain {toolchain}")
    for line in result.lean.notes():
        note(line)
    if options.identity and options.secret == "factory":
        note("warning: the factory makes the device secret, so it could work out the device key")
    if result.lacks_sandbox:
        note(
            "warning: --double-check has no sandbox here, so one glitch may still start a bad "
            "image; it needs a Cortex-M with an MPU, --no-accelerator, room in boot, and another "
            "mode than ram-load"
        )
    board = layout.board
    if board.starts_tfm:
        say(f"build TF-M with: -DMCUBOOT_UPGRADE_STRATEGY={TFM_STRATEGIES[layout.mode]}")
    if board.starts_tfm and not board.hides_secret:
        note(f"warning: no secret and no proof; bootloader: {board.protection.bootloader}")
    if (
        not (options.layout or options.updatable)
        and layout.boot != load_layout(board.layout_file, board, layout.mode).boot
    ):
        note(
            "warning: the bootloader outgrew the board's default partition, so the slots moved: "
            f"the primary slot starts at {layout.images[0].primary.start:#x}"
        )
    if result.development_key:
        note(
            f"WARNING: this build trusts the development key ({development_key()}); do not ship it"
        )
