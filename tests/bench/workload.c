#include "workload.h"

const char *get_workload_op_name(workload_op op) {
    static const char *const names[] = {"add", "multiply", "set"};
    return names[op];
}

double draw_workload_value(random_state *random) {
    return draw_random_hundredths(random, 1, 9999);
}

workload_modifier get_workload_modifier(random_state *random, uint32_t stat) {
    workload_op op = (workload_op)(draw_random_below(random, 100) / 45);
    bool factor = op == WORKLOAD_MULTIPLY;
    double value = factor ? draw_random_hundredths(random, 50, 200) : draw_workload_value(random);
    return (workload_modifier){stat, op, value};
}

void pick_workload_stats(random_state *random, uint32_t limit, uint32_t *picks, uint32_t count) {
    for (uint32_t picked = 0; picked < count;) {
        picks[picked] = draw_random_below(random, limit);
        uint32_t first = 0;
        while (picks[first] != picks[picked]) {
            first++;
        }
        picked += first == picked;
    }
}

void workload_print_declarations(FILE *out) {
    fputs("stats:\n", out);
    for (int stat = 0; stat < WORKLOAD_STATS; stat++) {
        fprintf(out, "  stat_%d: {}\n", stat);
    }
}

void workload_print_bases(FILE *out, const uint32_t *stats, const double *values, int count) {
    fputs("    stats: {", out);
    for (int i = 0; i < count; i++) {
        fprintf(out, "%sstat_%u: %.2f", i ? ", " : "", stats[i], values[i]);
    }
    fputs("}\n", out);
}

void workload_print_modifiers(FILE *out, const workload_modifier *modifiers, int count) {
    fputs("    modifiers: {", out);
    for (int i = 0; i < count; i++) {
        fprintf(out, "%sstat_%u: {%s: %.2f}", i ? ", " : "", modifiers[i].stat,
                get_workload_op_name(modifiers[i].op), modifiers[i].value);
    }
    fputs("}\n", out);
}
