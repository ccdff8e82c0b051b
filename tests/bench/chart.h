#ifndef TESTS_BENCH_CHART_H
#define TESTS_BENCH_CHART_H

// Reads the table from standard input, and prints an SVG of the rows that have a ratio to reach.
void bench_print_chart();

#endif
