// An open database and its accessors, which rely on the verifier and check no bounds.
#ifndef TN_DATABASE_DB_H
#define TN_DATABASE_DB_H

#include "../base/hash.h"
#include "../base/memory.h"
#include "../base/portable_math.h"
#include "../base/text.h"
#include "../include/tenon/database.h"
#include "operations.h"

struct tenon_db {
#define TN_DB_SECTION(name, type)                                                                  \
    struct {                                                                                       \
        const type *data;                                                                          \
        uint32_t count;                                                                            \
    } name; /* NOLINT(bugprone-macro-parentheses): a member's name can't be bracketed */
    TN_SECTIONS(TN_DB_SECTION)
    uint32_t stat_bits;
    uint64_t checksum;
    tn_memory memory;
    void *owned_bytes; // from tenon_db_load
    size_t owned_size;
};

static inline const char *tn_get_string(const tenon_db *db, uint32_t offset) {
    return db->strings.data + offset;
}

// The multiplier separates the scopes: under close seeds, XXH3 gives similar names equal hashes.
static inline uint64_t tn_hash_name(tn_text name, uint32_t scope, uint64_t seed) {
    return tn_hash(name.data, name.length, seed + scope * UINT64_C(0x9E3779B97F4A7C15));
}

typedef struct tn_list {
    const uint32_t *data;
    uint32_t count;
} tn_list;

static inline tn_list tn_get_list(const tenon_db *db, uint32_t offset) {
    const uint32_t *head = db->lists.data + offset;
    return (tn_list){head + 1, *head & TN_MAX_LIST};
}

static inline bool tn_is_list(const tenon_db *db, uint32_t offset, tn_list_kind kind) {
    return offset == 0 || (offset < db->lists.count &&
                           (db->lists.data[offset] & ~TN_MAX_LIST) == tn_encode_list_head(kind, 0));
}

typedef struct tn_entries {
    const uint32_t *data;
    uint32_t count;
    uint32_t stat_bits;
    const double *window;
} tn_entries;

static inline tn_entries tn_get_span_entries(const tenon_db *db, const uint32_t *section,
                                             tn_span span) {
    return (tn_entries){section + span.first, span.count, db->stat_bits,
                        db->values.data + (size_t)span.window * TN_WINDOW_STEP};
}

static inline tn_entries tn_get_base_entries(const tenon_db *db, uint32_t item) {
    return tn_get_span_entries(db, db->base_entries.data, db->items.data[item].bases);
}

static inline tn_entries tn_get_modifier_entries(const tenon_db *db, uint32_t item) {
    return tn_get_span_entries(db, db->modifier_entries.data, db->items.data[item].modifiers);
}

static inline uint32_t tn_get_entry_kind(uint32_t entry) {
    return entry >> TN_ENTRY_KIND_SHIFT;
}

static inline uint32_t tn_get_entry_stat(const tn_entries *entries, uint32_t entry) {
    return entry & ((1u << entries->stat_bits) - 1);
}

static inline uint32_t tn_get_entry_offset(const tn_entries *entries, uint32_t entry) {
    return (entry & ~TN_HEAD_MARK) >> entries->stat_bits;
}

static inline double tn_get_entry_value(const tn_entries *entries, uint32_t entry) {
    return entries->window[tn_get_entry_offset(entries, entry)];
}

// Returns the index of `stat` in `bases`, or TENON_NONE.
static inline uint32_t tn_find_base(const tn_entries *bases, uint32_t stat) {
    uint32_t first = 0;
    uint32_t count = bases->count;
    while (count > 1) {
        uint32_t half = count / 2;
        first += tn_get_entry_stat(bases, bases->data[first + half]) <= stat ? half : 0;
        count -= half;
    }
    return count == 1 && tn_get_entry_stat(bases, bases->data[first]) == stat ? first : TENON_NONE;
}

// An indirect entry's value is a handle, so it is checked on use. The verifier guarantees that
// record 0 exists.
static inline uint32_t tn_decode_indirect_index(double value, uint32_t record_count) {
    return value >= 0 && value < record_count ? (uint32_t)value : 0;
}

// Returns TENON_NONE if the base is a constant.
static inline uint32_t tn_get_base_program(const tenon_db *db, const tn_entries *bases,
                                           uint32_t position) {
    uint32_t entry = bases->data[position];
    return tn_get_entry_kind(entry) == TN_ENTRY_SET
               ? TENON_NONE
               : tn_decode_indirect_index(tn_get_entry_value(bases, entry), db->programs.count);
}

static inline const tn_modifier *tn_get_indirect_record(const tenon_db *db, double entry_value) {
    return &db->modifiers.data[tn_decode_indirect_index(entry_value, db->modifiers.count)];
}

// Returns NULL for a constant entry.
static inline const tn_modifier *
tn_find_modifier_record(const tenon_db *db, const tn_entries *modifiers, uint32_t entry) {
    return tn_get_entry_kind(entry) == TN_ENTRY_INDIRECT
               ? tn_get_indirect_record(db, tn_get_entry_value(modifiers, entry))
               : NULL;
}

// Returns the modifier at `position` as a full record, also for a constant entry.
tn_modifier tn_decode_modifier(const tenon_db *db, const tn_entries *modifiers, uint32_t position);

static inline const tn_traits *tn_get_item_traits(const tenon_db *db, uint32_t item) {
    return &db->traits.data[db->items.data[item].traits];
}

static inline tn_list tn_get_item_points(const tenon_db *db, uint32_t item) {
    tn_span span = db->items.data[item].points;
    return (tn_list){db->points.data + span.first, span.count};
}

static inline const tn_joint_rule *tn_get_joint_rule(const tenon_db *db, uint32_t joint) {
    return &db->joint_rules.data[db->joints.data[joint].rule];
}

static inline const tn_joint_rule *tn_get_point_rule(const tenon_db *db, uint32_t item,
                                                     uint32_t point) {
    return tn_get_joint_rule(db, tn_get_item_points(db, item).data[point]);
}

static inline const char *tn_get_item_name(const tenon_db *db, uint32_t item) {
    return tn_get_string(db, db->items.data[item].name);
}

// Returns "" if `program` is TENON_NONE.
static inline const char *tn_get_program_text(const tenon_db *db, uint32_t program) {
    return program == TENON_NONE ? "" : tn_get_string(db, db->programs.data[program].text);
}

// Returns the source text of the operand, or "" for a single constant.
static inline const char *tn_get_modifier_text(const tenon_db *db, const tn_modifier *modifier) {
    return modifier->factors == TENON_NONE ? tn_get_program_text(db, modifier->program)
                                           : tn_get_string(db, modifier->factors_text);
}

static inline const char *tn_get_stack_name(const tenon_db *db, uint32_t stack) {
    return stack == TENON_NONE ? "" : tn_get_string(db, db->stacks.data[stack].name);
}

bool tn_has_tag(const tenon_db *db, uint32_t item, uint32_t tag);

// Returns the first tag in the list `tags` that `item` has, or TENON_NONE.
uint32_t tn_find_shared_tag(const tenon_db *db, uint32_t item, uint32_t tags);

// Whether `item` has a tag in the list `tags`, or the list is empty: the rule of `accepts`, `onto`
// and `only`.
static inline bool tn_matches_tag_filter(const tenon_db *db, uint32_t item, uint32_t tags) {
    return tags == 0 || tn_find_shared_tag(db, item, tags) != TENON_NONE;
}

// Writes "a, b or c".
void tn_write_tags(tn_writer *writer, const tenon_db *db, tn_list tags);

tenon_place tn_get_stat_location(const tenon_db *db, uint32_t stat);
tenon_place tn_get_item_location(const tenon_db *db, uint32_t item);
tenon_place tn_get_base_location(const tenon_db *db, uint32_t item, uint32_t position);
tenon_place tn_get_modifier_location(const tenon_db *db, uint32_t item, uint32_t position);

// ---- Rolls ----
//
// The base of a rolled stat is the middle of its range, which may not be a value that it can draw.

// A stepped roll has fewer steps than this, so that each index is exact as a double.
#define TN_MAX_ROLL_STEPS 0x1p52

// The number of equally likely values, or 0 if the roll is continuous from `low` to `high`.
static inline uint64_t tn_count_roll_values(const tenon_db *db, const tn_roll *roll) {
    const double *values = db->values.data;
    double step = values[roll->step];
    double steps = step > 0 ? (values[roll->high] - values[roll->low]) / step : -1;
    return steps >= 0 && steps < TN_MAX_ROLL_STEPS ? (uint64_t)(steps + 0.5) + 1 : 0;
}

// The value at `index`, which is below tn_count_roll_values. They ascend from `low` to `high`.
static inline double tn_get_roll_value(const tenon_db *db, const tn_roll *roll, uint64_t index) {
    const double *values = db->values.data;
    return index + 1 == tn_count_roll_values(db, roll)
               ? values[roll->high]
               : tn_add_steps(values[roll->low], (double)index, values[roll->step]);
}

// Returns the program that computes the base of `stat`, or TENON_NONE if the base is `*constant`.
static inline uint32_t tn_find_base_source(const tenon_db *db, uint32_t item, uint32_t stat,
                                           double *constant) {
    tn_entries bases = tn_get_base_entries(db, item);
    uint32_t position = tn_find_base(&bases, stat);
    *constant = position == TENON_NONE ? db->stats.data[stat].default_value
                                       : tn_get_entry_value(&bases, bases.data[position]);
    return position == TENON_NONE ? db->stats.data[stat].formula
                                  : tn_get_base_program(db, &bases, position);
}

// NULL if the item does not roll the stat.
static inline const tn_roll *tn_find_roll(const tenon_db *db, uint32_t item, uint32_t stat) {
    tn_list rolls = tn_get_list(db, tn_get_item_traits(db, item)->rolls);
    for (uint32_t i = 0; i < rolls.count; i++) {
        if (db->rolls.data[rolls.data[i]].stat == stat) {
            return &db->rolls.data[rolls.data[i]];
        }
    }
    return NULL;
}

// ---- Name lookup and suggestions ----

// `scope` is a tenon_name_kind, or TN_MEMBER_SCOPE + a domain. These functions return TENON_NONE or
// NULL if there is no match.
uint32_t tn_find_name(const tenon_db *db, uint32_t scope, tn_text spelling);

// Whether `symbol`, an element of `db->symbols`, is a former name of a member of `domain`. If so,
// `symbol->id` is that member.
static inline bool tn_is_former_member_name(const tenon_db *db, const tn_symbol *symbol,
                                            uint32_t domain) {
    return symbol->scope == TN_MEMBER_SCOPE + domain &&
           strcmp(tn_get_string(db, symbol->name), tenon_member_name(db, domain, symbol->id)) != 0;
}

const char *tn_suggest_name_in_scope(const tenon_db *db, uint32_t scope, tn_text spelling);
const char *tn_suggest_point_name(const tenon_db *db, uint32_t item, tn_text spelling);

// The search starts at `first_point` and wraps around.
uint32_t tn_find_point_from(const tenon_db *db, uint32_t item, tn_text spelling,
                            uint32_t first_point);

static inline uint32_t tn_find_point(const tenon_db *db, uint32_t item, tn_text spelling) {
    return tn_find_point_from(db, item, spelling, 0);
}

#endif
