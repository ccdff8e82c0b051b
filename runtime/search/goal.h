// The definition of tenon_goal: a search's objective and conditions as bytecode programs. The
// compiler fills it for `tenon best` and for checks.
#ifndef TN_SEARCH_GOAL_H
#define TN_SEARCH_GOAL_H

#include "../fits/part_index.h"
#include "../include/tenon/search.h"
#include "../lowering/parameters.h"

// Each program runs on the root part.
struct tenon_goal {
    const tenon_db *base; // the database that it was compiled for
    tenon_db db;          // `base`, plus these programs and their constants
    uint32_t value;       // the objective, or TENON_NONE
    // A check's assertion, or TENON_NONE. The search then looks for one assembly that violates it.
    uint32_t assertion;
    tn_list conditions;
    const tn_part_index *index; // a prebuilt index of `base` to share among searches, or NULL
    // Or NULL. With an assertion, the search covers these values too. With `value`, the search
    // can't run, and serves only tn_bound_goal_value.
    const tn_free_values *free_values;
};

// Lists the `stats` and `items` whose fused values are read, ascending. False when out of memory.
bool tn_list_fused_values(const tenon_search *search, const tn_memory *memory, tn_ids *stats,
                          tn_ids *items);

// Bounds the goal's `value` over all assemblies, complete or not. The search must not have run.
tn_interval tn_bound_goal_value(const tenon_search *search);

// Replaces each value of the first result of `search` by its default, or else by a rounder number,
// if the evaluator confirms that the assertion still fails. Writes the result to `assembly` and
// `context`, which must hold the values that `search` was created with. `*uses_fused_values` is set
// if it needs the result of a recipe. The search can't run afterwards.
tenon_status tn_extract_counterexample(tenon_search *search, tenon_assembly *assembly,
                                       tenon_context *context, bool *uses_fused_values);

#endif
