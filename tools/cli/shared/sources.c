#include "sources.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "diagnostics.h"

enum {
    MAX_THREADS = 1024,
    MIN_VERTICES = 4,
    MAX_VERTICES = 255
};

const option_spec include_option = {"include", 'I', "SOURCE", "compile this file or directory too"};
const option_spec define_option = {"define", 'D', "NAME", "make [$NAME] true in KeyValues"};
const option_spec undefine_option = {"undefine", 'U', "NAME", "make [$NAME] false in KeyValues"};
const option_spec kv_escapes_option = {"kv-escapes", 0, nullptr,
                                       "read \\n \\t \\\\ \\\" in KeyValues"};
const option_spec root_option = {"root", 0, "DIRECTORY", "let the sources read files in DIRECTORY"};
const option_spec werror_option = {"werror", 0, nullptr, "fail on a warning"};
const option_spec strip_option = {"strip", 0, nullptr, "leave out file names and line numbers"};
const option_spec threads_option = {"threads", 0, "N", "use N threads (default: one a core)"};
const option_spec cache_option = {"cache", 0, "FILE",
                                  "keep work in FILE, to speed up later builds"};
const option_spec max_vertices_option = {"max-vertices", 0, "N",
                                         "give a hull at most N vertices (default: 32)"};
const option_spec check_steps_option = {"check-steps", 0, "N",
                                        "let all checks take N steps (default: 1000000000)"};

static cli_status read_numbers(const command_line *line, tenon_build_options *options) {
    uint64_t threads = 0;
    uint64_t vertices = 0;
    if (parse_integer_option(line, &threads_option, 0, MAX_THREADS, &threads) != CLI_OK ||
        parse_integer_option(line, &max_vertices_option, MIN_VERTICES, MAX_VERTICES, &vertices) !=
            CLI_OK ||
        parse_integer_option(line, &check_steps_option, 1, UINT64_MAX, &options->check_steps) !=
            CLI_OK) {
        return CLI_USAGE_ERROR;
    }
    options->threads = (uint32_t)threads;
    options->max_vertices = (uint32_t)vertices;
    return CLI_OK;
}

static cli_status collect_defines(const command_line *line, tenon_define *defines,
                                  uint32_t *count) {
    for (size_t i = 0; i < line->option_count; i++) {
        given_option given = line->options[i];
        if (given.option != &define_option && given.option != &undefine_option) {
            continue;
        }
        const char *name = given.value + (given.value[0] == '$');
        if (name[0] == '\0' || strchr(name, '=') != nullptr) {
            return USAGE_ERROR(line, "'%s' is not a name: -D NAME makes it true, and -U NAME false",
                               given.value);
        }
        defines[(*count)++] = (tenon_define){name, given.option == &define_option};
    }
    return CLI_OK;
}

static cli_status collect_roots(const command_line *line, const char **roots, size_t *count) {
    roots[(*count)++] = ".";
    size_t cursor = 0;
    for (const char *root;
         (root = get_next_option_value(line, &root_option, &cursor)) != nullptr;) {
        struct stat status;
        if (stat(root, &status) != 0 || !S_ISDIR(status.st_mode)) {
            return USAGE_ERROR(line, "'--%s' takes a directory, and '%s' is not one",
                               root_option.name, root);
        }
        roots[(*count)++] = root;
    }
    return CLI_OK;
}

cli_status read_build_request(const command_line *line, const char *const *paths, size_t path_count,
                              build_request *request) {
    const char **sources = resize_array(nullptr, path_count + line->option_count, sizeof *sources);
    tenon_define *defines = resize_array(nullptr, line->option_count, sizeof *defines);
    const char **roots = resize_array(nullptr, line->option_count + 1, sizeof *roots);
    *request = (build_request){.sources = sources, .roots = roots, .defines = defines};
    tenon_build_options *options = &request->options;
    *options = (tenon_build_options){
        .size = sizeof *options,
        .sources = sources,
        .source_count = (uint32_t)path_count,
        .roots = roots,
        .defines = defines,
        .cache = get_option_value(line, &cache_option),
        .kv_escapes = has_option(line, &kv_escapes_option),
        .warnings_as_errors = has_option(line, &werror_option),
        .strip = has_option(line, &strip_option),
    };
    memcpy(sources, paths, path_count * sizeof *sources);
    size_t cursor = 0;
    for (const char *value;
         (value = get_next_option_value(line, &include_option, &cursor)) != nullptr;) {
        sources[options->source_count++] = value;
    }
    cli_status status = read_numbers(line, options);
    if (status == CLI_OK) {
        status = collect_defines(line, defines, &options->define_count);
    }
    if (status == CLI_OK) {
        status = collect_roots(line, roots, &options->root_count);
    }
    return status;
}

void free_build_request(build_request *request) {
    free(request->sources);
    free(request->roots);
    free(request->defines);
}

cli_status compile_sources(const command_line *line, compile_function *compile,
                           const char *const *paths, size_t path_count, tenon_build **build) {
    *build = nullptr;
    build_request request;
    cli_status status = read_build_request(line, paths, path_count, &request);
    if (status == CLI_OK) {
        tenon_error error;
        status = compile(&request.options, build, &error) == TENON_OK ? CLI_OK : CLI_FAILURE;
        if (*build == nullptr) {
            status = FAIL(CLI_FAILURE, "%s", error.message);
        } else {
            print_diagnostics(*build);
        }
    }
    if (status != CLI_OK) {
        tenon_build_destroy(*build);
        *build = nullptr;
    }
    free_build_request(&request);
    return status;
}
