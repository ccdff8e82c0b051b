// Nearly every piece has an uncovered vertex, and it is usually the first one tested.
//
// Otherwise the piece is subdivided recursively. A region is uncovered if no other piece contains
// its center. If one does, the region is clipped by that cover's planes, and each fragment outside
// the cover is tested in the same way. This uses each cover's inner hull and the piece's outer
// hull.
#include "pieces.h"

#include <float.h>

#include "containment.h"
#include "cooked.h"
#include "scratch.h"

enum {
    CULL_WORK = 400000, // plane, edge and box tests for one piece
    CULL_DEPTH = 48     // the recursion limit, which bounds stack use
};

typedef struct cull_probe {
    tn_vec3 position;
    tn_grid_cell cell;
} cull_probe;

typedef struct culler {
    const tn_placed *pieces;
    tn_grid grid;
    cull_probe *extremes; // for each piece, the vertex that is most likely to be uncovered
    tn_region_store *store;
    double margin;
    int32_t work;
} culler;

static size_t lay_out_culler(culler *c, void *buffer, uint32_t count) {
    tn_scratch scratch = {buffer, 0};
    c->grid.batch_count = (count + TN_GRID_BATCH - 1) / TN_GRID_BATCH;
    TN_SCRATCH_ARRAY(&scratch, c->grid.batches, c->grid.batch_count);
    TN_SCRATCH_ARRAY(&scratch, c->extremes, count);
    TN_SCRATCH_ARRAY(&scratch, c->store, 1);
    return scratch.used;
}

size_t tn_get_cull_scratch_size(uint32_t count) {
    culler c;
    return lay_out_culler(&c, NULL, count);
}

static inline double compute_l1_norm(tn_vec3 v) {
    return fabs(v.x) + fabs(v.y) + fabs(v.z);
}

// Well below the piece's thickness, or a thin piece on another's surface would count as inside.
static double compute_piece_margin(const tn_placed *piece) {
    double length = compute_l1_norm(tn_get_bounds_size(&piece->hull->bounds));
    double thin = 0.01 * piece->hull->volume / (length * length);
    double rounding = 8 * DBL_EPSILON * compute_l1_norm(piece->bounds.low);
    return (thin < 3e-7 * length ? thin : 3e-7 * length) + rounding;
}

static inline cull_probe make_cull_probe(const culler *c, tn_vec3 point) {
    return (cull_probe){point, tn_grid_find_cell(&c->grid, point)};
}

static inline uint32_t find_lowest_bit(uint64_t bits) {
#if defined(__GNUC__)
    return (uint32_t)__builtin_ctzll(bits);
#else
    uint32_t bit = 0;
    while (!(bits >> bit & 1)) {
        bit++;
    }
    return bit;
#endif
}

typedef enum cull_choice {
    CULL_FIRST_COVER,  // by its outer hull, which is enough to prove that a piece is kept
    CULL_DEEPEST_COVER // by its inner hull
} cull_choice;

// An active piece that contains the probe, or NULL.
static TN_ALWAYS_INLINE const tn_placed *find_cover(culler *c, const cull_probe *probe,
                                                    cull_choice choice) {
    const tn_placed *cover = NULL;
    double height = c->margin;
    c->work -= (int32_t)c->grid.batch_count;
    for (size_t batch = 0; batch < c->grid.batch_count; batch++) {
        uint64_t nearby = tn_grid_get_candidates(&c->grid.batches[batch], probe->cell);
        for (; nearby != 0; nearby &= nearby - 1) {
            const tn_placed *piece = &c->pieces[TN_GRID_BATCH * batch + find_lowest_bit(nearby)];
            tn_vec3 local = tn_placed_localize(piece, probe->position);
            const tn_cooked *hull =
                choice == CULL_FIRST_COVER ? piece->hull : tn_get_inner_hull(piece);
            c->work--;
            if (!tn_bounds_contain(hull, local, height)) {
                continue;
            }
            c->work -= hull->face_count;
            if (tn_planes_contain(hull, local, height)) {
                if (choice == CULL_FIRST_COVER) {
                    return piece;
                }
                uint32_t face;
                height = tn_find_max_height(hull, local, &face);
                cover = piece;
            }
        }
    }
    return cover;
}

static const tn_placed *find_first_cover(culler *c, tn_vec3 point) {
    cull_probe probe = make_cull_probe(c, point);
    return c->work > 0 ? find_cover(c, &probe, CULL_FIRST_COVER) : NULL;
}

// Finds a plane of `cover` that `region` crosses. It is offset by more than the margin, so that
// this cover is not found again beyond it, but by less than the region protrudes.
static bool find_cut(culler *c, const tn_region *region, const tn_placed *cover, tn_plane *cut) {
    for (uint32_t i = 0; i < region->corner_count; i++) {
        tn_vec3 corner = tn_placed_localize(cover, region->corners[i]);
        uint32_t face;
        c->work -= cover->hull->face_count;
        if (tn_find_max_height(cover->hull, corner, &face) > 2 * c->margin) {
            *cut = tn_get_placed_plane(cover, face);
            cut->offset += 1.5 * c->margin;
            return true;
        }
    }
    return false;
}

// Overwrites `region`.
static bool is_region_covered(culler *c, tn_region *region, int depth) {
    // The deepest cover tends to leave the smallest fragments.
    cull_probe center = make_cull_probe(c, tn_compute_region_center(region));
    const tn_placed *cover = find_cover(c, &center, CULL_DEEPEST_COVER);
    if (!cover || depth == CULL_DEPTH) {
        return false;
    }
    tn_placed inner = tn_make_inner_piece(cover);
    tn_plane cut;
    while (find_cut(c, region, &inner, &cut)) {
        tn_plane reversed = {tn_vec3_negate(cut.normal), -cut.offset};
        tn_region beyond;
        c->work -= 2 * (int32_t)region->edge_count;
        if (c->work <= 0 || !tn_region_clip(region, reversed, &beyond) ||
            !is_region_covered(c, &beyond, depth + 1) || !tn_region_clip_in_place(region, cut)) {
            return false;
        }
    }
    return true;
}

static TN_ALWAYS_INLINE tn_vec3 find_vertex_facing_away(const tn_placed *piece,
                                                        const tn_bounds *from) {
    tn_vec3 away = tn_vec3_sub(tn_vec3_add(piece->bounds.low, piece->bounds.high),
                               tn_vec3_add(from->low, from->high));
    tn_vec3 local = tn_mat3_apply_transposed(&piece->rotation, away);
    int octant = (local.x > 0) + 2 * (local.y > 0) + 4 * (local.z > 0);
    return tn_get_placed_vertex(piece, piece->hull->outermost[octant]);
}

// Tests each reduced piece whose bounds may contain `extreme`.
static bool is_inside_true_solid(const culler *c, const tn_placed *piece,
                                 const cull_probe *extreme) {
    for (size_t batch = 0; batch < c->grid.batch_count; batch++) {
        uint64_t nearby = tn_grid_get_candidates(&c->grid.batches[batch], extreme->cell);
        for (; nearby != 0; nearby &= nearby - 1) {
            const tn_placed *cover = &c->pieces[TN_GRID_BATCH * batch + find_lowest_bit(nearby)];
            if (tn_is_reduced(cover) && tn_true_solid_contains(cover, piece, c->margin)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_piece_covered(culler *c, const tn_placed *piece, const cull_probe *extreme,
                             const tn_placed *extreme_cover) {
    c->margin = compute_piece_margin(piece);
    const tn_placed *cover =
        find_first_cover(c, find_vertex_facing_away(piece, &extreme_cover->bounds));
    bool has_one_cover = true;
    for (uint32_t i = 0; cover && i < piece->hull->vertex_count; i++) {
        tn_vec3 vertex = tn_get_placed_vertex(piece, i);
        if (!tn_placed_contains(cover, vertex, c->margin)) {
            has_one_cover = false;
            cover = find_first_cover(c, vertex);
        }
    }
    if (!cover) {
        // The hull of a reduced piece may protrude where its true solid does not.
        return tn_is_reduced(piece) && tn_is_reduced(extreme_cover) &&
               tn_true_solid_contains(extreme_cover, piece, c->margin);
    }
    if ((has_one_cover && !tn_is_reduced(cover)) || is_inside_true_solid(c, piece, extreme)) {
        return true;
    }
    tn_region region = tn_make_region(piece, c->store);
    return is_region_covered(c, &region, 0);
}

uint32_t tn_cull_pieces(const tn_placed *pieces, uint32_t count, void *scratch, bool *is_kept) {
    if (count == 0) {
        return 0;
    }
    culler c = {.pieces = pieces};
    lay_out_culler(&c, scratch, count);
    tn_bounds all = pieces[0].bounds;
    for (uint32_t i = 1; i < count; i++) {
        all = tn_bounds_join(&all, &pieces[i].bounds);
    }
    // An upper bound on the margin of any piece.
    double widest_margin = 4e-7 * compute_l1_norm(tn_get_bounds_size(&all)) +
                           8 * DBL_EPSILON * compute_l1_norm(all.low);
    tn_grid_fill(&c.grid, pieces, count, &all, widest_margin);
    // Two short loops pipeline better than one long one.
    for (uint32_t i = 0; i < count; i++) {
        c.extremes[i].position = find_vertex_facing_away(&pieces[i], &all);
    }
    for (uint32_t i = 0; i < count; i++) {
        c.extremes[i].cell = tn_grid_find_cell(&c.grid, c.extremes[i].position);
    }
    uint32_t kept_count = 0;
    for (uint32_t i = count; i-- > 0;) {
        tn_grid_toggle(&c.grid, i);
        c.margin = widest_margin;
        c.work = CULL_WORK;
        const tn_placed *extreme_cover = find_cover(&c, &c.extremes[i], CULL_FIRST_COVER);
        is_kept[i] =
            !extreme_cover || !is_piece_covered(&c, &pieces[i], &c.extremes[i], extreme_cover);
        if (is_kept[i]) {
            tn_grid_toggle(&c.grid, i);
            kept_count++;
        }
    }
    return kept_count;
}
