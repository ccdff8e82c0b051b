#include "sources.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/report/report.h"

#define WHITESPACE " \t\n\v\f\r"

// The most recently opened input.
static const database_input *current_input;

static bool is_named_as_database(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension != nullptr && strcasecmp(extension, ".tenon") == 0;
}

static cli_status map_file(const char *path, size_t size, database_input *input) {
    int file = open(path, O_RDONLY);
    void *mapping = file < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    int cause = errno;
    if (file >= 0) {
        close(file);
    }
    if (mapping == MAP_FAILED) {
        return FAIL(CLI_FAILURE, "can't read %s: %s", path, strerror(cause));
    }
    input->mapping = mapping;
    input->mapping_size = size;
    return CLI_OK;
}

// Leaves `input->db` nullptr, with no error, if `path` is a source.
static cli_status open_if_compiled(const char *path, database_input *input) {
    struct stat file_status;
    if (stat(path, &file_status) != 0) {
        return FAIL(CLI_FAILURE, "can't read %s: %s", path, strerror(errno));
    }
    if (!S_ISREG(file_status.st_mode)) {
        return CLI_OK;
    }
    if (file_status.st_size == 0) {
        return is_named_as_database(path) ? FAIL(CLI_FAILURE, "%s is empty: rebuild it", path)
                                          : CLI_OK;
    }
    if (map_file(path, (size_t)file_status.st_size, input) != CLI_OK) {
        return CLI_FAILURE;
    }
    tenon_error error;
    tenon_status status =
        tenon_db_open(input->mapping, input->mapping_size, nullptr, &input->db, &error);
    if (status == TENON_OK || (status == TENON_NOT_A_DATABASE && !is_named_as_database(path))) {
        return CLI_OK;
    }
    return FAIL(CLI_FAILURE, "%s: %s", path, error.message);
}

cli_status reject_source_options(const command_line *line, const database_input *compiled) {
    static const option_spec *const options[] = {SOURCE_OPTIONS, nullptr};
    for (const option_spec *const *option = options; *option != nullptr; option++) {
        if (has_option(line, *option)) {
            return FAIL(CLI_USAGE_ERROR, "'--%s' is for sources, and %s is already compiled",
                        (*option)->name, compiled->path);
        }
    }
    return CLI_OK;
}

cli_status open_database_input(const command_line *line, const char *path, database_input *input) {
    *input = (database_input){.path = path};
    current_input = input;
    if (open_if_compiled(path, input) != CLI_OK) {
        return CLI_FAILURE;
    }
    if (input->db != nullptr) {
        return CLI_OK;
    }
    cli_status status = compile_sources(line, tenon_compile, &path, 1, &input->build);
    tenon_error error;
    if (status == CLI_OK) {
        status = report_status(check_output_files(line, input->build, &error), &error);
    }
    if (status != CLI_OK) {
        return status;
    }
    size_t size;
    const void *bytes = tenon_build_output(input->build, &size);
    return report_status(tenon_db_open(bytes, size, nullptr, &input->db, &error), &error);
}

void close_database_input(database_input *input) {
    current_input = nullptr;
    tenon_db_close(input->db);
    tenon_build_destroy(input->build);
    if (input->mapping != nullptr) {
        munmap(input->mapping, input->mapping_size);
    }
}

cli_status open_first_operand(const command_line *line, database_input *input) {
    cli_status status = open_database_input(line, line->operands[0], input);
    return status == CLI_OK && input->build == nullptr ? reject_source_options(line, input)
                                                       : status;
}

cli_status run_with_database(const command_line *line, database_action *action) {
    database_input input;
    cli_status status = open_first_operand(line, &input);
    if (status == CLI_OK) {
        status = action(line, input.db);
    }
    close_database_input(&input);
    return status;
}

cli_status save_file(const char *path, const void *bytes, size_t size) {
    if (strcmp(path, "-") == 0) {
        return FAIL(CLI_USAGE_ERROR, "'-' is not standard output here; give a file's name");
    }
    if (tenon_output_paths_conflict(path, current_input->path)) {
        return FAIL(CLI_FAILURE, "won't write over '%s': it is the data being read", path);
    }
    tenon_error error;
    return report_status(tenon_write_file(current_input->build, path, bytes, size, &error), &error);
}

cli_status find_name(const tenon_db *db, tenon_name_kind kind, const char *name, uint32_t *id) {
    tn_string_builder message = {};
    *id = look_up_name(db, kind, name, &message);
    cli_status status =
        *id != TENON_NONE ? CLI_OK : FAIL(CLI_FAILURE, "%s", require_string(&message));
    free(message.data);
    return status;
}

static cli_status add_names(const tenon_db *db, tenon_name_kind kind, const char *names,
                            id_list *list) {
    tn_string_builder copy = {};
    cli_status status = CLI_OK;
    list->data = resize_array(list->data, list->count + strlen(names), sizeof *list->data);
    while (status == CLI_OK && *(names += strspn(names, "," WHITESPACE)) != '\0') {
        size_t length = strcspn(names, ",");
        while (strchr(WHITESPACE, names[length - 1]) != nullptr) {
            length--;
        }
        status = find_name(db, kind, assign_text(&copy, names, length), &list->data[list->count++]);
        names += length;
    }
    free(copy.data);
    return status;
}

cli_status find_names(const command_line *line, const option_spec *option, const tenon_db *db,
                      tenon_name_kind kind, id_list *list) {
    *list = (id_list){};
    size_t cursor = 0;
    for (const char *names; (names = get_next_option_value(line, option, &cursor)) != nullptr;) {
        if (add_names(db, kind, names, list) != CLI_OK) {
            return CLI_FAILURE;
        }
    }
    return CLI_OK;
}
