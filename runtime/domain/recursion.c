// Finds the recursive points of a domain, and the capacities that the depth limit leaves them.
#include "space.h"

enum {
    MAX_FLAT_PARTS = TENON_MAX_PARTS - 1
};

// ---- Recursive lists ----

// A breadth-first search over lists. `marks` has `origin + 1` for each list that it has queued.
static bool is_list_reachable_from_itself(tn_search_domain *domain, uint32_t start_outcome,
                                          uint32_t *marks, uint32_t *queue) {
    uint32_t queue_length = 0;
    queue[queue_length++] = start_outcome;
    for (uint32_t head = 0; head < queue_length && !tn_is_domain_aborted(domain); head++) {
        tn_range list = domain->lists.data[queue[head]];
        for (uint32_t i = list.first; i < list.end; i++) {
            tn_list points = tn_get_item_points(domain->db, domain->candidates.data[i]);
            domain->work += 1 + 4 * points.count;
            for (uint32_t point = 0; point < points.count; point++) {
                uint32_t next = tn_find_candidate_list(
                    domain, tn_get_joint_rule(domain->db, points.data[point]));
                if (next == start_outcome) {
                    return true;
                }
                if (marks[next] != start_outcome + 1) {
                    marks[next] = start_outcome + 1;
                    queue[queue_length++] = next;
                }
            }
        }
    }
    return false;
}

static bool has_recursive_equip_point(tn_search_domain *domain, const bool *is_recursive) {
    for (uint32_t i = 0; i < domain->items.count; i++) {
        tn_list points = tn_get_item_points(domain->db, domain->items.data[i]);
        domain->work += 1 + points.count;
        for (uint32_t point = 0; point < points.count; point++) {
            const tn_joint_rule *rule = tn_get_joint_rule(domain->db, points.data[point]);
            if ((rule->flags & TN_JOINT_EQUIP) &&
                is_recursive[tn_find_candidate_list(domain, rule)]) {
                return true;
            }
        }
    }
    return false;
}

const bool *tn_find_recursive_lists(tn_search_domain *domain) {
    bool *is_recursive = TN_POOL_NEW(domain->pool, bool, domain->lists.count);
    uint32_t *marks = TN_POOL_NEW(domain->pool, uint32_t, domain->lists.count);
    uint32_t *queue = TN_POOL_NEW(domain->pool, uint32_t, domain->lists.count);
    for (uint32_t list = 0; list < domain->lists.count && !tn_is_domain_aborted(domain); list++) {
        is_recursive[list] = is_list_reachable_from_itself(domain, list, marks, queue);
    }
    return tn_is_domain_aborted(domain) || has_recursive_equip_point(domain, is_recursive)
               ? NULL
               : is_recursive;
}

// ---- Capacities ----

// The most flat parts in and beneath one point, by the depth of the part in it and by its class.
typedef struct capacity_table {
    uint8_t by_depth[TENON_MAX_DEPTH + 2][TN_POINT_CLASS_LIMIT];
} capacity_table;

// The most flat parts of its object beneath `option`, if it is at `depth`. The options beneath it
// end at `end`. Recurses once for each level of an assembly.
static uint32_t compute_option_capacity(const tn_space *space, const capacity_table *table,
                                        uint32_t option, uint32_t end, uint32_t depth) {
    const tn_option *options = space->options.data;
    if (depth >= TENON_MAX_DEPTH) {
        return 0;
    }
    uint32_t total = 0;
    tn_range points = tn_find_flat_points(space, option);
    space->domain->work += 8 + points.end - points.first;
    for (uint32_t i = points.first; i < points.end; i++) {
        total += table->by_depth[depth + 1][space->flat_points.data[i].point_class];
    }
    for (uint32_t child = option + 1; child < end;) {
        uint32_t socket_capacity = 0;
        uint32_t socket_end = space->sockets.data[options[child].socket].options.end;
        for (; child < socket_end; child = options[child].end) {
            uint32_t capacity =
                options[child].host == child
                    ? 0
                    : compute_option_capacity(space, table, child, options[child].end, depth + 1);
            socket_capacity = capacity > socket_capacity ? capacity : socket_capacity;
        }
        total += socket_capacity;
    }
    return total < MAX_FLAT_PARTS ? total : MAX_FLAT_PARTS;
}

uint32_t tn_assign_flat_capacities(tn_space *space, uint32_t host, uint32_t first_candidate) {
    const tn_option *options = space->options.data;
    capacity_table table = {{{0}}};
    for (uint32_t depth = TENON_MAX_DEPTH; depth > options[host].depth; depth--) {
        for (uint32_t at = first_candidate; at < space->options.count; at = options[at].end) {
            uint32_t beneath = compute_option_capacity(space, &table, at, options[at].end, depth);
            uint8_t *capacity = &table.by_depth[depth][options[at].point_class];
            if (beneath >= *capacity) {
                *capacity = (uint8_t)(beneath < MAX_FLAT_PARTS ? beneath + 1 : MAX_FLAT_PARTS);
            }
        }
    }
    for (uint32_t i = tn_find_flat_points(space, host).first; i < space->flat_points.count; i++) {
        tn_flat_point *point = &space->flat_points.data[i];
        if (point->owner < first_candidate && options[point->owner].host == host) {
            point->capacity = table.by_depth[options[point->owner].depth + 1][point->point_class];
        }
    }
    return compute_option_capacity(space, &table, host, first_candidate, options[host].depth);
}
