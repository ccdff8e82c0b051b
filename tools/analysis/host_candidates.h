// Finds the items that can hold an item at any depth, by a breadth-first traversal from it to the
// items with a point for it, and on to the boundary of the object.
//
// The result is an over-approximation. To confirm a candidate, build it.
#ifndef TN_TOOLS_ANALYSIS_HOST_CANDIDATES_H
#define TN_TOOLS_ANALYSIS_HOST_CANDIDATES_H

#include "analysis_context.h"

typedef struct tn_host_candidate {
    uint32_t item;
    uint32_t below;             // the candidate that it holds; candidate 0 is the item itself
    const tn_joint_rule *point; // the point that holds it
    bool is_worn;               // the item is in an `equip` point
} tn_host_candidate;

typedef struct tn_host_search {
    tn_analysis_context *analysis;
    bool *is_loose;   // by item: it has points, and also a mount for a point that is not `equip`
    bool *has_locked; // by item: it has a locked default part

    TN_ARRAY(tn_host_candidate) found;
    // points that accept a candidate; `item` is the joint rule
    TN_ARRAY(tn_host_candidate) pending_points;
    uint32_t mount; // the item's mounts are traversed in turn
    uint32_t onto;
    uint32_t next_pending_point;
    uint32_t next_holder;
    uint32_t next_to_expand;
    uint32_t steps;
    uint32_t stamp;
    uint32_t *item_stamps; // these have two for each: worn or not
    uint32_t *rule_stamps;

    bool is_incomplete; // the step limit was reached, so there may be more
    // The rejection that came nearest to a fit.
    tenon_status rejection;
    uint32_t rejecting_item; // an item with such a point
} tn_host_search;

tn_host_search *tn_create_host_search(tn_analysis_context *analysis);
void tn_begin_host_search(tn_host_search *host_search, uint32_t item);

// Returns the next candidate, valid until the next call, or nullptr after the last.
const tn_host_candidate *tn_find_next_host(tn_host_search *host_search);

// Returns whether `candidate` satisfies the `onto` of the current mount.
static inline bool tn_may_host(const tn_host_search *host_search,
                               const tn_host_candidate *candidate) {
    return tn_matches_tag_filter(host_search->analysis->db, candidate->item, host_search->onto);
}

// Sets `assembly` to `candidate` with the item and the parts between attached. Returns the item's
// part index, or TENON_NONE if they do not fit.
uint32_t tn_build_host_candidate(const tn_host_search *host_search,
                                 const tn_host_candidate *candidate, tenon_assembly *assembly);

// Builds any `assembly` that has `item`, preferring a host that is not loose. Returns as above.
uint32_t tn_build_example(tn_host_search *host_search, uint32_t item, tenon_assembly *assembly);

#endif
