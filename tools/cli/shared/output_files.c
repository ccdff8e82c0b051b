#include "sources.h"

#include <errno.h>
#include <sys/stat.h>

#include "tools/report/report.h"

// Matched by name, because several commands declare their own option with one of these names.
static const char *const OUTPUT_OPTION_NAMES[] = {"output", "header", "depfile",
                                                  "obj",    "svg",    "cache"};

enum {
    OUTPUT_OPTION_COUNT = sizeof OUTPUT_OPTION_NAMES / sizeof *OUTPUT_OPTION_NAMES
};

// Returns nullptr if the option was not given.
static const char *find_output_path(const command_line *line, const char *option_name) {
    for (size_t i = 0; i < line->option_count; i++) {
        if (strcmp(line->options[i].option->name, option_name) == 0) {
            return get_option_value(line, line->options[i].option);
        }
    }
    return nullptr;
}

tenon_status check_output_files(const command_line *line, const tenon_build *build,
                                tenon_error *error) {
    tenon_status status = TENON_OK;
    for (size_t i = 0; i < OUTPUT_OPTION_COUNT && status == TENON_OK; i++) {
        const char *path = find_output_path(line, OUTPUT_OPTION_NAMES[i]);
        const char *prefix = strcmp(OUTPUT_OPTION_NAMES[i], "obj") == 0 ? TENON_OBJ_SIGNATURE : "";
        if (path != nullptr) {
            status = tenon_build_check_write(build, path, prefix, strlen(prefix), error);
        }
    }
    return status;
}

cli_status validate_output_options(const command_line *line) {
    for (size_t i = 0; i < OUTPUT_OPTION_COUNT; i++) {
        const char *path = find_output_path(line, OUTPUT_OPTION_NAMES[i]);
        if (path != nullptr && path[0] == '\0') {
            return USAGE_ERROR(line, "the FILE of '--%s' is empty", OUTPUT_OPTION_NAMES[i]);
        }
        for (size_t j = 0; path != nullptr && j < i; j++) {
            const char *earlier = find_output_path(line, OUTPUT_OPTION_NAMES[j]);
            if (earlier != nullptr && tenon_output_paths_conflict(earlier, path)) {
                return USAGE_ERROR(line, "'--%s' and '--%s' name the same file",
                                   OUTPUT_OPTION_NAMES[j], OUTPUT_OPTION_NAMES[i]);
            }
        }
    }
    tenon_error error;
    if (report_status(check_output_files(line, nullptr, &error), &error) == CLI_OK) {
        return CLI_OK;
    }
    // `build` and `check` also report every failure as JSON.
    if (has_option(line, &json_option) &&
        (strcmp(line->command->name, "build") == 0 || strcmp(line->command->name, "check") == 0)) {
        require_ok(write_build_result(json_output, nullptr, nullptr, error.message));
    }
    return CLI_FAILURE;
}

cli_status create_parent_directories(char *path) {
    cli_status status = CLI_OK;
    for (char *slash = path; status == CLI_OK && (slash = strchr(slash + 1, '/')) != nullptr;) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST) {
            status = FAIL(CLI_FAILURE, "can't make the directory '%s': %s", path, strerror(errno));
        }
        *slash = '/';
    }
    return status;
}
