// Questions about all the assemblies that can be built on one: how many are there, and which are
// the best?
//
// Both start from assembly text. What it names stays (parts, emptied points, instance values), as
// do the parts above those and the locked ones. Every other point is filled, swapped or emptied in
// every way that fits, down to TENON_MAX_DEPTH and up to TENON_MAX_PARTS. A count leaves out
// assemblies with an item beneath a copy of itself; a search covers them. Assemblies that differ
// only in the order within one counted point are one.
//
// Work is measured in steps, which come out the same on every machine.
#ifndef TENON_SEARCH_H
#define TENON_SEARCH_H

#include "assembly.h"
#include "base.h"
#include "context.h"

#define TENON_MAX_TOP 10000
#define TENON_DEFAULT_SETUP_STEPS 50000000
#define TENON_MAX_COUNT_DIGITS 4095

// Writes to `buffer`, in decimal, how many assemblies can be built on the text `assembly`, complete
// or not. Returns TENON_OUT_OF_STEPS if that would take more than `steps`, which bounds its
// temporary memory too. A `capacity` of TENON_MAX_COUNT_DIGITS + 1 is always enough.
TENON_API tenon_status tenon_count_assemblies(const tenon_db *db, const char *assembly,
                                              uint64_t steps, const tenon_allocator *allocator,
                                              char *buffer, size_t capacity, size_t *length,
                                              tenon_error *error);

typedef struct tenon_count_info {
    uint32_t size;
    // 1 if some item fits beneath a copy of itself. The count leaves those assemblies out.
    uint32_t omits_self_nesting;
} tenon_count_info;

// The same as tenon_count_assemblies, and also fills `info`.
TENON_API tenon_status tenon_count_assemblies_with_info(
    const tenon_db *db, const char *assembly, uint64_t steps, const tenon_allocator *allocator,
    char *buffer, size_t capacity, size_t *length, tenon_count_info *info, tenon_error *error);

// Compiled expressions. Only the compiler's library makes one: see <tenon/goal.h>.
typedef struct tenon_goal tenon_goal;

// A number, bool or choice of the root must lie from `least` to `most`. Either may be infinite.
typedef struct tenon_limit {
    uint32_t stat;
    double least;
    double most;
} tenon_limit;

// The search copies all of this but `goal`, which must outlive it.
typedef struct tenon_search_options {
    uint32_t size;
    uint32_t stat;          // the root's number or bool to maximize, unless `goal` has a value
    uint32_t minimize;      // 1 to minimize it
    uint32_t top;           // how many assemblies to find; 0 means 1
    const char *assembly;   // the text to start from
    const tenon_goal *goal; // or NULL
    const tenon_limit *limits;
    uint32_t limit_count;
    // The items that may be used, each as often as it is listed; NULL for any. Parts that stay need
    // not be listed, nor need a default part in its own point.
    uint32_t inventory_count;
    const uint32_t *inventory;
    const tenon_context *context;  // NULL for the defaults
    const tenon_assembly *against; // what `other.x` reads, or NULL
    // The step limit of tenon_search_create; 0 means TENON_DEFAULT_SETUP_STEPS, which takes some
    // seconds. Give less for untrusted data, which also bounds how far a run overruns.
    uint64_t max_setup_steps;
} tenon_search_options;

typedef struct tenon_search tenon_search;

// Creates `*search` for the best complete assemblies under `options`, skipping those whose goal has
// no value. `db` must outlive it. Returns TENON_PAST_LIMIT if the search space is too large, and
// fails as tenon_assembly_parse does for invalid text. After a failure `*search` is NULL.
TENON_API tenon_status tenon_search_create(const tenon_db *db, const tenon_search_options *options,
                                           const tenon_allocator *allocator, tenon_search **search,
                                           tenon_error *error);
TENON_API void tenon_search_destroy(tenon_search *search);

// Continues `search` until it ends (TENON_OK) or has taken `steps` more steps (TENON_OUT_OF_STEPS).
// It finishes the current unit of work, so it overruns a little; tenon-search(3) says how far. The
// answer does not depend on `steps`. After TENON_OUT_OF_MEMORY it can't continue, but its results
// can still be read.
TENON_API tenon_status tenon_search_run(tenon_search *search, uint64_t steps);

typedef struct tenon_search_info {
    uint32_t size;
    uint32_t result_count;
    // 1 once it is certain that no other assembly beats a result, or, if there are fewer than
    // `top`, that there is no other. Values within one part in 10^11 count as a tie. It stays 0 if
    // parts nest in more ways than the search can cover: see tenon-search(3).
    uint32_t proven;
    double bound;   // no assembly is better than this; infinite if unknown, NaN if there is none
    uint64_t steps; // so far, with those of setting up
} tenon_search_info;

TENON_API tenon_status tenon_search_get(const tenon_search *search, tenon_search_info *info);

// 1 if the goal, a condition or a `requires` reads a stat that some part rolls, and the start gives
// that part no instance value. The search takes each such roll at its middle.
TENON_API uint32_t tenon_search_uses_roll_middles(const tenon_search *search);

// Copies the result at `index`, best first, to `assembly` and `*value`; ties are in the order
// found. Either output may be NULL, and `assembly` must be of the search's database. Returns
// TENON_BAD_ID for an `index` past the last.
TENON_API tenon_status tenon_search_result(const tenon_search *search, uint32_t index,
                                           tenon_assembly *assembly, double *value);

#endif
