#include "lower.h"

// ---- Base and replacements ----

static uint32_t lower_base(tn_lowering *job, uint32_t option, uint32_t stat, uint32_t member) {
    const tenon_db *db = job->db;
    const tenon_assembly *start = &job->space->domain->start;
    uint32_t start_part = job->space->options.data[option].start_part;
    const tn_instance_value *instance_value =
        start_part == TENON_NONE ? NULL : tn_find_instance_value(start, start_part, stat);
    double value;
    uint32_t program = tn_find_base_source(db, job->space->options.data[option].item, stat, &value);
    if (instance_value) {
        value = instance_value->value;
        job->pool->has_failed |= !tn_heap_import(&job->start_outcome->machine.heap, &start->heap,
                                                 db->stats.data[stat].type, &value);
    }
    uint32_t base = instance_value || program == TENON_NONE
                        ? tn_make_constant(job->graph, value)
                        : tn_lower_program(job, option, program);
    return tn_lower_free_base(job, option, stat, member, tn_lower_member(job, base, member));
}

static uint32_t pop_first_match(const tn_lowered_stat *subject, uint32_t first,
                                uint32_t otherwise) {
    return tn_pop_terms(subject->job, (tn_formula){.kind = TN_FORMULA_FIRST, .a = otherwise},
                        first);
}

// Lowers `set` or `override`. Omits a modifier that another of its source part always supersedes.
static uint32_t lower_replacements(const tn_lowered_stat *subject, uint32_t op, uint32_t value) {
    tn_lowering *job = subject->job;
    uint32_t first = job->terms.count;
    // By option: whether its modifiers so far could all fail to apply.
    for (uint32_t i = subject->first; i < subject->end; i++) {
        subject->graph->by_option[job->incoming.data[i].term.option].may_be_nan = true;
    }
    for (uint32_t i = subject->first; i < subject->end; i++) {
        tn_guarded_term term = job->incoming.data[i].term;
        bool *is_open = &subject->graph->by_option[term.option].may_be_nan;
        if (job->incoming.data[i].op != op || !*is_open) {
            continue;
        }
        *is_open =
            term.condition != TN_ONE || tn_get_interval(subject->graph, term.value).may_be_nan;
        if (!*is_open && tn_is_within(job->space, subject->option, term.option)) {
            return pop_first_match(subject, first, term.value);
        }
        tn_push_term(job, subject->option, term);
    }
    return pop_first_match(subject, first, value);
}

// ---- Operations by type ----

// Mirrors stats/accumulators.h.
static uint32_t lower_arithmetic(const tn_lowered_stat *subject, uint32_t value) {
    tn_graph *graph = subject->graph;
    value = tn_apply_opcode(graph, TN_DO_ADD, value, tn_lower_phase(subject, TENON_OP_ADD));
    if (subject->ops & 1u << TENON_OP_PERCENT) {
        uint32_t percent = tn_lower_phase(subject, TENON_OP_PERCENT);
        uint32_t fraction =
            tn_apply_opcode(graph, TN_DO_DIVIDE, percent, tn_make_constant(graph, 100));
        value = tn_apply_opcode(graph, TN_DO_MULTIPLY, value,
                                tn_apply_opcode(graph, TN_DO_ADD, TN_ONE, fraction));
    }
    value =
        tn_apply_opcode(graph, TN_DO_MULTIPLY, value, tn_lower_phase(subject, TENON_OP_MULTIPLY));
    value =
        tn_apply_opcode(graph, TN_DO_DIVIDE, value, tn_lower_accumulator(subject, TENON_OP_DIVIDE));
    return tn_apply_opcode(graph, TN_DO_ADD, value, tn_lower_phase(subject, TENON_OP_BONUS));
}

// Lowers the modifiers of `op`, each of which applies to the previous result.
static uint32_t lower_sequential_modifiers(const tn_lowered_stat *subject, uint32_t op,
                                           tn_opcode opcode, uint32_t value) {
    tn_graph *graph = subject->graph;
    for (uint32_t i = subject->first; (subject->ops >> op & 1) && i < subject->end; i++) {
        if (subject->job->incoming.data[i].op != op) {
            continue;
        }
        tn_guarded_term term = subject->job->incoming.data[i].term;
        if (op == TENON_OP_REVERSE) {
            uint32_t is_off = tn_apply_opcode(graph, TN_DO_EQUAL, term.value, TN_ZERO);
            term.value = tn_make_conditional(graph, TN_FORMULA_SELECT, is_off, value,
                                             tn_apply_opcode(graph, opcode, value, TN_ZERO));
        } else {
            term.value = tn_apply_opcode(graph, opcode, value, term.value);
        }
        uint32_t first = subject->job->terms.count;
        tn_push_term(subject->job, subject->option, term);
        value = pop_first_match(subject, first, value);
    }
    return value;
}

// Whether any modifier of `op` contains the member.
static uint32_t lower_any_flag(const tn_lowered_stat *subject, uint32_t op) {
    uint32_t first = subject->job->terms.count;
    for (uint32_t i = subject->first; i < subject->end; i++) {
        tn_incoming_modifier step = subject->job->incoming.data[i];
        uint32_t value = step.op == op ? tn_lower_gated(subject, step.term, TN_ZERO) : TN_ZERO;
        if (value != TN_ZERO) {
            tn_push_term(subject->job, subject->option,
                         (tn_guarded_term){step.term.option, value, TN_ONE});
        }
    }
    tn_formula sum = {.kind = TN_FORMULA_SUM, .scope = subject->option};
    return tn_apply_opcode(subject->graph, TN_DO_MIN, tn_pop_terms(subject->job, sum, first),
                           TN_ONE);
}

static uint32_t lower_flag(const tn_lowered_stat *subject, uint32_t value) {
    tn_graph *graph = subject->graph;
    value = tn_apply_opcode(graph, TN_DO_MAX, value, lower_any_flag(subject, TENON_OP_ADD));
    return tn_apply_opcode(
        graph, TN_DO_MIN, value,
        tn_apply_opcode(graph, TN_DO_NOT, lower_any_flag(subject, TENON_OP_SUBTRACT), TN_ZERO));
}

static uint32_t lower_limit(const tn_lowered_stat *subject, tn_opcode opcode, uint32_t value,
                            double constant, uint32_t program) {
    if (program == TENON_NONE && !isfinite(constant)) {
        return value;
    }
    return tn_apply_opcode(subject->graph, opcode, value,
                           program == TENON_NONE
                               ? tn_make_constant(subject->graph, constant)
                               : tn_lower_program(subject->job, subject->option, program));
}

static uint32_t lower_number_limits(const tn_lowered_stat *subject, uint32_t value) {
    const tn_stat *definition = &subject->db->stats.data[subject->stat];
    const tn_stat_traits *traits = &subject->db->stat_traits.data[subject->stat];
    value = lower_sequential_modifiers(subject, TENON_OP_AT_LEAST, TN_DO_MAX, value);
    value = lower_sequential_modifiers(subject, TENON_OP_AT_MOST, TN_DO_MIN, value);
    if (traits->rounding != TN_ROUND_NONE) {
        value = tn_make_formula(
            subject->graph, (tn_formula){.kind = TN_FORMULA_ROUND, .a = value, .k = subject->stat});
    }
    value = lower_limit(subject, TN_DO_MAX, value, definition->min, traits->min_program);
    return lower_limit(subject, TN_DO_MIN, value, definition->max, traits->max_program);
}

static uint32_t lower_steps(tn_lowered_stat *subject) {
    const uint32_t replacing = 1u << TENON_OP_SET | 1u << TENON_OP_OVERRIDE;
    uint32_t type = subject->db->stats.data[subject->stat].type;
    uint32_t value = lower_base(subject->job, subject->option, subject->stat, subject->member);
    tn_find_incoming_modifiers(subject);
    value = lower_replacements(subject, TENON_OP_SET, value);
    if (!(subject->ops & ~replacing)) {
        // No operation applies between `set` and `override`.
    } else if (type == TENON_NUMBER) {
        value = lower_sequential_modifiers(subject, TENON_OP_REVERSE, TN_DO_NEGATE,
                                           lower_arithmetic(subject, value));
    } else if (type == TENON_BOOL) {
        value = lower_sequential_modifiers(subject, TENON_OP_REVERSE, TN_DO_NOT, value);
    } else {
        value = type == TENON_FLAGS ? lower_flag(subject, value) : TN_UNKNOWN;
    }
    value = lower_replacements(subject, TENON_OP_OVERRIDE, value);
    value = type == TENON_NUMBER ? lower_number_limits(subject, value) : value;
    subject->job->incoming.count = subject->first;
    return value;
}

static uint32_t lower_stat(tn_lowering *job, uint32_t option, uint32_t stat, uint32_t member) {
    uint32_t key[] = {option, stat, member};
    uint32_t value = tn_table_get(&job->memo, key, 3);
    if (value != TENON_NONE) {
        return value;
    }
    if (!tn_enter_lowering_level(job)) {
        return TN_UNKNOWN;
    }
    tn_table_put(job->pool, &job->memo, key, 3, TN_UNKNOWN); // breaks dependency cycles
    value =
        lower_steps(&(tn_lowered_stat){job, job->graph, job->db, option, stat, member, 0, 0, 0});
    job->graph->work += 32;
    // Loops exit once the graph is exhausted, so some modifiers may be missing.
    value = tn_is_graph_exhausted(job->graph) ? TN_UNKNOWN : value;
    tn_table_put(job->pool, &job->memo, key, 3, value);
    job->depth--;
    return value;
}

bool tn_init_lowering(tn_lowering *job, tn_graph *graph, tenon_outcome *start_outcome) {
    const tn_space *space = graph->decisions->space;
    tn_pool *pool = space->domain->pool;
    *job = (tn_lowering){.graph = graph,
                         .space = space,
                         .db = space->domain->db,
                         .pool = pool,
                         .start_outcome = start_outcome,
                         .is_indexed = TN_POOL_NEW(pool, uint8_t, space->domain->db->stats.count),
                         .lower_stat = lower_stat,
                         .lower_base = lower_base};
    return !pool->has_failed;
}

// ---- Depth and term stacks ----

bool tn_enter_lowering_level(tn_lowering *job) {
    bool can_enter = job->depth < TN_MAX_LOWERING_DEPTH && !tn_is_graph_exhausted(job->graph);
    job->depth += can_enter;
    job->has_skipped_code |= !can_enter;
    return can_enter;
}

void tn_push_term(tn_lowering *job, uint32_t subject, tn_guarded_term term) {
    term.option = tn_is_within(job->space, subject, term.option) ? TN_ROOT_OPTION : term.option;
    (void)TN_ADD(job->pool, job->terms, term);
}

uint32_t tn_pop_terms(tn_lowering *job, tn_formula formula, uint32_t first) {
    TN_ASSERT(first <= job->terms.count);
    uint32_t count = job->terms.count - first;
    job->terms.count = first;
    return tn_make_aggregate(job->graph, formula, count > 0 ? job->terms.data + first : NULL,
                             count);
}
