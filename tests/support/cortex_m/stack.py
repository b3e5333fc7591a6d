"""Finds a bound on the stack of a linked Thumb-2 program, from its machine code.

It follows every path from an entry point and tracks SP. Whatever it cannot follow is an error:
an indirect call, recursion, SP set from a register, or two paths that meet with different depths.
It trusts that a return goes back to the caller, and that a jump table's index is in range.
"""

import bisect
import re
import struct
from dataclasses import dataclass

import capstone
from capstone import arm_const as arm
from elftools.elf.elffile import ELFFile

# Eight registers, and a word of padding that keeps SP aligned to 8 bytes.
EXCEPTION_FRAME = 36
CORE_VECTORS = 16
BRANCHES = (arm.ARM_INS_B, arm.ARM_INS_CBZ, arm.ARM_INS_CBNZ)
STORES = ("str", "stm", "vst")


class UnprovableError(Exception):
    pass


@dataclass(frozen=True)
class Bound:
    size: int
    path: tuple  # the deepest chain of calls, as (function, its own bytes)
    returns: bool = False


class Program:
    def __init__(self, path):
        self.decoder = capstone.Cs(
            capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS
        )
        self.decoder.detail = True
        with path.open("rb") as file:
            elf = ELFFile(file)
            text = elf.get_section_by_name(".text")
            self.start, self.text = text["sh_addr"], text.data()
            symbols = [
                symbol
                for symbol in elf.get_section_by_name(".symtab").iter_symbols()
                if symbol["st_shndx"] == elf.get_section_index(".text")
            ]
        functions = (s for s in symbols if s["st_info"]["type"] == "STT_FUNC")
        self.functions = {s.name: s["st_value"] & ~1 for s in functions}
        self.names = sorted((address, name) for name, address in self.functions.items())
        # The assembler's mapping symbols: $t starts code, $d starts data.
        self.regions = sorted((s["st_value"], s.name[:2]) for s in symbols if s.name[:1] == "$")
        self.bounds = {}

    def from_reset(self):
        """The reset handler's bound, and on top of it the deepest handler of one exception."""
        _, reset, *others = struct.unpack_from(f"<{CORE_VECTORS}I", self.text)
        main = self.bound(reset & ~1)
        handler = max((self.bound(a & ~1) for a in others if a), key=lambda bound: bound.size)
        path = (*main.path, ("(exception frame)", EXCEPTION_FRAME), *handler.path)
        return Bound(main.size + EXCEPTION_FRAME + handler.size, path)

    def in_sandbox(self):
        """The sandbox has a stack of its own, on which an exception leaves only its frame."""
        if "pqb_sandbox_main" not in self.functions:
            return Bound(0, ())
        main = self.bound(self.functions["pqb_sandbox_main"])
        return Bound(main.size + EXCEPTION_FRAME, main.path)

    def bound(self, entry):
        if entry not in self.bounds:
            self.bounds[entry] = None
            self.bounds[entry] = self._explore(entry)
        if self.bounds[entry] is None:
            self._give_up(entry, "recursion")
        return self.bounds[entry]

    def _name(self, address):
        return self.names[bisect.bisect(self.names, address, key=lambda n: n[0]) - 1][1]

    def _give_up(self, address, why):
        raise UnprovableError(f"{why} at {address:#x}, in {self._name(address)}")

    def _region(self, address):
        """Its kind, and its bytes from `address` on."""
        after = bisect.bisect(self.regions, address, key=lambda region: region[0])
        end = self.regions[after][0] - self.start if after < len(self.regions) else None
        return self.regions[after - 1][1], self.text[address - self.start : end]

    def _decode(self, address):
        kind, code = self._region(address)
        instruction = next(self.decoder.disasm(code[:4], address, 1), None)
        if kind != "$t" or instruction is None:
            self._give_up(address, "a path that leaves the code")
        return instruction

    def _explore(self, entry):
        seen, returns = {}, False
        deepest = Bound(0, ((self._name(entry), 0),))
        # A plan says which of the next instructions run, inside an IT block. None: either.
        pending = [(entry, 0, ())]
        while pending:
            address, depth, plan = pending.pop()
            if (address, plan) in seen:
                if seen[address, plan] != depth:
                    self._give_up(address, "paths that meet with different depths")
                continue
            seen[address, plan] = depth
            instruction = self._decode(address)
            following = address + instruction.size
            if instruction.id == arm.ARM_INS_IT:
                for holds in "te":
                    plan = tuple(letter == holds for letter in instruction.mnemonic[1:])
                    pending.append((following, depth, plan))
                continue
            runs, plan = (plan[0], plan[1:]) if plan else (True, ())
            if runs is not True:
                pending.append((following, depth, plan))
            if runs is False:
                continue
            if instruction.update_flags:
                plan = (None,) * len(plan)
            depth += self._growth(instruction)

            callee = Bound(0, (), returns=True)
            if instruction.id == arm.ARM_INS_BL:
                callee = self.bound(instruction.operands[0].imm)
            if depth + callee.size > deepest.size:
                deepest = Bound(depth + callee.size, ((self._name(address), depth), *callee.path))

            if self._is_return(instruction):
                if depth != 0:
                    self._give_up(address, "a return with SP not restored")
                returns = True
            elif callee.returns:
                targets, falls_through = self._successors(instruction)
                pending += [(target, depth, ()) for target in targets]
                pending += [(following, depth, plan)] * falls_through
        return Bound(deepest.size, deepest.path, returns)

    @staticmethod
    def _is_return(instruction):
        text = instruction.op_str
        if instruction.id == arm.ARM_INS_BX:
            return text == "lr"
        if instruction.id == arm.ARM_INS_POP or text.startswith("sp!"):
            return text.endswith("pc}")
        return instruction.id == arm.ARM_INS_LDR and text.startswith("pc, [sp], ")

    def _successors(self, instruction):
        """Where it may jump, and whether it may go on to the next instruction."""
        text, after = instruction.op_str, instruction.address + instruction.size
        if instruction.id in BRANCHES:
            always = instruction.id == arm.ARM_INS_B and instruction.cc == arm.ARM_CC_AL
            return [instruction.operands[-1].imm], not always
        if instruction.id in (arm.ARM_INS_TBB, arm.ARM_INS_TBH) and text.startswith("[pc"):
            entry = "<B" if instruction.id == arm.ARM_INS_TBB else "<H"
            table = self._region(after)[1]
            offsets = (2 * offset for (offset,) in struct.iter_unpack(entry, table))
            return [after + offset for offset in offsets if offset >= len(table)], False
        if targets := self._address_table(instruction):
            return targets, False
        if instruction.id == arm.ARM_INS_UDF:
            return [], False
        if instruction.id == arm.ARM_INS_MSR and text.startswith("msp"):
            return [], False  # the hand-over: from here on, the stack is the application's
        if instruction.id == arm.ARM_INS_BX and "hand_over" in self._name(instruction.address):
            return [], False  # to its last steps, in RAM
        jumps = (arm.ARM_INS_BX, arm.ARM_INS_BLX, arm.ARM_INS_TBB, arm.ARM_INS_TBH)
        if instruction.id in jumps or text.startswith("pc,") or text.endswith("pc}"):
            self._give_up(instruction.address, "an indirect jump or call")
        return [], True

    def _address_table(self, instruction):
        """GCC's switch with a backward target: `adr rX, table`, then `ldr pc, [rX, rY, lsl #2]`."""
        jump = re.fullmatch(r"pc, \[(\w+), \w+, lsl #2\]", instruction.op_str)
        if instruction.id != arm.ARM_INS_LDR or not jump:
            return []
        before = self._decode(instruction.address - 2)
        if before.id != arm.ARM_INS_ADR or not before.op_str.startswith(f"{jump[1]},"):
            return []
        kind, table = self._region((before.address + 4 & ~3) + before.operands[1].imm)
        return [word & ~1 for (word,) in struct.iter_unpack("<I", table)] if kind == "$d" else []

    def _growth(self, instruction):
        """How many bytes it pushes; negative if it pops."""
        name, text, operands = instruction.mnemonic, instruction.op_str, instruction.operands
        if instruction.id == arm.ARM_INS_PUSH:
            return 4 * len(operands)
        if instruction.id == arm.ARM_INS_POP:
            return -4 * len(operands)
        if text.startswith("sp!") and name.startswith(("stmdb", "ldm")):
            return 4 * (len(operands) - 1) * (1 if "db" in name else -1)
        if "[sp" in text and instruction.writeback:
            last = operands[-1]
            return -(last.imm if last.type == arm.ARM_OP_IMM else last.mem.disp)
        if text.startswith(("sp, #", "sp, sp, #")) and name.startswith(("add", "sub")):
            return operands[-1].imm * (1 if name.startswith("sub") else -1)
        writes_sp = text.startswith(("sp,", "sp!")) and not name.startswith((*STORES, "ldm", "cmp"))
        if writes_sp or "sp!" in text or name.startswith(("vpush", "vpop")):
            self._give_up(instruction.address, f"`{name} {text}`, which changes SP")
        return 0
