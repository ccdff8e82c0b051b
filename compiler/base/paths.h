// Lexical operations on paths. None of them accesses a file.
#ifndef TN_COMPILER_BASE_PATHS_H
#define TN_COMPILER_BASE_PATHS_H

#include <tenon/compiler.h>

#include "arena.h"

static inline bool tn_is_slash(char c) {
    return c == '/' || c == '\\';
}

static inline bool tn_is_absolute_path(tn_text path) {
    return path.length > 0 && tn_is_slash(path.data[0]);
}

// Returns the length of `path` up to and including its last slash, or 0 if it has none.
int tn_get_directory_length(const char *path);

// Joins the directory of the file `referrer` and `name`, which may have either slash.
char *tn_join_relative_path(tn_arena *arena, const char *referrer, tn_text name);

// Returns the text after the last dot of the last component, or an empty text.
tn_text tn_get_path_extension(tn_text path);

// Returns the last component without its extension.
tn_text tn_get_path_stem(tn_text path);

// Removes "." and ".." components lexically. The result has no trailing slash and no NUL.
tn_text tn_normalize_path(tn_arena *arena, const char *path);

// The same into `buffer`, which holds strlen(path) + 1 bytes. Returns the length.
size_t tn_write_normalized_path(const char *path, char *buffer);

// Returns `text` with '_' for each character that is not valid in a name.
tn_text tn_make_name(tn_arena *arena, tn_text text);

// ---- File access ----
// All input of a build: its file provider, restricted to its allowed paths. Definitions name other
// files and diagnostics quote them, so an untrusted mod could otherwise read the player's files.

#define TN_MAX_SOURCE_SIZE ((size_t)256 << 20)

// Follows "can't read it: ".
#define TN_PATH_NOT_ALLOWED                                                                        \
    "it is outside the build's directories; name its directory with --root to allow it"

// A zeroed one is valid for a build that reads no file.
typedef struct tn_file_access {
    const tenon_file_provider *provider;
    // Set only for the file system, which accepts any path and so needs fewer of them resolved.
    // Returns false for a symbolic link.
    bool (*is_regular_file)(const char *path);
    tn_string_list allowed_paths; // real paths of files and directories, sorted
} tn_file_access;

// Allows the sources, the roots, and the directory of each source that is a file.
void tn_allow_sources(tn_arena *arena, tn_file_access *access, const tenon_build_options *options);

// Returns the shortest of the sorted `paths` that is `real_path` or its ancestor, or nullptr.
const char *tn_find_outermost_ancestor(tn_string_list paths, const char *real_path);

static inline bool tn_is_path_allowed(tn_file_access access, const char *real_path) {
    return tn_find_outermost_ancestor(access.allowed_paths, real_path) != nullptr;
}

// Returns the message of an errno value, starting in lower case.
const char *tn_describe_errno(tn_arena *arena, int error_number);

// Returns the real path: absolute, with links resolved. On failure, nullptr with errno set.
const char *tn_resolve_path(tn_arena *arena, tn_file_access access, const char *path);

// Follows links. Returns 0 or an errno value.
int tn_get_file_info(tn_file_access access, const char *path, tenon_file_info *info);

bool tn_is_directory(tn_file_access access, const char *path);

// Appends the names of the entries of the directory `path` to `names`, in no fixed order. Returns 0
// or an errno value.
int tn_list_directory(tn_arena *arena, tn_file_access access, const char *path,
                      tn_string_list *names);

// Reads an allowed regular file of at most TN_MAX_SOURCE_SIZE bytes, and appends a NUL. On failure,
// returns nullptr and sets `*error`.
char *tn_read_file(tn_arena *arena, tn_file_access access, const char *real_path, size_t *size,
                   const char **error);

// As tn_join_relative_path, for Valve's case-insensitive formats: if that file does not exist and
// exactly one differs from `name` only in ASCII case, returns the path of that one.
char *tn_find_path_ignoring_case(tn_arena *arena, tn_file_access access, const char *referrer,
                                 tn_text name);

#endif
