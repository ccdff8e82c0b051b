// The definition of tenon_search, and the interfaces among the files of this directory.
#ifndef TN_SEARCH_SEARCH_STATE_H
#define TN_SEARCH_SEARCH_STATE_H

#include "../lowering/lower.h"
#include "../relaxation/enumeration.h"
#include "goal.h"

// A formula that must be true in every assembly that contains `option`.
typedef struct tn_constraint {
    uint32_t option;
    uint32_t formula;
} tn_constraint;

// One of the best assemblies found so far.
typedef struct tn_incumbent {
    double value;
    uint64_t fingerprint;
    tn_ids build;
    uint32_t variant; // see tn_build
} tn_incumbent;

// Divides a node on an option, a formula's interval or a parameter's range.
typedef struct tn_branch_decision {
    uint32_t option;                // or TENON_NONE
    uint32_t parameter;             // or TENON_NONE; with neither, `split` applies
    tn_argument_range second_range; // of the parameter
    tn_split split;
    bool starts_low;
    bool is_second_child;
    double bound; // on the score of both children
    // The parent's state, for backtracking.
    uint32_t trail_length;
    uint32_t parameter_trail_length;
    uint32_t dual_mark;       // from tn_save_dual
    tn_formula_limits limits; // of the split formula
} tn_branch_decision;

// The state of the subgradient method at the current node.
typedef struct tn_subgradient {
    tn_objective objective;
    double score_floor; // a lower score is rejected, whatever the incumbents
    double min_score;   // of any assembly in the node
    // In the scale of `objective`, which may be logarithmic.
    double width; // of the score's interval
    double bound; // the lowest so far
    // From the iteration that gave `bound`.
    tn_split split;
    uint32_t best_dual_mark; // from tn_save_dual

    uint32_t iteration_count;
    uint32_t iterations_left; // 0 while the method is not running
    double step_scale;
    uint32_t trail_length; // before the first iteration
} tn_subgradient;

// A score is the goal's value times `sign`, so the search always maximizes.
struct tenon_search {
    tn_pool pool;
    tenon_goal goal;
    uint32_t stat;
    double sign;
    uint32_t max_results;
    TN_ARRAY(tenon_limit) limits;

    tenon_context *context;
    tenon_assembly against;
    tenon_outcome *start_outcome; // the start assembly, resolved
    tenon_assembly candidate;     // the latest evaluated assembly
    tenon_outcome *outcome;       // `candidate`, resolved

    tn_search_domain domain;
    tn_space space;
    tn_decisions decisions;
    tn_parameters parameters;
    tn_ids member_buffer; // for the value of flags
    tn_graph graph;
    tn_dual dual;
    tn_enumerator enumerator;
    TN_ARRAY(tn_constraint) constraints;
    tn_table visited_constraints; // (option, formula) pairs
    tn_ids repeated_choices;      // formulas with `is_choice` that the goal reads many times
    uint32_t score_formula;       // the goal's value, or the violation of `assertion`
    uint32_t assertion;           // a formula, or TENON_NONE
    double violation_threshold;   // the lowest score at which a defined `assertion` is false
    double score_scale;           // divides the score, unless the objective is logarithmic

    TN_ARRAY(tn_branch_decision) path; // from the root to the current node
    tn_subgradient subgradient;
    uint32_t *stable_options;       // by socket: its best option in every iteration, or TENON_NONE
    uint64_t next_enumeration_work; // enumeration waits until `graph.work` reaches this
    uint64_t failed_knapsack_work;
    uint32_t split_count;    // interval splits on `path`
    bool has_tangent_points; // they come from a solution, not from interval midpoints
    double bound;            // on the score of the current node
    bool is_finished;
    const uint8_t *is_stat_read; // by stat: whether a formula reads it; NULL before lowering
    bool needs_tree;             // the space is flat, but a formula depends on the arrangement
    bool lacks_relevant_parts;   // the space is truncated, and an omitted part can change a formula
    // On the scores of the untried arrangements of flat builds; NaN if there are none.
    double unarranged_bound;
    TN_ARRAY(tn_incumbent) incumbents; // best first
};

// Lowers the goal to a formula, and each limit, condition and `requires` to a constraint. The
// decisions must be at a fixpoint. Sets `pool.has_failed` when out of memory.
void tn_build_problem(tenon_search *search);

// ---- structure.c ----

// Adds constraints for TENON_MAX_PARTS, and for the flat points that flat parts need.
void tn_add_structure_constraints(tenon_search *search, tn_lowering *job);

// Whether any formula that `job` has lowered could depend on which point a flat part is in. If so,
// the formulas are wrong, and the search needs a space that is not flat.
bool tn_depends_on_arrangement(const tn_lowering *job);

// Whether the parts that a truncated space omits are optional, and can change no formula that `job`
// has lowered. Each assembly with such parts then ties with the same assembly without them.
bool tn_are_truncated_parts_irrelevant(const tn_lowering *job);

// ---- presolve.c ----

// Restricts the parameters at the root, by univariate constraints and by dominance. Stops once the
// graph's work exceeds `work_limit`. Returns whether any range changed.
bool tn_presolve_parameters(tenon_search *search, uint64_t work_limit);

// Dominance: if increasing a parameter can only help to violate the assertion and to satisfy the
// constraints, a node has a counterexample only if it has one at that parameter's maximum. This
// fixes most parameters without branching, and proves assertions that are tight at the end of a
// continuous range.
//
// Sets each parameter's `directions`, and fixes those that have only one. The graph must be
// bounded, and its limits not yet propagated. Returns whether it fixed any.
bool tn_fix_monotone_parameters(tenon_search *search);

// Runs one increment of depth-first branch and bound: at most a few passes over the space and the
// graph. All state is in `search`, so the caller can suspend after any call.
void tn_advance_branch_and_bound(tenon_search *search);

// ---- branching.c ----

typedef struct tn_branch_candidate {
    uint32_t option;  // TENON_NONE if every socket is decided
    bool is_relevant; // some undecided option of the socket is relevant
    double score;     // the maximum over those options
} tn_branch_candidate;

// Returns the best option of the socket with the highest branching score.
tn_branch_candidate tn_choose_option(const tenon_search *search);

// Interval arithmetic is loosest where the goal reads one value many times, as a weighted mean does
// (the dependency problem). If a socket selects that value, bisection soon makes it exact.
tn_split tn_split_repeated_choice(const tenon_search *search);

// Branches on `option` or, for TENON_NONE, on `split`. False if the first child is infeasible.
bool tn_enter_branch(tenon_search *search, uint32_t option, tn_split split);

// Bisects the range of `parameter`, and enters the half that contains its latest argument.
void tn_branch_on_parameter(tenon_search *search, uint32_t parameter);

// Returns the parameter to branch on instead of `choice`, or TENON_NONE.
uint32_t tn_choose_parameter(const tenon_search *search, tn_branch_candidate choice);

bool tn_has_open_parameter(const tenon_search *search, bool must_affect_goal);

// Enters the deepest unexplored child on `path`, or sets `is_finished`.
void tn_backtrack_search(tenon_search *search);

// Returns an undecided option, preferring a relevant one, or TENON_NONE as its `option`.
tn_branch_candidate tn_find_undecided_option(const tenon_search *search);

// ---- subgradient.c ----

// The graph must be bounded. Returns false if the score's interval alone prunes the node.
bool tn_choose_objective(tenon_search *search);

// A node whose bound on the objective is below the cutoff is pruned.
double tn_get_cutoff(const tenon_search *search);

// The decrease from `bound` that one step aims for: the gap to the cutoff, up to a limit.
double tn_get_expected_decrease(const tenon_search *search, double bound);

void tn_begin_subgradient(tenon_search *search);

// Solves the relaxation, evaluates a promising solution, fixes options by reduced cost, and updates
// the multipliers. Returns false if that closes the node. After the last iteration,
// `iterations_left` is 0 and the multipliers are those of the lowest bound.
bool tn_iterate_subgradient(tenon_search *search);

// Whether the relaxed solution satisfies the attachment rules. Call tn_measure_violations first.
bool tn_is_solution_attachable(const tn_dual *dual);

// ---- candidate_evaluation.c ----
//
// Formulas only guide the search. The stat evaluator verifies every result and gives its value.

typedef struct tn_candidate_result {
    bool meets_conditions; // and the goal has a value
    bool was_submitted;    // to the incumbents: it is complete, and has the required score
    double score;
    tenon_status arrangement; // TENON_OK, or why the build has none, as from tn_arrange_build
} tn_candidate_result;

// Evaluates the relaxed solution. With `may_store`, it must satisfy the attachment rules, and
// becomes an incumbent if it is complete and has the required score.
tn_candidate_result tn_evaluate_solution(tenon_search *search, bool may_store);

// Whether `build`, with the parameters' candidate values, is complete and violates the assertion.
// It must have an arrangement.
bool tn_is_counterexample(tenon_search *search, tn_build build);

// The lowest score that can still enter the incumbents.
double tn_get_required_score(const tenon_search *search);

// Whether `parameter` belongs to a variable or to an option in `build`.
bool tn_is_parameter_in_build(const tn_parameter *parameter, tn_build build);

// Whether tn_apply_parameters writes `parameter`.
bool tn_is_parameter_applied(const tn_parameters *parameters, const tn_parameter *parameter,
                             tn_build build);

// Writes the candidate values as instance values of `assembly`, which must be built from `build`,
// and as variables of `context`. Variables that have no parameter are unchanged.
tenon_status tn_apply_parameters(tenon_search *search, tn_build build, tenon_assembly *assembly,
                                 tenon_context *context);

#endif
