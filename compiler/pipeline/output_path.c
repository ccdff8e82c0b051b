#include "output_path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tenon/pipeline.h>

#include "compiler/base/paths.h"
#include "compiler/platform/file.h"
#include "compiler/script/script.h"
#include "runtime/base/error.h"
#include "runtime/base/name.h"
#include "runtime/database/layout.h"

enum {
    MAX_LINK_COUNT = 40,
    PREFIX_SIZE = 2 * PATH_MAX // of a file's content; it holds the first line of any depfile
};

// ---- Paths ----

static bool has_source_extension(const char *path) {
    static const char *const EXTENSIONS[] = {
        "yaml", "yml",  "json", "kv",  "vdf", "txt", "qc",  "qci", // definitions and scenes
        "obj",  "gltf", "glb",  "bin", "fbx", "smd", "mtl", "dmx", "vta", "script"};
    tn_text extension = tn_path_extension(tn_text_of(path));
    for (size_t i = 0; i < TN_COUNT_OF(EXTENSIONS); i++) {
        if (tn_name_is(extension, EXTENSIONS[i])) {
            return true;
        }
    }
    return false;
}

typedef struct link_chain {
    char target[PATH_MAX];
    bool has_source_extension; // any of its links, or the target
} link_chain;

// Returns 0 or an errno value.
static int follow_links(const char *path, link_chain *chain) {
    size_t length = strlen(path);
    size_t start = 0; // where `path` goes in the target
    char link[PATH_MAX];
    chain->has_source_extension = false;
    for (int link_count = 0; link_count <= MAX_LINK_COUNT; link_count++) {
        if (start + length >= PATH_MAX) {
            return ENAMETOOLONG;
        }
        memcpy(chain->target + start, path, length);
        chain->target[start + length] = '\0';
        chain->has_source_extension |= has_source_extension(chain->target);
        ssize_t link_length = readlink(chain->target, link, sizeof link);
        if (link_length <= 0) {
            return 0;
        }
        path = link;
        length = (size_t)link_length;
        start = link[0] == '/' ? 0 : (size_t)tn_directory_length(chain->target);
    }
    return ELOOP;
}

int tn_resolve_output_path(const char *path, tn_output_file file, char resolved[static PATH_MAX]) {
    static const char *const FORMATS[TN_OUTPUT_FILE_COUNT] = {[TN_OUTPUT_TARGET] = "%s/%s",
                                                              [TN_OUTPUT_TEMPORARY] = "%s/.%s.tmp",
                                                              [TN_OUTPUT_SQLITE_WAL] = "%s/%s-wal",
                                                              [TN_OUTPUT_SQLITE_SHM] = "%s/%s-shm",
                                                              [TN_OUTPUT_SQLITE_JOURNAL] =
                                                                  "%s/%s-journal"};
    link_chain chain;
    int failure = follow_links(path, &chain);
    if (failure == ELOOP) { // a cycle of links has no target, so its first link is replaced
        snprintf(chain.target, PATH_MAX, "%s", path);
    } else if (failure != 0) {
        return failure;
    }
    int directory_length = tn_directory_length(chain.target);
    char directory[PATH_MAX];
    snprintf(resolved, PATH_MAX, "%.*s.", directory_length, chain.target);
    if (!realpath(resolved, directory)) {
        return errno;
    }
    int length = snprintf(resolved, PATH_MAX, FORMATS[file], directory[1] ? directory : "",
                          chain.target + directory_length);
    return length < PATH_MAX ? 0 : ENAMETOOLONG;
}

static bool is_same_inode(const char *path, const struct stat *file_status) {
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file_status->st_dev &&
           other.st_ino == file_status->st_ino;
}

int32_t tenon_output_paths_conflict(const char *first, const char *second) {
    struct stat file_status;
    if (stat(first, &file_status) == 0) {
        return S_ISREG(file_status.st_mode) && is_same_inode(second, &file_status);
    }
    char resolved[2][PATH_MAX];
    return tn_resolve_output_path(first, TN_OUTPUT_TARGET, resolved[0]) == 0 &&
           tn_resolve_output_path(second, TN_OUTPUT_TARGET, resolved[1]) == 0 &&
           strcmp(resolved[0], resolved[1]) == 0;
}

// ---- Content ----

bool tn_has_signature(tn_text bytes, const char *signature) {
    return bytes.length >= strlen(signature) &&
           memcmp(bytes.data, signature, strlen(signature)) == 0;
}

// Empty if the file can't be read.
static tn_text read_prefix(const char *path, char buffer[static PREFIX_SIZE]) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return (tn_text){buffer, 0};
    }
    ssize_t length = read(file, buffer, PREFIX_SIZE);
    close(file);
    return (tn_text){buffer, length > 0 ? (size_t)length : 0};
}

// A database, a header, a drawing or a depfile. None of these formats can be a source.
static bool is_generated(tn_text prefix) {
    static const char *const SIGNATURES[] = {TN_MAGIC, TN_SQLITE_SIGNATURE,
                                             "// Generated by Tenon: do not edit.", "<svg xmlns="};
    for (size_t i = 0; i < TN_COUNT_OF(SIGNATURES); i++) {
        if (tn_has_signature(prefix, SIGNATURES[i])) {
            return true;
        }
    }
    const char *line_end = memchr(prefix.data, '\n', prefix.length);
    return line_end && line_end - prefix.data > 3 && memcmp(line_end - 3, ": \\", 3) == 0 &&
           !tn_has_signature(prefix, "#") && !tn_has_signature(prefix, "//") &&
           !tn_has_signature(prefix, "--");
}

// A script's file may have any name.
static bool is_script(tn_text prefix) {
    size_t mark_length = tn_has_signature(prefix, "\xEF\xBB\xBF") ? 3 : 0;
    tn_text rest = {prefix.data + mark_length, prefix.length - mark_length};
    for (tn_text line; tn_text_split(&rest, '\n', &line);) {
        line = tn_text_trim(line);
        if (line.length > 0 && !tn_has_signature(line, "--")) {
            return tn_starts_with_script_keyword(line);
        }
    }
    return false;
}

// ---- Checking ----

// `file_status` is nullptr to compare paths alone, which needs no system call.
static bool is_input(tn_string_list input_paths, const char *real_path,
                     const struct stat *file_status) {
    TN_EACH (const char *, input, input_paths) {
        if (strcmp(*input, real_path) == 0 || (file_status && is_same_inode(*input, file_status))) {
            return true;
        }
    }
    return false;
}

// nullptr if the file may be replaced.
static const char *find_protection_reason(tn_string_list input_paths, const char *path,
                                          tn_text bytes) {
    struct stat file_status;
    link_chain chain;
    char real_path[PATH_MAX];
    if (stat(path, &file_status) != 0 || !S_ISREG(file_status.st_mode) ||
        follow_links(path, &chain) != 0 || !realpath(path, real_path)) {
        return nullptr;
    }
    char buffer[PREFIX_SIZE];
    tn_text prefix = read_prefix(path, buffer);
    bool is_output = is_generated(prefix);
    if (is_input(input_paths, real_path, is_output ? nullptr : &file_status)) {
        return "it is a source file";
    }
    if (is_output || (tn_has_signature(prefix, TENON_OBJ_SIGNATURE) &&
                      tn_has_signature(bytes, TENON_OBJ_SIGNATURE))) {
        return nullptr;
    }
    if (chain.has_source_extension) {
        return "it is a source file: its extension is that of a definition, model or script";
    }
    if (is_script(prefix)) {
        return "it is a source file: it contains a script";
    }
    return file_status.st_nlink > 1 ? "it is a hard link to what may be a source file" : nullptr;
}

tenon_status tn_check_output_path(tn_string_list input_paths, const char *path, tn_text bytes,
                                  tenon_error *error) {
    tn_output_file end =
        tn_has_signature(bytes, TN_SQLITE_SIGNATURE) ? TN_OUTPUT_FILE_COUNT : TN_OUTPUT_SQLITE_WAL;
    char resolved[PATH_MAX];
    for (tn_output_file file = TN_OUTPUT_TARGET; file < end; file++) {
        if (file != TN_OUTPUT_TARGET && tn_resolve_output_path(path, file, resolved) != 0) {
            continue;
        }
        const char *checked_path = file == TN_OUTPUT_TARGET ? path : resolved;
        const char *reason = find_protection_reason(input_paths, checked_path, bytes);
        if (reason) {
            return TN_FAIL(error, TENON_CANNOT_WRITE, "won't write over '%s': %s", checked_path,
                           reason);
        }
    }
    return TENON_OK;
}
