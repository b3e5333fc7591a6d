# pqboot as a Zephyr application. See docs/guide/zephyr-bootloader.md.
cmake_minimum_required(VERSION 3.22)

find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(pqboot_zephyr C ASM)

cmake_path(SET PQB_ROOT NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../..)
set(out ${APPLICATION_BINARY_DIR}/out)
set(PQB_CONFIG_DIR ${out}/config)
include(configure.cmake)
include(core.cmake)

zephyr_linker_sources(SECTIONS ${PQB_CONFIG_DIR}/layout.ld used_ram.ld)

# The port. Unlike the core it is kept from link-time optimisation, which Zephyr's tables need.
add_library(pqb_port OBJECT port.c)
pqb_add_to_app(pqb_port)
target_include_directories(pqb_port PRIVATE . ${PQB_ROOT}/boards/flash ${PQB_ROOT}/bootloader/core
                           ${PQB_ROOT}/bootloader/include ${PQB_ROOT}/verifier/include)
target_compile_definitions(pqb_port PRIVATE PQB_BOOTLOADER=1
                           PQB_FLASH_START=${PQB_FLASH_START}u PQB_FLASH_SIZE=${PQB_FLASH_SIZE}u)

function(pqb_port_sources folder)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  target_sources(pqb_port PRIVATE ${ARGN})
  target_include_directories(pqb_port PRIVATE ${folder})
endfunction()

if(CONFIG_FLASH)
  target_sources(pqb_port PRIVATE flash.c)
  if(CONFIG_PQBOOT_GUARDED_READS)
    pqb_port_sources(${PQB_ROOT}/boards/frdm-k64f read_guarded.c)
  else()
    target_sources(pqb_port PRIVATE ${PQB_ROOT}/boards/flash/read_in_place.c)
  endif()
endif()
if(CONFIG_CPU_CORTEX_M)
  target_sources(pqb_port PRIVATE arch/cortex_m.c)
  pqb_port_sources(${PQB_ROOT}/boards/cortex-m bootloader_main.c core.c hand_over.S)
  target_compile_definitions(pqb_port PRIVATE PQB_PORT_HAS_RESET=1)
else()
  target_sources(pqb_port PRIVATE arch/riscv.c ${PQB_ROOT}/boards/opentitan/hand_over.S)
endif()
if(CONFIG_SOC_FLASH_NRF)
  target_sources(pqb_port PRIVATE soc/nordic.c)
elseif(CONFIG_SOC_FAMILY_STM32 AND NOT CONFIG_PQBOOT_LOCK_STM32WBA)
  target_sources(pqb_port PRIVATE soc/stm32.c)
elseif(CONFIG_SOC_FAMILY_KINETIS)
  target_sources(pqb_port PRIVATE soc/kinetis.c)
elseif(CONFIG_SOC_FAMILY_ATMEL_SAM)
  target_sources(pqb_port PRIVATE soc/sam.c)
elseif(CONFIG_SOC_FAMILY_SILABS_S2)
  target_sources(pqb_port PRIVATE soc/silabs_s2.c)
endif()
target_sources(pqb_port PRIVATE locks/${PQB_LOCK}.c)
include(locks/${PQB_LOCK}.cmake OPTIONAL)

# By a target of its own, as Zephyr has collected its post-build commands by now.
set(linked ${ZEPHYR_BINARY_DIR}/${KERNEL_ELF_NAME})
add_custom_command(OUTPUT ${out}/bootloader.bin
  COMMAND ${PQB_STEP} collect ${out} ${linked} --kconfig ${DOTCONFIG}
  DEPENDS ${logical_target_for_zephyr_elf} ${linked} ${out}/layout.json VERBATIM)
add_custom_target(pqboot_collect ALL DEPENDS ${out}/bootloader.bin)
if(TARGET flash)
  add_dependencies(flash pqboot_collect)
endif()
