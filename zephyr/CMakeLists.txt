# Where a relative path starts.
if(WEST_TOPDIR)
  set(base ${WEST_TOPDIR})
else()
  set(base ${APPLICATION_CONFIG_DIR})
endif()

# Sysbuild keeps its command line from each image's build unless asked, and Zephyr 4.0's signing
# script does not ask.
zephyr_get(IMGTOOL SYSBUILD GLOBAL)
if(IMGTOOL)
  set(IMGTOOL ${IMGTOOL} CACHE FILEPATH "The tool that signs images" FORCE)
endif()

if(CONFIG_PQBOOT_APP)
  include(${CMAKE_CURRENT_LIST_DIR}/application/application.cmake)
endif()
if(CONFIG_PQBOOT_SIGN_FOR)
  set_target_properties(zephyr_property_target PROPERTIES
                        SIGNING_SCRIPT ${CMAKE_CURRENT_LIST_DIR}/application/sign.cmake)
  if(CONFIG_RISCV)
    # Before the SoC's entry, whose key is 0x0.
    zephyr_linker_sources(ROM_START SORT_KEY 0 application/header_room.ld)
  endif()
endif()
if(NOT CONFIG_PQBOOT_MCUBOOT)
  return()
endif()
if(NOT CONFIG_MCUBOOT)
  message(FATAL_ERROR "pqboot: CONFIG_PQBOOT_MCUBOOT protects nothing in an application. "
                      "Set it for the MCUboot image, as in sysbuild/mcuboot.conf.")
endif()

zephyr_get(PQBOOT_PYTHON SYSBUILD GLOBAL)
include(${CMAKE_CURRENT_LIST_DIR}/../bootloader/adapters/mcuboot/mcuboot.cmake)

set(options "")
if(CONFIG_PQBOOT_KEY_FILE)
  cmake_path(ABSOLUTE_PATH CONFIG_PQBOOT_KEY_FILE BASE_DIRECTORY ${base} OUTPUT_VARIABLE file)
  list(APPEND options KEYS ${file})
endif()
if(CONFIG_PQBOOT_POLICY_FILE)
  cmake_path(ABSOLUTE_PATH CONFIG_PQBOOT_POLICY_FILE BASE_DIRECTORY ${base} OUTPUT_VARIABLE file)
  list(APPEND options POLICY ${file})
endif()
if(NOT options)
  message(FATAL_ERROR "pqboot: set CONFIG_PQBOOT_KEY_FILE or CONFIG_PQBOOT_POLICY_FILE")
endif()

foreach(number 44 65 87)
  if(CONFIG_PQBOOT_ML_DSA_${number})
    list(APPEND options PARAMETER_SET ${number})
  endif()
endforeach()
foreach(profile small fast expanded expanded-small portable)
  string(TOUPPER ${profile} upper)
  string(REPLACE - _ upper ${upper})
  if(CONFIG_PQBOOT_PROFILE_${upper})
    list(APPEND options PROFILE ${profile})
  endif()
endforeach()
if(CONFIG_CPU_CORTEX_M4 OR CONFIG_CPU_CORTEX_M7)
  list(APPEND options KERNELS armv7em)
endif()
if(CONFIG_PQBOOT_PROOF)
  list(APPEND options PROOF)
endif()

pqb_add_mcuboot_adapter(pqboot_adapter ${options} FLAGS_FROM zephyr_interface)

get_target_property(stack pqboot_adapter_logic PQB_STACK_SIZE)
if(CONFIG_MAIN_STACK_SIZE LESS stack)
  message(FATAL_ERROR "pqboot: CONFIG_MAIN_STACK_SIZE must be at least ${stack}")
endif()

# Zephyr links the libraries that it knows of whole, and after its generated headers.
# It drops one that has no sources of its own, and those of a linked target do not count.
zephyr_library_named(pqboot_hooks)
get_target_property(hooks pqboot_adapter INTERFACE_SOURCES)
zephyr_library_sources(${hooks})
target_link_libraries(pqboot_hooks PRIVATE pqboot_adapter MCUBOOT_BOOTUTIL)
zephyr_append_cmake_library(pqboot_adapter_logic)
zephyr_append_cmake_library(pqboot_adapter_verifier)
zephyr_include_directories(${CMAKE_CURRENT_LIST_DIR}/../bootloader/adapters/include)
