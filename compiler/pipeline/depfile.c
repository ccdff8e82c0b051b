// Writes a depfile that Make, Ninja and CMake parse identically. They agree only on the escapes for
// a space, '#' and '$', so a path with another special character is listed through a symbolic link.
#include <inttypes.h>

#include <tenon/pipeline.h>

#include "build.h"
#include "compiler/platform/file.h"
#include "runtime/base/error.h"
#include "runtime/base/hash.h"

// Make would misread these, and could then miss a change.
#define UNSUPPORTED_BY_MAKE "%*:;=?[\\|"
// Ninja ends a name at these, and would then rebuild every time.
#define UNSUPPORTED_BY_NINJA "\"&'<>^`"

typedef struct depfile {
    const tenon_build *build;
    const char *path;
    const char *target;
    tenon_error *error;
} depfile;

// Returns the first character of `path` that is in `unsupported` or invalid in any rule, or
// nullptr.
static const char *find_unsupported_character(const char *path, const char *unsupported) {
    for (const char *c = path; *c != '\0'; c++) {
        bool is_last = c[1] == '\0';
        if ((uint8_t)*c < ' ' || *c == '\x7F' || strchr(unsupported, *c) ||
            (*c == '~' && c == path) || (is_last && (*c == ')' || *c == ' '))) {
            return c;
        }
    }
    return nullptr;
}

static tenon_status check_make_path(const char *path, tenon_error *error) {
    const char *unsupported = find_unsupported_character(path, UNSUPPORTED_BY_MAKE);
    return unsupported ? TN_FAIL(error, TENON_CANNOT_WRITE,
                                 "a depfile can't name '%s', because of its '%c'; give a relative "
                                 "path, or another name",
                                 path, *unsupported)
                       : TENON_OK;
}

// Replaces `*input` by a symbolic link to it. The link's name is a hash of its target.
static tenon_status link_input(const depfile *file, tn_arena *arena, const char **input) {
    int directory_length = tn_get_directory_length(file->path);
    const char *directory = tn_arena_format(arena, "%.*s.%s.links", directory_length, file->path,
                                            file->path + directory_length);
    TN_TRY(check_make_path(directory, file->error));
    const char *working_directory = tn_resolve_path(arena, tn_get_file_system_access(), ".");
    const char *target = **input == '/' || !working_directory
                             ? *input
                             : tn_arena_format(arena, "%s/%s", working_directory, *input);
    *input =
        tn_arena_format(arena, "%s/%016" PRIx64, directory, tn_hash(target, strlen(target), 0));
    int error_number = tn_create_link(directory, *input, target);
    if (error_number != 0) {
        return TN_FAIL(file->error, TENON_CANNOT_WRITE, "can't make a link in '%s': %s", directory,
                       tn_describe_errno(arena, error_number));
    }
    return TENON_OK;
}

static void write_path(tn_writer *out, const char *path) {
    for (; *path != '\0'; path++) {
        tn_write(out, *path == ' ' || *path == '#' ? "\\" : *path == '$' ? "$" : "");
        tn_write_char(out, *path);
    }
}

// Each input also gets an empty rule, so that Make takes its deletion as a change, not an error.
static void write_rules(tn_writer *out, const char *target, const tn_string_list *inputs) {
    write_path(out, target);
    tn_write_char(out, ':');
    TN_EACH (const char *, input, *inputs) {
        tn_write(out, " \\\n  ");
        write_path(out, *input);
    }
    tn_write(out, "\n\n");
    TN_EACH (const char *, input, *inputs) {
        write_path(out, *input);
        tn_write(out, ":\n");
    }
}

static tenon_status write_depfile(void *context, const tn_string_list *inputs, tn_arena *arena) {
    const depfile *file = context;
    TN_EACH (const char *, input, *inputs) {
        if (find_unsupported_character(*input, UNSUPPORTED_BY_MAKE UNSUPPORTED_BY_NINJA)) {
            TN_TRY(link_input(file, arena, input));
        }
    }
    tn_writer measure = {};
    write_rules(&measure, file->target, inputs);
    tn_writer out = {tn_arena_allocate(arena, measure.length + 1), measure.length + 1, 0};
    write_rules(&out, file->target, inputs);
    return tenon_write_file(file->build, file->path, out.buffer, out.length, file->error);
}

tenon_status tenon_depfile_write(const tenon_build *build, const char *path, const char *target,
                                 tenon_error *error) {
    TN_TRY(tenon_build_may_write(build, path, error)); // before any link is created
    TN_TRY(check_make_path(target, error));
    depfile file = {build, path, target, error};
    tenon_status status = tn_call_with_inputs(build, write_depfile, &file);
    return status == TENON_OUT_OF_MEMORY ? tn_report_status(error, status) : status;
}
