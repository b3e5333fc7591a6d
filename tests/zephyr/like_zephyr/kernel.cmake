# Links the bootloader for a real chip's model. A port's start-up and drivers stand in for Zephyr's.
cmake_path(SET boards NORMALIZE ${CMAKE_SOURCE_DIR}/../../boards)
if(CONFIG_PQBOOT_LOCK_STM32WBA)
  set(cpu -mcpu=cortex-m33 -mthumb)
  set(drivers ${boards}/stm32wba52/console.c ${boards}/stm32wba52/console_pins.c)
else()
  set(cpu -mcpu=cortex-m4 -mthumb)
  set(drivers ${boards}/nrf52840dk/console.c ${boards}/nrf52840dk/flash.c)
endif()

file(READ ${CMAKE_SOURCE_DIR}/prj.conf wishes)
set(standard 99)
if(wishes MATCHES "CONFIG_STD_C([0-9]+)=y")
  set(standard ${CMAKE_MATCH_1})
endif()

add_library(zephyr_interface INTERFACE)
target_compile_options(zephyr_interface INTERFACE ${cpu} -Os -Wall -Werror -ffunction-sections
                       -fdata-sections $<$<COMPILE_LANGUAGE:C>:-std=c${standard}>)
target_include_directories(zephyr_interface INTERFACE ${ZEPHYR_BASE}/include)
target_compile_definitions(zephyr_interface INTERFACE CONFIG_PQBOOT_LOG=1
                           $<$<BOOL:${CONFIG_HWINFO}>:CONFIG_HWINFO=1>)
add_custom_target(zephyr_generated_headers)
add_library(app STATIC)

target_sources(zephyr_final PRIVATE ${drivers} ${boards}/cortex-m/startup.c
               ${ZEPHYR_BASE}/drivers.c ${ZEPHYR_BASE}/reset.c)
target_include_directories(zephyr_final PRIVATE ${boards}/cortex-m ${boards}/flash
                           ${boards}/../bootloader/include)
target_compile_definitions(zephyr_final PRIVATE PQB_FLASH_START=0u PQB_FLASH_SIZE=0x100000u
  pqb_console_open=uart_open pqb_console_close=uart_close pqb_port_console_put=uart_put)
target_link_libraries(zephyr_final PRIVATE zephyr_interface
                      -Wl,--whole-archive app -Wl,--no-whole-archive)
target_link_directories(zephyr_final PRIVATE ${ZEPHYR_BINARY_DIR})
target_link_options(zephyr_final PRIVATE ${cpu} -Os -nostartfiles --specs=nano.specs
                    -Wl,--gc-sections -T ${ZEPHYR_BASE}/image.ld)
set(name ${ZEPHYR_BINARY_DIR}/${KERNEL_NAME})
add_custom_command(TARGET zephyr_final POST_BUILD BYPRODUCTS ${name}.bin ${name}.hex VERBATIM
                   COMMAND ${CMAKE_OBJCOPY} -O binary ${name}.elf ${name}.bin
                   COMMAND ${CMAKE_OBJCOPY} -O ihex ${name}.elf ${name}.hex)

# These need the vendors' headers, or have a stand-in of their own.
file(GLOB skipped ${CMAKE_SOURCE_DIR}/flash.c ${CMAKE_SOURCE_DIR}/arch/*.c ${CMAKE_SOURCE_DIR}/soc/*.c)
set_source_files_properties(${skipped} PROPERTIES HEADER_FILE_ONLY ON)

foreach(place ROM_START SECTIONS)
  file(WRITE ${ZEPHYR_BINARY_DIR}/${place}.ld "")
endforeach()
function(zephyr_linker_sources place)
  cmake_parse_arguments(given "" SORT_KEY "" ${ARGN})
  foreach(path IN LISTS given_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH path)
    file(APPEND ${ZEPHYR_BINARY_DIR}/${place}.ld "INCLUDE \"${path}\"\n")
  endforeach()
endfunction()
function(zephyr_link_libraries)
  target_link_libraries(zephyr_interface INTERFACE ${ARGN})
endfunction()
