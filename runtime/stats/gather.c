// The fast path of resolving. The next stat and operation are unpredictable, so it branches on
// neither. Modifiers of a stat with no slot accumulate in slot 0, which is never read; a second
// pass gives them slots only if such a stat is requested.
#include "outcome.h"
#include "targets.h"

enum {
    LAST_EPOCH = 1 << 30
};

static void start_epoch(tenon_outcome *outcome) {
    outcome->epoch += (int32_t)outcome->slots.count;
    if (TN_UNLIKELY(outcome->epoch > LAST_EPOCH)) {
        memset(outcome->slot_marks, 0, tn_get_outcome_db(outcome)->stats.count * sizeof(int32_t));
        outcome->epoch = 0;
    }
    outcome->slots.data[0] = TN_NEUTRAL_SLOT;
    outcome->slots.data[0].flags = TN_SLOT_UNGATHERED;
    outcome->links.count = 0;
    outcome->targets_non_root = false;
}

// The bases have distinct stats, so they take consecutive slots.
static TN_NOINLINE void gather_bases(tenon_outcome *outcome, uint32_t item) {
    static const tn_slot NEUTRAL = {.accumulators = TN_NEUTRAL_ACCUMULATORS};
    tn_entries bases = tn_get_base_entries(tn_get_outcome_db(outcome), item);
    tn_slot *slot = outcome->slots.data + 1;
    int32_t *marks = outcome->slot_marks;
    int32_t mark = outcome->epoch;
    outcome->slots.count = 1 + bases.count;
    for (const uint32_t *at = bases.data; at < bases.data + bases.count; at++, slot++) {
        uint32_t entry = *at;
        memcpy(slot, &NEUTRAL, sizeof *slot);
        marks[tn_get_entry_stat(&bases, entry)] = ++mark;
        slot->accumulators.values[TN_ACCUMULATOR_BASE] = tn_get_entry_value(&bases, entry);
        if (TN_UNLIKELY(tn_get_entry_kind(entry) != TN_ENTRY_SET)) {
            slot->flags = TN_SLOT_COMPUTED_BASE;
        }
    }
}

static void gather_instance_values(tenon_outcome *outcome, const tenon_assembly *assembly) {
    const tn_instance_value *instance_values = assembly->instance_values.data;
    for (uint32_t i = 0; i < assembly->instance_values.count &&
                         tn_get_instance_part(&instance_values[i]) == TENON_ROOT;
         i++) {
        tn_slot *slot = tn_ensure_slot(outcome, instance_values[i].stat);
        slot->accumulators.values[TN_ACCUMULATOR_BASE] = instance_values[i].value;
        slot->flags = 0;
    }
}

static inline uint8_t compute_slot_flags(const tn_modifier *modifier) {
    const tn_operation *operation = tn_get_operation(modifier->op);
    bool is_simple = (operation->direction != 0) & (operation->entry_kind != TN_ENTRY_INDIRECT) &
                     (modifier->stack == TENON_NONE);
    if (TN_LIKELY(is_simple)) {
        return TN_SLOT_COMPUTED_MODIFIERS;
    }
    bool may_lose = modifier->op == TENON_OP_SET && modifier->priority <= 0;
    return TN_SLOT_COMPUTED_MODIFIERS | TN_SLOT_NEEDS_FOLD | (may_lose ? TN_SLOT_NEEDS_LINKS : 0);
}

// The slow path, for a modifier with `to` or `only`, or on an equipped object. Returns whether it
// applies to the root.
static TN_NOINLINE bool check_root_target(tenon_outcome *outcome, tn_slot *slot,
                                          const tenon_assembly *assembly, uint32_t source_part,
                                          const tn_modifier *modifier) {
    if (tn_may_target_non_root(assembly->parts.data, source_part, modifier->target)) {
        slot->targets_non_root = outcome->targets_non_root = true;
    }
    return tn_applies_to_part(assembly, source_part, modifier, TENON_ROOT);
}

static TN_ALWAYS_INLINE void gather_indirect(tenon_outcome *outcome, tn_slot *slot, tn_link link) {
    const tn_modifier *modifier = link.record;
    if (modifier->constant_kind != TN_ENTRY_INDIRECT) {
        tn_accumulate(&slot->accumulators, modifier->constant_kind, modifier->constant);
        return;
    }
    TN_ASSERT(outcome->links.count < outcome->links.capacity);
    link.previous = slot->last_link;
    outcome->links.data[outcome->links.count++] = link;
    slot->last_link = outcome->links.count;
    slot->flags |= compute_slot_flags(modifier);
}

// `finished` is the number of slots that an earlier pass filled. Returns whether any modifier went
// to slot 0. Parts are visited in rank order, so the last `set` wins.
static TN_ALWAYS_INLINE bool gather_modifiers(tenon_outcome *outcome,
                                              const tenon_assembly *assembly, uint32_t finished) {
    const tn_part *parts = assembly->parts.data;
    bool has_unslotted_modifiers = false;
    for (const tn_part *rank = parts; rank < parts + assembly->parts.count; rank++) {
        uint32_t source_part = rank->part_at_rank;
        tn_entries modifiers =
            tn_get_modifier_entries(tn_get_assembly_db(assembly), parts[source_part].item);
        // Constant entries target the host, which may not be the root.
        uint32_t constant_kind_limit =
            tn_is_target(parts, source_part, TENON_TO_HOST, TENON_ROOT) ? TN_ENTRY_INDIRECT : 0;
        for (const uint32_t *at = modifiers.data; at < modifiers.data + modifiers.count; at++) {
            uint32_t kind = tn_get_entry_kind(*at);
            uint32_t stat = tn_get_entry_stat(&modifiers, *at);
            double value = tn_get_entry_value(&modifiers, *at);
            tn_slot *slot =
                finished > 0 ? tn_ensure_slot(outcome, stat) : tn_get_slot(outcome, stat);
            if (finished > 0 && slot < outcome->slots.data + finished) {
                continue;
            }
            has_unslotted_modifiers |= slot == outcome->slots.data;
            if (TN_LIKELY(kind < constant_kind_limit)) {
                tn_accumulate(&slot->accumulators, kind, value);
            } else if (kind == TN_ENTRY_INDIRECT) {
                const tn_modifier *record =
                    tn_get_indirect_record(tn_get_assembly_db(assembly), value);
                bool applies = TN_LIKELY(constant_kind_limit && record->target == TENON_TO_HOST &&
                                         !record->only) ||
                               check_root_target(outcome, slot, assembly, source_part, record);
                if (applies && slot != outcome->slots.data) {
                    gather_indirect(outcome, slot,
                                    (tn_link){record, 0, (uint16_t)source_part,
                                              (uint16_t)(at - modifiers.data), stat});
                }
            } else {
                slot->targets_non_root = outcome->targets_non_root = true;
            }
        }
    }
    return has_unslotted_modifiers;
}

void tn_gather_root_stats(tenon_outcome *outcome, const tenon_assembly *assembly) {
    const tenon_db *db = tn_get_assembly_db(assembly);
    // Prefetching all entry lists first overlaps their cache misses.
    for (uint32_t part = 0; part < assembly->parts.count; part++) {
        TN_PREFETCH(tn_get_modifier_entries(db, assembly->parts.data[part].item).data);
    }
    start_epoch(outcome);
    gather_bases(outcome, assembly->parts.data[TENON_ROOT].item);
    gather_instance_values(outcome, assembly);
    outcome->has_unslotted_modifiers = gather_modifiers(outcome, assembly, 0);
}

void tn_gather_unslotted_modifiers(tenon_outcome *outcome) {
    outcome->slots.data[0] = TN_NEUTRAL_SLOT;
    if (outcome->has_unslotted_modifiers) {
        gather_modifiers(outcome, &outcome->assembly, outcome->slots.count);
    }
}

// ---- Memo ----

static tn_memo *add_memo(tenon_outcome *outcome, uint32_t stat) {
    tn_ensure_all_gathered(outcome);
    if (!TN_RESERVE(tn_get_outcome_memory(outcome), outcome->slots, outcome->slots.count + 1) ||
        !TN_APPEND(tn_get_outcome_memory(outcome), outcome->memos, (tn_memo){.row = TENON_NONE})) {
        return NULL;
    }
    tn_ensure_slot(outcome, stat)->memo = (uint16_t)outcome->memos.count;
    return &outcome->memos.data[outcome->memos.count - 1];
}

tn_memo *tn_ensure_memo(tenon_outcome *outcome, uint32_t stat) {
    uint32_t memo = tn_get_slot(outcome, stat)->memo;
    return memo > 0 ? &outcome->memos.data[memo - 1] : add_memo(outcome, stat);
}

tn_cell *tn_ensure_cell(tenon_outcome *outcome, uint32_t part, uint32_t stat) {
    TN_ASSERT(part != TENON_ROOT && part < outcome->assembly.parts.count);
    tn_memo *memo = tn_ensure_memo(outcome, stat);
    if (!memo) {
        return NULL;
    }
    if (memo->row == TENON_NONE) {
        uint32_t width = outcome->assembly.parts.count - 1;
        if (!TN_RESERVE(tn_get_outcome_memory(outcome), outcome->cells,
                        outcome->cells.count + width)) {
            return NULL;
        }
        memo->row = outcome->cells.count;
        memset(outcome->cells.data + memo->row, 0, width * sizeof(tn_cell));
        outcome->cells.count += width;
    }
    return &outcome->cells.data[memo->row + part - 1];
}

bool tn_link_modifiers(tenon_outcome *outcome) {
    if (outcome->cache_flags & TN_HAS_LINKS) {
        return true;
    }
    tn_ensure_all_gathered(outcome);
    // Reserve everything first, so that a failure leaves no list half built.
    const tenon_db *db = tn_get_outcome_db(outcome);
    uint32_t links = outcome->assembly.entry_count;
    uint32_t stats = links < db->stats.count ? links : db->stats.count;
    if (!TN_RESERVE(tn_get_outcome_memory(outcome), outcome->links, outcome->links.count + links) ||
        !TN_RESERVE(tn_get_outcome_memory(outcome), outcome->memos, outcome->memos.count + stats) ||
        !TN_RESERVE(tn_get_outcome_memory(outcome), outcome->slots,
                    outcome->slots.count + stats + 1)) {
        return false;
    }
    const tn_part *parts = outcome->assembly.parts.data;
    for (uint32_t rank = 0; rank < outcome->assembly.parts.count; rank++) {
        uint16_t source_part = parts[rank].part_at_rank;
        tn_entries modifiers = tn_get_modifier_entries(db, parts[source_part].item);
        for (uint32_t position = 0; position < modifiers.count; position++) {
            uint32_t entry = modifiers.data[position];
            uint32_t stat = tn_get_entry_stat(&modifiers, entry);
            tn_memo *memo = tn_ensure_memo(outcome, stat);
            outcome->links.data[outcome->links.count++] =
                (tn_link){tn_find_modifier_record(db, &modifiers, entry), memo->last_link,
                          source_part, (uint16_t)position, stat};
            memo->last_link = outcome->links.count;
        }
    }
    outcome->cache_flags |= TN_HAS_LINKS;
    return true;
}
