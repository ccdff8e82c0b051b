// `build --watch`. It polls, which works on every file system, including network mounts.
//
// The inputs are fingerprinted before each compile, so a change during one is never missed. A
// compile with the same result as the last writes and prints nothing, so a spurious one (after a
// swap file or an output touches a directory) is harmless.
#include "pipeline.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "tools/report/report.h"

enum {
    POLL_MILLISECONDS = 100,
    // A failed build may need a file outside the watched directories, so it is retried after
    // RETRY_MILLISECONDS plus RETRY_FACTOR times its duration.
    RETRY_MILLISECONDS = 1000,
    RETRY_FACTOR = 10
};

typedef struct watch_state {
    const command_line *line;
    build_request request;
    sigset_t stop_signals;
    tn_string_builder inputs; // NUL-terminated paths
    uint64_t published_hash;  // of the latest result that was written or reported
    bool has_errors;
    bool has_outputs; // the latest build succeeded and its files were written
    bool was_written; // `has_outputs` was true after some build
    bool has_cache;   // the cache file existed after the latest build
} watch_state;

static int64_t get_monotonic_milliseconds() {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

// ---- Waiting ----

static void add_input(void *inputs, const char *path) {
    put_bytes(inputs, path, strlen(path) + 1);
}

// Includes the sources as given, since one may not exist yet.
static void list_inputs(watch_state *state, const tenon_build *build) {
    state->inputs.length = 0;
    for (uint32_t i = 0; i < state->request.options.source_count; i++) {
        add_input(&state->inputs, state->request.options.sources[i]);
    }
    require_ok(tenon_build_visit_inputs(build, add_input, &state->inputs));
}

// Hashes the path and file status of every input.
static uint64_t fingerprint_inputs(const tn_string_builder *inputs) {
    uint64_t fingerprint = 0;
    for (size_t offset = 0; offset < inputs->length; offset += strlen(inputs->data + offset) + 1) {
        fingerprint = hash_bytes(inputs->data + offset, strlen(inputs->data + offset), fingerprint);
        struct stat file_status;
        if (stat(inputs->data + offset, &file_status) == 0) {
            const int64_t fields[] = {(int64_t)file_status.st_ino, file_status.st_size,
                                      file_status.st_mtime, file_status.st_ctime,
                                      file_status.st_ctim.tv_nsec};
            fingerprint = hash_bytes(fields, sizeof fields, fingerprint);
        }
    }
    return fingerprint;
}

static const option_spec *const PUBLISHED_OPTIONS[] = {&output_option, &header_option,
                                                       &depfile_option, nullptr};

static bool is_file_missing(const watch_state *state, const option_spec *option) {
    const char *path = get_option_value(state->line, option);
    return path != nullptr && access(path, F_OK) != 0;
}

static bool is_output_missing(const watch_state *state) {
    for (const option_spec *const *option = PUBLISHED_OPTIONS; *option != nullptr; option++) {
        if (is_file_missing(state, *option)) {
            return true;
        }
    }
    return false;
}

// Waits until the fingerprint differs from `built` and is stable for one poll (a save takes several
// steps), or an output is deleted, or `deadline` passes. Returns the fingerprint.
static uint64_t wait_for_change(const watch_state *state, uint64_t built, int64_t deadline) {
    for (uint64_t before = built;;) {
        nanosleep(&(struct timespec){.tv_nsec = POLL_MILLISECONDS * 1000000L}, nullptr);
        uint64_t now = fingerprint_inputs(&state->inputs);
        bool is_deleted = (state->has_outputs && is_output_missing(state)) ||
                          (state->has_cache && is_file_missing(state, &cache_option));
        if (now == before &&
            (now != built || is_deleted || get_monotonic_milliseconds() >= deadline)) {
            return now;
        }
        before = now;
    }
}

// ---- Building ----

static void restore_directory(const watch_state *state, const option_spec *option) {
    if (is_file_missing(state, option)) {
        tn_string_builder path = {};
        const char *value = get_option_value(state->line, option);
        put_bytes(&path, value, strlen(value) + 1);
        create_parent_directories(path.data);
        free(path.data);
    }
}

static void rebuild_outputs(watch_state *state) {
    // A file may have been deleted along with its directory.
    for (const option_spec *const *option = PUBLISHED_OPTIONS; *option != nullptr; option++) {
        if (state->was_written) {
            restore_directory(state, *option);
        }
    }
    if (state->has_cache) {
        restore_directory(state, &cache_option);
    }
    tenon_build *build;
    tenon_error error;
    tenon_status status = tenon_compile(&state->request.options, &build, &error);
    if (build == nullptr) {
        exit_with_error("cannot continue", error.message);
    }
    state->has_cache = !is_file_missing(state, &cache_option);
    list_inputs(state, build);
    state->has_errors = status != TENON_OK;
    uint64_t result_hash =
        hash_build_result(build, hash_bytes(state->inputs.data, state->inputs.length, 0));
    if (result_hash != state->published_hash || (status == TENON_OK && is_output_missing(state))) {
        state->published_hash = result_hash;
        // Block the stop signals while writing, so that no temporary file is left behind.
        sigprocmask(SIG_BLOCK, &state->stop_signals, nullptr);
        if (publish_build(state->line, build, status, &error) != CLI_OK && status == TENON_OK) {
            state->published_hash = 0; // the write failed, so retry at the next change
        }
        flush_output();
        sigprocmask(SIG_UNBLOCK, &state->stop_signals, nullptr);
    }
    state->has_outputs = status == TENON_OK && state->published_hash != 0;
    state->was_written |= state->has_outputs;
    tenon_build_destroy(build);
}

static void handle_stop_signal(int) {
    _exit(CLI_OK);
}

static void install_stop_handler(watch_state *state, int signal_number) {
    sigaddset(&state->stop_signals, signal_number);
    sigaction(signal_number, &(struct sigaction){.sa_handler = handle_stop_signal}, nullptr);
}

cli_status watch_operands(const command_line *line) {
    watch_state state = {.line = line};
    cli_status status =
        read_build_request(line, line->operands, line->operand_count, &state.request);
    if (status != CLI_OK) {
        free_build_request(&state.request);
        return status;
    }
    sigemptyset(&state.stop_signals);
    install_stop_handler(&state, SIGINT);
    install_stop_handler(&state, SIGTERM);
    put_text(error_output, "Watching for changes; Ctrl-C stops.\n");
    flush_output();
    for (uint64_t fingerprint = 0;;) {
        int64_t start = get_monotonic_milliseconds();
        rebuild_outputs(&state);
        int64_t end = get_monotonic_milliseconds();
        int64_t retry = end + RETRY_MILLISECONDS + RETRY_FACTOR * (end - start);
        fingerprint = wait_for_change(&state, fingerprint, state.has_errors ? retry : INT64_MAX);
    }
}
