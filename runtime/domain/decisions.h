// The state of each option at the current search node, with constraint propagation for the
// attachment rules and a trail for backtracking.
#ifndef TN_DOMAIN_DECISIONS_H
#define TN_DOMAIN_DECISIONS_H

#include "space.h"

typedef enum tn_option_state {
    TN_UNDECIDED,
    TN_SELECTED,
    TN_EXCLUDED // its descendants keep their states
} tn_option_state;

// A socket or option is live if neither it nor an ancestor is excluded.
typedef struct tn_live_socket {
    uint32_t socket;
    uint32_t owner;
    tn_range options; // indexes into `live_options`
} tn_live_socket;

typedef struct tn_decisions {
    const tn_space *space;
    uint8_t *states; // a tn_option_state for each option
    uint32_t *trail; // the decided options, oldest first
    uint32_t trail_length;

    // As of the latest tn_propagate_decisions, in preorder.
    tn_live_socket *live;
    uint32_t live_count;
    uint32_t *live_options;
    uint32_t live_option_count;
    uint32_t *live_epochs; // by option: the latest `epoch` in which it was live
    uint32_t epoch;
    uint32_t *first_live;  // by live option: index in `live` of its first socket, or TENON_NONE
    uint32_t *live_counts; // by socket, if it is live: the number of its live options
    uint64_t work;
} tn_decisions;

// Returns false when out of memory. All options start undecided.
bool tn_init_decisions(tn_decisions *decisions, const tn_space *space);

// These three return false if the node is infeasible. Select a parent before its child.
bool tn_select_option(tn_decisions *decisions, uint32_t option);
bool tn_exclude_option(tn_decisions *decisions, uint32_t option);

// One pass of unit propagation: selects each option that is the last in its socket, excludes its
// conflicts, and rebuilds the live lists. A pass that decides nothing is a fixpoint.
bool tn_propagate_decisions(tn_decisions *decisions);

// Counts the sockets that have a selected owner and more than one live option.
uint32_t tn_count_open_sockets(const tn_decisions *decisions);

void tn_undo_decisions(tn_decisions *decisions, uint32_t trail_length);

static inline bool tn_is_live(const tn_decisions *decisions, uint32_t option) {
    return decisions->live_epochs[option] == decisions->epoch;
}

static inline bool tn_is_selected(const tn_decisions *decisions, uint32_t option) {
    return decisions->states[option] == TN_SELECTED;
}

#endif
