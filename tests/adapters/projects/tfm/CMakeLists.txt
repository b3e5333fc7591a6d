# The targets of a TF-M build that a platform sees, and then what the platform adds.
cmake_minimum_required(VERSION 3.21)
project(like_tfm C ASM)
include(../../stand_in.cmake)

add_library(mcuboot_config INTERFACE)
file(CONFIGURE OUTPUT region_defs.h CONTENT "#define BL2_MSP_STACK_SIZE (@STACK@)\n")
add_executable(bl2)
target_include_directories(bl2 PRIVATE ${CMAKE_BINARY_DIR})
target_link_libraries(bl2 PRIVATE stand_in mcuboot_config)
if(PLATFORM_SOURCE)
  target_sources(bl2 PRIVATE ${PLATFORM_SOURCE})
endif()

# TF-M 2.2 signs with a script in its own tree, and runs its other scripts by the same Python.
if(PLATFORM_DEFAULT_IMAGE_SIGNING)
  find_package(Python3 REQUIRED)
  separate_arguments(SIGNING_FLAGS)
  add_custom_target(signed_images COMMAND ${Python3_EXECUTABLE}
                    ${CMAKE_SOURCE_DIR}/bl2/ext/mcuboot/scripts/wrapper/wrapper.py ${SIGNING_FLAGS})
endif()

include(${PQB_ROOT}/bootloader/adapters/tfm/tfm.cmake)
pqb_add_tfm_adapter(pqboot_bl2 KEYS ${KEY})
target_link_libraries(bl2 PRIVATE pqboot_bl2)
