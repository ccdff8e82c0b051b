// Reads fields as the types that fields.h declares, and merges them across layers.
#ifndef TN_COMPILER_SEMANTIC_FIELD_VALUES_H
#define TN_COMPILER_SEMANTIC_FIELD_VALUES_H

#include "compiler/expression/checker.h"
#include "nodes.h"
#include "runtime/base/pose.h"

// One field's value. Only `node` is set for a null, and for fields that the caller must interpret:
// expressions, stat values, mappings and named entries.
typedef struct tn_field_value {
    const tn_node *node;
    bool is_merged;     // merged from several layers: it owns its array, which can grow
    bool is_from_model; // given by the item's `model`
    union {
        int32_t integer; // also a bool, or an index into the field's `words`
        double number;
        tn_text text; // also a name
        uint32_t item;
        tn_vec3 vector;
        tn_quat rotation;
        tn_located_names names;
        TN_ARRAY(const tn_node *) elements; // of `values`: names and mappings of members
        tn_ids ids;                         // a list of tags or items
        // Set by the caller that interprets `node`.
        uint32_t program;
        const struct tn_geometry *geometry;
    };
} tn_field_value;

// Returns nullptr if `node` is nullptr, or after reporting an error.
const tn_field_value *tn_read_field_value(const tn_scope *scope, const tn_field *field,
                                          const tn_node *node);

// Reads `nodes[field]`, from tn_read_fields. Returns nullptr if it is absent, null or invalid.
static inline const tn_field_value *tn_read_optional_field(const tn_scope *scope,
                                                           const tn_mapping_schema *schema,
                                                           const tn_node *const *nodes,
                                                           uint32_t field) {
    return tn_is_given(nodes[field])
               ? tn_read_field_value(scope, &schema->fields[field], nodes[field])
               : nullptr;
}

// Sets `values[i]` for each field of `schema`. Returns false after reporting an error.
bool tn_read_field_values(const tn_scope *scope, const tn_node *map,
                          const tn_mapping_schema *schema, const tn_field_value **values);

// Merges `later` into `values`. A null removes the field, so the result contains no nulls.
void tn_overlay_field_values(tn_arena *arena, const tn_mapping_schema *schema,
                             const tn_field_value **values, const tn_field_value *const *later);

// Returns whether the `values` node is {of: stat}. In {of: {}}, `of` is a member.
bool tn_is_domain_reference(const tn_node *values);

static inline bool tn_is_set(const tn_field_value *value) {
    return value && !tn_is_null(value->node);
}

// Returns whether a definition gives the value, as opposed to a model file or a .qc command.
static inline bool tn_is_written(const tn_field_value *value) {
    return value && !value->is_from_model && !(value->node->flags & TN_NODE_IMPORTED);
}

static inline int32_t tn_get_integer_or(const tn_field_value *value, int32_t fallback) {
    return tn_is_set(value) ? value->integer : fallback;
}

static inline double tn_get_number_or(const tn_field_value *value, double fallback) {
    return tn_is_set(value) ? value->number : fallback;
}

static inline tn_vec3 tn_get_vector_or_zero(const tn_field_value *value) {
    return tn_is_set(value) ? value->vector : (tn_vec3){0, 0, 0};
}

static inline tn_quat tn_get_rotation_or_identity(const tn_field_value *value) {
    return tn_is_set(value) ? value->rotation : TN_QUAT_IDENTITY;
}

// Replaces `*value` with a copy, and returns the mutable copy.
tn_field_value *tn_copy_field_value(tn_arena *arena, const tn_field_value **value);

// Returns an index into `db->vectors`.
uint32_t tn_add_rotation(tn_builder *db, tn_quat rotation);

// Adds the text to the database and returns its offset. An unset value gives "".
uint32_t tn_add_field_string(const tn_scope *scope, const tn_field_value *value);

// Adds an `accepts`, `onto` or `only` as the list that tn_matches_tag_filter takes. An unset value
// gives the empty list, and a value with no tags gives a tag that no item has.
uint32_t tn_add_field_tags(const tn_scope *scope, const tn_field_value *value);

bool tn_read_integer(const tn_scope *scope, const tn_node *node, int32_t *integer);

// Reads `min_count` to `max_count` numbers from a list or one string. Returns the count, or 0 after
// reporting an error that quotes `expected`.
uint32_t tn_read_numbers(const tn_scope *scope, const tn_node *node, double *numbers,
                         uint32_t min_count, uint32_t max_count, const char *expected);

// ---- Values ----
// Reads a value as a literal of its type if it parses as one, and otherwise as an expression.

typedef enum tn_literal_status {
    TN_READ_CONSTANT,
    TN_READ_EXPRESSION, // a scalar that has yet to be parsed
    TN_READ_ERROR       // already reported
} tn_literal_status;

// Reads a color literal as 0xRRGGBBAA. Returns false after reporting an error.
bool tn_read_color(const tn_scope *scope, const tn_node *node, uint32_t *color);

tn_literal_status tn_read_constant(const tn_scope *scope, const tn_node *node, tn_value_type type,
                                   double *constant);

// Reads and type-checks a literal or an expression. Returns nullptr after an error.
const tn_term *tn_read_value(const tn_scope *scope, const tn_node *node, tn_value_type type,
                             tn_read_access access);

// Like tn_read_value, for an effect parameter: the type is inferred, and may be a vec.
const tn_term *tn_read_param(const tn_scope *scope, const tn_node *node);

// Returns a program, or TENON_NONE if the condition is absent, constant true or invalid.
uint32_t tn_compile_condition(const tn_scope *scope, const tn_node *node, tn_read_access access);

static inline const tn_node *tn_get_field_node(const tn_field_value *value) {
    return tn_is_set(value) ? value->node : nullptr;
}

#endif
