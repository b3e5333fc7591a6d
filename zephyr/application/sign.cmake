# Zephyr's SIGNING_SCRIPT, for an application that sysbuild builds beside pqboot.
function(_pqb_sign_application)
  include(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../sysbuild/steps.cmake)
  set(out ${CONFIG_PQBOOT_SIGN_FOR})
  pqb_configure_step(check-application ${out})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${out}/layout.json)

  set(name ${ZEPHYR_BINARY_DIR}/${KERNEL_NAME})
  set_property(GLOBAL APPEND PROPERTY extra_post_build_commands
               COMMAND ${PQB_STEP} sign ${out} ${name}.bin --kconfig ${DOTCONFIG})
  # Those commands run only after a link, and a new key must not leave the old signature.
  set_property(TARGET ${logical_target_for_zephyr_elf} APPEND PROPERTY LINK_DEPENDS
               ${CONFIG_MCUBOOT_SIGNATURE_KEY_FILE} ${out}/config/key_table.c ${out}/layout.json)

  foreach(kind bin hex)
    string(TOUPPER ${kind} upper)
    set(signed ${name}.signed.${kind})
    set_property(GLOBAL APPEND PROPERTY extra_post_build_byproducts ${signed})
    set_target_properties(runners_yaml_props_target PROPERTIES ${kind}_file ${signed})
    set(BYPRODUCT_KERNEL_SIGNED_${upper}_NAME ${signed} CACHE FILEPATH "The signed image" FORCE)
  endforeach()
endfunction()

_pqb_sign_application()
