// The effects that an assembly's parts have, and their parameters.

#include "../base/error.h"
#include "../database/value.h"
#include "outcome.h"

static tenon_status find_effects_of_part(tenon_outcome *outcome, uint32_t part) {
    const tenon_db *db = tn_get_outcome_db(outcome);
    bool is_true;
    double set;
    TN_TRY(tn_evaluate_condition(
        outcome, part, tn_get_item_traits(db, outcome->assembly.parts.data[part].item)->active,
        &is_true));
    if (!is_true) {
        return TENON_OK;
    }
    TN_TRY(tn_evaluate_stat(outcome, part, TN_EFFECTS_STAT, &set));
    // Evaluating a condition may reallocate the heap, so the set is looked up on each iteration.
    for (uint32_t i = 0; i < tn_heap_get_set(&outcome->machine.heap, set).count; i++) {
        uint32_t effect = tn_heap_get_set(&outcome->machine.heap, set).data[i];
        if (effect >= db->effects.count) {
            continue;
        }
        TN_TRY(tn_evaluate_condition(outcome, part, db->effects.data[effect].condition, &is_true));
        if (is_true && !TN_APPEND(tn_get_outcome_memory(outcome), outcome->effects,
                                  (tn_running_effect){part, effect})) {
            return TENON_OUT_OF_MEMORY;
        }
    }
    return TENON_OK;
}

static tenon_status find_effects(tenon_outcome *outcome) {
    TN_TRY(tn_check_part(outcome, TENON_ROOT));
    if (outcome->cache_flags & TN_HAS_EFFECTS) {
        return TENON_OK;
    }
    outcome->effects.count = 0;
    uint32_t parts =
        tn_get_outcome_db(outcome)->effects.count > 0 ? outcome->assembly.parts.count : 0;
    for (uint32_t part = 0; part < parts; part++) {
        TN_TRY(find_effects_of_part(outcome, part));
    }
    outcome->cache_flags |= TN_HAS_EFFECTS;
    return TENON_OK;
}

tenon_status tenon_outcome_effect_count(tenon_outcome *outcome, uint32_t *count) {
    TN_TRY(find_effects(outcome));
    *count = outcome->effects.count;
    return TENON_OK;
}

tenon_status tenon_outcome_effect(tenon_outcome *outcome, uint32_t index, tenon_effect_info *info) {
    TN_TRY(find_effects(outcome));
    TN_TRY(TN_CHECK_GET(index < outcome->effects.count, info));
    const tenon_db *db = tn_get_outcome_db(outcome);
    tn_running_effect found = outcome->effects.data[index];
    const tn_effect *effect = &db->effects.data[found.effect];
    *info = (tenon_effect_info){.size = info->size,
                                .effect = found.effect,
                                .part = found.part,
                                .param_count = tn_get_param_count(db, found.effect),
                                .name = tn_get_string(db, effect->name),
                                .asset = tn_get_string(db, effect->asset)};
    return TENON_OK;
}

tenon_status tn_evaluate_param(tenon_outcome *outcome, uint32_t part, const tn_param *param,
                               double *value) {
    TN_TRY(tn_evaluate_program(outcome, part, param->program, value));
    for (uint32_t i = 1; i < tn_get_type_width(param->type); i++) {
        TN_TRY(tn_evaluate_program(outcome, part, param->vec_programs[i - 1], &value[i]));
    }
    return TENON_OK;
}

tenon_status tenon_outcome_effect_param(tenon_outcome *outcome, uint32_t index, uint32_t param,
                                        const char **name, tenon_value *value) {
    const tenon_db *db = tn_get_outcome_db(outcome);
    tenon_effect_info info = {.size = sizeof info};
    TN_TRY(tenon_outcome_effect(outcome, index, &info));
    if (param >= info.param_count) {
        return TENON_BAD_ID;
    }
    const tn_param *found = tn_get_effect_param(db, info.effect, param);
    double computed[3];
    TN_TRY(tn_evaluate_param(outcome, info.part, found, computed));
    *name = tn_get_string(db, found->name);
    *value = found->type == TENON_VEC
                 ? tn_export_vec(computed)
                 : tn_export_value(&outcome->machine.heap,
                                   (tn_value_type){found->type, found->domain}, computed[0]);
    return TENON_OK;
}
