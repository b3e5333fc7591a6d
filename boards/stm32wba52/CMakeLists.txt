# pqb_board_application is for image 0, in the secure world. samples.cmake makes both samples.
add_subdirectory(${PQB_ROOT}/boards/cortex-m cortex-m)
add_subdirectory(${PQB_ROOT}/boards/trustzone trustzone)
include(option_bytes.cmake)

add_library(pqb_board_bootloader INTERFACE)
target_sources(pqb_board_bootloader INTERFACE chip.c clock.c flash.c hand_over.S lock.c random.c)
target_compile_definitions(pqb_board_bootloader INTERFACE
    LAST_HIDDEN_PAGE=${last_hidden_page}u LAST_SECURE_PAGE=${last_secure_page}u)
target_include_directories(pqb_board_bootloader INTERFACE ${PQB_ROOT}/verifier/include)
if(PQB_TRIAL_WATCHDOG_MS)
    target_sources(pqb_board_bootloader INTERFACE watchdog.c)
endif()
if(PQB_USES_CONSOLE)
    target_sources(pqb_board_bootloader INTERFACE console.c console_pins.c)
else()
    target_sources(pqb_board_bootloader INTERFACE console_none.c)
endif()
target_link_libraries(pqb_board_bootloader INTERFACE pqb_cortex_m_bootloader)

add_library(pqb_board_application INTERFACE)
target_sources(pqb_board_application INTERFACE
    chip.c console.c console_pins.c flash.c gates.c watchdog.c)
if(PQB_IDENTITY_DEFINITIONS)
    target_sources(pqb_board_application INTERFACE random.c)
    target_sources(pqb_board_bootloader INTERFACE secure_stack.c)
endif()
target_include_directories(pqb_board_application INTERFACE .)
target_link_directories(pqb_board_application INTERFACE .)
target_link_libraries(pqb_board_application INTERFACE pqb_trustzone_secure)

# For image 1. It has the console and the watchdog, and no flash driver.
add_library(pqb_board_nonsecure INTERFACE)
target_sources(pqb_board_nonsecure INTERFACE console.c nonsecure.c watchdog.c)
target_include_directories(pqb_board_nonsecure INTERFACE .)
target_link_directories(pqb_board_nonsecure INTERFACE .)
target_link_libraries(pqb_board_nonsecure INTERFACE pqb_trustzone_nonsecure)

add_library(pqb_board_self_test INTERFACE)
target_sources(pqb_board_self_test INTERFACE self_test.c)
