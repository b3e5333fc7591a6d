# How the bootloader's build and the application's call boards/pqboot/zephyr.
include(${CMAKE_CURRENT_LIST_DIR}/../../bootloader/adapters/mcuboot/python.cmake)

# Sysbuild keeps its command line from an image's build unless asked.
zephyr_get(PQBOOT_PYTHON SYSBUILD GLOBAL)
_pqb_find_python()
cmake_path(SET PQB_STEPS_DIR NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../boards/pqboot/zephyr)
set(PQB_STEP ${PQBOOT_PYTHON} -P ${PQB_STEPS_DIR}/from_checkout.py)

# Runs a step now, on this image's devicetree and Kconfig. What it prints is a warning.
function(pqb_configure_step)
  set(tree ${ZEPHYR_BINARY_DIR}/pqboot_devicetree.json)
  execute_process(
    COMMAND ${PYTHON_EXECUTABLE} ${PQB_STEPS_DIR}/describe.py ${ZEPHYR_BASE} ${EDT_PICKLE}
    OUTPUT_FILE ${tree} COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${PQB_STEP} ${ARGN} --devicetree ${tree} --kconfig ${DOTCONFIG}
                  RESULT_VARIABLE failed OUTPUT_VARIABLE warnings ERROR_VARIABLE cause)
  # After a space, CMake leaves the line unbroken.
  if(failed)
    message(FATAL_ERROR " ${cause}")
  elseif(warnings)
    string(REPLACE "\n" "\n " warnings "${warnings}")
    message(WARNING " ${warnings}")
  endif()
endfunction()
