# The application's settings. Sysbuild runs this after its own, once the bootloader is configured.
function(_pqb_configure_application image)
  set(out ${CMAKE_BINARY_DIR}/pqboot/out)
  set(key "${SB_CONFIG_PQBOOT_KEY_FILE}")
  if(NOT key)
    include(${out}/config/config.cmake)
    set(key "${PQB_DEVELOPMENT_KEY}")
  endif()
  if(NOT key)
    message(FATAL_ERROR "pqboot: the bootloader has keys of its own; set SB_CONFIG_PQBOOT_KEY_FILE "
                        "to the private key that is to sign the application")
  endif()

  # The signing flags come from layout.json, so the application keeps its own.
  file(STRINGS ${out}/zephyr.conf settings REGEX "^CONFIG_")
  list(FILTER settings EXCLUDE REGEX "EXTRA_IMGTOOL_ARGS")
  list(JOIN settings "\n" settings)

  # Sysbuild has just said that there is no MCUboot.
  get_target_property(config ${image} CONFIG)
  string(REGEX REPLACE "CONFIG_(BOOTLOADER_MCUBOOT|MCUBOOT_(SIGNATURE|ENCRYPTION)_KEY_FILE)=[^\n]*\n"
         "" config "${config}")
  set_property(TARGET ${image} PROPERTY CONFIG "${config}${settings}\n")
  pqb_set_config_path(${image} CONFIG_MCUBOOT_SIGNATURE_KEY_FILE "${key}")
  set_config_string(${image} CONFIG_PQBOOT_SIGN_FOR ${out})
endfunction()

_pqb_configure_application(${ZCMAKE_APPLICATION})
