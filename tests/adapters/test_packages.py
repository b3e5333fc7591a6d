"""The Zephyr module and the TF-M target, in small projects that stand in for those builds."""

import re
import shutil
import subprocess

import pytest

from pqboot_keys import development_key
from tests.adapters.rig import SECRET, Device, cmake, configure, flip, zephyr_settings
from tests.support import host


@pytest.fixture(scope="module")
def zephyr_build(vendor, tmp_path_factory):
    build = tmp_path_factory.mktemp("zephyr")
    configure("zephyr", build, **zephyr_settings(vendor))
    cmake("--build", build)
    return build


def test_the_zephyr_module_checks_signatures_and_then_proofs(zephyr_build, vendor, tmp_path):
    device = Device(zephyr_build / "mcuboot", tmp_path / "device", secret=SECRET)
    image = vendor.sign("1.0.0", keys=("release", "p256"))
    assert device.check(image).lines == ["pqboot: image 0 slot 1 passed by signature"]
    assert device.check(image).verdict == "passed by proof"
    assert not device.check(flip(image, 400)).passed


@pytest.mark.parametrize("case", ["good", "prehashed", "forged", "unreadable"])
def test_the_stack_is_left_the_same_whatever_the_secret(zephyr_build, vendor, tmp_path, case):
    device = Device(zephyr_build / "mcuboot", tmp_path / "device", secret=SECRET)
    image = vendor.sign("1.0.0", *["--pq-prehash"] * (case == "prehashed"))
    device.put("stacks", b"?")
    if case in ("forged", "unreadable"):
        device.put("proofs0", b"\1" * 64)
    bad = {"bad_byte": 400} if case == "unreadable" else {}
    check = device.check(flip(image, 400) if case == "forged" else image, **bad)
    assert check.passed == (case in ("good", "prehashed"))
    stacks = device.get("stacks")
    assert any(stacks)
    assert stacks[: len(stacks) // 2] == stacks[len(stacks) // 2 :]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"MCUBOOT": ""}, "protects nothing in an application"),
        ({"PQBOOT_KEY_FILE": ""}, "set CONFIG_PQBOOT_KEY_FILE"),
        ({"PQBOOT_KEY_FILE": "absent.pem"}, "absent.pem"),
        ({"PQBOOT_ML_DSA_65": "", "PQBOOT_ML_DSA_44": "y"}, "the build asks for ML-DSA-44"),
        ({"PQBOOT_PROFILE_SMALL": "", "PQBOOT_PROFILE_FAST": "y"}, "CONFIG_MAIN_STACK_SIZE must"),
    ],
)
def test_wrong_zephyr_settings_stop_the_build(vendor, tmp_path, changes, cause):
    output = configure("zephyr", tmp_path, fails=True, **zephyr_settings(vendor, **changes))
    assert cause in output
    assert "Traceback" not in output


def test_an_application_signs_with_the_tool_given_to_sysbuild(tmp_path):
    assert "signing with IMGTOOL-NOTFOUND" in configure("zephyr", tmp_path)
    output = configure("zephyr", tmp_path, SYSBUILD_IMGTOOL="/bin/imgtool-pq")
    assert "signing with /bin/imgtool-pq" in output


def test_expanded_small_stores_expanded_keys_and_needs_no_larger_stack(vendor, tmp_path):
    changes = {"PQBOOT_PROFILE_SMALL": "", "PQBOOT_PROFILE_EXPANDED_SMALL": "y"}
    configure("zephyr", tmp_path, **zephyr_settings(vendor, **changes))
    cmake("--build", tmp_path, "--target", "pqboot_adapter_logic")
    logic, verifier = (
        next(tmp_path.glob(f"module/*_{name}.a")).read_bytes() for name in ("logic", "verifier")
    )
    assert b"PQBX\1" in logic
    assert b"expanded_small" in verifier


def test_kconfig_declares_what_the_module_reads():
    module = host.ROOT / "zephyr"
    declared, bootloaders = (
        {
            name
            for path in folder.glob("Kconfig*")
            for name in re.findall(r"config (PQBOOT_\w+)", path.read_text())
        }
        for folder in (module, module / "bootloader")
    )
    scripts = (module / "CMakeLists.txt", *module.rglob("*.cmake"))
    script = "".join(path.read_text() for path in scripts)
    read = set(re.findall(r"CONFIG_(PQBOOT_\w+)(?![\w$])", script))
    for prefix, values in (("ML_DSA", r"number ([\d ]+)"), ("PROFILE", r"profile ([a-z -]+)")):
        choices = re.search(rf"foreach\({values}\)", script)[1].upper().replace("-", "_").split()
        read |= {f"PQBOOT_{prefix}_{choice}" for choice in choices}
    assert read - (bootloaders - declared) == declared


def test_the_default_for_a_small_partition_fits_beside_mcuboot(vendor, tmp_path):
    room = 48 * 1024 - 33_684  # the nRF52840 DK's partition, less stock MCUboot with RSA
    kconfig = (host.ROOT / "zephyr/Kconfig").read_text()
    default = re.search(r"default (PQBOOT_PROFILE_\w+)", kconfig)[1]
    changes = {"PQBOOT_PROFILE_SMALL": "", default: "y", "PQBOOT_PROOF": "", "CPU_CORTEX_M4": "y"}
    flags = "-mcpu=cortex-m4 -mthumb -ffunction-sections -fdata-sections"  # as Zephyr: no LTO
    configure(
        "zephyr",
        tmp_path,
        CMAKE_SYSTEM_NAME="Generic",
        CMAKE_TRY_COMPILE_TARGET_TYPE="STATIC_LIBRARY",
        CMAKE_C_COMPILER="arm-none-eabi-gcc",
        CMAKE_C_FLAGS=flags,
        CMAKE_ASM_FLAGS=flags,
        **zephyr_settings(vendor, **changes),
    )
    cmake("--build", tmp_path, "--target", "pqboot_hooks", "pqboot_adapter_logic")
    linked, libraries = tmp_path / "module.o", sorted(tmp_path.glob("module/*.a"))
    link = ["arm-none-eabi-ld", "-r", "--gc-sections", "-u", "boot_image_check_hook", "-o", linked]
    subprocess.run([*link, "--whole-archive", *libraries], check=True)
    sizes = subprocess.check_output(["arm-none-eabi-size", linked], text=True)
    text, data = map(int, sizes.splitlines()[1].split()[:2])
    assert b"pqb_keccak_permute" in linked.read_bytes()
    assert len(libraries) == 3 and text + data <= room


def test_the_tfm_target(vendor, tmp_path):
    build, key = tmp_path / "build", tmp_path / "key.pem"
    shutil.copy(vendor.key("release"), key)
    configure("tfm", build, KEY=key, STACK=0x1800)
    cmake("--build", build)
    device = Device(build / "bl2", tmp_path / "device", secret=SECRET)
    image = vendor.sign("1.0.0")
    for _ in range(2):  # without PROOF, whatever the platform has
        check = device.check(image)
        assert (check.verdict, check.saves) == ("passed by signature", 0)

    shutil.copy(development_key(), key)
    cmake("--build", build)
    check = device.check(image)
    assert check.verdict == "refused: unknown key"
    assert "trusts the development key" in check.lines[0]

    configure("tfm", build, STACK=0x800)
    assert "BL2_MSP_STACK_SIZE must be at least" in cmake("--build", build, fails=True)

    rival = tmp_path / "rival.c"
    rival.write_text("int boot_image_check_hook(int image, int slot) { return image + slot; }\n")
    configure("tfm", build, STACK=0x1800, PLATFORM_SOURCE=rival)
    assert "multiple definition of `boot_image_check_hook'" in cmake("--build", build, fails=True)

    assert "lacks the pqboot package" in configure(
        "tfm", build, fails=True, PQBOOT_PYTHON="/bin/false"
    )
    assert "MCUBOOT_BUILTIN_KEY" in configure("tfm", build, fails=True, MCUBOOT_BUILTIN_KEY="ON")
