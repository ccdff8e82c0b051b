#include "search_state.h"

// ---- Structural constraints ----

static void push_constant_term(tn_lowering *job, uint32_t host, uint32_t option, double value) {
    if (value != 0 && tn_is_live(job->graph->decisions, option)) {
        tn_push_term(job, host,
                     (tn_guarded_term){option, tn_make_constant(job->graph, value), TN_ONE});
    }
}

static uint32_t pop_sum(tn_lowering *job, uint32_t host, uint32_t first_term) {
    return tn_pop_terms(job, (tn_formula){.kind = TN_FORMULA_SUM, .scope = host}, first_term);
}

static void add_structure_inequality(tenon_search *search, uint32_t host, uint32_t lesser,
                                     uint32_t greater) {
    uint32_t formula = tn_apply_opcode(&search->graph, TN_DO_LESS_EQUAL, lesser, greater);
    if (formula != TN_ONE) {
        (void)TN_ADD(&search->pool, search->constraints, (tn_constraint){host, formula});
    }
}

// The flat parts of `point_class` in the object of `host`, minus its flat points of that class. For
// TN_NO_POINT_CLASS, all its flat parts minus the capacities of its flat points.
static uint32_t lower_point_shortage(tn_lowering *job, uint32_t host, uint32_t point_class) {
    const tn_space *space = job->space;
    uint32_t first_term = job->terms.count;
    uint32_t next_point = tn_find_flat_points(space, host).first;
    bool is_total = point_class == TN_NO_POINT_CLASS;
    for (uint32_t at = host; at < space->options.data[host].end; at++) {
        const tn_option *option = &space->options.data[at];
        double shortage = is_total ? option->point_class != TN_NO_POINT_CLASS
                                   : option->point_class == point_class;
        for (; next_point < space->flat_points.count &&
               space->flat_points.data[next_point].owner == at;
             next_point++) {
            tn_flat_point point = space->flat_points.data[next_point];
            shortage -= is_total ? point.capacity : point.point_class == point_class;
        }
        push_constant_term(job, host, at, option->host == host ? shortage : 0);
        job->graph->work += 2;
    }
    return pop_sum(job, host, first_term);
}

static void constrain_flat_points(tenon_search *search, tn_lowering *job, uint32_t host) {
    add_structure_inequality(search, host, lower_point_shortage(job, host, TN_NO_POINT_CLASS),
                             TN_ZERO);
    for (uint32_t index = TN_NO_POINT_CLASS + 1;
         index < TN_POINT_CLASS_LIMIT && job->space->point_classes[index]; index++) {
        uint32_t shortage = lower_point_shortage(job, host, index);
        add_structure_inequality(search, host, shortage, TN_ZERO);
        if (job->space->point_classes[index]->flags & TN_JOINT_REQUIRED) {
            add_structure_inequality(search, host, TN_ZERO, shortage);
        }
    }
}

void tn_add_structure_constraints(tenon_search *search, tn_lowering *job) {
    const tn_space *space = job->space;
    if (space->sockets.count > TENON_MAX_PARTS) {
        uint32_t first_term = job->terms.count;
        for (uint32_t at = 0; at < space->options.count; at++) {
            push_constant_term(job, TN_ROOT_OPTION, at, space->options.data[at].item != TENON_NONE);
        }
        job->graph->work += space->options.count;
        add_structure_inequality(search, TN_ROOT_OPTION, pop_sum(job, TN_ROOT_OPTION, first_term),
                                 tn_make_constant(job->graph, TENON_MAX_PARTS));
    }
    for (uint32_t at = 0; tn_is_flat_space(space) && at < space->options.count; at++) {
        if (space->options.data[at].host == at && tn_is_live(&search->decisions, at) &&
            tn_has_flat_points_within(space, at) && !tn_is_graph_exhausted(job->graph)) {
            constrain_flat_points(search, job, at);
        }
    }
}

// ---- Validity of flat and truncated spaces ----

// An unknown formula could read anything.
static bool has_unknown_formula(const tn_graph *graph) {
    for (uint32_t i = 0; i < graph->used.count; i++) {
        if (tn_get_formula(graph, graph->used.data[i])->kind == TN_FORMULA_UNKNOWN) {
            return true;
        }
    }
    return tn_is_graph_exhausted(graph);
}

typedef struct item_modifier {
    uint32_t item;
    uint32_t stat;
    tn_modifier modifier;
} item_modifier;

typedef TN_ARRAY(item_modifier) item_modifiers;

// Lists the modifiers of the domain's items that change a lowered stat.
static item_modifiers list_relevant_modifiers(const tn_lowering *job) {
    const tn_search_domain *domain = job->space->domain;
    item_modifiers list = {0};
    for (uint32_t i = 0; i < domain->items.count; i++) {
        tn_entries entries = tn_get_modifier_entries(domain->db, domain->items.data[i]);
        for (uint32_t position = 0; position < entries.count; position++) {
            item_modifier entry = {domain->items.data[i],
                                   tn_get_entry_stat(&entries, entries.data[position]),
                                   tn_decode_modifier(domain->db, &entries, position)};
            if (job->is_indexed[entry.stat]) {
                (void)TN_ADD(job->pool, list, entry);
            }
        }
        job->graph->work += 1 + 4 * entries.count;
    }
    return list;
}

// What a flat space leaves undetermined about some option of an item.
enum {
    HAS_UNKNOWN_PARENT = 1,
    HAS_UNKNOWN_CHILDREN = 2,
    HAS_UNKNOWN_DEPTH = 4
};

// Returns those bits by item position, or NULL when out of memory.
static const uint8_t *classify_flat_items(const tn_lowering *job) {
    const tn_space *space = job->space;
    const tn_option *options = space->options.data;
    uint8_t *flags = TN_POOL_NEW(job->pool, uint8_t, space->domain->items.count);
    uint32_t flat_end = 0;
    for (uint32_t at = 0; flags && at < space->options.count; at++) {
        if (options[at].point_class != TN_NO_POINT_CLASS) {
            flags[tn_get_item_position(space->domain, options[at].item)] |= HAS_UNKNOWN_PARENT;
            flags[tn_get_item_position(space->domain, options[options[at].host].item)] |=
                HAS_UNKNOWN_CHILDREN;
            flat_end = options[at].end > flat_end ? options[at].end : flat_end;
        }
        if (at < flat_end && options[at].item != TENON_NONE) {
            flags[tn_get_item_position(space->domain, options[at].item)] |= HAS_UNKNOWN_DEPTH;
        }
    }
    for (uint32_t i = 0; flags && i < space->flat_points.count; i++) {
        uint32_t item = options[space->flat_points.data[i].owner].item;
        flags[tn_get_item_position(space->domain, item)] |= HAS_UNKNOWN_CHILDREN;
    }
    return flags;
}

static bool stays_in_object(const tn_modifier *modifier) {
    return modifier->target != TENON_TO_WEARER && modifier->target != TENON_TO_ALL;
}

// Whether the depths of their source parts can decide which of two `set`s or `override`s applies.
static bool is_decided_by_depth(const tenon_db *db, const item_modifier *a,
                                const item_modifier *b) {
    const tn_modifier *first = &a->modifier;
    const tn_modifier *second = &b->modifier;
    if (a->item == b->item || a->stat != b->stat || first->op != second->op ||
        first->priority != second->priority ||
        (first->target == TENON_TO_SELF && second->target == TENON_TO_SELF)) {
        return false;
    }
    return !stays_in_object(first) || !stays_in_object(second) ||
           tn_match_neighbors(db, a->item, b->item) == TENON_OK;
}

static bool competes_by_depth(const tn_lowering *job, const item_modifiers *list,
                              const item_modifier *entry) {
    if (!tn_is_replacing_op(entry->modifier.op)) {
        return false;
    }
    for (uint32_t i = 0; i < list->count; i++) {
        job->graph->work += 4;
        if (tn_is_graph_exhausted(job->graph) ||
            is_decided_by_depth(job->db, entry, &list->data[i])) {
            return true;
        }
    }
    return false;
}

bool tn_depends_on_arrangement(const tn_lowering *job) {
    if (!tn_is_flat_space(job->space)) {
        return false;
    }
    const uint8_t *item_flags = classify_flat_items(job);
    item_modifiers list = list_relevant_modifiers(job);
    bool depends = !item_flags || job->reads_arrangement || has_unknown_formula(job->graph);
    for (uint32_t i = 0; !depends && i < list.count; i++) {
        const item_modifier *entry = &list.data[i];
        uint32_t flags = item_flags[tn_get_item_position(job->space->domain, entry->item)];
        uint32_t target = entry->modifier.target;
        depends = (target == TENON_TO_PARENT && (flags & HAS_UNKNOWN_PARENT)) ||
                  (target == TENON_TO_CHILDREN && (flags & HAS_UNKNOWN_CHILDREN)) ||
                  ((flags & HAS_UNKNOWN_DEPTH) && competes_by_depth(job, &list, entry));
    }
    TN_RELEASE(&job->pool->memory, list);
    return depends;
}

// An equipped object affects the rest of the assembly only by modifiers to its wearer or to all.
static bool is_socket_irrelevant(const tn_lowering *job, const item_modifiers *list,
                                 const tn_socket *socket) {
    if (!(socket->flags & TN_JOINT_EQUIP)) {
        return false;
    }
    for (uint32_t i = 0; i < list->count; i++) {
        const item_modifier *entry = &list->data[i];
        uint32_t key[] = {socket->owner, entry->stat, TENON_NONE};
        bool may_be_read = job->db->stats.data[entry->stat].type == TENON_FLAGS ||
                           tn_table_get(&job->memo, key, TN_COUNT_OF(key)) != TENON_NONE;
        job->graph->work += 4;
        if (entry->modifier.target == TENON_TO_ALL ||
            (entry->modifier.target == TENON_TO_WEARER && may_be_read)) {
            return false;
        }
    }
    return !tn_is_graph_exhausted(job->graph);
}

bool tn_are_truncated_parts_irrelevant(const tn_lowering *job) {
    const tn_space *space = job->space;
    item_modifiers list = list_relevant_modifiers(job);
    bool are_irrelevant = !space->truncates_required_point && !has_unknown_formula(job->graph);
    for (uint32_t i = 0; are_irrelevant && i < space->sockets.count; i++) {
        are_irrelevant = !space->sockets.data[i].is_truncated ||
                         is_socket_irrelevant(job, &list, &space->sockets.data[i]);
    }
    TN_RELEASE(&job->pool->memory, list);
    return are_irrelevant;
}
