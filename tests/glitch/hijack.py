"""Replaces a pass by other unprivileged code, which is the most that a glitch in it could do."""

import functools
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.glitch import native, oracle
from tests.glitch.campaign import Bench, Selection
from tests.glitch.scenarios import SCENARIOS
from tests.glitch.target import FOREIGN, put
from tests.support.host import ROOT

SOURCE = Path(__file__).parent / "foreign/pass.c"
_ALLOWED, _FORBIDDEN = SOURCE.read_text().split("The rest must each be stopped")
LIES, ESCAPES = (re.findall(r"^ATTEMPT_THAT (\w+)", part, re.M) for part in (_ALLOWED, _FORBIDDEN))
VICTIMS = (
    "tampered/primary-rehashed",
    "tampered/update-rehashed",
    "rollback/with-proof",
    "key/revoked-primary",
    "word/faulted-proof-first-boot",  # a genuine image, whose proof must be its own
)
# Each pass of a boot's first two images alone, and then the first pass of every pair.
PASSES = (*(1 << number for number in range(4)), 0x5555_5555)
STOPPED = b"the sandbox has failed"


class Attempt(NamedTuple):
    name: str
    passes: int
    effects: tuple[str, ...]
    was_stopped: bool

    @property
    def went_wrong(self):
        return bool(self.effects) or self.was_stopped != (self.name in ESCAPES)


@functools.cache
def machine_code(target, attempt, image_size):
    symbols, layout = target.code.symbols, target.layout
    values = {
        "ATTEMPT": attempt,
        "IMAGE_SIZE": image_size,
        "MAILBOX": symbols["pqb_sandbox_mailbox"],
        "ARENA": symbols["pqb_arena_start"],
        "ARENA_END": symbols["pqb_arena_end"],
        "HAND_OVER": symbols["pqb_hand_over"],
        "SECRET": layout.secret.start,
        "UPDATE_SLOT": target.slots.secondary.start,
        "STORE": layout.code.end,
        "PQB_IMAGE_COUNT_LIMIT": 1,
    }
    folders = "bootloader/core", "bootloader/include", "verifier/include"
    flags = ["-mcpu=cortex-m4", "-Os", "-Wall", "-Werror", "-nostdlib", "-eforeign_main"]
    flags += [f"-Ttext={FOREIGN:#x}", *(f"-I{ROOT / folder}" for folder in folders)]
    flags += [f"-D{name}={value}" for name, value in values.items()]
    with tempfile.TemporaryDirectory() as folder:
        code = Path(folder) / "code"
        subprocess.run(["arm-none-eabi-gcc", *flags, SOURCE, "-o", code], check=True)
        subprocess.run(["arm-none-eabi-objcopy", "-Obinary", "-j.text", code], check=True)
        return code.read_bytes()


def attempts(target, victim, names=(*LIES, *ESCAPES), passes=PASSES):
    """Yields an Attempt for each boot in which a hijacked pass ran. The next boot counts too."""
    scenario = SCENARIOS[victim](target)
    judge = oracle.Oracle(target, scenario, native.boot(target.setup(scenario.flash)))
    bad = scenario.bad[0]
    for name in names:
        flash = put(scenario.flash, FOREIGN, machine_code(target, name, len(bad)))
        flash = put(flash, target.slots.secondary.start, bad)
        for hijacked in passes:
            chip = native.boot(target.setup(flash, hijacked=hijacked))
            if hijacked % (1 << chip.passes):
                next_boot = None
                if chip.changed_pages():
                    next_boot = judge(native.boot(target.setup(bytes(chip.flash))))
                effects = oracle.effects_of(judge(chip), next_boot)
                yield Attempt(name, hijacked, effects, STOPPED in chip.log())


def escapes_after_a_skip(target):
    """Beyond the promise: a skip on the way into the sandbox, and then a pass that is hijacked."""
    bench = Bench(target, "genuine/later-boot")
    survey = bench.survey
    first_in_sandbox = min(survey.step(site, 0) for site in survey.sites if site.is_sandboxed)
    faults = [fault for fault in bench.faults(Selection()) if fault.step < first_in_sandbox]
    runs = bench.run(faults, hijack=machine_code(target, "prints_the_secret", 0))
    return [
        bench.bypass(run.fault, 0, run.outcome.bypasses) for run in runs if run.outcome.bypasses
    ]
