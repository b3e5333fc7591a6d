/* Keeps the update slot free of plaintext, with keys that outlast a power cut.
 * Only a build with PQB_CONFIDENTIAL links swap_keys.c; in any other, no call to it is left. */
#ifndef PQB_SWAP_KEYS_H
#define PQB_SWAP_KEYS_H

#include "../core/auth/verdict.h"
#include "../core/update/steps.h"

#include "pqb/cipher.h"

/* Whether the device has the secret that all of this depends on. */
bool pqb_swap_keys_available(void);

/* The key of the image that the last swap left in the update slot. False if one with this body
 * cannot be that one. */
bool pqb_swap_keys_for_backup(uint8_t key[PQB_BODY_KEY_SIZE], const pqb_state *state,
                              uint32_t index, pqb_area body);

/* Puts a swap's keys into the state. `outgoing` is NULL if no backup is made. */
bool pqb_swap_keys_prepare(pqb_state *state, uint32_t sequence, uint32_t index,
                           const pqb_verdict *incoming, const pqb_verdict *outgoing);

/* Encrypts or decrypts the bytes that `copy` moves, from `offset` into its sector. */
bool pqb_swap_keys_convert(const pqb_state *state, const pqb_step *copy, uint32_t offset,
                           uint8_t *bytes, uint32_t size);

#endif
