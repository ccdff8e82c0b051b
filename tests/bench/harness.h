// What every benchmark shares: its main, timing, commands, and the rows of the one table.
// Anything that goes wrong ends the program with a message.
#ifndef TESTS_BENCH_HARNESS_H
#define TESTS_BENCH_HARNESS_H

#include <stdio.h>
#include <tenon/tenon.h>

#ifdef __cplusplus
extern "C" {
#endif

// Each area defines this. It runs from the project root, and gets the directories in BENCH_ARGS.
void bench_area(int pack_count, char **packs);

[[noreturn, gnu::format(printf, 1, 2)]] void bench_fail(const char *format, ...);

#define BENCH_REQUIRE(condition)                                                                   \
    ((condition) ? (void)0 : bench_fail("%s:%d: not true: %s", __FILE__, __LINE__, #condition))
#define BENCH_OK(call) BENCH_REQUIRE((call) == TENON_OK)

// Text that lasts until the program ends.
[[gnu::format(printf, 1, 2)]] const char *bench_text(const char *format, ...);

// ---- Files ----

// The tenon program.
const char *bench_tenon();

// A path inside the build directory's bench/.
const char *bench_path(const char *name);

// The same, made a directory if it is not one yet.
const char *bench_directory(const char *name);

FILE *bench_open(const char *path, const char *mode);
void bench_close(FILE *file);

// Builds a source file or directory into bench_path(name), and loads that.
tenon_db *bench_compile(const char *source, const char *name);

// ---- Timing ----

// One contestant. `seconds` gets its best time.
typedef struct bench_side {
    void (*run)(void *data);
    void *data;
    double seconds;
} bench_side;

// Runs the sides in turn, `rounds` times over, so that a slow spell falls on all of them.
void bench_compare(bench_side *sides, int count, int rounds);

// The best time of one side alone.
double bench_best(void (*run)(void *), void *data, int rounds);

typedef struct bench_command {
    const char *arguments[12];  // the program first, and nullptr after the last
    const char *input, *output; // files, or nullptr for none
    // Set by each run. It is never less than this process's own peak, so run commands early.
    double peak_bytes;
} bench_command;

// Runs a bench_command from start to exit. It is a `run` for a side.
void bench_run_command(void *command);

// ---- The table ----

typedef enum bench_unit {
    BENCH_SECONDS,
    BENCH_BYTES
} bench_unit;

// Less is better on both sides. Zero leaves a field out.
typedef struct bench_row {
    const char *work;
    double tenon;
    const char *peer_name;
    double peer;
    double target_ratio; // minimum of peer / tenon
    double limit;        // or the maximum of tenon
    double peak_bytes, peer_peak_bytes;
    bench_unit unit;
} bench_row;

void bench_print(const bench_row *row);

// The two commonest rows: a time alone, and a time beside a peer's.
void bench_print_time(const char *work, double seconds);
void bench_print_comparison(const char *work, double seconds, const char *peer_name,
                            double peer_seconds, double target_ratio);

#ifdef __cplusplus
}

// A side that calls a lambda, which must outlive it.
template <typename Work> bench_side bench_side_of(Work &work) {
    return {[](void *data) { (*static_cast<Work *>(data))(); }, &work, 0};
}
#endif

#endif
