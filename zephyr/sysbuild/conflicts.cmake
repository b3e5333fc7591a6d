# Kconfig drops MCUboot's settings with at most a warning, and of two bootloaders takes the last.
# So this reads what the user wrote. A later file, or the command line, may override the bootloader.
function(_pqb_refuse_conflicts source)
  if("SB_CONFIG_BOOTLOADER_MCUBOOT=y" IN_LIST ARGN AND "SB_CONFIG_BOOTLOADER_PQBOOT=y" IN_LIST ARGN)
    message(FATAL_ERROR "pqboot: ${source} selects two bootloaders; remove "
                        "SB_CONFIG_BOOTLOADER_MCUBOOT or SB_CONFIG_BOOTLOADER_PQBOOT")
  endif()
  if(NOT SB_CONFIG_BOOTLOADER_PQBOOT)
    return()
  endif()

  set(mcuboot_swap-move "SWAP_WITHOUT_SCRATCH|SWAP_USING_MOVE")
  set(mcuboot_swap-offset SWAP_USING_OFFSET)
  set(mcuboot_overwrite OVERWRITE_ONLY)
  foreach(line IN LISTS ARGN)
    if(line MATCHES "^SB_CONFIG_BOOT_ENCRYPTION=y")
      set(remedy "this build of pqboot has no encryption")
    elseif(line MATCHES "^SB_CONFIG_BOOT_SIGNATURE_KEY_FILE=" AND NOT SB_CONFIG_PQBOOT_KEY_FILE)
      set(remedy "set SB_CONFIG_PQBOOT_KEY_FILE to an ML-DSA key")
    elseif(line MATCHES "^SB_CONFIG_MCUBOOT_MODE_.*=y" AND
           NOT line MATCHES "MODE_(${mcuboot_${SB_CONFIG_PQBOOT_MODE}})=")
      string(CONCAT remedy "pqboot's mode is ${SB_CONFIG_PQBOOT_MODE}. Remove that line, and set "
                           "SB_CONFIG_PQBOOT_MODE_SWAP_MOVE, _SWAP_OFFSET or _OVERWRITE")
    else()
      continue()
    endif()
    message(FATAL_ERROR "pqboot: ${source} has ${line}, which only MCUboot obeys; ${remedy}")
  endforeach()
endfunction()

foreach(file IN LISTS SB_CONF_FILE SB_EXTRA_CONF_FILE)
  file(STRINGS ${file} lines REGEX "^SB_CONFIG_" ENCODING UTF-8)
  list(TRANSFORM lines STRIP)
  _pqb_refuse_conflicts(${file} ${lines})
endforeach()
if(EXTRA_KCONFIG_OPTIONS_FILE)
  file(STRINGS ${EXTRA_KCONFIG_OPTIONS_FILE} lines ENCODING UTF-8)
  _pqb_refuse_conflicts("the command line" ${lines})
endif()
