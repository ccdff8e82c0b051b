// Conversions between the runtime's doubles, the API's tenon_value and text.
#ifndef TN_DATABASE_VALUE_H
#define TN_DATABASE_VALUE_H

#include "heap.h"

typedef struct tn_value_type {
    uint32_t type; // tenon_type
    uint32_t domain;
} tn_value_type;

static inline tn_value_type tn_get_db_stat_type(const tenon_db *db, uint32_t stat) {
    return (tn_value_type){db->stats.data[stat].type, db->stat_traits.data[stat].domain};
}

static inline tn_value_type tn_get_variable_type(const tenon_db *db, uint32_t variable) {
    return (tn_value_type){db->variables.data[variable].type, db->variables.data[variable].domain};
}

// Returns the number of doubles in a value of `type`.
static inline uint32_t tn_get_type_width(uint32_t type) {
    return type == TENON_VEC ? 3 : 1;
}

// Whether an event argument can have `type`.
static inline bool tn_is_argument_type(const tenon_db *db, tn_value_type type) {
    return (type.type <= TENON_TEXT || (type.type >= TENON_VEC && type.type <= TENON_BODIES)) &&
           type.domain < db->domains.count;
}

// Returns the type of the operand of `op`, which may differ from the stat's: a color is multiplied
// by a number.
tn_value_type tn_get_operand_type(tn_value_type stat_type, uint32_t op);

// Whether the API's `_number` functions accept `type`.
static inline bool tn_is_scalar_type(uint32_t type) {
    return type <= TENON_CHOICE;
}

// Wraps the argument of a `_number` function. If `type` is not scalar, the result fails the type
// check.
static inline tenon_value tn_make_scalar_value(uint32_t type, double number) {
    return (tenon_value){.type = tn_is_scalar_type(type) ? (tenon_type)type : TENON_NUMBER,
                         .number = number};
}

// A `value` that is out of range for `type` is exported as no value.
tenon_value tn_export_value(const tn_heap *heap, tn_value_type type, double value);
tenon_value tn_export_constant(const tenon_db *db, tn_value_type type, double value);

// This and tn_parse_value_text check the value against `type`, and leave `heap` unchanged on
// failure. A set or text always gets a new block.
tenon_status tn_store_value(tn_heap *heap, tn_value_type type, const tenon_value *value,
                            double *stored);
// `name` is the stat or variable, for the message. Text is %-escaped.
tenon_status tn_parse_value_text(tn_heap *heap, tn_value_type type, const char *name, tn_text text,
                                 double *stored, tenon_error *error);

// Receives a member of a flags value that the database lacks. `spelling` lies within the text.
typedef void tn_unknown_member_handler(void *context, tn_text spelling, const tenon_error *reason);

// As tn_parse_value_text for flags, but passes each unknown member to `handler` and keeps the
// others. It still fails if a member is no valid name, as when the stat had another type.
tenon_status tn_parse_known_flags(tn_heap *heap, uint32_t domain, const char *name, tn_text text,
                                  tn_unknown_member_handler *handler, void *context, double *stored,
                                  tenon_error *error);

// The result has no value if any component has none.
tenon_value tn_export_vec(const double vec[3]);

void tn_write_value(tn_writer *writer, const tenon_db *db, const tenon_value *value);

// Writes the form that tn_parse_value_text reads.
void tn_write_escaped_value(tn_writer *writer, const tenon_db *db, const tenon_value *value);

#endif
