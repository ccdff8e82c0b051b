// Instance values, whether set by the game or drawn from a seed.
#include "../base/error.h"
#include "../base/hash.h"
#include "../database/db.h"
#include "../database/value.h"
#include "tree.h"

static tenon_status check_instance_ids(const tenon_assembly *assembly, uint32_t part,
                                       uint32_t stat) {
    TN_TRY(tn_check_part_id(assembly, part));
    return stat < tn_get_assembly_db(assembly)->stats.count ? TENON_OK : TENON_BAD_ID;
}

static tenon_status store_instance_value(tenon_assembly *assembly, uint32_t part, uint32_t stat,
                                         const tenon_value *value) {
    double stored;
    TN_TRY(tn_store_value(&assembly->heap, tn_get_db_stat_type(tn_get_assembly_db(assembly), stat),
                          value, &stored));
    return tn_put_instance_value(assembly, part, stat, stored) ? TENON_OK : TENON_OUT_OF_MEMORY;
}

// Fails if the assembly's text would exceed the length limit with `value`.
static TN_NOINLINE tenon_status check_value_length(const tenon_assembly *assembly, uint32_t part,
                                                   uint32_t stat, const tenon_value *value) {
    tn_scratch_assembly copy;
    tn_begin_scratch_assembly(&copy, assembly);
    tenon_status status =
        tn_splice_subtree(&copy.assembly, &(tn_site){0}, tn_get_subtree(assembly, TENON_ROOT))
            ? store_instance_value(&copy.assembly, part, stat, value)
            : TENON_OUT_OF_MEMORY;
    status = status == TENON_OK ? tn_check_text_length(&copy.assembly, NULL) : status;
    tn_assembly_release(&copy.assembly);
    return status;
}

tenon_status tenon_own_set(tenon_assembly *assembly, uint32_t part, uint32_t stat,
                           const tenon_value *value) {
    TN_TRY(check_instance_ids(assembly, part, stat));
    if (value->type == TENON_TEXT && value->text &&
        tn_is_large_heap(tn_get_heap_size(assembly) + strlen(value->text))) {
        TN_TRY(check_value_length(assembly, part, stat, value));
    }
    return store_instance_value(assembly, part, stat, value);
}

tenon_status tenon_own_set_number(tenon_assembly *assembly, uint32_t part, uint32_t stat,
                                  double number) {
    TN_TRY(check_instance_ids(assembly, part, stat));
    tenon_value value =
        tn_make_scalar_value(tn_get_assembly_db(assembly)->stats.data[stat].type, number);
    return tenon_own_set(assembly, part, stat, &value);
}

tenon_status tenon_own_get(const tenon_assembly *assembly, uint32_t part, uint32_t stat,
                           tenon_value *value) {
    TN_TRY(check_instance_ids(assembly, part, stat));
    const tn_instance_value *instance_value = tn_find_instance_value(assembly, part, stat);
    *value =
        tn_export_value(&assembly->heap, tn_get_db_stat_type(tn_get_assembly_db(assembly), stat),
                        instance_value ? instance_value->value : TN_NO_VALUE);
    return TENON_OK;
}

tenon_status tenon_own_clear(tenon_assembly *assembly, uint32_t part, uint32_t stat) {
    TN_TRY(check_instance_ids(assembly, part, stat));
    const tn_instance_value *instance_value = tn_find_instance_value(assembly, part, stat);
    if (instance_value) {
        uint32_t at = (uint32_t)(instance_value - assembly->instance_values.data);
        tn_remove_instance_values(assembly, at, at + 1);
    }
    return TENON_OK;
}

static uint64_t hash_name_into_seed(uint64_t seed, const char *name) {
    return tn_hash(name, strlen(name) + 1, seed);
}

// The seed is derived from names, not ids, so that rolls are stable across rebuilds.
static uint64_t compute_part_seed(const tenon_assembly *assembly, uint32_t top, uint32_t part,
                                  uint64_t seed) {
    const tenon_db *db = tn_get_assembly_db(assembly);
    const tn_part *parts = assembly->parts.data;
    for (; part != top; part = parts[part].parent) {
        uint32_t parent_item = parts[parts[part].parent].item;
        seed = hash_name_into_seed(
            seed, tn_get_string(db, tn_get_point_rule(db, parent_item, parts[part].point)->name));
    }
    return seed;
}

static tn_list get_part_rolls(const tenon_assembly *assembly, uint32_t part) {
    const tenon_db *db = tn_get_assembly_db(assembly);
    return tn_get_list(db, tn_get_item_traits(db, assembly->parts.data[part].item)->rolls);
}

// Maps `fraction`, from 0 to below 1, uniformly onto the values of `roll`.
static double select_roll_value(const tenon_db *db, const tn_roll *roll, double fraction) {
    uint64_t value_count = tn_count_roll_values(db, roll);
    double low = db->values.data[roll->low];
    return value_count == 0
               ? low + (db->values.data[roll->high] - low) * fraction
               : tn_get_roll_value(db, roll, (uint64_t)((double)value_count * fraction));
}

// `instance_values` must have capacity for the rolls.
static void draw_rolls(tenon_assembly *assembly, uint32_t part, uint64_t seed) {
    const tenon_db *db = tn_get_assembly_db(assembly);
    tn_list rolls = get_part_rolls(assembly, part);
    for (uint32_t i = 0; i < rolls.count; i++) {
        const tn_roll *roll = &db->rolls.data[rolls.data[i]];
        double fraction =
            (double)(hash_name_into_seed(seed, tenon_stat_name(db, roll->stat)) >> 11) * 0x1p-53;
        double drawn = tn_normalize_number(select_roll_value(db, roll, fraction));
        if (!tn_find_instance_value(assembly, part, roll->stat)) {
            tenon_own_set(assembly, part, roll->stat, &(tenon_value){.number = drawn});
        }
    }
}

tenon_status tenon_roll(tenon_assembly *assembly, uint32_t part, uint64_t seed) {
    TN_TRY(check_instance_ids(assembly, part, 0));
    uint32_t end = assembly->parts.data[part].end;
    size_t required_count = assembly->instance_values.count;
    for (uint32_t at = part; at < end; at++) {
        required_count += get_part_rolls(assembly, at).count;
    }
    if (!TN_RESERVE(&assembly->memory, assembly->instance_values, required_count)) {
        return TENON_OUT_OF_MEMORY;
    }
    for (uint32_t at = part; at < end; at++) {
        draw_rolls(assembly, at, compute_part_seed(assembly, part, at, seed));
    }
    return TENON_OK;
}
