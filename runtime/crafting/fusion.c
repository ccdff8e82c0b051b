// Applying a recipe: creating its results, fusing stat values and transferring attached parts.
#include "fusion.h"
#include "../assembly/attach_rules.h"
#include "../base/error.h"
#include "../database/value.h"

tenon_status tenon_fusion_create(const tenon_db *db, const tenon_allocator *allocator,
                                 tenon_fusion **fusion) {
    tenon_outcome *outcome;
    *fusion = NULL;
    TN_TRY(tenon_outcome_create(db, allocator, &outcome));
    *fusion = tn_allocate(tn_get_outcome_memory(outcome), sizeof **fusion);
    if (!*fusion) {
        tenon_outcome_destroy(outcome);
        return TENON_OUT_OF_MEMORY;
    }
    **fusion = (tenon_fusion){.outcome = outcome, .result.recipe = TENON_NONE};
    return TENON_OK;
}

static void release_assembly_pool(const tn_memory *memory, tn_assembly_pool *pool) {
    for (uint32_t i = 0; i < pool->assemblies.count; i++) {
        tenon_assembly_destroy(pool->assemblies.data[i]);
    }
    TN_RELEASE(memory, pool->assemblies);
}

void tenon_fusion_destroy(tenon_fusion *fusion) {
    if (!fusion) {
        return;
    }
    tn_memory memory = *tn_get_outcome_memory(fusion->outcome);
    release_assembly_pool(&memory, &fusion->result.made);
    release_assembly_pool(&memory, &fusion->result.returned);
    release_assembly_pool(&memory, &fusion->next_result.made);
    release_assembly_pool(&memory, &fusion->next_result.returned);
    TN_RELEASE(&memory, fusion->options);
    TN_RELEASE(&memory, fusion->ranks);
    TN_RELEASE(&memory, fusion->value_counts);
    TN_RELEASE(&memory, fusion->inputs);
    TN_RELEASE(&memory, fusion->texts);
    tenon_outcome_destroy(fusion->outcome);
    tn_free(&memory, fusion, sizeof *fusion);
}

static tenon_status acquire_pooled_assembly(const tenon_fusion *fusion, tn_assembly_pool *pool,
                                            tenon_assembly **assembly) {
    const tn_memory *memory = tn_get_outcome_memory(fusion->outcome);
    if (pool->used == pool->assemblies.count) {
        tenon_allocator allocator = {sizeof allocator, memory->reallocate, memory->context};
        if (!TN_RESERVE(memory, pool->assemblies, pool->used + 1)) {
            return TENON_OUT_OF_MEMORY;
        }
        TN_TRY(tenon_assembly_create(tn_get_outcome_db(fusion->outcome), &allocator,
                                     &pool->assemblies.data[pool->used]));
        pool->assemblies.count++;
    }
    *assembly = pool->assemblies.data[pool->used++];
    return TENON_OK;
}

static bool text_sorts_before(const tn_fusion_input *a, const tn_fusion_input *b) {
    return strcmp(a->text, b->text) < 0;
}

TN_DEFINE_SORT(sort_inputs_by_text, tn_fusion_input, text_sorts_before)

// Sorts the inputs by canonical text, so that the result does not depend on the caller's order.
static tenon_status order_inputs(tenon_fusion *fusion, const tenon_assembly *const *inputs,
                                 uint32_t count) {
    const tn_memory *memory = tn_get_outcome_memory(fusion->outcome);
    size_t total = 0;
    size_t length = 0;
    for (uint32_t i = 0; i < count; i++, total += length + 1) {
        tenon_assembly_format(inputs[i], NULL, 0, &length);
    }
    if (!TN_RESERVE(memory, fusion->texts, total) || !TN_RESERVE(memory, fusion->inputs, count)) {
        return TENON_OUT_OF_MEMORY;
    }
    size_t used = 0;
    for (uint32_t i = 0; i < count; i++, used += length + 1) {
        tenon_assembly_format(inputs[i], fusion->texts.data + used, total - used, &length);
        fusion->inputs.data[i] = (tn_fusion_input){inputs[i], fusion->texts.data + used};
    }
    fusion->inputs.count = count;
    sort_inputs_by_text(fusion->inputs.data, count);
    return TENON_OK;
}

// ---- Values ----

static tenon_status fuse_flags(tenon_outcome *outcome, tenon_assembly *result, uint32_t stat,
                               double *value) {
    const tn_instance_value *accumulated = tn_find_instance_value(result, TENON_ROOT, stat);
    double earlier = accumulated ? accumulated->value : 0;
    tn_heap *heap = &outcome->machine.heap;
    return tn_heap_import(heap, &result->heap, TENON_FLAGS, &earlier) &&
                   tn_heap_combine(heap, TN_SET_UNION, earlier, *value, value)
               ? TENON_OK
               : TENON_OUT_OF_MEMORY;
}

static double fuse_numbers(uint32_t fuse_mode, double accumulated, double value) {
    switch (fuse_mode) {
    case TN_FUSE_MIN: return tn_min(accumulated, value);
    case TN_FUSE_MAX: return tn_max(accumulated, value);
    default: return accumulated + value;
    }
}

// A base with no value is skipped.
static tenon_status fuse_one_base(tenon_outcome *outcome, tenon_assembly *result, uint32_t stat,
                                  uint32_t *value_count) {
    const tenon_db *db = tn_get_outcome_db(outcome);
    const tn_instance_value *accumulated = tn_find_instance_value(result, TENON_ROOT, stat);
    double value;
    TN_TRY(tn_evaluate_base(outcome, TENON_ROOT, stat, &value));
    if (isnan(value)) {
        return TENON_OK;
    }
    ++*value_count;
    if (db->stat_traits.data[stat].fuse_mode == TN_FUSE_UNION) {
        TN_TRY(fuse_flags(outcome, result, stat, &value));
    } else if (accumulated) {
        value = fuse_numbers(db->stat_traits.data[stat].fuse_mode, accumulated->value, value);
    }
    tenon_value fused =
        tn_export_value(&outcome->machine.heap, tn_get_db_stat_type(db, stat), value);
    return tenon_own_set(result, TENON_ROOT, stat, &fused);
}

// A sum is divided among the results; a mean is over the inputs that have a value.
static void divide_total(tenon_assembly *result, uint32_t stat, uint32_t result_count,
                         uint32_t value_count) {
    const tenon_db *db = tn_get_assembly_db(result);
    const tn_instance_value *total = tn_find_instance_value(result, TENON_ROOT, stat);
    uint32_t fuse_mode = db->stat_traits.data[stat].fuse_mode;
    if (total && db->stats.data[stat].type == TENON_NUMBER &&
        (fuse_mode == TN_FUSE_SUM || fuse_mode == TN_FUSE_MEAN)) {
        tenon_own_set_number(result, TENON_ROOT, stat,
                             total->value /
                                 (fuse_mode == TN_FUSE_SUM ? result_count : value_count));
    }
}

static tenon_status fuse_values(tenon_fusion *fusion, const tenon_context *context,
                                uint32_t result_count, tenon_assembly *result) {
    const tenon_db *db = tn_get_outcome_db(fusion->outcome);
    tn_list stats = tn_get_list(db, db->globals.data->fused_stats);
    if (!TN_RESERVE(tn_get_outcome_memory(fusion->outcome), fusion->value_counts, stats.count)) {
        return TENON_OUT_OF_MEMORY;
    }
    uint32_t *value_counts = fusion->value_counts.data;
    for (uint32_t i = 0; i < stats.count; i++) {
        value_counts[i] = 0;
    }
    for (uint32_t input = 0; input < fusion->inputs.count; input++) {
        TN_TRY(tenon_resolve(fusion->outcome, fusion->inputs.data[input].assembly, context, NULL));
        for (uint32_t i = 0; i < stats.count; i++) {
            TN_TRY(fuse_one_base(fusion->outcome, result, stats.data[i], &value_counts[i]));
        }
    }
    for (uint32_t i = 0; i < stats.count; i++) {
        divide_total(result, stats.data[i], result_count, value_counts[i]);
    }
    return TENON_OK;
}

// ---- Parts ----

static tenon_status move_added_part(tenon_fusion *fusion, const tenon_assembly *input,
                                    uint32_t part) {
    tn_subtree subtree = tn_get_subtree(input, part);
    tenon_assembly *destination;
    for (uint32_t i = 0; i < fusion->next_result.made.used; i++) {
        tn_site site;
        destination = fusion->next_result.made.assemblies.data[i];
        if (tn_find_empty_site(destination, subtree, &site)) {
            return tn_splice_subtree(destination, &site, subtree) ? TENON_OK : TENON_OUT_OF_MEMORY;
        }
    }
    TN_TRY(acquire_pooled_assembly(fusion, &fusion->next_result.returned, &destination));
    return tenon_assembly_copy(destination, input, part);
}

// Default parts are consumed with their input; parts that were added to them are transferred.
static tenon_status move_added_parts(tenon_fusion *fusion, const tenon_assembly *input) {
    const tn_part *parts = input->parts.data;
    for (uint32_t part = 1; part < input->parts.count;) {
        const tn_joint_rule *point = tn_get_point_rule(
            tn_get_assembly_db(input), parts[parts[part].parent].item, parts[part].point);
        if (parts[part].item == point->default_item) {
            part++;
        } else {
            TN_TRY(move_added_part(fusion, input, part));
            part = parts[part].end;
        }
    }
    return TENON_OK;
}

static tenon_status make_results(tenon_fusion *fusion, const tn_recipe *recipe,
                                 const tenon_context *context) {
    tenon_assembly *first;
    fusion->next_result.made.used = 0;
    fusion->next_result.returned.used = 0;
    TN_TRY(acquire_pooled_assembly(fusion, &fusion->next_result.made, &first));
    TN_TRY(tenon_assembly_start(first, recipe->makes, NULL));
    TN_TRY(fuse_values(fusion, context, recipe->count, first));
    for (uint32_t i = 1; i < recipe->count; i++) {
        tenon_assembly *copy;
        TN_TRY(acquire_pooled_assembly(fusion, &fusion->next_result.made, &copy));
        TN_TRY(tenon_assembly_copy(copy, first, TENON_ROOT));
    }
    for (uint32_t i = 0; i < fusion->inputs.count; i++) {
        TN_TRY(move_added_parts(fusion, fusion->inputs.data[i].assembly));
    }
    for (uint32_t i = 0; i < recipe->count; i++) {
        tn_assembly_finalize(fusion->next_result.made.assemblies.data[i]);
    }
    return TENON_OK;
}

static tenon_status apply_recipe(tenon_fusion *fusion, uint32_t recipe,
                                 const tenon_assembly *const *inputs, uint32_t count,
                                 const tenon_context *context, tenon_error *error) {
    const tenon_db *db = tn_get_outcome_db(fusion->outcome);
    TN_TRY(tn_choose_recipe(fusion, inputs, count, context, &recipe, error));
    TN_TRY(tn_report_status(error, order_inputs(fusion, inputs, count)));
    TN_TRY(tn_report_status(error, make_results(fusion, &db->recipes.data[recipe], context)));
    tn_fusion_result previous = fusion->result;
    fusion->result = fusion->next_result;
    fusion->result.recipe = recipe;
    fusion->next_result = previous;
    return TENON_OK;
}

tenon_status tenon_fuse(tenon_fusion *fusion, const tenon_assembly *const *inputs, uint32_t count,
                        const tenon_context *context, tenon_error *error) {
    return apply_recipe(fusion, TENON_NONE, inputs, count, context, error);
}

tenon_status tenon_fuse_with(tenon_fusion *fusion, uint32_t recipe,
                             const tenon_assembly *const *inputs, uint32_t count,
                             const tenon_context *context, tenon_error *error) {
    return recipe < tn_get_outcome_db(fusion->outcome)->recipes.count
               ? apply_recipe(fusion, recipe, inputs, count, context, error)
               : tn_report_status(error, TENON_BAD_ID);
}

static const tenon_assembly *get_pooled_assembly(const tn_assembly_pool *pool, uint32_t index) {
    return index < pool->used ? pool->assemblies.data[index] : NULL;
}

uint32_t tenon_fusion_recipe(const tenon_fusion *fusion) {
    return fusion->result.recipe;
}

uint32_t tenon_fusion_made_count(const tenon_fusion *fusion) {
    return fusion->result.made.used;
}

const tenon_assembly *tenon_fusion_made(const tenon_fusion *fusion, uint32_t index) {
    return get_pooled_assembly(&fusion->result.made, index);
}

uint32_t tenon_fusion_returned_count(const tenon_fusion *fusion) {
    return fusion->result.returned.used;
}

const tenon_assembly *tenon_fusion_returned(const tenon_fusion *fusion, uint32_t index) {
    return get_pooled_assembly(&fusion->result.returned, index);
}
