#include "harness.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

#include "chart.h"

extern char **environ;

void bench_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

const char *bench_text(const char *format, ...) {
    static char texts[1 << 20];
    static size_t used;
    char *text = texts + used;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof texts - used, format, arguments);
    va_end(arguments);
    BENCH_REQUIRE(length >= 0 && (size_t)length < sizeof texts - used);
    used += (size_t)length + 1;
    return text;
}

// ---- Files ----

const char *bench_tenon() {
    return BUILD_DIRECTORY "/tenon";
}

const char *bench_path(const char *name) {
    return bench_text("%s/bench/%s", BUILD_DIRECTORY, name);
}

const char *bench_directory(const char *name) {
    const char *path = bench_path(name);
    if (mkdir(path, 0777) != 0 && errno != EEXIST) {
        bench_fail("%s: %s", path, strerror(errno));
    }
    return path;
}

FILE *bench_open(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file) {
        bench_fail("%s: %s", path, strerror(errno));
    }
    return file;
}

void bench_close(FILE *file) {
    BENCH_REQUIRE(!ferror(file) && fclose(file) == 0);
}

tenon_db *bench_compile(const char *source, const char *name) {
    const char *path = bench_path(name);
    bench_command build = {.arguments = {bench_tenon(), "build", source, "-o", path}};
    bench_run_command(&build);
    tenon_db *db = nullptr;
    tenon_error error;
    if (tenon_db_load(path, nullptr, &db, &error) != TENON_OK) {
        bench_fail("%s: %s", path, error.message);
    }
    return db;
}

// ---- Timing ----

static double read_clock() {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void bench_compare(bench_side *sides, int count, int rounds) {
    for (int round = 0; round < rounds; round++) {
        for (bench_side *side = sides; side < sides + count; side++) {
            double start = read_clock();
            side->run(side->data);
            double seconds = read_clock() - start;
            if (round == 0 || seconds < side->seconds) {
                side->seconds = seconds;
            }
        }
    }
}

double bench_best(void (*run)(void *), void *data, int rounds) {
    bench_side side = {run, data, 0};
    bench_compare(&side, 1, rounds);
    return side.seconds;
}

void bench_run_command(void *command) {
    bench_command *c = command;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, 0, c->input ? c->input : "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, 1, c->output ? c->output : "/dev/null",
                                     O_WRONLY | O_CREAT | O_TRUNC, 0666);
    // posix_spawnp modifies no argument, although its parameter is not const.
    char *arguments[sizeof c->arguments / sizeof *c->arguments];
    memcpy(arguments, c->arguments, sizeof arguments);
    pid_t child = 0;
    int problem = posix_spawnp(&child, arguments[0], &files, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&files);
    if (problem != 0) {
        bench_fail("%s: %s", arguments[0], strerror(problem));
    }
    int status = 0;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) != child || status != 0) {
        bench_fail("%s %s failed", arguments[0], arguments[1]);
    }
    c->peak_bytes = (double)usage.ru_maxrss * 1024;
}

// ---- The table ----

enum {
    COLUMNS = 7
};

static void print_cells(const char *const cells[COLUMNS]) {
    static const int widths[COLUMNS] = {58, 8, 29, 6, 14, 6, 22};
    for (int column = 0; column < COLUMNS; column++) {
        int characters = 0;
        for (const char *byte = cells[column]; *byte; byte++) {
            characters += (*byte & 0xC0) != 0x80;
        }
        int padding = widths[column] > characters ? widths[column] - characters : 0;
        printf("| %s%*s ", cells[column], padding, "");
    }
    puts("|");
    fflush(stdout);
}

// To three figures, in the unit that suits it.
static const char *format_amount(double value, bench_unit unit) {
    static const char *const names[][4] = {{"ns", "µs", "ms", "s"}, {"B", "kB", "MB", "GB"}};
    value *= unit == BENCH_SECONDS ? 1e9 : 1;
    int scale = 0;
    for (; scale < 3 && value >= 999.5; scale++) {
        value /= 1000;
    }
    return bench_text("%.*f %s", (value < 9.995) + (value < 99.95), value, names[unit][scale]);
}

void bench_print(const bench_row *row) {
    const char *cells[COLUMNS] = {row->work, format_amount(row->tenon, row->unit), "", "", "", "",
                                  ""};
    if (row->peer_name) {
        cells[2] = bench_text("%s: %s", row->peer_name, format_amount(row->peer, row->unit));
        cells[3] = bench_text("%.2f×", row->peer / row->tenon);
    }
    if (row->target_ratio > 0) {
        cells[4] = bench_text("%g×", row->target_ratio);
        cells[5] = row->peer / row->tenon >= row->target_ratio ? "met" : "missed";
    } else if (row->limit > 0) {
        cells[4] = bench_text("under %s", format_amount(row->limit, row->unit));
        cells[5] = row->tenon < row->limit ? "met" : "missed";
    }
    if (row->peak_bytes > 0) {
        cells[6] = format_amount(row->peak_bytes, BENCH_BYTES);
    }
    if (row->peer_peak_bytes > 0) {
        cells[6] =
            bench_text("%s (peer %s)", cells[6], format_amount(row->peer_peak_bytes, BENCH_BYTES));
    }
    print_cells(cells);
}

void bench_print_time(const char *work, double seconds) {
    bench_print_comparison(work, seconds, nullptr, 0, 0);
}

void bench_print_comparison(const char *work, double seconds, const char *peer_name,
                            double peer_seconds, double target_ratio) {
    bench_print(&(bench_row){.work = work,
                             .tenon = seconds,
                             .peer_name = peer_name,
                             .peer = peer_seconds,
                             .target_ratio = target_ratio});
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "--heading") == 0) {
        print_cells(
            (const char *[]){"work", "Tenon", "peer", "ratio", "target", "", "peak memory"});
        print_cells((const char *[]){"---", "---", "---", "---", "---", "---", "---"});
    } else if (argc == 2 && strcmp(argv[1], "--chart") == 0) {
        bench_print_chart();
    } else {
        bench_area(argc - 1, argv + 1);
    }
    return 0;
}
