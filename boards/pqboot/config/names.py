"""The values of a board.toml that reach CMake, the compiler, an emulator or Zephyr as they are."""

from pqboot.config.tables import Table, expect_name
from pqboot.errors import PqbootError

_IN_A_FILE = "_.+-"
_PUNCTUATION = {
    "toolchain": _IN_A_FILE,
    "cpu": _IN_A_FILE,
    "devicetree_flash": "_",
    "recovery_button": "_.",
    "memory": "_",
    "qemu_machine": "_.-",
}


def check_names(table: Table) -> None:
    for prefix, values in (("", table), ("external.", table.get("external", {}))):
        for key, punctuation in _PUNCTUATION.items():
            if key in values:
                expect_name(values[key], prefix + key, punctuation)
    for sample in table.get("samples", ()):
        expect_name(sample, "each of samples", _IN_A_FILE)
    for output in table.get("outputs", ()):
        expect_name(output, "each of outputs", f"{_IN_A_FILE}/")
        if ".." in output.split("/"):
            raise PqbootError(f"outputs has {output!r}, which is outside the build's folder")
