#include "hash.h"

#if defined(TENON_NO_SIMD) && !defined(XXH_VECTOR)
#define XXH_VECTOR 0 // scalar
#endif
#define XXH_INLINE_ALL
#define XXH_NO_STREAM
#include <xxhash.h>

#if XXH_VERSION_NUMBER < 800
#error "Databases and rolls depend on XXH3's results, which are fixed only from xxHash 0.8.0 on"
#endif

uint64_t tn_hash(const void *bytes, size_t size, uint64_t seed) {
#if TN_HAS_HASH_AVX2
    if (size >= 4096 && __builtin_cpu_supports("avx2")) {
        return tn_hash_avx2(bytes, size, seed);
    }
#endif
    return XXH3_64bits_withSeed(bytes, size, seed);
}
