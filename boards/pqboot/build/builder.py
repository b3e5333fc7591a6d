"""`pqboot build`: generates a configuration, compiles it with CMake, and collects the results."""

import contextlib
import re
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from pqboot import scratch
from pqboot.build import cmake, devicetree, generate, overflow, self_test
from pqboot.build.build_dir import Build, for_slot
from pqboot.build.fitting import Lean, fit, fit_in_spare_flash, leeway_of
from pqboot.build.hex_output import intel_hex
from pqboot.build.link_map import LinkMap
from pqboot.build.sbom import bill_of_materials
from pqboot.build.sdk import cmake_tree
from pqboot.build.sdk import folder as sdk_folder
from pqboot.build.sdk.package import package_files
from pqboot.build.stages import StageOne, factory_files
from pqboot.build.zephyr import zephyr_conf
from pqboot.config import identity, layout_checks, recovery
from pqboot.config.board import SOURCE_ROOT, Board, load_board
from pqboot.config.layout import Layout, load_layout
from pqboot.config.options import BuildOptions
from pqboot.config.stages import default_layout_file
from pqboot.dependencies import hdiffpatch_source, mbedtls_source, system, zcbor_source
from pqboot.errors import PqbootError
from pqboot_keys import Policy, render_key_table


def build(
    options: BuildOptions,
    out: Path,
    *,
    layout: Layout | None = None,
    work: Path | None = None,
    extra: Path | None = None,
) -> Build:
    """Writes nothing to `out` unless all is well.

    `layout` replaces the options' board, mode and layout. CMake's tree is kept in `work`, if given.
    `extra` is a CMake folder with further applications, which are left in that tree.
    """
    slots_may_move = layout is None and options.layout is None
    if layout is None:
        board = load_board(options.board)
        layout = load_layout(options.layout or _default_layout(options, board), board, options.mode)
    if options.identity:
        layout = identity.with_room(layout, slots_may_move)
    if options.updatable:
        layout = layout.with_stages()
    if options.encryption:
        layout = layout.with_decryption_key().with_room_for_a_record()
    if len(layout.images) < len(layout.board.samples):
        raise PqbootError(
            f"{layout.board.name} needs {len(layout.board.samples)} [[image]] tables, "
            f"but the layout has {len(layout.images)}"
        )
    if options.measures:
        layout_checks.check_room_for_shared_data(layout)
    if options.lock_fallback and layout.has_external_slot:
        raise PqbootError(
            "--lock-fallback cannot lock an external slot; leave it out, or put both slots in the "
            f"chip's flash ({layout.board.flash})"
        )
    policy = options.trust_policy().for_images(len(layout.images))
    if options.measures and not policy.hashes:
        flag = "--identity" if options.identity else "--measured-boot"
        flag = "TF-M's attestation" if layout.board.starts_tfm else flag
        raise PqbootError(
            f"{flag} needs SHA-2, without which an image's digest is never checked; "
            "give --hash sha256, or state it in the policy's hashes"
        )
    stage_one = StageOne.of(options, policy, layout) if options.updatable else None
    if out.exists() and not out.is_dir():
        raise PqbootError(f"cannot write to {out}: it is not a folder")
    system.require(system.firmware_tools(layout.board.toolchain))

    with contextlib.ExitStack() as stack:
        work = work.resolve() if work else stack.enter_context(scratch.folder("pqboot-build-"))
        _check_folders(layout.board, work)
        fit_code = fit_in_spare_flash if options.has_small_core_kernels(layout.board) else fit

        def size_of(layout: Layout, lean: Lean) -> int:
            return _compile(options, policy, layout, work, extra, lean, stage_one)

        if stage_one:
            lean = stage_one.fit(size_of)
        else:
            leeway = leeway_of(options, layout) if slots_may_move and layout.can_grow else None
            layout, lean = fit_code(size_of, layout, leeway)
        secret_source = "none" if options.proof == "none" else options.secret
        result = Build(out, layout, secret_source, policy.development, "id" in policy.storages)
        result = replace(result, measured_boot=options.measures, lean=lean)
        result = replace(result, bootloader_version=own_version(), has_self_test=options.self_test)
        has_sandbox = b"pqb_sandbox_main" in (work / "bootloader.elf").read_bytes()
        result = replace(result, lacks_sandbox=options.double_check and not has_sandbox)
        result = replace(result, boot_trust=stage_one.trust if stage_one else None)
        _collect(result, policy, work)
    return result


def _default_layout(options: BuildOptions, board: Board) -> Path:
    return default_layout_file(board) if options.updatable else board.layout_file


def _compile(
    options: BuildOptions,
    policy: Policy,
    layout: Layout,
    work: Path,
    extra: Path | None,
    lean: Lean,
    stage_one: StageOne | None,
) -> int:
    """Returns the bootloader's size."""
    board = layout.board
    config = work / "config"
    config.mkdir(parents=True, exist_ok=True)
    generated = {
        "config.cmake": cmake_config(options, policy, layout, lean),
        "key_table.c": render_key_table(policy),
        "layout.c": generate.layout_source(layout, with_secret=options.proof != "none"),
        "layout.ld": generate.linker_symbols(
            layout,
            options.stacks(policy, layout),
            options.measures,
            options.secret == "random",
        ),
    }
    if stage_one:
        generated |= stage_one.sources()
        generated["config.cmake"] += stage_one.cmake_settings()
    for name, text in generated.items():
        if not (config / name).exists() or (config / name).read_bytes() != text.encode():
            (config / name).write_bytes(text.encode())

    variables = {
        "CMAKE_TOOLCHAIN_FILE": _toolchain_file(board).as_posix(),
        "PQB_CPU": board.cpu,
        "PQB_BOARD_DIR": board.folder.as_posix(),
        "PQB_CONFIG_DIR": config.as_posix(),
        "PQB_EXTRA_DIR": extra.absolute().as_posix() if extra else "",
        **{name: folder.as_posix() for name, folder in libraries().items()},
    }
    definitions = [f"-D{name}={value}" for name, value in variables.items()]
    cmake_tree.ask_for_records(work)
    try:
        cmake.run(work, "-GNinja", f"-S{SOURCE_ROOT}", "-B.", *definitions)
        cmake.run(work, "--build", ".", "--", *cmake_tree.KEEP_RECORDS)
    except cmake.Failure as failure:
        if cause := overflow.cause(failure.log, layout, work, options.measures):
            raise PqbootError(cause) from failure
        raise failure.as_error() from failure
    return (work / "bootloader.bin").stat().st_size


def libraries() -> dict[str, Path]:
    return {
        "MBEDTLS_SOURCE_DIR": mbedtls_source().resolve(),
        "ZCBOR_SOURCE_DIR": zcbor_source(),
        "HDIFFPATCH_SOURCE_DIR": hdiffpatch_source().resolve(),
    }


def _check_folders(board: Board, work: Path) -> None:
    cmake.check_path(SOURCE_ROOT, "pqboot's own folder", "install it elsewhere", is_searched=True)
    cmake.check_path(board.folder, "the board's folder", "rename it")
    cmake.check_path(work.parent, "the temporary folder", "set TMPDIR to another")
    for folder in libraries().values():
        cmake.check_path(folder, "a library's folder", "move PQBOOT_CACHE_DIR, or that library")


def _toolchain_file(board: Board) -> Path:
    name = f"{board.toolchain}.cmake"
    for folder in (board.folder, SOURCE_ROOT / "cmake"):
        if (folder / name).is_file():
            return folder / name
    raise PqbootError(f"there is no toolchain {board.toolchain!r}; put {name} in {board.folder}")


def cmake_config(options: BuildOptions, policy: Policy, layout: Layout, lean: Lean) -> str:
    board = layout.board
    compact = options.profile == "portable"
    kernels = "c" if compact else board.kernels
    crypto = [
        *("KERNELS", kernels if kernels == "armv7em" else "c"),
        *("SECRET", options.secret, "PROOF", options.proof),
        *(("HASHES", *policy.hashes) if policy.hashes else ()),
        *(("CURVES", *policy.curves) if policy.curves else ()),
        *(("COMPACT",) if compact or lean else ()),
        *(("COMPACT_PROOF",) if options.double_check else ()),  # makes room for the sandbox
    ]
    wants_sandbox = options.double_check and board.has_mpu and lean < Lean.NO_SANDBOX
    wants_sandbox &= layout.ram_window is None  # its MPU regions do not cover the window
    logs = options.log and lean < Lean.NO_LOG
    bootloader = [
        *("VERSION", own_version()),
        *(("EITHER_SLOT",) if layout.starts_either_slot else ()),
        *(() if logs else ("NO_LOG",)),
        *(("QUIET_LOG",) if options.quiet_log else ()),
        *(("RECOVERY",) if options.recovery else ()),
        *(("DELEGATION",) if policy.roots else ()),
        *(("DOUBLE_CHECK",) if options.double_check else ()),
        *(("MEASURED_BOOT", own_version()) if options.measures else ()),
    ]
    # The update library parses images too, so every program of the build is told.
    definitions = [*generate.definitions(layout), *(("PQB_DELEGATION=1",) if policy.roots else ())]
    definitions += ["PQB_UNDER_TFM=1"] if board.starts_tfm else []
    settings = {
        "PQB_IMAGE_COUNT": len(layout.images),
        "PQB_MODE": layout.mode,
        "PQB_EITHER_SLOT": "ON" if layout.starts_either_slot else "OFF",
        "PQB_EXTERNAL_FLASH": "ON" if layout.uses_external else "OFF",
        "PQB_EXTERNAL_SLOT": "ON" if layout.has_external_slot else "OFF",
        "PQB_LAYOUT_DEFINITIONS": " ".join([*definitions, *recovery.definitions(options, board)]),
        "PQB_HARDENED": int(options.hardening),
        "PQB_WANTS_SANDBOX": "ON" if wants_sandbox else "OFF",
        "PQB_PROFILE": options.profile,
        "PQB_LEAN": "ON" if compact or lean else "OFF",
        "PQB_KERNELS": "c" if lean >= Lean.C_KERNELS else kernels,
        "PQB_VERIFIER_OPTIONS": _verifier_options(options, board, lean),
        "PQB_CAUSES_BY_NUMBER": int(lean >= Lean.CAUSES_BY_NUMBER),
        "PQB_POLICY_TRAITS": " ".join(_policy_traits(policy)),
        "PQB_PARAMETER_SETS": " ".join(map(str, policy.parameter_sets)),
        "PQB_CRYPTO_OPTIONS": " ".join(crypto),
        "PQB_BOOTLOADER_OPTIONS": " ".join(bootloader),
        "PQB_SOFTWARE_ONLY": "OFF" if options.accelerator else "ON",
        "PQB_ENCRYPTION": "ON" if options.encryption else "OFF",
        "PQB_CIPHER_OPTIONS": "" if options.reencrypts else "NO_REENCRYPTION",
        "PQB_TRIAL_WATCHDOG_MS": options.trial_watchdog or 0,
        "PQB_LOCKS_FALLBACK": "ON" if options.lock_fallback else "OFF",
        "PQB_RECOVERY_PATCHES": "ON" if options.recovery_patches else "OFF",
        "PQB_SMALL_SAMPLES": "ON" if _is_small(layout) else "OFF",
        "PQB_USES_CONSOLE": "ON" if logs or options.recovery else "OFF",
    }
    if options.self_test:
        settings["PQB_SELF_TEST"] = " ".join(self_test.definitions(board, options.lock_fallback))
    if options.identity:
        settings |= identity.cmake_settings(layout, policy, options.measured_boot)
    if board.external and layout.uses_external:
        settings["PQB_EXTERNAL_START"] = hex(board.external.area.start)
        settings["PQB_EXTERNAL_SIZE"] = hex(board.external.area.size)
    return "".join(f"set({name} {value})\n" for name, value in settings.items())


def _is_small(layout: Layout) -> bool:
    """A layout that just held release 0.1.0's sample has no room for patches and resumption."""
    board = layout.board
    ram = (layout.ram_window.start if layout.ram_window else board.ram.end) - board.ram.start
    capacity = min(map(layout.capacity, range(len(board.samples))))
    return capacity < 36 * 1024 or ram < 20 * 1024


def _policy_traits(policy: Policy) -> list[str]:
    """Each lets the bootloader leave out the text of a refusal that it cannot make."""
    traits = {
        "PQB_POLICY_TAKES_ANY_PRODUCT": not (policy.vendor_uuid or any(policy.class_uuids)),
        "PQB_POLICY_TAKES_OLDER_VERSIONS": not policy.refuse_older_versions,
    }
    return [name for name, holds in traits.items() if holds]


def _verifier_options(options: BuildOptions, board: Board, lean: Lean) -> str:
    # On a Cortex-M4, plain C is chosen only for its size.
    for_size = options.profile == "portable" and board.kernels == "armv7em"
    if for_size or lean >= Lean.ROLLED_LOOPS:
        return "LEAN"
    # The Keccak that fits a cache is also the smaller one. Its second state, on both of the
    # sandbox's stacks, would take a further 1 KiB of the MPU's regions.
    wants_short_keccak = (board.has_small_cache or lean) and not options.double_check
    in_assembly = board.kernels == "armv7em" and lean < Lean.C_KERNELS
    return "CACHED" if in_assembly and wants_short_keccak else ""


def own_version() -> str:
    return ".".join(re.findall(r"\d+", metadata.version("pqboot"))[:3])


def _collect(result: Build, policy: Policy, work: Path) -> None:
    outputs = {name: (work / name).read_bytes() for name in result.compiled_files}
    tree = cmake_tree.CMakeTree(work)
    link_flags = tree.program("bootloader").link_flags
    for name in filter(lambda name: name.endswith(".map"), result.compiled_files):
        outputs[name] = LinkMap(work / name).without_local_names(link_flags)
    outputs["sbom.cdx.json"] = bill_of_materials(result, tree)
    if result.boot_trust:
        outputs |= factory_files(result.layout, outputs, own_version())
    code = outputs["bootloader.bin"]
    outputs["bootloader.hex"] = intel_hex(result.layout.board, code)
    for slot in result.layout.linked_slots:
        texts = {
            "partitions.overlay": devicetree.overlay(result.layout, slot),
            "zephyr.conf": zephyr_conf(result, policy.hashes, slot, bool(policy.roots)),
        }
        outputs |= {for_slot(name, slot): text.encode() for name, text in texts.items()}
    outputs["layout.json"] = result.to_json().encode()
    beside = {result.folder / name: content for name, content in outputs.items()}
    sdk_folder.write(result.sdk, package_files(result, tree), beside)
