# Has pqboot check the devicetree and the options, and generate its sources from them.
include(${PQB_ROOT}/zephyr/sysbuild/steps.cmake)

if(SYSBUILD AND CONFIG_PQBOOT_MODE_SWAP_OFFSET AND Zephyr_VERSION VERSION_LESS 4.1)
  message(FATAL_ERROR "pqboot: applications can upload for swap-offset only from Zephyr 4.1 on")
endif()
if(WEST_TOPDIR)
  set(base ${WEST_TOPDIR})
else()
  set(base ${APPLICATION_CONFIG_DIR})
endif()
pqb_configure_step(configure ${out} --base ${base} --zephyr ${Zephyr_VERSION}
                   --platforms ${CMAKE_CURRENT_LIST_DIR}/renode)

include(${PQB_CONFIG_DIR}/config.cmake)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PQB_INPUTS})
# After `west update`, what was generated may no longer suit the sources.
file(GLOB_RECURSE generators ${PQB_ROOT}/boards/pqboot/*.py ${PQB_ROOT}/keys/pqboot_keys/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${generators})
