// A graph that over-approximates every old save as the new data would load it. Each such tree of
// parts maps into the graph, so a rule that no path of the graph violates rejects no save.
//
// A node is an old item that the new data still has, or an implicit part: a new default in a point
// that saves do not mention, or a default of such a part. Edges lead from a node to a point class,
// and memberships from there to nodes, so the size is that of the data and not hosts times parts.
#ifndef TN_TOOLS_ANALYSIS_DIFF_SAVE_GRAPH_H
#define TN_TOOLS_ANALYSIS_DIFF_SAVE_GRAPH_H

#include "diff_context.h"

typedef struct tn_edge {
    uint32_t holder; // node
    uint32_t point_class;
    uint32_t old_point; // TENON_NONE if the edge leads to an implicit part
    uint32_t new_point;
    bool was_equip;
    bool is_equip;
} tn_edge;

// Points with the same old and new kinds that accept one old tag, or any item, or one fixed part.
typedef struct tn_point_class {
    uint32_t old_tag; // or TENON_NONE
    uint32_t new_kind;
    tn_ids edges;
    tn_ids members;      // nodes
    uint32_t equip_edge; // an `equip` edge, by preference one that is newly so; or TENON_NONE
    uint8_t flags;       // those that its members have received
} tn_point_class;

typedef struct tn_membership {
    uint32_t point_class;
    uint32_t old_onto; // list of tags
    uint32_t id;       // equal for memberships whose other fields are equal
} tn_membership;

enum {
    // It is implicit, or can be beneath a point that lost `equip`. So the old data did not check it
    // against the host and the neighbors that it now has.
    TN_NODE_UNCHECKED = 1,
    // It can be beneath a host that the old data did not check `onto` against.
    TN_NODE_HAS_NEW_HOST = 2,
    // It can be in an assembly of more than TENON_MAX_PARTS parts.
    TN_NODE_OVERSIZED = 4
};

typedef struct tn_node {
    uint32_t new_item;   // TENON_NONE if the node is unused
    uint32_t subject;    // the old item to warn about: itself, or one that gains this implicit part
    uint32_t first_edge; // edges are in order of `new_point`
    uint32_t edge_count;
    TN_ARRAY(tn_membership) memberships;
    uint8_t flags;
} tn_node;

typedef struct tn_save_warning {
    const char *message; // nullptr if the item has no warning
    const char *example; // or nullptr
} tn_save_warning;

typedef struct tn_save_graph {
    tn_diff_context *diff_context;
    tn_arena *arena;
    uint32_t old_item_count; // an old item's node is its id; an implicit part's is this + new id
    uint32_t node_count;
    tn_node *nodes;
    TN_ARRAY(tn_edge) edges;
    TN_ARRAY(tn_point_class) classes;
    uint32_t membership_count; // of distinct ids
    uint32_t *new_tags;        // by old tag: the new tag of that name, or TENON_NONE
    int64_t step_budget;       // proportional to the graph's size; proofs fail once it is spent
    tn_save_warning *warnings; // by old item
} tn_save_graph;

tn_save_graph *tn_build_save_graph(tn_diff_context *diff_context);

static inline bool tn_is_implicit_node(const tn_save_graph *graph, uint32_t node) {
    return node >= graph->old_item_count;
}

// Subtracts `step_count` from the budget. Returns false if the budget is spent.
static inline bool tn_spend_steps(tn_save_graph *graph, uint32_t step_count) {
    return (graph->step_budget -= step_count) >= 0;
}

// Sets `flag` on all nodes that can be beneath `node`.
void tn_flag_descendants(tn_save_graph *graph, uint32_t node, uint8_t flag);

// Whether the old data's `onto` allows the member on `holder`.
static inline bool tn_passes_old_onto(const tn_save_graph *graph, uint32_t holder,
                                      const tn_membership *membership) {
    return membership->old_onto == 0 || graph->diff_context->host_search->is_loose[holder] ||
           tn_matches_tag_filter(graph->diff_context->old.db, holder, membership->old_onto);
}

// ---- Paths ----

// `nodes[0]` is the root, and `nodes[i + 1]` is in the old point `points[i]` of `nodes[i]`.
typedef struct tn_node_path {
    uint32_t length; // in edges; 0 for a path that exceeds TENON_MAX_DEPTH
    uint32_t nodes[TENON_MAX_DEPTH + 2];
    uint32_t points[TENON_MAX_DEPTH + 1];
} tn_node_path;

// Puts the holder of `edge` above the root of `path`. Does nothing if `path` is full.
void tn_prepend_edge(tn_node_path *path, const tn_edge *edge);

// ---- Breadth-first search for ancestors ----

typedef enum tn_search_scope {
    TN_SCOPE_OBJECT,  // follows no `equip` edge
    TN_SCOPE_HOST,    // follows one only from a source
    TN_SCOPE_ASSEMBLY // follows all
} tn_search_scope;

typedef struct tn_search_step {
    const tn_edge *edge;
    const tn_membership *membership; // of the node in that point
    uint32_t previous;               // the step that reached that node; TENON_NONE for a source
} tn_search_step;

typedef struct tn_ancestor_search {
    tn_save_graph *graph;
    tn_search_scope scope;
    TN_ARRAY(tn_search_step) steps;
    TN_ARRAY(tn_search_step) queue; // these have no `edge` yet
    uint32_t queue_index;
    uint32_t edge_index;
    uint32_t generation;
    uint32_t *node_generations;
    uint32_t *membership_generations;
} tn_ancestor_search;

// `search` is zeroed, or was used with the same `graph`.
void tn_begin_search(tn_ancestor_search *search, tn_save_graph *graph, tn_search_scope scope);
void tn_add_search_source(tn_ancestor_search *search, const tn_membership *membership);
void tn_add_search_node(tn_ancestor_search *search, uint32_t node);

// Appends a step to `steps` and returns its edge. Returns nullptr after the last step, or when the
// step budget is spent.
const tn_edge *tn_advance_search(tn_ancestor_search *search);

// Returns the path from the holder at index `step` down to `source`.
tn_node_path tn_trace_path(const tn_ancestor_search *search, uint32_t step, uint32_t source);

// ---- Warnings ----
//
// One warning for each old item whose changed fitting rules are not proven harmless. It has an
// example if a save built from paths of the graph loads in the old data and fails in the new.

enum {
    // Examples to try for one suspected change. If none fails to load, the warning has none.
    TN_MAX_EXAMPLE_ATTEMPTS = 8
};

typedef enum tn_violation {
    TN_VIOLATES_POINT,
    TN_VIOLATES_ONTO,
    TN_VIOLATES_CONFLICTS,
    TN_VIOLATES_LIMITS
} tn_violation;

typedef struct tn_example {
    tn_violation violation;
    tn_node_path paths[2]; // from the same root; the second may have a `length` of 0
    // By point class: the node to put in each remaining empty point. May be nullptr.
    const uint32_t *fillers;
} tn_example;

// Warns about the subject of `node`, without an example, unless it already has a warning.
void tn_warn_unproven(tn_save_graph *graph, uint32_t node, tn_violation violation);

// Returns true if `example` confirms its violation, or its subject already has an example. The
// subject is the item that gains an implicit part on one of the paths, or else that of `node`.
bool tn_try_example(tn_save_graph *graph, uint32_t node, const tn_example *example);

// Adds the warnings to the diff.
void tn_report_save_warnings(const tn_save_graph *graph);

// ---- Passes ----

// Checks the names, kinds, `accepts` and locks of points.
void tn_diff_points(tn_save_graph *graph);

// Checks `onto`.
void tn_diff_hosts(tn_save_graph *graph);

// Warns of parts that can share an object in a save, but that `conflicts` or `unique` now
// separates.
void tn_diff_conflicts(tn_save_graph *graph);

// Warns of new default parts that may take a save past TENON_MAX_DEPTH or TENON_MAX_PARTS.
void tn_diff_limits(tn_save_graph *graph);

#endif
