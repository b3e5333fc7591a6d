set(veneers ${CMAKE_BINARY_DIR}/secure_veneers.o)

pqb_add_application(secure)
target_link_libraries(secure PRIVATE pqb_secure_sample)
# Link-time optimisation sees no caller of the entry functions, and would drop them.
set_source_files_properties(${PQB_ROOT}/images/secure/veneers.c PROPERTIES COMPILE_OPTIONS -fno-lto)
target_link_options(secure PRIVATE -Wl,--cmse-implib,--out-implib=secure_veneers.o)
add_custom_command(TARGET secure POST_BUILD BYPRODUCTS ${veneers} COMMAND ${CMAKE_COMMAND} -E true)

# An application for image 1, which may call the secure sample.
function(pqb_add_nonsecure_application name)
    pqb_add_firmware(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE pqb_board_nonsecure ${CMAKE_BINARY_DIR}/secure_veneers.o)
    add_dependencies(${name} secure)
endfunction()

pqb_add_nonsecure_application(app)
target_link_libraries(app PRIVATE pqb_nonsecure_sample)
