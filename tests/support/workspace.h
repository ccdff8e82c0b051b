// A temporary directory in which a test writes files and runs commands. Each function fails the
// running test on error.
#ifndef TESTS_SUPPORT_WORKSPACE_H
#define TESTS_SUPPORT_WORKSPACE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

// Fails the test with a printf message. Unlike cmocka's, it is known not to return.
#define fail_with(...)                                                                             \
    do {                                                                                           \
        fail_msg(__VA_ARGS__);                                                                     \
        abort();                                                                                   \
    } while (0)

// Each of these returns text to free.
[[gnu::format(printf, 1, 2)]] char *text_printf(const char *format, ...);
char *read_file_text(const char *path); // nullptr if it can't be opened

FILE *open_file(const char *path, const char *mode);

// Removes the directory recursively. Returns false on failure.
bool remove_directory(const char *path);

// Cuts the next line off `*rest`, in place and without its ending. nullptr after the last.
char *text_next_line(char **rest);

// What follows the prefix, or nullptr if the text does not start with it.
const char *skip_prefix(const char *text, const char *prefix);

typedef struct workspace {
    char *root;      // holds the directory, and the commands' input and output beside it
    char *directory; // where commands run
    int status;      // these three are of the latest command
    char *out;
    char *err;
} workspace;

workspace *workspace_create();
void workspace_destroy(workspace *space);

// Also creates the parent directories.
void workspace_write(const workspace *space, const char *name, const char *bytes, size_t size);

// Runs a command with sh. This build's `tenon` is first on PATH, $DATA is the project's data
// directory, and a command that hangs or trips a sanitizer fails the test.
void workspace_run(workspace *space, const char *command, const char *input);

#endif
