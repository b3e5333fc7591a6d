# pqb_main() in the boot simulator, whose `boot` command here powers on the chip of port.c.
set_source_files_properties(../support/boot/simulator.c PROPERTIES COMPILE_DEFINITIONS pqb_boot=power_on)

pqb_add_crypto(main_crypto VERIFIER pqboot_verifier HASHES sha256 sha384 sha512 CURVES p256)
pqb_add_crypto(main_crypto_bare VERIFIER pqboot_verifier PROOF none)

function(add_main_simulator name)
  pqb_add_bootloader(${name}_bootloader ${ARGN})
  add_executable(${name} port.c ../support/boot/simulator.c ../support/boot/sim_flash.c)
  target_include_directories(${name} PRIVATE ${PQB_ROOT}/bootloader/core)
  target_link_libraries(${name} PRIVATE ${name}_bootloader ${CMAKE_DL_LIBS})
  target_compile_options(${name} PRIVATE -O0) # compiling takes longer than these tests do
endfunction()

add_main_simulator(main_full CRYPTO main_crypto RECOVERY MEASURED_BOOT 4.5.6)
add_main_simulator(main_bare CRYPTO main_crypto_bare NO_LOG)
add_main_simulator(main_full_either CRYPTO main_crypto RECOVERY MEASURED_BOOT 4.5.6 EITHER_SLOT)
target_compile_definitions(main_full_either PRIVATE PQB_LOCKS_FALLBACK=1)
add_main_simulator(main_tfm CRYPTO main_crypto MEASURED_BOOT 4.5.6)
target_compile_definitions(main_tfm PRIVATE PQB_UNDER_TFM=1)
