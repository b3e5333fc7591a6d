/* Stands in for the assembly: the `c` kernels' permutation, on a state of kernels/unrolled/. */
#include "keccak.h"

#include <string.h>

static __typeof__(pqb_keccak_permute) plain_permute;
static __typeof__(pqb_keccak_xor_lanes) plain_xor_lanes;
static __typeof__(pqb_keccak_read_lanes) plain_read_lanes;

#define pqb_keccak_permute plain_permute
#define pqb_keccak_xor_lanes plain_xor_lanes
#define pqb_keccak_read_lanes plain_read_lanes
#include "../../verifier/kernels/c/keccak.c" // NOLINT(bugprone-suspicious-include)
#undef pqb_keccak_permute
#undef pqb_keccak_xor_lanes
#undef pqb_keccak_read_lanes

#define LANES (PQB_KECCAK_WORDS / 2)

void pqb_keccak_permute(uint32_t state[PQB_KECCAK_WORDS])
{
    uint8_t lanes[LANES * PQB_LANE_SIZE];
    uint32_t plain[PQB_KECCAK_WORDS] = {0};

    pqb_keccak_read_lanes(state, 0, lanes, LANES);
    plain_xor_lanes(plain, 0, lanes, LANES);
    plain_permute(plain);
    plain_read_lanes(plain, 0, lanes, LANES);
    memset(state, 0, sizeof plain);
    pqb_keccak_xor_lanes(state, 0, lanes, LANES);
}
