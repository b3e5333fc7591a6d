"""Builds of the verifier, behind one way to call them.

An argument is an int, bytes (read-only) or a bytearray (updated in place). `misalign` moves every
read-only buffer that many bytes past a word boundary.
"""

import bisect
import functools
import struct
import subprocess

import unicorn
from elftools.elf.elffile import ELFFile
from unicorn import arm_const

from tests.support.mldsa import reference

VALID, INVALID = 0x3CA5965A, 0x435A69A5
SHAKE_SIZE = 208

expand_key = functools.cache(reference.expand_key)


def words(*numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


class Target:
    def __init__(self, profile, long_multiply):
        self.expanded = profile.startswith("expanded")
        self.long_multiply = long_multiply  # whether its kernels use one

    def _verdict(self, function, key, signature, *rest, misalign):
        if self.expanded:
            function, key = f"{function}_expanded", expand_key(key)
        verdict = self.call(
            function, key, len(key), signature, len(signature), *rest, misalign=misalign
        )
        assert verdict in (VALID, INVALID)
        return verdict == VALID

    def verify(self, key, signature, message, context=b"", misalign=0):
        rest = (message, len(message), context, len(context))
        return self._verdict("mldsa_verify", key, signature, *rest, misalign=misalign)

    def verify_mu(self, key, signature, mu, misalign=0):
        return self._verdict("mldsa_verify_mu", key, signature, mu, misalign=misalign)


class Host(Target):
    """A process under ASan and UBSan, or under the command `wrapper`."""

    def __init__(self, program, profile, wrapper=()):
        super().__init__(profile, long_multiply=profile == "unrolled")
        self.process = subprocess.Popen(
            [*wrapper, program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def close(self):
        self.process.communicate()
        assert self.process.returncode == 0

    def _receive(self, size):
        data = self.process.stdout.read(size)
        assert len(data) == size, "the driver died; see its standard error"
        return data

    def call(self, name, *arguments, misalign=0):
        request = words(len(name)) + name.encode() + words(len(arguments))
        for argument in arguments:
            if isinstance(argument, int):
                request += words(0, argument)
            elif isinstance(argument, bytes):
                request += words(1, len(argument), misalign) + argument
            else:
                request += words(2, len(argument), 0) + argument
        self.process.stdin.write(request)
        self.process.stdin.flush()
        result = int.from_bytes(self._receive(4), "little")
        for argument in arguments:
            if isinstance(argument, bytearray):
                argument[:] = self._receive(len(argument))
        return result


CPUS = {
    "cortex-m0plus": arm_const.UC_CPU_ARM_CORTEX_M0,
    "cortex-m4": arm_const.UC_CPU_ARM_CORTEX_M4,
    "cortex-m33": arm_const.UC_CPU_ARM_CORTEX_M33,
}
SAVED = {getattr(arm_const, f"UC_ARM_REG_R{n}"): 0x11111111 * n for n in range(4, 12)}
FIRST_FOUR = [getattr(arm_const, f"UC_ARM_REG_R{n}") for n in range(4)]


class Emulated(Target):
    """An image under Unicorn. It has no hooks, for speed, until a test adds them."""

    SIZE = 0x40000
    CODE, RETURN, READ_ONLY, WRITABLE, STACK = 0, SIZE - 4, 0x100000, 0x200000, 0x300000
    STACK_TOP = STACK + SIZE - 64

    def __init__(self, image, cpu, profile):
        super().__init__(profile, long_multiply=profile != "portable" and cpu != "cortex-m0plus")
        self.uc = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        self.uc.ctl_set_cpu_model(CPUS[cpu])
        self._map_memory()
        self._load(image)

    def _map_memory(self):
        self.uc.mem_map(self.CODE, self.SIZE, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        self.uc.mem_map(self.READ_ONLY, self.SIZE, unicorn.UC_PROT_READ)
        for start in (self.WRITABLE, self.STACK):
            self.uc.mem_map(start, self.SIZE, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)

    def _load(self, image):
        with image.open("rb") as file:
            elf = ELFFile(file)
            self.entry = elf["e_entry"]
            for segment in elf.iter_segments("PT_LOAD"):
                self.uc.mem_write(segment["p_vaddr"], segment.data())
            self.functions = sorted(
                (symbol["st_value"] & ~1, symbol.name)
                for symbol in elf.get_section_by_name(".symtab").iter_symbols()
                if symbol["st_info"]["type"] == "STT_FUNC"
            )
        self.instruction_limit = 0  # none
        self.buffers = []  # the addresses of each buffer of the current call

    def place_of(self, address):
        start, name = self.functions[bisect.bisect(self.functions, address, key=lambda f: f[0]) - 1]
        return f"{name}+{address - start:#x}"

    def _place(self, arguments, misalign):
        free = {bytes: self.READ_ONLY, bytearray: self.WRITABLE}
        self.buffers, values = [], []
        for argument in arguments:
            if isinstance(argument, int):
                values.append(argument)
                continue
            kind = type(argument)
            address = free[kind] + 64 + (misalign if kind is bytes else 0)
            free[kind] = address + len(argument) + 64 & -8
            self.uc.mem_write(address, bytes(argument))
            self.buffers.append(range(address, address + len(argument)))
            values.append(address)
        return values

    def _run(self, values):
        uc = self.uc
        for register, value in [*zip(FIRST_FOUR, values, strict=False), *SAVED.items()]:
            uc.reg_write(register, value)
        uc.mem_write(self.STACK_TOP, words(*values[4:]))
        uc.reg_write(arm_const.UC_ARM_REG_SP, self.STACK_TOP)
        uc.reg_write(arm_const.UC_ARM_REG_LR, self.RETURN | 1)
        uc.emu_start(self.entry | 1, self.RETURN, count=self.instruction_limit)
        assert uc.reg_read(arm_const.UC_ARM_REG_SP) == self.STACK_TOP
        assert {register: uc.reg_read(register) for register in SAVED} == SAVED
        return uc.reg_read(arm_const.UC_ARM_REG_R0)

    def enter(self, *arguments):
        """Calls the image's entry point with these arguments."""
        return self._run(self._place(arguments, 0))

    def call(self, name, *arguments, misalign=0):
        values = self._place(arguments, misalign)
        table = self.STACK
        self.uc.mem_write(table, words(*values) + name.encode() + b"\0")
        result = self._run([table + 4 * len(values), table])
        for argument, address in zip(arguments, values, strict=True):
            if isinstance(argument, bytearray):
                argument[:] = self.uc.mem_read(address, len(argument))
        return result
