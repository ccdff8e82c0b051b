#include "source_discovery.h"

#include <errno.h>
#include <stdlib.h>

#include "reader.h"
#include "runtime/base/name.h"

#define SEARCHED_EXTENSIONS ".yaml, .yml, .json, .kv, .vdf or .qc"

typedef struct search {
    tn_diagnostics *log;
    tn_file_access access;
    tn_found_files files;
    tn_string_list directories; // the real paths of those given; the last is being searched
    tn_key_table visited;       // for the current source; breaks cycles of links
    tn_string_list entered;     // every directory, ending in '/'
    tn_skipped_files skipped;
    tn_skipped_files skipped_in_source; // by the search of the last directory given
} search;

static bool ends_with(const char *path, const char *ending) {
    size_t length = strlen(path);
    size_t size = strlen(ending);
    return length >= size && tn_matches_name((tn_text){path + length - size, size}, ending);
}

static tn_format detect_format(const char *path, bool was_named) {
    if (ends_with(path, ".yaml") || ends_with(path, ".yml")) {
        return was_named || !ends_with(path, ".scene.yaml") ? TN_FORMAT_YAML : TN_FORMAT_UNKNOWN;
    }
    if (ends_with(path, ".kv") || ends_with(path, ".vdf") ||
        (was_named && ends_with(path, ".txt"))) {
        return TN_FORMAT_KEYVALUES;
    }
    if (ends_with(path, ".json")) {
        return TN_FORMAT_JSON;
    }
    return ends_with(path, ".qc") ? TN_FORMAT_QC : TN_FORMAT_UNKNOWN;
}

// For a path whose format is unknown to a search.
static tn_skip_reason get_skip_reason(const char *path) {
    return ends_with(path, ".txt")          ? TN_SKIP_TXT
           : ends_with(path, ".scene.yaml") ? TN_SKIP_SCENE
                                            : TN_SKIP_OTHER_EXTENSION;
}

static void report_unreadable(tn_diagnostics *log, const char *path, int error_number) {
    tn_file_error(log, path, "can't read it: %s", tn_describe_errno(log->arena, error_number));
}

static const char *resolve_path(const search *state, const char *path) {
    const char *real_path = tn_resolve_path(state->log->arena, state->access, path);
    if (!real_path) {
        report_unreadable(state->log, path, errno);
    }
    return real_path;
}

// ---- Searching directories ----

static const char *get_separator(const char *directory) {
    return ends_with(directory, "/") ? "" : "/";
}

// Returns the paths of its entries, sorted.
static tn_string_list list_directory(const search *state, const char *path) {
    tn_arena *arena = state->log->arena;
    tn_string_list entries = {};
    int error_number = tn_list_directory(arena, state->access, path, &entries);
    if (error_number != 0) {
        report_unreadable(state->log, path, error_number);
    }
    tn_sort_distinct_strings(&entries);
    TN_EACH (const char *, entry, entries) {
        *entry = tn_arena_format(arena, "%s%s%s", path, get_separator(path), *entry);
    }
    return entries;
}

// Such an entry is an error only if its extension is that of a source.
static bool is_broken_link(int error_number) {
    return error_number == ENOENT || error_number == ELOOP || error_number == ENOTDIR ||
           error_number == EACCES || error_number == ENAMETOOLONG;
}

static void search_directory(search *state, const char *path, const char *real_path) {
    tn_arena *arena = state->log->arena;
    if (tn_key_get(&state->visited, tn_make_text(real_path)) != TN_NO_KEY) {
        return;
    }
    tn_key_set(&state->visited, arena, tn_make_text(real_path), 0);
    TN_PUSH(arena, state->entered, tn_arena_format(arena, "%s%s", path, get_separator(path)));
    tn_string_list entries = list_directory(state, path);
    TN_EACH (const char *, entry, entries) {
        if (strrchr(*entry, '/')[1] == '.') {
            TN_PUSH(arena, state->skipped_in_source.paths[TN_SKIP_HIDDEN], *entry);
            continue;
        }
        tn_found_file file = {.path = *entry,
                              .directory = state->directories.data[state->directories.count - 1],
                              .format = detect_format(*entry, false)};
        tenon_file_info info;
        int error_number = tn_get_file_info(state->access, file.path, &info);
        if (error_number != 0 && !is_broken_link(error_number)) {
            report_unreadable(state->log, file.path, error_number); // it may be a directory
            continue;
        }
        bool is_directory = error_number == 0 && info.type == TENON_FILE_DIRECTORY;
        if (is_directory || file.format != TN_FORMAT_UNKNOWN) {
            file.real_path = resolve_path(state, file.path);
        } else {
            tn_string_list *skipped_paths =
                &state->skipped_in_source.paths[get_skip_reason(file.path)];
            TN_PUSH(arena, *skipped_paths, file.path);
        }
        if (file.real_path && !tn_is_path_allowed(state->access, file.real_path)) {
            tn_file_error(state->log, file.path, "can't follow this link: " TN_PATH_NOT_ALLOWED);
        } else if (file.real_path && is_directory) {
            search_directory(state, file.path, file.real_path);
        } else if (file.real_path) {
            TN_PUSH(arena, state->files, file);
        }
    }
}

static void add_directory(search *state, const char *path, const char *real_path) {
    uint32_t file_count = state->files.count;
    uint32_t error_count = state->log->error_count;
    TN_PUSH(state->log->arena, state->directories, real_path);
    tn_key_table_clear(&state->visited);
    state->skipped_in_source = (tn_skipped_files){};
    search_directory(state, path, real_path);
    if (state->files.count == file_count && state->log->error_count == error_count) {
        tn_file_error(state->log, path,
                      "this directory holds no " SEARCHED_EXTENSIONS
                      " file, so no definitions were found%s",
                      tn_describe_skipped_files(state->log->arena, &state->skipped_in_source));
    }
    for (size_t reason = 0; reason < TN_SKIP_REASON_COUNT; reason++) {
        TN_EACH (const char *const, skipped_path, state->skipped_in_source.paths[reason]) {
            TN_PUSH(state->log->arena, state->skipped.paths[reason], *skipped_path);
        }
    }
}

static void add_source(search *state, const char *path) {
    tn_found_file file = {path, resolve_path(state, path), nullptr, detect_format(path, true),
                          true};
    if (!file.real_path) {
        return;
    }
    if (tn_is_directory(state->access, path)) {
        add_directory(state, path, file.real_path);
    } else if (tn_matches_name(tn_get_path_extension(tn_make_text(path)), "tenon")) {
        tn_file_error(state->log, path,
                      "this is a compiled database, not a source: specify the definitions");
    } else if (file.format == TN_FORMAT_UNKNOWN) {
        tn_file_error(state->log, path,
                      "can't tell its format: the name must end in .txt, " SEARCHED_EXTENSIONS);
    } else {
        TN_PUSH(state->log->arena, state->files, file);
    }
}

tn_string_list tn_find_directories(const char *const *sources, uint32_t count,
                                   tn_file_access access, tn_arena *arena) {
    tn_diagnostics discarded_log = {.arena = arena};
    search state = {.log = &discarded_log, .access = access, .visited.is_exact = true};
    for (uint32_t i = 0; i < count; i++) {
        add_source(&state, sources[i]);
    }
    return state.entered; // NOLINT(clang-analyzer-core.StackAddressEscape): it is all in the arena
}

// ---- One entry for each file ----

static int compare_by_length(const char *a, const char *b) {
    return strlen(a) == strlen(b) ? strcmp(a, b) : strlen(a) < strlen(b) ? -1 : 1;
}

static int compare_files(const void *left, const void *right) {
    const tn_found_file *a = left;
    const tn_found_file *b = right;
    int order = strcmp(a->real_path, b->real_path);
    return order ? order : compare_by_length(a->path, b->path);
}

static void merge_duplicates(tn_found_files *files) {
    qsort(files->data, files->count, sizeof *files->data, compare_files);
    tn_found_file *last = files->data;
    TN_EACH (const tn_found_file, file, *files) {
        if (strcmp(file->real_path, last->real_path) == 0) {
            last->was_named |= file->was_named;
            bool is_outer =
                !last->directory ||
                (file->directory && compare_by_length(file->directory, last->directory) < 0);
            last->directory = is_outer ? file->directory : last->directory;
        } else {
            *++last = *file;
        }
    }
    files->count = (uint32_t)(last - files->data) + 1;
}

tn_found_files tn_find_files(const tenon_build_options *options, tn_file_access access,
                             tn_skipped_files *skipped, tn_diagnostics *log) {
    search state = {.log = log, .access = access, .visited.is_exact = true};
    for (uint32_t i = 0; i < options->source_count; i++) {
        add_source(&state, options->sources[i]);
    }
    *skipped = state.skipped;
    if (state.files.count > 0) {
        merge_duplicates(&state.files);
    }
    tn_sort_distinct_strings(&state.directories);
    TN_EACH (tn_found_file, file, state.files) {
        // A link's target may be outside all directories; it then keeps the link's directory.
        const char *ancestor = tn_find_outermost_ancestor(state.directories, file->real_path);
        file->directory = ancestor ? ancestor : file->directory;
    }
    return state.files;
}

// ---- Skipped files ----

// Index 0 is the singular, and index 1 the plural.
static const struct skip_message {
    const char *subject[2];
    const char *reason[2];
} SKIP_MESSAGES[TN_SKIP_REASON_COUNT] = {
    [TN_SKIP_QC_WITHOUT_ITEM] = {{".qc file", ".qc files"},
                                 {"it has no 'tenon', 'hlss_settings' or 'hlss_merge' block",
                                  "they have no 'tenon', 'hlss_settings' or 'hlss_merge' block"}},
    [TN_SKIP_TXT] = {{".txt file", ".txt files"},
                     {"it is read only if it is named as a source",
                      "they are read only if they are named as sources"}},
    [TN_SKIP_SCENE] = {{".scene.yaml file", ".scene.yaml files"},
                       {"it is a scene", "they are scenes"}},
    [TN_SKIP_HIDDEN] = {{"hidden file or directory", "hidden files or directories"},
                        {"its name starts with '.'", "their names start with '.'"}},
    [TN_SKIP_OTHER_EXTENSION] = {{"file", "files"},
                                 {"its extension is not that of a source format",
                                  "their extensions are not those of source formats"}},
    [TN_SKIP_EMPTY] = {{"file", "files"},
                       {"it is empty of definitions", "they are empty of definitions"}},
};

const char *tn_describe_skipped_files(tn_arena *arena, tn_skipped_files *skipped) {
    const char *description = "";
    for (size_t reason = 0; reason < TN_SKIP_REASON_COUNT; reason++) {
        tn_string_list *paths = &skipped->paths[reason];
        tn_sort_distinct_strings(paths);
        if (paths->count == 0) {
            continue;
        }
        bool is_plural = paths->count > 1;
        description = tn_arena_format(
            arena, "%s; %u %s %s skipped, as %s (%s'%.300s')", description, paths->count,
            SKIP_MESSAGES[reason].subject[is_plural], is_plural ? "were" : "was",
            SKIP_MESSAGES[reason].reason[is_plural], is_plural ? "such as " : "", paths->data[0]);
    }
    return description;
}
