#include "paths.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "runtime/base/name.h"

const char *tn_describe_errno(tn_arena *arena, int error_number) {
    char message[128] = "unknown failure";
    strerror_r(error_number, message, sizeof message);
    message[0] = tn_fold_char(message[0]);
    return tn_arena_copy_string(arena, tn_make_text(message));
}

// ---- Calling the provider ----
//
// The static functions return 0 or an errno value.

// For a provider without links. A relative `path` starts at its root.
static int resolve_lexically(const tenon_file_provider *provider, const char *path,
                             char real_path[static PATH_MAX]) {
    char absolute[PATH_MAX - 1];
    if (snprintf(absolute, sizeof absolute, "/%s", path) >= (int)sizeof absolute) {
        return ENAMETOOLONG;
    }
    size_t length = tn_write_normalized_path(absolute, real_path);
    real_path[length > 0 ? length : 1] = '\0';
    bool is_above_root = strcmp(real_path, "/..") == 0 || strncmp(real_path, "/../", 4) == 0;
    tenon_file_info info = {.size = sizeof info};
    return is_above_root ? ENOENT : provider->get_info(provider->context, real_path, &info);
}

static int resolve_path(tn_file_access access, const char *path, char real_path[static PATH_MAX]) {
    const tenon_file_provider *provider = access.provider;
    if (!provider->resolve_path) {
        return resolve_lexically(provider, path, real_path);
    }
    real_path[0] = '\0';
    int error = provider->resolve_path(provider->context, path, real_path, PATH_MAX);
    real_path[PATH_MAX - 1] = '\0';
    return error != 0 ? error : real_path[0] == '/' ? 0 : EINVAL;
}

const char *tn_resolve_path(tn_arena *arena, tn_file_access access, const char *path) {
    char real_path[PATH_MAX];
    errno = resolve_path(access, path, real_path);
    return errno == 0 ? tn_arena_copy_string(arena, tn_make_text(real_path)) : nullptr;
}

// Replaces `*path` by one that the provider's other callbacks accept, which may be in `buffer`.
static int prepare_path(tn_file_access access, const char **path, char buffer[static PATH_MAX]) {
    if (access.is_regular_file) {
        return 0;
    }
    int error = resolve_path(access, *path, buffer);
    *path = buffer;
    return error;
}

int tn_get_file_info(tn_file_access access, const char *path, tenon_file_info *info) {
    char buffer[PATH_MAX];
    int error = prepare_path(access, &path, buffer);
    *info = (tenon_file_info){.size = sizeof *info};
    return error != 0 ? error : access.provider->get_info(access.provider->context, path, info);
}

bool tn_is_directory(tn_file_access access, const char *path) {
    tenon_file_info info;
    return tn_get_file_info(access, path, &info) == 0 && info.type == TENON_FILE_DIRECTORY;
}

typedef struct listing {
    tn_arena *arena;
    tn_string_list *names;
    tn_text filter; // if not empty, a name must equal it but for ASCII case
    const char *current_name;
    bool is_out_of_memory;
} listing;

static bool is_equal_ignoring_case(tn_text a, tn_text b) {
    bool is_equal = a.length == b.length;
    for (size_t i = 0; is_equal && i < a.length; i++) {
        is_equal =
            a.data[i] == b.data[i] || ((a.data[i] ^ b.data[i]) == 0x20 &&
                                       (a.data[i] | 0x20) >= 'a' && (a.data[i] | 0x20) <= 'z');
    }
    return is_equal;
}

static void append_name(void *context) {
    listing *list = context;
    TN_PUSH(list->arena, *list->names,
            tn_arena_copy_string(list->arena, tn_make_text(list->current_name)));
}

// The arena's longjmp must not cross the provider's frames.
static void visit_entry(void *context, const char *name) {
    listing *list = context;
    if (list->is_out_of_memory || name[0] == '\0' || strchr(name, '/') || strcmp(name, ".") == 0 ||
        strcmp(name, "..") == 0 ||
        (list->filter.length > 0 && !is_equal_ignoring_case(list->filter, tn_make_text(name)))) {
        return;
    }
    list->current_name = name;
    list->is_out_of_memory = !tn_catch_out_of_memory(list->arena, append_name, list);
}

static int list_entries(tn_file_access access, const char *path, listing list) {
    const tenon_file_provider *provider = access.provider;
    char buffer[PATH_MAX];
    int error = prepare_path(access, &path, buffer);
    if (error == 0) {
        error = provider->list_directory(provider->context, path, visit_entry, &list);
    }
    if (list.is_out_of_memory) {
        tn_arena_fail(list.arena);
    }
    return error;
}

int tn_list_directory(tn_arena *arena, tn_file_access access, const char *path,
                      tn_string_list *names) {
    return list_entries(access, path, (listing){.arena = arena, .names = names});
}

char *tn_read_file(tn_arena *arena, tn_file_access access, const char *real_path, size_t *size,
                   const char **error) {
    if (!tn_is_path_allowed(access, real_path)) {
        *error = TN_PATH_NOT_ALLOWED;
        return nullptr;
    }
    const tenon_file_provider *provider = access.provider;
    tenon_file_info info = {.size = sizeof info};
    int error_number = provider->get_info(provider->context, real_path, &info);
    if (error_number != 0) {
        *error = tn_describe_errno(arena, error_number);
        return nullptr;
    }
    if (info.type != TENON_FILE_REGULAR) {
        *error =
            info.type == TENON_FILE_DIRECTORY ? "it is a directory" : "it is not a regular file";
        return nullptr;
    }
    if (info.length > TN_MAX_SOURCE_SIZE) {
        *error =
            tn_arena_format(arena, "it is over the limit of %zu MiB", TN_MAX_SOURCE_SIZE >> 20);
        return nullptr;
    }
    size_t capacity = (size_t)info.length;
    char *bytes = tn_arena_allocate(arena, capacity + 1);
    *size = 0;
    error_number = provider->read_file(provider->context, real_path, bytes, capacity, size);
    if (error_number != 0 || *size > capacity) {
        *error = tn_describe_errno(arena, error_number != 0 ? error_number : EOVERFLOW);
        return nullptr;
    }
    bytes[*size] = '\0';
    return bytes;
}

// ---- Allowed paths ----

static void allow_path(tn_arena *arena, tn_file_access *access, const char *path) {
    const char *real_path = tn_resolve_path(arena, *access, path);
    if (real_path) {
        TN_PUSH(arena, access->allowed_paths, real_path);
    }
}

void tn_allow_sources(tn_arena *arena, tn_file_access *access, const tenon_build_options *options) {
    for (uint32_t i = 0; i < options->source_count; i++) {
        const char *path = options->sources[i];
        allow_path(arena, access, path);
        if (!tn_is_directory(*access, path)) {
            allow_path(arena, access,
                       tn_arena_format(arena, "%.*s.", tn_get_directory_length(path), path));
        }
    }
    for (size_t i = 0; i < options->root_count; i++) {
        allow_path(arena, access, options->roots[i]);
    }
    tn_sort_distinct_strings(&access->allowed_paths);
}

const char *tn_find_outermost_ancestor(tn_string_list paths, const char *real_path) {
    TN_ASSERT(real_path[0] == '/');
    size_t length = strlen(real_path);
    const char *ancestor = nullptr;
    for (size_t end = 1; !ancestor && end <= length; end++) {
        if (end == 1 || end == length || real_path[end] == '/') {
            ancestor = tn_find_sorted_string(paths, (tn_text){real_path, end});
        }
    }
    return ancestor;
}

// ---- Case-insensitive look-up ----

// Of one look-up; "a/../a/../…" would take exponential time beside "A".
constexpr uint32_t MAX_LISTING_COUNT = 100;

typedef struct path_search {
    tn_arena *arena;
    tn_file_access access;
    char *path; // the candidate, overwritten one component at a time
    char *match;
    uint32_t match_count;
    uint32_t listing_count;
} path_search;

// Depth-first search of the spellings of the components from index `start` on.
static void match_components(path_search *search, size_t start) {
    char *path = search->path;
    size_t length = strcspn(path + start, "/");
    while (path[start] != '\0' && strspn(path + start, ".") >= length) {
        start += length + (path[start + length] == '/');
        length = strcspn(path + start, "/");
    }
    tenon_file_info info;
    if (length == 0) {
        if (tn_get_file_info(search->access, path, &info) == 0 && search->match_count++ == 0) {
            search->match = tn_arena_copy_string(search->arena, tn_make_text(path));
        }
        return;
    }
    tn_string_list names = {};
    if (++search->listing_count <= MAX_LISTING_COUNT) {
        list_entries(search->access, tn_arena_format(search->arena, "%.*s.", (int)start, path),
                     (listing){search->arena, &names, .filter = {path + start, length}});
    }
    TN_EACH (const char *, name, names) {
        memcpy(path + start, *name, length);
        match_components(search, start + length);
    }
}

char *tn_find_path_ignoring_case(tn_arena *arena, tn_file_access access, const char *referrer,
                                 tn_text name) {
    char *path = tn_join_relative_path(arena, referrer, name);
    size_t length = strlen(path);
    tenon_file_info info;
    if (tn_get_file_info(access, path, &info) != ENOENT || length < name.length) {
        return path;
    }
    path_search search = {arena, access, .path = tn_arena_copy_string(arena, tn_make_text(path))};
    match_components(&search, length - name.length);
    return search.match_count == 1 && search.listing_count <= MAX_LISTING_COUNT ? search.match
                                                                                : path;
}
