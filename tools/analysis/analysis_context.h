// The context, hashes, text formatting and usage statistics that all analyses share. They treat two
// definitions with the same 64-bit hash as equal.
#ifndef TN_TOOLS_ANALYSIS_ANALYSIS_CONTEXT_H
#define TN_TOOLS_ANALYSIS_ANALYSIS_CONTEXT_H

#include <stdlib.h>

#include <tenon/analysis.h>

#include "compiler/base/arena.h"
#include "compiler/base/hash_index.h"
#include "runtime/assembly/attach_rules.h"
#include "runtime/fits/attach_preview.h"

// As TN_EACH, for a tn_list expression, which is evaluated once.
#define TN_EACH_ID(id, list)                                                                       \
    for (tn_list id##_list = (list), *id##_once = &id##_list; id##_once; id##_once = nullptr)      \
        TN_EACH (const uint32_t, id, id##_list)

// qsort for a TN_ARRAY, whose `data` is nullptr while it is empty.
#define TN_SORT_ARRAY(array, compare)                                                              \
    ((array).count > 0 ? qsort((array).data, (array).count, sizeof *(array).data, compare)         \
                       : (void)0)

// These combine `hash` with one more value. `hash` may start as a small number: it is scrambled
// first, so (1, 2) differs from (2, 1).
static inline uint64_t tn_mix_word(uint64_t hash, uint64_t word) {
    hash = (hash * 0xD6E8FEB86659FD93u ^ word) * 0x9E3779B97F4A7C15u + 1;
    return hash ^ hash >> 29;
}

uint64_t tn_mix_number(uint64_t hash, double number);
uint64_t tn_mix_text(uint64_t hash, const char *text);

// Interns hashes as ids from 0, in order of first use. A zeroed interner is empty.
typedef struct tn_hash_interner {
    tn_index index;
    TN_ARRAY(uint64_t) hashes;
} tn_hash_interner;

uint32_t tn_intern_hash(tn_arena *arena, tn_hash_interner *interner, uint64_t hash);

// Interns `hash`, and returns whether it was new.
static inline bool tn_is_new_hash(tn_arena *arena, tn_hash_interner *interner, uint64_t hash) {
    uint32_t count = interner->hashes.count;
    return tn_intern_hash(arena, interner, hash) == count;
}

// ---- Text for messages and tables. Each result is allocated in `arena`. ----

const char *tn_format_assembly_text(tn_arena *arena, const tenon_assembly *assembly);
const char *tn_format_site_text(tn_arena *arena, const tenon_assembly *assembly,
                                const tn_site *site);
const char *tn_format_value_text(tn_arena *arena, const tenon_db *db, const tenon_value *value);
const char *tn_join_texts(tn_arena *arena, const char *const *texts, uint32_t count,
                          const char *separator);
const char *tn_format_tags_text(tn_arena *arena, const tenon_db *db, tn_list tags,
                                const char *separator);

// Rounds `number` to six significant digits.
const char *tn_format_number_text(tn_arena *arena, double number);

// ---- Context ----
//
// The runtime's objects are allocated in the arena, which longjmps when memory runs out. So their
// calls never return TENON_OUT_OF_MEMORY, and nothing needs to be destroyed.

typedef struct tn_analysis_context {
    const tenon_db *db;
    tenon_analysis_options options;
    tn_arena *arena;
    tenon_allocator allocator; // these two are the arena
    tn_memory memory;
    tn_part_index parts;
    tn_joint_index points;
    bool is_cancelled;
} tn_analysis_context;

// Validates `options`, which may be nullptr, and sets `*memory` to their allocator.
tenon_status tn_check_options(const tenon_db *db, const tenon_analysis_options *options,
                              tn_memory *memory);

// Runs `work` with a temporary arena. Returns TENON_OUT_OF_MEMORY if that or `kept` is exhausted.
typedef tenon_status tn_guarded_work(void *context, tn_arena *working, tenon_error *error);
tenon_status tn_run_guarded(tn_arena *kept, tn_guarded_work *work, void *context,
                            tenon_error *error);

// Allocates a zeroed result of `size` bytes whose first member is its arena. Returns nullptr when
// out of memory.
void *tn_create_result(const tn_memory *memory, size_t size);
void tn_destroy_result(void *result, size_t size);

void tn_init_analysis_context(tn_analysis_context *analysis, const tenon_db *db,
                              const tenon_analysis_options *options, tn_arena *arena);

// Builds the `parts` and `points` indexes, which every query about fitting needs.
void tn_build_analysis_indexes(tn_analysis_context *analysis);

// Reports `done` of `total` for `task`. Returns false if the callback cancelled the analysis.
bool tn_report_progress(tn_analysis_context *analysis, const char *task, uint32_t done,
                        uint32_t total);
tenon_status tn_report_cancelled(tenon_error *error);

tenon_assembly *tn_create_arena_assembly(tn_analysis_context *analysis);
tenon_outcome *tn_create_arena_outcome(tn_analysis_context *analysis);
tn_attach_preview *tn_create_arena_preview(tn_analysis_context *analysis);

void tn_resolve_in_analysis(const tn_analysis_context *analysis, tenon_outcome *outcome,
                            const tenon_assembly *assembly);

// As tn_list_candidates, for a site.
void tn_list_site_candidates(tn_analysis_context *analysis, const tenon_assembly *assembly,
                             const tn_site *site, tn_ids *items);

// Attaches a new copy of `item` at `site`. Returns false if it does not fit.
bool tn_try_attach(tenon_assembly *assembly, const tn_site *site, uint32_t item);

static inline bool tn_is_empty_or_default(const tenon_assembly *assembly, const tn_site *site) {
    return site->first == site->end ||
           assembly->parts.data[site->first].item == site->rule->default_item;
}

// Returns the end of the run of equal elements of `list` that starts at `first`.
static inline uint32_t tn_find_run_end(tn_list list, uint32_t first) {
    uint32_t end = first + 1;
    while (end < list.count && list.data[end] == list.data[first]) {
        end++;
    }
    return end;
}

// ---- Usage: how the definitions refer to each tag, stat and item ----

enum {
    TN_TAG_IS_OBSERVED = 1, // a part can change an outcome just by having this tag
    TN_TAG_SELECTS = 2      // it is named in a `conflicts`, `onto` or `only`
};

typedef struct tn_stat_usage {
    uint32_t modifier_counts[TN_OP_CAPACITY];
    bool is_totalled;
} tn_stat_usage;

typedef struct tn_usage {
    uint8_t *tags;
    tn_stat_usage *stats;
    tn_ids totalled;
    bool *is_default;         // by item
    bool observes_every_part; // as TN_TAG_IS_OBSERVED, whatever its tags
} tn_usage;

tn_usage tn_compute_usage(tn_analysis_context *analysis);

// Returns a hash of the tags of `item` that have one of `uses`, or 0 if there are none.
uint64_t tn_hash_used_tags(const tenon_db *db, const tn_usage *usage, uint32_t item, uint8_t uses);

// Combines `hash` with the instructions of `program`.
uint64_t tn_mix_program(uint64_t hash, const tenon_db *db, uint32_t program);

#endif
