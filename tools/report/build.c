#include "report.h"

#include <inttypes.h>
#include <stdio.h>

#include "runtime/base/hash.h"

static void write_location_and_message(tn_json_writer *json, const tenon_diagnostic *diagnostic) {
    tn_json_write_optional_string(json, "file", diagnostic->file);
    write_json_position(json, "line", diagnostic->line);
    write_json_position(json, "column", diagnostic->line > 0 ? diagnostic->column : 0);
    write_json_position(json, "end_line", diagnostic->end_line);
    write_json_position(json, "end_column", diagnostic->end_column);
    tn_json_write_string(json, "message", diagnostic->message);
}

// The notes of `diagnostic` start at index `*next` of `build`; this advances `*next` past them.
static void write_diagnostic(tn_json_writer *json, const tenon_diagnostic *diagnostic,
                             const tenon_build *build, uint32_t *next) {
    tn_json_begin_object(json, nullptr);
    tn_json_write_string(json, "severity",
                         diagnostic->severity == TENON_WARNING ? "warning" : "error");
    write_location_and_message(json, diagnostic);
    tn_json_begin_array(json, "notes");
    tenon_diagnostic note = {.size = sizeof note};
    for (; build != nullptr && tenon_diagnostic_get(build, *next, &note) == TENON_OK &&
           note.severity == TENON_NOTE;
         ++*next) {
        tn_json_begin_object(json, nullptr);
        write_location_and_message(json, &note);
        tn_json_end_object(json);
    }
    tn_json_end_array(json);
    tn_json_end_object(json);
}

tenon_status write_build_result(tn_json_writer *json, const tenon_build *build, const tenon_db *db,
                                const char *failure) {
    tn_json_begin_object(json, nullptr);
    tn_json_write_bool(json, "ok", db != nullptr);
    if (db != nullptr) {
        size_t size;
        tenon_build_output(build, &size);
        char checksum[17];
        snprintf(checksum, sizeof checksum, "%016" PRIx64, tenon_db_checksum(db));
        tn_json_write_number(json, "items", tenon_item_count(db));
        tn_json_write_number(json, "stats", tenon_stat_count(db));
        tn_json_write_number(json, "recipes", tenon_recipe_count(db));
        tn_json_write_number(json, "bytes", (double)size);
        tn_json_write_string(json, "checksum", checksum);
    }
    tn_json_begin_array(json, "diagnostics");
    uint32_t next = 0;
    while (build != nullptr && next < tenon_diagnostic_count(build)) {
        tenon_diagnostic diagnostic = {.size = sizeof diagnostic};
        if (tn_json_check(json, tenon_diagnostic_get(build, next++, &diagnostic))) {
            write_diagnostic(json, &diagnostic, build, &next);
        }
    }
    if (failure != nullptr) {
        write_diagnostic(json, &(tenon_diagnostic){.message = failure, .file = ""}, build, &next);
    }
    tn_json_end_array(json);
    tn_json_end_object(json);
    return tn_json_get_status(json);
}

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed) {
    return tn_hash(bytes, size, seed);
}

uint64_t hash_build_result(const tenon_build *build, uint64_t seed) {
    size_t size;
    const void *bytes = tenon_build_output(build, &size);
    uint64_t hash = tn_hash(bytes, size, seed);
    tenon_diagnostic diagnostic = {.size = sizeof diagnostic};
    for (uint32_t i = 0; tenon_diagnostic_get(build, i, &diagnostic) == TENON_OK; i++) {
        const uint32_t position[] = {diagnostic.line, diagnostic.column};
        hash = tn_hash(position, sizeof position, hash);
        hash = tn_hash(diagnostic.file, strlen(diagnostic.file), hash);
        hash = tn_hash(diagnostic.message, strlen(diagnostic.message), hash);
    }
    return hash;
}
