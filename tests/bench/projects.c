#include "projects.h"

#include <limits.h>
#include <math.h>
#include <sys/stat.h>

#include "catalog.h"

enum {
    MAX_LEVELS = 64,
    MAX_STATS = 16384
};

// The name may hold a printf format for `number`.
static FILE *create(const char *directory, const char *name, uint32_t number, const char *start) {
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/", directory);
    snprintf(path + length, sizeof path - (size_t)length, name, number);
    remove(path); // some file systems wait for the disk when a file is overwritten
    FILE *file = bench_open(path, "w");
    fputs(start, file);
    return file;
}

static void declare_stats(const char *directory) {
    FILE *out = create(directory, "stats.yaml", 0, "");
    workload_print_declarations(out);
    bench_close(out);
}

// Prints the format once for each number below `count`, which it may use twice.
static void print_each(FILE *out, const char *format, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        fprintf(out, format, i, i);
    }
}

typedef void item_printer(FILE *out, random_state *random, uint32_t number);

// `first_line` opens each file's section.
static project_result spread(const char *directory, const char *name, const char *first_line,
                             uint32_t count, uint32_t per_file, item_printer *print) {
    random_state random = {7};
    for (uint32_t first = 0; first < count; first += per_file) {
        FILE *out = create(directory, name, first, first_line);
        for (uint32_t number = first; number < count && number - first < per_file; number++) {
            print(out, &random, number);
        }
        bench_close(out);
    }
    return (project_result){.items = count};
}

static project_result spread_items(const char *directory, uint32_t count, item_printer *print) {
    declare_stats(directory);
    return spread(directory, "items_%07u.yaml", "items:\n", count, ITEMS_PER_FILE, print);
}

// ---- Plain items, like those of the catalog ----

static void print_numbers(FILE *out, random_state *random) {
    uint32_t stats[ITEM_STATS];
    double values[ITEM_STATS];
    workload_modifier modifiers[ITEM_MODIFIERS];
    pick_workload_stats(random, WORKLOAD_STATS, stats, ITEM_STATS);
    for (int i = 0; i < ITEM_STATS; i++) {
        values[i] = draw_workload_value(random);
        modifiers[i % ITEM_MODIFIERS] = get_workload_modifier(random, stats[i]);
    }
    workload_print_bases(out, stats, values, ITEM_STATS);
    workload_print_modifiers(out, modifiers, ITEM_MODIFIERS);
}

static void print_simple_item(FILE *out, random_state *random, uint32_t number) {
    uint32_t kind = number % CATALOGUE_KINDS;
    fprintf(out, "  item_%u:\n    tags: [tag_%u, group_%u]\n    mounts: [kind_%u]\n", number,
            draw_random_below(random, CATALOGUE_TAGS), number % 7, kind);
    fprintf(out, "    points: {kind_%u: {at: [%.2f, 0, 0]}, kind_%u: {at: [0, 1, 0]}}\n", kind,
            draw_random_hundredths(random, -100, 100), kind ^ 1);
    print_numbers(out, random);
}

static project_result write_catalog(const char *directory, uint32_t size) {
    return spread_items(directory, size, print_simple_item);
}

static project_result write_one_file(const char *directory, uint32_t size) {
    declare_stats(directory);
    return spread(directory, "items.yaml", "items:\n", size, size, print_simple_item);
}

static project_result write_tiny_files(const char *directory, uint32_t size) {
    declare_stats(directory);
    return spread(directory, "item_%u.yaml", "items:\n", size, 1, print_simple_item);
}

static project_result write_keyvalues(const char *directory, uint32_t size) {
    random_state random = {7};
    declare_stats(directory);
    FILE *out = create(directory, "items.kv", 0, "\"items\"\n{\n");
    for (uint32_t number = 0; number < size; number++) {
        uint32_t stats[ITEM_STATS];
        pick_workload_stats(&random, WORKLOAD_STATS, stats, ITEM_STATS);
        fprintf(out, "\t\"item_%u\"\n\t{\n\t\t\"stats\"\n\t\t{\n", number);
        for (int i = 0; i < ITEM_STATS; i++) {
            fprintf(out, "\t\t\t\"stat_%u\" \"%.2f\"\n", stats[i], draw_workload_value(&random));
        }
        fputs("\t\t}\n\t}\n", out);
    }
    fputs("}\n", out);
    bench_close(out);
    return (project_result){.items = size};
}

// ---- Inheritance and patches ----

static void print_descendant(FILE *out, random_state *random, uint32_t number) {
    fprintf(out, "  item_%u:\n    tags: [tag_%u]\n", number,
            draw_random_below(random, CATALOGUE_TAGS));
    if (number % MAX_LEVELS > 0) {
        fprintf(out, "    extends: item_%u\n", number - 1);
    }
    fprintf(out, "    stats: {stat_0: inherited + %.2f, stat_%u: %.2f}\n",
            draw_workload_value(random), 1 + draw_random_below(random, 16),
            draw_workload_value(random));
}

static project_result write_deep(const char *directory, uint32_t size) {
    return spread_items(directory, size, print_descendant);
}

static void print_trait(FILE *out, random_state *random, uint32_t number) {
    fprintf(out, "  trait_%u:\n    abstract: true\n    mounts: [rail]\n    points: [rail]\n",
            number);
    print_numbers(out, random);
}

static void print_derived_item(FILE *out, random_state *random, uint32_t number) {
    uint32_t traits[4];
    pick_workload_stats(random, 100, traits, 4);
    fprintf(out, "  item_%u: {extends: [trait_%u, trait_%u, trait_%u, trait_%u]}\n", number,
            traits[0], traits[1], traits[2], traits[3]);
}

static project_result write_wide(const char *directory, uint32_t size) {
    spread(directory, "traits.yaml", "items:\n", 100, 100, print_trait);
    return spread_items(directory, size, print_derived_item);
}

static void print_patch(FILE *out, random_state *random, uint32_t number) {
    fprintf(out, "   item_%u:\n", number);
    print_numbers(out, random);
}

// Returns its directory.
static const char *add_pack(const char *directory, uint32_t number, bool needs_previous) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/pack_%u", directory, number);
    mkdir(path, 0777);
    FILE *out = create(path, "pack.yaml", 0, "pack:\n");
    fprintf(out, "  name: pack_%u\n", number);
    if (needs_previous) {
        fprintf(out, "  requires: pack_%u\n", number - 1);
    }
    bench_close(out);
    return path;
}

static project_result write_patches(const char *directory, uint32_t size) {
    project_result result = write_catalog(add_pack(directory, 0, false), size / 4);
    for (uint32_t pack = 1; pack <= 4; pack++) {
        spread(add_pack(directory, pack, true), "patches_%07u.yaml", "patches:\n  items:\n",
               result.items, ITEMS_PER_FILE, print_patch);
    }
    return result;
}

// Each pack adds an item and a flag, and patches items that other packs patch too.
static project_result write_packs(const char *directory, uint32_t size) {
    FILE *out = create(add_pack(directory, 0, false), "base.yaml", 0,
                       "stats: {power: {}, marks: {type: flags, values: [plain]}}\n"
                       "items: {base: {}}\n");
    bench_close(out);
    for (uint32_t pack = 1; pack < size; pack++) {
        out = create(add_pack(directory, pack, true), "items.yaml", 0, "");
        fprintf(out, "items: {item_%u: {stats: {marks: mark_%u}}}\n", pack, pack);
        fprintf(out, "patches:\n  stats: {marks: {values: [mark_%u]}}\n  items:\n", pack);
        fprintf(out, "    base: {stats: {power: %u}, tags: [tag_%u], requires: power > %u}\n", pack,
                pack, pack);
        if (pack > 1) {
            fprintf(out, "    item_%u: {label: By pack %u}\n", pack / 2, pack);
        }
        bench_close(out);
    }
    return (project_result){.items = size};
}

// ---- Expressions ----

static void print_formulas(FILE *out, random_state *random, uint32_t number) {
    fprintf(out, "  item_%u:\n    stats:\n", number);
    for (uint32_t stat = 0; stat < 3; stat++) {
        fprintf(out, "      stat_%u: clamp(stat_%u * %.2f + sqrt(stat_%u), 0, 2 * 50)\n", stat,
                10 + draw_random_below(random, 100), draw_workload_value(random),
                10 + draw_random_below(random, 100));
    }
    fprintf(out, "    modifiers:\n      stat_4:\n        to: self\n        if: stat_0 > %.2f\n",
            draw_workload_value(random));
    fprintf(out, "        add: curve(stat_1, [[0, 1], [50, %.2f]]) if attached else host.stat_2\n",
            draw_workload_value(random));
}

static project_result write_expressions(const char *directory, uint32_t size) {
    return spread_items(directory, size, print_formulas);
}

// ---- Scripts ----

static void print_effect(FILE *out, random_state *random, uint32_t number) {
    fprintf(out, "  effect_%u:\n    params: {alpha: %.2f * stat_%u}\n    script: |\n", number,
            draw_workload_value(random), draw_random_below(random, WORKLOAD_STATS));
    fprintf(out,
            "      var hits = 0\n"
            "      on hit_%u(force: number)\n"
            "        hits = hits + force * %.2f\n"
            "        if hits > 10 then spawn effect_%u(alpha = hits) at position end\n"
            "        while alpha > 0 do\n"
            "          alpha = alpha - dt -- fades\n"
            "          yield\n"
            "        end\n"
            "        emit faded(left = min(hits, 3))\n"
            "      end\n",
            number / 4, draw_workload_value(random), number / 2);
}

static project_result write_scripts(const char *directory, uint32_t size) {
    declare_stats(directory);
    spread(directory, "effects_%07u.yaml", "effects:\n", size, ITEMS_PER_FILE, print_effect);
    return (project_result){};
}

static project_result write_long_script(const char *directory, uint32_t size) {
    FILE *out =
        create(directory, "long.yaml", 0, "effects:\n long:\n  script: |\n   var sum = 0\n");
    fputs("   on start\n", out);
    print_each(out, "    if sum > %u then emit passed(mark = %u) end\n", size);
    fputs("   end\n", out);
    bench_close(out);
    return (project_result){};
}

// ---- Long lists ----

static project_result write_lists(const char *directory, uint32_t size) {
    FILE *out =
        create(directory, "lists.yaml", 0, "stats:\n  marks:\n    type: flags\n    values: [");
    print_each(out, "mark_%u, ", size);
    fputs("]\nitems:\n", out);
    print_each(out, "  trait_%u: {abstract: true, tags: [tag_%u]}\n", size);
    fputs("  all:\n    extends: [", out);
    print_each(out, "trait_%u, ", size);
    fputs("]\n    stats: {marks: [", out);
    print_each(out, "mark_%u, ", size);
    fputs("]}\n    requires: [", out);
    print_each(out, "has(tag_%u), ", size);
    fputs("]\n  none:\n    extends: all\n    untag: [", out);
    print_each(out, "tag_%u, trait_%u, ", size);
    fputs("]\n    requires: [", out);
    print_each(out, "not has(tag_%u), ", size);
    fputs("]\n", out);
    bench_close(out);
    return (project_result){.items = 2};
}

// ---- A model ----

// A bumpy ball, as a grid of quads.
static project_result write_model(const char *directory, uint32_t size) {
    random_state random = {7};
    uint32_t side = (uint32_t)sqrt(size);
    FILE *out = create(directory, "rock.obj", 0, "o rock\n");
    for (uint32_t row = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++) {
            double down = M_PI * (row + 0.5) / side;
            double around = 2 * M_PI * column / side;
            double radius = draw_random_hundredths(&random, 95, 105);
            fprintf(out, "v %.6f %.6f %.6f\n", radius * sin(down) * cos(around), radius * cos(down),
                    radius * sin(down) * sin(around));
        }
    }
    for (uint32_t corner = 1; corner + side < side * side; corner++) {
        fprintf(out, "f %u %u %u %u\n", corner, corner + 1, corner + side + 1, corner + side);
    }
    bench_close(out);
    bench_close(create(directory, "rock.yaml", 0, "items: {rock: {model: rock.obj}}\n"));
    return (project_result){.items = 1};
}

// ---- Errors ----

// Names of three syllables, which have far more near neighbors than item_1, item_2 and so on.
static void print_word(FILE *out, uint32_t number) {
    for (int syllable = 0; syllable < 3; syllable++, number /= 70) {
        fprintf(out, "%c%c", "bdfghklmnprstv"[number % 14], "aeiou"[number / 14 % 5]);
    }
}

static void print_misspelling(FILE *out, random_state *random, uint32_t number) {
    fputs("  ", out);
    print_word(out, number);
    fputs("_blade: {", out);
    if (number % 10 == 9) {
        fputs(draw_random_chance(random, 50) ? "extends: " : "conflicts: ", out);
        print_word(out, draw_random_below(random, number));
        fputs(draw_random_chance(random, 50) ? "_baldes" : "_blad", out);
    }
    fputs("}\n", out);
}

static project_result write_unknown_items(const char *directory, uint32_t size) {
    spread_items(directory, size * 10, print_misspelling);
    return (project_result){.errors = size};
}

// All on one line.
static project_result write_unknown_stats(const char *directory, uint32_t size) {
    random_state random = {7};
    uint32_t stats = size * MAX_STATS / 10000;
    FILE *out = create(directory, "all.yaml", 0, "{stats: {");
    print_each(out, "stat_%u: {}, ", stats);
    fputs("}, items: {", out);
    for (uint32_t number = 0; number < size; number++) {
        fprintf(out, "item_%u: {stats: {", number);
        fprintf(out, number % 2 ? "sttat_%u: 1}}, " : "stat_0: 2 * tsat_%u}}, ",
                draw_random_below(&random, stats));
    }
    fputs("}}\n", out);
    bench_close(out);
    return (project_result){.errors = size};
}

const project PROJECTS[] = {
    {"yaml", "items in one YAML file", 100000, write_one_file},
    {"keyvalues", "items in one KeyValues file", 100000, write_keyvalues},
    {"files", "files of one item", 20000, write_tiny_files},
    {"deep", "items, in lines 64 deep", 50000, write_deep},
    {"wide", "derived items of 4 traits each", 100000, write_wide},
    {"patches", "patches in 4 packs", 100000, write_patches},
    {"packs", "packs that patch one item", 5000, write_packs},
    {"expressions", "items of 5 expressions", 50000, write_expressions},
    {"scripts", "scripts of 10 lines", 20000, write_scripts},
    {"statements", "statements in one script", 20000, write_long_script},
    {"lists", "parents, tags and flags", 50000, write_lists},
    {"items", "misspelt items", 10000, write_unknown_items},
    {"stats", "misspelt stats on a line", 10000, write_unknown_stats},
    {"model", "vertices in an OBJ file", 1000000, write_model},
    {"million", "items", 1000000, write_catalog},
    {0},
};
