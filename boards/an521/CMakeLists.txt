# pqb_board_application is for image 0, in the secure world. samples.cmake makes both samples.
add_subdirectory(${PQB_ROOT}/boards/cortex-m cortex-m)
add_subdirectory(${PQB_ROOT}/boards/flash flash)
add_subdirectory(${PQB_ROOT}/boards/trustzone trustzone)

add_library(pqb_board_bootloader INTERFACE)
target_sources(pqb_board_bootloader INTERFACE bootloader.c chip.c console.c flash.c)
target_link_libraries(pqb_board_bootloader INTERFACE pqb_cortex_m_bootloader pqb_flash_in_place)

add_library(pqb_board_application INTERFACE)
target_sources(pqb_board_application INTERFACE chip.c console.c flash.c secure.c)
target_link_directories(pqb_board_application INTERFACE .)
target_link_libraries(pqb_board_application INTERFACE pqb_trustzone_secure pqb_flash_range)

add_library(pqb_board_nonsecure INTERFACE)
target_sources(pqb_board_nonsecure INTERFACE chip.c console.c)
target_link_directories(pqb_board_nonsecure INTERFACE .)
target_link_libraries(pqb_board_nonsecure INTERFACE pqb_trustzone_nonsecure)
