#include "search_domain.h"

#include "../base/error.h"

// ---- Retained parts ----

static void mark_distinguished(tn_search_domain *domain, uint32_t part) {
    for (; part != TENON_ROOT; part = domain->start.parts.data[part].parent) {
        domain->is_distinguished[part] = true;
    }
}

// A term such as "barrel:" empties a point, which leaves no trace in the parsed assembly.
static void record_emptied_points(tn_search_domain *domain, tn_text text) {
    for (tn_text term; tn_text_split(&text, '+', &term);) {
        tn_site site;
        if (term.length > 0 && term.data[term.length - 1] == ':' && !tn_text_contains(term, '=') &&
            tn_find_site(&domain->start, tn_text_trim((tn_text){term.data, term.length - 1}), &site,
                         NULL) == TENON_OK &&
            site.first == site.end && domain->is_retained[site.part]) {
            tn_table_put(domain->pool, &domain->emptied, (uint32_t[]){site.part, site.point}, 2, 0);
            mark_distinguished(domain, site.part);
        }
    }
}

// The parser has marked the parts that the text names. This also retains their locked parts.
static void retain_named_parts(tn_search_domain *domain) {
    const tenon_assembly *start = &domain->start;
    for (uint32_t part = 1; part < start->parts.count; part++) {
        const tn_part *current = &start->parts.data[part];
        const tn_joint_rule *rule =
            tn_get_point_rule(domain->db, start->parts.data[current->parent].item, current->point);
        if ((rule->flags & TN_JOINT_LOCKED) && rule->default_item == current->item) {
            domain->is_retained[part] = domain->is_retained[current->parent];
        } else if (domain->is_retained[part]) {
            mark_distinguished(domain, current->parent);
        }
    }
    for (uint32_t i = 0; i < start->instance_values.count; i++) {
        mark_distinguished(domain, tn_get_instance_part(&start->instance_values.data[i]));
    }
}

// ---- Reachable items ----

static void register_domain_item(tn_search_domain *domain, uint32_t item) {
    if (item != TENON_NONE && domain->item_positions[item] == 0 &&
        TN_ADD(domain->pool, domain->items, item)) {
        domain->item_positions[item] = domain->items.count;
        if (tn_get_item_traits(domain->db, item)->conflicts != 0) {
            (void)TN_ADD(domain->pool, domain->conflict_declarers, item);
        }
    }
}

uint32_t tn_find_candidate_list(const tn_search_domain *domain, const tn_joint_rule *point) {
    return tn_table_get(&domain->list_indexes, (uint32_t[]){point->kind, point->tags}, 2);
}

// `scratch` is a reusable buffer.
static void gather_point_candidates(tn_search_domain *domain, const tn_part_index *index,
                                    const tn_joint_rule *point, tn_ids *scratch) {
    uint32_t first = domain->candidates.count;
    domain->pool->has_failed =
        domain->pool->has_failed ||
        !tn_list_candidates(index, domain->db, &domain->pool->memory, point, TENON_NONE, scratch);
    uint32_t accepted = tn_get_list(domain->db, point->tags).count;
    domain->work += accepted + tn_find_rules_by_kind(&index->mounts, point->kind).count;
    for (uint32_t i = 0; i < scratch->count && !tn_is_domain_aborted(domain); i++) {
        uint32_t item = scratch->data[i];
        domain->work += 16 + (accepted + tn_get_mounts(domain->db, item).count) / 4;
        if (tn_match_point(domain->db, point, item) == TENON_OK) {
            (void)TN_ADD(domain->pool, domain->candidates, item);
            register_domain_item(domain, item);
        }
    }
    tn_table_put(domain->pool, &domain->list_indexes, (uint32_t[]){point->kind, point->tags}, 2,
                 domain->lists.count);
    (void)TN_ADD(domain->pool, domain->lists, (tn_range){first, domain->candidates.count});
}

// A breadth-first search, with `items` as its queue.
static void find_candidates(tn_search_domain *domain, const tn_part_index *index) {
    tn_ids scratch = {0};
    domain->work += domain->db->items.count / 64;
    domain->item_positions = TN_POOL_NEW(domain->pool, uint32_t, domain->db->items.count);
    if (!domain->item_positions) {
        return;
    }
    register_domain_item(domain, domain->start.parts.data[TENON_ROOT].item);
    for (uint32_t i = 0; i < domain->items.count && !tn_is_domain_aborted(domain); i++) {
        tn_list points = tn_get_item_points(domain->db, domain->items.data[i]);
        for (uint32_t point = 0; point < points.count && !tn_is_domain_aborted(domain); point++) {
            const tn_joint_rule *rule = tn_get_joint_rule(domain->db, points.data[point]);
            domain->work += 4;
            register_domain_item(domain, rule->default_item);
            if (tn_find_candidate_list(domain, rule) == TENON_NONE) {
                gather_point_candidates(domain, index, rule, &scratch);
            }
        }
    }
    TN_RELEASE(&domain->pool->memory, scratch);
}

// Building the index can't be interrupted, so its work is charged in advance.
static void index_and_find_candidates(tn_search_domain *domain) {
    const tenon_db *db = domain->db;
    domain->work += 2 * ((uint64_t)db->items.count + db->joint_rules.count);
    for (uint32_t item = 0; item < db->items.count && !tn_is_domain_aborted(domain); item++) {
        domain->work +=
            2 * (tn_get_list(db, db->items.data[item].tags).count + tn_get_mounts(db, item).count);
    }
    if (tn_is_domain_aborted(domain)) {
        return;
    }
    tn_part_index index = {0};
    if (tn_index_parts(&index, db, &domain->pool->memory)) {
        find_candidates(domain, &index);
    } else {
        domain->pool->has_failed = true;
    }
    tn_release_part_index(&index, &domain->pool->memory);
}

// Conflict lists are built lazily, and building one can't be interrupted. Setup is charged for the
// most expensive, so that its work limit bounds each.
static void prepare_conflict_lists(tn_search_domain *domain) {
    uint64_t max_work = 0;
    for (uint32_t i = 0; i < domain->conflict_declarers.count; i++) {
        uint32_t work = tn_get_conflict_work(domain->db, domain->conflict_declarers.data[i],
                                             domain->conflict_declarers.data[i]);
        max_work = work > max_work ? work : max_work;
    }
    domain->work += max_work * domain->items.count;
    domain->conflict_lists = TN_POOL_NEW(domain->pool, tn_range, domain->items.count);
    (void)TN_ADD(domain->pool, domain->conflicts, 0); // so that no computed list has `end` 0
}

tenon_status tn_init_domain(tn_search_domain *domain, tn_pool *pool, const tenon_db *db,
                            const tn_part_index *index, const char *text, uint64_t work_limit,
                            tenon_error *error) {
    *domain = (tn_search_domain){.pool = pool, .db = db, .work_limit = work_limit};
    tn_assembly_init(&domain->start, db, &pool->memory);
    TN_TRY(tn_parse_assembly_with_explicit_flags(&domain->start, text, domain->is_retained, error));
    domain->awaits_host = tn_has_provisional_host(&domain->start, &(tn_site){0});
    retain_named_parts(domain);
    record_emptied_points(domain, tn_make_text(text));
    if (index) {
        find_candidates(domain, index);
    } else {
        index_and_find_candidates(domain);
    }
    prepare_conflict_lists(domain);
    return tn_report_status(error, pool->has_failed ? TENON_OUT_OF_MEMORY : TENON_OK);
}

// ---- Conflicts ----

uint32_t tn_get_conflict_work(const tenon_db *db, uint32_t item, uint32_t other) {
    uint32_t tags = tn_get_list(db, tn_get_item_traits(db, item)->conflicts).count +
                    tn_get_list(db, tn_get_item_traits(db, other)->conflicts).count;
    return 1 + tags / 4;
}

static void add_if_conflicting(tn_search_domain *domain, uint32_t item, uint32_t other) {
    domain->work += tn_get_conflict_work(domain->db, item, other);
    if (tn_match_neighbors(domain->db, item, other) != TENON_OK) {
        (void)TN_ADD(domain->pool, domain->conflicts, other);
    }
}

// Two distinct items conflict only if one of them declares `conflicts`.
tn_range tn_get_conflicts(tn_search_domain *domain, uint32_t item) {
    tn_range *known = &domain->conflict_lists[tn_get_item_position(domain, item)];
    if (known->end == 0) {
        bool has_conflicts = tn_get_item_traits(domain->db, item)->conflicts != 0;
        const tn_ids *others = has_conflicts ? &domain->items : &domain->conflict_declarers;
        known->first = domain->conflicts.count;
        for (uint32_t i = 0; i < others->count; i++) {
            add_if_conflicting(domain, item, others->data[i]);
        }
        if (!has_conflicts) {
            add_if_conflicting(domain, item, item);
        }
        known->end = domain->conflicts.count;
    }
    domain->work += (known->end - known->first) / 4; // for the caller's iteration
    return *known;
}

// ---- Attachment ----

tn_parent_chain tn_make_root_chain(const tn_search_domain *domain) {
    uint32_t item = domain->start.parts.data[TENON_ROOT].item;
    return (tn_parent_chain){
        .item = item, .start_part = TENON_ROOT, .host_item = item, .is_host = true};
}

tn_parent_chain tn_extend_chain(const tn_parent_chain *parent, const tn_joint_rule *point,
                                uint32_t item, uint32_t start_part) {
    bool is_host = point->flags & TN_JOINT_EQUIP;
    return (tn_parent_chain){.parent = parent,
                             .item = item,
                             .start_part = start_part,
                             .host_item = is_host ? item : parent->host_item,
                             .depth = parent->depth + 1,
                             .is_host = is_host,
                             .is_worn = is_host || parent->is_worn};
}

// Tests only `item` itself. Its default parts are separate candidates: one that is incompatible
// with the host can be replaced or removed, unless it is locked.
bool tn_can_add_part(tn_search_domain *domain, const tn_parent_chain *parent,
                     const tn_joint_rule *point, uint32_t item) {
    bool is_exempt = domain->awaits_host && !parent->is_worn &&
                     (domain->covers_detached || item == point->default_item);
    if (parent->depth >= TENON_MAX_DEPTH || is_exempt) {
        return parent->depth < TENON_MAX_DEPTH;
    }
    uint32_t onto = tn_get_onto_tags(domain->db, point, item);
    domain->work +=
        2 + (tn_get_mounts(domain->db, item).count + tn_get_list(domain->db, onto).count) / 2;
    return tn_matches_tag_filter(domain->db, parent->host_item, onto);
}

tn_nesting tn_classify_nesting(tn_search_domain *domain, const tn_parent_chain *parent,
                               const tn_joint_rule *point, uint32_t item) {
    const tn_parent_chain *copy = parent;
    while (copy && copy->item != item) {
        copy = copy->parent;
    }
    if (!copy) {
        return TN_NOT_NESTED;
    }
    bool is_same_object = !(point->flags & TN_JOINT_EQUIP);
    for (const tn_parent_chain *above = parent; is_same_object && above != copy->parent;
         above = above->parent) {
        domain->work += tn_get_conflict_work(domain->db, above->item, item);
        if (tn_match_neighbors(domain->db, above->item, item) != TENON_OK) {
            return TN_NESTED_IN_CONFLICT;
        }
        is_same_object = !above->is_host;
    }
    return TN_NESTED;
}

tn_pin tn_get_pin(const tn_search_domain *domain, const tn_parent_chain *part, uint32_t point) {
    if (part->start_part != TENON_NONE) {
        tn_site site = tn_get_site(&domain->start, part->start_part, point);
        if (site.first < site.end && domain->is_retained[site.first]) {
            return (tn_pin){true, domain->start.parts.data[site.first].item, site.first};
        }
        if (tn_table_get(&domain->emptied, (uint32_t[]){part->start_part, point}, 2) !=
            TENON_NONE) {
            return (tn_pin){true, TENON_NONE, TENON_NONE};
        }
    }
    const tn_joint_rule *rule = tn_get_point_rule(domain->db, part->item, point);
    bool is_locked = (rule->flags & TN_JOINT_LOCKED) && rule->default_item != TENON_NONE;
    return (tn_pin){is_locked, is_locked ? rule->default_item : TENON_NONE, TENON_NONE};
}
