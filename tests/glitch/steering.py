"""Skips after which privileged code jumps to an address that depends on an image, or on what the
application left in RAM.

In the scenarios such a jump ends in a fault. An image built for the one skip could instead send it
to a place of the attacker's choice in the bootloader's code, which the MPU cannot prevent.
"""

import copy
import random
import struct
from dataclasses import replace
from typing import NamedTuple

from tests.glitch import images, lattice, scenarios
from tests.glitch.campaign import Bench
from tests.glitch.native import PAGE, Ending, Fault
from tests.glitch.target import put
from tests.support.boot.forge import tlv
from tests.support.mldsa import signer

FILLS = 0x77, 0x55  # odd, and of z's range
OTHER_DEVICES = 8  # as one bit of a proof may decide where a skip leads


class Steered(NamedTuple):
    step: int
    instruction: str
    target: int
    is_keyed: bool  # it depends on the device's secret too, as a proof does, so nobody chose it

    def __str__(self):
        return f"step {self.step}: {self.instruction} leads to {self.target:#x}"


def _hashed_part(slot, byte):
    """Every byte that the parser lets pass has this value, so that alignment does not matter."""
    fill = bytes([byte])
    signed = images.Draft(slot, counter=byte * 0x01010101, filler=fill * 256).signed_bytes()
    start, end = images.HEADER_SIZE, images.HEADER_SIZE + images.BODY_SIZE
    header = (signed[:4] + fill * 4 + signed[8:20]).ljust(start, fill)
    return (header + signed[start : start + 8]).ljust(end, fill) + signed[end:]


def forged(slot, byte):
    hints = signer.encode_hints(lattice.PARAMS, lattice.NO_HINTS)
    signature = bytes([byte]) * (lattice.SIGNATURE_SIZE - len(hints)) + hints
    return images.with_hash(_hashed_part(slot, byte) + signature)


def too_large(slot, byte):
    image = forged(slot, byte)
    return image[:12] + bytes([byte]) * 4 + image[16:]


def padded(slot, byte):
    """A genuine image, with as many unsigned bytes as the parser lets pass."""
    image = images.Draft(slot, version=2, counter=6).signed()
    tlvs = image[-36:] + tlv(0x02, bytes([byte]) * 512) + tlv(0x23, bytes([byte]) * 384)
    return image[:-40] + struct.pack("<HH", 0x6907, 4 + len(tlvs)) + tlvs


# Each makes an image from a slot's address and a byte, and says where it goes and what is logged.
CASES = {
    "steering/forged": (forged, scenarios.in_primary, "signature"),
    "steering/forged-update": (forged, scenarios.as_update, "signature"),
    "steering/too-large-update": (too_large, scenarios.as_update, "too large"),
    "steering/padded-update": (padded, scenarios.as_update, "swapping"),
}


def _bench(target, case, byte, seed):
    make, place, expected = CASES[case]
    image = make(target.primary, byte)
    thorough_in = scenarios.EVERYWHERE if target.has_sandbox else scenarios.AUTHENTICATION
    scenario = place(target, image, expected, thorough_in=thorough_in, skips_every_frame=True)
    if make is padded:
        scenario = replace(scenario, bad=(), genuine=(*scenario.genuine, image), commits=True)
    trailer = target.slots.secondary.end - PAGE
    flash = put(scenario.flash, trailer, bytes([byte]) * (PAGE - 32))
    return Bench(target, case, seed, replace(scenario, flash=flash, ram_word=byte * 0x01010101))


def _derailed(bench, faults):
    """For each step whose skip ends in a jump that faults: where to."""

    def where(chip):
        pc, is_thumb = chip.cpu.r[15], chip.cpu.xpsr >> 24 & 1
        is_known = pc in bench.target.code.text or pc == bench.target.entry
        is_wild = chip.ending in (Ending.FAULTED, Ending.LEFT) and not is_known
        return pc if is_wild or (chip.ending == Ending.FAULTED and not is_thumb) else None

    return {fault.step: pc for fault, _, pc, _ in bench.run(faults, judge=where) if pc is not None}


def _ending_otherwise(ends, bench, twin):
    """Those of `ends` at which the same skip in the twin's boot leads somewhere else."""
    steps = {step: twin.survey.same_step(bench.survey, step) for step in ends}
    steps = {step: same for step, same in steps.items() if same is not None}
    twin_ends = _derailed(twin, [Fault(same) for same in steps.values()])
    return {step: ends[step] for step, same in steps.items() if twin_ends.get(same) != ends[step]}


def steered_jumps(target, case, selection):
    """Compares the same skips under two images, and under several secrets."""
    first, second = (_bench(target, case, byte, selection.seed) for byte in FILLS)
    faults = [one for one in first.faults(selection) if not first.survey.is_sandboxed(one.step)]
    jumps = _ending_otherwise(_derailed(first, faults), first, second)
    chosen = dict(jumps)
    for number in range(OTHER_DEVICES):
        if chosen:
            other_device = copy.copy(target)
            other_device.stored_secret = random.Random(number).randbytes(len(target.stored_secret))
            twin = _bench(other_device, case, FILLS[0], selection.seed)
            keyed = _ending_otherwise(chosen, first, twin)
            chosen = {step: to for step, to in chosen.items() if step not in keyed}
    return [
        Steered(step, target.code.describe(first.survey.pc(step)), to, step not in chosen)
        for step, to in jumps.items()
    ]
