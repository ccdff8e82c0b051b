// Runs the searches that prove `checks`, within the build's step limit.
#ifndef TN_COMPILER_SEMANTIC_CHECK_SEARCH_H
#define TN_COMPILER_SEMANTIC_CHECK_SEARCH_H

#include "compiler/semantic/model.h"
#include "runtime/lowering/interval.h"
#include "runtime/search/goal.h"

// The search state of one build. Its address must not change.
typedef struct tn_check_searcher {
    tn_model *model;
    tenon_db db;
    tn_part_index index;
    uint32_t false_program;
    uint64_t steps_left; // shared by all checks, to bound the build time
    tenon_assembly *found_assembly;
    tenon_context *found_context;
    // The stats and items whose fused values the latest search read, ascending.
    tn_ids fused_stats;
    tn_ids fused_items;
} tn_check_searcher;

typedef enum tn_search_verdict {
    TN_SEARCH_FOUND_NONE, // proven: no assembly matches
    TN_SEARCH_FOUND,
    TN_SEARCH_OUT_OF_STEPS,
    TN_SEARCH_TOO_LARGE
} tn_search_verdict;

// A query for a complete assembly on `item`, and free values, for which `claim` is false.
typedef struct tn_check_query {
    uint32_t item;
    uint32_t claim;     // a program
    tn_list conditions; // programs that must be true; TENON_NONE counts as true
    tn_free_values free_values;
    uint64_t steps; // with 0, the query only sets `fused_stats` and `fused_items`
} tn_check_query;

typedef struct tn_check_answer {
    tn_search_verdict verdict;
    bool uses_fused_values; // the counterexample requires the result of a recipe
} tn_check_answer;

// Emits `false_program`, so all other programs must have been emitted.
void tn_init_check_searcher(tn_check_searcher *searcher, tn_model *model, const tn_node *node);

uint64_t tn_get_check_step_limit(const tn_model *model);
void tn_spend_check_steps(tn_check_searcher *searcher, uint64_t steps);

// Sets `found_assembly` and `found_context` if the verdict is TN_SEARCH_FOUND.
tn_check_answer tn_run_check_query(tn_check_searcher *searcher, const tn_check_query *query);

// Emits the program `sign * value < threshold`, and updates `searcher->db`. The value is that of
// `program` or, unless `member` is TENON_NONE, 1 if its flags have `member` and 0 if not.
uint32_t tn_emit_threshold_test(tn_check_searcher *searcher, uint32_t program, uint32_t member,
                                double sign, double threshold);

// Bounds `program`, run for the root, over all assemblies on `item`, complete or not.
tn_interval tn_bound_program(tn_check_searcher *searcher, uint32_t item, uint32_t program,
                             tn_free_values free_values);

// Returns an allocator over `arena` that returns nullptr on failure, as the runtime expects.
tenon_allocator tn_make_fallible_allocator(tn_arena *arena);

// Aborts the build by longjmp if `status` is TENON_OUT_OF_MEMORY.
void tn_require_memory(const tn_model *model, tenon_status status);

// ---- Fusion bounds ----
//
// Bounds the values that recipes can write into each stat of each item, through any chain or cycle
// of recipes. A claim that holds within these bounds is proven. Otherwise it may still be true,
// which tn_list_fusion_results is used to decide.

typedef struct tn_fusion_bounds {
    tn_check_searcher *searcher;
    tn_fusion_table table; // a stat is unbounded until tn_bound_fused_stats processes it
    uint32_t channel_count;
    uint32_t unbounded_count; // of fused stats
    double **values;          // by item: its rows in `table`, or nullptr
    bool *is_bounded;         // by stat
    bool *is_applicable; // by recipe: some context may meet its condition; nullptr until needed
    uint32_t depth;      // of tn_bound_fused_stats, which recurses through computed bases
} tn_fusion_bounds;

void tn_init_fusion_bounds(tn_fusion_bounds *bounds, tn_check_searcher *searcher);

// Bounds the searcher's `fused_stats` that are still unbounded. Returns whether there were any.
bool tn_bound_fused_stats(tn_fusion_bounds *bounds);

// Whether a search could read a fused stat that has not been bounded.
static inline bool tn_has_unbounded_fused_stats(const tn_fusion_bounds *bounds) {
    return bounds->unbounded_count > 0 && bounds->searcher->db.recipes.count > 0;
}

// Returns 1 for a number stat, and the member count for a flags stat.
uint32_t tn_count_channels(const tenon_db *db, uint32_t stat);

// ---- Fusion results ----
//
// Enumerates reachable results by applying recipes with tenon_fuse_with. A counterexample is
// reported only with fused values from this list. An exhaustive list also proves the claims for
// which the fusion bounds are too loose.

typedef struct tn_fusion_results {
    tn_fusion_table table;
    const char *omission_cause; // why results are missing, as a clause; nullptr if none are
} tn_fusion_results;

// Lists results for the searcher's `fused_items` that differ in its `fused_stats`, which must have
// been bounded. The table lasts until the model's scratch arena is cleared.
tn_fusion_results tn_list_fusion_results(const tn_fusion_bounds *bounds);

#endif
