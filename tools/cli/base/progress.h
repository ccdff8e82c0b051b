// Support for long operations: a timer, a progress line on standard error, and SIGINT as a flag.
#ifndef TN_TOOLS_CLI_BASE_PROGRESS_H
#define TN_TOOLS_CLI_BASE_PROGRESS_H

#include "output.h"

// Starts the timer. Until end_progress, SIGINT only sets is_interrupted.
void begin_progress();

// Clears the line and restores the SIGINT handler. Call it before printing anything.
void end_progress();

// Returns the monotonic time since begin_progress.
double get_elapsed_seconds();

// Whether SIGINT arrived since begin_progress. end_progress does not reset it.
bool is_interrupted();

// Redraws the line, at most every 0.1 s, only on a terminal, and only after the first 0.5 s.
[[gnu::format(printf, 1, 2)]] void show_progress(const char *format, ...);

#endif
