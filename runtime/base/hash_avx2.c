#include "hash.h"

#if TN_HAS_HASH_AVX2

#include <immintrin.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC target("avx2")
#endif

#define XXH_INLINE_ALL
#define XXH_NO_STREAM
#define XXH_VECTOR 2 // AVX2
#include <xxhash.h>

uint64_t tn_hash_avx2(const void *bytes, size_t size, uint64_t seed) {
    uint64_t hash = XXH3_64bits_withSeed(bytes, size, seed);
    TN_LEAVE_AVX2();
    return hash;
}

#ifdef __clang__
#pragma clang attribute pop
#endif

#endif
