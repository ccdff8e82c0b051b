#include "host_candidates.h"

enum {
    MAX_TRAVERSAL_STEPS = 50000, // points tried for indirect hosts, in one traversal
    MAX_EXAMPLE_ATTEMPTS = 64
};

static bool holds_locked_part(const tn_joint_rule *point) {
    return (point->flags & TN_JOINT_LOCKED) && point->default_item != TENON_NONE;
}

tn_host_search *tn_create_host_search(tn_analysis_context *analysis) {
    const tenon_db *db = analysis->db;
    tn_host_search *host_search = TN_NEW(analysis->arena, tn_host_search, 1);
    *host_search = (tn_host_search){
        .analysis = analysis,
        .is_loose = TN_NEW(analysis->arena, bool, db->items.count),
        .has_locked = TN_NEW(analysis->arena, bool, db->items.count),
        .item_stamps = TN_NEW(analysis->arena, uint32_t, 2 * db->items.count),
        .rule_stamps = TN_NEW(analysis->arena, uint32_t, 2 * db->joint_rules.count)};
    tenon_assembly *assembly = tn_create_arena_assembly(analysis);
    for (uint32_t item = 0; item < db->items.count; item++) {
        tn_list points = tn_get_item_points(db, item);
        for (uint32_t i = 0; i < points.count; i++) {
            host_search->has_locked[item] |=
                holds_locked_part(tn_get_joint_rule(db, points.data[i]));
        }
        // Default parts that exceed the limits could make has_conflict recurse without end.
        bool is_valid =
            points.count > 0 && tenon_assembly_start(assembly, item, nullptr) == TENON_OK;
        host_search->has_locked[item] &= is_valid;
        host_search->is_loose[item] = is_valid && tn_has_provisional_host(assembly, &(tn_site){});
    }
    return host_search;
}

static bool has_conflict(const tn_host_search *host_search, uint32_t item, uint32_t other);

static bool has_locked_conflict(const tn_host_search *host_search, uint32_t item, uint32_t other) {
    const tenon_db *db = host_search->analysis->db;
    for (uint32_t i = 0; host_search->has_locked[item] && i < tn_get_item_points(db, item).count;
         i++) {
        const tn_joint_rule *point = tn_get_point_rule(db, item, i);
        if (holds_locked_part(point) && !(point->flags & TN_JOINT_EQUIP) &&
            has_conflict(host_search, point->default_item, other)) {
            return true;
        }
    }
    return false;
}

// Returns whether `other` conflicts with `item` or one of its locked parts. A locked copy of
// `other` is no conflict, as it may be the part in question.
static bool has_conflict(const tn_host_search *host_search, uint32_t item, uint32_t other) {
    return (item != other &&
            tn_match_neighbors(host_search->analysis->db, item, other) != TENON_OK) ||
           has_locked_conflict(host_search, item, other);
}

static void record_rejection(tn_host_search *host_search, tenon_status status,
                             uint32_t rejecting_item) {
    static const tenon_status BY_NEARNESS[] = {TENON_WRONG_HOST, TENON_CONFLICT, TENON_POINT_LOCKED,
                                               TENON_NOT_ACCEPTED};
    for (size_t i = 0; i < TN_COUNT_OF(BY_NEARNESS) && host_search->rejection != BY_NEARNESS[i];
         i++) {
        if (status == BY_NEARNESS[i]) {
            host_search->rejection = status;
            host_search->rejecting_item = rejecting_item;
            return;
        }
    }
}

static void queue_accepting_points(tn_host_search *host_search, uint32_t below, uint32_t kind) {
    const tn_analysis_context *analysis = host_search->analysis;
    tn_host_candidate held = host_search->found.data[below];
    tn_list rules = tn_find_rules_by_kind(&analysis->points, kind);
    host_search->steps += below > 0 ? rules.count : 0;
    for (uint32_t i = 0; i < rules.count; i++) {
        const tn_joint_rule *point = &analysis->db->joint_rules.data[rules.data[i]];
        bool is_equip = (point->flags & TN_JOINT_EQUIP) != 0;
        bool is_worn = held.is_worn || is_equip;
        uint32_t *stamp = &host_search->rule_stamps[2 * rules.data[i] + is_worn];
        if (*stamp == host_search->stamp || (below > 0 && is_equip)) {
            continue;
        }
        tenon_status status = tn_match_point(analysis->db, point, held.item);
        if (status == TENON_OK && holds_locked_part(point) && point->default_item != held.item) {
            status = TENON_POINT_LOCKED;
        }
        if (status == TENON_OK) {
            *stamp = host_search->stamp;
            TN_PUSH(analysis->arena, host_search->pending_points,
                    (tn_host_candidate){rules.data[i], below, point, is_worn});
        } else if (below == 0) {
            record_rejection(host_search, status,
                             tn_get_group(&analysis->points.items, rules.data[i]).data[0]);
        }
    }
}

void tn_begin_host_search(tn_host_search *host_search, uint32_t item) {
    host_search->found.count = 0;
    TN_PUSH(host_search->analysis->arena, host_search->found, (tn_host_candidate){.item = item});
    host_search->pending_points.count = 0;
    host_search->mount = 0;
    host_search->next_pending_point = 0;
    host_search->next_holder = 0;
    host_search->next_to_expand = 1;
    host_search->steps = 0;
    host_search->is_incomplete = false;
    host_search->rejection = TENON_NO_MOUNT;
    host_search->rejecting_item = TENON_NONE;
}

// Queues more points. Returns false when the traversal is complete.
static bool expand_traversal(tn_host_search *host_search) {
    const tenon_db *db = host_search->analysis->db;
    if (host_search->next_to_expand < host_search->found.count) {
        uint32_t candidate = host_search->next_to_expand++;
        tn_list mounts = tn_get_mounts(db, host_search->found.data[candidate].item);
        host_search->is_incomplete |= mounts.count > 0 && host_search->steps > MAX_TRAVERSAL_STEPS;
        for (uint32_t i = 0; i < mounts.count && !host_search->is_incomplete; i++) {
            queue_accepting_points(host_search, candidate,
                                   tn_get_joint_rule(db, mounts.data[i])->kind);
        }
        return true;
    }
    tn_list mounts = tn_get_mounts(db, host_search->found.data->item);
    if (host_search->mount == mounts.count) {
        return false;
    }
    const tn_joint_rule *mount = tn_get_joint_rule(db, mounts.data[host_search->mount++]);
    host_search->onto = mount->tags;
    host_search->stamp++;
    queue_accepting_points(host_search, 0, mount->kind);
    return true;
}

static bool visit_holder(tn_host_search *host_search, tn_host_candidate candidate) {
    uint32_t item = host_search->found.data->item;
    uint32_t *stamp = &host_search->item_stamps[2 * candidate.item + candidate.is_worn];
    if (*stamp == host_search->stamp) {
        return false;
    }
    *stamp = host_search->stamp;
    if (!candidate.is_worn &&
        (tn_match_neighbors(host_search->analysis->db, candidate.item, item) != TENON_OK ||
         has_locked_conflict(host_search, candidate.item, item) ||
         has_locked_conflict(host_search, item, candidate.item))) {
        record_rejection(host_search, TENON_CONFLICT, candidate.item);
        return false;
    }
    if (!tn_may_host(host_search, &candidate)) {
        record_rejection(host_search, TENON_WRONG_HOST, candidate.item);
    }
    TN_PUSH(host_search->analysis->arena, host_search->found, candidate);
    return true;
}

const tn_host_candidate *tn_find_next_host(tn_host_search *host_search) {
    while (host_search->next_pending_point < host_search->pending_points.count ||
           expand_traversal(host_search)) {
        if (host_search->next_pending_point == host_search->pending_points.count) {
            continue;
        }
        tn_host_candidate candidate =
            host_search->pending_points.data[host_search->next_pending_point];
        tn_list holders = tn_get_group(&host_search->analysis->points.items, candidate.item);
        candidate.item = holders.data[host_search->next_holder++];
        if (host_search->next_holder == holders.count) {
            host_search->next_holder = 0;
            host_search->next_pending_point++;
        }
        if (visit_holder(host_search, candidate)) {
            return &host_search->found.data[host_search->found.count - 1];
        }
    }
    return nullptr;
}

// ---- Building ----

// In order of preference.
typedef enum point_state {
    HOLDS_THE_ITEM,
    IS_EMPTY,
    HOLDS_ITS_DEFAULT,
    POINT_STATE_COUNT
} point_state;

static uint32_t attach_to_part(tenon_assembly *assembly, uint32_t part, uint32_t kind,
                               uint32_t item) {
    uint32_t point_count =
        tn_get_item_points(tn_get_assembly_db(assembly), assembly->parts.data[part].item).count;
    for (point_state state = HOLDS_THE_ITEM; state < POINT_STATE_COUNT; state++) {
        for (uint32_t point = 0; point < point_count; point++) {
            if (tn_get_point_rule(tn_get_assembly_db(assembly), assembly->parts.data[part].item,
                                  point)
                    ->kind != kind) {
                continue;
            }
            tn_site site = tn_get_site(assembly, part, point);
            bool is_empty = site.first == site.end;
            bool is_open = state == IS_EMPTY ? is_empty : tn_is_empty_or_default(assembly, &site);
            if (state == HOLDS_THE_ITEM ? !is_empty && assembly->parts.data[site.first].item == item
                                        : is_open && tn_try_attach(assembly, &site, item)) {
                return site.first;
            }
        }
    }
    return TENON_NONE;
}

uint32_t tn_build_host_candidate(const tn_host_search *host_search,
                                 const tn_host_candidate *candidate, tenon_assembly *assembly) {
    if (tenon_assembly_start(assembly, candidate->item, nullptr) != TENON_OK) {
        return TENON_NONE;
    }
    uint32_t part = TENON_ROOT;
    for (; candidate != host_search->found.data && part != TENON_NONE;
         candidate = &host_search->found.data[candidate->below]) {
        part = attach_to_part(assembly, part, candidate->point->kind,
                              host_search->found.data[candidate->below].item);
    }
    return part;
}

uint32_t tn_build_example(tn_host_search *host_search, uint32_t item, tenon_assembly *assembly) {
    for (int is_loose = 0; is_loose <= 1; is_loose++) {
        uint32_t tries = 0;
        tn_begin_host_search(host_search, item);
        for (const tn_host_candidate *candidate;
             tries < MAX_EXAMPLE_ATTEMPTS && (candidate = tn_find_next_host(host_search));) {
            if (host_search->is_loose[candidate->item] == is_loose &&
                tn_may_host(host_search, candidate)) {
                uint32_t part = tn_build_host_candidate(host_search, candidate, assembly);
                if (part != TENON_NONE) {
                    return part;
                }
                tries++;
            }
        }
    }
    return TENON_NONE;
}
