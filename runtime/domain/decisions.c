#include "decisions.h"

bool tn_init_decisions(tn_decisions *decisions, const tn_space *space) {
    tn_pool *pool = space->domain->pool;
    uint32_t options = space->options.count;
    *decisions = (tn_decisions){.space = space};
    decisions->states = TN_POOL_NEW(pool, uint8_t, options);
    decisions->trail = TN_POOL_NEW(pool, uint32_t, options);
    decisions->live = TN_POOL_NEW(pool, tn_live_socket, space->sockets.count);
    decisions->live_options = TN_POOL_NEW(pool, uint32_t, options);
    decisions->live_epochs = TN_POOL_NEW(pool, uint32_t, options);
    decisions->first_live = TN_POOL_NEW(pool, uint32_t, options);
    decisions->live_counts = TN_POOL_NEW(pool, uint32_t, space->sockets.count);
    return !pool->has_failed;
}

bool tn_exclude_option(tn_decisions *decisions, uint32_t option) {
    TN_ASSERT(option < decisions->space->options.count);
    if (decisions->states[option] == TN_UNDECIDED) {
        decisions->states[option] = TN_EXCLUDED;
        decisions->trail[decisions->trail_length++] = option;
    }
    return !tn_is_selected(decisions, option);
}

void tn_undo_decisions(tn_decisions *decisions, uint32_t trail_length) {
    TN_ASSERT(trail_length <= decisions->trail_length);
    while (decisions->trail_length > trail_length) {
        decisions->states[decisions->trail[--decisions->trail_length]] = TN_UNDECIDED;
    }
}

static bool exclude_conflicting_options(tn_decisions *decisions, uint32_t selected) {
    const tn_space *space = decisions->space;
    const tn_option *options = space->options.data;
    tn_range conflicts = tn_get_conflicts(space->domain, options[selected].item);
    for (uint32_t i = conflicts.first; i < conflicts.end; i++) {
        for (uint32_t at = tn_get_first_option(space, space->domain->conflicts.data[i]);
             at != TENON_NONE; at = options[at].next_with_item) {
            decisions->work++;
            if (at != selected && options[at].host == options[selected].host &&
                !tn_exclude_option(decisions, at)) {
                return false;
            }
        }
    }
    return true;
}

static void exclude_if_inventory_exhausted(tn_decisions *decisions, uint32_t item) {
    const tn_space *space = decisions->space;
    const tn_option *options = space->options.data;
    uint32_t remaining = space->inventory[tn_get_item_position(space->domain, item)];
    for (uint32_t at = tn_get_first_option(space, item); at != TENON_NONE;
         at = options[at].next_with_item) {
        remaining -= options[at].uses_inventory && tn_is_selected(decisions, at);
        decisions->work++;
    }
    for (uint32_t at = tn_get_first_option(space, item); remaining == 0 && at != TENON_NONE;
         at = options[at].next_with_item) {
        if (options[at].uses_inventory) {
            tn_exclude_option(decisions, at);
        }
    }
}

bool tn_select_option(tn_decisions *decisions, uint32_t option) {
    const tn_option *options = decisions->space->options.data;
    if (decisions->states[option] != TN_UNDECIDED) {
        return tn_is_selected(decisions, option);
    }
    decisions->states[option] = TN_SELECTED;
    decisions->trail[decisions->trail_length++] = option;
    tn_range siblings = decisions->space->sockets.data[options[option].socket].options;
    for (uint32_t at = siblings.first; at < siblings.end; at = options[at].end) {
        tn_exclude_option(decisions, at);
    }
    if (options[option].uses_inventory) {
        exclude_if_inventory_exhausted(decisions, options[option].item);
    }
    return options[option].item == TENON_NONE || exclude_conflicting_options(decisions, option);
}

// The offsets of the first and the last option of `socket` that are not excluded.
static tn_range get_remaining_range(const tn_decisions *decisions, const tn_socket *socket) {
    tn_range remaining = {TENON_NONE, 0};
    for (uint32_t at = socket->options.first; at < socket->options.end;
         at = decisions->space->options.data[at].end) {
        if (decisions->states[at] != TN_EXCLUDED) {
            remaining.end = at - socket->options.first;
            remaining.first = remaining.first == TENON_NONE ? remaining.end : remaining.first;
        }
    }
    return remaining;
}

static bool exclude_outside_range(tn_decisions *decisions, const tn_socket *socket, uint32_t min,
                                  uint32_t max) {
    bool is_possible = true;
    for (uint32_t at = socket->options.first; at < socket->options.end;
         at = decisions->space->options.data[at].end) {
        uint32_t offset = at - socket->options.first;
        is_possible &= (offset >= min && offset <= max) || tn_exclude_option(decisions, at);
        decisions->work++;
    }
    return is_possible;
}

// Symmetry breaking: the contents of `later` must be lexicographically no less than those of its
// `symmetric` socket. Their owner must be selected.
static bool enforce_lexicographic_order(tn_decisions *decisions, uint32_t later) {
    const tn_socket *sockets = decisions->space->sockets.data;
    uint32_t earlier = sockets[later].symmetric;
    for (uint32_t at = earlier; at < sockets[earlier].end;) {
        const tn_socket *low = &sockets[at];
        const tn_socket *high = &sockets[at + (later - earlier)];
        if (!tn_is_selected(decisions, low->owner)) {
            at = low->end;
            continue;
        }
        tn_range lows = get_remaining_range(decisions, low);
        tn_range highs = get_remaining_range(decisions, high);
        if (!exclude_outside_range(decisions, low, 0, highs.end) ||
            !exclude_outside_range(decisions, high, lows.first, TENON_NONE)) {
            return false;
        }
        if (lows.first != highs.end ||
            !tn_is_selected(decisions, low->options.first + lows.first) ||
            !tn_is_selected(decisions, high->options.first + lows.first)) {
            break;
        }
        at++;
    }
    return true;
}

// A flat space has long runs of symmetric sockets, so one pass propagates back along the run.
static bool order_symmetric_run(tn_decisions *decisions, uint32_t later) {
    const tn_socket *sockets = decisions->space->sockets.data;
    for (; sockets[later].symmetric != TENON_NONE; later = sockets[later].symmetric) {
        uint32_t trail_length = decisions->trail_length;
        if (!enforce_lexicographic_order(decisions, later)) {
            return false;
        }
        if (decisions->trail_length == trail_length || !tn_is_flat_space(decisions->space)) {
            break;
        }
    }
    return true;
}

static bool list_live_socket(tn_decisions *decisions, uint32_t index) {
    const tn_socket *socket = &decisions->space->sockets.data[index];
    const tn_option *options = decisions->space->options.data;
    bool is_certain = index == 0 || tn_is_selected(decisions, socket->owner);
    if (is_certain && !order_symmetric_run(decisions, index)) {
        return false;
    }
    if (index > 0 && decisions->first_live[socket->owner] == TENON_NONE) {
        decisions->first_live[socket->owner] = decisions->live_count;
    }
    tn_range remaining = {decisions->live_option_count, decisions->live_option_count};
    for (uint32_t at = socket->options.first; at < socket->options.end; at = options[at].end) {
        decisions->work++;
        if (decisions->states[at] != TN_EXCLUDED) {
            decisions->live_options[remaining.end++] = at;
            decisions->live_epochs[at] = decisions->epoch;
            decisions->first_live[at] = TENON_NONE;
        }
    }
    decisions->live_option_count = remaining.end;
    decisions->live_counts[index] = remaining.end - remaining.first;
    decisions->live[decisions->live_count++] = (tn_live_socket){index, socket->owner, remaining};
    if (remaining.first == remaining.end) {
        return !is_certain && tn_exclude_option(decisions, socket->owner);
    }
    return !is_certain || remaining.end - remaining.first > 1 ||
           tn_select_option(decisions, decisions->live_options[remaining.first]);
}

bool tn_propagate_decisions(tn_decisions *decisions) {
    const tn_space *space = decisions->space;
    uint32_t part_count = 0;
    if (++decisions->epoch == 0) {
        memset(decisions->live_epochs, 0, space->options.count * sizeof *decisions->live_epochs);
        decisions->epoch = 1;
    }
    decisions->live_count = decisions->live_option_count = 0;
    for (uint32_t at = 0; at < space->sockets.count && part_count <= TENON_MAX_PARTS;) {
        if (at > 0 && !tn_is_live(decisions, space->sockets.data[at].owner)) {
            at = space->sockets.data[at].end;
            decisions->work++;
            continue;
        }
        if (!list_live_socket(decisions, at)) {
            return false;
        }
        if (decisions->live_counts[at++] == 1) {
            uint32_t only = decisions->live_options[decisions->live_option_count - 1];
            part_count +=
                tn_is_selected(decisions, only) && space->options.data[only].item != TENON_NONE;
        }
    }
    return part_count <= TENON_MAX_PARTS;
}

uint32_t tn_count_open_sockets(const tn_decisions *decisions) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < decisions->live_count; i++) {
        const tn_live_socket *socket = &decisions->live[i];
        count +=
            decisions->live_counts[socket->socket] > 1 && tn_is_selected(decisions, socket->owner);
    }
    return count;
}
