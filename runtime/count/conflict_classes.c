#include "count_table.h"

#include "../base/memory.h"

// Items with equal conflict lists form a class, represented by the first of them.
static void find_conflict_classes(tn_count_state *state) {
    tn_search_domain *domain = &state->domain;
    tn_table by_conflicts = {0};
    tn_ids representatives = {0};
    for (uint32_t i = 0; i < domain->items.count && !tn_is_count_aborted(&state->context); i++) {
        tn_range conflicts = tn_get_conflicts(domain, domain->items.data[i]);
        uint32_t *key = domain->conflicts.data + conflicts.first;
        uint32_t length = tn_sort_ids(key, conflicts.end - conflicts.first);
        state->classes[i] = tn_table_get(&by_conflicts, key, length);
        if (length > 0 && state->classes[i] == TENON_NONE) {
            state->classes[i] = representatives.count;
            tn_table_put(domain->pool, &by_conflicts, key, length, representatives.count);
            (void)TN_ADD(domain->pool, representatives, domain->items.data[i]);
        }
        tn_charge_domain_work(state);
    }
    size_t width = state->context.width = representatives.count / 32 + 1;
    state->context.steps += representatives.count * width;
    if (tn_is_count_aborted(&state->context)) {
        return;
    }
    size_t words = (size_t)representatives.count * width;
    uint32_t *matrix = TN_POOL_NEW(domain->pool, uint32_t, words);
    for (uint32_t row = 0; matrix && row < representatives.count; row++) {
        tn_range conflicts = tn_get_conflicts(domain, representatives.data[row]);
        for (uint32_t i = conflicts.first; i < conflicts.end; i++) {
            uint32_t position = tn_get_item_position(domain, domain->conflicts.data[i]);
            tn_set_count_bit(matrix + row * width, state->classes[position]);
        }
    }
    state->context.conflicts = matrix;
}

bool tn_add_reachable_set(tn_count_state *state, uint32_t item, uint32_t *reachable, size_t width) {
    const tenon_db *db = state->domain.db;
    bool has_grown = false;
    tn_set_count_bit(reachable, state->classes[tn_get_item_position(&state->domain, item)]);
    tn_list points = tn_get_item_points(db, item);
    for (uint32_t i = 0; i < points.count; i++) {
        const tn_joint_rule *rule = tn_get_joint_rule(db, points.data[i]);
        size_t skipped = rule->flags & TN_JOINT_EQUIP ? state->context.width : 0;
        has_grown |= tn_unite_bits(reachable + skipped, tn_get_reachable_set(state, rule) + skipped,
                                   width - skipped);
    }
    state->context.steps += (1 + points.count) * (1 + width / 16);
    return has_grown;
}

// Nesting can be cyclic, so this iterates to a fixpoint.
static void find_reachable_sets(tn_count_state *state) {
    const tn_search_domain *domain = &state->domain;
    size_t width = state->reachable_width = state->context.width + domain->items.count / 32 + 1;
    state->context.steps += domain->lists.count * width;
    if (tn_is_count_aborted(&state->context)) {
        return;
    }
    size_t words = (size_t)domain->lists.count * width;
    state->reachable_sets = TN_POOL_NEW(domain->pool, uint32_t, words);
    // The first pass adds each list's own items without setting `has_grown`, so two are needed.
    bool has_grown = true;
    for (uint32_t pass = 0; (has_grown || pass < 2) && !tn_is_count_aborted(&state->context);
         pass++) {
        has_grown = false;
        for (uint32_t list = domain->lists.count; list-- > 0;) {
            uint32_t *reachable = state->reachable_sets + list * width;
            for (uint32_t i = domain->lists.data[list].first;
                 i < domain->lists.data[list].end && !tn_is_count_aborted(&state->context); i++) {
                uint32_t item = domain->candidates.data[i];
                tn_set_count_bit(reachable + state->context.width,
                                 tn_get_item_position(&state->domain, item));
                has_grown |= tn_add_reachable_set(state, item, reachable, width);
            }
        }
    }
}

void tn_prepare_count(tn_count_state *state) {
    tn_charge_domain_work(state);
    state->classes = TN_POOL_NEW(state->domain.pool, uint32_t, state->domain.items.count);
    find_conflict_classes(state);
    find_reachable_sets(state);
}
