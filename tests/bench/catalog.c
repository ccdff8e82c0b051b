#include "catalog.h"

typedef struct item {
    uint32_t number;
    uint32_t tags[ITEM_TAGS];
    uint32_t stats[ITEM_STATS];
    double bases[ITEM_STATS];
    uint32_t kinds[ITEM_POINTS];
    double offsets[ITEM_POINTS];
    uint32_t mount;
    workload_modifier modifiers[ITEM_MODIFIERS];
} item;

static item generate_item(random_state *random, uint32_t number) {
    item it = {.number = number, .mount = draw_random_below(random, CATALOGUE_KINDS)};
    pick_workload_stats(random, CATALOGUE_TAGS, it.tags, ITEM_TAGS);
    pick_workload_stats(random, WORKLOAD_STATS, it.stats, ITEM_STATS);
    for (int i = 0; i < ITEM_STATS; i++) {
        it.bases[i] = draw_workload_value(random);
    }
    pick_workload_stats(random, CATALOGUE_KINDS, it.kinds, ITEM_POINTS);
    for (int i = 0; i < ITEM_POINTS; i++) {
        it.offsets[i] = draw_random_hundredths(random, -100, 100);
    }
    uint32_t modified[ITEM_MODIFIERS];
    pick_workload_stats(random, WORKLOAD_STATS, modified, ITEM_MODIFIERS);
    for (int i = 0; i < ITEM_MODIFIERS; i++) {
        it.modifiers[i] = get_workload_modifier(random, modified[i]);
    }
    return it;
}

static void print_yaml(FILE *out, const item *it) {
    fprintf(out, "  item_%u:\n    tags: [tag_%u, tag_%u]\n", it->number, it->tags[0], it->tags[1]);
    workload_print_bases(out, it->stats, it->bases, ITEM_STATS);
    fputs("    points: {", out);
    for (int i = 0; i < ITEM_POINTS; i++) {
        fprintf(out, "%skind_%u: {at: [%.2f, 0, 0]}", i ? ", " : "", it->kinds[i], it->offsets[i]);
    }
    fprintf(out, "}\n    mounts: [kind_%u]\n", it->mount);
    workload_print_modifiers(out, it->modifiers, ITEM_MODIFIERS);
}

static void print_keyvalues(FILE *out, const item *it) {
    fprintf(out, "\t\"item_%u\"\n\t{\n\t\t\"tags\" \"tag_%u, tag_%u\"\n\t\t\"stats\" {", it->number,
            it->tags[0], it->tags[1]);
    for (int i = 0; i < ITEM_STATS; i++) {
        fprintf(out, " \"stat_%u\" \"%.2f\"", it->stats[i], it->bases[i]);
    }
    fputs(" }\n\t\t\"points\" {", out);
    for (int i = 0; i < ITEM_POINTS; i++) {
        fprintf(out, " \"kind_%u\" { \"at\" \"%.2f 0 0\" }", it->kinds[i], it->offsets[i]);
    }
    fprintf(out, " }\n\t\t\"mounts\" \"kind_%u\"\n\t\t\"modifiers\" {", it->mount);
    for (const workload_modifier *m = it->modifiers; m < it->modifiers + ITEM_MODIFIERS; m++) {
        fprintf(out, " \"stat_%u\" { \"%s\" \"%.2f\" }", m->stat, get_workload_op_name(m->op),
                m->value);
    }
    fputs(" }\n\t}\n", out);
}

static void print_json(FILE *out, const item *it) {
    fprintf(out, "%s\n{\"name\":\"item_%u\",\"tags\":[\"tag_%u\",\"tag_%u\"],\"stats\":[",
            it->number ? "," : "", it->number, it->tags[0], it->tags[1]);
    for (int i = 0; i < ITEM_STATS; i++) {
        fprintf(out, "%s{\"stat\":\"stat_%u\",\"value\":%.2f}", i ? "," : "", it->stats[i],
                it->bases[i]);
    }
    fputs("],\"points\":[", out);
    for (int i = 0; i < ITEM_POINTS; i++) {
        fprintf(out, "%s{\"kind\":\"kind_%u\",\"offset\":%.2f}", i ? "," : "", it->kinds[i],
                it->offsets[i]);
    }
    fprintf(out, "],\"mount\":\"kind_%u\",\"modifiers\":[", it->mount);
    for (int i = 0; i < ITEM_MODIFIERS; i++) {
        const workload_modifier *m = &it->modifiers[i];
        fprintf(out, "%s{\"stat\":\"stat_%u\",\"op\":\"%s\",\"value\":%.2f}", i ? "," : "", m->stat,
                get_workload_op_name(m->op), m->value);
    }
    fputs("]}", out);
}

static void write_declarations(const catalog *c) {
    FILE *yaml = bench_open(bench_text("%s/stats.yaml", c->yaml), "w");
    workload_print_declarations(yaml);
    bench_close(yaml);

    FILE *keyvalues = bench_open(bench_text("%s/stats.kv", c->keyvalues), "w");
    fputs("\"stats\"\n{\n", keyvalues);
    for (int stat = 0; stat < WORKLOAD_STATS; stat++) {
        fprintf(keyvalues, "\t\"stat_%d\" { }\n", stat);
    }
    fputs("}\n", keyvalues);
    bench_close(keyvalues);
}

static void write_items(const catalog *c, FILE *json, random_state *random, uint32_t first,
                        uint32_t end) {
    FILE *yaml = bench_open(bench_text("%s/items_%06u.yaml", c->yaml, first), "w");
    FILE *keyvalues = bench_open(bench_text("%s/items_%06u.kv", c->keyvalues, first), "w");
    fputs("items:\n", yaml);
    fputs("\"items\"\n{\n", keyvalues);
    for (uint32_t number = first; number < end; number++) {
        item it = generate_item(random, number);
        print_yaml(yaml, &it);
        print_keyvalues(keyvalues, &it);
        print_json(json, &it);
    }
    fputs("}\n", keyvalues);
    bench_close(keyvalues);
    bench_close(yaml);
}

catalog catalog_write(uint32_t item_count) {
    const char *name = bench_text("catalog-%u", item_count);
    catalog c = {.directory = bench_directory(name)};
    c.yaml = bench_directory(bench_text("%s/yaml", name));
    c.keyvalues = bench_directory(bench_text("%s/keyvalues", name));
    c.json = bench_text("%s/items.json", c.directory);
    write_declarations(&c);

    random_state random = {2};
    FILE *json = bench_open(c.json, "w");
    fputs("{\"items\":[", json);
    for (uint32_t first = 0; first < item_count; first += ITEMS_PER_FILE) {
        uint32_t end = first + ITEMS_PER_FILE;
        write_items(&c, json, &random, first, end < item_count ? end : item_count);
    }
    fputs("]}\n", json);
    bench_close(json);
    return c;
}
