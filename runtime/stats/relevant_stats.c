// tenon_stats_in_play: the stats that are relevant to a part.
#include "../base/error.h"
#include "../base/memory.h"
#include "outcome.h"
#include "targets.h"

static tenon_status add_relevant_stat(tenon_outcome *outcome, uint32_t stat) {
    tn_memo *memo = tn_ensure_memo(outcome, stat);
    if (!memo || (memo->list_generation != outcome->list_generation &&
                  !TN_APPEND(tn_get_outcome_memory(outcome), outcome->relevant_stats, stat))) {
        return TENON_OUT_OF_MEMORY;
    }
    memo->list_generation = outcome->list_generation;
    return TENON_OK;
}

static tenon_status list_bases(tenon_outcome *outcome, uint32_t part) {
    const tenon_assembly *assembly = &outcome->assembly;
    tn_entries bases =
        tn_get_base_entries(tn_get_assembly_db(assembly), assembly->parts.data[part].item);
    for (uint32_t i = 0; i < bases.count; i++) {
        TN_TRY(add_relevant_stat(outcome, tn_get_entry_stat(&bases, bases.data[i])));
    }
    uint32_t end = tn_find_instance_lower_bound(assembly, tn_make_instance_key(part + 1, 0));
    for (uint32_t i = tn_find_instance_lower_bound(assembly, tn_make_instance_key(part, 0));
         i < end; i++) {
        TN_TRY(add_relevant_stat(outcome, assembly->instance_values.data[i].stat));
    }
    return TENON_OK;
}

static tenon_status list_modified(tenon_outcome *outcome, uint32_t source_part, uint32_t part) {
    const tenon_assembly *assembly = &outcome->assembly;
    const tenon_db *db = tn_get_assembly_db(assembly);
    tn_entries entries = tn_get_modifier_entries(db, assembly->parts.data[source_part].item);
    bool is_host = tn_is_target(assembly->parts.data, source_part, TENON_TO_HOST, part);
    for (uint32_t i = 0; i < entries.count; i++) {
        const tn_modifier *modifier = tn_find_modifier_record(db, &entries, entries.data[i]);
        if (modifier ? tn_applies_to_part(assembly, source_part, modifier, part) : is_host) {
            TN_TRY(add_relevant_stat(outcome, tn_get_entry_stat(&entries, entries.data[i])));
        }
    }
    return TENON_OK;
}

// A nonlocal formula, such as `total(weight)`, is relevant if its value differs from the default.
static tenon_status list_nonlocal_formulas(tenon_outcome *outcome, uint32_t part) {
    const tenon_db *db = tn_get_outcome_db(outcome);
    tn_list formulas = tn_get_list(db, db->globals.data->nonlocal_formulas);
    for (uint32_t i = 0; i < formulas.count; i++) {
        double value;
        TN_TRY(tn_evaluate_stat(outcome, part, formulas.data[i], &value));
        if (!isnan(value) && value != db->stats.data[formulas.data[i]].default_value) {
            TN_TRY(add_relevant_stat(outcome, formulas.data[i]));
        }
    }
    return TENON_OK;
}

// Computes the transitive closure, with the list as the work queue.
static tenon_status list_dependents(tenon_outcome *outcome) {
    const tenon_db *db = tn_get_outcome_db(outcome);
    for (uint32_t i = 0; i < outcome->relevant_stats.count; i++) {
        tn_list dependents =
            tn_get_list(db, db->stat_traits.data[outcome->relevant_stats.data[i]].dependents);
        for (uint32_t j = 0; j < dependents.count; j++) {
            TN_TRY(add_relevant_stat(outcome, dependents.data[j]));
        }
    }
    return TENON_OK;
}

tenon_status tenon_stats_in_play(tenon_outcome *outcome, uint32_t part, const uint32_t **stats,
                                 uint32_t *count) {
    TN_TRY(tn_check_part(outcome, part));
    outcome->relevant_stats.count = 0;
    outcome->list_generation++;
    TN_TRY(list_bases(outcome, part));
    uint32_t source_count =
        part == TENON_ROOT || outcome->targets_non_root ? outcome->assembly.parts.count : 0;
    for (uint32_t source_part = 0; source_part < source_count; source_part++) {
        TN_TRY(list_modified(outcome, source_part, part));
    }
    TN_TRY(list_nonlocal_formulas(outcome, part));
    TN_TRY(list_dependents(outcome));
    *count = tn_sort_ids(outcome->relevant_stats.data, outcome->relevant_stats.count);
    *stats = outcome->relevant_stats.data;
    return TENON_OK;
}
