#include "progress.h"

#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const double INITIAL_DELAY_SECONDS = 0.5;
static const double SECONDS_PER_FRAME = 0.1;

// Auto-wrap is disabled while the line is written, so that a narrow terminal truncates it.
static const char CLEAR_LINE[] = "\r\033[K", NO_WRAP[] = "\033[?7l", WRAP[] = "\033[?7h";

static volatile sig_atomic_t has_interrupt;
static struct sigaction previous_action;
static double start_time, next_frame;
static bool is_terminal, is_drawn;

static double get_monotonic_seconds() {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void handle_interrupt(int) {
    has_interrupt = 1;
}

void begin_progress() {
    const char *terminal = getenv("TERM");
    is_terminal = isatty(STDERR_FILENO) && (terminal == nullptr || strcmp(terminal, "dumb") != 0);
    start_time = get_monotonic_seconds();
    next_frame = INITIAL_DELAY_SECONDS;
    has_interrupt = 0;
    struct sigaction action = {.sa_handler = handle_interrupt, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, &previous_action);
}

void end_progress() {
    sigaction(SIGINT, &previous_action, nullptr);
    is_terminal = false;
    if (is_drawn) {
        is_drawn = false;
        put_text(error_output, CLEAR_LINE);
        flush_output();
    }
}

double get_elapsed_seconds() {
    return get_monotonic_seconds() - start_time;
}

bool is_interrupted() {
    return has_interrupt != 0;
}

void show_progress(const char *format, ...) {
    if (!is_terminal || get_elapsed_seconds() < next_frame) {
        return;
    }
    next_frame = get_elapsed_seconds() + SECONDS_PER_FRAME;
    is_drawn = true;
    put_text(error_output, CLEAR_LINE);
    put_text(error_output, NO_WRAP);
    va_list values;
    va_start(values, format);
    put_vformat(error_output, STYLE_DIM, format, values);
    va_end(values);
    put_text(error_output, WRAP);
    flush_output();
}
