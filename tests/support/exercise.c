#include "exercise.h"

#include <string.h>
#include <tenon/fits.h>
#include <tenon/search.h>

#include "runtime/base/hash.h"
#include "runtime/database/layout.h"

static uint32_t clamp_count(uint32_t count, uint32_t max_count) {
    return count < max_count ? count : max_count;
}

static volatile size_t sink;
static char buffer[4096];

static void use_tags(const tenon_db *db, const uint32_t *tags, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        exercise_text(tenon_tag_name(db, tags[i]));
    }
}

static void use_item(const tenon_db *db, uint32_t item) {
    tenon_item_info info = {.size = sizeof info};
    assert_ok(tenon_item_get(db, item, &info));
    exercise_text(info.label);
    exercise_text(info.description);
    exercise_text(info.place.file);
    use_tags(db, info.tags, info.tag_count);
    sink += tenon_find_item(db, info.name) + tenon_find_point(db, item, "bore");
    tenon_joint_info joint = {.size = sizeof joint};
    for (uint32_t i = 0; tenon_point_get(db, item, i, &joint) == TENON_OK ||
                         tenon_mount_get(db, item, i - info.point_count, &joint) == TENON_OK;
         i++) {
        exercise_text(joint.name);
        exercise_text(joint.kind);
        use_tags(db, joint.tags, joint.tag_count);
    }
    tenon_known known = {sizeof known, 2, (uint32_t[]){1, 2}};
    tenon_line line = {.size = sizeof line};
    for (int all = 0; all < 2; all++) {
        uint32_t cursor = 0;
        while (tenon_describe(db, item, all ? nullptr : &known, &cursor, &line) == TENON_OK) {
            tenon_line_format(db, item, &line, buffer, sizeof buffer, nullptr);
        }
    }
}

static void use_declarations(const tenon_db *db) {
    for (uint32_t id = 0; id < tenon_stat_count(db); id++) {
        tenon_stat_info stat = {.size = sizeof stat};
        assert_ok(tenon_stat_get(db, id, &stat));
        exercise_text(stat.label);
        exercise_text(stat.unit);
        exercise_text(stat.formula);
        exercise_text(stat.place.pack);
        exercise_value(db, &stat.default_value);
    }
    tenon_value value;
    for (uint32_t id = 0; tenon_variable_default(db, id, &value) == TENON_OK; id++) {
        exercise_value(db, &value);
    }
    tenon_recipe_info recipe = {.size = sizeof recipe};
    for (uint32_t id = 0; tenon_recipe_get(db, id, &recipe) == TENON_OK; id++) {
        exercise_text(recipe.condition);
        use_tags(db, recipe.inputs, recipe.input_count);
    }
    for (int kind = TENON_ITEM_NAME; kind <= TENON_RECIPE_NAME; kind++) {
        exercise_text(tenon_nearest_name(db, (tenon_name_kind)kind, "dps"));
    }
}

static void use_stat(fixture *f, uint32_t part, uint32_t stat) {
    tenon_value value;
    if (tenon_read(f->outcome, part, stat, &value) == TENON_OK) {
        exercise_value(f->db, &value);
    }
    uint32_t count = 0;
    tenon_step step = {.size = sizeof step};
    if (part > 1 || tenon_explain(f->outcome, part, stat, &count) != TENON_OK) {
        return;
    }
    for (uint32_t i = 0; tenon_explain_step(f->outcome, i, &step) == TENON_OK; i++) {
        exercise_value(f->db, &step.operand);
        exercise_value(f->db, &step.result);
        exercise_text(step.expression);
        exercise_text(step.condition);
        exercise_text(step.stack);
        exercise_text(step.place.file);
    }
}

static void use_outcome(fixture *f) {
    const uint32_t *stats = nullptr;
    uint32_t count = 0;
    for (uint32_t part = 0; part < clamp_count(tenon_part_count(f->assembly), 12); part++) {
        tenon_stats_in_play(f->outcome, part, &stats, &count);
        for (uint32_t stat = 0; stat < clamp_count(tenon_stat_count(f->db), 64); stat++) {
            use_stat(f, part, stat);
        }
    }
    uint32_t problem = 0;
    while (tenon_problem_format(f->outcome, problem, buffer, sizeof buffer, nullptr) == TENON_OK) {
        problem++;
    }
    tenon_effect_info effect = {.size = sizeof effect};
    for (uint32_t i = 0; tenon_outcome_effect(f->outcome, i, &effect) == TENON_OK; i++) {
        const char *name = nullptr;
        tenon_value value;
        exercise_text(effect.asset);
        if (tenon_outcome_effect_param(f->outcome, i, 0, &name, &value) == TENON_OK) {
            exercise_text(name);
            exercise_value(f->db, &value);
        }
    }
}

static void use_shape(fixture *f) {
    static double numbers[4 * TENON_MAX_HULL_FACES];
    const double from[3] = {0.01, 0.02, 5}, to[3] = {0, 0, -5};
    tenon_shape *shape = nullptr;
    assert_ok(tenon_shape_create(f->db, nullptr, &shape));
    bool is_whole = tenon_shape_merge(shape, f->outcome, TENON_ROOT, nullptr) == TENON_OK;
    for (int round = 0; is_whole && round < 2; round++) {
        tenon_hull hull = {.size = sizeof hull};
        tenon_hit hit = {.size = sizeof hit};
        for (uint32_t i = 0; tenon_shape_piece_hull(shape, i, &hull) == TENON_OK; i++) {
            tenon_shape_vertices(shape, i, numbers, hull.vertex_count);
            tenon_shape_planes(shape, i, numbers, hull.face_count);
        }
        tenon_shape_ray(shape, from, to, &hit);
        tenon_shape_closest(shape, from, &hit);
        sink += tenon_shape_fingerprint(shape);
        is_whole = round == 0 && tenon_shape_limit(shape, 2, nullptr) == TENON_OK;
    }
    tenon_shape_destroy(shape);
}

static void use_searches(fixture *f, uint32_t item) {
    tenon_fits *fits = nullptr;
    tenon_fit fit = {.size = sizeof fit};
    assert_ok(tenon_fits_create(f->db, nullptr, &fits));
    if (tenon_fits_start(fits, f->assembly, nullptr, nullptr) == TENON_OK) {
        for (int i = 0; i < 4 && tenon_fits_next(fits, nullptr, &fit) == TENON_OK; i++) {
            sink += fit.item;
        }
    }
    tenon_fits_destroy(fits);
    tenon_search_options options = {.size = sizeof options,
                                    .assembly = tenon_item_name(f->db, item),
                                    .stat = (item * 7 + 3) % (tenon_stat_count(f->db) + 1),
                                    .top = 2};
    tenon_count_assemblies(f->db, options.assembly, 200, nullptr, buffer, sizeof buffer, nullptr,
                           nullptr);
    tenon_search *search = nullptr;
    if (tenon_search_create(f->db, &options, nullptr, &search, nullptr) == TENON_OK) {
        tenon_search_run(search, 200);
        tenon_search_destroy(search);
    }
}

void exercise_assembly(fixture *f) {
    const tenon_assembly *inputs[] = {f->assembly, f->spare};
    tenon_assembly_format(f->assembly, buffer, sizeof buffer, nullptr);
    if (tenon_resolve_against(f->outcome, f->assembly, f->spare, f->context, nullptr) == TENON_OK) {
        use_outcome(f);
        use_shape(f);
    }
    exercise_effects(f);
    if (tenon_fuse(f->fusion, inputs, 2, f->context, nullptr) == TENON_OK &&
        tenon_fusion_made_count(f->fusion) > 0) {
        tenon_assembly_format(tenon_fusion_made(f->fusion, 0), buffer, sizeof buffer, nullptr);
    }
}

static void use_context(fixture *f) {
    for (uint32_t variable = 0; variable < clamp_count(tenon_variable_count(f->db), 16);
         variable++) {
        tenon_value value;
        tenon_context_set_number(f->context, variable, 1);
        if (tenon_context_get(f->context, variable, &value) == TENON_OK) {
            tenon_context_set(f->context, variable, &value);
        }
    }
}

void exercise_assemble(fixture *f, uint32_t item) {
    tenon_assembly_start(f->assembly, item, nullptr);
    for (uint32_t other = 0; other < clamp_count(tenon_item_count(f->db), 24); other++) {
        tenon_attach_anywhere(f->assembly, other, nullptr, nullptr);
    }
    tenon_roll(f->assembly, TENON_ROOT, item);
    for (uint32_t stat = item % 3; stat < clamp_count(tenon_stat_count(f->db), 64); stat += 3) {
        tenon_stat_info info = {.size = sizeof info};
        assert_ok(tenon_stat_get(f->db, stat, &info));
        tenon_own_set(f->assembly, TENON_ROOT, stat, &info.default_value);
    }
}

void exercise_database(tenon_db *db) {
    fixture *f = fixture_from_db(db);
    use_declarations(db);
    use_context(f);
    tenon_assembly_start(f->spare, tenon_item_count(db) / 2, nullptr);
    for (uint32_t item = 0; item < clamp_count(tenon_item_count(db), 24); item++) {
        uint32_t dropped = 0;
        use_item(db, item);
        exercise_assemble(f, item);
        exercise_assembly(f);
        tenon_assembly_format(f->assembly, buffer, sizeof buffer, nullptr);
        tenon_assembly_load(f->spare, buffer, nullptr, 0, &dropped, nullptr);
        tenon_detach(f->assembly, 1, nullptr, nullptr);
        use_searches(f, item);
    }
    fixture_destroy(f);
}

void exercise_damage_word(uint8_t *bytes, size_t size, size_t word, random_state *random) {
    uint32_t value = 0;
    uint8_t *at = bytes + 4 * word;
    memcpy(&value, at, 4);
    switch (draw_random_below(random, 6)) {
    case 0: value++; break;
    case 1: value--; break;
    case 2: value ^= 1u << draw_random_below(random, 32); break;
    case 3:
        value = draw_random_chance(random, 50) ? TENON_NONE : draw_random_below(random, 32);
        break;
    case 4: value += 1u << 8 * draw_random_below(random, 4); break;
    default: memcpy(&value, bytes + 4 * draw_random_below(random, (uint32_t)size / 4), 4);
    }
    memcpy(at, &value, 4);
}

bool exercise_forged_database(uint8_t *bytes, size_t size) {
    tenon_db *db = nullptr;
    if (size >= TN_CHECKSUM_START) {
        uint32_t stated_size = (uint32_t)size;
        uint64_t sum = tn_hash(bytes + TN_CHECKSUM_START, size - TN_CHECKSUM_START, 0);
        memcpy(bytes + offsetof(tn_header, size), &stated_size, sizeof stated_size);
        memcpy(bytes + offsetof(tn_header, checksum), &sum, sizeof sum);
    }
    if (tenon_db_open(bytes, size, nullptr, &db, nullptr) != TENON_OK) {
        return false;
    }
    exercise_database(db);
    return true;
}
