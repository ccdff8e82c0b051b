// Expands a build's sources into a list of files, and records those that it skips for the error
// that no definitions were found.
#ifndef TN_COMPILER_READ_SOURCE_DISCOVERY_H
#define TN_COMPILER_READ_SOURCE_DISCOVERY_H

#include "compiler/base/arena.h"
#include "compiler/base/diagnostics.h"

typedef enum tn_skip_reason {
    TN_SKIP_QC_WITHOUT_ITEM,
    TN_SKIP_TXT,
    TN_SKIP_SCENE,
    TN_SKIP_HIDDEN,
    TN_SKIP_OTHER_EXTENSION,
    TN_SKIP_EMPTY,
    TN_SKIP_REASON_COUNT
} tn_skip_reason;

// A path may be listed more than once.
typedef struct tn_skipped_files {
    tn_string_list paths[TN_SKIP_REASON_COUNT];
} tn_skipped_files;

// One clause for each reason that has a file, each starting with "; ". It sorts the lists.
const char *tn_describe_skipped_files(tn_arena *arena, tn_skipped_files *skipped);

// ---- Searching ----

typedef enum tn_format {
    TN_FORMAT_UNKNOWN,
    TN_FORMAT_YAML,
    TN_FORMAT_JSON,
    TN_FORMAT_KEYVALUES,
    TN_FORMAT_QC
} tn_format;

typedef struct tn_found_file {
    const char *path;
    const char *real_path;
    const char *directory; // as in tn_document
    tn_format format;
    bool was_named; // rather than only found in a directory
} tn_found_file;

typedef TN_ARRAY(tn_found_file) tn_found_files;

// Returns each file once, in order of real path. Sets `*skipped` to the skipped directory entries.
tn_found_files tn_find_files(const tenon_build_options *options, tn_file_access access,
                             tn_skipped_files *skipped, tn_diagnostics *log);

// Returns the directories that the same search enters, each ending in '/'. There may be duplicates.
tn_string_list tn_find_directories(const char *const *sources, uint32_t count,
                                   tn_file_access access, tn_arena *arena);

#endif
