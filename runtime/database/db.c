#include "db.h"

#include "../base/error.h"
#include "../include/tenon/recipe.h"
#include "value.h"

tn_modifier tn_decode_modifier(const tenon_db *db, const tn_entries *modifiers, uint32_t position) {
    uint32_t entry = modifiers->data[position];
    uint32_t kind = tn_get_entry_kind(entry);
    double value = tn_get_entry_value(modifiers, entry);
    if (kind == TN_ENTRY_INDIRECT) {
        return *tn_find_modifier_record(db, modifiers, entry);
    }
    return (tn_modifier){.constant = value,
                         .program = TENON_NONE,
                         .condition = TENON_NONE,
                         .stack = TENON_NONE,
                         .factors = TENON_NONE,
                         .op = tn_get_entry_op(kind),
                         .target = TENON_TO_HOST,
                         .constant_kind = (uint8_t)kind};
}

bool tn_has_tag(const tenon_db *db, uint32_t item, uint32_t tag) {
    tn_list tags = tn_get_list(db, db->items.data[item].tags);
    return tag == item || tn_contains_id(tags.data, tags.count, tag);
}

uint32_t tn_find_shared_tag(const tenon_db *db, uint32_t item, uint32_t tags) {
    tn_list candidates = tn_get_list(db, tags);
    for (uint32_t i = 0; i < candidates.count; i++) {
        if (tn_has_tag(db, item, candidates.data[i])) {
            return candidates.data[i];
        }
    }
    return TENON_NONE;
}

const char *tenon_tag_name(const tenon_db *db, uint32_t tag) {
    if (tag < db->items.count) {
        return tn_get_item_name(db, tag);
    }
    tag -= db->items.count;
    return tag < db->tags.count ? tn_get_string(db, db->tags.data[tag]) : NULL;
}

void tn_write_tags(tn_writer *writer, const tenon_db *db, tn_list tags) {
    for (uint32_t i = 0; i < tags.count; i++) {
        bool is_known = tags.data[i] < db->items.count + db->tags.count;
        tn_write(writer, i == 0 ? "" : i + 1 < tags.count ? ", " : " or ");
        tn_write(writer, is_known ? tenon_tag_name(db, tags.data[i]) : "?");
    }
}

// A stripped database has no source locations, so `index` is checked here and not by the verifier.
static uint32_t get_location_word(const tenon_db *db, uint64_t index) {
    return index < db->locations.count ? db->locations.data[index] : 0;
}

static tenon_place decode_location(const tenon_db *db, uint32_t location) {
    if (location == 0 || db->files.count == 0) {
        return (tenon_place){"", "", 0};
    }
    const tn_file *file = db->files.data;
    for (uint32_t count = db->files.count; count > 1; count -= count / 2) {
        file += file[count / 2].first_location <= location ? count / 2 : 0;
    }
    return (tenon_place){tn_get_string(db, file->pack), tn_get_string(db, file->path),
                         location - file->first_location + 1};
}

static tenon_place get_location_in_run(const tenon_db *db, uint32_t item, uint32_t position) {
    uint64_t run = get_location_word(db, (uint64_t)db->stats.count + item);
    return decode_location(db, get_location_word(db, run + position));
}

tenon_place tn_get_stat_location(const tenon_db *db, uint32_t stat) {
    return decode_location(db, get_location_word(db, stat));
}

tenon_place tn_get_item_location(const tenon_db *db, uint32_t item) {
    return get_location_in_run(db, item, 0);
}

tenon_place tn_get_base_location(const tenon_db *db, uint32_t item, uint32_t position) {
    return get_location_in_run(db, item, 1 + position);
}

tenon_place tn_get_modifier_location(const tenon_db *db, uint32_t item, uint32_t position) {
    return get_location_in_run(db, item, 1 + tn_get_base_entries(db, item).count + position);
}

// ---- The public accessors for a database's items, stats and recipes ----

uint32_t tenon_item_count(const tenon_db *db) {
    return db->items.count;
}

uint32_t tenon_stat_count(const tenon_db *db) {
    return db->stats.count;
}

uint32_t tenon_variable_count(const tenon_db *db) {
    return db->variables.count;
}

uint32_t tenon_tag_count(const tenon_db *db) {
    return db->items.count + db->tags.count;
}

uint32_t tenon_recipe_count(const tenon_db *db) {
    return db->recipes.count;
}

int32_t tenon_item_has_tag(const tenon_db *db, uint32_t item, uint32_t tag) {
    return item < db->items.count && tn_has_tag(db, item, tag);
}

tenon_status tenon_item_get(const tenon_db *db, uint32_t item, tenon_item_info *info) {
    TN_TRY(TN_CHECK_GET(item < db->items.count, info));
    const tn_traits *traits = tn_get_item_traits(db, item);
    tn_list tags = tn_get_list(db, db->items.data[item].tags);
    *info = (tenon_item_info){.size = info->size,
                              .unique = traits->is_unique != 0,
                              .name = tn_get_item_name(db, item),
                              .label = tn_get_string(db, traits->label),
                              .description = tn_get_string(db, traits->description),
                              .tags = tags.data,
                              .tag_count = tags.count,
                              .point_count = tn_get_item_points(db, item).count,
                              .mount_count = tn_get_list(db, traits->mounts).count,
                              .place = tn_get_item_location(db, item)};
    return TENON_OK;
}

static tenon_status get_joint(const tenon_db *db, tn_list joints, uint32_t index,
                              tenon_joint_info *info) {
    TN_TRY(TN_CHECK_GET(index < joints.count, info));
    const tn_joint *joint = &db->joints.data[joints.data[index]];
    const tn_joint_rule *rule = &db->joint_rules.data[joint->rule];
    tn_list tags = tn_get_list(db, rule->tags);
    const double *values = db->values.data;
    *info = (tenon_joint_info){
        .size = info->size,
        .default_item = rule->default_item,
        .name = tn_get_string(db, rule->name),
        .kind = tn_get_string(db, rule->kind),
        .tags = tags.data,
        .tag_count = tags.count,
        .locked = (rule->flags & TN_JOINT_LOCKED) != 0,
        .required = (rule->flags & TN_JOINT_REQUIRED) != 0,
        .equip = (rule->flags & TN_JOINT_EQUIP) != 0,
        .replaces = (rule->flags & TN_JOINT_REPLACES) != 0,
        .at = {values[joint->at[0]], values[joint->at[1]], values[joint->at[2]]}};
    memcpy(info->rotation, db->vectors.data[rule->rotation].data, sizeof info->rotation);
    return TENON_OK;
}

tenon_status tenon_point_get(const tenon_db *db, uint32_t item, uint32_t point,
                             tenon_joint_info *info) {
    return item < db->items.count ? get_joint(db, tn_get_item_points(db, item), point, info)
                                  : TENON_BAD_ID;
}

tenon_status tenon_mount_get(const tenon_db *db, uint32_t item, uint32_t mount,
                             tenon_joint_info *info) {
    return item < db->items.count
               ? get_joint(db, tn_get_list(db, tn_get_item_traits(db, item)->mounts), mount, info)
               : TENON_BAD_ID;
}

tenon_status tenon_stat_get(const tenon_db *db, uint32_t stat, tenon_stat_info *info) {
    TN_TRY(TN_CHECK_GET(stat < db->stats.count, info));
    const tn_stat_traits *traits = &db->stat_traits.data[stat];
    *info =
        (tenon_stat_info){.size = info->size,
                          .better = (traits->better > 0) - (traits->better < 0),
                          .name = tn_get_string(db, traits->name),
                          .label = tn_get_string(db, traits->label),
                          .unit = tn_get_string(db, traits->unit),
                          .formula = tn_get_program_text(db, db->stats.data[stat].formula),
                          .state = traits->is_state != 0,
                          .default_value = tn_export_constant(db, tn_get_db_stat_type(db, stat),
                                                              db->stats.data[stat].default_value),
                          .place = tn_get_stat_location(db, stat)};
    return TENON_OK;
}

tenon_status tenon_variable_default(const tenon_db *db, uint32_t variable, tenon_value *value) {
    if (variable >= db->variables.count) {
        return TENON_BAD_ID;
    }
    *value = tn_export_constant(db, tn_get_variable_type(db, variable),
                                db->variable_defaults.data[variable]);
    return TENON_OK;
}

tenon_status tenon_recipe_get(const tenon_db *db, uint32_t recipe, tenon_recipe_info *info) {
    TN_TRY(TN_CHECK_GET(recipe < db->recipes.count, info));
    const tn_recipe *record = &db->recipes.data[recipe];
    tn_list inputs = tn_get_list(db, record->inputs);
    *info = (tenon_recipe_info){.size = info->size,
                                .makes = record->makes,
                                .count = record->count,
                                .priority = record->priority,
                                .name = tn_get_string(db, record->name),
                                .condition = tn_get_program_text(db, record->condition),
                                .inputs = inputs.data,
                                .input_count = inputs.count};
    return TENON_OK;
}
