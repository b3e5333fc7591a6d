if(EXISTS ${CMAKE_BINARY_DIR}/pqboot/out)
  file(REMOVE ${CMAKE_BINARY_DIR}/merged.hex) # it is of the settings before these
endif()
include(conflicts.cmake)
if(NOT SB_CONFIG_BOOTLOADER_PQBOOT)
  return()
endif()
if(SB_CONFIG_PQBOOT_POLICY_FILE AND NOT SB_CONFIG_PQBOOT_KEY_FILE)
  message(FATAL_ERROR "pqboot: set SB_CONFIG_PQBOOT_KEY_FILE to the key of the policy that is to "
                      "sign the application")
endif()

# Gives an image a path from sysbuild.conf, which may hold a CMake variable, as MCUboot's may.
function(pqb_set_config_path image setting path)
  string(CONFIGURE "${path}" path)
  cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY ${APP_DIR})
  set_config_string(${image} ${setting} "${path}")
endfunction()

# It has no APP_TYPE, as BOOTLOADER would bring MCUboot's settings.
ExternalZephyrProject_Add(APPLICATION pqboot SOURCE_DIR ${CMAKE_CURRENT_LIST_DIR}/../bootloader)
sysbuild_add_dependencies(CONFIGURE ${DEFAULT_IMAGE} pqboot)
sysbuild_add_dependencies(FLASH ${DEFAULT_IMAGE} pqboot)
add_dependencies(${DEFAULT_IMAGE} pqboot)

string(MAKE_C_IDENTIFIER ${SB_CONFIG_PQBOOT_MODE} mode)
string(TOUPPER ${mode} mode)
set_config_bool(pqboot CONFIG_PQBOOT_MODE_${mode} y)
if(SB_CONFIG_PQBOOT_POLICY_FILE)
  pqb_set_config_path(pqboot CONFIG_PQBOOT_BOOT_POLICY_FILE "${SB_CONFIG_PQBOOT_POLICY_FILE}")
elseif(SB_CONFIG_PQBOOT_KEY_FILE)
  pqb_set_config_path(pqboot CONFIG_PQBOOT_BOOT_KEY_FILE "${SB_CONFIG_PQBOOT_KEY_FILE}")
endif()

set_property(TARGET ${DEFAULT_IMAGE} APPEND PROPERTY IMAGE_CONF_SCRIPT
             ${CMAKE_CURRENT_LIST_DIR}/application.cmake)

# Sysbuild calls this once both images are configured.
function(pqboot_post_cmake)
  sysbuild_get(python IMAGE pqboot VAR PQBOOT_PYTHON CACHE)
  set(step ${python} -P
      ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../boards/pqboot/zephyr/from_checkout.py)
  sysbuild_get(signed IMAGE ${DEFAULT_IMAGE} VAR BYPRODUCT_KERNEL_SIGNED_BIN_NAME CACHE)
  set(merged ${CMAKE_BINARY_DIR}/merged.hex)
  add_custom_target(pqboot_merged ALL
    COMMAND ${step} merge ${CMAKE_BINARY_DIR}/pqboot/out ${signed} ${merged}
    BYPRODUCTS ${merged} VERBATIM)
  add_dependencies(pqboot_merged ${DEFAULT_IMAGE})

  # A build that fails must not leave the last one's file for a programmer to find.
  add_custom_target(pqboot_unmerged COMMAND ${CMAKE_COMMAND} -E rm -f ${merged} VERBATIM)
  add_dependencies(pqboot pqboot_unmerged)
endfunction()
