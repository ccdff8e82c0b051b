// The physical shape of one object: convex pieces for a physics engine, mass, and where each part
// is. All of it is in the host's space, which is right-handed and in the pack's own units.
//
// A position is three numbers: x, y and z.
//
// A shape keeps nothing of the outcome that it was merged from. Once it has grown to fit its work
// it allocates nothing, and any number of threads may make the calls that take it as const.
#ifndef TENON_SHAPE_H
#define TENON_SHAPE_H

#include "base.h"
#include "database.h"
#include "outcome.h"

// In one object, not counting those that are replaced or whose `if` is false.
#define TENON_MAX_PIECES 1024

typedef struct tenon_shape tenon_shape;

// Creates `*shape` with no pieces and no parts.
TENON_API tenon_status tenon_shape_create(const tenon_db *db, const tenon_allocator *allocator,
                                          tenon_shape **shape);
TENON_API void tenon_shape_destroy(tenon_shape *shape);

// Replaces the contents of `shape` by the object of `outcome` that contains `part`. Returns
// TENON_PAST_LIMIT for more than TENON_MAX_PIECES. If this or the next call fails, `shape` is
// unchanged.
TENON_API tenon_status tenon_shape_merge(tenon_shape *shape, tenon_outcome *outcome, uint32_t part,
                                         tenon_error *error);

// Joins pieces until at most `max_pieces` remain, which enclose the originals: 1 gives the outer
// hull, and 0 removes the budget. Each call starts from the merged pieces. It builds hulls, so it
// costs far more than merging. Mass and queries are not affected.
TENON_API tenon_status tenon_shape_limit(tenon_shape *shape, uint32_t max_pieces,
                                         tenon_error *error);

// ---- The whole ----

typedef struct tenon_shape_info {
    uint32_t size;
    uint32_t host; // a part; TENON_NONE before the first merge
    uint32_t piece_count;
    uint32_t dropped_count;
    uint32_t hidden_count;
    double mass;
    double center[3];
    double inertia[9]; // the tensor about the center, along the host's axes
} tenon_shape_info;

TENON_API tenon_status tenon_shape_get(const tenon_shape *shape, tenon_shape_info *info);

// Sets `low` and `high` to the bounding box of the pieces; zeros if there are none.
TENON_API void tenon_shape_bounds(const tenon_shape *shape, double *low, double *high);

// Returns a hash of the pieces, their poses and the mass. It is the same on every platform, and
// covers no ids or names, so two databases agree on it where they agree on the object.
TENON_API uint64_t tenon_shape_fingerprint(const tenon_shape *shape);

// ---- Parts, for the renderer ----

// Rotates, then moves.
typedef struct tenon_pose {
    double position[3];
    double rotation[4]; // a quaternion: x, y, z, w
} tenon_pose;

typedef struct tenon_placement {
    uint32_t size;
    tenon_pose pose;
    const char *model; // or ""; valid as long as the database
} tenon_placement;

// These give the pose of `part`, or of its `point`. A `part` of another object is TENON_BAD_ID.
TENON_API tenon_status tenon_shape_part(const tenon_shape *shape, uint32_t part,
                                        tenon_placement *placement);
TENON_API tenon_status tenon_shape_point(const tenon_shape *shape, uint32_t part, uint32_t point,
                                         tenon_pose *pose);

// Sets `*part` and `*point` to the hidden point at `index`: one that holds a part whose mount
// `replaces`. The renderer should hide its mesh.
TENON_API tenon_status tenon_shape_hidden(const tenon_shape *shape, uint32_t index, uint32_t *part,
                                          uint32_t *point);

// ---- Pieces, for the physics engine ----
//
// The shape's own are numbered from 0, in tree order. After them come the `dropped_count` that are
// not in it, for tools to show.

typedef enum tenon_piece_fate {
    TENON_PIECE_STANDS = 0,
    TENON_PIECE_JOINED = 1,   // made from several by the budget
    TENON_PIECE_OFF = 2,      // dropped: its `if` is false
    TENON_PIECE_REPLACED = 3, // dropped: its `point` is hidden
    TENON_PIECE_COVERED = 4   // dropped: it lies inside the others, but its mass counts
} tenon_piece_fate;

typedef struct tenon_piece_info {
    uint32_t size;
    tenon_piece_fate fate;
    uint32_t part;   // for a joined piece, that of the first in it
    uint32_t hull;   // its id in the database, or TENON_NONE for a joined piece
    tenon_pose pose; // of the hull
} tenon_piece_info;

TENON_API tenon_status tenon_shape_piece(const tenon_shape *shape, uint32_t piece,
                                         tenon_piece_info *info);

// A closed convex solid, in its own space. The vertices of face `f`, counter-clockwise from
// outside, are `corners[i]` for `i` from `face_starts[f]` up to `face_starts[f + 1]`.
typedef struct tenon_hull {
    uint32_t size;
    uint32_t vertex_count; // at most TENON_MAX_HULL_VERTICES
    uint32_t face_count;   // at most TENON_MAX_HULL_FACES
    double volume;
    const double *vertices; // x, y, z for each
    const double *planes;   // for each face, a unit normal and d: inside, dot(normal, p) <= d
    const uint16_t *face_starts;
    const uint8_t *corners;
} tenon_hull;

#define TENON_MAX_HULL_VERTICES 255
#define TENON_MAX_HULL_FACES 506

// These read the hulls of `db` by `id`, so that an engine can create one shape for all the pieces
// that share a hull. The pointers are valid as long as `db`.
TENON_API uint32_t tenon_hull_count(const tenon_db *db);
TENON_API tenon_status tenon_hull_get(const tenon_db *db, uint32_t id, tenon_hull *hull);

// Fills `hull` for any `piece`. For a joined piece, its pointers are valid until `shape` changes.
TENON_API tenon_status tenon_shape_piece_hull(const tenon_shape *shape, uint32_t piece,
                                              tenon_hull *hull);

// These write the `vertices` (3 numbers each) or `planes` (4 each) of `piece`, in the host's space.
// `capacity` counts vertices or planes.
TENON_API tenon_status tenon_shape_vertices(const tenon_shape *shape, uint32_t piece,
                                            double *vertices, uint32_t capacity);
TENON_API tenon_status tenon_shape_planes(const tenon_shape *shape, uint32_t piece, double *planes,
                                          uint32_t capacity);

// ---- Queries. They ignore the budget. A coordinate that is not finite is a TENON_BAD_VALUE. ----

typedef struct tenon_hit {
    uint32_t size;
    uint32_t part; // TENON_NONE if nothing was found, and then the rest is zero
    double distance;
    double point[3];
    double normal[3]; // of length 1, pointing out; zero, like the distance, from inside
} tenon_hit;

// Fills `hit` with the first intersection of the segment from `from` to `to` with a piece.
TENON_API tenon_status tenon_shape_ray(const tenon_shape *shape, const double *from,
                                       const double *to, tenon_hit *hit);

// Fills `hit` with the point of `shape` that is nearest to `point`, or `point` itself if that is
// inside. Returns TENON_BAD_VALUE for a distance above 1e154.
TENON_API tenon_status tenon_shape_closest(const tenon_shape *shape, const double *point,
                                           tenon_hit *hit);

// Sets `*part` to the first part that contains `point`, its surface included, or to TENON_NONE.
TENON_API tenon_status tenon_shape_contains(const tenon_shape *shape, const double *point,
                                            uint32_t *part);

#endif
