"""The steps that Zephyr's CMake runs. A failure is one line on standard error."""

import sys
from pathlib import Path

import click

from imgtool_pq.errors import InputError
from pqboot.build.build_dir import load_build
from pqboot.errors import PqbootError
from pqboot.terminal import note, say
from pqboot.zephyr import application, outputs
from pqboot.zephyr.configure import configure
from pqboot.zephyr.inputs import Devicetree, Kconfig
from pqboot.zephyr.locks import UNLOCKED_WARNING

_PATH = click.Path(path_type=Path)


@click.group()
def steps() -> None:
    pass


@steps.command("configure")
@click.argument("out", type=_PATH)
@click.option("--devicetree", type=_PATH, required=True)
@click.option("--kconfig", type=_PATH, required=True)
@click.option("--base", type=_PATH, required=True)
@click.option("--platforms", type=_PATH, required=True)
@click.option("--zephyr", required=True)
def configure_step(
    out: Path, devicetree: Path, kconfig: Path, base: Path, platforms: Path, zephyr: str
) -> None:
    tree, config = Devicetree.read(devicetree), Kconfig.read(kconfig)
    version = tuple(map(int, zephyr.split(".")[:2]))
    for warning in configure(tree, config, out, base, platforms, version):
        say(f"pqboot: WARNING: {warning}")


@steps.command("collect")
@click.argument("out", type=_PATH)
@click.argument("linked", type=_PATH)
@click.option("--kconfig", type=_PATH, required=True)
def collect_step(out: Path, linked: Path, kconfig: Path) -> None:
    build = load_build(out)
    say(outputs.collect(build, Kconfig.read(kconfig), linked))
    if not build.layout.board.hides_secret:
        note(f"WARNING: {UNLOCKED_WARNING}")


@steps.command("check-application")
@click.argument("out", type=_PATH)
@click.option("--devicetree", type=_PATH, required=True)
@click.option("--kconfig", type=_PATH, required=True)
def check_step(out: Path, devicetree: Path, kconfig: Path) -> None:
    application.check(load_build(out), Devicetree.read(devicetree), Kconfig.read(kconfig))


@steps.command("sign")
@click.argument("out", type=_PATH)
@click.argument("binary", type=_PATH)
@click.option("--kconfig", type=_PATH, required=True)
def sign_step(out: Path, binary: Path, kconfig: Path) -> None:
    application.sign(load_build(out), Kconfig.read(kconfig), binary)


@steps.command("merge")
@click.argument("out", type=_PATH)
@click.argument("image", type=_PATH)
@click.argument("merged", type=_PATH)
def merge_step(out: Path, image: Path, merged: Path) -> None:
    build = load_build(out)
    if (count := len(build.layout.images)) > 1:
        note(
            f"there is no {merged.name}, as a device boots only with {count} images; "
            f"give each to `pqboot provision {out} --hex`"
        )
        return
    merged.write_bytes(outputs.merged_hex(build, image))
    if build.secret_source == "factory":
        note(f"WARNING: {merged.name} holds no secret; `pqboot provision` gives each device one")


if __name__ == "__main__":
    try:
        steps()
    except (PqbootError, InputError, ValueError, OSError) as error:
        note(str(error))
        sys.exit(2)
