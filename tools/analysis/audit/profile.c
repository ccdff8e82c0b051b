#include "audit_context.h"

#include "runtime/base/memory.h"

static bool has_lower_key(const tn_criterion *a, const tn_criterion *b) {
    return a->key < b->key;
}

TN_DEFINE_SORT(sort_criteria, tn_criterion, has_lower_key)

static void add_criterion(tn_analysis_context *analysis, tn_profile *profile, uint64_t key,
                          uint32_t stat, double amount) {
    TN_PUSH(analysis->arena, profile->criteria,
            (tn_criterion){key, amount * analysis->db->stat_traits.data[stat].better, stat});
}

static bool can_be_ranked(const tenon_db *db, uint32_t stat) {
    uint32_t type = db->stats.data[stat].type;
    return db->stat_traits.data[stat].better != 0 && type != TENON_COLOR && type != TENON_TEXT;
}

// Adds a value that replaces another, as a base or a `set` does.
static void add_value(tn_analysis_context *analysis, tn_profile *profile, uint64_t key,
                      uint32_t stat, double value, double sign) {
    if (analysis->db->stats.data[stat].type == TENON_FLAGS) {
        TN_EACH_ID (member, tn_heap_get_set(&(tn_heap){.db = analysis->db}, value)) {
            add_criterion(analysis, profile, tn_mix_word(key, *member), stat, sign);
        }
    } else {
        add_criterion(analysis, profile, key, stat, value * sign);
    }
}

static void add_base(tn_analysis_context *analysis, tn_profile *profile, const tn_entries *bases,
                     uint32_t position) {
    const tenon_db *db = analysis->db;
    uint32_t stat = tn_get_entry_stat(bases, bases->data[position]);
    uint32_t program = tn_get_base_program(db, bases, position);
    double value = tn_get_entry_value(bases, bases->data[position]);
    uint64_t key = tn_mix_word(TENON_OP_BASE, stat);
    if (program != TENON_NONE) {
        profile->class_hash += tn_mix_program(key, db, program);
    } else if (!can_be_ranked(db, stat)) {
        profile->class_hash += tn_mix_number(key, value);
    } else {
        profile->class_hash += db->stats.data[stat].formula != TENON_NONE ? key : 0;
        add_value(analysis, profile, key, stat, value, 1);
        add_value(analysis, profile, key, stat, db->stats.data[stat].default_value, -1);
    }
}

// The key is equal for modifiers that differ only in their amounts.
static uint64_t compute_modifier_key(const tenon_db *db, uint32_t stat,
                                     const tn_modifier *modifier) {
    bool is_number = db->stats.data[stat].type == TENON_NUMBER;
    uint64_t key = tn_mix_word(tn_mix_word(1, stat),
                               is_number ? tn_get_operation(modifier->op)->primary : modifier->op);
    key = tn_mix_word(tn_mix_word(key, modifier->target), modifier->only);
    key = tn_mix_word(tn_mix_word(key, modifier->stack), (uint32_t)modifier->priority);
    return tn_mix_program(key, db, modifier->condition);
}

static void add_modifier(tn_analysis_context *analysis, tn_profile *profile, uint32_t stat,
                         const tn_modifier *modifier) {
    const tenon_db *db = analysis->db;
    uint64_t key = compute_modifier_key(db, stat, modifier);
    uint32_t op = modifier->op;
    double value = modifier->constant;
    bool is_factor = tn_is_product_op(op);
    int sign = tn_is_inverse_op(op) ? -1 : 1;
    if (!can_be_ranked(db, stat) || modifier->program != TENON_NONE ||
        tn_get_operation(op)->combination == TN_COMBINE_TOGGLE || (is_factor && value <= 0)) {
        key = tn_mix_program(tn_mix_word(tn_mix_word(key, op), modifier->factors), db,
                             modifier->program);
        profile->class_hash += tn_mix_number(key, modifier->program == TENON_NONE ? value : 0);
    } else if (is_factor) {
        add_criterion(analysis, profile, key, stat, sign * log(value));
    } else {
        // For these operations, an absent modifier differs from an amount of 0.
        profile->class_hash += tn_get_operation(op)->direction == 0 ? key : 0;
        add_value(analysis, profile, key, stat, value, sign);
    }
}

static void sum_criteria(tn_profile *profile) {
    tn_criterion *criteria = profile->criteria.data;
    uint32_t count = 0;
    sort_criteria(criteria, profile->criteria.count);
    for (uint32_t i = 0; i < profile->criteria.count; i++) {
        if (count > 0 && criteria[count - 1].key == criteria[i].key) {
            criteria[count - 1].amount += criteria[i].amount;
        } else {
            criteria[count++] = criteria[i];
        }
    }
    profile->criteria.count = count;
    TN_EACH (const tn_criterion, criterion, profile->criteria) {
        profile->score += criterion->amount;
        profile->gains |= (uint64_t)(criterion->amount > 0) << criterion->key % 64;
        profile->losses |= (uint64_t)(criterion->amount < 0) << criterion->key % 64;
    }
}

static uint64_t hash_traits(const tenon_db *db, const tn_usage *usage, uint32_t item) {
    const tn_traits *traits = tn_get_item_traits(db, item);
    uint64_t hash = tn_hash_used_tags(db, usage, item, TN_TAG_IS_OBSERVED | TN_TAG_SELECTS);
    hash = tn_mix_program(tn_mix_word(hash, traits->rolls), db, traits->active);
    TN_EACH_ID (joint, tn_get_item_points(db, item)) {
        const tn_joint_rule *point = tn_get_joint_rule(db, *joint);
        hash = tn_mix_word(tn_mix_word(hash, point->kind), point->tags);
        hash = tn_mix_word(tn_mix_word(hash, point->default_item), point->flags);
    }
    return hash;
}

tn_profile tn_compute_profile(tn_analysis_context *analysis, const tn_usage *usage, uint32_t item) {
    const tenon_db *db = analysis->db;
    tn_profile profile = {.item = item, .class_hash = hash_traits(db, usage, item)};
    tn_entries bases = tn_get_base_entries(db, item);
    tn_entries entries = tn_get_modifier_entries(db, item);
    TN_ENSURE(analysis->arena, profile.criteria, 2 * bases.count + entries.count);
    for (uint32_t i = 0; i < bases.count; i++) {
        add_base(analysis, &profile, &bases, i);
    }
    for (uint32_t i = 0; i < entries.count; i++) {
        tn_modifier modifier = tn_decode_modifier(db, &entries, i);
        add_modifier(analysis, &profile, tn_get_entry_stat(&entries, entries.data[i]), &modifier);
    }
    sum_criteria(&profile);
    return profile;
}

uint32_t tn_find_advantage(const tn_profile *alternative, const tn_profile *part) {
    uint32_t advantage = TENON_NONE;
    for (uint32_t r = 0, p = 0; r < alternative->criteria.count || p < part->criteria.count;) {
        const tn_criterion *theirs =
            r < alternative->criteria.count ? &alternative->criteria.data[r] : nullptr;
        const tn_criterion *ours = p < part->criteria.count ? &part->criteria.data[p] : nullptr;
        const tn_criterion *first = !ours || (theirs && theirs->key < ours->key) ? theirs : ours;
        double their_amount =
            theirs && theirs->key == first->key ? alternative->criteria.data[r++].amount : 0;
        double our_amount = ours && ours->key == first->key ? part->criteria.data[p++].amount : 0;
        if (tn_are_numbers_equal(their_amount, our_amount)) {
            continue;
        }
        if (their_amount < our_amount) {
            return TENON_NONE;
        }
        advantage = first->stat < advantage ? first->stat : advantage;
    }
    return advantage;
}

static bool has_all_tags(const tenon_db *db, uint32_t list, uint32_t required) {
    tn_list tags = tn_get_list(db, list);
    TN_EACH_ID (tag, tn_get_list(db, required)) {
        if (!tn_contains_id(tags.data, tags.count, *tag)) {
            return false;
        }
    }
    return true;
}

static bool has_requirement(const tenon_db *db, uint32_t item, uint32_t program) {
    TN_EACH_ID (need, tn_get_list(db, tn_get_item_traits(db, item)->requirements)) {
        if (tn_mix_program(0, db, *need) == tn_mix_program(0, db, program)) {
            return true;
        }
    }
    return false;
}

static bool mounts_as_widely(const tn_analysis_context *analysis, uint32_t alternative,
                             uint32_t part, const tn_joint_rule *mount) {
    const tenon_db *db = analysis->db;
    uint32_t onto = tn_get_onto_tags(db, mount, alternative);
    if (onto != 0 && (mount->tags == 0 || !has_all_tags(db, onto, mount->tags))) {
        return false;
    }
    TN_EACH_ID (rule, tn_find_rules_by_kind(&analysis->points, mount->kind)) {
        const tn_joint_rule *point = &db->joint_rules.data[*rule];
        if (tn_match_point(db, point, part) == TENON_OK &&
            tn_match_point(db, point, alternative) != TENON_OK) {
            return false;
        }
    }
    return true;
}

bool tn_fits_as_widely(const tn_analysis_context *analysis, uint32_t alternative, uint32_t part) {
    const tenon_db *db = analysis->db;
    const tn_traits *theirs = tn_get_item_traits(db, alternative);
    const tn_traits *ours = tn_get_item_traits(db, part);
    if (theirs->is_unique > ours->is_unique ||
        !has_all_tags(db, ours->conflicts, theirs->conflicts)) {
        return false;
    }
    TN_EACH_ID (need, tn_get_list(db, theirs->requirements)) {
        if (!has_requirement(db, part, *need)) {
            return false;
        }
    }
    TN_EACH_ID (mount, tn_get_mounts(db, part)) {
        if (!mounts_as_widely(analysis, alternative, part, tn_get_joint_rule(db, *mount))) {
            return false;
        }
    }
    return true;
}
