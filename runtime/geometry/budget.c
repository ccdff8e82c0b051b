#include "pieces.h"

#include "../base/portable_math.h"
#include "cooked.h"
#include "mass.h"
#include "reduce.h"
#include "scratch.h"
#include "simplify.h"

enum {
    BUDGET_ALL_PAIRS = 32,
    BUDGET_CANDIDATES = 5,
    BUDGET_POINTS = 1024, // the capacity of `points`: several of the largest hulls
    BUDGET_PADDING = 4
};

static const tn_mat3 budget_identity = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

// A group is identified by the index of its first piece.
typedef struct budget_group {
    void *block;      // for its hull, once it has several pieces
    uint32_t version; // incremented by each merge, to invalidate other groups' `partner_version`
    uint32_t partner;
    uint32_t partner_version;
    double cost; // of merging with the partner; once stale, a lower bound for the next partner
} budget_group;

typedef struct budget_merger {
    uint32_t count;
    uint32_t max_vertices;
    tn_placed *shapes;
    budget_group *groups;
    uint32_t *group_of;
    tn_vec3 *points;
    uint32_t point_count;
    void *hull_scratch;
    void *simplify_scratch;
    tn_scratch blocks;
    tn_hull_status status; // the first failure
} budget_merger;

static size_t lay_out_merger(budget_merger *merger, void *buffer, const tn_placed *pieces) {
    uint32_t points = BUDGET_PADDING;
    for (uint32_t i = 0; i < merger->count && points < BUDGET_POINTS; i++) {
        // A merged hull can reach the cap even if its pieces have fewer vertices, by becoming a
        // slab.
        uint32_t vertex_count = pieces[i].hull->vertex_count;
        points += vertex_count > merger->max_vertices ? vertex_count : merger->max_vertices;
    }
    tn_scratch scratch = {buffer, 0};
    TN_SCRATCH_ARRAY(&scratch, merger->shapes, merger->count);
    TN_SCRATCH_ARRAY(&scratch, merger->groups, merger->count);
    TN_SCRATCH_ARRAY(&scratch, merger->group_of, merger->count);
    points += BUDGET_PADDING;
    TN_SCRATCH_ARRAY(&scratch, merger->points, points);
    merger->hull_scratch = tn_scratch_allocate(&scratch, tn_get_hull_scratch_size(points));
    merger->simplify_scratch =
        tn_scratch_allocate(&scratch, tn_get_reduce_scratch_size(2 * points, TN_MAX_VERTEX_CAP));
    merger->blocks = scratch;
    // Only a merge of two single pieces allocates a block.
    return scratch.used + merger->count / 2 * tn_get_max_cooked_size(merger->max_vertices);
}

size_t tn_get_budget_scratch_size(const tn_placed *pieces, uint32_t count, tn_budget budget) {
    budget_merger merger = {.count = count, .max_vertices = budget.max_vertices};
    return lay_out_merger(&merger, NULL, pieces);
}

static void gather_vertices(budget_merger *merger, const tn_placed *piece) {
    for (uint32_t i = 0; i < piece->hull->vertex_count; i++) {
        merger->points[merger->point_count++] = tn_get_placed_vertex(piece, i);
    }
}

// The builder treats tiny, distant pieces as collinear. This adds a tetrahedron to give them a
// width.
static void pad_gathered(budget_merger *merger) {
    tn_vec3 first = merger->points[0];
    double pad = 1e-13 * tn_vec3_length(first) + 2 * TN_HULL_MIN_SIZE;
    for (uint32_t i = 1; i < merger->point_count; i++) {
        pad = tn_max(pad, 1e-5 * tn_vec3_length(tn_vec3_sub(merger->points[i], first)));
    }
    for (int i = 0; i < BUDGET_PADDING; i++) {
        tn_vec3 corner = {i & 1 ? pad : -pad, i & 2 ? pad : -pad, i % 3 == 0 ? pad : -pad};
        merger->points[merger->point_count++] = tn_vec3_add(first, corner);
    }
}

// Builds a hull from `points`, and empties it. `solid_bounds` is NULL if it only estimates a cost.
static bool build_gathered_hull(budget_merger *merger, uint32_t max_vertices,
                                const tn_oriented_bounds *solid_bounds, tn_hull *hull) {
    tn_hull_status status =
        tn_hull_build(merger->points, merger->point_count, merger->hull_scratch, hull);
    if (status == TN_HULL_COLLINEAR) {
        pad_gathered(merger);
        status = tn_hull_build(merger->points, merger->point_count, merger->hull_scratch, hull);
    }
    merger->point_count = 0;
    if (status != TN_HULL_OK) {
        merger->status = merger->status == TN_HULL_OK ? status : merger->status;
        return false;
    }
    if (solid_bounds) {
        tn_hull_reduce(hull, max_vertices, solid_bounds, merger->simplify_scratch, hull);
    } else {
        tn_hull_simplify(hull, max_vertices, merger->simplify_scratch, hull);
    }
    return true;
}

// Replaces the hull of `group` with that of `points`.
static void rebuild_group_hull(budget_merger *merger, uint32_t group,
                               const tn_oriented_bounds *solid_bounds) {
    tn_hull hull;
    if (build_gathered_hull(merger, merger->max_vertices, solid_bounds, &hull)) {
        tn_place_hull(tn_hull_cook(&hull, merger->groups[group].block), &budget_identity,
                      (tn_vec3){0, 0, 0}, &merger->shapes[group]);
    }
}

static void consider_partner(budget_merger *merger, uint32_t index, uint32_t other) {
    gather_vertices(merger, &merger->shapes[index]);
    gather_vertices(merger, &merger->shapes[other]);
    tn_hull joint;
    if (!build_gathered_hull(merger, UINT32_MAX, NULL, &joint)) {
        return;
    }
    double separate_volume =
        merger->shapes[index].hull->volume + merger->shapes[other].hull->volume;
    double cost = tn_compute_hull_volume(&joint) - separate_volume;
    budget_group *group = &merger->groups[index];
    if (cost < group->cost || group->partner == index) {
        group->cost = cost;
        group->partner = other;
        group->partner_version = merger->groups[other].version;
    }
}

static double compute_bounds_volume(const tn_bounds *bounds) {
    tn_vec3 size = tn_get_bounds_size(bounds);
    return size.x * size.y * size.z;
}

// Lists the groups that add the least volume to the bounding box of group `index`.
static uint32_t list_candidates(const budget_merger *merger, uint32_t index, uint32_t *candidates) {
    double added[BUDGET_CANDIDATES + 1];
    uint32_t count = 0;
    for (uint32_t other = 0; other < merger->count; other++) {
        if (other == index || merger->group_of[other] != other) {
            continue;
        }
        tn_bounds joint =
            tn_bounds_join(&merger->shapes[index].bounds, &merger->shapes[other].bounds);
        double volume =
            compute_bounds_volume(&joint) - compute_bounds_volume(&merger->shapes[other].bounds);
        uint32_t position = count;
        for (; position > 0 && volume < added[position - 1]; position--) {
            added[position] = added[position - 1];
            candidates[position] = candidates[position - 1];
        }
        added[position] = volume;
        candidates[position] = other;
        count += count < BUDGET_CANDIDATES;
    }
    return count;
}

// Each pair needs to be considered only once, so the initial pass skips the groups before `first`.
static void find_partner(budget_merger *merger, uint32_t index, uint32_t first) {
    merger->groups[index].cost = HUGE_VAL;
    merger->groups[index].partner = index;
    if (merger->count > BUDGET_ALL_PAIRS) {
        uint32_t candidates[BUDGET_CANDIDATES + 1];
        uint32_t count = list_candidates(merger, index, candidates);
        for (uint32_t i = 0; i < count; i++) {
            consider_partner(merger, index, candidates[i]);
        }
        return;
    }
    for (uint32_t other = first; other < merger->count; other++) {
        if (other != index && merger->group_of[other] == other) {
            consider_partner(merger, index, other);
        }
    }
}

static void join_groups(budget_merger *merger, uint32_t kept, uint32_t absorbed) {
    budget_group *group = &merger->groups[kept];
    group->block = group->block ? group->block : merger->groups[absorbed].block;
    if (!group->block) {
        group->block =
            tn_scratch_allocate(&merger->blocks, tn_get_max_cooked_size(merger->max_vertices));
    }
    group->version++;
    merger->groups[absorbed].version++;
    for (uint32_t i = absorbed; i < merger->count; i++) {
        merger->group_of[i] = merger->group_of[i] == absorbed ? kept : merger->group_of[i];
    }
}

static uint32_t find_cheapest_group(const budget_merger *merger) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < merger->count; i++) {
        if (merger->group_of[i] == i && merger->groups[i].cost < merger->groups[best].cost) {
            best = i;
        }
    }
    return best;
}

// Stale partners are updated lazily, when their group becomes the cheapest.
static void merge_cheapest_pairs(budget_merger *merger, uint32_t max_pieces) {
    for (uint32_t i = 0; i < merger->count; i++) {
        find_partner(merger, i, i + 1);
    }
    for (uint32_t group_count = merger->count;
         group_count > max_pieces && merger->status == TN_HULL_OK;) {
        uint32_t index = find_cheapest_group(merger);
        uint32_t partner = merger->groups[index].partner;
        if (partner != index &&
            merger->groups[index].partner_version == merger->groups[partner].version) {
            gather_vertices(merger, &merger->shapes[index]);
            gather_vertices(merger, &merger->shapes[partner]);
            uint32_t kept = index < partner ? index : partner;
            join_groups(merger, kept, index + partner - kept);
            rebuild_group_hull(merger, kept, NULL);
            index = kept;
            group_count--;
        }
        find_partner(merger, index, 0);
    }
}

// Uses the inner hulls, so that the overshoot of a joined hull does not add to that of its pieces.
static tn_oriented_bounds get_solid_bounds(const budget_merger *merger, const tn_placed *pieces,
                                           uint32_t group) {
    tn_oriented_bounds result = {.rotation = budget_identity};
    for (uint32_t i = group; i < merger->count; i++) {
        if (merger->group_of[i] == group) {
            tn_placed inner = tn_make_inner_piece(&pieces[i]);
            tn_bounds bounds = tn_compute_placed_bounds(&inner, 1);
            result.bounds = i == group ? bounds : tn_bounds_join(&result.bounds, &bounds);
        }
    }
    return result;
}

// A hull that was simplified after every merge is loose, so the final one is built from the
// original pieces.
static void build_final_group_hull(budget_merger *merger, const tn_placed *pieces, uint32_t group) {
    tn_oriented_bounds solid_bounds = get_solid_bounds(merger, pieces, group);
    for (uint32_t i = group; i < merger->count; i++) {
        if (merger->group_of[i] != group) {
            continue;
        }
        tn_hull partial;
        if (merger->point_count + pieces[i].hull->vertex_count > BUDGET_POINTS &&
            build_gathered_hull(merger, TN_MAX_VERTEX_CAP, &solid_bounds, &partial)) {
            for (; merger->point_count < partial.vertex_count; merger->point_count++) {
                merger->points[merger->point_count] = partial.vertices[merger->point_count];
            }
        }
        gather_vertices(merger, &pieces[i]);
    }
    rebuild_group_hull(merger, group, &solid_bounds);
}

tn_hull_status tn_merge_to_budget(const tn_placed *pieces, uint32_t count, tn_budget budget,
                                  void *scratch, tn_grouping *grouping) {
    budget_merger merger = {.count = count, .max_vertices = budget.max_vertices};
    lay_out_merger(&merger, scratch, pieces);
    for (uint32_t i = 0; i < count; i++) {
        merger.shapes[i] = pieces[i];
        merger.groups[i] = (budget_group){0};
        merger.group_of[i] = i;
    }
    if (budget.max_pieces <= 1) {
        for (uint32_t i = 1; i < count; i++) {
            join_groups(&merger, 0, i);
        }
    } else if (count > budget.max_pieces) {
        merge_cheapest_pairs(&merger, budget.max_pieces);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (merger.group_of[i] == i && merger.groups[i].block) {
            build_final_group_hull(&merger, pieces, i);
        }
    }
    *grouping = (tn_grouping){0, merger.shapes, merger.group_of};
    for (uint32_t i = 0; i < count; i++) {
        if (merger.group_of[i] == i) {
            merger.shapes[grouping->count] = merger.shapes[i];
            merger.group_of[i] = grouping->count++;
        } else {
            merger.group_of[i] = merger.group_of[merger.group_of[i]];
        }
    }
    return merger.status;
}
