"""Cores under Unicorn, in the state in which Zephyr leaves them, for zephyr/bootloader/arch."""

import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import unicorn
from elftools.elf.elffile import ELFFile
from unicorn import arm_const as arm
from unicorn import riscv_const as riscv

from tests.support.host import ROOT

STAND_IN = Path(__file__).parent / "stand_in"
ARCH = ROOT / "zephyr/bootloader/arch"
IRQS = 40
CODE, RAM, STACK = 0x1000, 0x2000_0000, 0x2000_0800
SOC, SCS, TIMER, ECLIC, CSRS = 0x4000_0000, 0xE000_E000, 0xD100_0000, 0xD200_1000, 0xF000_0000
ONES = 0xFFFF_FFFF


@dataclass(frozen=True)
class Register:
    address: int
    at_reset: int
    in_zephyr: int


def _in_scs(**registers):
    return {name: Register(SCS + offset, *values) for name, (offset, *values) in registers.items()}


_SOC = {"the SoC's own": Register(SOC + 4, 0, 1)}
_ARMV6M = _SOC | _in_scs(
    SYST_CSR=(0x010, 0, 7),
    SYST_RVR=(0x014, 0, 0xFFFF),
    SYST_CVR=(0x018, 0, 0x1234),
    ISER0=(0x100, 0, ONES),
    ISER1=(0x104, 0, 0xFF),
    ISPR0=(0x200, 0, ONES),
    ISPR1=(0x204, 0, 0xFF),
    **{f"IPR{n}": (0x400 + 4 * n, 0, 0x4040_4040) for n in range(IRQS // 4)},
    ICSR=(0xD04, 0, 0x1400_0000),
    SCR=(0xD10, 0, 0x10),
    SHPR2=(0xD1C, 0, 0x4000_0000),
    SHPR3=(0xD20, 0, 0x40C0_0000),
)
_MAINLINE = _ARMV6M | _in_scs(
    SHPR1=(0xD18, 0, 0x2020_2020), SHPR3=(0xD20, 0, 0x20E0_00E0), SHCSR=(0xD24, 0, 0x7_0000)
)
_MPU_REGIONS = {f"MPU region {n}": Register(-1 - n, 0, 1) for n in range(8)}
_RISCV = _SOC | {
    "mtimecmp": Register(TIMER + 8, ONES, 2700),
    "mtimecmph": Register(TIMER + 12, ONES, 0),
    **{
        name: Register(CSRS + 4 * number, 0, value)
        for name, number, value in [
            ("mstatus", 0x300, 0x1888),
            ("mie", 0x304, 0x888),
            ("mtvec", 0x305, 0x0800_0143),
            ("mscratch", 0x340, RAM),
            ("mepc", 0x341, 0x0800_2000),
            ("mcause", 0x342, 0x8000_0007),
        ]
    },
}


class Bus:
    """The registers. A negative address is an MPU region's."""

    def __init__(self, registers, can_be_interrupted):
        self.words = {each.address: each.in_zephyr for each in registers.values()}
        self.words[SCS + 0xD90] = len(_MPU_REGIONS) << 8
        self.was_interruptible = False
        self.writes = []
        self._can_be_interrupted = can_be_interrupted

    def read(self, _uc, offset, _size, base):
        return self.words.get(base + offset, 0)

    def write(self, uc, offset, size, value, base):
        address, shift = base + offset & ~3, 8 * (offset & 3)
        self.writes.append((address, value))
        if address != CSRS + 4 * 0x300:
            self.was_interruptible |= self._can_be_interrupted(uc, self.words)
        if address - SCS in (0x180, 0x184, 0x280, 0x284):
            self.words[address - 0x80] &= ~value
        elif address == SCS + 0xD04:
            self.words[address] &= ~(value << 1)  # each clears the bit above it
        elif address == SCS + 0xD0C:
            self.words[address] = value & 0xFFFF if value >> 16 == 0x05FA else self.words[address]
        elif address == SCS + 0xDA0:
            self.words[-1 - self.words[SCS + 0xD98]] = value
        else:
            kept = self.words.get(address, 0) & ~((1 << 8 * size) - 1 << shift)
            self.words[address] = kept | value << shift


@dataclass(frozen=True)
class Core:
    cpu: str
    model: int | None  # Unicorn's, of a Cortex-M
    options: tuple
    registers: dict
    soc: tuple = ()  # sources

    @property
    def source(self):
        return ARCH / ("riscv.c" if self.model is None else "cortex_m.c")

    def compile(self, source, program):
        compiler = ("arm-none-eabi-gcc", f"-mcpu={self.cpu}")
        if self.model is None:
            compiler = ("riscv64-unknown-elf-gcc", f"-march={self.cpu}", "-mabi=ilp32")
        folders = STAND_IN, ARCH.parent, ROOT / "bootloader/include", ROOT / "verifier/include"
        command = [
            *(*compiler, "-Os", "-ffreestanding", "-nostdlib", "-o", program),
            *(f"-Ttext={CODE:#x}", f"-Tbss={RAM:#x}"),
            *(f"-I{folder}" for folder in folders),
            *(f"-D{option}" for option in (f"CONFIG_NUM_IRQS={IRQS}", *self.options)),
            *(STAND_IN / "leave.S", source, *self.soc),
        ]
        return subprocess.run(command, capture_output=True, text=True)

    def _load(self, program):
        with program.open("rb") as file:
            elf = ELFFile(file)
            segment = next(elf.iter_segments("PT_LOAD"))
            start, code = segment["p_paddr"], segment.data()
            symbols = {
                s.name: s["st_value"] for s in elf.get_section_by_name(".symtab").iter_symbols()
            }
        uc, bus, expected = self._riscv() if self.model is None else self._cortex_m()
        uc.mem_map(0, 2 * CODE)
        uc.mem_map(RAM, 0x1000)
        uc.mem_write(start, code)
        for base in (SOC, SCS, TIMER, ECLIC, CSRS):
            uc.mmio_map(base, 0x1000, bus.read, base, bus.write, base)
        return uc, bus, expected, symbols

    def writes_of(self, program, *functions):
        """Calls each in turn, on a Cortex-M. Returns what each wrote to registers."""
        uc, bus, _, symbols = self._load(program)
        writes = []
        for function in functions:
            uc.reg_write(arm.UC_ARM_REG_LR, symbols["stop"] | 1)
            uc.emu_start(symbols[function], symbols["stop"], count=1000)
            writes.append(bus.writes)
            bus.writes = []
        return writes

    def left_behind(self, program):
        """The names of what differs from a reset, once the program has left Zephyr."""
        uc, bus, expected, symbols = self._load(program)
        try:
            uc.emu_start(symbols["_start"], symbols["stop"], count=10_000)
        except unicorn.UcError as error:
            return {str(error)}
        same = {
            name: bus.words[each.address] == each.at_reset for name, each in self.registers.items()
        }
        same |= {name: uc.reg_read(number) == value for name, (number, value) in expected.items()}
        same["an interrupt could have come"] = not bus.was_interruptible
        return {name for name, is_same in same.items() if not is_same}

    def _riscv(self):
        uc = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
        uc.reg_write(riscv.UC_RISCV_REG_SP, STACK)
        bus = Bus(self.registers, lambda _, words: bool(words[CSRS + 4 * 0x300] & 8))
        return uc, bus, {"sp": (riscv.UC_RISCV_REG_SP, STACK)}

    def _cortex_m(self):
        uc = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        uc.ctl_set_cpu_model(self.model)
        uc.reg_write(arm.UC_ARM_REG_SP, STACK)
        bus = Bus(self.registers, lambda uc, _: not uc.reg_read(arm.UC_ARM_REG_PRIMASK))
        names = "CONTROL", "PRIMASK", "BASEPRI", "PSP"
        expected = {name: (getattr(arm, f"UC_ARM_REG_{name}"), 0) for name in names}
        expected |= {"MSPLIM": (arm.UC_ARM_REG_R0, 0), "PSPLIM": (arm.UC_ARM_REG_R1, 0)}
        return uc, bus, expected | {"SP": (arm.UC_ARM_REG_SP, STACK)}


_SYSTICK = "CONFIG_SYS_CLOCK_EXISTS", "CONFIG_CPU_CORTEX_M_HAS_SYSTICK"
CORES = {
    "Cortex-M33": Core(
        "cortex-m33",
        arm.UC_CPU_ARM_CORTEX_M33,
        (
            *_SYSTICK,
            *("CONFIG_SYSTEM_TIMER_HAS_DISABLE_SUPPORT", "CONFIG_ARMV7_M_ARMV8_M_MAINLINE"),
            *("CONFIG_CPU_CORTEX_M_HAS_SPLIM", "CONFIG_ARM_SECURE_FIRMWARE"),
        ),
        _MAINLINE
        | _in_scs(AIRCR=(0xD0C, 0, 0x2000), CCR=(0xD14, 0x201, 0x619))
        | {"the SoC's timer": Register(SOC, 0, 1)},
    ),
    "Cortex-M7": Core(
        "cortex-m7",
        arm.UC_CPU_ARM_CORTEX_M7,
        (
            *(*_SYSTICK, "CONFIG_CORTEX_M_SYSTICK", "CONFIG_ARMV7_M_ARMV8_M_MAINLINE"),
            *("CONFIG_ARM_MPU", "CONFIG_CPU_HAS_ARM_MPU", "__DCACHE_PRESENT", "__ICACHE_PRESENT"),
        ),
        _MAINLINE | _MPU_REGIONS | _in_scs(CCR=(0xD14, 0x200, 0x3_0218), MPU_CTRL=(0xD94, 0, 5)),
    ),
    "Cortex-M0+": Core(
        "cortex-m0plus", arm.UC_CPU_ARM_CORTEX_M0, (*_SYSTICK, "CONFIG_CORTEX_M_SYSTICK"), _ARMV6M
    ),
    "RISC-V with an ECLIC": Core(
        "rv32imac",
        None,
        (
            *("CONFIG_SYS_CLOCK_EXISTS", "HAS_nuclei_systimer"),
            *("CONFIG_RISCV_HAS_CLIC", "CONFIG_NUCLEI_ECLIC"),
        ),
        _RISCV
        | {f"interrupt {n}": Register(ECLIC + 4 * n, 0, 0x1F02_0101) for n in range(IRQS)}
        | {"mtvt": Register(CSRS + 4 * 0x307, 0, 0x0800_0200)},
    ),
    "RISC-V": Core(
        "rv32imac", None, ("CONFIG_SYS_CLOCK_EXISTS", "HAS_riscv_machine_timer"), _RISCV
    ),
}


def with_soc(core, name, *options, **registers):
    own = {key: Register(SOC + offset, *values) for key, (offset, *values) in registers.items()}
    return replace(
        CORES[core],
        options=(*CORES[core].options, *options),
        registers={key: each for key, each in CORES[core].registers.items() if key not in _SOC}
        | own,
        soc=(ARCH.parent / "soc" / name,),
    )


CHIPS = {
    "EFR32MG24": with_soc(
        "Cortex-M33",
        "silabs_s2.c",
        "CONFIG_SERIAL",
        uart_clocks=(0x008, 0, 0x300),  # with its clock on, a Zephyr application has no such UART
        SMU_IEN=(0x100, 0, 0x3_0000),
        PPUSATD0=(0x104, ONES, 0),
        PPUSATD1=(0x108, 0x3F_FFFF, 0),
        SAU_CTRL=(0x10C, 0, 2),
    ),
    "nRF52": with_soc(
        "Cortex-M7",
        "nordic.c",
        *("CONFIG_SERIAL", "HAS_nordic_nrf_uarte"),
        console=(0x200, 0, 8),
        second_uart=(0x300, 0, 8),
    ),
    "Kinetis": with_soc("Cortex-M7", "kinetis.c", SYSMPU_CESR=(0x110, 1, 0)),
    # The wait states stay, with the clock.
    "STM32F4": with_soc("Cortex-M7", "stm32.c", "STM32F4", FLASH_ACR=(0x114, 5, 0x605)),
    "STM32F7": with_soc("Cortex-M7", "stm32.c", FLASH_ACR=(0x114, 5, 0x305)),
}
