#include "save_graph.h"

enum {
    BASE_STEP_BUDGET = 50000000,
    STEPS_PER_ELEMENT = 500 // for each node and each edge
};

// Which items of its kind a point class takes.
typedef enum selector_type {
    SELECT_ANY,
    SELECT_TAG,
    SELECT_LOCKED_PART,
    SELECT_IMPLICIT_PART
} selector_type;

typedef struct graph_builder {
    tn_save_graph *graph;
    tn_hash_interner selectors;
    TN_ARRAY(tn_ids) classes_by_selector;
    tn_hash_interner classes;
    tn_hash_interner memberships;
    tn_ids implicit_nodes;
} graph_builder;

// ---- Construction ----

static uint32_t intern_selector(graph_builder *builder, uint32_t kind, selector_type type,
                                uint32_t id) {
    tn_arena *arena = builder->graph->arena;
    uint32_t selector = tn_intern_hash(arena, &builder->selectors,
                                       tn_mix_word(tn_mix_word(tn_mix_word(0, type), kind), id));
    if (selector == builder->classes_by_selector.count) {
        TN_PUSH(arena, builder->classes_by_selector, (tn_ids){});
    }
    return selector;
}

static void add_edge(graph_builder *builder, tn_edge edge, uint32_t old_kind, selector_type type,
                     uint32_t id) {
    tn_save_graph *graph = builder->graph;
    uint32_t selector = intern_selector(builder, old_kind, type, id);
    uint32_t new_kind = tn_get_point_rule(graph->diff_context->new.db,
                                          graph->nodes[edge.holder].new_item, edge.new_point)
                            ->kind;
    edge.point_class = tn_intern_hash(graph->arena, &builder->classes,
                                      tn_mix_word(tn_mix_word(0, selector), new_kind));
    if (edge.point_class == graph->classes.count) {
        TN_PUSH(graph->arena, graph->classes,
                (tn_point_class){.old_tag = type == SELECT_TAG ? id : TENON_NONE,
                                 .new_kind = new_kind,
                                 .equip_edge = TENON_NONE});
        TN_PUSH(graph->arena, builder->classes_by_selector.data[selector], edge.point_class);
    }
    tn_point_class *point_class = &graph->classes.data[edge.point_class];
    if (edge.is_equip && (!edge.was_equip || point_class->equip_edge == TENON_NONE)) {
        point_class->equip_edge = graph->edges.count;
    }
    TN_PUSH(graph->arena, point_class->edges, graph->edges.count);
    TN_PUSH(graph->arena, graph->edges, edge);
    graph->nodes[edge.holder].edge_count++;
}

static void add_saved_edges(graph_builder *builder, tn_edge edge, const tn_joint_rule *old_rule) {
    edge.was_equip = old_rule->flags & TN_JOINT_EQUIP;
    if (old_rule->flags & TN_JOINT_LOCKED) {
        add_edge(builder, edge, old_rule->kind, SELECT_LOCKED_PART, old_rule->default_item);
    } else if (old_rule->tags == 0) {
        add_edge(builder, edge, old_rule->kind, SELECT_ANY, 0);
    } else {
        TN_EACH_ID (tag, tn_get_list(builder->graph->diff_context->old.db, old_rule->tags)) {
            add_edge(builder, edge, old_rule->kind, SELECT_TAG, *tag);
        }
    }
}

static void add_implicit_edge(graph_builder *builder, tn_edge edge, uint32_t new_item) {
    tn_save_graph *graph = builder->graph;
    uint32_t node = graph->old_item_count + new_item;
    edge.old_point = TENON_NONE;
    edge.was_equip = edge.is_equip;
    add_edge(builder, edge, 0, SELECT_IMPLICIT_PART, new_item);
    if (graph->nodes[node].new_item == TENON_NONE) {
        graph->nodes[node] = (tn_node){.new_item = new_item,
                                       .subject = graph->nodes[edge.holder].subject,
                                       .flags = TN_NODE_UNCHECKED};
        TN_PUSH(graph->arena, builder->implicit_nodes, node);
    }
}

// Points that were removed or merged have warnings of their own, and need no edges.
static void add_node_edges(graph_builder *builder, uint32_t holder) {
    tn_save_graph *graph = builder->graph;
    const tenon_db *old_db = graph->diff_context->old.db;
    const tenon_db *new_db = graph->diff_context->new.db;
    uint32_t new_item = graph->nodes[holder].new_item;
    graph->nodes[holder].first_edge = graph->edges.count;
    uint32_t old_points[TN_MAX_JOINTS];
    uint32_t point_count = tn_get_item_points(new_db, new_item).count;
    memset(old_points, 0xFF, point_count * sizeof *old_points);
    uint32_t old_count =
        tn_is_implicit_node(graph, holder) ? 0 : tn_get_item_points(old_db, holder).count;
    for (uint32_t point = 0; point < old_count; point++) {
        uint32_t new_point = tn_find_new_point(graph->diff_context, holder, point);
        if (new_point != TENON_NONE) {
            old_points[new_point] = point;
        }
    }
    for (uint32_t point = 0; point < point_count; point++) {
        const tn_joint_rule *new_rule = tn_get_point_rule(new_db, new_item, point);
        const tn_joint_rule *old_rule = old_points[point] == TENON_NONE
                                            ? nullptr
                                            : tn_get_point_rule(old_db, holder, old_points[point]);
        tn_edge edge = {.holder = holder,
                        .old_point = old_points[point],
                        .new_point = point,
                        .is_equip = new_rule->flags & TN_JOINT_EQUIP};
        if (old_rule) {
            add_saved_edges(builder, edge, old_rule);
        }
        // A save mentions an empty point only if the point had a default.
        if (new_rule->default_item != TENON_NONE &&
            (!old_rule || old_rule->default_item == TENON_NONE)) {
            add_implicit_edge(builder, edge, new_rule->default_item);
        }
    }
}

static void add_memberships(graph_builder *builder, uint32_t node, uint32_t selector,
                            uint32_t old_onto) {
    tn_save_graph *graph = builder->graph;
    TN_EACH (const uint32_t, point_class, builder->classes_by_selector.data[selector]) {
        uint32_t id = tn_intern_hash(graph->arena, &builder->memberships,
                                     tn_mix_word(tn_mix_word(0, *point_class), old_onto));
        TN_PUSH(graph->arena, graph->nodes[node].memberships,
                (tn_membership){*point_class, old_onto, id});
        TN_PUSH(graph->arena, graph->classes.data[*point_class].members, node);
    }
}

static void add_item_memberships(graph_builder *builder, uint32_t item) {
    const tenon_db *db = builder->graph->diff_context->old.db;
    TN_EACH_ID (mount, tn_get_mounts(db, item)) {
        uint32_t kind = tn_get_joint_rule(db, *mount)->kind;
        uint32_t onto = tn_get_joint_rule(db, *mount)->tags;
        add_memberships(builder, item, intern_selector(builder, kind, SELECT_ANY, 0), onto);
        add_memberships(builder, item, intern_selector(builder, kind, SELECT_LOCKED_PART, item),
                        onto);
        add_memberships(builder, item, intern_selector(builder, kind, SELECT_TAG, item), onto);
        TN_EACH_ID (tag, tn_get_list(db, db->items.data[item].tags)) {
            add_memberships(builder, item, intern_selector(builder, kind, SELECT_TAG, *tag), onto);
        }
    }
}

// Sets `flag` on the members of `first_class` and on their descendants.
static void flag_members(tn_save_graph *graph, uint32_t first_class, uint8_t flag) {
    tn_ids stack = {};
    if (!(graph->classes.data[first_class].flags & flag)) {
        TN_PUSH(graph->arena, stack, first_class);
    }
    while (stack.count > 0) {
        tn_point_class *point_class = &graph->classes.data[stack.data[--stack.count]];
        for (uint32_t i = 0; !(point_class->flags & flag) && i < point_class->members.count; i++) {
            tn_node *node = &graph->nodes[point_class->members.data[i]];
            for (uint32_t j = 0; !(node->flags & flag) && j < node->edge_count; j++) {
                TN_PUSH(graph->arena, stack, graph->edges.data[node->first_edge + j].point_class);
            }
            node->flags |= flag;
        }
        point_class->flags |= flag;
    }
}

void tn_flag_descendants(tn_save_graph *graph, uint32_t node, uint8_t flag) {
    for (uint32_t i = 0; i < graph->nodes[node].edge_count; i++) {
        flag_members(graph, graph->edges.data[graph->nodes[node].first_edge + i].point_class, flag);
    }
}

tn_save_graph *tn_build_save_graph(tn_diff_context *diff_context) {
    tn_arena *arena = diff_context->old.analysis.arena;
    tn_save_graph *graph = TN_NEW(arena, tn_save_graph, 1);
    uint32_t old_count = diff_context->old.db->items.count;
    uint32_t node_count = old_count + diff_context->new.db->items.count;
    uint32_t tag_count = tenon_tag_count(diff_context->old.db);
    *graph = (tn_save_graph){.diff_context = diff_context,
                             .arena = arena,
                             .old_item_count = old_count,
                             .node_count = node_count,
                             .nodes = TN_NEW(arena, tn_node, node_count),
                             .new_tags = TN_NEW(arena, uint32_t, tag_count),
                             .warnings = TN_NEW(arena, tn_save_warning, old_count)};
    graph_builder builder = {.graph = graph};
    for (uint32_t tag = 0; tag < tag_count; tag++) {
        graph->new_tags[tag] = tenon_find_tag(
            diff_context->new.db, tn_current_tag_name(diff_context, &diff_context->old, tag));
    }
    for (uint32_t node = 0; node < node_count; node++) {
        graph->nodes[node].new_item = node < old_count ? diff_context->old.items[node] : TENON_NONE;
        graph->nodes[node].subject = node;
    }
    for (uint32_t item = 0; item < old_count; item++) {
        if (diff_context->old.items[item] != TENON_NONE) {
            add_node_edges(&builder, item);
        }
    }
    for (uint32_t i = 0; i < builder.implicit_nodes.count; i++) {
        add_node_edges(&builder, builder.implicit_nodes.data[i]);
    }
    for (uint32_t item = 0; item < old_count; item++) {
        if (diff_context->old.items[item] != TENON_NONE) {
            add_item_memberships(&builder, item);
        }
    }
    TN_EACH (const uint32_t, node, builder.implicit_nodes) {
        add_memberships(&builder, *node,
                        intern_selector(&builder, 0, SELECT_IMPLICIT_PART, *node - old_count), 0);
    }
    TN_EACH (const tn_edge, edge, graph->edges) {
        if (edge->was_equip && !edge->is_equip) {
            flag_members(graph, edge->point_class, TN_NODE_UNCHECKED);
        }
    }
    graph->membership_count = builder.memberships.hashes.count;
    graph->step_budget =
        BASE_STEP_BUDGET + STEPS_PER_ELEMENT * ((int64_t)old_count + graph->edges.count);
    return graph;
}

// ---- Search ----

void tn_prepend_edge(tn_node_path *path, const tn_edge *edge) {
    if (path->length == TN_COUNT_OF(path->points)) {
        return;
    }
    memmove(path->nodes + 1, path->nodes, (path->length + 1) * sizeof *path->nodes);
    memmove(path->points + 1, path->points, path->length * sizeof *path->points);
    path->nodes[0] = edge->holder;
    path->points[0] = edge->old_point;
    path->length++;
}

void tn_begin_search(tn_ancestor_search *search, tn_save_graph *graph, tn_search_scope scope) {
    if (!search->graph) {
        search->graph = graph;
        search->node_generations = TN_NEW(graph->arena, uint32_t, graph->node_count);
        search->membership_generations = TN_NEW(graph->arena, uint32_t, graph->membership_count);
    }
    search->scope = scope;
    search->generation++;
    search->steps.count = 0;
    search->queue.count = 0;
    search->queue_index = 0;
    search->edge_index = 0;
}

static void enqueue_membership(tn_ancestor_search *search, const tn_membership *membership,
                               uint32_t previous) {
    tn_spend_steps(search->graph, 1);
    if (search->membership_generations[membership->id] != search->generation) {
        search->membership_generations[membership->id] = search->generation;
        TN_PUSH(search->graph->arena, search->queue,
                (tn_search_step){nullptr, membership, previous});
    }
}

static void enqueue_node(tn_ancestor_search *search, uint32_t node, uint32_t previous) {
    if (search->node_generations[node] != search->generation) {
        search->node_generations[node] = search->generation;
        TN_EACH (const tn_membership, membership, search->graph->nodes[node].memberships) {
            enqueue_membership(search, membership, previous);
        }
    }
}

void tn_add_search_source(tn_ancestor_search *search, const tn_membership *membership) {
    enqueue_membership(search, membership, TENON_NONE);
}

void tn_add_search_node(tn_ancestor_search *search, uint32_t node) {
    enqueue_node(search, node, TENON_NONE);
}

const tn_edge *tn_advance_search(tn_ancestor_search *search) {
    tn_save_graph *graph = search->graph;
    while (search->queue_index < search->queue.count && tn_spend_steps(graph, 1)) {
        tn_search_step step = search->queue.data[search->queue_index];
        tn_ids edges = graph->classes.data[step.membership->point_class].edges;
        step.edge = &graph->edges.data[edges.data[search->edge_index++]];
        if (search->edge_index == edges.count) {
            search->edge_index = 0;
            search->queue_index++;
        }
        bool follows_equip = search->scope == TN_SCOPE_ASSEMBLY ||
                             (search->scope == TN_SCOPE_HOST && step.previous == TENON_NONE);
        if ((follows_equip || !step.edge->is_equip) &&
            tn_passes_old_onto(graph, step.edge->holder, step.membership)) {
            enqueue_node(search, step.edge->holder, search->steps.count);
            TN_PUSH(graph->arena, search->steps, step);
            return step.edge;
        }
    }
    return nullptr;
}

tn_node_path tn_trace_path(const tn_ancestor_search *search, uint32_t step, uint32_t source) {
    tn_node_path path = {};
    for (; step != TENON_NONE; step = search->steps.data[step].previous) {
        if (path.length == TN_COUNT_OF(path.points)) {
            return (tn_node_path){};
        }
        path.nodes[path.length] = search->steps.data[step].edge->holder;
        path.points[path.length++] = search->steps.data[step].edge->old_point;
    }
    path.nodes[path.length] = source;
    return path;
}
