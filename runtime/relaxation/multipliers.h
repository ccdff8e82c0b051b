// Expresses `conflicts`, `unique` and the inventory as cardinality constraints: at most `max_count`
// of a set of options. There can be millions, so each is generated as a cut when a relaxed solution
// violates it (relax-and-cut), and is active while its multiplier is positive.
#ifndef TN_RELAXATION_MULTIPLIERS_H
#define TN_RELAXATION_MULTIPLIERS_H

#include "relaxation.h"

typedef struct tn_cardinality_constraint {
    tn_range members;
    uint32_t max_count;
    bool is_active;
    double multiplier;
    double violation; // moving average of the members in the solution, minus `max_count`
} tn_cardinality_constraint;

// Initially zeroed, except for `graph`.
typedef struct tn_cut_pool {
    tn_graph *graph;
    TN_ARRAY(tn_cardinality_constraint) all;
    tn_table indexes; // into `all`, by kind and subject
    tn_ids members;   // options
    tn_ids active;
    uint64_t work_limit;       // separation creates no cut once `graph->work` reaches this
    uint32_t violating_option; // an option of the solution that violates a cut, or TENON_NONE
} tn_cut_pool;

static inline tn_cardinality_constraint *tn_get_active_cut(const tn_cut_pool *cuts,
                                                           uint32_t index) {
    return &cuts->all.data[cuts->active.data[index]];
}

void tn_activate_cut(tn_cut_pool *cuts, uint32_t index);

// Adds multiplier * (max_count - selected members) to `linear`, for each active cut.
void tn_dualize_cuts(const tn_cut_pool *cuts, tn_relaxation *linear);

// Activates the cuts that `solution` violates, and updates `violating_option` and each `violation`.
// `smoothing` is the weight of `solution` in the moving averages.
void tn_separate_cuts(tn_cut_pool *cuts, const tn_ids *solution, const bool *is_in_solution,
                      double smoothing);

// ---- Multipliers ----
// Lagrangian relaxation. Each constraint moves into the objective, weighted by a multiplier. The
// remaining problem is separable, and is solved exactly socket by socket. Any nonnegative
// multipliers give a valid upper bound; subgradient steps move them towards those that minimize it.

// If `option` is selected, `lesser` <= `greater`. A side of TENON_NONE stands for `limit`.
typedef struct tn_inequality {
    uint32_t option;
    uint32_t lesser;
    uint32_t greater;
    double limit;
    bool is_logarithmic;
    bool is_active; // as of the latest bound
    double scale;   // roughly one option's contribution to a side
    double multiplier;
    double violation;   // moving average of (lesser - greater) / scale in the relaxed solutions
    double mean_square; // moving average of the square of that
} tn_inequality;

// The function to maximize: weight * formula + log_weight * log(formula).
typedef struct tn_objective {
    uint32_t formula;
    double weight;
    double log_weight;
} tn_objective;

typedef struct tn_dual {
    tn_relaxation linear;
    tn_pool *pool;
    TN_ARRAY(tn_inequality) inequalities;
    tn_cut_pool cuts;
    tn_numbers saved; // see tn_save_dual

    // As of the latest tn_solve_relaxation.
    uint32_t *best_options; // by socket, if it is live
    bool *is_in_solution;   // by option
    double *reduced_costs;  // by live option: the decrease of the bound if it is selected
    tn_ids solution;        // the options of the relaxed solution
} tn_dual;

// Returns false when out of memory.
bool tn_init_dual(tn_dual *dual, tn_graph *graph);

// The graph must be bounded. Sets `scale` to the sides' width divided among `open_sockets`.
void tn_add_inequality(tn_dual *dual, tn_inequality inequality, uint32_t open_sockets);

// Computes the relaxed solution. Returns an upper bound on `objective`, which may be infinite.
double tn_solve_relaxation(tn_dual *dual, tn_objective objective);

// Estimates the formulas for the relaxed solution, and updates each constraint's `violation` (the
// subgradient). `smoothing` is the solution's weight in the moving averages.
void tn_measure_violations(tn_dual *dual, double smoothing);

// Takes a projected subgradient step of Polyak's size, to lower the bound by about `decrease`.
// Moves the tangent points by `smoothing`, and the blend factors of MIN and MAX by `blend`.
void tn_update_multipliers(tn_dual *dual, double decrease, double smoothing, double blend);

// A stack of multiplier vectors. Saving returns a mark; restoring pops down to `mark`.
uint32_t tn_save_dual(tn_dual *dual);
void tn_restore_dual(tn_dual *dual, uint32_t mark);

#endif
