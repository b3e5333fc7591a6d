# The boot simulator with the sandbox of --double-check. The mailbox holds 32-bit addresses, so the
# program is linked low. ASan cannot follow a change of stacks.
set(options -fno-sanitize=address)

pqb_add_verifier(sandbox_verifier PROFILE fast)
pqb_add_crypto(sandbox_crypto VERIFIER sandbox_verifier HASHES sha256)
pqb_add_cipher(sandbox_cipher CRYPTO sandbox_crypto)
foreach(library sandbox_verifier sandbox_crypto sandbox_cipher)
  target_compile_options(${library} PRIVATE ${options})
endforeach()

function(add_sandbox_simulator name)
  pqb_add_core(${name}_core DOUBLE_CHECK SANDBOX ${ARGN})
  add_executable(${name} port.c ../support/boot/simulator.c ../support/boot/sim_flash.c)
  target_include_directories(${name} PRIVATE ${PQB_ROOT}/bootloader/core)
  target_link_libraries(${name} PRIVATE ${name}_core sandbox_crypto ${CMAKE_DL_LIBS})
  # Unoptimised, the code for keys is compiled even where nothing calls it and no key has room.
  target_compile_options(${name} PRIVATE ${options} -O0 -ffunction-sections -Wno-stringop-overflow)
  target_link_options(${name} PRIVATE ${options} -no-pie
    LINKER:--gc-sections LINKER:--wrap=pqb_port_flash_map
    "LINKER:--defsym=pqb_arena_start=ADDR(.arena)"
    "LINKER:--defsym=pqb_arena_end=ADDR(.arena)+SIZEOF(.arena)")
endfunction()

add_sandbox_simulator(sandbox_simulator)
add_sandbox_simulator(sandbox_simulator_confidential CIPHER sandbox_cipher)
