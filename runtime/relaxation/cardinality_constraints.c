#include "multipliers.h"

#include "../base/memory.h"

// Omitting a cut or some of its members only weakens the bound.
enum {
    MAX_CUT_MEMBERS = 1 << 20,    // over all cuts
    MAX_SEPARATION_WORK = 1 << 24 // for one relaxed solution
};

void tn_dualize_cuts(const tn_cut_pool *cuts, tn_relaxation *linear) {
    for (uint32_t i = 0; i < cuts->active.count; i++) {
        const tn_cardinality_constraint *cut = tn_get_active_cut(cuts, i);
        for (uint32_t at = cut->members.first; at < cut->members.end; at++) {
            linear->gains[cuts->members.data[at]] -= cut->multiplier;
        }
        tn_add_constant(linear, cut->multiplier * cut->max_count);
        linear->graph->work += cut->members.end - cut->members.first;
    }
}

void tn_activate_cut(tn_cut_pool *cuts, uint32_t index) {
    if (!cuts->all.data[index].is_active &&
        TN_ADD(tn_get_graph_pool(cuts->graph), cuts->active, index)) {
        cuts->all.data[index].is_active = true;
    }
}

typedef enum cut_kind {
    CUT_INVENTORY, // all options that consume one item's inventory
    CUT_UNIQUE,    // all options of one item in one object
    CUT_CONFLICT,  // a clique of the conflict graph, over two sockets
} cut_kind;

static bool can_add_cut_members(const tn_cut_pool *cuts) {
    return cuts->members.count < MAX_CUT_MEMBERS && cuts->graph->work < cuts->work_limit;
}

static void list_same_item_members(tn_cut_pool *cuts, cut_kind kind, uint32_t option) {
    const tn_space *space = cuts->graph->decisions->space;
    const tn_option *options = space->options.data;
    for (uint32_t at = tn_get_first_option(space, options[option].item); at != TENON_NONE;
         at = options[at].next_with_item) {
        cuts->graph->work++;
        if (kind == CUT_INVENTORY ? options[at].uses_inventory
                                  : options[at].host == options[option].host) {
            (void)TN_ADD(tn_get_graph_pool(cuts->graph), cuts->members, at);
        }
    }
}

// The members that one socket contributes to a clique. Most conflicts come from one tag, such as
// `optic`, and caching that tag avoids testing each pair.
typedef struct conflict_side {
    tn_range members;
    uint32_t host;
    uint32_t shared_tag;      // a tag of every member, or TENON_NONE
    uint32_t conflicting_tag; // a tag that every member conflicts with, or TENON_NONE
} conflict_side;

static bool conflicts_with_tag(const tenon_db *db, uint32_t item, uint32_t tag) {
    tn_list conflicts = tn_get_list(db, tn_get_item_traits(db, item)->conflicts);
    return tag != TENON_NONE && tn_contains_id(conflicts.data, conflicts.count, tag);
}

static bool has_optional_tag(const tenon_db *db, uint32_t item, uint32_t tag) {
    return tag != TENON_NONE && tn_has_tag(db, item, tag);
}

// The candidate tags are those by which `option`, one of `members`, conflicts with `other`.
static conflict_side make_conflict_side(const tn_cut_pool *cuts, tn_range members,
                                        const tn_option *option, const tn_option *other) {
    const tn_space *space = cuts->graph->decisions->space;
    const tenon_db *db = space->domain->db;
    conflict_side side = {
        members, option->host,
        tn_find_shared_tag(db, option->item, tn_get_item_traits(db, other->item)->conflicts),
        tn_find_shared_tag(db, other->item, tn_get_item_traits(db, option->item)->conflicts)};
    for (uint32_t i = members.first; i < members.end; i++) {
        uint32_t item = space->options.data[cuts->members.data[i]].item;
        side.shared_tag =
            has_optional_tag(db, item, side.shared_tag) ? side.shared_tag : TENON_NONE;
        side.conflicting_tag =
            conflicts_with_tag(db, item, side.conflicting_tag) ? side.conflicting_tag : TENON_NONE;
    }
    return side;
}

static bool conflicts_with_side(const tn_cut_pool *cuts, uint32_t item, const conflict_side *side) {
    const tn_space *space = cuts->graph->decisions->space;
    const tenon_db *db = space->domain->db;
    cuts->graph->work += 4;
    if (conflicts_with_tag(db, item, side->shared_tag) ||
        has_optional_tag(db, item, side->conflicting_tag)) {
        return true;
    }
    for (uint32_t i = side->members.first; i < side->members.end; i++) {
        uint32_t member = space->options.data[cuts->members.data[i]].item;
        cuts->graph->work += 3 + tn_get_conflict_work(db, member, item);
        if (tn_match_neighbors(db, member, item) == TENON_OK) {
            return false;
        }
    }
    return true;
}

// Appends the options of `socket` that conflict with every member of `side`.
static void list_side_conflicts(tn_cut_pool *cuts, uint32_t socket, conflict_side side) {
    const tn_space *space = cuts->graph->decisions->space;
    const tn_option *options = space->options.data;
    tn_range siblings = space->sockets.data[socket].options;
    for (uint32_t at = siblings.first; at < siblings.end && can_add_cut_members(cuts);
         at = options[at].end) {
        if (options[at].item != TENON_NONE && options[at].host == side.host &&
            conflicts_with_side(cuts, options[at].item, &side)) {
            (void)TN_ADD(tn_get_graph_pool(cuts->graph), cuts->members, at);
        }
    }
}

// `other` is a temporary member during the first socket's scan. The second scan adds it again.
static void list_conflict_members(tn_cut_pool *cuts, uint32_t option, uint32_t other) {
    const tn_option *options = cuts->graph->decisions->space->options.data;
    tn_ids *members = &cuts->members;
    uint32_t seed = members->count;
    if (!TN_ADD(tn_get_graph_pool(cuts->graph), *members, other)) {
        return;
    }
    list_side_conflicts(
        cuts, options[option].socket,
        (conflict_side){{seed, seed + 1}, options[other].host, TENON_NONE, TENON_NONE});
    members->data[seed] = members->data[--members->count];
    list_side_conflicts(cuts, options[other].socket,
                        make_conflict_side(cuts, (tn_range){seed, members->count}, &options[option],
                                           &options[other]));
}

static void add_violated_cut(tn_cut_pool *cuts, cut_kind kind, uint32_t option, uint32_t other) {
    const tn_space *space = cuts->graph->decisions->space;
    const tn_option *source = &space->options.data[option];
    uint32_t key[] = {kind, kind == CUT_CONFLICT ? source->socket : source->item,
                      kind == CUT_CONFLICT ? other : source->host * (kind == CUT_UNIQUE)};
    uint32_t index = tn_table_get(&cuts->indexes, key, 3);
    cuts->violating_option = option;
    if (index == TENON_NONE && can_add_cut_members(cuts)) {
        tn_cardinality_constraint cut = {
            .members.first = cuts->members.count,
            .max_count = kind == CUT_INVENTORY
                             ? space->inventory[tn_get_item_position(space->domain, source->item)]
                             : 1};
        if (kind == CUT_CONFLICT) {
            list_conflict_members(cuts, option, other);
        } else {
            list_same_item_members(cuts, kind, option);
        }
        cut.members.end = cuts->members.count;
        if (TN_ADD(tn_get_graph_pool(cuts->graph), cuts->all, cut)) {
            index = cuts->all.count - 1;
            tn_table_put(tn_get_graph_pool(cuts->graph), &cuts->indexes, key, 3, index);
        }
    }
    if (index != TENON_NONE) {
        tn_activate_cut(cuts, index);
    }
}

static void find_violated_cuts(tn_cut_pool *cuts, const bool *is_in_solution, uint32_t option) {
    const tn_space *space = cuts->graph->decisions->space;
    const tn_option *options = space->options.data;
    uint32_t item = options[option].item;
    tn_range conflicts = tn_get_conflicts(space->domain, item);
    for (uint32_t i = conflicts.first; i < conflicts.end; i++) {
        uint32_t other_item = space->domain->conflicts.data[i];
        for (uint32_t at = tn_get_first_option(space, other_item); at < option;
             at = options[at].next_with_item) {
            cuts->graph->work++;
            if (is_in_solution[at] && options[at].host == options[option].host) {
                add_violated_cut(cuts, other_item == item ? CUT_UNIQUE : CUT_CONFLICT, option, at);
            }
        }
    }
    uint32_t used = 0;
    for (uint32_t at = tn_get_first_option(space, item);
         options[option].uses_inventory && at <= option; at = options[at].next_with_item) {
        used += is_in_solution[at] && options[at].uses_inventory;
        cuts->graph->work++;
    }
    if (used > 0 && used > space->inventory[tn_get_item_position(space->domain, item)]) {
        add_violated_cut(cuts, CUT_INVENTORY, option, option);
    }
}

void tn_separate_cuts(tn_cut_pool *cuts, const tn_ids *solution, const bool *is_in_solution,
                      double smoothing) {
    cuts->violating_option = TENON_NONE;
    cuts->work_limit = cuts->graph->work + MAX_SEPARATION_WORK;
    // A solution with more parts is infeasible anyway.
    for (uint32_t i = 0; i < solution->count && i < TENON_MAX_PARTS; i++) {
        find_violated_cuts(cuts, is_in_solution, solution->data[i]);
    }
    for (uint32_t i = 0; i < cuts->active.count; i++) {
        tn_cardinality_constraint *cut = tn_get_active_cut(cuts, i);
        double violation = -(double)cut->max_count;
        for (uint32_t at = cut->members.first; at < cut->members.end; at++) {
            violation += is_in_solution[cuts->members.data[at]];
        }
        violation = violation * smoothing + cut->violation * (1 - smoothing);
        cut->violation = violation > 0 || cut->multiplier > 0 ? violation : 0;
    }
}
