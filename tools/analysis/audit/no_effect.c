#include "audit_context.h"

#include "runtime/stats/outcome.h"

// ---- Fits nothing ----

static bool has_host(tn_host_search *host_search, uint32_t item) {
    tn_begin_host_search(host_search, item);
    for (const tn_host_candidate *candidate; (candidate = tn_find_next_host(host_search));) {
        if (tn_may_host(host_search, candidate)) {
            return true;
        }
    }
    return host_search->is_incomplete;
}

static const char *explain_incompatibility(const tn_host_search *host_search, uint32_t item) {
    const tn_analysis_context *analysis = host_search->analysis;
    tn_list mounts = tn_get_mounts(analysis->db, item);
    const char **names = TN_NEW(analysis->arena, const char *, mounts.count);
    for (uint32_t i = 0; i < mounts.count; i++) {
        names[i] =
            tn_get_string(analysis->db, tn_get_joint_rule(analysis->db, mounts.data[i])->kind);
    }
    const char *kinds = tn_join_texts(analysis->arena, names, mounts.count, "' or '");
    if (host_search->rejection == TENON_NO_MOUNT) {
        return tn_arena_format(analysis->arena, "no item has a point of kind '%s'", kinds);
    }
    const char *cause = host_search->rejection == TENON_NOT_ACCEPTED
                            ? "it has none of the tags that the point accepts"
                        : host_search->rejection == TENON_POINT_LOCKED
                            ? "another part is locked in the point"
                        : host_search->rejection == TENON_CONFLICT
                            ? "it conflicts with that item or one of its locked parts"
                            : "no host that it could have there has a tag that its 'onto' asks for";
    return tn_arena_format(analysis->arena, "'%s' has a point of kind '%s', but %s",
                           tn_get_item_name(analysis->db, host_search->rejecting_item), kinds,
                           cause);
}

void tn_audit_incompatible_parts(tn_audit_context *audit_context) {
    const tenon_db *db = audit_context->analysis.db;
    for (uint32_t item = 0;
         item < db->items.count &&
         tn_report_progress(&audit_context->analysis, "placing parts", item, db->items.count);
         item++) {
        if (tn_get_mounts(db, item).count > 0 && !has_host(audit_context->host_search, item)) {
            audit_context->is_useless[item] = true;
            tn_add_finding(audit_context, TENON_FITS_NOTHING, item, "'%s' fits nothing: %s",
                           tn_get_item_name(db, item),
                           explain_incompatibility(audit_context->host_search, item));
        }
    }
}

// ---- Changes nothing ----

typedef struct no_effect_search {
    tn_audit_context *audit_context;
    const tenon_db *db;
    uint32_t item;
    tenon_assembly *assembly;
    tenon_outcome *alone; // the item as a root
} no_effect_search;

// The flags of all points that have the kind of one of the item's mounts, and accept it.
static uint32_t get_accepting_point_flags(const tn_analysis_context *analysis, uint32_t item) {
    uint32_t flags = 0;
    TN_EACH_ID (mount, tn_get_mounts(analysis->db, item)) {
        TN_EACH_ID (rule, tn_find_rules_by_kind(&analysis->points,
                                                tn_get_joint_rule(analysis->db, *mount)->kind)) {
            const tn_joint_rule *point = &analysis->db->joint_rules.data[*rule];
            bool adds = (point->flags & ~flags) != 0;
            flags |=
                adds && tn_matches_tag_filter(analysis->db, item, point->tags) ? point->flags : 0;
        }
    }
    return flags;
}

// The game sees such a part, whatever its stats.
static bool has_geometry(const tenon_db *db, uint32_t item) {
    TN_EACH_ID (mount, tn_get_mounts(db, item)) {
        if (tn_get_joint_rule(db, *mount)->flags & TN_JOINT_REPLACES) {
            return true;
        }
    }
    return tn_get_item_traits(db, item)->shape != 0;
}

static bool adds_to_a_total(const no_effect_search *search) {
    const tenon_db *db = search->db;
    tn_entries bases = tn_get_base_entries(db, search->item);
    TN_EACH (const uint32_t, stat, search->audit_context->usage.totalled) {
        double value;
        uint32_t base = tn_find_base(&bases, *stat);
        uint32_t program = base == TENON_NONE ? db->stats.data[*stat].formula
                                              : tn_get_base_program(db, &bases, base);
        tn_evaluate_stat(search->alone, TENON_ROOT, *stat, &value);
        if (value != 0 || (program != TENON_NONE && bases.count > 0)) {
            return true;
        }
    }
    return false;
}

static bool is_relevant_by_presence(const no_effect_search *search) {
    const tn_usage *usage = &search->audit_context->usage;
    uint32_t item = search->item;
    tn_entries bases = tn_get_base_entries(search->db, item);
    if (usage->observes_every_part || usage->is_default[item] || has_geometry(search->db, item) ||
        tn_get_item_points(search->db, item).count > 0 ||
        tn_hash_used_tags(search->db, usage, item, TN_TAG_IS_OBSERVED) != 0 ||
        tn_find_base(&bases, TN_EFFECTS_STAT) != TENON_NONE || adds_to_a_total(search)) {
        return true;
    }
    uint32_t points = get_accepting_point_flags(&search->audit_context->analysis, item);
    return (points & TN_JOINT_REQUIRED) || ((points & TN_JOINT_EQUIP) && bases.count > 0);
}

static bool is_never_true(const no_effect_search *search, uint32_t condition) {
    tn_code_slice code = tn_get_program_code(search->db, condition);
    TN_EACH (const tn_instruction, instruction, code) {
        if (instruction->opcode >= TN_DO_READ_OWN) {
            return false;
        }
    }
    bool holds;
    tn_evaluate_condition(search->alone, TENON_ROOT, condition, &holds);
    return !holds;
}

static bool is_constant(const tn_modifier *modifier) {
    return modifier->program == TENON_NONE && modifier->factors == TENON_NONE;
}

static bool is_neutral(const no_effect_search *search, uint32_t stat, const tn_modifier *modifier) {
    const tn_operation *operation = tn_get_operation(modifier->op);
    if (!is_constant(modifier) || operation->combination == TN_COMBINE_REPLACE ||
        operation->combination == TN_COMBINE_CLAMP) {
        return false;
    }
    if (search->db->stats.data[stat].type == TENON_FLAGS) {
        return tn_heap_get_set(&search->alone->machine.heap, modifier->constant).count == 0;
    }
    return modifier->constant == operation->neutral;
}

// Returns false if the base of `stat` may differ between copies of `host`, or is computed.
static bool find_fixed_base(const tenon_db *db, uint32_t host, uint32_t stat, double *base) {
    tn_entries bases = tn_get_base_entries(db, host);
    uint32_t position = tn_find_base(&bases, stat);
    bool is_given = position != TENON_NONE;
    *base = is_given ? tn_get_entry_value(&bases, bases.data[position])
                     : db->stats.data[stat].default_value;
    return (is_given ? tn_get_base_program(db, &bases, position) : db->stats.data[stat].formula) ==
               TENON_NONE &&
           !db->stat_traits.data[stat].is_state &&
           db->stat_traits.data[stat].fuse_mode == TN_FUSE_NONE &&
           tn_get_item_traits(db, host)->rolls == 0;
}

// Returns whether `modifier` leaves the base of `host` unchanged, and nothing can change it first.
static bool preserves_base(const no_effect_search *search, uint32_t stat,
                           const tn_modifier *modifier, uint32_t host) {
    const uint32_t *counts = search->audit_context->usage.stats[stat].modifier_counts;
    const tn_heap *heap = &search->alone->machine.heap;
    uint32_t type = search->db->stats.data[stat].type;
    double base;
    if (!is_constant(modifier) || !find_fixed_base(search->db, host, stat, &base)) {
        return false;
    }
    if (modifier->op == TENON_OP_SET) {
        return counts[TENON_OP_SET] == 1 &&
               tn_are_values_equal(type, heap, base, heap, modifier->constant);
    }
    bool is_scaling = modifier->op == TENON_OP_PERCENT || tn_is_product_op(modifier->op);
    return type == TENON_NUMBER && base == 0 && is_scaling &&
           counts[TENON_OP_SET] + counts[TENON_OP_ADD] + counts[TENON_OP_SUBTRACT] == 0;
}

static bool targets_candidate(const no_effect_search *search, const tn_modifier *modifier,
                              const tn_host_candidate *candidate) {
    if (modifier->target == TENON_TO_WEARER) {
        return candidate->is_worn ||
               (get_accepting_point_flags(&search->audit_context->analysis, candidate->item) &
                TN_JOINT_EQUIP);
    }
    return !candidate->is_worn &&
           tn_matches_tag_filter(search->db, candidate->item, modifier->only) &&
           (modifier->target == TENON_TO_PARENT
                ? candidate->below == 0
                : tn_may_host(search->audit_context->host_search, candidate));
}

// These two return the reason why `modifier` has no effect, or nullptr if it may have one.

static const char *explain_no_host_change(const no_effect_search *search, uint32_t stat,
                                          const tn_modifier *modifier) {
    tn_host_search *host_search = search->audit_context->host_search;
    bool has_target = false;
    tn_begin_host_search(host_search, search->item);
    for (const tn_host_candidate *candidate; (candidate = tn_find_next_host(host_search));) {
        if (!targets_candidate(search, modifier, candidate)) {
            continue;
        }
        if (modifier->target == TENON_TO_WEARER ||
            !preserves_base(search, stat, modifier, candidate->item)) {
            return nullptr;
        }
        has_target = true;
    }
    return host_search->is_incomplete            ? nullptr
           : has_target                          ? "leaves it as it was on every host"
           : modifier->target == TENON_TO_WEARER ? "is for a wearer, and it is never worn"
           : modifier->only != 0 ? "is 'only' for tags that nothing it goes on has"
                                 : "reaches no host, as it is always an object of its own";
}

static const char *explain_no_effect(const no_effect_search *search, uint32_t stat,
                                     const tn_modifier *modifier) {
    if (is_neutral(search, stat, modifier)) {
        return "is by an amount that changes nothing";
    }
    if (is_never_true(search, modifier->condition) ||
        is_never_true(search, tn_get_item_traits(search->db, search->item)->active)) {
        return "has a condition that never holds";
    }
    if (modifier->target == TENON_TO_CHILDREN) {
        return "is for its children, and it has no points";
    }
    if (modifier->target == TENON_TO_SELF) {
        bool is_observable =
            stat == TN_EFFECTS_STAT || search->audit_context->usage.stats[stat].is_totalled ||
            (get_accepting_point_flags(&search->audit_context->analysis, search->item) &
             TN_JOINT_EQUIP);
        return is_observable ? nullptr : "reaches only itself";
    }
    return modifier->target >= TENON_TO_OBJECT ? nullptr
                                               : explain_no_host_change(search, stat, modifier);
}

static void audit_no_effect_part(no_effect_search *search) {
    tn_audit_context *audit_context = search->audit_context;
    tn_entries entries = tn_get_modifier_entries(search->db, search->item);
    const char *reason = "it has no modifiers, points or effects, and nothing looks for it";
    for (uint32_t i = entries.count; i-- > 0;) {
        tn_modifier modifier = tn_decode_modifier(search->db, &entries, i);
        uint32_t stat = tn_get_entry_stat(&entries, entries.data[i]);
        const char *why = explain_no_effect(search, stat, &modifier);
        if (!why) {
            return;
        }
        if (i == 0) {
            reason = tn_arena_format(audit_context->analysis.arena, "its modifier of %s %s%s",
                                     tenon_stat_name(search->db, stat), why,
                                     entries.count > 1 ? ", and the others do no more" : "");
        }
    }
    if (is_relevant_by_presence(search)) {
        return;
    }
    audit_context->is_useless[search->item] = true;
    tenon_finding *finding = tn_add_finding(audit_context, TENON_CHANGES_NOTHING, search->item,
                                            "'%s' changes nothing: %s",
                                            tn_get_item_name(search->db, search->item), reason);
    if (tn_build_example(audit_context->host_search, search->item, search->assembly) !=
        TENON_NONE) {
        finding->assembly = tn_format_assembly_text(&audit_context->audit->arena, search->assembly);
    }
}

void tn_audit_no_effect_parts(tn_audit_context *audit_context) {
    tn_analysis_context *analysis = &audit_context->analysis;
    no_effect_search search = {audit_context, analysis->db, 0, tn_create_arena_assembly(analysis),
                               tn_create_arena_outcome(analysis)};
    uint32_t count = analysis->db->items.count;
    for (; search.item < count &&
           tn_report_progress(analysis, "finding idle parts", search.item, count);
         search.item++) {
        if (tn_get_mounts(analysis->db, search.item).count > 0 &&
            !audit_context->is_useless[search.item] &&
            tenon_assembly_start(search.assembly, search.item, nullptr) == TENON_OK) {
            tn_resolve_in_analysis(analysis, search.alone, search.assembly);
            audit_no_effect_part(&search);
        }
    }
}
