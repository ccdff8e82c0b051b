#include "graph.h"

enum {
    MAX_GRAPH_FORMULAS = 1 << 19,
    MAX_GRAPH_TERMS = 1 << 22,
    MAX_LOWERING_WORK = 200000000,
    NEW_FORMULA_WORK = 32 // high enough that the limit on work bounds memory too
};

static uint32_t append_formula(tn_graph *graph, const tn_formula *formula) {
    return graph->formulas.count < MAX_GRAPH_FORMULAS &&
                   TN_ADD(tn_get_graph_pool(graph), graph->formulas, *formula)
               ? graph->formulas.count - 1
               : TN_UNKNOWN;
}

uint32_t tn_make_constant(tn_graph *graph, double value) {
    uint32_t key[2];
    value = tn_normalize_number(value);
    memcpy(key, &value, sizeof key);
    uint32_t index = tn_table_get(&graph->memo, key, 2);
    if (index == TENON_NONE) {
        graph->work += NEW_FORMULA_WORK;
        index = append_formula(graph, &(tn_formula){.is_integer = tn_is_integer(value),
                                                    .same_as = TENON_NONE,
                                                    .interval = tn_make_point_interval(value),
                                                    .estimate = value,
                                                    .tangent_point = value});
        tn_table_put(tn_get_graph_pool(graph), &graph->memo, key, 2, index);
    }
    return index;
}

bool tn_init_graph(tn_graph *graph, tn_decisions *decisions, tn_parameters *parameters,
                   const tn_heap *heap) {
    const tn_search_domain *domain = decisions->space->domain;
    uint64_t remaining = domain->work_limit - domain->work - decisions->work;
    *graph =
        (tn_graph){.decisions = decisions,
                   .parameters = parameters,
                   .work_limit = remaining < MAX_LOWERING_WORK ? remaining : MAX_LOWERING_WORK};
    tn_init_calculator(&graph->calculator, heap);
    graph->by_option =
        TN_POOL_NEW(tn_get_graph_pool(graph), tn_interval, decisions->space->options.count);
    tn_make_constant(graph, 0);
    tn_make_constant(graph, 1);
    append_formula(graph, &(tn_formula){.kind = TN_FORMULA_UNKNOWN,
                                        .same_as = TENON_NONE,
                                        .interval = TN_ANY_INTERVAL,
                                        .estimate = TN_NO_VALUE});
    return !tn_get_graph_pool(graph)->has_failed;
}

static void classify_instruction(tn_formula *formula, const tn_formula *a, const tn_formula *b) {
    tn_opcode opcode = formula->opcode;
    bool is_scaling = opcode == TN_DO_MULTIPLY || opcode == TN_DO_DIVIDE;
    bool is_clamp = opcode == TN_DO_MIN || opcode == TN_DO_MAX;
    bool preserves_integers = opcode == TN_DO_ADD || opcode == TN_DO_SUBTRACT || is_clamp ||
                              opcode == TN_DO_MULTIPLY || opcode == TN_DO_NEGATE ||
                              opcode == TN_DO_ABS;
    formula->is_integer = (preserves_integers && a->is_integer && b->is_integer) ||
                          opcode == TN_DO_FLOOR || opcode == TN_DO_CEIL || opcode == TN_DO_ROUND;
    formula->is_product = opcode == TN_DO_POWER || opcode == TN_DO_SQRT ||
                          ((is_scaling || is_clamp) && (a->is_product || b->is_product)) ||
                          (is_scaling && b->kind != TN_FORMULA_CONSTANT &&
                           (opcode == TN_DO_DIVIDE || a->kind != TN_FORMULA_CONSTANT));
}

static void classify_parameter(const tn_graph *graph, tn_formula *formula) {
    const tn_parameter *parameter = &graph->parameters->all.data[formula->k];
    bool is_column = parameter->kind == TN_PARAMETER_COLUMN;
    formula->is_local = formula->scope != TN_ROOT_OPTION;
    formula->is_integer = tn_has_integer_values(graph->parameters, parameter);
    formula->is_univariate = true;
    formula->affine_size =
        is_column ? 0 : tn_get_magnitude(tn_get_parameter_interval(graph->parameters, parameter));
    formula->parameter = is_column ? parameter->selector : formula->k;
    formula->entry_count =
        is_column ? (uint32_t)graph->parameters->all.data[parameter->selector].domain.high / 32 : 0;
}

// The `affine_size` of an instruction that has one operand that is not a constant.
static double compute_affine_size(const tn_graph *graph, const tn_formula *formula) {
    bool is_a_constant = tn_get_formula(graph, formula->a)->kind == TN_FORMULA_CONSTANT;
    double size = tn_get_formula(graph, is_a_constant ? formula->b : formula->a)->affine_size;
    double constant =
        tn_get_magnitude(tn_get_interval(graph, is_a_constant ? formula->a : formula->b));
    switch (size > 0 ? formula->opcode : TN_DO_CONSTANT) {
    case TN_DO_ADD:
    case TN_DO_SUBTRACT:
    case TN_DO_NEGATE: return size + constant;
    case TN_DO_MULTIPLY: return size * constant;
    case TN_DO_DIVIDE: return is_a_constant ? 0 : size / constant;
    default: return 0;
    }
}

// Sets `is_univariate`, `affine_size` and `parameter` from the operands.
static void classify_dependence(const tn_graph *graph, tn_formula *formula) {
    const uint32_t operands[] = {formula->a, formula->b, formula->c};
    uint32_t varying_count = 0;
    if (formula->kind > TN_FORMULA_WIDEN) {
        return;
    }
    for (size_t i = 0; i < TN_COUNT_OF(operands); i++) {
        const tn_formula *operand = tn_get_formula(graph, operands[i]);
        if (operand->kind == TN_FORMULA_CONSTANT) {
            continue;
        }
        if (!operand->is_univariate ||
            (varying_count++ > 0 && operand->parameter != formula->parameter)) {
            return;
        }
        formula->parameter = operand->parameter;
    }
    formula->is_univariate = varying_count > 0;
    if (formula->kind == TN_FORMULA_INSTRUCTION && varying_count == 1) {
        formula->affine_size = compute_affine_size(graph, formula);
    }
}

static void classify_formula(const tn_graph *graph, tn_formula *formula) {
    const tn_formula *a = tn_get_formula(graph, formula->a);
    const tn_formula *b = tn_get_formula(graph, formula->b);
    if (formula->kind == TN_FORMULA_PARAMETER) {
        classify_parameter(graph, formula);
        return;
    }
    classify_dependence(graph, formula);
    formula->is_local = a->is_local || b->is_local || tn_get_formula(graph, formula->c)->is_local;
    if (formula->kind == TN_FORMULA_INSTRUCTION) {
        classify_instruction(formula, a, b);
        return;
    }
    formula->is_product = formula->kind == TN_FORMULA_PRODUCT || a->is_product || b->is_product;
    formula->is_integer = formula->kind != TN_FORMULA_WIDEN && a->is_integer && b->is_integer;
    for (uint32_t i = formula->terms.first; i < formula->terms.end; i++) {
        const tn_guarded_term *term = &graph->terms.data[i];
        formula->is_integer &= tn_get_formula(graph, term->value)->is_integer;
        formula->is_local |=
            term->option == TN_ROOT_OPTION && (tn_get_formula(graph, term->value)->is_local ||
                                               tn_get_formula(graph, term->condition)->is_local);
    }
    formula->is_local |= formula->scope != TN_ROOT_OPTION;
    if (formula->kind == TN_FORMULA_ROUND) {
        formula->is_integer = tn_is_integer(graph->calculator.db.stat_traits.data[formula->k].step);
    }
}

static uint32_t simplify_or_append(tn_graph *graph, tn_formula *formula) {
    bool has_list = formula->kind == TN_FORMULA_INSTRUCTION &&
                    (formula->opcode == TN_DO_CURVE || formula->opcode == TN_DO_INDEX);
    formula->entry_count = has_list ? tn_get_list(&graph->calculator.db, formula->k).count
                                    : formula->terms.end - formula->terms.first;
    graph->work += NEW_FORMULA_WORK;
    classify_formula(graph, formula);
    tn_bound_formula(graph, formula);
    if (formula->same_as != TENON_NONE) {
        return formula->same_as;
    }
    if (tn_is_exact(formula->interval) || tn_has_no_value(formula->interval)) {
        return tn_make_constant(graph, tn_is_exact(formula->interval) ? formula->interval.low
                                                                      : TN_NO_VALUE);
    }
    formula->tangent_point = formula->interval.low / 2 + formula->interval.high / 2;
    return append_formula(graph, formula);
}

// Two unknowns must be distinct formulas, or a relaxation could cancel one against the other.
static void make_unknown_distinct(tn_graph *graph, uint32_t *operand) {
    if (*operand == TN_UNKNOWN) {
        tn_formula unknown = *tn_get_formula(graph, TN_UNKNOWN);
        *operand = append_formula(graph, &unknown);
    }
}

uint32_t tn_make_formula(tn_graph *graph, tn_formula formula) {
    graph->work += 4;
    if (tn_is_graph_exhausted(graph)) {
        return TN_UNKNOWN;
    }
    make_unknown_distinct(graph, &formula.a);
    make_unknown_distinct(graph, &formula.b);
    make_unknown_distinct(graph, &formula.c);
    uint32_t key[] = {(uint32_t)formula.kind << 8 | formula.opcode,
                      formula.a,
                      formula.b,
                      formula.c,
                      formula.k,
                      formula.scope};
    uint32_t index = tn_table_get(&graph->memo, key, TN_COUNT_OF(key));
    if (index == TENON_NONE) {
        index = simplify_or_append(graph, &formula);
        tn_table_put(tn_get_graph_pool(graph), &graph->memo, key, TN_COUNT_OF(key), index);
    }
    return index;
}

uint32_t tn_apply_opcode(tn_graph *graph, tn_opcode opcode, uint32_t a, uint32_t b) {
    if (((opcode == TN_DO_ADD || opcode == TN_DO_SUBTRACT) && b == TN_ZERO) ||
        ((opcode == TN_DO_MULTIPLY || opcode == TN_DO_DIVIDE) && b == TN_ONE)) {
        return a;
    }
    if ((opcode == TN_DO_ADD && a == TN_ZERO) || (opcode == TN_DO_MULTIPLY && a == TN_ONE)) {
        return b;
    }
    return tn_make_formula(
        graph,
        (tn_formula){.kind = TN_FORMULA_INSTRUCTION, .opcode = (uint8_t)opcode, .a = a, .b = b});
}

uint32_t tn_make_conditional(tn_graph *graph, tn_formula_kind kind, uint32_t c, uint32_t a,
                             uint32_t b) {
    if (c == TN_ONE && !tn_get_interval(graph, a).may_be_nan) {
        return a;
    }
    return tn_make_formula(graph, (tn_formula){.kind = (uint8_t)kind, .a = a, .b = b, .c = c});
}

static bool is_known_number(const tn_graph *graph, uint32_t index) {
    return tn_get_formula(graph, index)->kind == TN_FORMULA_CONSTANT &&
           tn_is_exact(tn_get_interval(graph, index));
}

// Sets `scope`, `max_terms_per_option`, `is_exclusive` and `is_choice`.
static void classify_terms(tn_graph *graph, tn_formula *formula) {
    const tn_space *space = graph->decisions->space;
    const tn_guarded_term *first = graph->terms.data + formula->terms.first;
    const tn_guarded_term *end = graph->terms.data + formula->terms.end;
    for (const tn_guarded_term *term = first; term < end; term++) {
        graph->by_option[term->option].low = 0;
    }
    formula->is_exclusive = true;
    formula->is_choice = formula->kind == TN_FORMULA_FIRST && is_known_number(graph, formula->a);
    for (const tn_guarded_term *term = first; term < end; term++) {
        uint32_t term_count = (uint32_t)++graph->by_option[term->option].low;
        formula->max_terms_per_option =
            term_count > formula->max_terms_per_option ? term_count : formula->max_terms_per_option;
        formula->is_exclusive &=
            term_count == 1 && term->option != TN_ROOT_OPTION &&
            space->options.data[term->option].socket == space->options.data[first->option].socket;
        formula->is_choice &= formula->is_exclusive && term->condition == TN_ONE &&
                              is_known_number(graph, term->value);
        while (term->option != TN_ROOT_OPTION &&
               !tn_is_within(space, term->option, formula->scope)) {
            formula->scope = space->options.data[formula->scope].parent;
        }
    }
}

uint32_t tn_make_aggregate(tn_graph *graph, tn_formula formula, const tn_guarded_term *terms,
                           uint32_t count) {
    uint32_t first = graph->terms.count;
    if (count == 0) {
        return formula.kind == TN_FORMULA_PRODUCT ? TN_ONE : formula.a;
    }
    if (first + count > MAX_GRAPH_TERMS || tn_is_graph_exhausted(graph) ||
        !TN_RESERVE(&tn_get_graph_pool(graph)->memory, graph->terms, first + count)) {
        return TN_UNKNOWN;
    }
    memcpy(graph->terms.data + first, terms, count * sizeof *terms);
    graph->terms.count += count;
    formula.terms = (tn_range){first, first + count};
    make_unknown_distinct(graph, &formula.a);
    for (uint32_t i = first; i < first + count; i++) {
        make_unknown_distinct(graph, &graph->terms.data[i].value);
        make_unknown_distinct(graph, &graph->terms.data[i].condition);
    }
    classify_terms(graph, &formula);
    if (formula.is_choice) {
        // Propagation will scan its whole socket, so charge that to the work limit.
        uint32_t socket = graph->decisions->space->options.data[terms->option].socket;
        graph->work += graph->decisions->live_counts[socket];
    }
    return simplify_or_append(graph, &formula);
}

void tn_mark_used_formulas(tn_graph *graph) {
    tn_formula *formulas = graph->formulas.data;
    for (uint32_t index = graph->formulas.count; index-- > 0;) {
        const tn_formula *formula = &formulas[index];
        if (!formula->is_used) {
            continue;
        }
        formulas[formula->a].is_used = formulas[formula->b].is_used = true;
        formulas[formula->c].is_used = true;
        for (uint32_t i = formula->terms.first; i < formula->terms.end; i++) {
            formulas[graph->terms.data[i].value].is_used = true;
            formulas[graph->terms.data[i].condition].is_used = true;
        }
    }
    graph->used.count = 0;
    for (uint32_t index = 0; index < graph->formulas.count; index++) {
        if (formulas[index].is_used && formulas[index].kind != TN_FORMULA_CONSTANT) {
            (void)TN_ADD(tn_get_graph_pool(graph), graph->used, index);
        }
    }
}
