// Two parts share an object if one is beneath the other, or if they are beneath different points
// of a third. Queries are sorted so that those with equivalent nodes share their searches.
#include "save_graph.h"

#include "runtime/base/memory.h"

enum {
    // After the first intersection, the search goes on only to find alternative examples.
    MAX_EXTRA_STEPS = 500
};

// Nodes that a rule of the new data excludes, and that the old data did not.
typedef struct excluded_set {
    tn_ids nodes;
    uint64_t membership_hash; // equal for sets with the same ancestors
    uint64_t edge_hash;       // equal for sets with the same descendants
} excluded_set;

typedef struct conflict_query {
    uint32_t node;
    excluded_set excluded;
    uint64_t key; // equal for queries that have the same intersections
} conflict_query;

// Indices of the steps at which the two searches reach one holder.
typedef struct intersection {
    uint32_t node_step;     // TENON_NONE if the holder is the query's node
    uint32_t excluded_step; // TENON_NONE if the holder is an excluded node
} intersection;

typedef struct node_state {
    uint32_t next_alias;       // another node of the same new item, or TENON_NONE
    uint32_t generation;       // of `excluded_search`, if `steps` is valid
    uint32_t steps[2];         // through different points; the second may be TENON_NONE
    uint32_t query_generation; // of `node_search`, if the node is excluded in that query
} node_state;

typedef struct shortcut {
    const tn_edge *edge; // of an excluded node
    uint32_t generation; // of `node_search`, if `edge` is valid
} shortcut;

typedef struct conflict_checker {
    tn_save_graph *graph;
    uint32_t *first_nodes; // by new item
    node_state *states;
    shortcut *shortcuts;       // by point class
    bool *is_tag_in_conflicts; // by old tag
    tn_hash_interner set_ids;
    TN_ARRAY(excluded_set) sets;
    TN_ARRAY(conflict_query) queries;
    tn_ancestor_search excluded_search;
    tn_ancestor_search node_search;
    intersection intersections[TN_MAX_EXAMPLE_ATTEMPTS];
    uint32_t intersection_count;
} conflict_checker;

// ---- Queries ----

static bool is_unchecked(const tn_save_graph *graph, uint32_t node) {
    return graph->nodes[node].flags & TN_NODE_UNCHECKED;
}

static uint64_t hash_memberships(const tn_node *node) {
    uint64_t hash = 0;
    TN_EACH (const tn_membership, membership, node->memberships) {
        hash = tn_mix_word(hash, membership->id);
    }
    return hash;
}

static uint64_t hash_edges(const tn_save_graph *graph, uint32_t index) {
    const tn_node *node = &graph->nodes[index];
    if (node->edge_count == 0) {
        return 0;
    }
    // What a host can hold also depends on its tags, through `onto`.
    bool is_loose =
        !tn_is_implicit_node(graph, index) && graph->diff_context->host_search->is_loose[index];
    uint64_t hash = tn_mix_word(0, is_loose ? TENON_NONE : index);
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const tn_edge *edge = &graph->edges.data[node->first_edge + i];
        hash = tn_mix_word(tn_mix_word(tn_mix_word(hash, edge->point_class), edge->old_point),
                           edge->is_equip);
    }
    return hash;
}

static void add_excluded_node(tn_save_graph *graph, excluded_set *set, uint32_t node) {
    TN_PUSH(graph->arena, set->nodes, node);
    set->membership_hash = tn_mix_word(set->membership_hash, hash_memberships(&graph->nodes[node]));
    set->edge_hash = tn_mix_word(set->edge_hash, hash_edges(graph, node));
}

// Returns the index of the set for `key`. Sets `*is_new` if the caller must fill it.
static uint32_t intern_set(conflict_checker *conflicts, uint64_t key, bool *is_new) {
    uint32_t id = tn_intern_hash(conflicts->graph->arena, &conflicts->set_ids, key);
    *is_new = id == conflicts->sets.count;
    if (*is_new) {
        TN_PUSH(conflicts->graph->arena, conflicts->sets, (excluded_set){});
    }
    return id;
}

// Returns the index of the set of nodes with `new_tag`, less those that `old_tag` already excluded.
// `old_tag` may be TENON_NONE.
static uint32_t find_tagged_nodes(conflict_checker *conflicts, uint32_t new_tag, uint32_t old_tag) {
    tn_save_graph *graph = conflicts->graph;
    bool is_new;
    uint32_t id = intern_set(conflicts, tn_mix_word(tn_mix_word(0, new_tag), old_tag), &is_new);
    tn_list items = tn_get_group(&graph->diff_context->new.analysis.parts.tagged, new_tag);
    for (uint32_t i = 0; is_new && i < items.count; i++) {
        for (uint32_t node = conflicts->first_nodes[items.data[i]]; node != TENON_NONE;
             node = conflicts->states[node].next_alias) {
            if (old_tag == TENON_NONE || is_unchecked(graph, node) ||
                !tn_has_tag(graph->diff_context->old.db, node, old_tag)) {
                add_excluded_node(graph, &conflicts->sets.data[id], node);
            }
        }
    }
    return id;
}

// Equal for old items that conflicted with the same items.
static uint64_t hash_old_conflicts(const conflict_checker *conflicts, uint32_t item) {
    const tenon_db *db = conflicts->graph->diff_context->old.db;
    uint64_t hash = tn_mix_word(tn_mix_word(1, tn_get_item_traits(db, item)->conflicts),
                                conflicts->is_tag_in_conflicts[item] ? item : TENON_NONE);
    TN_EACH_ID (tag, tn_get_list(db, db->items.data[item].tags)) {
        hash = conflicts->is_tag_in_conflicts[*tag] ? tn_mix_word(hash, *tag) : hash;
    }
    return hash;
}

// Returns the old tag in the old `conflicts` of `item` that is now `new_tag`, or TENON_NONE.
static uint32_t find_old_conflict(const tn_save_graph *graph, uint32_t item, uint32_t new_tag) {
    const tn_diff_context *diff_context = graph->diff_context;
    uint32_t tag =
        new_tag < diff_context->new.db->items.count
            ? diff_context->new.items[new_tag]
            : tenon_find_tag(diff_context->old.db, tenon_tag_name(diff_context->new.db, new_tag));
    tn_list tags = tn_get_list(diff_context->old.db,
                               tn_get_item_traits(diff_context->old.db, item)->conflicts);
    return tn_contains_id(tags.data, tags.count, tag) ? tag : TENON_NONE;
}

static excluded_set find_excluded_nodes(conflict_checker *conflicts, uint32_t node,
                                        uint32_t new_tag) {
    tn_save_graph *graph = conflicts->graph;
    uint32_t old_tag =
        is_unchecked(graph, node) ? TENON_NONE : find_old_conflict(graph, node, new_tag);
    uint32_t tagged_id = find_tagged_nodes(conflicts, new_tag, old_tag);
    excluded_set tagged = conflicts->sets.data[tagged_id];
    if (is_unchecked(graph, node) || tagged.nodes.count == 0 || graph->step_budget < 0) {
        return tagged;
    }
    bool is_new;
    uint32_t id =
        intern_set(conflicts, tn_mix_word(hash_old_conflicts(conflicts, node), tagged_id), &is_new);
    for (uint32_t i = 0; is_new && i < tagged.nodes.count; i++) {
        uint32_t other = tagged.nodes.data[i];
        tn_spend_steps(graph, 10);
        if (is_unchecked(graph, other) ||
            tn_match_neighbors(graph->diff_context->old.db, node, other) != TENON_CONFLICT) {
            add_excluded_node(graph, &conflicts->sets.data[id], other);
        }
    }
    return conflicts->sets.data[id];
}

// Returns the nodes that the `unique` of `node` newly excludes.
static excluded_set find_duplicate_nodes(conflict_checker *conflicts, uint32_t node) {
    tn_save_graph *graph = conflicts->graph;
    excluded_set duplicates = {};
    for (uint32_t other = conflicts->first_nodes[graph->nodes[node].new_item]; other != TENON_NONE;
         other = conflicts->states[other].next_alias) {
        if (is_unchecked(graph, node) || is_unchecked(graph, other) ||
            tn_match_neighbors(graph->diff_context->old.db, node, other) == TENON_OK) {
            add_excluded_node(graph, &duplicates, other);
        }
    }
    return duplicates;
}

static void add_query(conflict_checker *conflicts, uint32_t node, excluded_set excluded) {
    uint64_t key = tn_mix_word(tn_mix_word(excluded.membership_hash, excluded.edge_hash),
                               hash_memberships(&conflicts->graph->nodes[node]));
    if (excluded.nodes.count > 0) {
        TN_PUSH(conflicts->graph->arena, conflicts->queries, (conflict_query){node, excluded, key});
    }
}

static void add_node_queries(conflict_checker *conflicts, uint32_t node) {
    const tenon_db *new_db = conflicts->graph->diff_context->new.db;
    const tn_traits *traits = tn_get_item_traits(new_db, conflicts->graph->nodes[node].new_item);
    TN_EACH_ID (tag, tn_get_list(new_db, traits->conflicts)) {
        add_query(conflicts, node, find_excluded_nodes(conflicts, node, *tag));
    }
    if (traits->is_unique) {
        add_query(conflicts, node, find_duplicate_nodes(conflicts, node));
    }
}

// ---- Intersections ----

static void mark_excluded_ancestors(conflict_checker *conflicts, const conflict_query *query) {
    tn_ancestor_search *search = &conflicts->excluded_search;
    tn_begin_search(search, conflicts->graph, TN_SCOPE_OBJECT);
    for (uint32_t i = 0; i < query->excluded.nodes.count && conflicts->graph->step_budget >= 0;
         i++) {
        tn_add_search_node(search, query->excluded.nodes.data[i]);
    }
    for (const tn_edge *edge; (edge = tn_advance_search(search));) {
        node_state *state = &conflicts->states[edge->holder];
        if (state->generation != search->generation) {
            state->generation = search->generation;
            state->steps[0] = search->steps.count - 1;
            state->steps[1] = TENON_NONE;
        } else if (state->steps[1] == TENON_NONE &&
                   search->steps.data[state->steps[0]].edge->new_point != edge->new_point) {
            state->steps[1] = search->steps.count - 1;
        }
    }
}

// Returns the step at which an excluded node reaches `holder` through a point other than
// `new_point`, or TENON_NONE.
static uint32_t find_excluded_step(const conflict_checker *conflicts, uint32_t holder,
                                   uint32_t new_point) {
    const tn_ancestor_search *search = &conflicts->excluded_search;
    const node_state *state = &conflicts->states[holder];
    return state->generation != search->generation
               ? TENON_NONE
               : state->steps[search->steps.data[state->steps[0]].edge->new_point == new_point];
}

static void mark_excluded_nodes(conflict_checker *conflicts, const conflict_query *query) {
    tn_save_graph *graph = conflicts->graph;
    uint32_t generation = conflicts->node_search.generation;
    for (uint32_t i = 0; i < query->excluded.nodes.count && graph->step_budget >= 0; i++) {
        const tn_node *node = &graph->nodes[query->excluded.nodes.data[i]];
        tn_spend_steps(graph, 1 + node->edge_count);
        conflicts->states[query->excluded.nodes.data[i]].query_generation = generation;
        for (uint32_t j = 0; j < node->edge_count; j++) {
            const tn_edge *edge = &graph->edges.data[node->first_edge + j];
            if (!edge->is_equip) {
                conflicts->shortcuts[edge->point_class] = (shortcut){edge, generation};
            }
        }
    }
}

// Records an intersection if an excluded node has a point of the class in `step`, which the search
// has only queued. This saves a walk over all other holders in the queue.
static void try_shortcut(conflict_checker *conflicts, tn_search_step step) {
    tn_ancestor_search *search = &conflicts->node_search;
    shortcut found = conflicts->shortcuts[step.membership->point_class];
    if (found.generation == search->generation &&
        conflicts->intersection_count < TN_MAX_EXAMPLE_ATTEMPTS &&
        tn_passes_old_onto(conflicts->graph, found.edge->holder, step.membership)) {
        step.edge = found.edge;
        conflicts->intersections[conflicts->intersection_count++] =
            (intersection){search->steps.count, TENON_NONE};
        TN_PUSH(conflicts->graph->arena, search->steps, step);
    }
}

static void find_intersections(conflict_checker *conflicts, const conflict_query *query) {
    tn_ancestor_search *search = &conflicts->node_search;
    tn_begin_search(search, conflicts->graph, TN_SCOPE_OBJECT);
    tn_add_search_node(search, query->node);
    mark_excluded_nodes(conflicts, query);
    conflicts->intersection_count = 0;
    uint32_t queue_index = 0;
    uint32_t extra_steps = 0;
    for (const tn_edge *edge; conflicts->intersection_count < TN_MAX_EXAMPLE_ATTEMPTS &&
                              extra_steps < MAX_EXTRA_STEPS &&
                              (edge = tn_advance_search(search));) {
        bool is_excluded = conflicts->states[edge->holder].query_generation == search->generation;
        uint32_t step = find_excluded_step(conflicts, edge->holder, edge->new_point);
        if (is_excluded || step != TENON_NONE) {
            conflicts->intersections[conflicts->intersection_count++] =
                (intersection){search->steps.count - 1, is_excluded ? TENON_NONE : step};
        }
        while (queue_index < search->queue.count) {
            try_shortcut(conflicts, search->queue.data[queue_index++]);
        }
        extra_steps += conflicts->intersection_count > 0;
    }
}

// The searches may have run for an equivalent query, so a path's excluded node is looked up again
// in this query's set. Returns TENON_NONE if the step budget is spent.
static uint32_t find_excluded_end(conflict_checker *conflicts, const conflict_query *query,
                                  intersection found) {
    tn_save_graph *graph = conflicts->graph;
    const tn_search_step *steps = conflicts->excluded_search.steps.data;
    uint32_t first_step = found.excluded_step;
    while (first_step != TENON_NONE && steps[first_step].previous != TENON_NONE) {
        first_step = steps[first_step].previous;
    }
    for (uint32_t i = 0; i < query->excluded.nodes.count && tn_spend_steps(graph, 1); i++) {
        uint32_t node = query->excluded.nodes.data[i];
        if (first_step == TENON_NONE) {
            uint32_t holder = conflicts->node_search.steps.data[found.node_step].edge->holder;
            if (hash_edges(graph, node) == hash_edges(graph, holder)) {
                return node;
            }
            continue;
        }
        TN_EACH (const tn_membership, membership, graph->nodes[node].memberships) {
            if (membership->id == steps[first_step].membership->id) {
                return node;
            }
        }
    }
    return TENON_NONE;
}

static bool try_intersection(conflict_checker *conflicts, const conflict_query *query,
                             intersection found) {
    uint32_t other = find_excluded_end(conflicts, query, found);
    if (other == TENON_NONE) {
        return false;
    }
    tn_example example = {.violation = TN_VIOLATES_CONFLICTS};
    uint32_t path_count = 0;
    if (found.node_step != TENON_NONE) {
        example.paths[path_count++] =
            tn_trace_path(&conflicts->node_search, found.node_step, query->node);
    }
    if (found.excluded_step != TENON_NONE) {
        example.paths[path_count] =
            tn_trace_path(&conflicts->excluded_search, found.excluded_step, other);
    } else {
        example.paths[0].nodes[0] = other;
    }
    return tn_try_example(conflicts->graph, query->node, &example);
}

static void report_intersections(conflict_checker *conflicts, const conflict_query *query) {
    uint32_t own_step = find_excluded_step(conflicts, query->node, TENON_NONE);
    bool is_confirmed = own_step != TENON_NONE &&
                        try_intersection(conflicts, query, (intersection){TENON_NONE, own_step});
    for (uint32_t i = 0; i < conflicts->intersection_count && !is_confirmed; i++) {
        is_confirmed = try_intersection(conflicts, query, conflicts->intersections[i]);
    }
    if (!is_confirmed && (own_step != TENON_NONE || conflicts->intersection_count > 0 ||
                          conflicts->graph->step_budget < 0)) {
        tn_warn_unproven(conflicts->graph, query->node, TN_VIOLATES_CONFLICTS);
    }
}

static int compare_queries(const void *left, const void *right) {
    const conflict_query *a = left;
    const conflict_query *b = right;
    uint64_t keys[][2] = {{a->excluded.membership_hash, b->excluded.membership_hash},
                          {a->key, b->key},
                          {a->node, b->node},
                          {a->excluded.nodes.data[0], b->excluded.nodes.data[0]}};
    for (size_t i = 0; i < TN_COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1]) {
            return keys[i][0] < keys[i][1] ? -1 : 1;
        }
    }
    return 0;
}

static void run_queries(conflict_checker *conflicts) {
    tn_analysis_context *analysis = &conflicts->graph->diff_context->new.analysis;
    uint32_t count = conflicts->queries.count;
    TN_SORT_ARRAY(conflicts->queries, compare_queries);
    for (uint32_t i = 0; i < count && tn_report_progress(analysis, "checking conflicts", i, count);
         i++) {
        const conflict_query *query = &conflicts->queries.data[i];
        if (i == 0 || query->excluded.membership_hash != query[-1].excluded.membership_hash) {
            mark_excluded_ancestors(conflicts, query);
        }
        if (i == 0 || query->key != query[-1].key) {
            find_intersections(conflicts, query);
        }
        report_intersections(conflicts, query);
    }
}

void tn_diff_conflicts(tn_save_graph *graph) {
    const tenon_db *old_db = graph->diff_context->old.db;
    uint32_t new_count = graph->diff_context->new.db->items.count;
    conflict_checker conflicts = {.graph = graph,
                                  .first_nodes = TN_NEW(graph->arena, uint32_t, new_count),
                                  .states = TN_NEW(graph->arena, node_state, graph->node_count),
                                  .shortcuts = TN_NEW(graph->arena, shortcut, graph->classes.count),
                                  .is_tag_in_conflicts =
                                      TN_NEW(graph->arena, bool, tenon_tag_count(old_db))};
    memset(conflicts.first_nodes, 0xFF, new_count * sizeof *conflicts.first_nodes);
    for (uint32_t node = graph->node_count; node-- > 0;) {
        uint32_t new_item = graph->nodes[node].new_item;
        if (new_item != TENON_NONE) {
            conflicts.states[node].next_alias = conflicts.first_nodes[new_item];
            conflicts.first_nodes[new_item] = node;
        }
    }
    TN_EACH (const tn_traits, traits, old_db->traits) {
        TN_EACH_ID (tag, tn_get_list(old_db, traits->conflicts)) {
            conflicts.is_tag_in_conflicts[*tag] = true;
        }
    }
    for (uint32_t node = 0; node < graph->node_count; node++) {
        if (graph->nodes[node].new_item != TENON_NONE) {
            add_node_queries(&conflicts, node);
        }
    }
    run_queries(&conflicts);
}
