"""SVC and its return, which Unicorn leaves to us. Nothing is checked: tests/glitch does that."""

import struct

import unicorn
from unicorn import arm_const as arm

TOOK_SVC, RETURNS = 2, 8  # as Unicorn numbers them
SVC, THUMB, PADDED = 11, 1 << 24, 1 << 9
TO_MAIN_STACK, TO_PROCESS_STACK = 0xFFFF_FFF9, 0xFFFF_FFFD
FRAME = struct.Struct("<8I")
SP, PSP, LR, PC, XPSR, *SCRATCH = (
    getattr(arm, f"UC_ARM_REG_{name}")
    for name in ("SP", "PSP", "LR", "PC", "XPSR", "R0", "R1", "R2", "R3", "R12")
)


class Exceptions:
    """Unicorn stays on its main stack: a change of stacks is a change of that one's pointer."""

    def __init__(self, uc):
        self.count, self.parked_msp = 0, None
        uc.hook_add(unicorn.UC_HOOK_INTR, self._on_exception)

    def _on_exception(self, uc, kind, _):
        self.count += 1
        {TOOK_SVC: self._enter, RETURNS: self._leave}.get(kind, unicorn.Uc.emu_stop)(uc)

    def _enter(self, uc):
        sp = uc.reg_read(SP)
        frame = sp - FRAME.size & ~7
        xpsr = uc.reg_read(XPSR) | (PADDED if sp & 4 else 0)
        uc.mem_write(frame, FRAME.pack(*map(uc.reg_read, (*SCRATCH, LR, PC)), xpsr))
        uc.reg_write(XPSR, THUMB | SVC)
        if self.parked_msp:
            uc.reg_write(PSP, frame)
        uc.reg_write(SP, self.parked_msp or frame)
        uc.reg_write(LR, TO_PROCESS_STACK if self.parked_msp else TO_MAIN_STACK)
        uc.reg_write(PC, *struct.unpack("<I", uc.mem_read(4 * SVC, 4)))

    def _leave(self, uc):
        to_process_stack = uc.reg_read(PC) | 1 == TO_PROCESS_STACK
        self.parked_msp = uc.reg_read(SP) if to_process_stack else None
        frame = uc.reg_read(PSP if to_process_stack else SP)
        *values, pc, xpsr = FRAME.unpack(uc.mem_read(frame, FRAME.size))
        for register, value in zip((*SCRATCH, LR), values, strict=True):
            uc.reg_write(register, value)
        uc.reg_write(SP, frame + FRAME.size + (4 if xpsr & PADDED else 0))
        uc.reg_write(XPSR, xpsr & ~PADDED)
        uc.reg_write(PC, pc | 1)
