"""Stand-ins for what Zephyr works out for a board. The values are those of its stock boards."""

from dataclasses import dataclass, replace

from pqboot.build.build_dir import load_build
from pqboot.zephyr.configure import configure
from pqboot.zephyr.inputs import Devicetree, Kconfig, Node

CONTROLLER = "/soc/flash-controller"
FLASH = f"{CONTROLLER}/flash"

_KCONFIG_DEFAULTS = {
    "XIP": "y",
    "ARCH": '"arm"',
    "CPU_CORTEX_M": "y",
    "CPU_CORTEX_M4": "y",
    "CPU_CORTEX_M_HAS_VTOR": "y",
    "MAIN_STACK_SIZE": "8192",
    "PQBOOT_MODE": '"swap-move"',
    "PQBOOT_BOOT_PROFILE": '"small"',
    "PQBOOT_IMAGES": "1",
    "PQBOOT_LOG": "y",
    "PQBOOT_FLASH_ERASED_VALUE": "0xff",
}
APPLICATION_CONFIG = {
    "BUILD_OUTPUT_BIN": "y",
    "ROM_START_OFFSET": "0x200",
    "MCUBOOT_IMGTOOL_SIGN_VERSION": '"1.2.3+4"',
}


@dataclass(frozen=True)
class ZephyrBoard:
    config: dict
    controller: list
    flash: tuple
    numbers: dict
    partitions: dict
    ram: tuple = (0x2000_0000, 0x1_0000)
    elsewhere: tuple = ()  # partitions of an external flash
    code_partition: str = "slot0"

    def with_config(self, **values):
        return replace(self, config=self.config | values)

    def with_partitions(self, **areas):
        return replace(self, partitions=self.partitions | areas)

    def tree(self):
        nodes = [
            *map(Node, ("/", "/soc", f"{FLASH}/partitions", "/nor", "/nor/partitions")),
            Node("/soc/memory", ["sram0"], ["mmio-sram"], self.ram[0], list(self.ram)),
            Node(CONTROLLER, compatible=self.controller),
            Node(FLASH, ["flash0"], ["soc-nv-flash"], self.flash[0], [*self.flash], self.numbers),
        ]
        for name, area in self.partitions.items():
            device = "/nor" if name in self.elsewhere else FLASH
            if area:
                path = f"{device}/partitions/{name}"
                nodes.append(Node(path, [f"{name}_partition"], [], area[0], list(area)))
        chosen = {"zephyr,flash": FLASH, "zephyr,sram": "/soc/memory"}
        chosen["zephyr,code-partition"] = f"{FLASH}/partitions/{self.code_partition}"
        return Devicetree({node.path: node for node in nodes}, chosen)

    def kconfig(self):
        return Kconfig(_KCONFIG_DEFAULTS | self.config)

    def configured(self, folder):
        """The build, and the warnings."""
        warnings = configure(self.tree(), self.kconfig(), folder / "out", folder)
        return load_build(folder / "out"), warnings


NRF52840 = ZephyrBoard(
    {
        "BOARD": '"nrf52840dk"',
        "SOC": '"nrf52840"',
        "FLASH": "y",
        "HWINFO": "y",
        "NUM_IRQS": "48",
        "PQBOOT_LOCK_NRF52840": "y",
        "PQBOOT_BOOT_PROOF": "y",
        "PQBOOT_SECRET_RANDOM": "y",
    },
    ["nordic,nrf52-flash-controller"],
    (0, 0x10_0000),
    {"erase-block-size": 4096, "write-block-size": 4},
    {
        "boot": (0, 0xC000),
        "slot0": (0xC000, 0x7_6000),
        "slot1": (0x8_2000, 0x7_6000),
        "storage": (0xF_8000, 0x8000),
    },
    (0x2000_0000, 0x4_0000),
)
STM32WBA52 = ZephyrBoard(  # with overlays/stm32wba52-secure.overlay
    {
        "BOARD": '"nucleo_wba52cg"',
        "SOC": '"stm32wba52xx"',
        "NUM_IRQS": "70",
        "PQBOOT_LOCK_STM32WBA": "y",
        "PQBOOT_BOOT_PROOF": "y",
        "PQBOOT_SECRET_RANDOM": "y",
        "PQBOOT_THIRD_BANK": "y",
        "PQBOOT_IMAGES": "2",
    },
    ["st,stm32-flash-controller", "st,stm32wba-flash-controller"],
    (0x0C00_0000, 0x10_0000),
    {"erase-block-size": 8192, "write-block-size": 16},
    {
        "boot": (0, 0x1_4000),
        "slot0": (0x1_4000, 0x3_0000),
        "slot2": (0x4_4000, 0x4_2000),
        "slot1": (0x8_6000, 0x3_0000),
        "slot3": (0xB_6000, 0x4_2000),
    },
    (0x3000_0000, 0x2_0000),
)
STM32F429 = ZephyrBoard(
    {"BOARD": '"nucleo_f429zi"', "NUM_IRQS": "91"},
    ["st,stm32-flash-controller", "st,stm32f4-flash-controller"],
    (0x0800_0000, 0x20_0000),
    {"write-block-size": 1},
    {
        "boot": (0, 0x1_0000),
        "storage": (0x1_0000, 0x1_0000),
        "slot0": (0x2_0000, 0x4_0000),
        "slot1": (0x6_0000, 0x4_0000),
    },
)
