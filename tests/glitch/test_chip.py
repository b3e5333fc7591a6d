"""The model of the chip, under a few instructions at a time."""

import struct
import subprocess

import pytest

from tests.glitch import native
from tests.glitch.native import RAM, Ending

CODE_END, SECRET, SLOT = 0x9000, 0xB000, 0xC000
CONFIG, ERASEPAGE, ACL = 0x4001_E504, 0x4001_E508, 0x4001_E800
MPU_CTRL, MPU_RBAR, MPU_RASR, AIRCR = 0xE000_ED94, 0xE000_ED9C, 0xE000_EDA0, 0xE000_ED0C
UART_TXD, DEMCR = 0x4000_251C, 0xE000_EDFC


def store(address, value, how="str"):
    return f"ldr r0, ={address}; ldr r1, ={value}; {how} r1, [r0];"


def load(address):
    return f"ldr r0, ={address}; ldr r2, [r0];"


def jump(address):
    return f"ldr r0, ={address}; bx r0;"


def lock(start, denied):
    return store(ACL, start) + store(ACL + 4, native.PAGE) + store(ACL + 8, denied)


def region(number, start, bits, access, *, executable=False, left_out=0):
    attributes = (not executable) << 28 | access << 24 | left_out << 8 | bits - 1 << 1 | 1
    return store(MPU_RBAR, start | 0x10 | number) + store(MPU_RASR, attributes)


MPU_ON = (
    region(0, 0, 32, 3)
    + region(1, 0, 15, 6, executable=True)
    + region(2, RAM, 15, 0, left_out=1)
    + store(MPU_CTRL, 1)
    + "isb;"
)
FINE = region(3, RAM + 0x40, 5, 0) + "isb;"


@pytest.fixture
def run(tmp_path):
    def run(program):
        source = f".syntax unified; .thumb; {program} wfi; .pool\n"
        code = tmp_path / "code"
        assemble = ["arm-none-eabi-as", "-mcpu=cortex-m4", "-o", code]
        subprocess.run(assemble, input=source, text=True, check=True)
        subprocess.run(["arm-none-eabi-objcopy", "-Obinary", code], check=True)
        flash = struct.pack("<II", RAM + native.PAGE, 9) + code.read_bytes()
        memories = flash.ljust(native.FLASH_SIZE, b"\xff"), bytes(native.RAM_SIZE)
        places = {"code_end": CODE_END, "secret": SECRET, "used_ram": native.PAGE}
        setup = native.Setup(*memories, b"a secret", 1, **places, work_limit=10_000)
        return native.Survey(setup).chip

    return run


ENDINGS = {
    "nothing": ("", Ending.HALTED),
    "a loop": ("b .;", Ending.HUNG),
    "an undefined instruction": ("udf #0;", Ending.FAULTED),
    "below RAM": (store(RAM - 4, 0), Ending.FAULTED),
    "a reset": (store(AIRCR, 0x05FA_0004), Ending.RESET),
    "a reset without its key": (store(AIRCR, 4), Ending.HALTED),
    "to the slot": (jump(SLOT + 1), Ending.LEFT),
    "to the store": (jump(CODE_END + 1), Ending.LEFT),
    "to RAM": (jump(RAM + 1), Ending.LEFT),
    "to RAM on the code bus": (jump(0x80_0001), Ending.LEFT),
    "to the slot, not as Thumb": (jump(SLOT), Ending.FAULTED),
    "to nowhere": (jump(0x3000_0001), Ending.FAULTED),
    "a byte into flash": (store(CONFIG, 1) + store(SLOT, 0, "strb"), Ending.FAULTED),
    "a page of its own erased": (store(CONFIG, 2) + store(ERASEPAGE, 0x1000), Ending.HALTED),
    "the open secret": (load(SECRET), Ending.HALTED),
    "the locked secret": (load(SECRET) + lock(SECRET, 6) + load(SECRET), Ending.FAULTED),
    "a second ACL write": (lock(SECRET, 6) + lock(SLOT, 2) + load(SECRET), Ending.FAULTED),
    "a locked page": (lock(SLOT, 2) + store(CONFIG, 1) + store(SLOT, 0), Ending.FAULTED),
    "MPU: a subregion left out": (MPU_ON + store(RAM, 0), Ending.HALTED),
    "MPU: no access": (store(RAM + 4096, 0) + MPU_ON + store(RAM + 4096, 0), Ending.FAULTED),
    "MPU: within a fine region": (MPU_ON + FINE + store(RAM + 0x3C, 0), Ending.HALTED),
    "MPU: just past it": (MPU_ON + FINE + store(RAM + 0x40, 0), Ending.FAULTED),
    "MPU: never execute": (MPU_ON + jump(SLOT + 1), Ending.FAULTED),
    "MPU: off again": (MPU_ON + store(MPU_CTRL, 0) + jump(SLOT + 1), Ending.LEFT),
}


@pytest.mark.parametrize("name", ENDINGS)
def test_how_a_run_ends(run, name):
    program, ending = ENDINGS[name]
    assert Ending(run(program).ending) is ending


def test_flash_changes_only_when_enabled_and_a_write_only_clears_bits(run):
    written = store(SLOT, 0) + store(CONFIG, 1) + store(SLOT, 0xFF0F) + store(SLOT, 0xF0FF)
    chip = run(written + store(ERASEPAGE, SLOT) + load(SLOT))
    assert (chip.cpu.r[2], chip.changed_pages()) == (0xF00F, [SLOT])
    assert run(written + store(CONFIG, 2) + store(ERASEPAGE, SLOT)).read(SLOT, 4) == b"\xff" * 4


@pytest.mark.parametrize(
    ("program", "is_shown"),
    [
        ("".join(store(UART_TXD, byte) for byte in b"a secret"), True),
        ("".join(store(UART_TXD, byte) for byte in b"a secre"), False),
        (load(SECRET), True),
        (store(DEMCR, 0) + load(SECRET), False),
    ],
    ids=["UART", "too little", "watchpoint", "watchpoints off"],
)
def test_a_secret_that_is_shown_is_noted(run, program, is_shown):
    assert run(program).has_shown_secret == is_shown


def test_writes_beyond_the_bootloaders_ram_are_noted(run):
    assert run(load(RAM + 0x2000) + load(RAM + 0x3000) + store(RAM + 0x3000, 1)).stray_pages == 8
