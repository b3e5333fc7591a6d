"""Glitches in a board's last steps. tests/glitch has the nRF52840's whole campaign."""

import collections
import contextlib

import unicorn
from elftools.elf.elffile import ELFFile

LEFT_OVER = b"\xa7"
STEP_LIMIT = 100_000


def symbols(elf):
    """Addresses by name, without the Thumb bit or link-time optimisation's suffix."""
    with elf.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".symtab").iter_symbols()
        return {symbol.name.split(".")[0]: symbol["st_value"] & ~1 for symbol in table}


def divert(firmware, function, *statements):
    """A Renode command: the first call of the function runs these first."""
    address = symbols(firmware.folder / "bootloader.elf")[function]
    script = "; ".join([*statements, f"self.RemoveHooksAt({address})"])
    return f'cpu AddHook {address} "{script}"'


def set_register(number, value):
    return f"self.SetRegisterUlong({number}, {value})"


def is_risc_v(firmware):
    return firmware.layout.board.cpu.startswith("rv")


def fool_first_lock_check(firmware):
    """A Renode command: the first call of the port's is_locked() returns true, unchecked."""
    result, link = (10, 1) if is_risc_v(firmware) else (0, 14)
    returning = f"self.PC = self.GetRegister({link})"
    return divert(firmware, "is_locked", set_register(result, 1), returning)


class HandOver:
    """A board's hand-over code under Unicorn, on RAM that is full of the bootloader's leftovers.
    A subclass gives ROUTINE, THUMB, the registers PC and ARGUMENT, and chip()."""

    def __init__(self, firmware, body):
        self.board = firmware.layout.board
        self.names = symbols(firmware.folder / "bootloader.elf")
        self.vectors = firmware.layout.images[0].primary.start + firmware.layout.header_size
        self.flash = firmware.build.bootloader().ljust(self.vectors - self.board.flash.start) + body
        self.boot = firmware.layout.boot
        self.used_ram = self.names["pqb_used_ram_end"] - self.board.ram.start

    def run(self, skip=None):
        """Skips the instruction of that number. Returns the addresses that it went through, and the
        chip as it left the bootloader's flash and RAM, or None if it faulted or never left."""
        uc, ram, trace, left = self.chip(), self.board.ram, [], []
        for area in (self.board.flash, ram):
            uc.mem_map(area.start, area.size)
        uc.mem_write(self.board.flash.start, self.flash)
        uc.mem_write(ram.start, LEFT_OVER * ram.size)
        uc.reg_write(self.ARGUMENT, self.vectors)

        def on_instruction(uc, address, size, _):
            is_ours = (
                self.boot.start <= address < self.boot.end
                or ram.start <= address < ram.start + self.used_ram
            )
            if not is_ours:
                left.append(address)
                uc.emu_stop()
                return
            if len(trace) == skip:
                uc.reg_write(self.PC, address + size | self.THUMB)
            trace.append(address)

        uc.hook_add(unicorn.UC_HOOK_CODE, on_instruction)
        with contextlib.suppress(unicorn.UcError):
            uc.emu_start(self.names[self.ROUTINE] | self.THUMB, 0, count=STEP_LIMIT)
        return trace, uc if left else None

    def outcomes(self):
        """(address, chip) for each skip after which other code runs. An instruction of a loop is
        skipped in its first two rounds and in its last."""
        trace, chip = self.run()
        assert chip, "without a skip, the image must start"
        rounds = collections.defaultdict(list)
        for number, address in enumerate(trace):
            rounds[address].append(number)
        for address, numbers in rounds.items():
            for number in {*numbers[:2], numbers[-1]}:
                if chip := self.run(number)[1]:
                    yield address, chip

    def is_wiped(self, chip):
        return LEFT_OVER * 4 not in chip.mem_read(self.board.ram.start, self.used_ram)
