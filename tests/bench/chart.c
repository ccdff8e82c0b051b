#include "chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

constexpr int MAX_BARS = 128;
constexpr int WIDTH = 960;
constexpr int TOP = 56;
constexpr int ROW = 20;
constexpr int LABELS_END = 470;
constexpr int EVEN = 610; // where the peer's speed is
constexpr int DOUBLING = 60;

enum {
    WORK,
    TENON_COLUMN,
    PEER,
    RATIO,
    TARGET,
    VERDICT,
    CELLS
};

typedef struct bar {
    const char *label;
    double ratio, target;
    bool is_met;
} bar;

// Returns whether the line is a row with a ratio and a target.
static bool read_bar(char *line, bar *result) {
    const char *cells[CELLS];
    for (int i = 0; i < CELLS; i++) {
        char *cell = strtok(i == 0 ? line : nullptr, "|");
        if (!cell) {
            return false;
        }
        for (char *end = cell + strlen(cell); end > cell && end[-1] == ' '; end--) {
            end[-1] = '\0';
        }
        cells[i] = cell + strspn(cell, " ");
    }
    int peer_name = (int)strcspn(cells[PEER], ":");
    *result = (bar){bench_text("%s (%.*s)", cells[WORK], peer_name, cells[PEER]),
                    strtod(cells[RATIO], nullptr), strtod(cells[TARGET], nullptr),
                    strcmp(cells[VERDICT], "met") == 0};
    return result->ratio > 0 && result->target > 0;
}

static double compute_x(double ratio) {
    return EVEN + DOUBLING * log2(fmin(fmax(ratio, 0.25), 32));
}

static void print_text(double x, int y, const char *anchor, const char *text) {
    printf("<text x='%.0f' y='%d' text-anchor='%s'>", x, y, anchor);
    for (; *text; text++) {
        printf(strchr("<>&", *text) ? "&#%d;" : "%c", *text);
    }
    puts("</text>");
}

static void print_bar(const bar *row, int y) {
    double end = compute_x(row->ratio);
    print_text(LABELS_END, y + 14, "end", row->label);
    printf("<rect x='%.1f' y='%d' width='%.1f' height='12' fill='%s'/>\n", fmin(end, EVEN), y + 4,
           fabs(end - EVEN), row->is_met ? "#2b7bba" : "#e08214");
    printf("<path d='M%.1f %dv16' stroke='#222' stroke-width='2'/>\n", compute_x(row->target),
           y + 2);
    print_text(fmax(end, compute_x(row->target)) + 6, y + 14, "start",
               bench_text("%.2f×", row->ratio));
}

void bench_print_chart() {
    static bar bars[MAX_BARS];
    int count = 0;
    for (char line[1024]; count < MAX_BARS && fgets(line, sizeof line, stdin);) {
        count += read_bar(line, &bars[count]);
    }
    int bottom = TOP + count * ROW;
    printf("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' "
           "font-size='12' fill='#222'>\n<rect width='100%%' height='100%%' fill='#fff'/>\n",
           WIDTH, bottom + 10);
    print_text(WIDTH / 2.0, 20, "middle",
               "The peer's time or size over Tenon's. A tick marks the target: blue bars meet it, "
               "and orange ones miss it.");
    for (int power = -2; power <= 5; power++) {
        double ratio = ldexp(1, power);
        printf("<path d='M%.0f %dV%d' stroke='%s'/>\n", compute_x(ratio), TOP, bottom,
               power == 0 ? "#888" : "#e4e4e4");
        print_text(compute_x(ratio), TOP - 6, "middle", bench_text("%g×", ratio));
    }
    for (int i = 0; i < count; i++) {
        print_bar(&bars[i], TOP + i * ROW);
    }
    puts("</svg>");
}
