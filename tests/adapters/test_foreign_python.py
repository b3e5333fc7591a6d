"""A build whose own Python lacks pqboot, as Zephyr's does, can sign and can make the key table."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.adapters import environments
from tests.adapters.rig import ADAPTERS, configure, zephyr_settings
from tests.support.signing.tool import LAYOUT, imgtool_pq

pytestmark = pytest.mark.xdist_group("foreign_python")


@pytest.fixture(scope="module")
def pythons(tmp_path_factory):
    return environments.create(tmp_path_factory.mktemp("pythons"))


def output(*command, **variables):
    environment = {**os.environ, **variables}
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def test_the_foreign_python_cannot_import_pqboot(pythons):
    result = subprocess.run(
        [pythons.foreign_python, "-c", "import imgtool_pq"], capture_output=True
    )
    assert b"ModuleNotFoundError" in result.stderr


@pytest.mark.parametrize("installed", ["wheel", "link", "editable"])
def test_it_signs(pythons, vendor, tmp_path, installed):
    command = {
        "wheel": pythons.command.resolve(),
        "link": pythons.command,
        "editable": Path(sys.executable).with_name("imgtool-pq"),
    }[installed]
    source, signed, key = tmp_path / "my app.bin", tmp_path / "$out é.bin", vendor.key("release")
    source.write_bytes(b"code")
    output(pythons.foreign_python, command, "sign", *LAYOUT, "-k", key, source, signed)
    imgtool_pq("verify", "-k", key, signed)


def test_a_failure_keeps_its_message_and_exit_code(pythons):
    command = [pythons.foreign_python, pythons.command, "verify", "absent.bin"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("Error: cannot read absent.bin")


def test_the_other_pythons_packages_are_never_used(pythons, tmp_path):
    (tmp_path / "cryptography.py").write_text("raise SystemExit('too old')")
    for python in (pythons.foreign_python, sys.executable):
        found = output(python, pythons.command, "--interpreter", PYTHONPATH=str(tmp_path))
        assert found == str(pythons.own_python)


def test_a_signer_command_can_hand_over_too(pythons, vendor, tmp_path):
    key, source = vendor.key("release"), tmp_path / "app.bin"
    source.write_bytes(b"code")
    sign = [pythons.foreign_python, pythons.command, "sign", *LAYOUT]
    inner = [*sign, "-k", key, "--sig-out", "{out}", source, tmp_path / "inner.bin"]
    signer = ["--fix-sig-pubkey", key, "--signer-command", shlex.join(map(str, inner))]
    output(*sign, *signer, source, tmp_path / "outer.bin")
    assert (tmp_path / "outer.bin").read_bytes() == (tmp_path / "inner.bin").read_bytes()


def test_a_command_that_cannot_be_started_runs_where_it_is(pythons, tmp_path):
    for script in pythons.own_python.parent.glob("imgtool?pq*"):
        shutil.copyfile(script, tmp_path / script.name)  # not executable
    assert output(sys.executable, tmp_path / "imgtool-pq", "--interpreter") == sys.executable


def test_tfms_wrapper_finds_pqboot(pythons):
    folders = (
        pythons.foreign_python.parent,
        environments.path_without_pqboot(),
        pythons.command.parent,
    )
    path = os.pathsep.join(map(str, folders))
    wrapper = ADAPTERS / "tfm/mcuboot_imagesign_wrapper"
    assert "--layout" in output(wrapper, "--help", PATH=path, PQBOOT_PYTHON="")


@pytest.mark.parametrize("way", ["PATH", "IMGTOOL", "SYSBUILD_IMGTOOL", "SYSBUILD_PQBOOT_PYTHON"])
def test_the_zephyr_module_finds_pqboot(pythons, vendor, tmp_path, way):
    path = f"{pythons.foreign_python.parent}{os.pathsep}{environments.path_without_pqboot()}"
    settings = {**zephyr_settings(vendor), "PYTHON_EXECUTABLE": pythons.foreign_python}
    if way == "PATH":
        variables = {"PATH": path, "PQBOOT_PYTHON": ""}
        assert "Put imgtool-pq on PATH" in configure(
            "zephyr", tmp_path, fails=True, variables=variables, **settings
        )
        path += f"{os.pathsep}{pythons.command.parent}"
    else:
        settings[way] = pythons.own_python if "PYTHON" in way else pythons.command
    configure("zephyr", tmp_path, variables={"PATH": path, "PQBOOT_PYTHON": ""}, **settings)
    assert f"={pythons.own_python}\n" in (tmp_path / "CMakeCache.txt").read_text()
    assert (tmp_path / "module/pqboot_adapter_keys.c").exists()
