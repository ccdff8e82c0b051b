// Exports the evaluator's steps with their names and source locations.
#include "../base/error.h"
#include "../database/value.h"
#include "outcome.h"

tenon_status tenon_explain(tenon_outcome *outcome, uint32_t part, uint32_t stat,
                           uint32_t *step_count) {
    TN_TRY(tn_check_part_and_stat(outcome, part, stat));
    TN_TRY(tn_evaluate_steps(outcome, part, stat));
    if (!TN_RESERVE(tn_get_outcome_memory(outcome), outcome->explanation, outcome->steps.count)) {
        return TENON_OUT_OF_MEMORY;
    }
    TN_ASSIGN(outcome->explanation, outcome->steps);
    outcome->explained = (tn_part_stat){part, stat};
    *step_count = outcome->explanation.count;
    return TENON_OK;
}

static void annotate_base(const tenon_db *db, uint32_t item, uint32_t stat, uint32_t position,
                          tenon_step *step) {
    if (step->origin == TENON_FROM_FORMULA) {
        step->expression = tn_get_program_text(db, db->stats.data[stat].formula);
    } else if (step->origin == TENON_FROM_OWN_VALUE) {
        step->place = (tenon_place){"", "", 0};
    } else if (step->origin == TENON_FROM_ITEM) {
        tn_entries bases = tn_get_base_entries(db, item);
        step->expression = tn_get_program_text(db, tn_get_base_program(db, &bases, position));
        step->place = tn_get_base_location(db, item, position);
    }
}

static void annotate_modifier(const tenon_db *db, uint32_t item, uint32_t position,
                              tenon_step *step) {
    tn_entries entries = tn_get_modifier_entries(db, item);
    tn_modifier modifier = tn_decode_modifier(db, &entries, position);
    bool is_inactive = step->verdict == TENON_INACTIVE;
    step->target = (tenon_target)modifier.target;
    step->expression = tn_get_modifier_text(db, &modifier);
    step->condition = tn_get_program_text(db, is_inactive ? tn_get_item_traits(db, item)->active
                                                          : modifier.condition);
    step->stack = tn_get_stack_name(db, modifier.stack);
    step->place = tn_get_modifier_location(db, item, position);
    if (step->op == TENON_OP_REVERSE || modifier.factors != TENON_NONE) {
        step->operand.number = TN_NO_VALUE;
    }
}

tenon_status tenon_explain_step(const tenon_outcome *outcome, uint32_t index, tenon_step *step) {
    TN_TRY(TN_CHECK_GET(index < outcome->explanation.count, step));
    const tenon_db *db = tn_get_outcome_db(outcome);
    const tn_heap *heap = &outcome->machine.heap;
    const tn_fold_step *source_step = &outcome->explanation.data[index];
    uint32_t stat = outcome->explained.stat;
    uint32_t item = outcome->assembly.parts.data[source_step->part].item;
    *step = (tenon_step){
        .size = step->size,
        .op = (tenon_op)source_step->op,
        .verdict = (tenon_verdict)source_step->verdict,
        .origin = (tenon_origin)source_step->origin,
        .part = source_step->part,
        .target = TENON_TO_SELF,
        .weight = source_step->weight,
        .operand = tn_export_value(
            heap, tn_get_operand_type(tn_get_db_stat_type(db, stat), source_step->op),
            source_step->operand),
        .result = tn_export_value(heap, tn_get_db_stat_type(db, stat), source_step->result),
        .expression = "",
        .condition = "",
        .stack = "",
        .place = tn_get_stat_location(db, stat)};
    if (step->op == TENON_OP_BASE) {
        annotate_base(db, item, stat, source_step->position, step);
    } else if (tn_is_modifier_op(step->op)) {
        annotate_modifier(db, item, source_step->position, step);
    } else if (step->op != TENON_OP_ROUND) {
        const tn_stat_traits *traits = &db->stat_traits.data[stat];
        step->expression = tn_get_program_text(db, step->op == TENON_OP_MIN ? traits->min_program
                                                                            : traits->max_program);
    }
    return TENON_OK;
}

#define OPERATION_NAME(context, op, name, ...) [TENON_OP_##op] = (name),

const char *tenon_op_name(tenon_op op) {
    static const char *const NAMES[] = {[TENON_OP_BASE] = "base",
                                        [TENON_OP_ROUND] = "round",
                                        [TENON_OP_MIN] = "min",
                                        [TENON_OP_MAX] = "max",
                                        TN_OPERATIONS(OPERATION_NAME, )};
    return (size_t)op < TN_COUNT_OF(NAMES) ? NAMES[op] : NULL;
}

const char *tenon_target_name(tenon_target target) {
    static const char *const NAMES[] = {"host",   "parent", "children", "self",
                                        "wearer", "object", "all"};
    return (size_t)target < TN_COUNT_OF(NAMES) ? NAMES[target] : NULL;
}

const char *tenon_verdict_text(tenon_verdict verdict) {
    static const char *const TEXTS[] = {
        [TENON_APPLIED] = "applied",
        [TENON_REACHES_NOBODY] = "there is no such part for it to reach",
        [TENON_LACKS_TAG] = "it is only for parts with other tags",
        [TENON_INACTIVE] = "its part is not active",
        [TENON_CONDITION_FALSE] = "its condition is false",
        [TENON_HAS_NO_VALUE] = "it has no value",
        [TENON_OUTRANKED] = "another one outranks it",
        [TENON_PAST_STACK] = "it does not stack with the larger ones"};
    return (size_t)verdict < TN_COUNT_OF(TEXTS) ? TEXTS[verdict] : NULL;
}
