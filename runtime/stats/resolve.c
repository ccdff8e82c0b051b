// Creating an outcome, resolving an assembly and reading its stats.
#include "../base/error.h"
#include "../base/memory.h"
#include "../database/value.h"
#include "outcome.h"

static tenon_outcome *make_outcome(const tenon_db *db, const tn_memory *memory) {
    tenon_outcome *outcome =
        tn_allocate(memory, sizeof *outcome + db->stats.count * sizeof(uint32_t));
    if (outcome) {
        tn_assembly_init(&outcome->assembly, db, memory);
        outcome->machine.heap = (tn_heap){db, tn_get_outcome_memory(outcome), {0}};
        outcome->machine.read = tn_handle_read;
        outcome->slot_marks = (int32_t *)(outcome + 1);
    }
    return outcome;
}

tenon_status tenon_outcome_create(const tenon_db *db, const tenon_allocator *allocator,
                                  tenon_outcome **outcome) {
    tn_memory memory;
    *outcome = NULL;
    TN_TRY(tn_memory_init(&memory, allocator));
    *outcome = make_outcome(db, &memory);
    return *outcome ? TENON_OK : TENON_OUT_OF_MEMORY;
}

void tenon_outcome_destroy(tenon_outcome *outcome) {
    if (!outcome) {
        return;
    }
    tn_memory memory = *tn_get_outcome_memory(outcome);
    tenon_outcome_destroy(outcome->other);
    tn_assembly_release(&outcome->assembly);
    TN_RELEASE(&memory, outcome->machine.heap.words);
    TN_RELEASE(&memory, outcome->context_values);
    TN_RELEASE(&memory, outcome->slots);
    TN_RELEASE(&memory, outcome->memos);
    TN_RELEASE(&memory, outcome->cells);
    TN_RELEASE(&memory, outcome->links);
    TN_RELEASE(&memory, outcome->pending);
    TN_RELEASE(&memory, outcome->steps);
    TN_RELEASE(&memory, outcome->terms);
    TN_RELEASE(&memory, outcome->registers);
    TN_RELEASE(&memory, outcome->explanation);
    TN_RELEASE(&memory, outcome->problems);
    TN_RELEASE(&memory, outcome->effects);
    TN_RELEASE(&memory, outcome->relevant_stats);
    tn_free(&memory, outcome,
            sizeof *outcome + tn_get_outcome_db(outcome)->stats.count * sizeof(uint32_t));
}

const tenon_assembly *tenon_outcome_assembly(const tenon_outcome *outcome) {
    return &outcome->assembly;
}

static bool reserve_for_resolve(tenon_outcome *outcome, const tenon_assembly *assembly,
                                const tenon_context *context) {
    const tn_memory *memory = tn_get_outcome_memory(outcome);
    uint32_t entries = assembly->entry_count + assembly->instance_values.count;
    return tn_assembly_reserve(&outcome->assembly, assembly) &&
           TN_RESERVE(memory, outcome->slots, entries + 1) &&
           TN_RESERVE(memory, outcome->links, entries) &&
           (!context ||
            (TN_RESERVE(memory, outcome->context_values, context->values.count) &&
             TN_RESERVE(memory, outcome->machine.heap.words, context->heap.words.count)));
}

static void resolve_in_place(tenon_outcome *outcome, const tenon_assembly *assembly,
                             const tenon_context *context) {
    tn_gather_root_stats(outcome, assembly);
    tn_assembly_assign(&outcome->assembly, assembly);
    outcome->machine.variables = tn_get_outcome_db(outcome)->variable_defaults.data;
    outcome->machine.heap.words.count = 0;
    if (context) {
        // The context's heap is copied to offset 0, so its handles stay valid.
        TN_ASSIGN(outcome->machine.heap.words, context->heap.words);
        TN_ASSIGN(outcome->context_values, context->values);
        outcome->machine.variables = outcome->context_values.data;
    }
    outcome->cache_flags = 0;
    outcome->has_other = false;
    outcome->memos.count = 0;
    outcome->cells.count = 0;
    outcome->explanation.count = 0;
    outcome->list_generation = 0;
}

static tenon_status prepare_to_resolve(tenon_outcome *outcome, const tenon_assembly *assembly,
                                       const tenon_context *context) {
    const tenon_db *db = tn_get_outcome_db(outcome);
    if (tn_get_assembly_db(assembly) != db || (context && context->heap.db != db)) {
        return TENON_BAD_ARGUMENT;
    }
    TN_TRY(tn_check_part_id(assembly, TENON_ROOT));
    return reserve_for_resolve(outcome, assembly, context) ? TENON_OK : TENON_OUT_OF_MEMORY;
}

tenon_status tenon_resolve(tenon_outcome *outcome, const tenon_assembly *assembly,
                           const tenon_context *context, tenon_error *error) {
    TN_TRY(tn_report_status(error, prepare_to_resolve(outcome, assembly, context)));
    resolve_in_place(outcome, assembly, context);
    return TENON_OK;
}

tenon_status tenon_resolve_against(tenon_outcome *outcome, const tenon_assembly *assembly,
                                   const tenon_assembly *other, const tenon_context *context,
                                   tenon_error *error) {
    TN_TRY(tn_report_status(error, prepare_to_resolve(outcome, assembly, context)));
    if (other && !outcome->other) {
        outcome->other = make_outcome(tn_get_outcome_db(outcome), tn_get_outcome_memory(outcome));
    }
    if (other) {
        TN_TRY(outcome->other ? tenon_resolve(outcome->other, other, context, error)
                              : tn_report_status(error, TENON_OUT_OF_MEMORY));
    }
    resolve_in_place(outcome, assembly, context);
    outcome->has_other = other != NULL;
    return TENON_OK;
}

// ---- Reading stats ----

static inline tenon_status check_scalar(const tenon_db *db, uint32_t stat) {
    return stat >= db->stats.count                        ? TENON_BAD_ID
           : tn_is_scalar_type(db->stats.data[stat].type) ? TENON_OK
                                                          : TENON_WRONG_TYPE;
}

static TN_NOINLINE tenon_status read_scalar(tenon_outcome *outcome, uint32_t part, uint32_t stat,
                                            double *number) {
    TN_TRY(tn_check_part(outcome, part));
    TN_TRY(check_scalar(tn_get_outcome_db(outcome), stat));
    return tn_evaluate_stat(outcome, part, stat, number);
}

// Returns the bound on the stat ids that can be read from slots: 0 unless `part` is the root.
static uint32_t get_slot_stat_limit(const tenon_outcome *outcome, uint32_t part) {
    return part == TENON_ROOT && outcome->assembly.parts.count > 0
               ? tn_get_outcome_db(outcome)->stats.count
               : 0;
}

tenon_status tenon_read_number(tenon_outcome *outcome, uint32_t part, uint32_t stat,
                               double *number) {
    double value;
    if (TN_LIKELY(stat < get_slot_stat_limit(outcome, part) &&
                  tn_read_slot(tn_get_slot(outcome, stat),
                               &tn_get_outcome_db(outcome)->stats.data[stat], &value))) {
        *number = value;
        return TENON_OK;
    }
    return read_scalar(outcome, part, stat, number);
}

// Reads until a stat needs the evaluator, and returns the number read. The loop makes no call, so
// its state stays in registers.
static TN_NOINLINE uint32_t read_slots(const tenon_outcome *outcome, uint32_t stat_limit,
                                       const uint32_t *stats, uint32_t count, double *numbers) {
    const tn_stat *definitions = tn_get_outcome_db(outcome)->stats.data;
    size_t done = 0;
    while (done < count && stats[done] < stat_limit &&
           tn_read_slot(tn_get_slot(outcome, stats[done]), &definitions[stats[done]],
                        &numbers[done])) {
        done++;
    }
    return (uint32_t)done;
}

tenon_status tenon_read_numbers(tenon_outcome *outcome, uint32_t part, const uint32_t *stats,
                                uint32_t count, double *numbers) {
    TN_TRY(tn_check_part(outcome, part));
    uint32_t done = read_slots(outcome, get_slot_stat_limit(outcome, part), stats, count, numbers);
    for (uint32_t i = done; i < count; i++) {
        TN_TRY(check_scalar(tn_get_outcome_db(outcome), stats[i]));
    }
    return done == count
               ? TENON_OK
               : tn_evaluate_numbers(outcome, part, stats + done, count - done, numbers + done);
}

tenon_status tenon_read(tenon_outcome *outcome, uint32_t part, uint32_t stat, tenon_value *value) {
    double read;
    TN_TRY(tn_check_part_and_stat(outcome, part, stat));
    TN_TRY(tn_evaluate_stat(outcome, part, stat, &read));
    *value = tn_export_value(&outcome->machine.heap,
                             tn_get_db_stat_type(tn_get_outcome_db(outcome), stat), read);
    return TENON_OK;
}

tenon_status tenon_read_flag(tenon_outcome *outcome, uint32_t part, uint32_t stat, uint32_t member,
                             int32_t *has) {
    tenon_value value;
    TN_TRY(tenon_read(outcome, part, stat, &value));
    if (value.type != TENON_FLAGS) {
        return TENON_WRONG_TYPE;
    }
    if (member >= tenon_member_count(tn_get_outcome_db(outcome), value.domain)) {
        return TENON_BAD_ID;
    }
    *has = tn_contains_id(value.members, value.member_count, member);
    return TENON_OK;
}
