"""What the adapter cannot protect or enforce stops the build."""

import json
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from pqboot_keys import PolicyError, mcuboot
from tests.adapters.rig import ADAPTERS, HERE
from tests.support.boot.vendor import ONE_KEY, keys_table

SOUND = ["IMAGE_ACCESS_HOOKS", "VALIDATE_PRIMARY_SLOT"]


def complaints(options, hashes=1, headers=HERE / "mcuboot"):
    """The preprocessor's, on hooks.c as far as its configuration decides."""
    flags = [f"-DMCUBOOT_{option}" for option in options]
    command = ["cc", "-M", "-MG", f"-I{headers}", *flags, f"-DPQB_MCUBOOT_POLICY_HASHES={hashes}"]
    result = subprocess.run(
        [*command, ADAPTERS / "mcuboot/hooks.c"], capture_output=True, text=True
    )
    errors = [line for line in result.stderr.splitlines() if "error: #error" in line]
    assert bool(errors) == (result.returncode != 0), result.stderr
    return errors


@pytest.mark.parametrize(
    "options",
    [
        [*SOUND, "SWAP_USING_MOVE"],
        [*SOUND, "SWAP_USING_OFFSET", "IMAGE_NUMBER=2"],
        [*SOUND, "OVERWRITE_ONLY", "BOOTSTRAP"],
        ["IMAGE_ACCESS_HOOKS", "DIRECT_XIP", "DIRECT_XIP_REVERT"],
    ],
)
def test_sound_configurations_build(options):
    assert complaints(options) == []


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["VALIDATE_PRIMARY_SLOT"], "MCUBOOT_IMAGE_ACCESS_HOOKS"),
        (["IMAGE_ACCESS_HOOKS"], "MCUBOOT_VALIDATE_PRIMARY_SLOT"),
        (["IMAGE_ACCESS_HOOKS", "VALIDATE_PRIMARY_SLOT_ONCE"], "MCUBOOT_VALIDATE_PRIMARY_SLOT"),
        ([*SOUND, "SINGLE_APPLICATION_SLOT"], "single-slot"),
        ([*SOUND, "SINGLE_APPLICATION_SLOT_RAM_LOAD"], "single-slot"),
        ([*SOUND, "FIRMWARE_LOADER"], "firmware loader"),
        ([*SOUND, "BOOT_GO_HOOKS"], "MCUBOOT_BOOT_GO_HOOKS"),
        ([*SOUND, "RAM_LOAD"], "MCUBOOT_RAM_LOAD"),
        ([*SOUND, "ENC_IMAGES"], "ciphertext"),
        ([*SOUND, "DECOMPRESS_IMAGES"], "MCUBOOT_DECOMPRESS_IMAGES"),
        ([*SOUND, "IMAGE_BINDING"], "MCUBOOT_IMAGE_BINDING"),
        ([*SOUND, "IMAGE_NUMBER=3"], "two images"),
        ([*SOUND, "SHA512"], "the policy's hashes"),
        ([*SOUND, "SIGN_EC384"], "the policy's hashes"),
    ],
)
def test_unsound_configurations_do_not(options, named):
    (error,) = complaints(options)
    assert "pqboot: " in error
    assert named in error


def test_mcuboot_1_is_named_as_the_cause(tmp_path):
    headers = shutil.copytree(HERE / "mcuboot", tmp_path / "old")
    (headers / "bootutil/crypto/sha.h").rename(headers / "bootutil/crypto/sha256.h")
    (error,) = complaints(SOUND, headers=headers)
    assert "needs MCUboot 2.0 or later" in error


@pytest.fixture
def generate(vendor, tmp_path):
    def run(policy, *flags):
        for name in ("release", "radio", "p256"):
            vendor.key(name)
        path = vendor.folder / "adapter.toml"
        path.write_text(f"version = 1\n{policy}")
        arguments = [f"--policy={path}", *flags, str(tmp_path / "keys.c")]
        return json.loads(
            CliRunner().invoke(mcuboot.main, arguments, catch_exceptions=False).stdout
        )

    return run


@pytest.mark.parametrize(
    ("policy", "flags", "cause"),
    [
        (ONE_KEY + 'revokes = ["radio"]\n' + keys_table("radio"), [], "cannot revoke"),
        ("refuse_older_versions = true\n" + ONE_KEY, [], "MCUBOOT_DOWNGRADE_PREVENTION"),
        (ONE_KEY + keys_table("p256"), [], "give that key to MCUboot"),
        ('forms = ["pure", "encrypted"]\n' + ONE_KEY, [], "encrypted"),
        (ONE_KEY, ["--parameter-set=87"], "is ML-DSA-65, but the build asks for ML-DSA-87"),
        (ONE_KEY, ["--key=other.pem"], "either keys or a policy"),
    ],
)
def test_a_promise_that_would_be_broken_gives_no_key_table(
    generate, tmp_path, policy, flags, cause
):
    with pytest.raises(PolicyError, match=cause):
        generate(policy, *flags)
    assert not (tmp_path / "keys.c").exists()


def test_the_build_learns_the_policys_hashes_and_files(generate, vendor):
    facts = generate('hashes = ["sha512"]\n' + ONE_KEY + keys_table("radio"))
    assert complaints([*SOUND, "SHA512"], facts["hashes"]) == []
    assert complaints(SOUND, facts["hashes"]) != []
    names = ("adapter.toml", "release.pem", "radio.pem")
    assert facts["files"].split(";") == [str(vendor.folder / name) for name in names]
