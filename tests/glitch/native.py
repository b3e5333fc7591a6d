"""Compiles runner/ against the Unicorn of the PyPI wheel, and calls it."""

import ctypes
import enum
import functools
import subprocess
import tempfile
import weakref
from ctypes import POINTER, c_bool, c_char_p, c_size_t, c_uint8, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import NamedTuple

import unicorn

PAGE, FLASH_SIZE = 0x1000, 0x10_0000
RAM, RAM_SIZE = 0x2000_0000, 0x4_0000
CHIP_ID = bytes(range(8)).ljust(16, b"\0")

Ending = enum.IntEnum("Ending", "RUNNING HALTED FAULTED RESET HUNG LEFT", start=0)
Kind = enum.IntEnum("Kind", "NONE SKIP FLIP NEAR FAR", start=0)


class Fault(NamedTuple):
    step: int  # how many instructions the boot has executed before it
    kind: Kind = Kind.SKIP
    detail: int = 0  # see runner/runs.c


def _words(names):
    return [(name, c_uint32) for name in names.split()]


class Setup(ctypes.Structure):
    _fields_ = (
        ("flash", c_char_p),
        ("ram", c_char_p),
        ("secret_pieces", c_char_p),
        *_words("secret_piece_count code_end secret used_ram arena sandbox_main hijacked foreign"),
        ("lock_fails", c_uint32),
        ("keccak", c_uint32 * 3),
        ("sha256", c_uint32 * 3),
        ("frequent_point", c_uint32),
        ("milestones", c_uint32 * 8),
        ("work_limit", c_uint64),
    )


class Registers(ctypes.Structure):
    _fields_ = (("r", c_uint32 * 16), *_words("xpsr control psp padding"))


class Chip(ctypes.Structure):
    _fields_ = (
        ("flash", c_uint8 * FLASH_SIZE),
        ("ram", c_uint8 * RAM_SIZE),
        ("uart", c_uint8 * 0x4000),
        ("page_history", c_uint64 * (2 * FLASH_SIZE // PAGE)),
        ("acl", c_uint32 * 4 * 8),
        *_words("nvmc_config vtor uart_ready demcr watchpoints has_shown_secret"),
        *_words("parked_msp is_unprivileged"),
        ("mpu", c_uint32 * 18),
        ("flash_history", c_uint64 * 2),
        ("cpu", Registers),
        ("stray_pages", c_uint64),
        ("work", c_uint64),
        *_words("ending uart_size passes sandbox_faults"),
    )

    def read(self, start, size):
        return bytes(memoryview(self.flash)[start : start + size])

    def log(self):
        return bytes(memoryview(self.uart)[: self.uart_size])

    def changed_pages(self):
        return [PAGE * page for page, history in enumerate(self.page_history[::2]) if history]


class _Site(ctypes.Structure):
    _fields_ = _words("pc caller count first is_sandboxed")


class _Survey(ctypes.Structure):
    _fields_ = (
        ("chip", POINTER(Chip)),
        ("sites", POINTER(_Site)),
        ("site_by_step", POINTER(c_uint32)),
        ("steps_by_site", POINTER(c_uint32)),
        *_words("site_count step_count mark_count"),
        ("marks", c_uint32 * 4096),
    )


class _Run(ctypes.Structure):
    _fields_ = _words("step kind detail second_pc result")


_Judge = ctypes.CFUNCTYPE(c_uint32, POINTER(Chip), c_bool)
_Tracer = ctypes.CFUNCTYPE(None, POINTER(Registers))


@functools.cache
def library():
    wheel = Path(unicorn.__file__).parent
    sources = sorted((Path(__file__).parent / "runner").glob("*.c"))
    engine = next((wheel / "lib").glob("libunicorn.so*"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "runner.so"
        flags = ["-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-Wl,-Bsymbolic"]
        unicorn_flags = ["-isystem", wheel / "include", engine, f"-Wl,-rpath,{engine.parent}"]
        subprocess.run(["cc", *flags, *sources, *unicorn_flags, "-o", path], check=True)
        runner = ctypes.CDLL(str(path))
    runner.glitch_survey.argtypes = (POINTER(Setup), c_char_p)
    runner.glitch_survey.restype = POINTER(_Survey)
    runner.glitch_free_survey.argtypes = (c_void_p,)
    runner.glitch_boot.argtypes = (POINTER(Setup), POINTER(Chip))
    campaign = POINTER(Setup), c_char_p, c_void_p, c_size_t
    runner.glitch_run.argtypes = (*campaign, _Judge, _Tracer, c_bool)
    runner.glitch_run.restype = c_size_t
    return runner


def boot(setup):
    """The chip after a boot with no fault."""
    chip = Chip()
    library().glitch_boot(setup, chip)
    return chip


class Survey:
    """A boot with no fault. A site is an instruction as reached through one chain of calls."""

    def __init__(self, setup, marker=None):
        pointer = library().glitch_survey(setup, marker)
        weakref.finalize(self, library().glitch_free_survey, pointer)
        self._survey = found = pointer.contents
        self.chip = Chip.from_buffer_copy(found.chip.contents)
        self.step_count = found.step_count
        self.marks = found.marks[: found.mark_count]

    @functools.cached_property
    def sites(self):
        return self._survey.sites[1 : self._survey.site_count]

    def steps(self, site):
        return self._survey.steps_by_site[site.first : site.first + site.count]

    def step(self, site, execution):
        return self._survey.steps_by_site[site.first + execution]

    def _site_at(self, step):
        return self._survey.sites[self._survey.site_by_step[step]]

    def pc(self, step):
        return self._site_at(step).pc

    def is_sandboxed(self, step):
        return bool(self._site_at(step).is_sandboxed)

    def caller_pc(self, site):
        return self._survey.sites[site.caller].pc

    def callers(self, step):
        """The addresses of the calls that lead to a step, innermost first."""
        site, calls = self._site_at(step), []
        while site.caller:
            site = self._survey.sites[site.caller]
            calls.append(site.pc)
        return calls

    def same_step(self, other, step):
        """The step that is here what `step` is in another boot of the same binary, or None."""
        execution = other.steps(other._site_at(step)).index(step)
        for site in self._sites_by_pc.get(other.pc(step), ()):
            if execution < site.count and self.callers(self.step(site, 0)) == other.callers(step):
                return self.step(site, execution)
        return None

    def execution(self, step):
        """Counted from 1, over all the chains of calls."""
        same = self._sites_by_pc[self.pc(step)]
        return sum(earlier <= step for site in same for earlier in self.steps(site))

    @functools.cached_property
    def _sites_by_pc(self):
        table = {}
        for site in self.sites:
            table.setdefault(site.pc, []).append(site)
        return table


class Run(NamedTuple):
    fault: Fault
    second_pc: int  # of its second skip, or 0
    outcome: object
    next_boot: object  # None if there was none


def run(setup, is_decision, faults, judge, tracer=None, judge_next=None):
    """A Run for each fault, in order. With `judge_next`, a changed flash is booted again."""
    runs = (_Run * len(faults))(*(_Run(*fault) for fault in sorted(faults)))
    numbers, errors = {}, []

    def on_end(chip, is_next_boot):
        try:
            verdict = (judge_next if is_next_boot else judge)(chip.contents)
            return numbers.setdefault(verdict, len(numbers) + 1)
        except BaseException as error:  # ctypes would print it and go on
            errors.append(error)
            return 0

    on_step = _Tracer(lambda cpu: tracer(cpu.contents)) if tracer else _Tracer()
    callbacks = _Judge(on_end), on_step, judge_next is not None
    done = library().glitch_run(setup, is_decision, runs, len(runs), *callbacks)
    if errors:
        raise errors[0]
    if done != len(runs):
        raise ValueError(f"the boot ends before step {runs[done].step}")
    if len(numbers) > 0xFFFF:
        raise ValueError("the judge has too many different verdicts")
    verdicts = [None, *numbers]
    return [
        Run(
            Fault(run.step, Kind(run.kind), run.detail),
            run.second_pc,
            verdicts[run.result & 0xFFFF],
            verdicts[run.result >> 16],
        )
        for run in runs
    ]
