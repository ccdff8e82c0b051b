#include "reading.h"

#include <unistd.h>

#include "compiler/read/read.h"

int reading_set_up(void **state) {
    reading_bench *bench = calloc(1, sizeof *bench);
    *state = bench;
    if (!bench) {
        return -1;
    }
    tn_memory_init(&bench->arena.memory, nullptr);
    bench->log.arena = &bench->arena;
    bench->options.size = sizeof bench->options;
    bench->space = workspace_create();
    bench->previous_directory = realpath(".", nullptr);
    return chdir(bench->space->directory);
}

int reading_tear_down(void **state) {
    reading_bench *bench = *state;
    int failure = chdir(bench->previous_directory);
    workspace_destroy(bench->space);
    tn_arena_release(&bench->arena);
    free(bench->previous_directory);
    free(bench);
    return failure;
}

void reading_write(reading_bench *bench, const char *name, const char *text) {
    workspace_write(bench->space, name, text, strlen(text));
}

tn_reading reading_run(reading_bench *bench, const char *paths) {
    tn_string_list list = {};
    tn_text path;
    for (tn_text rest = tn_make_text(paths); tn_text_split(&rest, ' ', &path);) {
        TN_PUSH(&bench->arena, list, tn_arena_copy_string(&bench->arena, path));
    }
    bench->log = (tn_diagnostics){.arena = &bench->arena};
    bench->options.sources = list.data;
    bench->options.source_count = list.count;
    return tn_read_sources(&bench->options, &bench->log);
}

const char *reading_json(reading_bench *bench, const char *path) {
    tenon_build_options options = bench->options;
    options.sources = &path;
    options.source_count = 1;
    bench->log = (tn_diagnostics){.arena = &bench->arena};
    const tn_sources *sources;
    tn_text json = tn_read_as_json(&options, &bench->log, &sources);
    return bench->log.list.count > 0 ? reading_report(bench, sources) : json.data;
}

const char *reading_report(reading_bench *bench, const tn_sources *sources) {
    static const char *const SEVERITIES[] = {"error", "warning", "note"};
    tn_diagnostic_list report = tn_diagnostics_finish(&bench->log, sources);
    const char *text = "";
    TN_EACH (const tenon_diagnostic, one, report) {
        text = tn_arena_format(&bench->arena, "%s%s:%u:%u: %s: %s\n", text, one->file, one->line,
                               one->column, SEVERITIES[one->severity], one->message);
    }
    return text;
}
