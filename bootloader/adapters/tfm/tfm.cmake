# pqb_add_tfm_adapter(NAME ...)
#
# pqb_add_mcuboot_adapter() for Trusted Firmware-M. Call it in a platform's CMakeLists.txt, and link
# NAME to bl2.
include_guard(GLOBAL)
include(${CMAKE_CURRENT_LIST_DIR}/../mcuboot/mcuboot.cmake)

function(pqb_add_tfm_adapter name)
  if(NOT TARGET bl2 OR NOT TARGET mcuboot_config)
    message(FATAL_ERROR "pqboot: pqb_add_tfm_adapter needs a TF-M build with BL2=ON")
  endif()
  foreach(option MCUBOOT_BUILTIN_KEY MCUBOOT_IMAGE_MULTI_SIG_SUPPORT MCUBOOT_IMAGE_BINDING)
    if(${option})
      message(FATAL_ERROR "pqboot: imgtool-pq cannot sign the images that ${option} needs. "
                          "Turn it OFF; MCUBOOT_HW_KEY works.")
    endif()
  endforeach()

  # Not an error, since the images may be signed elsewhere.
  if(PLATFORM_DEFAULT_IMAGE_SIGNING AND NOT Python3_EXECUTABLE MATCHES "adapters/tfm/python$" AND
     EXISTS ${CMAKE_SOURCE_DIR}/bl2/ext/mcuboot/scripts/wrapper/wrapper.py)
    message(WARNING "pqboot: this build signs without ML-DSA, so BL2 will refuse its images. "
                    "Pass -DPython3_EXECUTABLE=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/python")
  endif()

  # Only some versions of TF-M have a switch for this.
  if(NOT MCUBOOT_IMAGE_ACCESS_HOOKS)
    target_compile_definitions(mcuboot_config INTERFACE MCUBOOT_IMAGE_ACCESS_HOOKS)
  endif()

  add_library(${name}_flags INTERFACE)
  target_compile_options(${name}_flags INTERFACE ${BL2_COMPILER_CP_FLAG})
  pqb_add_mcuboot_adapter(${name} ${ARGN} FLAGS_FROM ${name}_flags)

  get_target_property(stack ${name}_logic PQB_STACK_SIZE)
  set(stack_check ${CMAKE_CURRENT_BINARY_DIR}/${name}_stack.c)
  file(CONFIGURE OUTPUT ${stack_check} CONTENT [[
#include "region_defs.h"
_Static_assert(BL2_MSP_STACK_SIZE >= @stack@, "pqboot: BL2_MSP_STACK_SIZE must be at least @stack@");
]])
  target_sources(${name} INTERFACE ${stack_check})
endfunction()
