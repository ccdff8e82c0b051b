// Which parts a modifier targets.
#ifndef TN_STATS_TARGETS_H
#define TN_STATS_TARGETS_H

#include "../assembly/tree.h"

// This and tn_get_wearer return TENON_NONE if there is no such part.
static inline uint32_t tn_get_parent_in_object(const tn_part *parts, uint32_t part) {
    return parts[part].host == part ? TENON_NONE : parts[part].parent;
}

static inline uint32_t tn_get_wearer(const tn_part *parts, uint32_t part) {
    return parts[part].host == TENON_ROOT ? TENON_NONE : parts[parts[part].host].parent;
}

// Whether `target`, a modifier's `to`, selects `part` from `source_part`.
static inline bool tn_is_target(const tn_part *parts, uint32_t source_part, uint32_t target,
                                uint32_t part) {
    switch (target) {
    case TENON_TO_HOST: return parts[source_part].host == part && source_part != part;
    case TENON_TO_PARENT: return tn_get_parent_in_object(parts, source_part) == part;
    case TENON_TO_CHILDREN: return tn_get_parent_in_object(parts, part) == source_part;
    case TENON_TO_SELF: return source_part == part;
    case TENON_TO_WEARER: return tn_get_wearer(parts, source_part) == part;
    case TENON_TO_OBJECT: return parts[source_part].host == parts[part].host;
    default: return true;
    }
}

// Conservative: false only if the root is the only possible target.
static inline bool tn_may_target_non_root(const tn_part *parts, uint32_t source_part,
                                          uint32_t target) {
    switch (target) {
    case TENON_TO_HOST: return parts[source_part].host != TENON_ROOT;
    case TENON_TO_PARENT: return parts[source_part].parent != TENON_ROOT;
    case TENON_TO_SELF: return source_part != TENON_ROOT;
    default: return true;
    }
}

// Tests both `to` and `only`.
static inline bool tn_applies_to_part(const tenon_assembly *assembly, uint32_t source_part,
                                      const tn_modifier *modifier, uint32_t part) {
    return tn_is_target(assembly->parts.data, source_part, modifier->target, part) &&
           tn_matches_tag_filter(tn_get_assembly_db(assembly), assembly->parts.data[part].item,
                                 modifier->only);
}

static inline bool tn_applies_to_any_part(const tenon_assembly *assembly, uint32_t source_part,
                                          const tn_modifier *modifier) {
    for (uint32_t part = 0; part < assembly->parts.count; part++) {
        if (tn_applies_to_part(assembly, source_part, modifier, part)) {
            return true;
        }
    }
    return false;
}

#endif
