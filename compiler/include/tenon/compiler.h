// Tenon's compiler as a library, for build tools, editors, mods and hot reload. The rules in
// <tenon/base.h> hold here too.
#ifndef TENON_COMPILER_H
#define TENON_COMPILER_H

#include <tenon/base.h>

// A KeyValues condition, such as WIN32 in [$WIN32], and whether it holds.
typedef struct tenon_define {
    const char *name;
    int32_t value;
} tenon_define;

typedef enum tenon_file_type {
    TENON_FILE_REGULAR = 0,
    TENON_FILE_DIRECTORY = 1,
    TENON_FILE_OTHER = 2 // such as a device, which is never read
} tenon_file_type;

typedef struct tenon_file_info {
    uint32_t size;
    tenon_file_type type;
    uint64_t length; // of a regular file, in bytes
} tenon_file_info;

// `name` has no '/', and need be valid only during the call.
typedef void tenon_directory_visitor(void *visit_context, const char *name);

// The origin of every file that a build reads, such as an archive or an editor's buffers. The cache
// and the outputs are always in the file system.
//
// Each callback returns 0 or an errno value, which the diagnostic describes: ENOENT if `path` does
// not exist. Except in `resolve_path`, `path` is a real path: it starts with '/' and has no ".",
// ".." or link. `read_file` is called only for the paths that the options allow (see `roots`).
//
// The callbacks must be thread-safe unless `threads` is 1, in which case only the calling thread
// runs them. They are never called from a child process, or after the compiling call has returned.
typedef struct tenon_file_provider {
    uint32_t size;
    void *context;
    // Sets `info->type` and `info->length`.
    int32_t (*get_info)(void *context, const char *path, tenon_file_info *info);
    // Copies up to `capacity` bytes from the start of the file, and sets `*length` to their count.
    // `capacity` is the length that `get_info` reported.
    int32_t (*read_file)(void *context, const char *path, void *buffer, size_t capacity,
                         size_t *length);
    // Calls `visit` for each entry, in any order. Duplicates, "." and ".." are ignored.
    int32_t (*list_directory)(void *context, const char *path, tenon_directory_visitor *visit,
                              void *visit_context);
    // Writes the real path of an existing file or directory, with a NUL. If this is NULL, paths are
    // normalized lexically and a relative one starts at "/". It must not be NULL if the other
    // callbacks follow links, or a link could lead out of the allowed paths.
    int32_t (*resolve_path)(void *context, const char *path, char *buffer, size_t capacity);
} tenon_file_provider;

// Fills `provider` with the callbacks of the file system, for another provider to delegate to. They
// are thread-safe, and ignore `context`. Set `provider->size` first.
TENON_API tenon_status tenon_get_default_file_provider(tenon_file_provider *provider);

// Zero it, then set `size` and the sources. The options need last only for the call.
typedef struct tenon_build_options {
    uint32_t size;
    uint32_t source_count;
    const char *const *sources;  // files and directories; their order makes no difference
    const tenon_define *defines; // of two with one name, the later counts
    uint32_t define_count;
    uint32_t kv_escapes;         // 1 turns on \n \t \\ \" in KeyValues
    uint32_t warnings_as_errors; // 1 makes a warning fail the build
    uint32_t strip;              // 1 leaves source positions out
    uint32_t threads;            // 0 means one for each core
    uint32_t max_vertices;       // of a hull, from 4 to 255; 0 means 32
    // Must be thread-safe unless `threads` is 1. libyaml, Assimp and SQLite use malloc themselves.
    const tenon_allocator *allocator;
    // A file that keeps work from one build to the next, or NULL. It changes nothing but the speed,
    // whatever state it is in, and builds may share it.
    const char *cache;
    // An include, a script, a model or a link may lead only into the directories among the sources,
    // the directory of a file among them, and these. So a mod can't read the player's files.
    const char *const *roots;
    size_t root_count;
    // The search steps that all `checks` together may take, whatever they ask for; 0 means a
    // billion, which is about a minute.
    uint64_t check_steps;
    const tenon_file_provider *file_provider; // NULL means the file system
} tenon_build_options;

// The result of one run: its diagnostics and, if it succeeded, its output.
typedef struct tenon_build tenon_build;

// Compiles the sources in memory. On TENON_OK and on TENON_BAD_DEFINITIONS, `*build` is set and
// must be destroyed; on any other status it is NULL. Threads may run builds at the same time.
// Allow the calling thread 1 MiB of stack, which is enough for any input. Reading a model forks a
// child process, which has ended when the call returns; the host may see a SIGCHLD.
TENON_API tenon_status tenon_compile(const tenon_build_options *options, tenon_build **build,
                                     tenon_error *error);

// Reads the one source in `options`, a file, without semantic checks. The output is JSON text,
// with a mapping as a list of [key, value] pairs. It returns as tenon_compile does.
TENON_API tenon_status tenon_compile_tree(const tenon_build_options *options, tenon_build **build,
                                          tenon_error *error);

// Frees the build, its output and its diagnostics. `build` may be NULL.
TENON_API void tenon_build_destroy(tenon_build *build);

// The output, ready for tenon_db_open; NULL if there were errors. Valid as long as the build.
TENON_API const void *tenon_build_output(const tenon_build *build, size_t *size);

// Writes the output so that the file is, at every moment and after a power cut, either the old one
// or the whole new one, with the old one's permissions. A device or a pipe is written in place.
// TENON_CANNOT_WRITE if that fails or would replace a definition, model or script (see
// tenon_build_check_write); TENON_BAD_DEFINITIONS if the build had errors.
TENON_API tenon_status tenon_build_write(const tenon_build *build, const char *path,
                                         tenon_error *error);

// The same for any bytes, such as a drawing or a header that goes with the output. `build` may be
// NULL. Writing an SQLite database deletes the old one's -wal, -shm and -journal files.
TENON_API tenon_status tenon_write_file(const tenon_build *build, const char *path,
                                        const void *bytes, size_t size, tenon_error *error);

// What a build reused from its cache. All fields are zero if it had no cache.
typedef struct tenon_cache_report {
    uint32_t size;
    uint32_t is_unchanged; // 1 if the whole result came from the cache; the counts are then 0
    uint32_t files_reused;
    uint32_t models_reused;
    uint32_t hulls_reused;
    const char *problem; // NULL, or a message for the user; valid as long as the build
} tenon_cache_report;

// Set `report->size` first.
TENON_API tenon_status tenon_build_cache_report(const tenon_build *build,
                                                tenon_cache_report *report);

typedef enum tenon_severity {
    TENON_ERROR = 0,
    TENON_WARNING = 1,
    TENON_NOTE = 2 // a related location for the preceding diagnostic
} tenon_severity;

// Pointers are valid as long as the build.
typedef struct tenon_diagnostic {
    uint32_t size;
    tenon_severity severity;
    const char *message;
    const char *file; // as it was reached from the sources given; "" if it is about no file
    uint32_t line;    // from 1; 0 if it is about the whole file
    uint32_t column;  // from 1, in characters
    // The line to show, safe to print (tabs are spaces, control characters are replaced, and a
    // very long line is cut), and how many terminal columns into it the caret goes.
    const char *excerpt;
    uint32_t caret;
    // The position just after the token at `line` and `column`, or 0 where `line` is. A string or
    // a list that continues on another line has only its first character marked.
    uint32_t end_line;
    uint32_t end_column;
} tenon_diagnostic;

// They are in order of file and position, whatever the number of threads. Set `diagnostic->size`
// first.
TENON_API uint32_t tenon_diagnostic_count(const tenon_build *build);
TENON_API tenon_status tenon_diagnostic_get(const tenon_build *build, uint32_t index,
                                            tenon_diagnostic *diagnostic);

// Writes the JSON Schema of the definition language, for editors.
TENON_API tenon_status tenon_schema_format(char *buffer, size_t capacity, size_t *length);

#endif
