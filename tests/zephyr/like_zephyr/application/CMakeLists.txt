# An application with pqboot as a module. Its "link" copies $ENV{LIKE_ZEPHYR}/app.bin.
cmake_minimum_required(VERSION 3.22)
find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(application C)

add_custom_target(zephyr_property_target)
add_custom_target(runners_yaml_props_target)
add_subdirectory(${MODULE}/zephyr module)

get_target_property(script zephyr_property_target SIGNING_SCRIPT)
include(${script})

file(CONFIGURE OUTPUT main.c CONTENT "void _start(void) {}\n")
target_sources(zephyr_final PRIVATE ${CMAKE_BINARY_DIR}/main.c)
target_link_options(zephyr_final PRIVATE -nostdlib)
# As in Zephyr, these run only after a link, and without VERBATIM.
get_property(commands GLOBAL PROPERTY extra_post_build_commands)
get_property(byproducts GLOBAL PROPERTY extra_post_build_byproducts)
add_custom_command(TARGET zephyr_final POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E copy $ENV{LIKE_ZEPHYR}/app.bin ${ZEPHYR_BINARY_DIR}/zephyr.bin
  ${commands} BYPRODUCTS ${byproducts})
