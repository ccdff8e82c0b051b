// The expression DAG of a search. A formula is one value of the stat evaluator, as a function of
// the selected options, in the assemblies that contain the part that it belongs to. It is
// identified by its index, and operands precede their users.
#ifndef TN_LOWERING_GRAPH_H
#define TN_LOWERING_GRAPH_H

#include "../domain/decisions.h"
#include "parameters.h"

typedef enum tn_formula_kind {
    TN_FORMULA_CONSTANT,
    TN_FORMULA_UNKNOWN,     // any value, or none
    TN_FORMULA_PARAMETER,   // the value of parameter `k`
    TN_FORMULA_INSTRUCTION, // `opcode` and `k`, on a and b
    TN_FORMULA_SELECT,      // a if c is true, b if it is false, else no value
    TN_FORMULA_GATE,        // a if c is true and a has a value, else b
    TN_FORMULA_ROUND,       // a, with the rounding of stat `k`
    TN_FORMULA_WIDEN,       // a, plus or minus the rounding error of numbers of magnitude b
    // These five aggregate the terms whose option is selected.
    TN_FORMULA_SUM,
    TN_FORMULA_PRODUCT,
    TN_FORMULA_FIRST,  // the first whose condition is true and that has a value, else a
    TN_FORMULA_RANKED, // the value of rank `k` (0 is the highest), but at least 0
    TN_FORMULA_TOP,    // the sum of ranks 0 to `k`
    // Sets are never evaluated, only tested for one member.
    TN_FORMULA_SET_STAT,     // stat `k` of option `scope`
    TN_FORMULA_SET_VARIABLE, // variable `k`
    TN_FORMULA_SET_OPERATION // `opcode`, on a and b
} tn_formula_kind;

// The formulas that every graph starts with. Operands that are not used are TN_ZERO.
enum {
    TN_ZERO,
    TN_ONE,
    TN_UNKNOWN
};

// The `k` of a RANKED or TOP is below this.
#define TN_MAX_RANKS 16

// A term that counts only in the assemblies that select `option`.
typedef struct tn_guarded_term {
    uint32_t option;    // TN_ROOT_OPTION for an unconditional term
    uint32_t value;     // a formula
    uint32_t condition; // a formula; only a FIRST reads it
} tn_guarded_term;

// Imposed by constraints and branch decisions. They imply that the formula has a value.
typedef struct tn_formula_limits {
    bool is_set;
    double low, high;
} tn_formula_limits;

typedef struct tn_formula {
    uint8_t kind;
    uint8_t opcode;
    bool is_integer;     // whenever it has a value
    bool is_product;     // it is best relaxed in logarithms
    bool is_exclusive;   // its terms have distinct options of one socket
    bool is_choice;      // an exclusive FIRST of constants, determined by its socket alone
    bool is_local;       // it may belong to a part that some assemblies lack
    bool is_used;        // the goal or a constraint depends on it
    uint32_t a, b, c, k; // three operands, and an immediate that depends on `kind`
    tn_range terms;
    uint32_t entry_count; // terms, or entries of its curve or list: its evaluation cost
    uint32_t scope;       // an option whose subtree contains those of all terms
    double use_count;     // its occurrences in the goal, expanded to a tree
    uint32_t max_terms_per_option;

    // For a formula that depends on one parameter and on nothing else.
    bool is_univariate;
    // If it is affine in that parameter and reads it once, the scale of its rounding error; else 0.
    double affine_size;
    uint32_t parameter;
    tn_interval *cells; // its interval in each cell of the parameter, or NULL

    tn_formula_limits limits;

    // As of the latest tn_bound_graph.
    bool was_narrowed;        // its limits tightened its interval
    uint8_t limit_directions; // the changes that keep it within its limits
    bool is_positive;         // all factors of a PRODUCT are positive
    bool needs_fallback;      // a FIRST can evaluate to `a`
    uint32_t same_as;         // an operand that it always equals, or TENON_NONE
    double rounding_error;    // the maximum, for a sum or a product's logarithm
    tn_interval interval;

    double estimate;      // as of the latest tn_estimate_graph
    double tangent_point; // moving average of `estimate`, at which it is linearized
    // For a RANKED or TOP, the moving average of rank `k`. For a MIN or MAX, the blend factor: the
    // weight of b in a convex combination with a.
    double dual_value;
    double log; // cached logarithm of a positive constant, or 0
    // Nonzero only during a relaxation. `slack` is the error of an interval bound on it.
    double weight, log_weight, slack;
    uint8_t directions; // nonzero only while the parameters' directions are computed
} tn_formula;

typedef struct tn_graph {
    tn_decisions *decisions;
    tn_parameters *parameters;
    tn_calculator calculator;
    TN_ARRAY(tn_formula) formulas;
    TN_ARRAY(tn_guarded_term) terms;
    tn_table memo;          // for hash consing
    tn_ids used;            // the formulas to evaluate, ascending
    tn_interval *by_option; // scratch space
    uint64_t work;
    uint64_t work_limit; // for creating formulas
} tn_graph;

static inline tn_pool *tn_get_graph_pool(const tn_graph *graph) {
    return graph->decisions->space->domain->pool;
}

// Once this is true, every new formula is TN_UNKNOWN.
static inline bool tn_is_graph_exhausted(const tn_graph *graph) {
    return graph->work > graph->work_limit || tn_get_graph_pool(graph)->has_failed;
}

static inline tn_formula *tn_get_formula(const tn_graph *graph, uint32_t index) {
    TN_ASSERT(index < graph->formulas.count);
    return &graph->formulas.data[index];
}

static inline tn_interval tn_get_interval(const tn_graph *graph, uint32_t index) {
    return graph->formulas.data[index].interval;
}

static inline uint32_t tn_get_cell_count(const tn_graph *graph, uint32_t parameter) {
    return graph->parameters->all.data[parameter].partition.cell_count;
}

// The intervals of `formula` by cell, or NULL if it has none for its parameter's current range.
static inline const tn_interval *tn_get_current_cells(const tn_graph *graph,
                                                      const tn_formula *formula) {
    return formula->cells && tn_has_current_cells(&graph->parameters->all.data[formula->parameter])
               ? formula->cells
               : NULL;
}

static inline const tn_socket *tn_get_choice_socket(const tn_graph *graph,
                                                    const tn_formula *choice) {
    const tn_space *space = graph->decisions->space;
    uint32_t option = graph->terms.data[choice->terms.first].option;
    return &space->sockets.data[space->options.data[option].socket];
}

// ---- Construction (graph.c) ----
//
// Formulas are hash-consed, and folded to constants where the root's decisions leave one value.

// `decisions` must be at a fixpoint, within the domain's work limit. False when out of memory.
bool tn_init_graph(tn_graph *graph, tn_decisions *decisions, tn_parameters *parameters,
                   const tn_heap *heap);

// These return a formula, which is TN_UNKNOWN past the size or work limit.
uint32_t tn_make_constant(tn_graph *graph, double value);
uint32_t tn_make_formula(tn_graph *graph, tn_formula formula);

// An INSTRUCTION.
uint32_t tn_apply_opcode(tn_graph *graph, tn_opcode opcode, uint32_t a, uint32_t b);

// A SELECT or a GATE.
uint32_t tn_make_conditional(tn_graph *graph, tn_formula_kind kind, uint32_t c, uint32_t a,
                             uint32_t b);

// An aggregate of a copy of `terms`. `scope` starts as the option that `formula` belongs to.
uint32_t tn_make_aggregate(tn_graph *graph, tn_formula formula, const tn_guarded_term *terms,
                           uint32_t count);

// Propagates `is_used` to all operands, and lists the marked formulas in `used`.
void tn_mark_used_formulas(tn_graph *graph);

// ---- Evaluation (bound.c) ----

// Computes the `interval` of `formula` over the current node, from those of its operands.
void tn_bound_formula(tn_graph *graph, tn_formula *formula);

// Bounds every used formula. Returns false if one can't satisfy its limits.
bool tn_bound_graph(tn_graph *graph);

// Sets each `estimate` to the approximate value in the relaxed solution, or NaN if that is unknown.
// This is far cheaper than the stat evaluator.
void tn_estimate_graph(tn_graph *graph, const bool *is_in_solution);

// ---- Symbolic comparison (ordering.c) ----
//
// Interval arithmetic ignores that both sides of `damage * (1 - wear) <= damage` read the same
// value, so no bisection of a range proves it.

// Returns true only if formula `a` is at most formula `b` wherever both have a value, given the
// current intervals of their operands.
bool tn_prove_at_most(tn_graph *graph, uint32_t a, uint32_t b);

// ---- Univariate formulas (cells.c) ----
//
// A parameter's range is partitioned into cells, and each formula of that parameter alone gets an
// interval in each. Their hull is tighter than one interval over the whole range.

// Lists each parameter's `dependents`, from the formulas that are used.
void tn_index_dependents(tn_graph *graph);

// Partitions each open parameter whose range has changed. Returns whether there was one, in
// which case the graph must be bounded again.
bool tn_update_cells(tn_graph *graph);

// Removes from the ends of a parameter's range the arguments at which `condition`, a formula of
// that parameter alone, can't be true. The graph must be bounded again afterwards.
void tn_shave_range(tn_graph *graph, uint32_t condition);

// After tn_bound_graph, propagates each formula that `was_narrowed` to its operands and options: a
// product that must be positive excludes a part that sets a factor to 0. Returns false if the node
// is infeasible.
bool tn_propagate_limits(tn_graph *graph);

#endif
