"""The sandbox under Renode's cores and MPUs: Armv6-M, Armv7-M and Armv8-M."""

import pytest

from pqboot.testing import Outcome
from tests.board.monitor_bus import SET_RESET_PIN
from tests.board.variants import ROOMY_STM32L071, VARIANTS
from tests.support.board.command import pqboot
from tests.support.board.skips import divert, set_register, symbols
from tests.support.cortex_m.stack import Program
from tests.support.cortex_m.stack_armv6m import Armv6mProgram

FAILED = "pqboot: the sandbox has failed"
SPARE_REGISTER, LINK_REGISTER = 3, 14
BUILDS = {
    "nrf52840dk": {},
    "stm32l071": {"board": "stm32l071", "layout": ROOMY_STM32L071},
    "stm32wba52": {"board": "stm32wba52", "measured_boot": True},
    "encrypted": {"encryption": True, "recovery": True, "measured_boot": True},
    "two images": {"layout": VARIANTS["two images"]["layout"], "secret": "random"},
    "compact": {"profile": "portable", "measured_boot": True},
    "p384": {"kinds": ["ml-dsa-44", "ecdsa-p384"], "profile": "fast"},
    "everything": {
        "kinds": ["ml-dsa-87", "ecdsa-p256"],
        "recovery": True,
        "proof": "hmac",
        "secret": "random",
    },
}


@pytest.fixture
def firmware(build_firmware, board_key, build):
    options = dict(BUILDS[build])
    keys = tuple(board_key(kind=kind) for kind in options.pop("kinds", ["ml-dsa-65"]))
    return build_firmware(**options, keys=keys, double_check=True)


def first_images(firmware):
    return [firmware.sign("1.0.0", index=i) for i in range(len(firmware.layout.board.samples))]


@pytest.mark.parametrize("build", [name for name in BUILDS if name != "two images"])
def test_it_boots_refuses_updates_and_reverts(firmware, board_key, build):
    decryption_key = board_key(kind="ml-kem-768") if build == "encrypted" else None
    app = firmware.layout.board.samples.index("app")
    update = firmware.sign(
        "2.0.0", *["--encrypt", decryption_key] * bool(decryption_key), index=app
    )
    forged = bytearray(update)
    forged[firmware.layout.header_size + 300] ^= 1
    device = firmware.provision(*first_images(firmware), decryption_key=decryption_key)

    boots = device.boot(), device.boot(bytes(forged)), device.boot(update), device.boot()
    last = "2.0.0" if firmware.layout.mode == "overwrite" else "1.0.0"
    for boot, version in zip(boots, ("1.0.0", "1.0.0", "2.0.0", last), strict=True):
        assert f"app: running v{version}+0" in boot.lines
        assert FAILED not in boot.lines
    assert any(" refused: " in line for line in boots[1].lines)
    assert any("by proof" in line for line in boots[1].lines) == (build != "stm32l071")


@pytest.mark.parametrize("build", ["nrf52840dk", "stm32l071", "stm32wba52"])
@pytest.mark.parametrize("source", ["a slot", "the store", "the secret", "the monitor", "the MPU"])
def test_a_pass_reads_only_what_it_should_and_its_fault_is_survived(firmware, build, source):
    """The first pass copies a word, and then begins again."""
    layout, names = firmware.layout, symbols(firmware.folder / "bootloader.elf")
    sources = {
        "a slot": layout.images[0].primary.start,
        "the store": layout.store.start,
        "the secret": layout.boot.end - 4,
        "the monitor": layout.board.ram.start,
        "the MPU": 0xE000_ED94,
    }
    arguments = names["pqb_arena_start"], sources[source], 4
    copy = divert(
        firmware,
        "pqb_sandbox_main",
        *(set_register(*each) for each in enumerate(arguments)),
        set_register(SPARE_REGISTER, names["memcpy"] | 1),
        set_register(LINK_REGISTER, names["pqb_sandbox_main"] | 1),
        f"self.PC = self.GetRegister({SPARE_REGISTER})",
    )
    prepare = [*SET_RESET_PIN * (build == "nrf52840dk"), copy]
    boot = firmware.provision(*first_images(firmware)).boot(prepare=prepare)
    assert boot.outcome is Outcome.STARTED
    assert (FAILED in boot.lines) == (source != "a slot")


# Mbed TLS's P-384 calls through pointers.
@pytest.mark.parametrize("build", [name for name in BUILDS if name != "p384"])
def test_both_stacks_are_large_enough(firmware, build):
    elf = firmware.folder / "bootloader.elf"
    program, names = (Armv6mProgram if build == "stm32l071" else Program)(elf), symbols(elf)
    assert program.from_reset().size <= names["pqb_stack_top"] - firmware.layout.board.ram.start
    assert 0 < program.in_sandbox().size <= names["pqb_arena_stack_top"] - names["pqb_arena_start"]


@pytest.mark.parametrize(
    ("flags", "warns"),
    [
        (["frdm-k64f"], True),
        (["multicore"], True),
        (["multicore", "--no-accelerator"], False),
    ],
)
def test_the_command_says_where_there_is_none(board_key, tmp_path, flags, warns):
    flags = ["--board", *flags, "--double-check", "--key", board_key(), "--out", tmp_path]
    result = pqboot("build", *flags)
    assert (result.code, "has no sandbox" in result.err) == (0, warns)
