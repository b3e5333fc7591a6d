# The halves of the samples' port that are the same on every chip. A board adds its drivers, and a
# link directory with its memory.ld.
add_library(pqb_trustzone_secure INTERFACE)
target_sources(pqb_trustzone_secure INTERFACE partition.c)
target_include_directories(pqb_trustzone_secure INTERFACE .)
target_compile_options(pqb_trustzone_secure INTERFACE -mcmse)
target_link_options(pqb_trustzone_secure INTERFACE -mcmse -T${CMAKE_CURRENT_LIST_DIR}/secure.ld)
target_link_libraries(pqb_trustzone_secure INTERFACE pqb_cortex_m)

add_library(pqb_trustzone_nonsecure INTERFACE)
target_sources(pqb_trustzone_nonsecure INTERFACE nonsecure.c ../cortex-m/startup.c
    ${PQB_ROOT}/images/nonsecure/update_client.c
    $<TARGET_OBJECTS:pqb_cortex_m_string>)
target_include_directories(pqb_trustzone_nonsecure INTERFACE
    ../cortex-m ${PQB_ROOT}/bootloader/include ${PQB_ROOT}/bootloader/app/include)
target_compile_definitions(pqb_trustzone_nonsecure INTERFACE PQB_NONSECURE=1)
target_link_directories(pqb_trustzone_nonsecure INTERFACE ../cortex-m)
target_link_options(pqb_trustzone_nonsecure INTERFACE -T${CMAKE_CURRENT_LIST_DIR}/nonsecure.ld)
