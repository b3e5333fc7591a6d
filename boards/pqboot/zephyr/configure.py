"""Before Zephyr compiles: the generated sources, and the folder that the other commands read."""

import json
import re
from dataclasses import replace
from pathlib import Path

from imgtool_pq import keyfile, policy_file
from pqboot.build import builder, generate
from pqboot.build.build_dir import Build
from pqboot.build.fitting import Lean
from pqboot.build.zephyr import zephyr_conf
from pqboot.config.board import load_board
from pqboot.config.layout import Layout, layout_from_table
from pqboot.config.options import BuildOptions
from pqboot.errors import PqbootError
from pqboot.zephyr.application import TRUST_FILE
from pqboot.zephyr.board import as_toml, board_table, layout_table
from pqboot.zephyr.inputs import Devicetree, Kconfig
from pqboot.zephyr.locks import UNLOCKED_WARNING, Lock, lock_of
from pqboot_keys import development_key, render_key_table

_DRIVER_STACK = 512  # Zephyr's start-up and drivers, and an exception's frame
_RENAMED_MODES = (4, 1)
_BASE = re.compile(r"^// based_on: (\S+)$", re.MULTILINE)


def configure(
    tree: Devicetree,
    config: Kconfig,
    out: Path,
    base: Path,
    platforms: Path | None = None,
    zephyr: tuple[int, ...] = _RENAMED_MODES,
) -> list[str]:
    """Returns the warnings. Relative paths start at `base`, `platforms` holds Renode's, and
    `zephyr` is its version."""
    tree, lock = tree.as_linked(config), lock_of(config)
    folder = _write_board(tree, config, lock, out, platforms)
    options = _options(config, folder, base)
    layout = _layout(tree, config, lock, options)
    policy = options.trust_policy().for_images(len(layout.images))
    stacks = options.stacks(policy, layout)
    stack = stacks.alone + layout.board.extra_stack + _DRIVER_STACK
    if config.number("MAIN_STACK_SIZE") < stack:
        raise PqbootError(f"these keys and options need CONFIG_MAIN_STACK_SIZE={stack} or more")

    lean = Lean.COMPILER if config.has("PQBOOT_COMPACT") else Lean.NO
    secret = "none" if options.proof == "none" else options.secret
    build = Build(out, layout, secret, policy.development, "id" in policy.storages)
    build = replace(build, bootloader_version=builder.own_version())
    trusted = options.policy or (options.keys or [development_key()])[0]
    settings = zephyr_conf(build, policy.hashes, delegates=bool(policy.roots))
    if zephyr < _RENAMED_MODES:
        settings = settings.replace("SWAP_USING_MOVE", "SWAP_WITHOUT_SCRATCH")
    variables = {
        **{name: path.as_posix() for name, path in builder.libraries().items()},
        "PQB_LOCK": lock.name,
        "PQB_FLASH_START": hex(layout.board.flash.start),
        "PQB_FLASH_SIZE": hex(layout.board.flash.size),
        "PQB_INPUTS": ";".join(path.as_posix() for path in [trusted, *_keys_of(options.policy)]),
        "PQB_DEVELOPMENT_KEY": "" if options.keys or options.policy else trusted.as_posix(),
    }
    files = {
        "config/config.cmake": builder.cmake_config(options, policy, layout, lean)
        + "".join(f"set({name} [==[{value}]==])\n" for name, value in variables.items()),
        "config/key_table.c": render_key_table(policy),
        "config/layout.c": generate.layout_source(layout, with_secret=secret != "none"),
        "config/layout.ld": generate.linker_symbols(layout, stacks, False, secret == "random"),
        TRUST_FILE: json.dumps(["--policy" if options.policy else "--key", str(trusted)]),
        "zephyr.conf": settings,
        "layout.json": build.to_json(),
    }
    for name, text in files.items():
        _write(out / name, text)
    warnings = [] if layout.board.hides_secret else [UNLOCKED_WARNING]
    if policy.development:
        warnings.append(f"this build trusts the development key ({trusted}); do not ship it")
    return warnings


def _keys_of(policy: Path | None) -> list[Path]:
    paths = []

    def load(path: Path) -> keyfile.Key:
        paths.append(path)
        return keyfile.load(path)

    if policy:
        policy_file.load(policy, load)
    return paths


def _write_board(
    tree: Devicetree, config: Kconfig, lock: Lock, out: Path, platforms: Path | None
) -> Path:
    folder = out / "board" / config.text("BOARD")
    table = board_table(tree, config, lock)
    platform = platforms / f"{config.text('SOC')}.repl" if platforms else None
    if platform and platform.is_file():
        text = platform.read_text(encoding="utf-8")
        table["based_on"] = _BASE.findall(text)[0]
        table["defaults"] = {"proof": "poly1305" if table["hides_secret"] else "none"}
        _write(folder / "platform.repl", text)
    _write(folder / "board.toml", as_toml(table))
    _write(folder / "layout.toml", as_toml(layout_table(tree, config)))
    return folder


def _options(config: Kconfig, board: Path, base: Path) -> BuildOptions:
    key, policy = (config.text(f"PQBOOT_BOOT_{name}_FILE") for name in ("KEY", "POLICY"))
    if key and policy:
        raise PqbootError("set a key file or a policy file, not both: a policy lists its keys")
    return BuildOptions(
        board=str(board),
        keys=(base / key,) if key else (),
        policy=base / policy if policy else None,
        profile=config.text("PQBOOT_BOOT_PROFILE"),
        mode=config.text("PQBOOT_MODE"),
        log=config.has("PQBOOT_LOG"),
        proof="poly1305" if config.has("PQBOOT_BOOT_PROOF") else "none",
        secret="random" if config.has("PQBOOT_SECRET_RANDOM") else "factory",
        trial_watchdog=config.number("PQBOOT_TRIAL_WATCHDOG_MS") or None,
    )


def _layout(tree: Devicetree, config: Kconfig, lock: Lock, options: BuildOptions) -> Layout:
    board = load_board(options.board)
    lock.check(board, config)
    try:
        layout = layout_from_table(layout_table(tree, config), board, options.mode)
        if config.has("PQBOOT_THIRD_BANK"):
            return layout.with_extra_bank(layout.store.size // 2)
    except PqbootError as error:
        raise PqbootError(f"the devicetree's partitions do not serve: {_remedy(error)}") from error
    return layout


def _remedy(error: PqbootError) -> str:
    """Of the other modes that `pqboot build` would offer, those that Kconfig has."""
    cause, _, modes = str(error).partition("; as it is, the layout suits --mode")
    offered = re.findall(r"swap-move|swap-offset|overwrite", modes)
    names = " or ".join(f"PQBOOT_MODE_{mode.upper().replace('-', '_')}" for mode in offered)
    return f"{cause}; as they are, they suit {names}" if offered else cause


def _write(path: Path, text: str) -> None:
    """What has not changed keeps its time, and so is not compiled again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_bytes() != text.encode():
        path.write_bytes(text.encode())
