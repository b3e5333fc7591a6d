"""What becomes of the files that Zephyr has linked."""

import io
import struct
import subprocess
import sys

import pytest
from intelhex import IntelHex

from pqboot.errors import PqbootError
from pqboot.zephyr import outputs
from pqboot_keys import development_key
from tests.zephyr.boards import NRF52840


def collect(build, size, start=0, board=NRF52840):
    folder, records = build.folder.parent, IntelHex({start: 1})
    for kind in ("bin", "elf"):
        (folder / f"zephyr.{kind}").write_bytes(b"\1" * size)
    records.write_hex_file(folder / "zephyr.hex")
    return outputs.collect(build, board.kconfig(), folder / "zephyr.elf")


def test_a_bootloader_that_reaches_into_the_store_leaves_no_file(tmp_path):
    build, _ = NRF52840.configured(tmp_path)
    assert "36864 of 36864" in collect(build, 0x9000)
    assert len(build.bootloader()) == 0x9000

    # Zephyr's linker takes this, as it is less than the partition's 0xc000 bytes.
    with pytest.raises(PqbootError, match=r"takes 36865 bytes.*a boot of 0xd000 bytes"):
        collect(build, 0x9001)
    assert [*tmp_path.glob("zephyr.*"), *build.folder.glob("bootloader.*")] == []


def test_only_a_remedy_that_is_left_is_offered(tmp_path):
    portable = NRF52840.with_config(PQBOOT_BOOT_PROFILE='"portable"')
    with pytest.raises(PqbootError, match="and the secret; enlarge it in an overlay"):
        collect(portable.configured(tmp_path)[0], 0x9001, board=portable)


def test_a_bootloader_that_is_linked_for_a_slot_is_refused(tmp_path):
    with pytest.raises(PqbootError, match="linked for 0xc000, not for 0x0"):
        collect(NRF52840.configured(tmp_path)[0], 100, start=0xC000)


def test_the_merged_file_has_both_programs_and_never_a_secret(tmp_path):
    build, _ = NRF52840.with_config(PQBOOT_SECRET_RANDOM="n").configured(tmp_path)
    assert build.secret_source == "factory"
    collect(build, 100)
    body, signed = tmp_path / "app.bin", tmp_path / "app.signed.bin"
    body.write_bytes(bytes(0x200) + struct.pack("<II", 0x2000_1000, 0xC241) + b"\2" * 200)
    sign = sys.executable, "-m", "imgtool_pq", "sign", "--for", build.folder, "-v", "1.0.0"
    subprocess.run([*sign, "-k", development_key(), body, signed], check=True)

    merged = IntelHex(io.StringIO(outputs.merged_hex(build, signed).decode()))
    assert merged.tobinstr(0, size=100) == build.bootloader()
    assert merged.tobinstr(0xC000, size=signed.stat().st_size) == signed.read_bytes()
    assert merged.tobinstr(build.layout.secret.start, size=64) == b"\xff" * 64
