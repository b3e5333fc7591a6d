add_subdirectory(${PQB_ROOT}/boards/cortex-m cortex-m)
add_subdirectory(${PQB_ROOT}/boards/flash flash)

add_library(pqb_board_bootloader INTERFACE)
target_sources(pqb_board_bootloader INTERFACE
    chip.c clock.c configuration.c flash.c launch.S lock.c read_guarded.c)
target_include_directories(pqb_board_bootloader INTERFACE ${PQB_ROOT}/verifier/include)
if(PQB_TRIAL_WATCHDOG_MS)
    target_sources(pqb_board_bootloader INTERFACE watchdog.c)
endif()
if(PQB_USES_CONSOLE)
    target_sources(pqb_board_bootloader INTERFACE console.c)
else()
    target_sources(pqb_board_bootloader INTERFACE console_none.c)
endif()
target_link_libraries(pqb_board_bootloader INTERFACE
    pqb_cortex_m_bootloader pqb_flash_range ${CMAKE_CURRENT_LIST_DIR}/configuration.ld)

add_library(pqb_board_application INTERFACE)
target_sources(pqb_board_application INTERFACE
    chip.c console.c flash.c launch.S read_guarded.c watchdog.c)
target_link_libraries(pqb_board_application INTERFACE pqb_cortex_m_application pqb_flash_range)

add_library(pqb_board_self_test INTERFACE)
target_sources(pqb_board_self_test INTERFACE self_test.c)
