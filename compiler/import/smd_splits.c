#include "smd.h"

#include "compiler/base/names.h"

enum {
    // Bounds the linear search at one position. Further normals there are welded to the last.
    MAX_NORMALS_PER_POSITION = 256
};

// studiomdl's thresholds: normals within 2 degrees are equal, and a solid of at most half a unit in
// thickness is flat.
constexpr double MIN_NORMAL_COSINE = 0.9993908270190958;
constexpr double MAX_FLAT_THICKNESS = 0.5;

typedef TN_ARRAY(tn_vec3) point_list;

typedef struct splitter {
    tn_arena *scratch;
    const tn_smd_vertex *vertices;
    uint32_t vertex_count;
    uint32_t *first_at_position; // for each vertex, the first vertex with an equal position
} splitter;

static tn_solid make_solid(tn_arena *arena, point_list points) {
    return tn_make_point_solid(
        tn_arena_copy(arena, points.data, points.count * sizeof *points.data), points.count);
}

// ---- Welding ----

static splitter make_splitter(tn_arena *scratch, const tn_smd *smd) {
    TN_ASSERT(smd->vertices.count % 3 == 0);
    uint32_t *welded = TN_NEW(scratch, uint32_t, smd->vertices.count);
    tn_key_table positions = {.is_exact = true};
    for (uint32_t i = 0; i < smd->vertices.count; i++) {
        tn_text key = {(const char *)&smd->vertices.data[i].position, sizeof(tn_vec3)};
        welded[i] = tn_key_get(&positions, key);
        if (welded[i] == TN_NO_KEY) {
            welded[i] = i;
            tn_key_set(&positions, scratch, key, i);
        }
    }
    return (splitter){scratch, smd->vertices.data, smd->vertices.count, welded};
}

static bool are_normals_equal(tn_vec3 a, tn_vec3 b) {
    return tn_vec3_dot(a, b) > MIN_NORMAL_COSINE || tn_vec3_dot(a, a) + tn_vec3_dot(b, b) == 0;
}

// Returns, for each vertex, the first vertex with an equal position and an equal normal.
static uint32_t *weld_by_normal(const splitter *s) {
    uint32_t *welded = TN_NEW(s->scratch, uint32_t, s->vertex_count);
    // Lists the vertices with distinct normals at each position. 0 ends a list.
    uint32_t *next = TN_NEW(s->scratch, uint32_t, s->vertex_count);
    for (uint32_t i = 0; i < s->vertex_count; i++) {
        uint32_t other = s->first_at_position[i];
        for (uint32_t step = 1;
             other != i && step < MAX_NORMALS_PER_POSITION &&
             !are_normals_equal(s->vertices[other].normal, s->vertices[i].normal);
             step++) {
            next[other] = next[other] > 0 ? next[other] : i;
            other = next[other];
        }
        welded[i] = other;
    }
    return welded;
}

static uint32_t find_root(uint32_t *parents, uint32_t index) {
    while (parents[index] != index) {
        index = parents[index] = parents[parents[index]];
    }
    return index;
}

// Returns, for each vertex, the index of its connected set. Sets are numbered in file order.
static uint32_t *label_connected_sets(const splitter *s, const uint32_t *welded,
                                      uint32_t *set_count) {
    uint32_t *parents = tn_arena_copy(s->scratch, welded, s->vertex_count * sizeof *welded);
    for (uint32_t i = 0; i < s->vertex_count; i++) {
        uint32_t a = find_root(parents, i);
        uint32_t b = find_root(parents, i - (i % 3));
        parents[a > b ? a : b] = a > b ? b : a;
    }
    // A parent precedes its children, so it has been replaced by its label when they read it.
    *set_count = 0;
    for (uint32_t i = 0; i < s->vertex_count; i++) {
        parents[i] = parents[i] == i ? (*set_count)++ : parents[parents[i]];
    }
    return parents;
}

// ---- By normals ----

typedef struct smoothing_group {
    uint32_t component;
    tn_vec3 normal;   // of its first triangle that is not degenerate
    double low, high; // the range of its points along `normal`
    point_list points;
} smoothing_group;

// Sets all members but `points`.
static void measure_groups(const splitter *s, const uint32_t *labels, smoothing_group *groups) {
    uint32_t component_count;
    const uint32_t *components = label_connected_sets(s, s->first_at_position, &component_count);
    for (uint32_t i = 0; i < s->vertex_count; i += 3) {
        smoothing_group *group = &groups[labels[i]];
        TN_ASSERT(labels[i] == labels[i + 1] && labels[i] == labels[i + 2]);
        group->component = components[i];
        if (tn_vec3_dot(group->normal, group->normal) == 0) {
            tn_vec3 origin = s->vertices[i].position;
            group->normal =
                tn_vec3_normalize(tn_vec3_cross(tn_vec3_sub(s->vertices[i + 1].position, origin),
                                                tn_vec3_sub(s->vertices[i + 2].position, origin)));
            group->low = group->high = tn_vec3_dot(group->normal, origin);
        }
    }
    for (uint32_t i = 0; i < s->vertex_count; i++) {
        smoothing_group *group = &groups[labels[i]];
        double distance = tn_vec3_dot(group->normal, s->vertices[i].position);
        group->low = fmin(group->low, distance);
        group->high = fmax(group->high, distance);
    }
}

// Reserves solids only for components that are split at some scale. Returns the total.
static uint32_t reserve_groups(const smoothing_group *groups, uint32_t group_count,
                               tn_component_split *splits, uint32_t split_count) {
    for (uint32_t i = 0; i < group_count; i++) {
        tn_component_split *split = &splits[groups[i].component];
        double thickness = groups[i].high - groups[i].low;
        split->min_thickness =
            split->group_count++ > 0 ? fmin(split->min_thickness, thickness) : thickness;
    }
    uint32_t total = 0;
    for (uint32_t i = 0; i < split_count; i++) {
        if (splits[i].group_count == 1 || splits[i].min_thickness == 0) {
            splits[i] = (tn_component_split){};
        }
        splits[i].first_group = total;
        total += splits[i].group_count;
    }
    return total;
}

void tn_split_smd_by_normals(tn_arena *arena, tn_arena *scratch, const tn_smd *smd,
                             tn_model_file *file) {
    if (smd->vertices.count == 0) {
        return;
    }
    splitter s = make_splitter(scratch, smd);
    const uint32_t *welded = weld_by_normal(&s);
    uint32_t group_count;
    const uint32_t *labels = label_connected_sets(&s, welded, &group_count);
    smoothing_group *groups = TN_NEW(scratch, smoothing_group, group_count);
    measure_groups(&s, labels, groups);
    uint32_t split_count = file->components.count;
    tn_component_split *splits = TN_NEW(arena, tn_component_split, split_count);
    uint32_t solid_count = reserve_groups(groups, group_count, splits, split_count);
    for (uint32_t i = 0; i < s.vertex_count; i++) {
        smoothing_group *group = &groups[labels[i]];
        if (welded[i] == i && splits[group->component].group_count > 0) {
            TN_PUSH(scratch, group->points, s.vertices[i].position);
        }
    }
    tn_solid *solids = TN_NEW(arena, tn_solid, solid_count);
    uint32_t *filled_counts = TN_NEW(scratch, uint32_t, split_count);
    for (uint32_t i = 0; i < group_count; i++) {
        uint32_t component = groups[i].component;
        if (groups[i].points.count > 0) {
            solids[splits[component].first_group + filled_counts[component]++] =
                make_solid(arena, groups[i].points);
        }
    }
    file->smd.component_splits = splits;
    file->smd.smoothing_groups = (tn_solids){.data = solids, .count = solid_count};
}

tn_solids tn_select_smoothing_groups(tn_arena *arena, const tn_model_file *file, double scale) {
    if (file->smd.smoothing_groups.count == 0) {
        return file->components;
    }
    TN_ARRAY(tn_solid) solids = {};
    for (uint32_t i = 0; i < file->components.count; i++) {
        tn_component_split split = file->smd.component_splits[i];
        if (split.min_thickness * scale <= MAX_FLAT_THICKNESS) {
            TN_PUSH(arena, solids, file->components.data[i]);
            continue;
        }
        for (uint32_t j = 0; j < split.group_count; j++) {
            TN_PUSH(arena, solids, file->smd.smoothing_groups.data[split.first_group + j]);
        }
    }
    return (tn_solids){.data = solids.data, .count = solids.count};
}

// ---- By bones ----

// A triangle belongs to every bone that moves one of its vertices, so solids overlap at joints.
tn_solids tn_split_smd_by_bones(tn_arena *arena, tn_arena *scratch, const tn_smd *smd) {
    TN_ASSERT(!smd->weight_error);
    splitter s = make_splitter(scratch, smd);
    uint32_t bone_count = smd->bones.count;
    typedef TN_ARRAY(uint32_t) index_list;
    index_list *triangles = TN_NEW(scratch, index_list, bone_count); // as their first vertices
    for (uint32_t i = 0; i < s.vertex_count; i++) {
        for (uint32_t j = 0; j < s.vertices[i].bone_count; j++) {
            index_list *list = &triangles[s.vertices[i].bones[j]];
            if (list->count == 0 || list->data[list->count - 1] != i - (i % 3)) {
                TN_PUSH(scratch, *list, i - (i % 3));
            }
        }
    }
    tn_solid *solids = TN_NEW(arena, tn_solid, bone_count);
    uint32_t solid_count = 0;
    // For each position, 1 + the index of the last bone that it was added to.
    uint32_t *stamps = TN_NEW(scratch, uint32_t, s.vertex_count);
    point_list points = {};
    for (uint32_t bone = 0; bone < bone_count; bone++) {
        points.count = 0;
        for (uint32_t i = 0; i < 3 * triangles[bone].count; i++) {
            uint32_t vertex = s.first_at_position[triangles[bone].data[i / 3] + (i % 3)];
            if (stamps[vertex] != bone + 1) {
                stamps[vertex] = bone + 1;
                TN_PUSH(scratch, points, s.vertices[vertex].position);
            }
        }
        if (points.count >= 3) {
            solids[solid_count++] = make_solid(arena, points);
        }
    }
    return (tn_solids){.data = solids, .count = solid_count};
}
