#include "db.h"

#include "../base/name.h"

static tn_symbol get_slot_symbol(const tenon_db *db, uint32_t slot) {
    uint32_t index = (slot & TN_SLOT_INDEX_MASK) - 1;
    return index < db->items.count ? (tn_symbol){db->items.data[index].name, TENON_ITEM_NAME, index}
                                   : db->symbols.data[index - db->items.count];
}

static bool is_equal_string(const tenon_db *db, uint32_t offset, tn_text name) {
    return name.length < db->strings.count - offset &&
           memcmp(tn_get_string(db, offset), name.data, name.length) == 0 &&
           tn_get_string(db, offset)[name.length] == '\0';
}

static uint32_t probe_names(const tenon_db *db, uint32_t scope, tn_text name) {
    uint64_t seed;
    memcpy(&seed, db->globals.data->name_seed, sizeof seed);
    uint64_t hash = tn_hash_name(name, scope, seed);
    uint32_t at = tn_get_first_name_slot(hash, db->name_slots.count);
    for (;;) {
        uint32_t slot = db->name_slots.data[at];
        if ((slot & TN_SLOT_INDEX_MASK) == 0) {
            return TENON_NONE;
        }
        if (tn_get_name_slot_tag(slot) == tn_get_name_slot_tag(hash)) {
            tn_symbol symbol = get_slot_symbol(db, slot);
            if (symbol.scope == scope && is_equal_string(db, symbol.name, name)) {
                return symbol.id;
            }
        }
        at = at + 1 < db->name_slots.count ? at + 1 : 0;
    }
}

static TN_NOINLINE uint32_t probe_folded(const tenon_db *db, uint32_t scope, tn_text spelling) {
    tn_name name;
    return tn_fold_name(spelling, &name) ? probe_names(db, scope, (tn_text){name.data, name.length})
                                         : TENON_NONE;
}

// Callers nearly always pass the folded form, so it is probed before folding.
static uint32_t probe_spelling(const tenon_db *db, uint32_t scope, tn_text spelling) {
    uint32_t id = probe_names(db, scope, spelling);
    return id != TENON_NONE ? id : probe_folded(db, scope, spelling);
}

uint32_t tn_find_name(const tenon_db *db, uint32_t scope, tn_text spelling) {
    uint32_t id = probe_spelling(db, scope, spelling);
    bool may_be_an_item = id == TENON_NONE && scope == TENON_TAG_NAME;
    return may_be_an_item ? probe_spelling(db, TENON_ITEM_NAME, spelling) : id;
}

static bool has_former_name(const tenon_db *db, const tn_joint_rule *rule, tn_text spelling) {
    tn_list names = tn_get_list(db, rule->formerly);
    for (uint32_t i = 0; i < names.count; i++) {
        if (tn_matches_name(spelling, tn_get_string(db, names.data[i]))) {
            return true;
        }
    }
    return false;
}

uint32_t tn_find_point_from(const tenon_db *db, uint32_t item, tn_text spelling,
                            uint32_t first_point) {
    tn_list points = tn_get_item_points(db, item);
    uint32_t point = first_point;
    for (uint32_t tried = 0; tried < points.count; tried++, point++) {
        point = point < points.count ? point : 0;
        const tn_joint_rule *rule = tn_get_joint_rule(db, points.data[point]);
        if (tn_matches_name(spelling, tn_get_string(db, rule->name)) ||
            has_former_name(db, rule, spelling)) {
            return point;
        }
    }
    return TENON_NONE;
}

// Returns NULL if `id` is out of range.
static const char *get_name_in_scope(const tenon_db *db, uint32_t scope, uint32_t id) {
    switch (scope) {
    case TENON_ITEM_NAME: return tenon_item_name(db, id);
    case TENON_STAT_NAME: return tenon_stat_name(db, id);
    case TENON_VARIABLE_NAME: return tenon_variable_name(db, id);
    case TENON_TAG_NAME: return tenon_tag_name(db, id);
    case TENON_RECIPE_NAME: return tenon_recipe_name(db, id);
    default: return tenon_member_name(db, scope - TN_MEMBER_SCOPE, id);
    }
}

const char *tn_suggest_name_in_scope(const tenon_db *db, uint32_t scope, tn_text spelling) {
    tn_name_suggester nearest;
    tn_init_suggester(&nearest, spelling);
    const char *name;
    for (uint32_t id = 0; (name = get_name_in_scope(db, scope, id)) != NULL; id++) {
        tn_add_suggester_candidate(&nearest, name);
    }
    return nearest.best;
}

const char *tn_suggest_point_name(const tenon_db *db, uint32_t item, tn_text spelling) {
    tn_name_suggester nearest;
    tn_init_suggester(&nearest, spelling);
    tn_list points = tn_get_item_points(db, item);
    for (uint32_t point = 0; point < points.count; point++) {
        tn_add_suggester_candidate(
            &nearest, tn_get_string(db, tn_get_joint_rule(db, points.data[point])->name));
    }
    return nearest.best;
}

const char *tenon_nearest_name(const tenon_db *db, tenon_name_kind kind, const char *name) {
    return tn_suggest_name_in_scope(db, (uint32_t)kind, tn_make_text(name));
}

uint32_t tenon_find_item(const tenon_db *db, const char *name) {
    return probe_spelling(db, TENON_ITEM_NAME, tn_make_text(name));
}

uint32_t tenon_find_stat(const tenon_db *db, const char *name) {
    return tn_find_name(db, TENON_STAT_NAME, tn_make_text(name));
}

uint32_t tenon_find_variable(const tenon_db *db, const char *name) {
    return tn_find_name(db, TENON_VARIABLE_NAME, tn_make_text(name));
}

uint32_t tenon_find_tag(const tenon_db *db, const char *name) {
    return tn_find_name(db, TENON_TAG_NAME, tn_make_text(name));
}

uint32_t tenon_find_recipe(const tenon_db *db, const char *name) {
    return tn_find_name(db, TENON_RECIPE_NAME, tn_make_text(name));
}

uint32_t tenon_find_member(const tenon_db *db, uint32_t domain, const char *name) {
    return domain < db->domains.count
               ? tn_find_name(db, TN_MEMBER_SCOPE + domain, tn_make_text(name))
               : TENON_NONE;
}

uint32_t tenon_find_point(const tenon_db *db, uint32_t item, const char *name) {
    return item < db->items.count ? tn_find_point(db, item, tn_make_text(name)) : TENON_NONE;
}

const char *tenon_item_name(const tenon_db *db, uint32_t item) {
    return item < db->items.count ? tn_get_item_name(db, item) : NULL;
}

const char *tenon_stat_name(const tenon_db *db, uint32_t stat) {
    return stat < db->stats.count ? tn_get_string(db, db->stat_traits.data[stat].name) : NULL;
}

const char *tenon_variable_name(const tenon_db *db, uint32_t variable) {
    return variable < db->variables.count ? tn_get_string(db, db->variables.data[variable].name)
                                          : NULL;
}

const char *tenon_recipe_name(const tenon_db *db, uint32_t recipe) {
    return recipe < db->recipes.count ? tn_get_string(db, db->recipes.data[recipe].name) : NULL;
}

uint32_t tenon_member_count(const tenon_db *db, uint32_t domain) {
    return domain < db->domains.count ? tn_get_list(db, db->domains.data[domain]).count : 0;
}

const char *tenon_member_name(const tenon_db *db, uint32_t domain, uint32_t member) {
    return member < tenon_member_count(db, domain)
               ? tn_get_string(db, tn_get_list(db, db->domains.data[domain]).data[member])
               : NULL;
}
