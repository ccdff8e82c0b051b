// The file system: the default file provider, and the other operations on files.
#ifndef TN_COMPILER_PLATFORM_FILE_H
#define TN_COMPILER_PLATFORM_FILE_H

#include <limits.h>
#include <sys/stat.h>

#include "compiler/base/paths.h"
#include "runtime/base/text.h"

// Has no allowed paths.
tn_file_access tn_get_file_system_access();

// Returns the provider of `options`, or the file system, with the paths that `options` allows.
tn_file_access tn_create_file_access(tn_arena *arena, const tenon_build_options *options);

typedef struct tn_file_stamp {
    int64_t size; // -1 if the file does not exist
    int64_t modification_time;
} tn_file_stamp;

tn_file_stamp tn_get_file_stamp(const char *path);

// These three return 0 or an errno value.

int tn_delete_file(const char *path);

// Appends `suffix` and six random characters to the file's name. It replaces no other file.
int tn_rename_uniquely(const char *path, const char *suffix);

// Creates a symbolic link, and its directory, unless they exist.
int tn_create_link(const char *directory, const char *path, const char *target);

// ---- Locates and inspects the files that writing an output would replace ----

#define TN_SQLITE_SIGNATURE "SQLite format 3"

// The files that writing an output may replace or delete.
typedef enum tn_output_file {
    TN_OUTPUT_TARGET,
    TN_OUTPUT_TEMPORARY,
    TN_OUTPUT_SQLITE_WAL, // SQLite's files come last
    TN_OUTPUT_SQLITE_SHM,
    TN_OUTPUT_SQLITE_JOURNAL,
    TN_OUTPUT_FILE_COUNT
} tn_output_file;

// Follows symbolic links from `path`, dangling ones too, and gives the absolute path of one of
// that output's files. Returns 0 or an errno value.
int tn_resolve_output_path(const char *path, tn_output_file file, char resolved[static PATH_MAX]);

bool tn_has_signature(tn_text bytes, const char *signature);

typedef struct tn_link_chain {
    bool (*predicate)(const char *path); // set by the caller; may be nullptr
    bool has_match;                      // `predicate` is true of a link or of the target
    char target[PATH_MAX];
} tn_link_chain;

// Follows symbolic links from `path`, dangling ones too. Returns 0 or an errno value.
int tn_follow_links(const char *path, tn_link_chain *chain);

bool tn_is_same_inode(const char *path, const struct stat *file_status);

// Reads up to `capacity` bytes into `buffer`. The result is empty on failure.
tn_text tn_read_file_prefix(const char *path, char *buffer, size_t capacity);

// Replaces a file atomically, and keeps its permissions. Call tn_check_output_path first.
tenon_status tn_replace_file(const char *path, tn_text bytes, tenon_error *error);

#endif
