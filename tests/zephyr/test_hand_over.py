"""zephyr/bootloader/arch leaves a core as a reset does, or stops the build."""

import re
from dataclasses import replace

import pytest

from tests.zephyr.cores import ARCH, CHIPS, CORES

# A call or an assignment. Unicorn has no write buffer, and test_flash_port.py minds the cache.
STEP = re.compile(
    r"^ +(?!IS_ENABLED|ARG_UNUSED|__DSB|SCB_Invalidate|pqb_main|.*wfi)"
    r"[][\w>-]+(?: &?= |\(| volatile\()[^;]*;",
    re.MULTILINE,
)
STEPS = [
    pytest.param(source, step, id=f"{source.stem}: {step[0].strip()[:40]}")
    for source in sorted(ARCH.glob("*.c"))
    for step in STEP.finditer(source.read_text())
]


def left_behind(core, source, folder):
    compiled = core.compile(source, folder / "program")
    assert compiled.returncode == 0, compiled.stderr
    return core.left_behind(folder / "program")


@pytest.mark.parametrize("name", CORES | CHIPS)
def test_nothing_of_zephyrs_is_left(name, tmp_path):
    core = (CORES | CHIPS)[name]
    assert left_behind(core, core.source, tmp_path) == set()


@pytest.mark.parametrize(("source", "step"), STEPS)
def test_each_step_would_be_missed(source, step, tmp_path):
    without = tmp_path / source.name
    without.write_text(step.string[: step.start()] + step.string[step.end() :])
    cores = (core for core in CORES.values() if core.source == source)
    assert any(left_behind(core, without, tmp_path) for core in cores)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("Cortex-M0+", "CONFIG_CORTEX_M_SYSTICK", "cannot stop this system timer"),
        ("Cortex-M7", "CONFIG_FPU", "set CONFIG_FPU=n"),
        ("Cortex-M7", "CONFIG_CPU_HAS_ARM_MPU", "set CONFIG_ARM_MPU=n"),
        ("Cortex-M33", "CONFIG_TRUSTED_EXECUTION_SECURE", "starts no non-secure image"),
        ("RISC-V", "HAS_riscv_machine_timer", "cannot stop this system timer"),
        ("RISC-V", "CONFIG_RISCV_PMP", "set CONFIG_RISCV_PMP=n"),
        ("RISC-V", "CONFIG_CACHE_MANAGEMENT", "does not turn caches off"),
        ("RISC-V", "CONFIG_FPU", "set CONFIG_FPU=n"),
        ("RISC-V", "CONFIG_RISCV_HAS_PLIC", "does not reset a PLIC"),
        ("RISC-V", "CONFIG_RISCV_HAS_CLIC", "resets no CLIC but"),
    ],
)
def test_what_it_could_not_undo_stops_the_build(name, change, cause, tmp_path):
    core = replace(CORES[name], options=tuple({*CORES[name].options} ^ {change}))
    compiled = core.compile(core.source, tmp_path / "program")
    assert compiled.returncode != 0
    assert cause in compiled.stderr
