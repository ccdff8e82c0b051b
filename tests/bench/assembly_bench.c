// Building assemblies, and turning them to text and back.
#include <string.h>

#include "resolve_workload.h"

constexpr int ITEMS = 10000;
constexpr int ASSEMBLIES = 20000;
constexpr int ROUNDS = 9;

typedef struct workbench {
    resolve_workload workload;
    tenon_assembly *scratch;
    char texts[ASSEMBLIES][128];
} workbench;

static void format_all(void *data) {
    workbench *w = data;
    for (int i = 0; i < ASSEMBLIES; i++) {
        const tenon_assembly *assembly = w->workload.assemblies[i];
        BENCH_OK(tenon_assembly_format(assembly, w->texts[i], sizeof w->texts[i], nullptr));
    }
}

static void parse_all(void *data) {
    workbench *w = data;
    for (int i = 0; i < ASSEMBLIES; i++) {
        BENCH_OK(tenon_assembly_parse(w->scratch, w->texts[i], nullptr));
    }
}

static void assemble_all(void *data) {
    workbench *w = data;
    for (int i = 0; i < ASSEMBLIES; i++) {
        assemble_workload(&w->workload, &w->workload.loadouts[i], w->scratch);
    }
}

static void reattach_all(void *data) {
    workbench *w = data;
    for (int i = 0; i < ASSEMBLIES; i++) {
        tenon_assembly *assembly = w->workload.assemblies[i];
        uint32_t point = (uint32_t)i % HOST_CHILDREN;
        uint32_t item = w->workload.host_count + w->workload.loadouts[i].parts[point];
        BENCH_OK(tenon_detach(assembly, 1 + point, nullptr, nullptr));
        BENCH_OK(tenon_attach(assembly, TENON_ROOT, point, item, nullptr));
    }
}

static void require_text(const tenon_assembly *assembly, const char *expected) {
    char text[128];
    BENCH_OK(tenon_assembly_format(assembly, text, sizeof text, nullptr));
    BENCH_REQUIRE(strcmp(text, expected) == 0);
}

static void time_each(const char *work, void (*run)(void *), workbench *w) {
    bench_print_time(work, bench_best(run, w, ROUNDS) / ASSEMBLIES);
}

void bench_area(int, char **) {
    static workbench w;
    w.workload = create_workload(ITEMS, ASSEMBLIES);
    BENCH_OK(tenon_assembly_create(w.workload.db, nullptr, &w.scratch));
    time_each("Write an assembly of 7 parts as text", format_all, &w);
    time_each("Parse that text", parse_all, &w);
    time_each("Start a host and attach 6 parts", assemble_all, &w);
    time_each("Detach a part and attach it again", reattach_all, &w);
    for (int i = 0; i < ASSEMBLIES; i++) {
        BENCH_OK(tenon_assembly_parse(w.scratch, w.texts[i], nullptr));
        require_text(w.scratch, w.texts[i]);
        require_text(w.workload.assemblies[i], w.texts[i]);
    }
    tenon_assembly_destroy(w.scratch);
    destroy_workload(&w.workload);
}
