#include "attach_rules.h"

#include "../base/error.h"

// Recurses no deeper than TENON_MAX_DEPTH.
static bool add_default_part(tn_default_subtree *defaults, const tenon_db *db, tn_part part) {
    if (defaults->count == TENON_MAX_PARTS || part.depth > TENON_MAX_DEPTH) {
        return false;
    }
    uint16_t index = (uint16_t)defaults->count++;
    part.host = part.point_flags & TN_JOINT_EQUIP ? index : part.host;
    defaults->parts[index] = part;
    tn_list points = tn_get_item_points(db, part.item);
    for (uint32_t point = 0; point < points.count; point++) {
        const tn_joint_rule *rule = tn_get_joint_rule(db, points.data[point]);
        if (rule->default_item != TENON_NONE &&
            !add_default_part(defaults, db,
                              (tn_part){.item = rule->default_item,
                                        .parent = index,
                                        .host = part.host,
                                        .point = (uint8_t)point,
                                        .depth = (uint8_t)(part.depth + 1),
                                        .point_flags = (uint8_t)rule->flags})) {
            return false;
        }
    }
    return true;
}

tenon_status tn_build_default_subtree(tn_default_subtree *defaults, const tenon_db *db,
                                      uint32_t item, tenon_error *error) {
    if (item >= db->items.count) {
        return tn_report_status(error, TENON_BAD_ID);
    }
    defaults->count = 0;
    if (!add_default_part(defaults, db, (tn_part){.item = item})) {
        return TN_FAIL(error, TENON_PAST_LIMIT,
                       "the default parts of '%s' exceed the limit of %d parts, %d deep",
                       tn_get_item_name(db, item), TENON_MAX_PARTS, TENON_MAX_DEPTH);
    }
    return TENON_OK;
}

uint32_t tn_find_mount(const tenon_db *db, uint32_t item, uint32_t kind) {
    tn_list mounts = tn_get_list(db, tn_get_item_traits(db, item)->mounts);
    for (uint32_t i = 0; i < mounts.count; i++) {
        if (tn_get_joint_rule(db, mounts.data[i])->kind == kind) {
            return mounts.data[i];
        }
    }
    return TENON_NONE;
}

tenon_status tn_match_point(const tenon_db *db, const tn_joint_rule *point, uint32_t item) {
    if (tn_find_mount(db, item, point->kind) == TENON_NONE) {
        return TENON_NO_MOUNT;
    }
    return tn_matches_tag_filter(db, item, point->tags) ? TENON_OK : TENON_NOT_ACCEPTED;
}

uint32_t tn_get_onto_tags(const tenon_db *db, const tn_joint_rule *point, uint32_t item) {
    uint32_t mount = tn_find_mount(db, item, point->kind);
    return mount == TENON_NONE ? 0 : tn_get_joint_rule(db, mount)->tags;
}

// Returns `lead` followed by the tags, or `if_empty` if they match nothing.
static tn_message_fragment format_tags(const tenon_db *db, uint32_t tags, const char *lead,
                                       const char *if_empty) {
    tn_message_fragment phrase;
    tn_writer writer = {phrase.text, sizeof phrase.text, 0};
    tn_write(&writer, tn_matches_nothing(db, tn_get_list(db, tags)) ? if_empty : lead);
    tn_write_tags(&writer, db, tn_get_list(db, tags));
    tn_writer_finish(&writer, NULL);
    return phrase;
}

tenon_status tn_check_point(const tenon_assembly *assembly, const tn_site *site, uint32_t item,
                            tenon_error *error) {
    const tenon_db *db = tn_get_assembly_db(assembly);
    tenon_status status = tn_match_point(db, site->rule, item);
    if (status == TENON_OK || !error) {
        return status;
    }
    const char *name = tn_get_item_name(db, item);
    tn_message_fragment path = tn_format_site(assembly, site);
    if (status == TENON_NO_MOUNT) {
        return TN_FAIL(error, status, "'%s' does not fit '%s': it has no mount of kind '%s'", name,
                       path.text, tn_get_string(db, site->rule->kind));
    }
    return TN_FAIL(error, status, "'%s' does not fit '%s': that point accepts %s", name, path.text,
                   format_tags(db, site->rule->tags, "only ", "nothing").text);
}

static tenon_status check_onto(const tenon_db *db, const tn_joint_rule *point, uint32_t item,
                               uint32_t host_item, tenon_error *error) {
    uint32_t onto = tn_get_onto_tags(db, point, item);
    if (tn_matches_tag_filter(db, host_item, onto)) {
        return TENON_OK;
    }
    return !error
               ? TENON_WRONG_HOST
               : TN_FAIL(error, TENON_WRONG_HOST, "'%s' does not fit the host '%s': it mounts %s",
                         tn_get_item_name(db, item), tn_get_item_name(db, host_item),
                         format_tags(db, onto, "only onto ", "onto nothing").text);
}

static uint32_t get_site_host_item(const tenon_assembly *assembly, const tn_site *site) {
    return assembly->parts.data[assembly->parts.data[site->part].host].item;
}

tenon_status tn_check_descendant_hosts(const tenon_assembly *assembly, const tn_site *site,
                                       tn_subtree subtree, uint8_t marks, tenon_error *error) {
    const tenon_db *db = tn_get_assembly_db(assembly);
    uint32_t host_item = site->rule->flags & TN_JOINT_EQUIP ? subtree.parts->item
                                                            : get_site_host_item(assembly, site);
    const tn_part *all = subtree.parts - tn_get_subtree_start(subtree);
    for (const tn_part *part = subtree.parts + 1; part < subtree.parts + subtree.count; part++) {
        const tn_part *parent = &all[part->parent];
        if (parent->host == subtree.parts->host && (part->marks & marks) == marks) {
            TN_TRY(check_onto(db, tn_get_point_rule(db, parent->item, part->point), part->item,
                              host_item, error));
        }
    }
    return TENON_OK;
}

tenon_status tn_check_host(const tenon_assembly *assembly, const tn_site *site, tn_subtree subtree,
                           tenon_error *error) {
    TN_TRY(check_onto(tn_get_assembly_db(assembly), site->rule, subtree.parts->item,
                      get_site_host_item(assembly, site), error));
    return tn_check_descendant_hosts(assembly, site, subtree, 0, error);
}

bool tn_has_provisional_host(const tenon_assembly *assembly, const tn_site *site) {
    const tenon_db *db = tn_get_assembly_db(assembly);
    tn_list kinds = tn_get_list(db, db->globals.data->merging_kinds);
    tn_list mounts =
        tn_get_list(db, tn_get_item_traits(db, assembly->parts.data[TENON_ROOT].item)->mounts);
    for (uint32_t i = 0; i < mounts.count; i++) {
        if (tn_contains_id(kinds.data, kinds.count, tn_get_joint_rule(db, mounts.data[i])->kind)) {
            return assembly->parts.data[site->part].host == TENON_ROOT;
        }
    }
    return false;
}

tenon_status tn_check_onto(const tenon_assembly *assembly, const tn_site *site, uint32_t item,
                           tenon_error *error) {
    const tenon_db *db = tn_get_assembly_db(assembly);
    uint32_t host_item = get_site_host_item(assembly, site);
    return check_onto(db, site->rule, item, host_item, NULL) == TENON_OK ||
                   tn_has_provisional_host(assembly, site)
               ? TENON_OK
               : check_onto(db, site->rule, item, host_item, error);
}

tenon_status tn_check_attached_part(const tenon_assembly *assembly, uint32_t part,
                                    tenon_error *error) {
    const tn_part *placed = &assembly->parts.data[part];
    tn_site site = tn_get_site(assembly, placed->parent, placed->point);
    return tn_check_onto(assembly, &site, placed->item, error);
}

tenon_status tn_check_unlocked(const tenon_assembly *assembly, const tn_site *site,
                               tenon_error *error) {
    if (!(site->rule->flags & TN_JOINT_LOCKED) || site->first == site->end) {
        return TENON_OK;
    }
    return !error ? TENON_POINT_LOCKED
                  : TN_FAIL(error, TENON_POINT_LOCKED, "%s is locked in place",
                            tn_format_part(assembly, site->first).text);
}

static uint32_t find_conflicting_tag(const tenon_db *db, uint32_t item, uint32_t other) {
    uint32_t conflicts = tn_get_item_traits(db, item)->conflicts;
    return conflicts == 0 ? TENON_NONE : tn_find_shared_tag(db, other, conflicts);
}

tenon_status tn_match_neighbors(const tenon_db *db, uint32_t item, uint32_t other) {
    if (item == other && tn_get_item_traits(db, item)->is_unique) {
        return TENON_NOT_UNIQUE;
    }
    bool conflict = find_conflicting_tag(db, item, other) != TENON_NONE ||
                    find_conflicting_tag(db, other, item) != TENON_NONE;
    return conflict ? TENON_CONFLICT : TENON_OK;
}

static tenon_status check_pair(const tenon_assembly *assembly, uint32_t item, uint32_t part,
                               tenon_error *error) {
    const tenon_db *db = tn_get_assembly_db(assembly);
    uint32_t other = assembly->parts.data[part].item;
    tenon_status status = tn_match_neighbors(db, item, other);
    if (status == TENON_OK || !error) {
        return status;
    }
    tn_message_fragment neighbor = tn_format_part(assembly, part);
    if (status == TENON_NOT_UNIQUE) {
        return TN_FAIL(error, status, "'%s' is unique, and there is already %s",
                       tn_get_item_name(db, item), neighbor.text);
    }
    uint32_t declarer = find_conflicting_tag(db, item, other) != TENON_NONE ? item : other;
    uint32_t tag = find_conflicting_tag(db, declarer, declarer == item ? other : item);
    return TN_FAIL(error, status, "'%s' conflicts with %s: '%s' allows no %s",
                   tn_get_item_name(db, item), neighbor.text, tn_get_item_name(db, declarer),
                   tenon_tag_name(db, tag));
}

static tenon_status check_against_object(const tenon_assembly *assembly, const tn_site *site,
                                         uint32_t item, uint8_t marks, tenon_error *error) {
    const tn_part *parts = assembly->parts.data;
    uint32_t host = parts[site->part].host;
    for (uint32_t part = host; part < parts[host].end; part++) {
        bool is_replaced = part >= site->first && part < site->end;
        if (parts[part].host == host && !is_replaced && (parts[part].marks & marks) == marks) {
            TN_TRY(check_pair(assembly, item, part, error));
        }
    }
    return TENON_OK;
}

tenon_status tn_check_neighbors(const tenon_assembly *assembly, const tn_site *site,
                                tn_subtree subtree, uint8_t marks, tenon_error *error) {
    if (site->rule->flags & TN_JOINT_EQUIP) {
        return TENON_OK;
    }
    for (uint32_t i = 0; i < subtree.count; i++) {
        const tn_part *part = &subtree.parts[i];
        if (part->host == subtree.parts->host && (part->marks & marks) == marks) {
            TN_TRY(check_against_object(assembly, site, part->item, marks, error));
        }
    }
    return TENON_OK;
}

tenon_status tn_check_all_neighbors(const tenon_assembly *assembly, uint32_t pair[2],
                                    tenon_error *error) {
    const tn_part *parts = assembly->parts.data;
    for (uint32_t part = 0; part < assembly->parts.count; part++) {
        const tn_traits *traits =
            tn_get_item_traits(tn_get_assembly_db(assembly), parts[part].item);
        if (traits->conflicts == 0 && !traits->is_unique) {
            continue;
        }
        uint32_t host = parts[part].host;
        for (uint32_t other = host; other < parts[host].end; other++) {
            if (other != part && parts[other].host == host) {
                pair[0] = other < part ? other : part;
                pair[1] = other < part ? part : other;
                TN_TRY(check_pair(assembly, parts[pair[1]].item, pair[0], error));
            }
        }
    }
    return TENON_OK;
}

tenon_status tn_check_size(const tenon_assembly *assembly, const tn_site *site, tn_subtree subtree,
                           tenon_error *error) {
    if (assembly->parts.count - (site->end - site->first) + subtree.count > TENON_MAX_PARTS) {
        return TN_FAIL(error, TENON_PAST_LIMIT, "an assembly can have at most %d parts",
                       TENON_MAX_PARTS);
    }
    uint32_t depth = site->rule ? assembly->parts.data[site->part].depth + 1u : 0;
    for (uint32_t i = 0; i < subtree.count; i++) {
        if (depth + subtree.parts[i].depth - subtree.parts->depth > TENON_MAX_DEPTH) {
            return TN_FAIL(error, TENON_PAST_LIMIT, "an assembly can be at most %d parts deep",
                           TENON_MAX_DEPTH);
        }
    }
    return TENON_OK;
}

tenon_status tn_check_fit(const tenon_assembly *assembly, const tn_site *site, tn_subtree subtree,
                          tenon_error *error) {
    TN_TRY(tn_check_unlocked(assembly, site, error));
    TN_TRY(tn_check_point(assembly, site, subtree.parts->item, error));
    TN_TRY(tn_check_host(assembly, site, subtree, error));
    TN_TRY(tn_check_neighbors(assembly, site, subtree, 0, error));
    return tn_check_size(assembly, site, subtree, error);
}

bool tn_find_empty_site(const tenon_assembly *assembly, tn_subtree subtree, tn_site *site) {
    for (*site = (tn_site){0}; tn_advance_site(assembly, site);) {
        if (site->first == site->end && tn_check_fit(assembly, site, subtree, NULL) == TENON_OK) {
            return true;
        }
    }
    return false;
}

static bool accepts_bare_name(const tenon_assembly *assembly, const tn_site *site,
                              uint8_t kept_marks) {
    if (site->first == site->end) {
        return true;
    }
    const tn_part *part = &assembly->parts.data[site->first];
    return part->item == site->rule->default_item && !(part->marks & kept_marks);
}

// Reports the error of the point that passed the most checks.
static tenon_status report_no_matching_point(const tenon_assembly *assembly, tn_subtree subtree,
                                             uint8_t kept_marks, tenon_error *error) {
    const tenon_db *db = tn_get_assembly_db(assembly);
    uint32_t item = subtree.parts->item;
    tn_site nearest = {0};
    int best = 0;
    for (tn_site site = {0}; tn_advance_site(assembly, &site);) {
        tenon_status joints = tn_check_point(assembly, &site, item, NULL);
        bool is_free = accepts_bare_name(assembly, &site, kept_marks) &&
                       tn_check_unlocked(assembly, &site, NULL) == TENON_OK;
        int score = joints == TENON_NO_MOUNT ? 0 : joints != TENON_OK ? 1 : is_free ? 3 : 2;
        if (score > best) {
            best = score;
            nearest = site;
        }
    }
    if (best == 0) {
        bool has_mounts = tn_get_item_traits(db, item)->mounts != 0;
        return TN_FAIL(error, TENON_NO_MOUNT, "'%s' fits no point of this '%s': %s",
                       tn_get_item_name(db, item), tn_get_item_name(db, assembly->parts.data->item),
                       has_mounts ? "none is of a kind that it has a mount for"
                                  : "it has no mounts");
    }
    TN_TRY(tn_check_point(assembly, &nearest, item, error));
    if (tn_check_unlocked(assembly, &nearest, NULL) != TENON_OK) {
        return TN_FAIL(error, TENON_POINT_LOCKED,
                       "there is no free point for '%s': %s is locked in place",
                       tn_get_item_name(db, item), tn_format_part(assembly, nearest.first).text);
    }
    if (accepts_bare_name(assembly, &nearest, kept_marks)) {
        return tn_check_fit(assembly, &nearest, subtree, error);
    }
    return TN_FAIL(error, TENON_POINT_TAKEN,
                   "there is no free point for '%s': each that it fits is taken, the first by %s",
                   tn_get_item_name(db, item), tn_format_part(assembly, nearest.first).text);
}

tenon_status tn_find_any_site(const tenon_assembly *assembly, tn_subtree subtree,
                              uint8_t kept_marks, tn_site *site, tenon_error *error) {
    if (tn_find_empty_site(assembly, subtree, site)) {
        return TENON_OK;
    }
    for (*site = (tn_site){0}; tn_advance_site(assembly, site);) {
        if (accepts_bare_name(assembly, site, kept_marks) &&
            tn_check_fit(assembly, site, subtree, NULL) == TENON_OK) {
            return TENON_OK;
        }
    }
    return report_no_matching_point(assembly, subtree, kept_marks, error);
}
