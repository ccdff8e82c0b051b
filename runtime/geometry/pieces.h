// Finds the pieces that are entirely covered by other pieces.
#ifndef TN_GEOMETRY_PIECES_H
#define TN_GEOMETRY_PIECES_H

#include "cooked.h"

size_t tn_get_cull_scratch_size(uint32_t count);

// Sets `is_kept[i]` for each piece, and returns the number kept.
//
// A piece is culled if its true solid is inside the union of the true solids of the remaining
// pieces. Gaps of about 1e-6 of its size count as closed. Pieces are tested from last to first, so
// of two equal pieces the first is kept. The test is conservative: a piece is kept if only the
// space between an inner hull and its true solid covers it, or if the work limit is reached.
uint32_t tn_cull_pieces(const tn_placed *pieces, uint32_t count, void *scratch, bool *is_kept);

// ---- Merges convex pieces until their number is within a limit ----

typedef struct tn_budget {
    uint32_t max_pieces;   // at least 1
    uint32_t max_vertices; // for each merged hull
} tn_budget;

// Groups are numbered in the order of their first pieces.
typedef struct tn_grouping {
    uint32_t count;
    // For each group. An unmerged piece is a copy of the original. A merged group has a new hull
    // that encloses all its pieces, with the identity transform.
    const tn_placed *groups;
    const uint32_t *group_of; // for each piece
} tn_grouping;

size_t tn_get_budget_scratch_size(const tn_placed *pieces, uint32_t count, tn_budget budget);

// Greedily merges the pair whose joint hull adds the least volume. With more than 32 pieces,
// partners are chosen among the few with the closest bounding boxes. A `max_pieces` of 1 gives the
// convex hull of all.
//
// `grouping` and its hulls are stored in `scratch`. Fails only if a piece is placed out of range.
tn_hull_status tn_merge_to_budget(const tn_placed *pieces, uint32_t count, tn_budget budget,
                                  void *scratch, tn_grouping *grouping);

// ---- Query ----
// Queries on the union of placed hulls. Each returns a piece's index, the lowest in a tie. A query
// that is not finite finds nothing.

typedef struct tn_ray_hit {
    uint32_t piece;
    double fraction; // of the way from `from` to `to`
    tn_vec3 point;
    tn_vec3 normal; // of the face that was hit; zero if the ray starts inside, at fraction 0
} tn_ray_hit;

// The first intersection of the segment with a piece. False, with `hit` unchanged, if there is
// none.
bool tn_cast_ray(const tn_placed *pieces, uint32_t count, tn_vec3 from, tn_vec3 to,
                 tn_ray_hit *hit);

typedef struct tn_closest {
    uint32_t piece;
    double distance;
    tn_vec3 point;
} tn_closest;

// A point that is inside is its own closest point, at distance 0. False if there are no pieces.
bool tn_find_closest(const tn_placed *pieces, uint32_t count, tn_vec3 point, tn_closest *closest);

// Whether a piece contains `point`, with a tolerance of 1e-9 of its size.
bool tn_find_containing(const tn_placed *pieces, uint32_t count, tn_vec3 point, uint32_t *piece);

#endif
