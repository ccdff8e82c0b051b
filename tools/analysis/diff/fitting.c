#include "save_graph.h"

#include "runtime/base/memory.h"

static bool lists_new_tag(const tn_save_graph *graph, uint32_t new_list, uint32_t old_tag) {
    tn_list tags = tn_get_list(graph->diff_context->new.db, new_list);
    return old_tag != TENON_NONE && tn_contains_id(tags.data, tags.count, graph->new_tags[old_tag]);
}

static bool keeps_tag(const tn_save_graph *graph, uint32_t item, uint32_t old_tag) {
    return graph->new_tags[old_tag] != TENON_NONE &&
           tn_has_tag(graph->diff_context->new.db, graph->nodes[item].new_item,
                      graph->new_tags[old_tag]);
}

// ---- Names and locks of points ----

// Returns the name of the new point at the index `point`, if that name is new; or nullptr.
static const char *guess_new_point_name(const tn_diff_context *diff_context, uint32_t holder,
                                        uint32_t point) {
    const tenon_db *db = diff_context->new.db;
    if (point >= tn_get_item_points(db, diff_context->old.items[holder]).count) {
        return nullptr;
    }
    const char *name = tn_get_point_name(db, diff_context->old.items[holder], point);
    return tenon_find_point(diff_context->old.db, holder, name) == TENON_NONE ? name : nullptr;
}

static void compare_point_names(tn_diff_context *diff_context, uint32_t holder, uint32_t point,
                                uint32_t new_point) {
    const tenon_db *old_db = diff_context->old.db;
    const tenon_db *new_db = diff_context->new.db;
    uint32_t new_holder = diff_context->old.items[holder];
    const tn_joint_rule *rule = tn_get_point_rule(old_db, holder, point);
    const char *name = tn_get_string(old_db, rule->name);
    if (new_point == TENON_NONE) {
        tn_warn_removed(diff_context, "point", name,
                        guess_new_point_name(diff_context, holder, point));
        return;
    }
    const char *new_name = tn_get_point_name(new_db, new_holder, new_point);
    if (strcmp(name, new_name) != 0) {
        tn_add_difference(diff_context, TENON_RENAMED, "the point '%s' is now '%s'", name,
                          new_name);
    }
    TN_EACH_ID (former, tn_get_list(old_db, rule->formerly)) {
        const char *former_name = tn_get_string(old_db, *former);
        uint32_t target = tenon_find_point(new_db, new_holder, former_name);
        tn_check_former_name(diff_context, "former point name", former_name, target == new_point,
                             target == TENON_NONE ? nullptr
                                                  : tn_get_point_name(new_db, new_holder, target));
    }
}

static void compare_points(tn_diff_context *diff_context, uint32_t holder) {
    const tenon_db *old_db = diff_context->old.db;
    const tn_joint_rule *first_rules[TN_MAX_JOINTS] = {}; // by new point: the first old one
    tn_set_item_subject(diff_context, &diff_context->new, diff_context->old.items[holder]);
    for (uint32_t point = 0; point < tn_get_item_points(old_db, holder).count; point++) {
        uint32_t new_point = tn_find_new_point(diff_context, holder, point);
        compare_point_names(diff_context, holder, point, new_point);
        if (new_point == TENON_NONE) {
            continue;
        }
        const tn_joint_rule *was = tn_get_point_rule(old_db, holder, point);
        const tn_joint_rule *is =
            tn_get_point_rule(diff_context->new.db, diff_context->old.items[holder], new_point);
        if (first_rules[new_point]) {
            tn_add_difference(diff_context, TENON_REDEFINED,
                              "the points '%s' and '%s' are now one, so a save that uses both "
                              "is rejected",
                              tn_get_string(old_db, first_rules[new_point]->name),
                              tn_get_string(old_db, was->name))
                ->breaks_saves = 1;
        } else {
            first_rules[new_point] = was;
        }
        if ((is->flags & ~was->flags & TN_JOINT_LOCKED) && was->default_item != TENON_NONE) {
            tn_add_difference(diff_context, TENON_REDEFINED,
                              "the point '%s' is now locked, so a save that emptied it is rejected",
                              tn_get_string(diff_context->new.db, is->name))
                ->breaks_saves = 1;
        }
    }
}

// ---- What points accept ----

typedef struct point_checker {
    tn_save_graph *graph;
    tn_ids *changed_members;   // by class: those that lack its new kind or its tag in the new data
    tn_hash_interner rule_ids; // of a class together with a new rule
    TN_ARRAY(tn_ids) rejected; // by rule id: the rejected members that still need an example
    uint8_t *attempt_counts;   // by old item
} point_checker;

static void list_changed_members(point_checker *points) {
    tn_save_graph *graph = points->graph;
    for (uint32_t item = 0; item < graph->old_item_count; item++) {
        TN_EACH (const tn_membership, membership, graph->nodes[item].memberships) {
            const tn_point_class *point_class = &graph->classes.data[membership->point_class];
            if (tn_find_mount(graph->diff_context->new.db, graph->nodes[item].new_item,
                              point_class->new_kind) == TENON_NONE ||
                (point_class->old_tag != TENON_NONE &&
                 !keeps_tag(graph, item, point_class->old_tag))) {
                TN_PUSH(graph->arena, points->changed_members[membership->point_class], item);
            }
        }
    }
}

// Returns nullptr if the step budget is spent.
static tn_ids *find_rejected_members(point_checker *points, const tn_edge *edge) {
    tn_save_graph *graph = points->graph;
    const tenon_db *new_db = graph->diff_context->new.db;
    const tn_point_class *point_class = &graph->classes.data[edge->point_class];
    const tn_joint_rule *rule =
        tn_get_point_rule(new_db, graph->nodes[edge->holder].new_item, edge->new_point);
    uint32_t locked_part = rule->flags & TN_JOINT_LOCKED ? rule->default_item : TENON_NONE;
    bool accepts_class =
        locked_part == TENON_NONE &&
        (rule->tags == 0 || lists_new_tag(graph, rule->tags, point_class->old_tag));
    tn_ids candidates =
        accepts_class ? points->changed_members[edge->point_class] : point_class->members;
    uint32_t id = tn_intern_hash(
        graph->arena, &points->rule_ids,
        tn_mix_word(tn_mix_word(tn_mix_word(0, edge->point_class), rule->tags), locked_part));
    if (id == points->rejected.count) {
        bool has_budget = tn_spend_steps(graph, candidates.count);
        tn_ids rejected = {};
        for (uint32_t i = 0; has_budget && i < candidates.count; i++) {
            uint32_t new_item = graph->nodes[candidates.data[i]].new_item;
            if (tn_match_point(new_db, rule, new_item) != TENON_OK ||
                (locked_part != TENON_NONE && locked_part != new_item)) {
                TN_PUSH(graph->arena, rejected, candidates.data[i]);
            }
        }
        TN_PUSH(graph->arena, points->rejected, rejected);
    }
    tn_ids *rejected = &points->rejected.data[id];
    return candidates.count == 0 || tn_spend_steps(graph, rejected->count) ? rejected : nullptr;
}

// Returns true once `item` needs no further attempt at an example.
static bool check_rejected_member(point_checker *points, const tn_edge *edge, uint32_t item) {
    tn_save_graph *graph = points->graph;
    const tenon_db *db = graph->diff_context->old.db;
    tn_membership membership = {
        .old_onto =
            tn_get_onto_tags(db, tn_get_point_rule(db, edge->holder, edge->old_point), item)};
    if (points->attempt_counts[item] == TN_MAX_EXAMPLE_ATTEMPTS) {
        return true;
    }
    if (!tn_passes_old_onto(graph, edge->holder, &membership) ||
        (!edge->was_equip && tn_match_neighbors(db, edge->holder, item) != TENON_OK)) {
        return false;
    }
    tn_example example = {
        TN_VIOLATES_POINT, {{1, {edge->holder, item}, {edge->old_point}}}, nullptr};
    points->attempt_counts[item]++;
    if (tn_try_example(points->graph, item, &example)) {
        return true;
    }
    tn_warn_unproven(points->graph, item, TN_VIOLATES_POINT);
    return false;
}

static void check_edge(point_checker *points, const tn_edge *edge) {
    tn_ids *rejected = find_rejected_members(points, edge);
    if (!rejected) {
        tn_warn_unproven(points->graph, edge->holder, TN_VIOLATES_POINT);
        return;
    }
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < rejected->count; i++) {
        if (!check_rejected_member(points, edge, rejected->data[i])) {
            rejected->data[kept_count++] = rejected->data[i];
        }
    }
    rejected->count = kept_count;
}

void tn_diff_points(tn_save_graph *graph) {
    point_checker points = {.graph = graph,
                            .changed_members = TN_NEW(graph->arena, tn_ids, graph->classes.count),
                            .attempt_counts = TN_NEW(graph->arena, uint8_t, graph->old_item_count)};
    list_changed_members(&points);
    for (uint32_t item = 0; item < graph->old_item_count &&
                            tn_report_progress(&graph->diff_context->new.analysis,
                                               "checking points", item, graph->old_item_count);
         item++) {
        const tn_node *node = &graph->nodes[item];
        if (node->new_item != TENON_NONE) {
            compare_points(graph->diff_context, item);
        }
        for (uint32_t i = node->first_edge; i < node->first_edge + node->edge_count; i++) {
            if (graph->edges.data[i].old_point != TENON_NONE) {
                check_edge(&points, &graph->edges.data[i]);
            }
        }
    }
}

// ---- Hosts ----

typedef struct host_query {
    uint64_t key; // equal for queries that have the same hosts and rules
    uint32_t node;
    const tn_membership *membership;
    uint32_t new_onto;
} host_query;

typedef struct host_checker {
    tn_save_graph *graph;
    const bool *is_loose;        // by new item
    bool *is_tag_lost;           // by old tag: an item with points no longer has it
    const tn_edge **equip_edges; // by node: one that can hold it, by preference newly `equip`
    TN_ARRAY(host_query) queries;
    tn_ancestor_search search;
} host_checker;

static void classify_host(host_checker *hosts, uint32_t host) {
    tn_save_graph *graph = hosts->graph;
    const tenon_db *db = graph->diff_context->old.db;
    const tn_edge **equip_edge = &hosts->equip_edges[host];
    TN_EACH (const tn_membership, membership, graph->nodes[host].memberships) {
        uint32_t edge = graph->classes.data[membership->point_class].equip_edge;
        if (edge != TENON_NONE && (!*equip_edge || (*equip_edge)->was_equip)) {
            *equip_edge = &graph->edges.data[edge];
        }
    }
    if ((*equip_edge && !(*equip_edge)->was_equip) ||
        (graph->diff_context->host_search->is_loose[host] &&
         !hosts->is_loose[graph->nodes[host].new_item])) {
        tn_flag_descendants(graph, host, TN_NODE_HAS_NEW_HOST);
    }
    hosts->is_tag_lost[host] |= !keeps_tag(graph, host, host);
    TN_EACH_ID (tag, tn_get_list(db, db->items.data[host].tags)) {
        hosts->is_tag_lost[*tag] |= !keeps_tag(graph, host, *tag);
    }
}

// Whether every host that passed `old_onto` passes `new_onto`.
static bool keeps_all_hosts(const host_checker *hosts, uint32_t old_onto, uint32_t new_onto) {
    const tn_save_graph *graph = hosts->graph;
    TN_EACH_ID (tag, tn_get_list(graph->diff_context->old.db, old_onto)) {
        if (hosts->is_tag_lost[*tag] || !lists_new_tag(graph, new_onto, *tag)) {
            return false;
        }
    }
    return old_onto != 0;
}

static void add_host_queries(host_checker *hosts, uint32_t index) {
    tn_save_graph *graph = hosts->graph;
    const tn_node *node = &graph->nodes[index];
    TN_EACH (const tn_membership, membership, node->memberships) {
        tn_joint_rule point = {.kind = graph->classes.data[membership->point_class].new_kind};
        uint32_t new_onto = tn_get_onto_tags(graph->diff_context->new.db, &point, node->new_item);
        if (new_onto != 0 && ((node->flags & (TN_NODE_UNCHECKED | TN_NODE_HAS_NEW_HOST)) ||
                              !keeps_all_hosts(hosts, membership->old_onto, new_onto))) {
            uint64_t key =
                tn_mix_word(tn_mix_word(tn_mix_word(0, node->flags), membership->id), new_onto);
            TN_PUSH(graph->arena, hosts->queries, (host_query){key, index, membership, new_onto});
        }
    }
}

// Whether a save can have `host` as the host of the query's node, which now rejects it. Sets
// `*equip_edge` to the edge that must hold `host` for that, or to nullptr if `host` is the root.
// The default parts of an implicit host were checked against it by the compiler.
static bool is_rejected_host(const host_checker *hosts, const host_query *query, uint32_t host,
                             const tn_edge **equip_edge) {
    const tn_save_graph *graph = hosts->graph;
    const tn_diff_context *diff_context = graph->diff_context;
    uint32_t new_host = graph->nodes[host].new_item;
    if (tn_is_implicit_node(graph, host) ||
        tn_matches_tag_filter(diff_context->new.db, new_host, query->new_onto)) {
        return false;
    }
    bool was_allowed =
        (graph->nodes[query->node].flags & TN_NODE_UNCHECKED) ||
        tn_matches_tag_filter(diff_context->old.db, host, query->membership->old_onto);
    // `onto` does not apply to a loose root.
    if (!hosts->is_loose[new_host] && (was_allowed || diff_context->host_search->is_loose[host])) {
        *equip_edge = nullptr;
        return true;
    }
    *equip_edge = hosts->equip_edges[host];
    return *equip_edge && (was_allowed || !(*equip_edge)->was_equip);
}

// Fills `paths`, which has TN_MAX_EXAMPLE_ATTEMPTS elements, and returns their count.
static uint32_t find_rejected_hosts(host_checker *hosts, const host_query *query,
                                    tn_node_path *paths) {
    tn_ancestor_search *search = &hosts->search;
    uint32_t path_count = 0;
    tn_begin_search(search, hosts->graph, TN_SCOPE_HOST);
    tn_add_search_source(search, query->membership);
    for (const tn_edge *edge;
         path_count < TN_MAX_EXAMPLE_ATTEMPTS && (edge = tn_advance_search(search));) {
        const tn_edge *equip_edge;
        if (is_rejected_host(hosts, query, edge->holder, &equip_edge)) {
            tn_node_path *path = &paths[path_count++];
            *path = tn_trace_path(search, search->steps.count - 1, query->node);
            if (equip_edge && path->length > 0) {
                tn_prepend_edge(path, equip_edge);
            }
        }
    }
    return path_count;
}

static int compare_host_queries(const void *left, const void *right) {
    const host_query *a = left;
    const host_query *b = right;
    return a->key != b->key ? (a->key < b->key ? -1 : 1)
                            : (a->node > b->node) - (a->node < b->node);
}

static void run_host_queries(host_checker *hosts) {
    tn_save_graph *graph = hosts->graph;
    tn_node_path paths[TN_MAX_EXAMPLE_ATTEMPTS];
    uint32_t path_count = 0;
    uint32_t count = hosts->queries.count;
    TN_SORT_ARRAY(hosts->queries, compare_host_queries);
    for (uint32_t i = 0; i < count && tn_report_progress(&graph->diff_context->new.analysis,
                                                         "checking hosts", i, count);
         i++) {
        const host_query *query = &hosts->queries.data[i];
        if (i == 0 || query->key != query[-1].key) {
            path_count = find_rejected_hosts(hosts, query, paths);
        }
        bool is_confirmed = false;
        for (uint32_t j = 0; j < path_count && !is_confirmed; j++) {
            tn_example example = {TN_VIOLATES_ONTO, {paths[j]}, nullptr};
            example.paths[0].nodes[paths[j].length] = query->node;
            is_confirmed = tn_try_example(hosts->graph, query->node, &example);
        }
        if (!is_confirmed && (path_count > 0 || graph->step_budget < 0)) {
            tn_warn_unproven(hosts->graph, query->node, TN_VIOLATES_ONTO);
        }
    }
}

void tn_diff_hosts(tn_save_graph *graph) {
    host_checker hosts = {
        .graph = graph,
        .is_loose = tn_create_host_search(&graph->diff_context->new.analysis)->is_loose,
        .is_tag_lost = TN_NEW(graph->arena, bool, tenon_tag_count(graph->diff_context->old.db)),
        .equip_edges = TN_NEW(graph->arena, const tn_edge *, graph->old_item_count)};
    for (uint32_t item = 0; item < graph->old_item_count; item++) {
        if (graph->nodes[item].edge_count > 0) {
            classify_host(&hosts, item);
        }
    }
    for (uint32_t node = 0; node < graph->node_count; node++) {
        add_host_queries(&hosts, node);
    }
    run_host_queries(&hosts);
}
