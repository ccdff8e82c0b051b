// Inverted indexes from a joint kind or a tag to the items that have it, so that finding the
// candidates for a point does not scan every item.
#ifndef TN_FITS_PART_INDEX_H
#define TN_FITS_PART_INDEX_H

#include "../database/db.h"

// An id list for each group, in compressed sparse row form. A zeroed value can be released.
typedef struct tn_groups {
    tn_ids starts;
    tn_ids members;
    uint32_t count;
} tn_groups;

// Calls tn_add_group_member for every member. It runs twice: to count, then to fill.
typedef void tn_group_lister(const tenon_db *db, tn_groups *groups);

// This and the other bool functions below return false when out of memory.
bool tn_build_groups(tn_groups *groups, const tenon_db *db, const tn_memory *memory, uint32_t count,
                     tn_group_lister *list);
void tn_add_group_member(tn_groups *groups, uint32_t group, uint32_t member);
void tn_release_groups(tn_groups *groups, const tn_memory *memory);

static inline tn_list tn_get_group(const tn_groups *groups, uint32_t group) {
    const uint32_t *starts = groups->starts.data;
    return group < groups->count
               ? (tn_list){groups->members.data + starts[group], starts[group + 1] - starts[group]}
               : (tn_list){groups->members.data, 0};
}

// Indexes either all points or all mounts.
typedef struct tn_joint_index {
    tn_groups items; // by joint rule
    tn_ids rules;    // the rules in use, sorted by kind
    tn_ids kinds;    // parallel to `rules`
} tn_joint_index;

bool tn_index_points(tn_joint_index *index, const tenon_db *db, const tn_memory *memory);
tn_list tn_find_rules_by_kind(const tn_joint_index *index, uint32_t kind);

typedef struct tn_part_index {
    tn_joint_index mounts;
    tn_groups tagged; // items by tag
} tn_part_index;

bool tn_index_parts(tn_part_index *index, const tenon_db *db, const tn_memory *memory);
void tn_release_part_index(tn_part_index *index, const tn_memory *memory);

// Sets `items` to a sorted superset of the items that fit `point` on `host`, which is an item or
// TENON_NONE for any. The caller must test each with attach_rules.h.
bool tn_list_candidates(const tn_part_index *index, const tenon_db *db, const tn_memory *memory,
                        const tn_joint_rule *point, uint32_t host, tn_ids *items);

static inline tn_list tn_get_mounts(const tenon_db *db, uint32_t item) {
    return tn_get_list(db, tn_get_item_traits(db, item)->mounts);
}

#endif
