#include "workspace.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define TIMEOUT_SECONDS "120" // seconds
#define TIMED_OUT 124         // the status that timeout(1) then gives

char *text_printf(const char *format, ...) {
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    assert_non_null(stream);
    va_list values;
    va_start(values, format);
    vfprintf(stream, format, values);
    va_end(values);
    assert_int_equal(fclose(stream), 0);
    return text;
}

FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (file == nullptr) {
        fail_with("can't open %s", path);
    }
    return file;
}

char *read_file_text(const char *path) {
    FILE *file = fopen(path, "rb");
    if (file == nullptr) {
        return nullptr;
    }
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    assert_non_null(stream);
    for (int c; (c = getc(file)) != EOF;) {
        putc(c == '\0' ? '?' : c, stream); // a NUL must not hide what follows it
    }
    fclose(file);
    assert_int_equal(fclose(stream), 0);
    return text;
}

char *text_next_line(char **rest) {
    char *line = *rest;
    if (*line == '\0') {
        return nullptr;
    }
    size_t length = strcspn(line, "\n");
    *rest += length + (line[length] == '\n');
    line[length - (length > 0 && line[length - 1] == '\r')] = '\0';
    return line;
}

const char *skip_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : nullptr;
}

workspace *workspace_create() {
    workspace *space = calloc(1, sizeof *space);
    if (space == nullptr) {
        fail_with("%s", "out of memory");
    }
    const char *temporary = getenv("TMPDIR");
    space->root = text_printf("%s/tenon-test-XXXXXX", temporary != nullptr ? temporary : "/tmp");
    assert_non_null(mkdtemp(space->root));
    space->directory = text_printf("%s/work", space->root);
    assert_int_equal(mkdir(space->directory, S_IRWXU), 0);
    return space;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    return remove(path);
}

bool remove_directory(const char *path) {
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0;
}

void workspace_destroy(workspace *space) {
    assert_true(remove_directory(space->root));
    free(space->root);
    free(space->directory);
    free(space->out);
    free(space->err);
    free(space);
}

void workspace_write(const workspace *space, const char *name, const char *bytes, size_t size) {
    char *path = text_printf("%s/%s", space->directory, name);
    for (char *slash = path + strlen(space->directory);
         (slash = strchr(slash + 1, '/')) != nullptr;) {
        *slash = '\0';
        mkdir(path, S_IRWXU); // it may be there already
        *slash = '/';
    }
    FILE *file = open_file(path, "wb");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    free(path);
}

[[noreturn]] static void exec_command(const workspace *space, const char *command) {
    static const char script[] =
        "export DATA=\"$PWD/data\" PATH=\"$1:$PATH\" && cd \"$2\" && "
        "exec timeout " TIMEOUT_SECONDS " sh -c \"$3\" <../stdin >../stdout 2>../stderr";
    execlp("sh", "sh", "-c", script, "sh", BUILD_DIRECTORY, space->directory, command,
           (char *)nullptr);
    _exit(EXIT_FAILURE);
}

static void collect_output(const workspace *space, const char *name, char **text) {
    char *path = text_printf("%s/%s", space->root, name);
    free(*text);
    *text = read_file_text(path);
    if (*text == nullptr) {
        fail_with("the command left no %s", path);
    }
    remove(path);
    free(path);
}

void workspace_run(workspace *space, const char *command, const char *input) {
    workspace_write(space, "../stdin", input, strlen(input));
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        exec_command(space, command);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    space->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    collect_output(space, "stdout", &space->out);
    collect_output(space, "stderr", &space->err);
    if (space->status == TIMED_OUT) {
        fail_with("timed out after " TIMEOUT_SECONDS " seconds: %s", command);
    }
    // A sanitizer exits with 1, as a reported error does, and in a pipeline its status is lost.
    const char *const streams[] = {space->out, space->err};
    for (size_t i = 0; i < 2; i++) {
        if (strstr(streams[i], "Sanitizer:") != nullptr ||
            strstr(streams[i], ": runtime error: ") != nullptr) {
            fputs(streams[i], stderr);
            fail_with("a sanitizer stopped: %s", command);
        }
    }
}
