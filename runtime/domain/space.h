// The search space: all assemblies as one AND/OR tree. An option (AND node) is an item at one path,
// and a socket (OR node) is a point of an option. An assembly selects exactly one option from each
// socket of each of its options.
//
// Options and sockets are stored in preorder, so a subtree is a range of indexes.
#ifndef TN_DOMAIN_SPACE_H
#define TN_DOMAIN_SPACE_H

#include "search_domain.h"

#define TN_ROOT_OPTION 0u
#define TN_NO_POINT_CLASS 0u
#define TN_POINT_CLASS_LIMIT 64u

// A socket's options are linked by `end`, sorted by item, with the empty option last.
typedef struct tn_option {
    uint32_t item; // TENON_NONE for the empty option
    uint32_t socket;
    uint32_t parent; // the root is its own parent
    uint32_t host;
    uint32_t end;            // of its subtree
    uint32_t next_with_item; // the next option of the same item, or TENON_NONE
    uint32_t start_part;     // its index in the start assembly, or TENON_NONE
    uint8_t depth;
    bool uses_inventory; // selecting it consumes one copy
    bool is_relevant;    // its subtree can change the goal or its conditions
    // In a flat socket, the class of point that it needs; else TN_NO_POINT_CLASS.
    uint8_t point_class;
} tn_option;

typedef struct tn_socket {
    uint32_t owner;          // the option that has this point
    tn_range options;        // including their subtrees
    uint32_t end;            // of the sockets in its subtree
    uint32_t symmetric;      // the previous interchangeable socket, or TENON_NONE
    uint32_t default_option; // preferred in a tie
    uint8_t point;
    uint8_t group; // the first point of the same `count`
    uint8_t flags;
    bool is_truncated; // a depth limit omitted some of its options
} tn_socket;

// A recursive point in a flat space. It has no socket: its host's flat sockets choose the parts for
// all such points together, and tn_arrange_build assigns them.
typedef struct tn_flat_point {
    uint32_t owner; // an option
    uint8_t point;
    uint8_t group; // the first point of the same `count`
    uint8_t point_class;
    // The most flat parts in it and beneath it, by the depth limit. It is 0 if `owner` is a flat
    // part or lies beneath one.
    uint8_t capacity;
} tn_flat_point;

typedef struct tn_space {
    tn_search_domain *domain;
    TN_ARRAY(tn_option) options;
    TN_ARRAY(tn_socket) sockets;
    // By item position.
    uint32_t *first_with_item;     // its first option, or TENON_NONE
    uint32_t *inventory;           // its number of copies; NULL if there is no inventory
    bool is_truncated;             // the deepest options were omitted to limit the size
    bool truncates_required_point; // so options above that point may be missing too
    bool has_self_nesting;         // some item fits beneath a copy of itself
    // Both are empty unless the space is flat.
    TN_ARRAY(tn_flat_point) flat_points; // by ascending `owner`
    // Points that admit the same parts on the same terms form a class. This is a rule of each.
    const tn_joint_rule *point_classes[TN_POINT_CLASS_LIMIT];
} tn_space;

// Builds `space`. It has no options if no complete assembly exists, and is incomplete if `domain`
// is aborted. `inventory` may be NULL. With `may_flatten`, the space is flat if self-nesting would
// make a tree large.
tenon_status tn_unfold_space(tn_space *space, tn_search_domain *domain, const uint32_t *inventory,
                             uint32_t inventory_count, bool may_flatten, tenon_error *error);

static inline bool tn_is_flat_space(const tn_space *space) {
    return space->flat_points.count > 0;
}

// The indexes in `flat_points` of the points of `option`.
tn_range tn_find_flat_points(const tn_space *space, uint32_t option);

// Whether `option`, or one beneath it, has a flat point.
bool tn_has_flat_points_within(const tn_space *space, uint32_t option);

static inline uint32_t tn_get_first_option(const tn_space *space, uint32_t item) {
    return space->first_with_item[tn_get_item_position(space->domain, item)];
}

// Whether `option` is in the subtree of `top`.
static inline bool tn_is_within(const tn_space *space, uint32_t option, uint32_t top) {
    return option >= top && option < space->options.data[top].end;
}

// A build is the non-empty options of one assembly, ascending.
typedef struct tn_build {
    const uint32_t *options;
    uint32_t count;
    uint32_t variant; // in a flat space, which arrangement of them; else 0
} tn_build;

// `build` must have an arrangement: see tn_arrange_build.
tenon_status tn_build_assembly(const tn_space *space, tn_build build, tenon_assembly *assembly);

// Equal for builds that differ only in the order within counted points.
uint64_t tn_hash_build(const tn_space *space, tn_build build);

// ---- Recursive points (recursion.c) ----

// Returns, for each candidate list of `domain`, whether a point with that list can lie beneath
// another. NULL if an `equip` point can, since it can't be flattened, or if `domain` is aborted.
const bool *tn_find_recursive_lists(tn_search_domain *domain);

// Sets the `capacity` of the flat points of the object of `host`. The options from
// `first_candidate` on must be its flat candidates, each unfolded once. Returns the most flat parts
// that the object could have.
uint32_t tn_assign_flat_capacities(tn_space *space, uint32_t host, uint32_t first_candidate);

// ---- Arrangement (arrangement.c) ----
//
// Gives each option of a build its position in an assembly. In a tree, the option determines it. In
// a flat space, each flat part must first be assigned to a flat point.

typedef struct tn_placement {
    uint8_t part; // its index in the assembly
    uint8_t point;
    uint8_t group; // the first point of the same `count`
    uint8_t point_flags;
    uint8_t depth;
} tn_placement;

// Fills one placement for each option of `build`. Its `variant` selects the part for each flat
// point, and 0 is the greedy choice. On failure the status is TENON_POINT_TAKEN if no variant can
// succeed, and otherwise TENON_PAST_LIMIT.
//
// Raises `*variant_count`, unless it is NULL, to cover the choices encountered. Iterating the
// variants from 0 up to that growing count enumerates every arrangement.
tenon_status tn_arrange_build(const tn_space *space, tn_build build, tn_placement *placements,
                              uint32_t *variant_count);

#endif
