# A secure image has the sample's gateways at the sample's addresses, which pqboot::app calls.
# TARGET_veneers.o also lists any that the image adds.
target_link_options(pqboot_secure_startup INTERFACE
    LINKER:--undefined=secure_fwu_query LINKER:--undefined=secure_identity_token
    LINKER:--cmse-implib
    "SHELL:-Xlinker \"--in-implib=${CMAKE_CURRENT_SOURCE_DIR}/generated/secure_veneers.o\""
    "SHELL:-Xlinker \"--out-implib=$<TARGET_PROPERTY:BINARY_DIR>/$<TARGET_PROPERTY:NAME>_veneers.o\"")
