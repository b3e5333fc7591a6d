/* Stops the build of an MCUboot in which the hook would be skipped, or would see other bytes than
 * those that run. It follows mcuboot_config.h. */
#ifndef PQB_MCUBOOT_CONFIGURATION_H
#define PQB_MCUBOOT_CONFIGURATION_H

#if !__has_include("bootutil/crypto/sha.h")
#error "pqboot: the adapter needs MCUboot 2.0 or later"
#endif

#ifndef MCUBOOT_IMAGE_ACCESS_HOOKS
#error "pqboot: MCUboot never calls the adapter without MCUBOOT_IMAGE_ACCESS_HOOKS"
#endif

#if defined(MCUBOOT_SINGLE_APPLICATION_SLOT) || defined(MCUBOOT_SINGLE_APPLICATION_SLOT_RAM_LOAD)
#error "pqboot: MCUboot's single-slot loader never calls the adapter"
#endif

#ifdef MCUBOOT_FIRMWARE_LOADER
#error "pqboot: MCUboot's firmware loader never calls the adapter"
#endif

#ifdef MCUBOOT_BOOT_GO_HOOKS
#error "pqboot: with MCUBOOT_BOOT_GO_HOOKS, an image can start without the adapter's check"
#endif

/* Direct-XIP always checks the slot that it starts. */
#if !defined(MCUBOOT_VALIDATE_PRIMARY_SLOT) && !defined(MCUBOOT_DIRECT_XIP)
#error "pqboot: without MCUBOOT_VALIDATE_PRIMARY_SLOT, the image that starts is never checked"
#endif

#ifdef MCUBOOT_RAM_LOAD
#error "pqboot: with MCUBOOT_RAM_LOAD, the adapter would check the flash while a copy runs"
#endif

#ifdef MCUBOOT_ENC_IMAGES
#error "pqboot: with MCUBOOT_ENC_IMAGES, the adapter would see ciphertext"
#endif

#ifdef MCUBOOT_DECOMPRESS_IMAGES
#error "pqboot: with MCUBOOT_DECOMPRESS_IMAGES, the installed image has no ML-DSA signature"
#endif

#ifdef MCUBOOT_IMAGE_BINDING
#error "pqboot: MCUBOOT_IMAGE_BINDING needs the same hook, and TLVs that the adapter refuses"
#endif

#if defined(MCUBOOT_IMAGE_NUMBER) && MCUBOOT_IMAGE_NUMBER > 2
#error "pqboot: the adapter checks at most two images, and MCUBOOT_IMAGE_NUMBER is higher"
#endif

/* The build defines the bits of the policy's hashes: 1 for SHA-256, 2 for -384, 4 for -512. */
#if defined(MCUBOOT_SHA512)
#define PQB_MCUBOOT_HASH 4
#elif defined(MCUBOOT_SIGN_EC384)
#define PQB_MCUBOOT_HASH 2
#else
#define PQB_MCUBOOT_HASH 1
#endif
#if !(PQB_MCUBOOT_POLICY_HASHES & PQB_MCUBOOT_HASH)
#error "pqboot: MCUboot checks the hash TLV with a hash that is not among the policy's hashes"
#endif

#endif
