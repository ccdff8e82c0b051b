// The values that a check covers besides the choice of parts: rolls, state stats, fused stats and
// context variables. The compiler describes them, and the search makes each a parameter.
#ifndef TN_LOWERING_PARAMETERS_H
#define TN_LOWERING_PARAMETERS_H

#include "../domain/pool.h"
#include "interval.h"

// One entry of a check's `with`. A flags or text `value` is a handle into the database.
typedef struct tn_pinned_value {
    uint32_t id;
    bool is_stat; // else a variable
    double value;
} tn_pinned_value;

// What recipes can write into one item. A channel is a fused number stat, or one member of a fused
// flags stat, whose values are 0 and 1.
typedef struct tn_fused_item {
    uint32_t row_count;   // 0 if no recipe makes the item
    const double *values; // at [channel * row_count + row]
} tn_fused_item;

typedef struct tn_fusion_table {
    const uint32_t *first_channels; // by stat; TENON_NONE for one that is not fused, or is state
    const tn_fused_item *items;     // by item
    // If true, each row is one result that a player can make. If false, the two rows are a lower
    // and an upper bound on each channel.
    bool is_exact;
} tn_fusion_table;

typedef struct tn_free_values {
    const tn_pinned_value *pins;
    uint32_t pin_count;
    const tn_fusion_table *fusions; // or NULL
    // Whether a number variable with no `min` or `max` takes every value, and not just its default.
    bool frees_unbounded_variables;
} tn_free_values;

// ---- Parameters ----
//
// A parameter is one free value of a check: a roll, state stat or fused stat of one option, a
// context variable, or one member of such flags. A node restricts each to a range of arguments,
// which map to its values in ascending order, and a trail undoes the restrictions.

// A range is bisected this many times into cells. See cells.c.
#define TN_CELL_DEPTH 5
#define TN_MAX_CELLS (1 << TN_CELL_DEPTH)

// How an argument maps to a value.
typedef enum tn_parameter_kind {
    TN_PARAMETER_REAL,     // any double, to itself
    TN_PARAMETER_MULTIPLE, // an integer, to that many times `step`
    TN_PARAMETER_ROLL,     // an index into the values of `roll`, with `middle` inserted in order
    TN_PARAMETER_COLUMN    // it has no argument: its selector's, less 1, is an index into `column`
} tn_parameter_kind;

// The changes to a value that can help to produce a counterexample. See presolve.c.
enum {
    TN_INCREASE = 1,
    TN_DECREASE = 2,
    TN_BOTH_DIRECTIONS = 3,
    TN_AFFECTS_DEFINEDNESS = 4 // it is an input of an operation that could have no value
};

// Inclusive.
typedef struct tn_argument_range {
    double low;
    double high;
} tn_argument_range;

// The cells of one parameter, as of `range`.
typedef struct tn_partition {
    tn_argument_range range;
    uint32_t cell_count;
    tn_argument_range *cells;
    double *gains; // by cell, during a relaxation
} tn_partition;

typedef struct tn_parameter {
    uint32_t option;   // TENON_NONE for a variable
    uint32_t id;       // the stat or variable; TENON_NONE for a selector
    uint32_t member;   // of flags, else TENON_NONE
    uint32_t selector; // a parameter that must be above 0 for this one to apply, or TENON_NONE
    uint8_t kind;
    bool is_required; // it is pinned to something other than its default
    bool is_fusion_selector;
    double step;
    const tn_roll *roll;
    double middle, middle_index;
    const double *column;
    tn_argument_range domain;

    // For the current node.
    tn_argument_range range;
    uint32_t split_count;
    uint8_t directions; // 0 if nothing depends on it
    double argument;    // the latest candidate, within `range`
    double slack;       // propagated to it by the latest relaxation
    double branching_score;

    // For the current graph.
    tn_ids dependents;      // the formulas that depend on it alone, ascending
    bool affects_goal;      // and not just a `requires`
    bool is_repeated;       // one of `dependents` reads it through two operands
    tn_partition partition; // no cells until they are needed

    // For the counterexample.
    double incumbent_argument;
    bool is_omitted; // the stat or variable keeps its default
} tn_parameter;

typedef struct tn_range_change {
    uint32_t parameter;
    uint32_t split_count;
    tn_argument_range range;
} tn_range_change;

typedef struct tn_parameters {
    const tenon_db *db;
    const tn_free_values *free_values; // NULL for a search that has no parameters
    TN_ARRAY(tn_parameter) all;
    tn_table by_key;
    TN_ARRAY(tn_range_change) trail; // the ranges as they were before each change
} tn_parameters;

// Not for a column.
double tn_get_parameter_value(const tn_parameters *parameters, const tn_parameter *parameter,
                              double argument);

// The value of the latest candidate.
double tn_get_candidate_value(const tn_parameters *parameters, const tn_parameter *parameter);

// Its values at the current node.
tn_interval tn_get_parameter_interval(const tn_parameters *parameters,
                                      const tn_parameter *parameter);

bool tn_has_integer_values(const tn_parameters *parameters, const tn_parameter *parameter);

// Bisects `range`, which must have at least two arguments.
void tn_bisect_range(const tn_parameter *parameter, tn_argument_range range,
                     tn_argument_range halves[2]);

// Sets the range of the parameter at `index`, and records the old one on the trail.
void tn_restrict_parameter(tn_parameters *parameters, tn_pool *pool, uint32_t index,
                           tn_argument_range range);
void tn_undo_restrictions(tn_parameters *parameters, uint32_t trail_length);

static inline double tn_clamp_argument(tn_argument_range range, double argument) {
    return tn_min(tn_max(argument, range.low), range.high);
}

// The most cells that any range of the parameter has.
static inline uint32_t tn_get_cell_capacity(const tn_parameter *parameter) {
    double width = parameter->domain.high - parameter->domain.low;
    return parameter->kind != TN_PARAMETER_REAL && width < TN_MAX_CELLS ? (uint32_t)width + 1
                                                                        : TN_MAX_CELLS;
}

// Whether the current node depends on `parameter`, and leaves it more than one value.
static inline bool tn_is_parameter_open(const tn_parameter *parameter) {
    return parameter->directions != 0 && parameter->range.low < parameter->range.high;
}

static inline bool tn_has_current_cells(const tn_parameter *parameter) {
    return parameter->partition.cell_count > 0 &&
           parameter->partition.range.low == parameter->range.low &&
           parameter->partition.range.high == parameter->range.high;
}

#endif
