/* P-384 through Mbed TLS's big numbers, which are allocated from a static pool. */
#include "ecdsa.h"

#include "pqb/sandbox.h"

#include <mbedtls/ecdsa.h>
#include <mbedtls/memory_buffer_alloc.h>
#include <string.h>

#define MULTIPLICATIONS_BETWEEN_FEEDS 1000u

/* Numbers, and the allocator's header of eight words for each. */
static _Alignas(void *) unsigned char pool[3584 + sizeof(void *) * 8 * 64];

bool pqb_p384_verify(const uint8_t point[2 * PQB_P384_SIZE],
                     const uint8_t signature[2 * PQB_P384_SIZE], const uint8_t *digest,
                     size_t digest_size)
{
    uint8_t uncompressed[1 + 2 * PQB_P384_SIZE] = {0x04};
    memcpy(uncompressed + 1, point, 2 * PQB_P384_SIZE);

    /* Each call starts with an empty pool, so nothing needs freeing. */
    mbedtls_memory_buffer_alloc_init(pool, sizeof pool);
    mbedtls_ecp_group group;
    mbedtls_ecp_point key;
    mbedtls_mpi r;
    mbedtls_mpi s;
    mbedtls_ecp_group_init(&group);
    mbedtls_ecp_point_init(&key);
    mbedtls_mpi_init(&r);
    mbedtls_mpi_init(&s);
    if (mbedtls_ecp_group_load(&group, MBEDTLS_ECP_DP_SECP384R1) != 0 ||
        mbedtls_ecp_point_read_binary(&group, &key, uncompressed, sizeof uncompressed) != 0 ||
        mbedtls_ecp_check_pubkey(&group, &key) != 0 ||
        mbedtls_mpi_read_binary(&r, signature, PQB_P384_SIZE) != 0 ||
        mbedtls_mpi_read_binary(&s, signature + PQB_P384_SIZE, PQB_P384_SIZE) != 0) {
        return false;
    }

    mbedtls_ecdsa_restart_ctx progress;
    int result;
    mbedtls_ecdsa_restart_init(&progress);
    mbedtls_ecp_set_max_ops(MULTIPLICATIONS_BETWEEN_FEEDS);
    do {
        pqb_reach_watchdog();
        result =
            mbedtls_ecdsa_verify_restartable(&group, digest, digest_size, &key, &r, &s, &progress);
    } while (result == MBEDTLS_ERR_ECP_IN_PROGRESS);
    return result == 0;
}
