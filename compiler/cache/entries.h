// Caches the whole result of a successful build, for reuse if no input has changed.
#ifndef TN_COMPILER_CACHE_ENTRIES_H
#define TN_COMPILER_CACHE_ENTRIES_H

#include "cache.h"
#include "compiler/base/diagnostics.h"
#include "runtime/geometry/cooked.h"
#include "runtime/geometry/primitive.h"

// The build's diagnostics are in its log.
typedef struct tn_build_result {
    tn_text output;
    tn_file_fingerprints models;
} tn_build_result;

typedef struct tn_build_inputs {
    const tenon_build_options *options;
    tn_sources *sources;
    uint32_t source_count; // when `digest` was computed; the passes may load more
    uint64_t digest;       // of those sources, and of how they were found and are read
} tn_build_inputs;

// On a hit, loads the sources that the passes would load, replaces the diagnostics in `log`, and
// allocates the output in `output_arena`.
bool tn_get_build(tn_cache *cache, const tn_build_inputs *inputs, tn_diagnostics *log,
                  tn_arena *output_arena, tn_build_result *result);
void tn_put_build(tn_cache *cache, const tn_build_inputs *inputs, const tn_diagnostics *log,
                  tn_build_result result);

// ---- Caches cooked hulls ----

// Cooking a solid with fewer points is about as fast as a cache look-up.
constexpr int TN_MIN_CACHED_POINT_COUNT = 24;

typedef struct tn_hull_with_mass {
    const tn_cooked *hull; // followed by its tn_true_solid
    tn_mass mass;
} tn_hull_with_mass;

// `digest` covers the solid and how it is cooked.
bool tn_get_hull(tn_cache *cache, tn_arena *arena, uint64_t digest, tn_hull_with_mass *cooked);
void tn_put_hull(tn_cache *cache, tn_arena *arena, uint64_t digest, tn_hull_with_mass cooked);

#endif
