// A merged shape, read from the API once for all of the output formats of `tenon shape`.
#ifndef TN_TOOLS_REPORT_MERGED_OBJECT_H
#define TN_TOOLS_REPORT_MERGED_OBJECT_H

#include <tenon/shape.h>
#include <tenon/tenon.h>

#include "report.h"
#include "runtime/geometry/cooked.h"

// The limit on the coordinates of a query.
constexpr double MAX_QUERY_COORDINATE = TN_HULL_MAX_COORDINATE;

typedef struct object_piece {
    tenon_piece_info info;
    tenon_hull hull;
    tn_vec3 *vertices; // in the host's space
} object_piece;

typedef struct object_part {
    uint32_t part;
    uint32_t item_id;
    tenon_item_info item;
    tenon_placement placement;
    uint32_t piece_count; // excluding dropped pieces
} object_part;

typedef struct merged_object {
    const tenon_db *db;
    const tenon_assembly *assembly;
    const tenon_shape *shape;
    tenon_shape_info info;
    double low[3], high[3];
    char fingerprint[17];
    object_piece *pieces; // the shape's, followed by the dropped ones
    uint32_t total_piece_count;
    object_part parts[TENON_MAX_PARTS]; // the host first
    uint32_t part_count;
    char *paths[TENON_MAX_PARTS];            // indexed by part of the assembly
    const char *item_names[TENON_MAX_PARTS]; // likewise
} merged_object;

// Call free_merged_object even after a failure.
tenon_status read_merged_object(merged_object *object, const tenon_db *db,
                                const tenon_assembly *assembly, const tenon_shape *shape);
void free_merged_object(merged_object *object);

// The index of `part` in `parts`.
uint32_t find_part_index(const merged_object *object, uint32_t part);

// The path of the part at hidden point `index`.
const char *get_hidden_path(const merged_object *object, uint32_t index);

// The length of the diagonal of the bounds.
double get_object_size(const merged_object *object);

// One word, such as "covered".
const char *get_fate_name(tenon_piece_fate fate);

// ---- The JSON of `tenon shape`: a merged shape, and the results of queries on it ----

// Each is nullptr unless that query was requested.
typedef struct shape_queries {
    const tenon_hit *ray;
    const tenon_hit *closest;
    const uint32_t *containing_part;
} shape_queries;

tenon_status write_shape_report(tn_json_writer *json, const merged_object *object,
                                const shape_queries *queries);

#endif
