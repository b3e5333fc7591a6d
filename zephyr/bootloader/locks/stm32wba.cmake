set(port ${PQB_ROOT}/boards/stm32wba52)
include(${port}/option_bytes.cmake)
file(COPY ${CMAKE_BINARY_DIR}/option_bytes.txt DESTINATION ${out})
pqb_port_sources(${port} chip.c clock.c flash.c hand_over.S lock.c random.c watchdog.c)
target_compile_definitions(pqb_port PRIVATE
                           LAST_HIDDEN_PAGE=${last_hidden_page}u LAST_SECURE_PAGE=${last_secure_page}u)
zephyr_linker_sources(ROM_START SORT_KEY pqboot ${CMAKE_CURRENT_LIST_DIR}/stm32wba.ld)
