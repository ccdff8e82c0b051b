// Assigns the flat parts of a build to flat points, greedily or by variant number.
#include "space.h"

#include "../base/memory.h"

// In this file, an option is identified by its index in the build.
typedef struct flat_part {
    uint8_t index;
    uint8_t height;       // levels of parts beneath it that are not flat
    uint32_t point_count; // flat points of its object, on it and on its non-flat descendants
    uint64_t hash;        // equal for interchangeable parts
} flat_part;

typedef struct arrangement {
    const tn_space *space;
    const uint32_t *build;
    uint32_t count;
    tn_placement *placements;
    uint8_t parents[TENON_MAX_PARTS];
    bool is_placed[TENON_MAX_PARTS];
    flat_part flat_parts[TENON_MAX_PARTS];
    uint32_t flat_part_count;
    uint32_t placed_flat_count;
    uint32_t remaining_digits; // of the variant
    uint32_t variant_count;    // the product of the radixes so far
} arrangement;

static const tn_option *get_build_option(const arrangement *job, uint32_t index) {
    return &job->space->options.data[job->build[index]];
}

// Breadth-first placement in this order leaves the most points at each depth.
static bool is_placed_earlier(const flat_part *a, const flat_part *b) {
    return a->point_count != b->point_count ? a->point_count > b->point_count
           : a->height != b->height         ? a->height > b->height
           : a->hash != b->hash             ? a->hash < b->hash
                                            : a->index < b->index;
}

TN_DEFINE_SORT(sort_flat_parts, flat_part, is_placed_earlier)

static flat_part measure_flat_part(const arrangement *job, uint32_t index) {
    const tn_option *top = get_build_option(job, index);
    flat_part part = {(uint8_t)index, 0, 0, 1};
    for (uint32_t i = index; i < job->count && job->build[i] < top->end; i++) {
        const tn_option *option = get_build_option(job, i);
        tn_range points = tn_find_flat_points(job->space, job->build[i]);
        uint8_t height = (uint8_t)(option->depth - top->depth);
        // A part that hosts flat points is identified by its index, as its contents are.
        bool hosts_flat_points = option->host != top->host && points.first < points.end;
        part.hash = tn_mix_hash(part.hash, hosts_flat_points ? job->build[i] + ((uint64_t)1 << 32)
                                                             : job->build[i] - job->build[index]);
        part.hash = tn_mix_hash(part.hash, option->item);
        part.height = height > part.height ? height : part.height;
        part.point_count += option->host == top->host ? points.end - points.first : 0;
    }
    return part;
}

static void list_flat_parts(arrangement *job) {
    uint8_t latest_at_depth[TENON_MAX_DEPTH + 1] = {0};
    for (uint32_t i = 1; i < job->count; i++) {
        const tn_option *option = get_build_option(job, i);
        job->parents[i] = latest_at_depth[option->depth - 1];
        latest_at_depth[option->depth] = (uint8_t)i;
        if (option->point_class != TN_NO_POINT_CLASS) {
            job->flat_parts[job->flat_part_count++] = measure_flat_part(job, i);
        }
    }
    sort_flat_parts(job->flat_parts, job->flat_part_count);
}

// Places option `index` and its non-flat descendants. False if one exceeds the depth limit.
static bool place_subtree(arrangement *job, uint32_t index) {
    uint32_t end = get_build_option(job, index)->end;
    for (uint32_t i = index; i < job->count && job->build[i] < end; i++) {
        if (i == index || (get_build_option(job, i)->point_class == TN_NO_POINT_CLASS &&
                           job->is_placed[job->parents[i]])) {
            job->is_placed[i] = true;
            job->placements[i].depth = i == 0 ? 0 : job->placements[job->parents[i]].depth + 1;
            if (job->placements[i].depth > TENON_MAX_DEPTH) {
                return false;
            }
        }
    }
    return true;
}

// Counts the distinct unplaced parts that suit `point`, and sets `*selected` to the index in the
// build of the one at `rank` among them, if there is one.
static uint32_t count_suitable_parts(const arrangement *job, tn_flat_point point, uint32_t rank,
                                     uint32_t *selected) {
    const flat_part *previous = NULL;
    uint32_t suitable_count = 0;
    for (uint32_t i = 0; i < job->flat_part_count; i++) {
        const flat_part *part = &job->flat_parts[i];
        const tn_option *option = get_build_option(job, part->index);
        if (!job->is_placed[part->index] && option->point_class == point.point_class &&
            option->host == job->space->options.data[point.owner].host &&
            (!previous || previous->hash != part->hash)) {
            previous = part;
            *selected = suitable_count++ == rank ? part->index : *selected;
        }
    }
    return suitable_count;
}

// Puts the part that the variant selects in `point`, or none. False if that passes the depth limit,
// or if the point is required and no part suits it.
static bool fill_flat_point(arrangement *job, uint32_t owner, tn_flat_point point) {
    const tn_joint_rule *rule =
        tn_get_point_rule(job->space->domain->db, get_build_option(job, owner)->item, point.point);
    bool is_optional = !(rule->flags & TN_JOINT_REQUIRED);
    uint32_t index = TENON_NONE;
    uint32_t suitable_count = job->placed_flat_count < job->flat_part_count
                                  ? count_suitable_parts(job, point, 0, &index)
                                  : 0;
    if (suitable_count == 0) {
        return is_optional;
    }
    // The variant is a mixed-radix number, with a digit for each flat point.
    uint32_t radix = suitable_count + is_optional;
    uint32_t rank = job->remaining_digits % radix;
    uint64_t variant_count = (uint64_t)job->variant_count * radix;
    job->remaining_digits /= radix;
    job->variant_count = variant_count < UINT32_MAX ? (uint32_t)variant_count : UINT32_MAX;
    if (rank == suitable_count) {
        return true;
    }
    if (rank > 0) {
        count_suitable_parts(job, point, rank, &index);
    }
    job->placed_flat_count++;
    job->parents[index] = (uint8_t)owner;
    job->placements[index].point = point.point;
    job->placements[index].group = point.group;
    job->placements[index].point_flags = (uint8_t)rule->flags;
    return place_subtree(job, index);
}

static bool place_all_parts(arrangement *job) {
    bool is_valid = place_subtree(job, 0);
    for (uint32_t depth = 0; depth <= TENON_MAX_DEPTH; depth++) {
        for (uint32_t owner = 0; owner < job->count; owner++) {
            if (!job->is_placed[owner] || job->placements[owner].depth != depth) {
                continue;
            }
            tn_range points = tn_find_flat_points(job->space, job->build[owner]);
            for (uint32_t i = points.first; is_valid && i < points.end; i++) {
                is_valid = fill_flat_point(job, owner, job->space->flat_points.data[i]);
            }
        }
    }
    for (uint32_t i = 0; i < job->count; i++) {
        is_valid &= job->is_placed[i];
    }
    return is_valid;
}

// Numbers the parts in tree order from `part` on, and returns the next number. Recurses once for
// each level of an assembly.
static uint32_t number_subtree(arrangement *job, uint32_t index, uint32_t part) {
    job->placements[index].part = (uint8_t)part++;
    for (uint32_t min_point = 0;;) {
        uint32_t child = 0;
        for (uint32_t i = 1; i < job->count; i++) {
            if (job->parents[i] == index && job->placements[i].point >= min_point &&
                (child == 0 || job->placements[i].point < job->placements[child].point)) {
                child = i;
            }
        }
        if (child == 0) {
            return part;
        }
        min_point = job->placements[child].point + 1u;
        part = number_subtree(job, child, part);
    }
}

// Counts those of `point_class`, or all for TN_NO_POINT_CLASS.
static uint32_t count_flat_points(const arrangement *job, uint32_t point_class) {
    uint32_t point_count = 0;
    for (uint32_t i = 0; i < job->count; i++) {
        tn_range points = tn_find_flat_points(job->space, job->build[i]);
        for (uint32_t at = points.first; at < points.end; at++) {
            point_count += point_class == TN_NO_POINT_CLASS ||
                           job->space->flat_points.data[at].point_class == point_class;
        }
    }
    return point_count;
}

// Whether the flat parts can only form one path, with any part that has no flat point at its end.
static bool is_single_path(const arrangement *job) {
    uint32_t outer_point_count = count_flat_points(job, TN_NO_POINT_CLASS);
    for (uint32_t i = 0; i < job->flat_part_count; i++) {
        outer_point_count -= job->flat_parts[i].point_count;
    }
    return outer_point_count == 1 && job->flat_parts[0].point_count <= 1;
}

// With one class of point, the greedy order is optimal for parts of height 0. In a single path only
// the last part can be of another height.
static bool is_greedy_placement_exact(const arrangement *job) {
    bool is_path = is_single_path(job);
    uint32_t point_class = get_build_option(job, job->flat_parts[0].index)->point_class;
    for (uint32_t i = 0; i < job->flat_part_count; i++) {
        flat_part part = job->flat_parts[i];
        const tn_option *option = get_build_option(job, part.index);
        if (option->point_class != point_class ||
            (part.height > 0 && !(is_path && part.point_count == 0))) {
            return false;
        }
    }
    return count_flat_points(job, point_class) == count_flat_points(job, TN_NO_POINT_CLASS);
}

static TN_NOINLINE tenon_status arrange_flat_build(const tn_space *space, tn_build build,
                                                   tn_placement *placements,
                                                   uint32_t *variant_count) {
    arrangement job = {.space = space,
                       .build = build.options,
                       .count = build.count,
                       .placements = placements,
                       .remaining_digits = build.variant,
                       .variant_count = 1};
    list_flat_parts(&job);
    bool is_placed = place_all_parts(&job);
    if (variant_count && job.variant_count > *variant_count) {
        *variant_count = job.variant_count;
    }
    if (!is_placed) {
        return build.variant == 0 && is_greedy_placement_exact(&job) ? TENON_POINT_TAKEN
                                                                     : TENON_PAST_LIMIT;
    }
    number_subtree(&job, 0, 0);
    return TENON_OK;
}

tenon_status tn_arrange_build(const tn_space *space, tn_build build, tn_placement *placements,
                              uint32_t *variant_count) {
    TN_ASSERT(build.count <= TENON_MAX_PARTS);
    for (uint32_t i = 0; i < build.count; i++) {
        const tn_option *option = &space->options.data[build.options[i]];
        const tn_socket *socket = &space->sockets.data[option->socket];
        placements[i] =
            (tn_placement){(uint8_t)i, socket->point, socket->group, socket->flags, option->depth};
    }
    return tn_is_flat_space(space) ? arrange_flat_build(space, build, placements, variant_count)
                                   : TENON_OK;
}
