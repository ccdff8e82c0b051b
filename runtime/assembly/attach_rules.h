// The attachment rules. Each check formats its message only if `error` is not NULL.
#ifndef TN_ASSEMBLY_ATTACH_RULES_H
#define TN_ASSEMBLY_ATTACH_RULES_H

#include "tree.h"

// A new instance of an item with its default parts.
typedef struct tn_default_subtree {
    tn_part parts[TENON_MAX_PARTS];
    uint32_t count;
} tn_default_subtree;

tenon_status tn_build_default_subtree(tn_default_subtree *defaults, const tenon_db *db,
                                      uint32_t item, tenon_error *error);

static inline tn_subtree tn_view_default_subtree(const tn_default_subtree *defaults) {
    return (tn_subtree){defaults->parts, defaults->count, NULL};
}

// Returns the mount of `item` for points of `kind`, or TENON_NONE.
uint32_t tn_find_mount(const tenon_db *db, uint32_t item, uint32_t kind);

// Checks that `item` has a mount for the point and matches its `accepts`.
tenon_status tn_match_point(const tenon_db *db, const tn_joint_rule *point, uint32_t item);
tenon_status tn_check_point(const tenon_assembly *assembly, const tn_site *site, uint32_t item,
                            tenon_error *error);

// Returns the `onto` list of the mount that `item` uses for `point`, or 0.
uint32_t tn_get_onto_tags(const tenon_db *db, const tn_joint_rule *point, uint32_t item);

// Checks `onto` for each part of `subtree` whose host would change.
tenon_status tn_check_host(const tenon_assembly *assembly, const tn_site *site, tn_subtree subtree,
                           tenon_error *error);

// As tn_check_host, for the descendants of the subtree's root that have all of `marks`.
tenon_status tn_check_descendant_hosts(const tenon_assembly *assembly, const tn_site *site,
                                       tn_subtree subtree, uint8_t marks, tenon_error *error);

// Whether the host at `site` is an unattached part that is designed to merge into another, such as
// a detached barrel. Its parts were checked against the previous host and will be against the next,
// so `onto` is not enforced on its saved text or default parts.
bool tn_has_provisional_host(const tenon_assembly *assembly, const tn_site *site);

// Check `onto` for `item` at `site`, or for an attached `part`, unless the host is provisional.
tenon_status tn_check_onto(const tenon_assembly *assembly, const tn_site *site, uint32_t item,
                           tenon_error *error);
tenon_status tn_check_attached_part(const tenon_assembly *assembly, uint32_t part,
                                    tenon_error *error);

tenon_status tn_check_unlocked(const tenon_assembly *assembly, const tn_site *site,
                               tenon_error *error);

// Checks that `item` and `other` can be in one object: `conflicts` in both directions, and
// `unique`.
tenon_status tn_match_neighbors(const tenon_db *db, uint32_t item, uint32_t other);

// As tn_match_neighbors, between `subtree` and the object at `site`, excluding the parts that it
// would replace. Only parts with all of `marks` are checked.
tenon_status tn_check_neighbors(const tenon_assembly *assembly, const tn_site *site,
                                tn_subtree subtree, uint8_t marks, tenon_error *error);

// As tn_match_neighbors, for all pairs of parts. On failure, `pair` holds the conflicting parts.
tenon_status tn_check_all_neighbors(const tenon_assembly *assembly, uint32_t pair[2],
                                    tenon_error *error);

// Checks the part count and depth limits, with `subtree` at `site`.
tenon_status tn_check_size(const tenon_assembly *assembly, const tn_site *site, tn_subtree subtree,
                           tenon_error *error);

// Runs all attachment checks for `subtree` as a replacement of the contents of `site`.
tenon_status tn_check_fit(const tenon_assembly *assembly, const tn_site *site, tn_subtree subtree,
                          tenon_error *error);

// Finds the first empty point that `subtree` fits.
bool tn_find_empty_site(const tenon_assembly *assembly, tn_subtree subtree, tn_site *site);

// As tn_find_empty_site, or else finds the first unlocked default part that `subtree` can replace
// and that has none of `kept_marks`.
tenon_status tn_find_any_site(const tenon_assembly *assembly, tn_subtree subtree,
                              uint8_t kept_marks, tn_site *site, tenon_error *error);

// Whether `tags` is an `accepts`, `onto` or `only` that was defined as empty. Such a list holds
// only the tag named "", which no item has.
static inline bool tn_matches_nothing(const tenon_db *db, tn_list tags) {
    const char *name = tags.count == 1 ? tenon_tag_name(db, tags.data[0]) : NULL;
    return name && name[0] == '\0';
}

#endif
