// Closes a node by implicit enumeration of the assemblies whose total reduced cost is within the
// gap between the Lagrangian bound and the cutoff. When few remain, this is far cheaper than
// branching.
//
// The multipliers are fixed, so a step is a few additions. Several multiplier vectors prune at
// once, each with its own margin. The cost limit grows with each pass (iterative deepening), so
// good assemblies are visited first.
#ifndef TN_RELAXATION_ENUMERATION_H
#define TN_RELAXATION_ENUMERATION_H

#include "multipliers.h"

#define TN_BOUND_COUNT 6
#define TN_UNPENALIZED_BOUND 1 // the bound with all multipliers 0

typedef struct tn_margins {
    double values[TN_BOUND_COUNT];
} tn_margins;

// An option within the cost limit.
typedef struct tn_enumeration_entry {
    tn_margins cost;
    uint32_t option;
    bool may_conflict;
} tn_enumeration_entry;

// A socket, in enumeration order.
typedef struct tn_enumeration_level {
    uint32_t socket;
    uint32_t owner;
    tn_range entries; // by ascending cost
    uint32_t next;
    tn_margins prefix_cost; // of the earlier levels
} tn_enumeration_level;

typedef struct tn_enumerator {
    tn_dual *dual;
    // Called for each solution. Returns the new cutoff.
    double (*visit)(void *context);
    void *context;
    uint64_t steps_left;

    tn_margins bounds;
    uint32_t objective_bound_count;     // each later bound is on a constraint's slack
    TN_ARRAY(tn_margins) costs;         // by index in `live_options`
    TN_ARRAY(tn_margins) subtree_costs; // likewise: the minimum cost of its descendants
    uint32_t *positions;                // by option: its index in `live_options`
    TN_ARRAY(tn_enumeration_entry) entries;
    TN_ARRAY(tn_enumeration_level) levels;
    tn_numbers knapsack;
} tn_enumerator;

// Returns true if it visited every assembly whose objective can reach `cutoff`. Overwrites the
// dual's `best_options` and `solution`.
bool tn_enumerate_node(tn_enumerator *enumerator, tn_objective objective, double cutoff,
                       double width);

// With many options of equal weight, the Lagrangian bound has a duality gap that branching does not
// close. This solves the multiple-choice knapsack problem of the first active inequality by dynamic
// programming, with the costs of an enumeration that ran out of steps. Returns true if no assembly
// that satisfies the inequality reaches `cutoff`.
bool tn_prune_by_knapsack(tn_enumerator *enumerator, double cutoff);

#endif
