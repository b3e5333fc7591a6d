# As much of Zephyr's build as pqboot uses. $ENV{LIKE_ZEPHYR} is a folder with what Kconfig and the
# devicetree would work out for each image, as NAME.config and NAME.pickle.
set(ZEPHYR_BASE ${CMAKE_CURRENT_LIST_DIR})
set(Zephyr_VERSION $ENV{LIKE_ZEPHYR_VERSION})
set(APPLICATION_BINARY_DIR ${CMAKE_BINARY_DIR})
set(APPLICATION_CONFIG_DIR ${CMAKE_SOURCE_DIR})
set(ZEPHYR_BINARY_DIR ${CMAKE_BINARY_DIR}/zephyr)
set(KERNEL_NAME zephyr)
set(KERNEL_ELF_NAME zephyr.elf)
set(logical_target_for_zephyr_elf zephyr_final)
set(PYTHON_EXECUTABLE $ENV{LIKE_ZEPHYR_PYTHON})
cmake_path(GET CMAKE_BINARY_DIR FILENAME image)
set(EDT_PICKLE $ENV{LIKE_ZEPHYR}/${image}.pickle)
set(DOTCONFIG ${ZEPHYR_BINARY_DIR}/.config)

function(zephyr_get)
endfunction()

file(READ $ENV{LIKE_ZEPHYR}/${image}.config config)
file(READ ${FORCED_CONF_FILE} forced)
# Kconfig stops at a symbol that it does not know.
if(Zephyr_VERSION VERSION_LESS 4.1 AND forced MATCHES "MODE_SWAP_USING_[A-Z]+" OR
   Zephyr_VERSION VERSION_GREATER_EQUAL 4.1 AND forced MATCHES "MODE_SWAP_WITHOUT_SCRATCH")
  message(FATAL_ERROR "attempt to assign to an undefined or deprecated symbol: ${CMAKE_MATCH_0}")
endif()
if(forced MATCHES "CONFIG_PQBOOT_MODE_([A-Z_]+)=y")
  string(TOLOWER ${CMAKE_MATCH_1} mode)
  string(REPLACE _ - mode ${mode})
  string(APPEND forced "CONFIG_PQBOOT_MODE=\"${mode}\"\n")
endif()
file(CONFIGURE OUTPUT ${DOTCONFIG} CONTENT "${config}${forced}" @ONLY)
file(STRINGS ${DOTCONFIG} settings REGEX "^CONFIG_" ENCODING UTF-8)
foreach(setting IN LISTS settings)
  string(REGEX MATCH "^([A-Z0-9_]+)=\"?([^\"]*)" setting "${setting}")
  set(${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
endforeach()

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_COMPILER_WORKS ON)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(Zephyr-Kernel C ASM)

add_executable(zephyr_final)
set_target_properties(zephyr_final PROPERTIES OUTPUT_NAME ${KERNEL_ELF_NAME}
                      RUNTIME_OUTPUT_DIRECTORY ${ZEPHYR_BINARY_DIR})
if(image STREQUAL pqboot)
  include(${ZEPHYR_BASE}/kernel.cmake)
endif()
