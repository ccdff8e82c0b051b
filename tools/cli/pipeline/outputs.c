#include "pipeline.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

const option_spec output_option = {"output", 'o', "FILE", "the database to write"};
const option_spec header_option = {"header", 0, "FILE", "write the ids as a C and C++ header"};
const option_spec id_prefix_option = {"id-prefix", 0, "NAME",
                                      "use NAME in the header in place of TENON_ID"};
const option_spec depfile_option = {"depfile", 0, "FILE", "list the inputs for Make or Ninja"};

enum {
    MAX_TICK_NANOSECONDS = 10 * 1000 * 1000
};

cli_status check_output_options(const command_line *line) {
    if (!has_option(line, &output_option)) {
        return USAGE_ERROR(line, "'build' needs -o FILE; 'check' compiles without writing");
    }
    const char *prefix = get_option_value(line, &id_prefix_option);
    if (prefix != nullptr && !has_option(line, &header_option)) {
        return USAGE_ERROR(line, "'--id-prefix' needs --header FILE");
    }
    if (prefix != nullptr && !tenon_header_prefix_is_valid(prefix)) {
        return USAGE_ERROR(
            line, "'%s' can't start a C name: use a letter, then letters, digits and _", prefix);
    }
    return CLI_OK;
}

static bool has_file_contents(const char *path, const tn_string_builder *text) {
    struct stat file_status;
    if (stat(path, &file_status) != 0 || (size_t)file_status.st_size != text->length) {
        return false;
    }
    FILE *file = fopen(path, "rb");
    if (file == nullptr) {
        return false;
    }
    char *contents = resize_array(nullptr, text->length, 1);
    bool is_same = fread(contents, text->length, 1, file) == 1 &&
                   memcmp(contents, text->data, text->length) == 0;
    free(contents);
    fclose(file);
    return is_same;
}

// An unchanged header keeps its modification time, so that its includers are not recompiled.
static tenon_status write_header(const char *path, const char *prefix, const tenon_build *build,
                                 const tenon_db *db, tenon_error *error) {
    tn_string_builder text = {};
    TN_FORMAT_INTO(&text, tenon_header_format, db, prefix);
    require_ok(text.status);
    tenon_status status = has_file_contents(path, &text)
                              ? TENON_OK
                              : tenon_write_file(build, path, text.data, text.length, error);
    free(text.data);
    return status;
}

// The rename makes the directory, which may be an input, newer than the file, so touch the file.
// Then sleep for one timestamp tick, so that any later change to an input is strictly newer.
static void advance_timestamp(const char *path) {
    utimensat(AT_FDCWD, path, nullptr, 0);
    nanosleep(&(struct timespec){.tv_nsec = MAX_TICK_NANOSECONDS}, nullptr);
}

// The database is written last, because a build system treats its timestamp as success.
tenon_status write_outputs(const command_line *line, const tenon_build *build, const tenon_db *db,
                           tenon_error *error) {
    tenon_status status = TENON_OK;
    const char *database = get_option_value(line, &output_option);
    const char *header = get_option_value(line, &header_option);
    const char *depfile = get_option_value(line, &depfile_option);
    if (header != nullptr) {
        status = write_header(header, get_option_value(line, &id_prefix_option), build, db, error);
    }
    if (status == TENON_OK && depfile != nullptr) {
        status = tenon_depfile_write(build, depfile, database, error);
    }
    if (status == TENON_OK) {
        status = tenon_build_write(build, database, error);
    }
    if (status == TENON_OK && depfile != nullptr) {
        advance_timestamp(database);
    }
    return status;
}
