// The representation of a fusion.
#ifndef TN_CRAFTING_FUSION_H
#define TN_CRAFTING_FUSION_H

#include "../include/tenon/recipe.h"
#include "../stats/outcome.h"

// Assemblies are kept between fusions to reuse their memory.
typedef struct tn_assembly_pool {
    TN_ARRAY(tenon_assembly *) assemblies;
    uint32_t used;
} tn_assembly_pool;

typedef struct tn_fusion_result {
    uint32_t recipe;
    tn_assembly_pool made;
    tn_assembly_pool returned;
} tn_fusion_result;

typedef struct tn_fusion_input {
    const tenon_assembly *assembly;
    const char *text; // canonical
} tn_fusion_input;

struct tenon_fusion {
    tenon_outcome *outcome; // also holds the database and the allocator
    tn_fusion_result result;
    tn_fusion_result next_result; // swapped with `result` on success only
    tn_ids options;
    TN_ARRAY(uint64_t) ranks; // of the options, while they are sorted
    tn_ids value_counts;      // for each stat with `fuse`, how many inputs have a value
    TN_ARRAY(tn_fusion_input) inputs;
    TN_ARRAY(char) texts;
};

// Checks that `*recipe` applies, or if it is TENON_NONE, sets it to the applicable recipe of
// highest priority.
tenon_status tn_choose_recipe(tenon_fusion *fusion, const tenon_assembly *const *inputs,
                              uint32_t count, const tenon_context *context, uint32_t *recipe,
                              tenon_error *error);

#endif
