include(${PQB_ROOT}/boards/trustzone/samples.cmake)
