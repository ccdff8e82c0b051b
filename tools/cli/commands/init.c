#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tools/cli/base/command.h"
#include "tools/cli/shared/sources.h"
#include "tools/report/report.h"

static cli_status choose_file_path(tn_string_builder *path, const char *directory,
                                   const char *name) {
    put_text(path, directory);
    put_text(path, directory[strlen(directory) - 1] == '/' ? "" : "/");
    put_bytes(path, name, strlen(name) + 1);
    struct stat file_status;
    return lstat(path->data, &file_status) != 0
               ? CLI_OK
               : FAIL(CLI_FAILURE, "'%s' is there already; nothing was written", path->data);
}

static cli_status create_file(const starter_file *file) {
    FILE *stream = fopen(file->path.data, "wbx");
    bool is_written =
        stream != nullptr && fwrite(file->text.data, file->text.length, 1, stream) == 1;
    if (stream != nullptr && fclose(stream) == 0 && is_written) {
        return CLI_OK;
    }
    print_error("can't write '%s': %s", file->path.data, strerror(errno));
    if (stream != nullptr) {
        remove(file->path.data);
    }
    return CLI_FAILURE;
}

// Removes the files already created if one fails.
static cli_status create_files(const starter_file *files) {
    for (size_t i = 0; i < STARTER_FILE_COUNT; i++) {
        if (create_file(&files[i]) != CLI_OK) {
            while (i-- > 0) {
                remove(files[i].path.data);
            }
            return CLI_FAILURE;
        }
    }
    return CLI_OK;
}

// Quotes `path` for a shell, with "./" before a leading '-'.
static void put_shell_word(tn_string_builder *out, const char *path) {
    bool is_quoted = strpbrk(path, " \t\n!\"#$&'()*;<>?[\\]^`{|}~") != nullptr;
    put_text(out, is_quoted ? "\"" : "");
    put_text(out, path[0] == '-' ? "./" : "");
    for (; *path != '\0'; path++) {
        put_text(out, strchr("\"$\\`", *path) != nullptr ? "\\" : "");
        put_char(out, *path);
    }
    put_text(out, is_quoted ? "\"" : "");
    put_char(out, '\0');
}

static void print_next_steps(const starter_file *files, const char *directory) {
    tn_string_builder argument = {};
    put_shell_word(&argument, directory);
    put_format(output, STYLE_NORMAL,
               "Wrote %s and %s, with their schema for editors. Try:", files[PACK_FILE].path.data,
               files[ITEMS_FILE].path.data);
    put_text(output, "\n\n");
    print_format_line(STYLE_NAME, "  tenon show %s " STARTER_ASSEMBLY, argument.data);
    free(argument.data);
}

static cli_status run_init(const command_line *line) {
    const char *directory = line->operand_count > 0 ? line->operands[0] : ".";
    if (directory[0] == '\0') {
        return USAGE_ERROR(line, "the directory's name is empty");
    }
    starter_file files[STARTER_FILE_COUNT] = {};
    cli_status status = CLI_OK;
    for (size_t i = 0; i < STARTER_FILE_COUNT && status == CLI_OK; i++) {
        status = choose_file_path(&files[i].path, directory, STARTER_FILE_NAMES[i]);
    }
    if (status == CLI_OK) {
        status = create_parent_directories(files[PACK_FILE].path.data);
    }
    if (status == CLI_OK) {
        char real_path[PATH_MAX];
        require_ok(format_starter_pack(
            files, realpath(directory, real_path) ? strrchr(real_path, '/') + 1 : ""));
        status = create_files(files);
    }
    if (status == CLI_OK && has_option(line, &json_option)) {
        require_ok(write_starter_paths(json_output, files));
    } else if (status == CLI_OK) {
        print_next_steps(files, directory);
    }
    for (size_t i = 0; i < STARTER_FILE_COUNT; i++) {
        free(files[i].path.data);
        free(files[i].text.data);
    }
    return status;
}

const command init_command = {
    .name = "init",
    .operands = "[DIRECTORY]",
    .max_operands = 1,
    .options = OPTIONS(&json_option),
    .summary = "start a small pack",
    .details =
        "Writes a small working pack into DIRECTORY, or into the current directory. Its files\n"
        "point editors at a copy of the JSON Schema beside them. Nothing is overwritten.",
    .examples = "tenon init wands\n"
                "tenon show wands " STARTER_ASSEMBLY,
    .run = run_init,
};
