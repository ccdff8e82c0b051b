// Recipes: several assemblies become new ones. The inputs are only read; the game removes them
// from its inventory once the fusion has succeeded.
#ifndef TENON_RECIPE_H
#define TENON_RECIPE_H

#include "assembly.h"
#include "base.h"
#include "context.h"

#define TENON_MAX_RECIPE_INPUTS 256
#define TENON_MAX_RECIPE_COUNT 65536

typedef struct tenon_recipe_info {
    uint32_t size;
    uint32_t makes; // an item
    uint32_t count;
    int32_t priority;
    const char *name; // pointers are valid as long as the database
    const char *condition;
    const uint32_t *inputs; // a tag for each input, repeated as often as it is needed
    uint32_t input_count;
} tenon_recipe_info;

TENON_API tenon_status tenon_recipe_get(const tenon_db *db, uint32_t recipe,
                                        tenon_recipe_info *info);

// Holds the results of the latest fusion.
typedef struct tenon_fusion tenon_fusion;

TENON_API tenon_status tenon_fusion_create(const tenon_db *db, const tenon_allocator *allocator,
                                           tenon_fusion **fusion);
TENON_API void tenon_fusion_destroy(tenon_fusion *fusion);

// Sets `*recipes` to the `*recipe_count` recipes that the `count` `inputs` satisfy, highest
// priority first. The list is valid until the next call that takes `fusion` and inputs.
TENON_API tenon_status tenon_fusion_options(tenon_fusion *fusion,
                                            const tenon_assembly *const *inputs, uint32_t count,
                                            const tenon_context *context, const uint32_t **recipes,
                                            uint32_t *recipe_count);

// Applies the recipe of highest priority that the `count` `inputs` satisfy, in any order.
TENON_API tenon_status tenon_fuse(tenon_fusion *fusion, const tenon_assembly *const *inputs,
                                  uint32_t count, const tenon_context *context, tenon_error *error);

// As tenon_fuse, but applies `recipe`, whatever its priority.
TENON_API tenon_status tenon_fuse_with(tenon_fusion *fusion, uint32_t recipe,
                                       const tenon_assembly *const *inputs, uint32_t count,
                                       const tenon_context *context, tenon_error *error);

// These return the recipe that `fusion` applied, its results, and the attached parts that fit no
// result. The assemblies are valid until the next successful fusion; a bad `index` gives NULL.
TENON_API uint32_t tenon_fusion_recipe(const tenon_fusion *fusion);
TENON_API uint32_t tenon_fusion_made_count(const tenon_fusion *fusion);
TENON_API const tenon_assembly *tenon_fusion_made(const tenon_fusion *fusion, uint32_t index);
TENON_API uint32_t tenon_fusion_returned_count(const tenon_fusion *fusion);
TENON_API const tenon_assembly *tenon_fusion_returned(const tenon_fusion *fusion, uint32_t index);

#endif
