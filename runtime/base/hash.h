// xxHash, compiled with internal linkage.
#ifndef TN_BASE_HASH_H
#define TN_BASE_HASH_H

#include "platform.h"

uint64_t tn_hash(const void *bytes, size_t size, uint64_t seed);

// The AVX2 variant, for the checksum of a large database, is a separate translation unit because
// xxHash selects its instruction set at compile time.
#if TN_MAY_HAVE_AVX2 && !defined(TN_SINGLE_FILE)
#define TN_HAS_HASH_AVX2 1
#else
#define TN_HAS_HASH_AVX2 0
#endif

// Defined only if TN_HAS_HASH_AVX2. The processor must support AVX2.
uint64_t tn_hash_avx2(const void *bytes, size_t size, uint64_t seed);

#endif
