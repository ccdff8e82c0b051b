#include "guns.h"

#include <stdio.h>
#include <stdlib.h>

static const char STATS[] = "stacks: {fading: [1, 0.6, 0.3]}\n"
                            "stats:\n"
                            "  damage: {min: 0}\n"
                            "  rate: {min: 0.1, max: 30}\n"
                            "  accuracy: {min: 0, max: 100}\n"
                            "  recoil: {min: 0.1}\n"
                            "  load: {}\n"
                            "  score: {}\n"
                            "  magazine: {min: 1, round: down}\n"
                            "  perks: {type: flags, values: [quiet, hot, steady]}\n"
                            "  handling: {formula: 'curve(weight, [[2, 1.2], [5, 1], [9, 0.5]])'}\n"
                            "  dps: {formula: damage * magazine / (magazine / rate + 2)}\n";

uint32_t gun_parent_point(const gun_shape *shape, uint32_t point) {
    return shape->chain ? point - 1 : point - (shape->points - shape->nested);
}

static void print_change(FILE *out, random_state *random, const gun_shape *shape, uint32_t stat,
                         double size, const char *more) {
    static const char *const NAMES[] = {"damage", "rate", "accuracy", "recoil"};
    static const double BASES[] = {40, 6, 45, -10};
    gun_operations op = shape->operations != GUN_MIXED ? shape->operations
                        : stat == 2                    ? GUN_ADDS
                                                       : GUN_ADDS + draw_random_below(random, 3);
    double change = stat == 3 ? -size : size;
    fprintf(out, "      %s: ", NAMES[stat]);
    if (op == GUN_ADDS) {
        fprintf(out, "{add: %.2f%s}\n", BASES[stat] * size * 0.6, more);
    } else if (op == GUN_PERCENTS) {
        fprintf(out, "{percent: %.0f%s}\n", 100 * change, more);
    } else {
        fprintf(out, "{multiply: %.2f%s}\n", 1 + change, more);
    }
}

static void print_modifiers(FILE *out, random_state *random, const gun_shape *shape,
                            const gun_part *part, double quality, bool is_fancy) {
    static const char *const TWISTS[] = {", stack: fading", ", stack: fading",
                                         ", if: host.weight < 5", ", if: has(even)",
                                         ", if: \"'hot' in host.perks\""};
    static const char *const EXTRAS[] = {
        "magazine: {percent: 35}",       "magazine: {set: 45}",      "perks: {add: [hot]}",
        "perks: {add: [quiet, steady]}", "perks: {subtract: [hot]}", "magazine: {at_most: 25}"};
    uint32_t stats[4];
    shuffle_randomly(random, stats, 4);
    fprintf(out,
            shape->weighs_parts ? "    stats: {load: %.2f}\n    modifiers:\n"
                                : "    modifiers:\n      weight: {add: %.2f}\n",
            part->weight);
    fprintf(out, "      score: {add: %.2f}\n", part->score);
    print_change(out, random, shape, stats[0], 0.02 + 0.16 * quality,
                 is_fancy ? TWISTS[draw_random_below(random, 5)] : "");
    if (!shape->has_ties && draw_random_chance(random, 40)) {
        print_change(out, random, shape, stats[1], draw_random_hundredths(random, 1, 6), "");
    }
    if (!shape->has_ties && draw_random_chance(random, 70)) {
        print_change(out, random, shape, stats[2], -draw_random_hundredths(random, 1, 8), "");
    }
    if (is_fancy) {
        fprintf(out, "      %s\n", EXTRAS[draw_random_below(random, 6)]);
    }
}

static void print_part(FILE *out, random_state *random, const gun *made, uint32_t id) {
    const gun_shape *shape = &made->shape;
    gun_part *part = &made->parts[id];
    uint32_t point = id / shape->candidates;
    bool is_even = id % shape->candidates % 2 == 0;
    bool is_fancy = draw_random_chance(random, shape->fancy_percent);
    uint32_t quality = draw_random_below(random, 100);
    part->weight =
        draw_random_hundredths(random, 5 + (int32_t)quality / 2, 20 + (int32_t)quality / 2);
    part->score =
        draw_random_hundredths(random, 10 * (int32_t)quality, 10 * (int32_t)quality + 300);
    if (shape->has_ties) {
        quality = quality % 3 * 50;
        part->weight = 0.12 + quality / 200.0;
        part->score = 1 + quality / 10.0;
    }
    fprintf(out, "  p%u:\n    mounts: [k%u]\n    tags: [%s]\n", id, point,
            is_even ? "even" : "odd");
    fprintf(out, "    unique: %d\n    conflicts: [",
            draw_random_chance(random, shape->unique_percent));
    for (uint32_t i = 0; i < part->conflict_count; i++) {
        fprintf(out, "p%u, ", part->conflicts[i]);
    }
    fprintf(out, "]\n    points: {");
    for (uint32_t nested = shape->points - shape->nested; nested < shape->points; nested++) {
        if (is_even && gun_parent_point(shape, nested) == point) {
            fprintf(out, "k%u: {}", nested);
        }
    }
    fprintf(out, "}\n");
    if (is_fancy && draw_random_chance(random, 30)) {
        fprintf(out, "    requires: [%s]\n", is_even ? "host.recoil <= 9.5" : "count(even) >= 2");
    }
    print_modifiers(out, random, shape, part, quality / 100.0, is_fancy);
}

static void add_conflicts(gun *made, random_state *random) {
    uint32_t candidates = made->shape.candidates;
    uint32_t total = made->shape.points * candidates;
    for (uint32_t left = made->shape.conflicts; left > 0;) {
        uint32_t first = draw_random_below(random, total);
        uint32_t second = draw_random_below(random, total);
        gun_part *part = &made->parts[first];
        if (first / candidates != second / candidates && part->conflict_count < 16) {
            part->conflicts[part->conflict_count++] = second;
            left--;
        }
    }
}

gun gun_generate(gun_shape shape, uint64_t seed) {
    random_state random = {seed};
    uint32_t count = shape.count > 0 ? shape.count : 1;
    uint32_t on_root = shape.points - shape.nested;
    gun made = {shape, calloc((size_t)shape.points * shape.candidates, sizeof *made.parts), nullptr,
                2.5 + 0.22 * (on_root * count + shape.nested)};
    size_t size;
    FILE *out = open_memstream(&made.yaml, &size);
    if (!out || !made.parts) {
        abort();
    }
    add_conflicts(&made, &random);
    fprintf(out,
            "%s  weight: {%s}\nitems:\n  gun:\n    stats: {damage: 40, rate: 6, accuracy: 45, "
            "recoil: 10, %s: 2.5, magazine: 30}\n    points:\n",
            STATS, shape.weighs_parts ? "formula: total(load)" : "",
            shape.weighs_parts ? "load" : "weight");
    for (uint32_t point = 0; point < on_root; point++) {
        fprintf(out, "      k%u: {required: %d", point, point == 0 && count == 1);
        fprintf(out, count > 1 ? ", count: %u}\n" : "}\n", count);
    }
    for (uint32_t id = 0; id < shape.points * shape.candidates; id++) {
        print_part(out, &random, &made, id);
    }
    fclose(out);
    return made;
}

void gun_free(gun *made) {
    free(made->parts);
    free(made->yaml);
}
