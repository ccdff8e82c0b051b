#include "save_graph.h"

typedef struct limit_checker {
    tn_save_graph *graph;
    // Upper bounds, by node. They saturate at TENON_MAX_PARTS + 1 and at TENON_MAX_DEPTH.
    uint32_t *sizes;
    uint32_t *depths;
    uint32_t *largest_members;     // by class: a node, or TENON_NONE
    const tn_edge **deepest_edges; // by node: the edge above it at that depth
    tn_ancestor_search search;
} limit_checker;

static uint32_t compute_subtree_size(const tn_save_graph *graph, const tn_node *node,
                                     const uint32_t *class_sizes) {
    const tn_edge *edges = graph->edges.data;
    uint32_t size = 1;
    uint32_t point_size = 0;
    for (uint32_t i = node->first_edge, end = i + node->edge_count; i < end; i++) {
        uint32_t class_size = class_sizes[edges[i].point_class];
        point_size = class_size > point_size ? class_size : point_size;
        if (i + 1 == end || edges[i + 1].new_point != edges[i].new_point) {
            size += point_size;
            point_size = 0;
        }
    }
    return size <= TENON_MAX_PARTS ? size : TENON_MAX_PARTS + 1;
}

// Each round allows one more level.
static void compute_sizes(limit_checker *limits) {
    tn_save_graph *graph = limits->graph;
    uint32_t *class_sizes = TN_NEW(graph->arena, uint32_t, graph->classes.count);
    memset(limits->largest_members, 0xFF, graph->classes.count * sizeof(uint32_t));
    for (uint32_t round = 0; round <= TENON_MAX_DEPTH; round++) {
        for (uint32_t node = 0; node < graph->node_count; node++) {
            limits->sizes[node] = compute_subtree_size(graph, &graph->nodes[node], class_sizes);
        }
        for (uint32_t i = 0; i < graph->classes.count; i++) {
            TN_EACH (const uint32_t, member, graph->classes.data[i].members) {
                if (limits->sizes[*member] > class_sizes[i]) {
                    class_sizes[i] = limits->sizes[*member];
                    limits->largest_members[i] = *member;
                }
            }
        }
    }
    for (uint32_t item = 0; item < graph->old_item_count; item++) {
        if (limits->sizes[item] > TENON_MAX_PARTS) {
            tn_flag_descendants(graph, item, TN_NODE_OVERSIZED);
        }
    }
}

static void compute_depths(limit_checker *limits) {
    tn_save_graph *graph = limits->graph;
    uint32_t *class_depths = TN_NEW(graph->arena, uint32_t, graph->classes.count);
    for (uint32_t depth = 1; depth <= TENON_MAX_DEPTH; depth++) {
        TN_EACH (const tn_edge, edge, graph->edges) {
            if (edge->old_point != TENON_NONE && limits->depths[edge->holder] + 1 >= depth &&
                class_depths[edge->point_class] < depth) {
                class_depths[edge->point_class] = depth;
                TN_EACH (const uint32_t, member, graph->classes.data[edge->point_class].members) {
                    limits->depths[*member] = depth;
                    limits->deepest_edges[*member] = edge;
                }
            }
        }
    }
}

static void check_depth(limit_checker *limits, const tn_edge *edge) {
    const tn_save_graph *graph = limits->graph;
    uint32_t part = graph->classes.data[edge->point_class].members.data[0];
    tn_default_subtree subtree;
    tn_build_default_subtree(&subtree, graph->diff_context->new.db, graph->nodes[part].new_item,
                             nullptr);
    uint32_t height = 0;
    for (uint32_t i = 0; i < subtree.count; i++) {
        height = subtree.parts[i].depth > height ? subtree.parts[i].depth : height;
    }
    if (limits->depths[edge->holder] + 1 + height <= TENON_MAX_DEPTH) {
        return;
    }
    tn_example example = {.violation = TN_VIOLATES_LIMITS};
    tn_node_path *path = example.paths;
    for (const tn_edge *above = edge; above && path->length + height <= TENON_MAX_DEPTH;
         above = limits->deepest_edges[above->holder]) {
        tn_prepend_edge(path, above);
    }
    if (!tn_try_example(limits->graph, edge->holder, &example)) {
        tn_warn_unproven(limits->graph, edge->holder, TN_VIOLATES_LIMITS);
    }
}

static void check_part_count(limit_checker *limits, const tn_edge *edge) {
    tn_ancestor_search *search = &limits->search;
    tn_example example = {
        TN_VIOLATES_LIMITS, {{1, {edge->holder}, {TENON_NONE}}}, limits->largest_members};
    if (limits->sizes[edge->holder] <= TENON_MAX_PARTS) {
        if (!(limits->graph->nodes[edge->holder].flags & TN_NODE_OVERSIZED)) {
            return;
        }
        tn_begin_search(search, limits->graph, TN_SCOPE_ASSEMBLY);
        tn_add_search_node(search, edge->holder);
        for (const tn_edge *above; (above = tn_advance_search(search));) {
            if (limits->sizes[above->holder] > TENON_MAX_PARTS) {
                example.paths[0] = tn_trace_path(search, search->steps.count - 1, edge->holder);
                break;
            }
        }
    }
    if (!tn_try_example(limits->graph, edge->holder, &example)) {
        tn_warn_unproven(limits->graph, edge->holder, TN_VIOLATES_LIMITS);
    }
}

void tn_diff_limits(tn_save_graph *graph) {
    limit_checker limits = {.graph = graph,
                            .sizes = TN_NEW(graph->arena, uint32_t, graph->node_count),
                            .depths = TN_NEW(graph->arena, uint32_t, graph->node_count),
                            .largest_members = TN_NEW(graph->arena, uint32_t, graph->classes.count),
                            .deepest_edges =
                                TN_NEW(graph->arena, const tn_edge *, graph->node_count)};
    compute_sizes(&limits);
    compute_depths(&limits);
    uint32_t count = graph->edges.count;
    for (uint32_t i = 0; i < count && tn_report_progress(&graph->diff_context->new.analysis,
                                                         "checking limits", i, count);
         i++) {
        const tn_edge *edge = &graph->edges.data[i];
        if (edge->old_point == TENON_NONE && !tn_is_implicit_node(graph, edge->holder)) {
            check_depth(&limits, edge);
            check_part_count(&limits, edge);
        }
    }
}
