// What every report shares. A report writes one query's result to the caller's JSON writer, and
// returns tn_json_get_status. Nothing in tools/report has global state, prints or exits.
#ifndef TN_TOOLS_REPORT_REPORT_H
#define TN_TOOLS_REPORT_REPORT_H

#include <tenon/analysis.h>
#include <tenon/compiler.h>
#include <tenon/fits.h>
#include <tenon/search.h>
#include <tenon/tenon.h>

#include "compiler/base/json_writer.h"

// ---- Getters, for ids that are known to be valid ----

tenon_item_info get_item_info(const tenon_db *db, uint32_t item);
tenon_stat_info get_stat_info(const tenon_db *db, uint32_t stat);
tenon_part_info get_part_info(const tenon_assembly *assembly, uint32_t part);
tenon_joint_info get_point_info(const tenon_db *db, uint32_t item, uint32_t point);
const char *get_part_item_name(const tenon_db *db, const tenon_assembly *assembly, uint32_t part);

// ---- Text: each replaces the contents of `text`, and returns tn_builder_get_string ----

const char *format_assembly(tn_string_builder *text, const tenon_assembly *assembly);
const char *format_part_path(tn_string_builder *text, const tenon_assembly *assembly,
                             uint32_t part);
const char *format_value(tn_string_builder *text, const tenon_db *db, const tenon_value *value);
const char *format_problem(tn_string_builder *text, tenon_outcome *outcome, uint32_t index);

// ---- JSON members ----

void write_json_assembly(tn_json_writer *json, const char *key, const tenon_assembly *assembly);
void write_json_part_path(tn_json_writer *json, const char *key, const tenon_assembly *assembly,
                          uint32_t part);
void write_json_numbers(tn_json_writer *json, const char *key, const double *numbers, size_t count);

// Writes a line or column number, or null for 0.
void write_json_position(tn_json_writer *json, const char *key, uint32_t position);

// Flags are an array of names, a color is "#rrggbbaa", and a missing value is null.
void write_json_value(tn_json_writer *json, const char *key, const tenon_db *db,
                      const tenon_value *value);

void write_json_tags(tn_json_writer *json, const char *key, const tenon_db *db,
                     const uint32_t *tags, uint32_t tag_count);

// Writes the member "problems".
void write_json_problems(tn_json_writer *json, tenon_outcome *outcome);

// ---- The JSON of the analyses: `tenon audit`, `diff`, `sql` and `export` ----

constexpr int FINDING_KIND_COUNT = TENON_JOINT_GAIN + 1;

// Getters, for indexes that are in range.
tenon_finding get_finding(const tenon_audit *audit, uint32_t index);
tenon_difference get_difference(const tenon_diff *diff, uint32_t index);
tenon_cell get_cell(tenon_tables *tables, uint32_t column);

tenon_status write_audit_report(tn_json_writer *json, const tenon_db *db, const tenon_audit *audit);
tenon_status write_diff_report(tn_json_writer *json, const tenon_diff *diff);

// Writes the rows of a query as an array of objects. The caller has fetched the first row, and
// `has_row` is false if there was none. The array is closed even if a later row fails.
tenon_status write_sql_report(tn_json_writer *json, tenon_tables *tables, bool has_row,
                              tenon_error *error);

// `size` is that of the file at `path`, in bytes.
tenon_status write_export_report(tn_json_writer *json, const char *path, size_t size);

// ---- The report on a compilation: `build` and `check` ----

// `db` is the opened output of `build`, or nullptr if anything failed. `failure`, unless nullptr,
// is an additional error with no source location. `build` is nullptr if the compiler did not run.
tenon_status write_build_result(tn_json_writer *json, const tenon_build *build, const tenon_db *db,
                                const char *failure);

// Hashes the output and the diagnostics, so that a watcher can skip an unchanged result.
uint64_t hash_build_result(const tenon_build *build, uint64_t seed);

// The same hash function, for a watcher's own state.
uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);

// ---- Reports on what can be attached to an assembly: `fits` ----

typedef struct fits_query {
    const tenon_db *db;
    const tenon_assembly *assembly;
    tenon_outcome *outcome; // of `assembly`
    tenon_fits *fits;       // started on `assembly`
} fits_query;

const char *get_point_name(const fits_query *query, uint32_t part, uint32_t point);

// Formats as format_part_path does, for a point of `part`.
const char *format_point_path(tn_string_builder *text, const fits_query *query, uint32_t part,
                              uint32_t point);

// Sets `*is_new` unless `query->outcome` already has problem `index` of the current fit.
tenon_status check_new_problem(const fits_query *query, uint32_t index, bool *is_new);

// Writes every remaining fit.
tenon_status write_fits(tn_json_writer *json, const fits_query *query);

// Writes, for each point, whether `item` fits and the reason if not.
tenon_status write_fit_verdicts(tn_json_writer *json, const fits_query *query, uint32_t item);

// ---- The report on an applied recipe: `fuse` ----

// tenon_fusion_made or tenon_fusion_returned.
typedef const tenon_assembly *fusion_getter(const tenon_fusion *fusion, uint32_t index);

// Writes the result of the last successful tenon_fuse or tenon_fuse_with.
tenon_status write_fusion(tn_json_writer *json, const tenon_db *db, const tenon_fusion *fusion);

// ---- Reports on item definitions: name lookup, `list` and `describe` ----

// Returns the id of `name`, or TENON_NONE after appending the error to `message`.
uint32_t look_up_name(const tenon_db *db, tenon_name_kind kind, const char *name,
                      tn_string_builder *message);

// A `tag` of TENON_NONE selects every item.
bool is_item_listed(const tenon_db *db, uint32_t item, uint32_t tag);
tenon_status write_item_list(tn_json_writer *json, const tenon_db *db, uint32_t tag);

typedef struct description {
    const tenon_db *db;
    uint32_t item;
    const tenon_known *known; // nullptr if every stat is known
} description;

// Reads the line at `*cursor` (0 at first), and formats it into `sentence`. Returns false after the
// last line, or on a failure, which goes to `sentence->status`.
bool read_description_line(const description *subject, uint32_t *cursor, tenon_line *line,
                           tn_string_builder *sentence);

// Returns the item's `description`, or "" if `subject->known` is set: it could reveal other stats.
const char *get_free_text(const description *subject);

tenon_status write_description(tn_json_writer *json, const description *subject);

// ---- Reports on the assemblies that can be built on one: `count` and `best` ----

// `digits` and `info` are the results of tenon_count_assemblies_with_info.
tenon_status write_count(tn_json_writer *json, const char *digits, const tenon_count_info *info);

// Writes the results found so far. Each is loaded into `scratch` in turn.
tenon_status write_search_results(tn_json_writer *json, const tenon_search *search,
                                  tenon_assembly *scratch);

// ---- The pack that `init` creates ----

// An assembly of the pack's items.
#define STARTER_ASSEMBLY "wand+ruby"

enum {
    PACK_FILE,
    ITEMS_FILE,
    SCHEMA_FILE,
    STARTER_FILE_COUNT
};

extern const char *const STARTER_FILE_NAMES[STARTER_FILE_COUNT];

typedef struct starter_file {
    tn_string_builder path; // set by the caller, with a NUL
    tn_string_builder text;
} starter_file;

// Fills the `text` of STARTER_FILE_COUNT `files`. The pack's name is derived from `directory_name`.
tenon_status format_starter_pack(starter_file *files, const char *directory_name);

tenon_status write_starter_paths(tn_json_writer *json, const starter_file *files);

#endif
