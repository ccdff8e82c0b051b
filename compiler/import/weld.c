#include "model_file.h"

#include "compiler/base/hash_index.h"

static uint32_t intern_vertex(tn_weld *weld, tn_vec3 position, const tn_scene_node *node) {
    position = tn_vec3_add(position, (tn_vec3){0, 0, 0}); // -0 must hash as 0 does
    tn_probe probe = {.hash = tn_hash_keyed_bytes(&position, sizeof position)};
    for (uint32_t id; (id = tn_find_next_in_index(&weld->index, &probe)) != TENON_NONE;) {
        tn_vec3 other = weld->vertices.data[id].position;
        if (other.x == position.x && other.y == position.y && other.z == position.z) {
            return id;
        }
    }
    uint32_t id = weld->vertices.count;
    tn_add_to_index(weld->scratch, &weld->index, probe.hash, id);
    TN_PUSH(weld->scratch, weld->vertices, (tn_welded_vertex){position, node, id, false});
    return id;
}

static uint32_t find_root(tn_welded_vertex *vertices, uint32_t id) {
    while (vertices[id].parent != id) {
        id = vertices[id].parent = vertices[vertices[id].parent].parent;
    }
    return id;
}

void tn_weld_node(tn_weld *weld, const tn_scene_node *node) {
    uint32_t *ids = TN_NEW(weld->scratch, uint32_t, node->vertices.count);
    for (uint32_t i = 0; i < node->vertices.count; i++) {
        ids[i] = intern_vertex(weld, node->vertices.data[i], node);
    }
    tn_welded_vertex *vertices = weld->vertices.data;
    TN_EACH (const tn_edge, edge, node->edges) {
        TN_ASSERT(edge->from < node->vertices.count && edge->to < node->vertices.count);
        uint32_t a = find_root(vertices, ids[edge->from]);
        uint32_t b = find_root(vertices, ids[edge->to]);
        vertices[a > b ? a : b].parent = a > b ? b : a;
        vertices[a].is_in_face = vertices[b].is_in_face = true;
    }
}

// Counting sort of the points by component. Returns each component's end offset, indexed by its
// root.
static uint32_t *sort_by_component(tn_weld *weld, tn_vec3 *points) {
    tn_welded_vertex *vertices = weld->vertices.data;
    uint32_t count = weld->vertices.count;
    uint32_t *next = TN_NEW(weld->scratch, uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        next[find_root(vertices, i) + 1]++;
    }
    for (uint32_t i = 1; i < count; i++) {
        next[i] += next[i - 1];
    }
    for (uint32_t i = 0; i < count; i++) {
        points[next[find_root(vertices, i)]++] = vertices[i].position;
    }
    return next;
}

static bool is_component_root(const tn_weld *weld, uint32_t id) {
    return weld->vertices.data[id].parent == id && weld->vertices.data[id].is_in_face;
}

tn_welded tn_finish_weld(tn_weld *weld, tn_arena *arena) {
    uint32_t count = weld->vertices.count;
    tn_vec3 *points = tn_arena_allocate(arena, count * sizeof *points);
    const uint32_t *ends = sort_by_component(weld, points);
    tn_welded welded = {.whole = tn_make_point_solid(points, count)};
    for (uint32_t i = 0; i < count; i++) {
        welded.count += is_component_root(weld, i);
    }
    welded.components = TN_NEW(arena, tn_solid, welded.count);
    welded.nodes = TN_NEW(weld->scratch, const tn_scene_node *, welded.count);
    for (uint32_t i = 0, found = 0; i < count; i++) {
        uint32_t start = i > 0 ? ends[i - 1] : 0;
        if (is_component_root(weld, i)) {
            welded.nodes[found] = weld->vertices.data[i].node;
            welded.components[found++] = tn_make_point_solid(points + start, ends[i] - start);
        }
    }
    return welded;
}
