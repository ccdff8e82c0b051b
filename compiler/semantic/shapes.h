// Named entries that merge field by field and keep their first index: points, mounts and pieces.
#ifndef TN_COMPILER_SEMANTIC_SHAPES_H
#define TN_COMPILER_SEMANTIC_SHAPES_H

#include "model.h"

typedef struct tn_record {
    uint32_t name; // index into the model's `record_names`
    tn_location location;
    const tn_field_value **values; // nullptr for a removal
    bool has_error;                // a field is missing because of a reported error
} tn_record;

typedef TN_ARRAY(tn_record) tn_records;

uint32_t tn_intern_record_name(tn_model *model, tn_text spelling);

tn_record tn_make_empty_record(tn_model *model, const tn_mapping_schema *schema, tn_text name,
                               tn_location location);

// Reads a mapping of names to `schema` fields, or a list of names. `node` may be nullptr.
tn_records tn_read_records(tn_model *model, const tn_node *node, const tn_mapping_schema *schema);

// Merges `later` into `records`, for one item at a time. `is_own` means that `later` belongs to
// that item and not to a shared ancestor; removing an absent record is then a warning.
void tn_overlay_records(tn_model *model, const tn_mapping_schema *schema, tn_records *records,
                        tn_records later, bool is_own);

// Erases the tombstones that removals leave. Call after merging the last layer.
void tn_compact_records(tn_records *records);

// ---- An item's geometry: its model file, pieces, points and mounts ----

// An item's `model` file, converted to the records that its written fields override.
typedef struct tn_item_model {
    tn_text path;              // as the database stores it; empty after an error
    const tn_node *node;       // the scalar that names the file
    const tn_model_file *file; // nullptr after an error
    tn_conversion conversion;
    tn_records points;
    tn_records mounts;
    tn_records pieces;
    bool has_collision_meshes; // otherwise the pieces come from the render meshes
} tn_item_model;

// `path` is a scalar.
const tn_item_model *tn_read_item_model(tn_model *model, const tn_node *path);

// For an item that has no `socket`: reports a model that gives it no piece, point or mount.
void tn_report_empty_model(tn_model *model, const tn_item_model *item_model);

// ---- shapes.c: pieces and mass distribution ----

typedef struct tn_shape_fields {
    tn_records pieces;
    const tn_field_value *mass;
    const tn_field_value *center_of_mass;
    const tn_field_value *scale;
    const tn_item_model *model;
} tn_shape_fields;

// Call before reading any piece.
void tn_init_shapes(tn_model *model);

// Reads the shape fields of one layer. `nodes` is indexed by item field.
tn_shape_fields tn_read_shape_fields(tn_model *model, const tn_node *const *nodes);

// Returns the index of the shape.
uint32_t tn_write_shape(tn_model *model, const tn_shape_fields *fields, const tn_named *item,
                        tn_span points);

// ---- piece.c: reading and cooking one piece ----
//
// `values` comes from tn_read_field_values, for any schema that starts with TN_SOLID_FIELDS.

// The parsed value of a box, sphere, cylinder, capsule, hull or mesh field.
typedef struct tn_geometry {
    tn_solid whole;
    const tn_solids *components; // of a file, for `concave`; or nullptr
    const tn_model_file *file;   // of a `mesh`, for `split`; or nullptr
    tn_conversion conversion;
    bool is_concave_by_default;
} tn_geometry;

// Reads the solid, if there is one, and sets the other solid fields to null so that it replaces an
// earlier layer's solid. Returns false after an error.
bool tn_read_solid(tn_model *model, const tn_field_value **values);

// Returns the value of the solid field that is set, or nullptr.
const tn_field_value *tn_find_solid_value(const tn_field_value *const *values);

typedef TN_ARRAY(tn_piece) tn_pieces;

// Appends the piece, or each component of a concave mesh, to `pieces` in the scratch arena, with
// density 1 and no point or condition. Returns false after an error.
bool tn_cook_piece(tn_model *model, const tn_field_value *const *values, tn_located_name name,
                   double scale, tn_pieces *pieces);

// ---- item_model.c: model paths and a pack's `import` conversion ----

// Returns the conversion of the pack that contains `node`.
tn_conversion tn_get_node_conversion(const tn_model *model, const tn_node *node);

// Converts the positions, rotations and boxes in `records` that came from .qc commands.
void tn_convert_imported_records(tn_model *model, const tn_mapping_schema *schema,
                                 tn_records records);

// Converts the position `*value`, which may be nullptr, if it came from a .qc command.
void tn_convert_imported_position(tn_model *model, const tn_field_value **value);

// Loads the file that the scalar `path` names. Returns nullptr after an error.
const tn_model_file *tn_expect_model_file(tn_model *model, const tn_node *path);

// ---- joints.c: points and mounts ----

tn_span tn_write_points(tn_model *model, tn_records points, double scale, uint32_t item);

// Returns a list of joints.
uint32_t tn_write_mounts(tn_model *model, tn_records mounts, double scale);

// Call after all items are written.
void tn_write_merging_kinds(tn_model *model);

#endif
