// Compiling sources of many shapes, each at three sizes ten times apart.
//
// A row is the largest size, with how its time and memory grew from the size below. Given the names
// of projects, it runs only those, and prints every size.
#include <stdlib.h>
#include <string.h>
#include <tenon/compiler.h>

#include "projects.h"

constexpr int SIZES = 3;
constexpr int MAX_GROWTH = 12;
constexpr int MAX_PROJECTS = 32;
constexpr int MILLION = 1000000;

typedef struct measurement {
    const project *project;
    uint32_t size;
    const char *directory;
    project_result expected;
    double command_seconds, peak_bytes;
    tenon_build *build;
} measurement;

static int choose_round_count(const measurement *t) {
    return t->size >= MILLION ? 1 : t->size == t->project->largest_size ? 2 : 4;
}

static void time_command(measurement *t) {
    const char *output = bench_path("compiled.tenon");
    bench_command build = {.arguments = {bench_tenon(), "build", t->directory, "-o", output}};
    bench_command failing_check = {.arguments = {"sh", "-c",
                                                 "\"$0\" check \"$1\" 2>&1; test $? = 1",
                                                 bench_tenon(), t->directory}};
    bench_command *command = t->expected.errors > 0 ? &failing_check : &build;
    t->command_seconds = bench_best(bench_run_command, command, choose_round_count(t));
    t->peak_bytes = command->peak_bytes;
}

static void call_library(void *data) {
    measurement *t = data;
    tenon_build_options options = {
        .size = sizeof options, .source_count = 1, .sources = &t->directory};
    tenon_build_destroy(t->build);
    tenon_status status = tenon_compile(&options, &t->build, nullptr);
    BENCH_REQUIRE(status == (t->expected.errors > 0 ? TENON_BAD_DEFINITIONS : TENON_OK));
}

static void check_result(const measurement *t) {
    BENCH_REQUIRE(tenon_diagnostic_count(t->build) == t->expected.errors);
    for (uint32_t i = 0; i < t->expected.errors; i++) {
        tenon_diagnostic diagnostic = {.size = sizeof diagnostic};
        BENCH_OK(tenon_diagnostic_get(t->build, i, &diagnostic));
        BENCH_REQUIRE(strstr(diagnostic.message, "did you mean"));
    }
    if (t->expected.errors == 0) {
        size_t size = 0;
        const void *bytes = tenon_build_output(t->build, &size);
        tenon_db *db = nullptr;
        BENCH_OK(tenon_db_open(bytes, size, nullptr, &db, nullptr));
        BENCH_REQUIRE(tenon_item_count(db) == t->expected.items);
        tenon_db_close(db);
    }
}

static const char *format_with_commas(uint32_t number) {
    return number < 1000 ? bench_text("%u", number)
                         : bench_text("%s,%03u", format_with_commas(number / 1000), number % 1000);
}

// `below` is the same project at a tenth of the size, or nullptr.
static void finish_row(measurement *t, const measurement *below) {
    bench_row row = {.work =
                         bench_text("Compile %s %s", format_with_commas(t->size), t->project->work),
                     .tenon = t->command_seconds,
                     .peer_name = "as a library",
                     .peer = bench_best(call_library, t, choose_round_count(t)),
                     .peak_bytes = t->peak_bytes};
    check_result(t);
    tenon_build_destroy(t->build);
    if (below) {
        double memory_growth = t->peak_bytes / below->peak_bytes;
        row.work =
            bench_text("%s (%.1f×, %.1f×%s)", row.work, t->command_seconds / below->command_seconds,
                       memory_growth, memory_growth > MAX_GROWTH ? ": missed" : "");
        row.limit = MAX_GROWTH * below->command_seconds;
    }
    bench_print(&row);
    if (t->expected.items == MILLION) {
        bench_print(&(bench_row){
            .work = "Memory for those", .tenon = t->peak_bytes, .limit = 4e9, .unit = BENCH_BYTES});
    }
}

static bool is_named(const project *p, int count, char **names) {
    for (int i = 0; i < count; i++) {
        if (strcmp(names[i], p->name) == 0) {
            return true;
        }
    }
    return false;
}

static void start_measurements(const project *p, measurement *measurements) {
    for (uint32_t i = 0, size = p->largest_size / 100; i < SIZES; i++, size *= 10) {
        const char *directory = bench_directory(bench_text("compiling-%s-%u", p->name, size));
        measurements[i] =
            (measurement){p, size, directory, p->write(directory, size), 0, 0, nullptr};
        time_command(&measurements[i]);
    }
}

void bench_area(int pack_count, char **packs) {
    bool has_names = false;
    for (const project *p = PROJECTS; p->name; p++) {
        has_names |= is_named(p, pack_count, packs);
    }
    // All commands go first, since their peak memory is never less than this process's.
    measurement measurements[MAX_PROJECTS * SIZES];
    int count = 0;
    for (const project *p = PROJECTS; p->name; p++) {
        if (!has_names || is_named(p, pack_count, packs)) {
            BENCH_REQUIRE(count < MAX_PROJECTS * SIZES);
            start_measurements(p, &measurements[count]);
            count += SIZES;
        }
    }
    for (int i = 0; i < count; i++) {
        if (has_names || i % SIZES == SIZES - 1) {
            finish_row(&measurements[i], i % SIZES > 0 ? &measurements[i - 1] : nullptr);
        }
    }
}
