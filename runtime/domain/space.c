#include "space.h"

#include "../base/error.h"

enum {
    MAX_UNFOLDED_OPTIONS = 1 << 19,
    // Limits on the options in and beneath self-nested parts. They change only the speed, and the
    // quality of results that are not proven.
    MAX_NESTED_BEFORE_FLATTENING = 1 << 11,
    MAX_NESTED_WHEN_TRUNCATED = 1 << 13
};

typedef struct unfolding {
    tn_space *space;
    uint32_t depth_limit;
    uint32_t nesting_depth_limit; // like `depth_limit`, for self-nested parts only
    bool keeps_chains;            // past that limit, a part may still hold one copy of itself
    uint32_t nested_limit;        // on `nested_count`
    const bool *is_recursive;     // by list of candidates; NULL unless the space is to be flat

    uint32_t created_count; // options, including those that were removed again
    uint32_t nested_count;  // those of them in or beneath a self-nested part
    uint32_t nesting_level; // the self-nested parts above the current option
    bool has_overflowed;    // there are more than TN_POINT_CLASS_LIMIT point classes
} unfolding;

static bool is_unfolding_aborted(const unfolding *job) {
    return job->created_count > MAX_UNFOLDED_OPTIONS || job->nested_count > job->nested_limit ||
           job->has_overflowed || tn_is_domain_aborted(job->space->domain);
}

static bool unfold_points(unfolding *job, const tn_parent_chain *part, uint32_t option);
static void unfold_flat_sockets(unfolding *job, const tn_parent_chain *chain, uint32_t option);

// Removes the options from `option_count` on, and the sockets from `socket_count` on.
static void truncate_space(tn_space *space, uint32_t option_count, uint32_t socket_count) {
    space->options.count = option_count;
    space->sockets.count = socket_count;
    while (space->flat_points.count > 0 &&
           space->flat_points.data[space->flat_points.count - 1].owner >= option_count) {
        space->flat_points.count--;
    }
}

// Removes the option again if it can never be complete.
static void unfold_option(unfolding *job, const tn_parent_chain *part, uint32_t socket,
                          bool uses_inventory) {
    tn_space *space = job->space;
    uint32_t index = space->options.count;
    uint32_t socket_count = space->sockets.count;
    const tn_socket *slot = &space->sockets.data[socket];
    bool is_host = index == TN_ROOT_OPTION || (slot->flags & TN_JOINT_EQUIP);
    tn_option option = {.item = part->item,
                        .socket = socket,
                        .parent = slot->owner,
                        .host = is_host ? index : space->options.data[slot->owner].host,
                        .start_part = part->start_part,
                        .depth = (uint8_t)part->depth,
                        .uses_inventory = uses_inventory};
    job->created_count++;
    job->nested_count += job->nesting_level > 0;
    space->domain->work += 8;
    if (TN_ADD(space->domain->pool, space->options, option) &&
        (part->item == TENON_NONE || unfold_points(job, part, index))) {
        if (job->is_recursive && is_host && part->item != TENON_NONE) {
            unfold_flat_sockets(job, part, index);
        }
        space->options.data[index].end = space->options.count;
    } else {
        truncate_space(space, index, socket_count);
    }
}

// Whether the inventory has a copy of `item` besides those in `owner` and the options above it.
static bool has_spare_inventory(const tn_space *space, uint32_t owner, uint32_t item) {
    uint32_t used_count = 0;
    for (; owner != TN_ROOT_OPTION; owner = space->options.data[owner].parent) {
        used_count +=
            space->options.data[owner].item == item && space->options.data[owner].uses_inventory;
    }
    return used_count < space->inventory[tn_get_item_position(space->domain, item)];
}

// Whether `item` is a copy of `part`, and `point` is the first point of `part` that admits one.
static bool continues_chain(tn_search_domain *domain, const tn_parent_chain *part, uint32_t point,
                            uint32_t item) {
    bool is_first = item == part->item;
    for (uint32_t earlier = 0; is_first && earlier < point; earlier++) {
        domain->work += 4;
        is_first = tn_match_point(domain->db, tn_get_point_rule(domain->db, item, earlier), item) !=
                   TENON_OK;
    }
    return is_first;
}

// Whether the limits of `job` leave out `item` in `socket`, which is a point of `part`.
static bool is_past_depth_limit(const unfolding *job, const tn_parent_chain *part,
                                const tn_joint_rule *rule, uint32_t socket, uint32_t item,
                                bool is_nested) {
    tn_space *space = job->space;
    if (is_nested && part->depth >= job->nesting_depth_limit) {
        return !job->keeps_chains ||
               !continues_chain(space->domain, part, space->sockets.data[socket].point, item);
    }
    return part->depth >= job->depth_limit && item != rule->default_item;
}

static void unfold_candidates(unfolding *job, const tn_parent_chain *part,
                              const tn_joint_rule *rule, uint32_t socket) {
    tn_space *space = job->space;
    tn_search_domain *domain = space->domain;
    tn_range list = domain->lists.data[tn_find_candidate_list(domain, rule)];
    for (uint32_t i = list.first; i < list.end && !is_unfolding_aborted(job); i++) {
        uint32_t item = domain->candidates.data[i];
        domain->work += 4;
        bool uses_inventory = space->inventory && item != rule->default_item;
        if ((uses_inventory &&
             !has_spare_inventory(space, space->sockets.data[socket].owner, item)) ||
            !tn_can_add_part(domain, part, rule, item)) {
            continue;
        }
        tn_nesting nesting = tn_classify_nesting(domain, part, rule, item);
        bool is_nested = nesting == TN_NESTED;
        if (nesting == TN_NESTED_IN_CONFLICT) {
            continue;
        }
        if (is_past_depth_limit(job, part, rule, socket, item, is_nested)) {
            space->is_truncated = true;
            space->truncates_required_point |= (rule->flags & TN_JOINT_REQUIRED) != 0;
            space->sockets.data[socket].is_truncated = true;
            continue;
        }
        tn_parent_chain child = tn_extend_chain(part, rule, item, TENON_NONE);
        job->nesting_level += is_nested;
        unfold_option(job, &child, socket, uses_inventory);
        job->nesting_level -= is_nested;
    }
}

// Returns the option of `default_item`, or else the empty option, or else the first.
static uint32_t find_default_option(const tn_space *space, tn_range options,
                                    uint32_t default_item) {
    uint32_t default_option = options.first;
    for (uint32_t at = options.first; at < options.end; at = space->options.data[at].end) {
        uint32_t item = space->options.data[at].item;
        if (item == default_item) {
            return at;
        }
        default_option = item == TENON_NONE ? at : default_option;
    }
    return default_option;
}

// Returns false if the socket has no option, or unfolding is aborted.
static bool unfold_socket(unfolding *job, const tn_parent_chain *part, tn_socket socket,
                          tn_pin pin) {
    tn_space *space = job->space;
    const tn_joint_rule *rule = tn_get_point_rule(space->domain->db, part->item, socket.point);
    uint32_t index = space->sockets.count;
    if (!TN_ADD(space->domain->pool, space->sockets, socket)) {
        return false;
    }
    socket.options.first = space->options.count;
    if (!pin.is_fixed) {
        unfold_candidates(job, part, rule, index);
    }
    if (pin.item == TENON_NONE ? !(rule->flags & TN_JOINT_REQUIRED)
                               : pin.start_part != TENON_NONE ||
                                     tn_can_add_part(space->domain, part, rule, pin.item)) {
        tn_parent_chain child = tn_extend_chain(part, rule, pin.item, pin.start_part);
        unfold_option(job, &child, index, false);
    }
    socket.options.end = space->options.count;
    socket.end = space->sockets.count;
    socket.default_option = find_default_option(space, socket.options, rule->default_item);
    socket.is_truncated = space->sockets.data[index].is_truncated;
    space->sockets.data[index] = socket;
    return socket.options.first < socket.options.end && !is_unfolding_aborted(job);
}

// Whether two copies of `item` could `set` or `override` another part's stat to different values.
// Tree order breaks that tie, so such copies are not interchangeable.
static bool is_order_dependent(tn_search_domain *domain, uint32_t item) {
    tn_entries entries = tn_get_modifier_entries(domain->db, item);
    uint32_t replacing_count = 0;
    bool has_condition = false;
    domain->work += entries.count;
    for (uint32_t i = 0; i < entries.count; i++) {
        tn_modifier modifier = tn_decode_modifier(domain->db, &entries, i);
        if (tn_is_replacing_op(modifier.op) && modifier.target != TENON_TO_SELF) {
            if (modifier.program != TENON_NONE) {
                return true;
            }
            replacing_count++;
            has_condition |= modifier.condition != TENON_NONE;
        }
    }
    return replacing_count > 1 && has_condition;
}

// Symmetry breaking iterates both sockets in step, so their options must be identical. A default
// can make two points of one `count` differ, and a forged database can group any two points.
static bool are_sockets_symmetric(const tn_space *space, uint32_t earlier, uint32_t later) {
    tn_range first = space->sockets.data[earlier].options;
    tn_range second = space->sockets.data[later].options;
    uint32_t count = first.end - first.first;
    bool are_equal = count == second.end - second.first;
    for (uint32_t i = 0; are_equal && i < count; i++) {
        const tn_option *a = &space->options.data[first.first + i];
        const tn_option *b = &space->options.data[second.first + i];
        are_equal = a->item == b->item && a->uses_inventory == b->uses_inventory &&
                    a->point_class == b->point_class && a->socket - earlier == b->socket - later &&
                    a->end - first.first == b->end - second.first &&
                    (a->item == TENON_NONE || !is_order_dependent(space->domain, a->item));
    }
    return are_equal;
}

static bool is_flat_point(const unfolding *job, const tn_joint_rule *rule, tn_pin pin) {
    return job->is_recursive && !pin.is_fixed &&
           job->is_recursive[tn_find_candidate_list(job->space->domain, rule)];
}

// Adds a class if `rule` is in none.
static uint8_t intern_point_class(unfolding *job, const tn_joint_rule *rule) {
    tn_space *space = job->space;
    bool are_defaults_special = space->inventory || space->domain->awaits_host;
    for (uint32_t index = TN_NO_POINT_CLASS + 1; index < TN_POINT_CLASS_LIMIT; index++) {
        const tn_joint_rule *known = space->point_classes[index];
        space->domain->work++;
        if (!known || (known->kind == rule->kind && known->tags == rule->tags &&
                       !((known->flags ^ rule->flags) & TN_JOINT_REQUIRED) &&
                       (!are_defaults_special || known->default_item == rule->default_item))) {
            space->point_classes[index] = rule;
            return (uint8_t)index;
        }
    }
    job->has_overflowed = true;
    return TN_NO_POINT_CLASS + 1;
}

static void add_flat_points(unfolding *job, const tn_parent_chain *part, uint32_t option) {
    tn_space *space = job->space;
    tn_list points = tn_get_item_points(space->domain->db, part->item);
    uint32_t group = 0;
    for (uint32_t point = 0; point < points.count; point++) {
        const tn_joint_rule *rule = tn_get_joint_rule(space->domain->db, points.data[point]);
        group = rule->flags & TN_JOINT_REPEATS ? group : point;
        if (is_flat_point(job, rule, tn_get_pin(space->domain, part, point))) {
            tn_flat_point flat_point = {option, (uint8_t)point, (uint8_t)group,
                                        intern_point_class(job, rule), 0};
            job->created_count++;
            space->domain->work += 8;
            (void)TN_ADD(space->domain->pool, space->flat_points, flat_point);
        }
    }
}

// Recurses once for each level of an assembly.
static bool unfold_points(unfolding *job, const tn_parent_chain *part, uint32_t option) {
    tn_space *space = job->space;
    tn_list points = tn_get_item_points(space->domain->db, part->item);
    if (job->is_recursive) {
        add_flat_points(job, part, option);
    }
    uint32_t group = 0;
    uint32_t last_free = TENON_NONE;
    for (uint32_t point = 0; point < points.count; point++) {
        const tn_joint_rule *rule = tn_get_joint_rule(space->domain->db, points.data[point]);
        if (!(rule->flags & TN_JOINT_REPEATS)) {
            group = point;
            last_free = TENON_NONE;
        }
        tn_pin pin = tn_get_pin(space->domain, part, point);
        if (is_flat_point(job, rule, pin)) {
            continue;
        }
        uint32_t index = space->sockets.count;
        tn_socket socket = {.owner = option,
                            .symmetric = TENON_NONE,
                            .point = (uint8_t)point,
                            .group = (uint8_t)group,
                            .flags = (uint8_t)rule->flags};
        if (!unfold_socket(job, part, socket, pin)) {
            return false;
        }
        if (!pin.is_fixed && last_free != TENON_NONE &&
            are_sockets_symmetric(space, last_free, index)) {
            space->sockets.data[index].symmetric = last_free;
        }
        last_free = pin.is_fixed ? last_free : index;
    }
    return true;
}

// ---- Flat sockets ----

// An item that could be in some point of a class.
typedef struct flat_candidate {
    uint32_t item;
    uint8_t point_class;
    // Candidates that all conflict with themselves and with each other share one socket. This is
    // the index of the first of them, or TENON_NONE for a candidate that may repeat.
    uint32_t clique;
} flat_candidate;

typedef struct flat_host {
    const tn_parent_chain *chain;
    uint32_t option;
    TN_ARRAY(flat_candidate) candidates;
} flat_host;

static uint32_t begin_flat_socket(tn_space *space, uint32_t owner) {
    tn_socket socket = {
        .owner = owner, .options.first = space->options.count, .symmetric = TENON_NONE};
    return TN_ADD(space->domain->pool, space->sockets, socket) ? space->sockets.count - 1 : 0;
}

// Returns false if `candidate` can never be complete.
static bool unfold_flat_option(unfolding *job, const flat_host *host, uint32_t socket,
                               flat_candidate candidate) {
    tn_space *space = job->space;
    const tn_joint_rule *rule = space->point_classes[candidate.point_class];
    tn_parent_chain child = tn_extend_chain(host->chain, rule, candidate.item, TENON_NONE);
    uint32_t index = space->options.count;
    unfold_option(job, &child, socket, space->inventory && candidate.item != rule->default_item);
    if (space->options.count == index) {
        return false;
    }
    space->options.data[index].point_class = candidate.point_class;
    return true;
}

static void add_class_candidates(unfolding *job, flat_host *host, uint32_t socket,
                                 uint8_t point_class) {
    tn_space *space = job->space;
    tn_search_domain *domain = space->domain;
    const tn_joint_rule *rule = space->point_classes[point_class];
    tn_range list = domain->lists.data[tn_find_candidate_list(domain, rule)];
    for (uint32_t i = list.first; i < list.end && !is_unfolding_aborted(job); i++) {
        flat_candidate candidate = {domain->candidates.data[i], point_class, TENON_NONE};
        bool uses_inventory = space->inventory && candidate.item != rule->default_item;
        domain->work += 4;
        if ((!uses_inventory || has_spare_inventory(space, host->option, candidate.item)) &&
            tn_can_add_part(domain, host->chain, rule, candidate.item) &&
            unfold_flat_option(job, host, socket, candidate)) {
            (void)TN_ADD(domain->pool, host->candidates, candidate);
        }
    }
}

// Unfolds each candidate once, in a temporary socket, since its points may be of further classes.
// Returns the most flat parts that the host could have.
static uint32_t find_flat_candidates(unfolding *job, flat_host *host) {
    tn_space *space = job->space;
    uint32_t first_option = space->options.count;
    uint32_t socket = begin_flat_socket(space, host->option);
    uint64_t visited_classes = 0;
    for (uint32_t i = tn_find_flat_points(space, host->option).first;
         i < space->flat_points.count && !is_unfolding_aborted(job); i++) {
        tn_flat_point point = space->flat_points.data[i];
        if (space->options.data[point.owner].host == host->option &&
            !(visited_classes >> point.point_class & 1)) {
            visited_classes |= (uint64_t)1 << point.point_class;
            add_class_candidates(job, host, socket, point.point_class);
        }
    }
    if (is_unfolding_aborted(job)) {
        return 0;
    }
    uint32_t capacity =
        visited_classes ? tn_assign_flat_capacities(space, host->option, first_option) : 0;
    truncate_space(space, first_option, socket);
    return capacity;
}

static bool conflicts_with_clique(tn_search_domain *domain, const flat_host *host, uint32_t index,
                                  uint32_t clique) {
    const flat_candidate *candidates = host->candidates.data;
    for (uint32_t i = clique; i < index; i++) {
        domain->work +=
            tn_get_conflict_work(domain->db, candidates[i].item, candidates[index].item);
        if (candidates[i].clique == clique &&
            tn_match_neighbors(domain->db, candidates[i].item, candidates[index].item) ==
                TENON_OK) {
            return false;
        }
    }
    return true;
}

static void assign_cliques(tn_search_domain *domain, flat_host *host) {
    for (uint32_t i = 0; i < host->candidates.count && !tn_is_domain_aborted(domain); i++) {
        flat_candidate *candidate = &host->candidates.data[i];
        if (tn_match_neighbors(domain->db, candidate->item, candidate->item) == TENON_OK) {
            continue;
        }
        uint32_t clique = 0;
        while (clique < i && (host->candidates.data[clique].clique != clique ||
                              !conflicts_with_clique(domain, host, i, clique))) {
            clique++;
        }
        domain->work += clique;
        candidate->clique = clique;
    }
}

// Returns the index of the socket, whose options are the candidates with that `clique`.
static uint32_t unfold_flat_socket(unfolding *job, const flat_host *host, uint32_t clique) {
    tn_space *space = job->space;
    uint32_t index = begin_flat_socket(space, host->option);
    for (uint32_t i = 0; i < host->candidates.count && !is_unfolding_aborted(job); i++) {
        space->domain->work++;
        if (host->candidates.data[i].clique == clique) {
            unfold_flat_option(job, host, index, host->candidates.data[i]);
        }
    }
    tn_parent_chain empty = {
        .item = TENON_NONE, .start_part = TENON_NONE, .depth = host->chain->depth + 1};
    unfold_option(job, &empty, index, false);
    tn_socket *socket = &space->sockets.data[index];
    socket->options.end = space->options.count;
    socket->end = space->sockets.count;
    socket->default_option = space->options.count - 1;
    return index;
}

static void unfold_flat_sockets(unfolding *job, const tn_parent_chain *chain, uint32_t option) {
    tn_space *space = job->space;
    flat_host host = {.chain = chain, .option = option};
    uint32_t capacity = find_flat_candidates(job, &host);
    bool has_repeatable = false;
    assign_cliques(space->domain, &host);
    for (uint32_t i = 0; i < host.candidates.count && !is_unfolding_aborted(job); i++) {
        has_repeatable |= host.candidates.data[i].clique == TENON_NONE;
        if (host.candidates.data[i].clique == i) {
            unfold_flat_socket(job, &host, i);
        }
    }
    uint32_t previous = TENON_NONE;
    for (uint32_t i = 0; has_repeatable && i < capacity && !is_unfolding_aborted(job); i++) {
        uint32_t index = unfold_flat_socket(job, &host, TENON_NONE);
        space->sockets.data[index].symmetric = previous;
        previous = index;
    }
    TN_RELEASE(&space->domain->pool->memory, host.candidates);
}

// ---- Layout selection ----

// Whether the space is within the limits of `job`.
static bool try_unfolding(unfolding job) {
    tn_space *space = job.space;
    tn_parent_chain root = tn_make_root_chain(space->domain);
    truncate_space(space, 0, 0);
    space->is_truncated = space->truncates_required_point = false;
    if (TN_ADD(space->domain->pool, space->sockets, (tn_socket){.symmetric = TENON_NONE})) {
        unfold_option(&job, &root, 0, false);
        space->sockets.data->options.end = space->options.count;
        space->sockets.data->end = space->sockets.count;
    }
    space->has_self_nesting |= job.nested_count > 0;
    return !is_unfolding_aborted(&job);
}

// Raises `*limit`, a field of `*job`, to the greatest depth at which the space fits. False if it
// does not fit at the initial value.
static bool unfold_to_greatest_depth(unfolding *job, uint32_t *limit) {
    if (!try_unfolding(*job)) {
        return false;
    }
    while (*limit < TENON_MAX_DEPTH) {
        ++*limit;
        if (!try_unfolding(*job)) {
            --*limit;
            return try_unfolding(*job);
        }
    }
    return true;
}

// Tries the layouts from the most exact to the least: a small tree, a flat space, a large tree, a
// tree without its deepest self-nested parts, and a tree without its deepest levels.
static bool unfold_best_layout(tn_space *space, bool may_flatten) {
    unfolding job = {.space = space,
                     .depth_limit = TENON_MAX_DEPTH,
                     .nesting_depth_limit = TENON_MAX_DEPTH,
                     .nested_limit = MAX_NESTED_BEFORE_FLATTENING};
    if (try_unfolding(job)) {
        return true;
    }
    if (space->has_self_nesting) {
        job.nested_limit = MAX_UNFOLDED_OPTIONS;
        job.is_recursive = may_flatten ? tn_find_recursive_lists(space->domain) : NULL;
        if (job.is_recursive && try_unfolding(job)) {
            return true;
        }
        job.is_recursive = NULL;
        if (try_unfolding(job)) {
            return true;
        }
    }
    job.nested_limit = MAX_NESTED_WHEN_TRUNCATED;
    job.nesting_depth_limit = 0;
    job.keeps_chains = true;
    if (space->has_self_nesting && unfold_to_greatest_depth(&job, &job.nesting_depth_limit)) {
        return true;
    }
    job.nested_limit = MAX_UNFOLDED_OPTIONS;
    job.keeps_chains = false;
    job.depth_limit = 1;
    return unfold_to_greatest_depth(&job, &job.depth_limit);
}

static void link_options_by_item(tn_space *space) {
    memset(space->first_with_item, 0xFF,
           space->domain->items.count * sizeof *space->first_with_item);
    for (uint32_t at = space->options.count; at-- > 0;) {
        tn_option *option = &space->options.data[at];
        if (option->item != TENON_NONE) {
            option->next_with_item = tn_get_first_option(space, option->item);
            space->first_with_item[tn_get_item_position(space->domain, option->item)] = at;
        }
    }
}

tenon_status tn_unfold_space(tn_space *space, tn_search_domain *domain, const uint32_t *inventory,
                             uint32_t inventory_count, bool may_flatten, tenon_error *error) {
    tn_pool *pool = domain->pool;
    *space = (tn_space){.domain = domain,
                        .first_with_item = TN_POOL_NEW(pool, uint32_t, domain->items.count),
                        .inventory =
                            inventory ? TN_POOL_NEW(pool, uint32_t, domain->items.count) : NULL};
    for (uint32_t i = 0; inventory && space->inventory && i < inventory_count; i++) {
        if (domain->item_positions[inventory[i]] != 0) {
            space->inventory[tn_get_item_position(space->domain, inventory[i])]++;
        }
    }
    bool fits = !pool->has_failed && unfold_best_layout(space, may_flatten);
    if (pool->has_failed) {
        return tn_report_status(error, TENON_OUT_OF_MEMORY);
    }
    if (tn_is_domain_aborted(domain)) {
        return TENON_OK;
    }
    if (!fits) {
        return TN_FAIL(
            error, TENON_PAST_LIMIT,
            "the search space exceeds %d options: name more of the parts, or give an inventory",
            MAX_UNFOLDED_OPTIONS);
    }
    link_options_by_item(space);
    return TENON_OK;
}

static uint32_t find_first_flat_point(const tn_space *space, uint32_t min_owner) {
    tn_range range = {0, space->flat_points.count};
    while (range.first < range.end) {
        uint32_t middle = range.first + (range.end - range.first) / 2;
        if (space->flat_points.data[middle].owner < min_owner) {
            range.first = middle + 1;
        } else {
            range.end = middle;
        }
    }
    return range.first;
}

tn_range tn_find_flat_points(const tn_space *space, uint32_t option) {
    return (tn_range){find_first_flat_point(space, option),
                      find_first_flat_point(space, option + 1)};
}

bool tn_has_flat_points_within(const tn_space *space, uint32_t option) {
    return find_first_flat_point(space, option) <
           find_first_flat_point(space, space->options.data[option].end);
}

tenon_status tn_build_assembly(const tn_space *space, tn_build build, tenon_assembly *assembly) {
    const tenon_assembly *start = &space->domain->start;
    tn_placement placements[TENON_MAX_PARTS];
    TN_TRY(tn_arrange_build(space, build, placements, NULL));
    if (!tn_reserve_parts(assembly, assembly->parts.count + build.count) ||
        !tn_assembly_reserve(assembly, start)) {
        return TENON_OUT_OF_MEMORY;
    }
    tn_part parts[TENON_MAX_PARTS];
    uint16_t part_indexes[TENON_MAX_PARTS]; // by part of the start assembly
    for (uint32_t i = 0; i < build.count; i++) {
        const tn_option *option = &space->options.data[build.options[i]];
        tn_placement placement = placements[i];
        parts[placement.part] = (tn_part){.item = option->item,
                                          .point = placement.point,
                                          .depth = placement.depth,
                                          .point_flags = placement.point_flags};
        if (option->start_part != TENON_NONE) {
            part_indexes[option->start_part] = placement.part;
        }
    }
    tn_splice_subtree(assembly, &(tn_site){.end = assembly->parts.count},
                      (tn_subtree){parts, build.count, NULL});
    TN_ASSIGN(assembly->instance_values, start->instance_values);
    TN_ASSIGN(assembly->heap.words, start->heap.words);
    for (uint32_t i = 0; i < assembly->instance_values.count; i++) {
        tn_instance_value *instance_value = &assembly->instance_values.data[i];
        instance_value->key = tn_make_instance_key(
            part_indexes[tn_get_instance_part(instance_value)], instance_value->key & UINT16_MAX);
    }
    tn_assembly_finalize(assembly);
    return TENON_OK;
}

uint64_t tn_hash_build(const tn_space *space, tn_build build) {
    tn_placement placements[TENON_MAX_PARTS];
    uint8_t indexes[TENON_MAX_PARTS];             // in `build`, by part
    uint64_t children[TENON_MAX_DEPTH + 2] = {0}; // by depth: a sum, which ignores order
    if (tn_arrange_build(space, build, placements, NULL) != TENON_OK) {
        return 0;
    }
    for (uint32_t i = 0; i < build.count; i++) {
        indexes[placements[i].part] = (uint8_t)i;
    }
    for (uint32_t part = build.count; part-- > 0;) {
        const tn_option *option = &space->options.data[build.options[indexes[part]]];
        tn_placement placement = placements[indexes[part]];
        bool is_distinguished =
            option->start_part != TENON_NONE && space->domain->is_distinguished[option->start_part];
        uint64_t hash = tn_mix_hash((uint64_t)(placement.group + 1u) << 32, option->item);
        hash = tn_mix_hash(tn_mix_hash(hash, children[placement.depth + 1]),
                           is_distinguished ? option->start_part : 0);
        children[placement.depth + 1] = 0;
        children[placement.depth] += hash;
    }
    return children[0];
}
