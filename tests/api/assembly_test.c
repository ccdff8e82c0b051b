// Building and changing assemblies, as <tenon/assembly.h> promises.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/fixture.h"

#define DEFAULT_RIFLE "rifle+barrel:plain_barrel"

static void test_creates_default_parts(void **state) {
    fixture *f = *state;
    assert_int_equal(tenon_part_count(f->assembly), 0);
    fixture_parse(f->assembly, "soldier");
    assert_ok(tenon_attach(f->assembly, TENON_ROOT, 0, fixture_item(f, "rifle"), nullptr));
    assert_assembly(f->assembly, "soldier+hand:rifle+hand.barrel:plain_barrel");
    assert_ok(tenon_assembly_start(f->assembly, fixture_item(f, "rifle"), nullptr));
    assert_assembly(f->assembly, DEFAULT_RIFLE);
}

static void test_rejects_invalid_edits_atomically(void **state) {
    static const struct {
        const char *assembly, *point, *item;
        tenon_status status;
    } cases[] = {
        {"rifle", "rail1", "silencer", TENON_NO_MOUNT},
        {"rifle", "rail1", "bayonet", TENON_NOT_ACCEPTED},
        {"pistol", "rail", "rangefinder", TENON_WRONG_HOST},
        {"rifle+coil_barrel", "rail1", "lamp", TENON_CONFLICT},
        {"rifle+lamp+barrel:", "barrel", "coil_barrel", TENON_CONFLICT},
        {"rifle+rangefinder", "rail2", "rangefinder", TENON_NOT_UNIQUE},
        {"rifle+scope", "rail1", "lamp", TENON_POINT_TAKEN},
    };
    fixture *f = *state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        fixture_parse(f->assembly, cases[i].assembly);
        assembly_text before = fixture_text(f->assembly);
        tenon_part_info root = {.size = sizeof root};
        assert_ok(tenon_part_get(f->assembly, TENON_ROOT, &root));
        uint32_t point = tenon_find_point(f->db, root.item, cases[i].point);
        uint32_t item = fixture_item(f, cases[i].item);
        tenon_error error = {};
        assert_status(tenon_can_attach(f->assembly, 0, point, item, nullptr), cases[i].status);
        assert_status(tenon_attach(f->assembly, 0, point, item, &error), cases[i].status);
        assert_status(error.status, cases[i].status);
        assert_true(strlen(error.message) > 0);
        assert_null(strchr(error.message, '\n'));
        assert_assembly(f->assembly, before.chars);
    }
}

static void test_keeps_locked_part(void **state) {
    fixture *f = *state;
    fixture_parse(f->assembly, "pistol");
    fixture_parse(f->spare, "coil_barrel");
    assert_status(tenon_detach(f->assembly, 1, f->spare, nullptr), TENON_POINT_LOCKED);
    assert_status(tenon_swap(f->assembly, 0, 0, f->spare, f->spare, nullptr), TENON_POINT_LOCKED);
    assert_int_not_equal(
        tenon_attach_anywhere(f->assembly, fixture_item(f, "coil_barrel"), nullptr, nullptr),
        TENON_OK);
    assert_int_not_equal(tenon_detach(f->assembly, TENON_ROOT, f->spare, nullptr), TENON_OK);
    assert_assembly(f->assembly, "pistol+barrel:plain_barrel");
    assert_assembly(f->spare, "coil_barrel");
}

static void test_replace_default_only_if_returned(void **state) {
    fixture *f = *state;
    uint32_t placed = 0;
    fixture_parse(f->assembly, "rifle+rail1:scope");
    assert_ok(tenon_attach_anywhere(f->assembly, fixture_item(f, "scope"), &placed, nullptr));
    assert_int_equal(placed, 3);
    uint32_t barrel = fixture_item(f, "coil_barrel");
    assert_ok(tenon_own_set_number(f->assembly, 1, tenon_find_stat(f->db, "wear"), 0.5));
    assembly_text before = fixture_text(f->assembly);
    assert_status(tenon_attach_anywhere(f->assembly, barrel, &placed, nullptr), TENON_POINT_TAKEN);
    assert_status(tenon_attach_or_swap(f->assembly, barrel, f->assembly, &placed, nullptr),
                  TENON_BAD_ARGUMENT);
    assert_assembly(f->assembly, before.chars);
    assert_ok(tenon_attach_or_swap(f->assembly, barrel, f->spare, &placed, nullptr));
    assert_int_equal(placed, 1);
    assert_assembly(f->spare, "plain_barrel+wear=0.5");
    assert_assembly(f->assembly, "rifle+barrel:coil_barrel+rail1:scope+rail2:scope");
}

static void test_detaches_subtree_with_instance_values(void **state) {
    fixture *f = *state;
    fixture_parse(f->assembly, "rifle+coil_barrel+silencer+scope+wear=0.5+barrel.engraving=mine"
                               "+barrel.muzzle.wear=0.25+rail1.damage_types=burn");
    fixture_parse(f->spare, "rag+wear=1");
    assert_ok(tenon_detach(f->assembly, 1, f->spare, nullptr));
    assert_assembly(f->assembly, "rifle+barrel:+rail1:scope+wear=0.5+rail1.damage_types=burn");
    assert_assembly(f->spare, "coil_barrel+muzzle:silencer+engraving=mine+muzzle.wear=0.25");
}

static void test_exchanges_parts_by_swap(void **state) {
    fixture *f = *state;
    fixture_parse(f->assembly, "rifle+scope+barrel.engraving=old+rail1.wear=1");
    fixture_parse(f->spare, "coil_barrel+silencer+engraving=new");
    assert_ok(tenon_swap(f->assembly, TENON_ROOT, 0, f->spare, f->spare, nullptr));
    assert_assembly(f->assembly, "rifle+barrel:coil_barrel+barrel.muzzle:silencer+rail1:scope"
                                 "+barrel.engraving=new+rail1.wear=1");
    assert_assembly(f->spare, "plain_barrel+engraving=old");

    fixture_parse(f->spare, "scope");
    assert_ok(tenon_swap(f->assembly, 0, fixture_point(f, "rifle", "rail2"), f->spare, f->spare,
                         nullptr));
    assert_int_equal(tenon_part_count(f->spare), 0);
}

static void test_ignores_conflicts_with_removed_part(void **state) {
    fixture *f = *state;
    fixture_parse(f->assembly, "rifle+rangefinder");
    fixture_parse(f->spare, "rangefinder+wear=0.5");
    assert_ok(
        tenon_swap(f->assembly, 0, fixture_point(f, "rifle", "rail1"), f->spare, nullptr, nullptr));
    assert_assembly(f->assembly, DEFAULT_RIFLE "+rail1:rangefinder+rail1.wear=0.5");
}

static void test_accepts_assembly_as_its_own_source(void **state) {
    fixture *f = *state;
    fixture_parse(f->assembly, "link+engraving=a");
    assert_ok(tenon_swap(f->assembly, TENON_ROOT, 0, f->assembly, nullptr, nullptr));
    assert_assembly(f->assembly, "link+next:link+engraving=a+next.engraving=a");
    assert_ok(tenon_assembly_copy(f->assembly, f->assembly, 1));
    assert_assembly(f->assembly, "link+engraving=a");
}

static void test_copies_independently(void **state) {
    fixture *f = *state;
    fixture_parse(f->assembly, "soldier+rifle+scope+hand.engraving=mine+hand.rail1.wear=0.5");
    assert_ok(tenon_assembly_copy(f->spare, f->assembly, 1));
    fixture_parse(f->assembly, "rag+engraving=overwritten");
    assert_assembly(f->spare, DEFAULT_RIFLE "+rail1:scope+engraving=mine+rail1.wear=0.5");
}

static void test_numbers_parts_in_tree_order(void **state) {
    static const char *const paths[] = {"", "hand", "hand.barrel", "hand.barrel.muzzle",
                                        "hand.rail2"};
    fixture *f = *state;
    fixture_parse(f->assembly, "soldier+rifle+hand.rail2:scope+silencer");
    assert_int_equal(tenon_part_count(f->assembly), 5);
    for (uint32_t part = 0; part < 5; part++) {
        char path[32];
        uint32_t found = TENON_NONE;
        assert_ok(tenon_part_path(f->assembly, part, path, sizeof path, nullptr));
        assert_string_equal(path, paths[part]);
        assert_ok(tenon_part_find(f->assembly, paths[part], &found, nullptr));
        assert_int_equal(found, part);
    }
    uint32_t part = 0;
    assert_status(tenon_part_find(f->assembly, "hand.rail1", &part, nullptr), TENON_POINT_EMPTY);
    assert_status(tenon_part_find(f->assembly, "foot", &part, nullptr), TENON_UNKNOWN_POINT);
    assert_int_equal(tenon_part_at(f->assembly, 1, fixture_point(f, "rifle", "rail2")), 4);
    assert_int_equal(tenon_part_at(f->assembly, 1, fixture_point(f, "rifle", "rail1")), TENON_NONE);
}

static void test_enforces_depth_and_size_limits(void **state) {
    fixture *f = *state;
    uint32_t link = fixture_item(f, "link");
    fixture_parse(f->assembly, "link");
    for (uint32_t part = 0; part < TENON_MAX_DEPTH; part++) {
        assert_ok(tenon_attach(f->assembly, part, 0, link, nullptr));
    }
    assert_status(tenon_attach(f->assembly, TENON_MAX_DEPTH, 0, link, nullptr), TENON_PAST_LIMIT);
    while (tenon_part_count(f->assembly) < TENON_MAX_PARTS) {
        assert_ok(tenon_attach_anywhere(f->assembly, link, nullptr, nullptr));
    }
    assert_status(tenon_attach(f->assembly, TENON_ROOT, 1, link, nullptr), TENON_PAST_LIMIT);
    assert_ok(tenon_resolve(f->outcome, f->assembly, nullptr, nullptr));
    assert_near(fixture_number(f, TENON_MAX_PARTS - 1, "health"), 100);
}

static void test_sets_reads_and_clears_instance_values(void **state) {
    fixture *f = *state;
    uint32_t types = fixture_stat(f, "damage_types");
    uint32_t members[] = {2, 0, 2};
    char text[] = "a+b 100%";
    tenon_value flags = {.type = TENON_FLAGS, .members = members, .member_count = 3};
    tenon_value engraving = {.type = TENON_TEXT, .text = text};
    fixture_parse(f->assembly, "rag");
    assert_ok(tenon_own_set(f->assembly, 0, types, &flags));
    assert_ok(tenon_own_set(f->assembly, 0, fixture_stat(f, "engraving"), &engraving));
    assert_ok(tenon_own_set_number(f->assembly, 0, fixture_stat(f, "ammo"), 1));
    memset(members, 0, sizeof members);
    text[0] = 'z';
    fixture_parse(f->spare, fixture_text(f->assembly).chars);

    tenon_value value;
    assert_ok(tenon_own_get(f->spare, 0, fixture_stat(f, "engraving"), &value));
    assert_string_equal(value.text, "a+b 100%");
    assert_ok(tenon_own_clear(f->spare, 0, fixture_stat(f, "engraving")));
    assert_ok(tenon_own_get(f->spare, 0, fixture_stat(f, "engraving"), &value));
    assert_true(isnan(value.number));
    assert_assembly(f->spare, "rag+ammo=cell+damage_types=pierce,burn");
}

static void test_sets_instance_value_from_another(void **state) {
    fixture *f = *state;
    uint32_t engraving = fixture_stat(f, "engraving");
    fixture_parse(f->assembly, "link+engraving=a_text_that_is_long_enough_to_need_more_room");
    for (uint32_t part = 0; part < TENON_MAX_DEPTH; part++) {
        tenon_value value;
        assert_ok(tenon_attach(f->assembly, part, 0, fixture_item(f, "link"), nullptr));
        assert_ok(tenon_own_get(f->assembly, part, engraving, &value));
        assert_ok(tenon_own_set(f->assembly, part + 1, engraving, &value));
    }
    assert_ok(tenon_assembly_copy(f->spare, f->assembly, TENON_MAX_DEPTH));
    assert_assembly(f->spare, "link+engraving=a_text_that_is_long_enough_to_need_more_room");
}

static void test_round_trips_instance_numbers_exactly(void **state) {
    static const double numbers[] = {0.1 + 0.2, 1e300,   5e-324,
                                     -1e21,     1.0 / 3, 123456789012345678.0};
    fixture *f = *state;
    uint32_t quality = fixture_stat(f, "quality");
    fixture_parse(f->assembly, "rag");
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        tenon_value value;
        assert_ok(tenon_own_set_number(f->assembly, 0, quality, numbers[i]));
        fixture_parse(f->spare, fixture_text(f->assembly).chars);
        assert_ok(tenon_own_get(f->spare, 0, quality, &value));
        assert_true(value.number == numbers[i]);
    }
}

static double roll_quality(fixture *f, const char *text, uint32_t from, uint64_t seed,
                           uint32_t part) {
    tenon_value value;
    fixture_parse(f->assembly, text);
    assert_ok(tenon_roll(f->assembly, from, seed));
    assert_ok(tenon_own_get(f->assembly, part, fixture_stat(f, "quality"), &value));
    return value.number;
}

static void test_parses_printf_exponents(void **state) {
    fixture *f = *state;
    fixture_parse(f->assembly, "rifle+damage=1.5e+03+value=2E+1");
    fixture_parse(f->spare, "rifle+damage=1500+value=20");
    assert_assembly(f->assembly, fixture_text(f->spare).chars);
    assert_status(tenon_assembly_parse(f->spare, "rifle+engraving=1e+3", nullptr),
                  TENON_UNKNOWN_ITEM);
}

static void test_parses_bom_and_crlf(void **state) {
    fixture *f = *state;
    fixture_parse(f->assembly, "\xEF\xBB\xBFrifle+wear=0.5\r\n");
    fixture_parse(f->spare, "rifle+wear=0.5");
    assert_assembly(f->assembly, fixture_text(f->spare).chars);
}

static void test_draws_rolls_uniformly(void **state) {
    fixture *f = *state;
    fixture_resolve(f, "coil_barrel");
    assert_near(fixture_number(f, TENON_ROOT, "quality"), 15);
    int tenths[10] = {};
    for (uint64_t seed = 0; seed < 2000; seed++) {
        double quality = roll_quality(f, "coil_barrel", 0, seed, 0);
        assert_true(quality >= 10 && quality < 20);
        tenths[(int)quality - 10]++;
    }
    for (int i = 0; i < 10; i++) {
        assert_in_range(tenths[i], 140, 260); // 200, give or take 4.5 standard deviations
    }
}

static void test_derives_roll_from_relative_path(void **state) {
    fixture *f = *state;
    double barrel = roll_quality(f, "coil_barrel+silencer", 0, 7, 0);
    double silencer = roll_quality(f, "coil_barrel+silencer", 0, 7, 1);
    assert_true(barrel != silencer);
    assert_true(roll_quality(f, "rifle+coil_barrel+silencer", 1, 7, 2) == silencer);
    assert_true(roll_quality(f, "silencer", 0, 7, 0) == barrel);
    assert_true(isnan(roll_quality(f, "coil_barrel+silencer", 1, 7, 0)));
    assert_true(roll_quality(f, "coil_barrel+quality=3", 0, 7, 0) == 3);
}

static void test_rejects_invalid_text_atomically(void **state) {
    static const struct {
        const char *text;
        tenon_status status;
    } cases[] = {
        {"", TENON_BAD_SYNTAX},
        {"rifle++scope", TENON_BAD_SYNTAX},
        {"riffle", TENON_UNKNOWN_ITEM},
        {"firearm", TENON_UNKNOWN_ITEM},
        {"rifle+rail3:scope", TENON_UNKNOWN_POINT},
        {"rifle+speed=1", TENON_UNKNOWN_STAT},
        {"rifle+wear=much", TENON_BAD_VALUE},
        {"rifle+ammo=rock", TENON_BAD_VALUE},
        {"rifle+rail1.wear=1", TENON_POINT_EMPTY},
        {"rifle+rail1:lamp+barrel:coil_barrel", TENON_CONFLICT},
        {"pistol+barrel:", TENON_POINT_LOCKED},
    };
    fixture *f = *state;
    fixture_parse(f->assembly, "rag+engraving=kept");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_status(tenon_assembly_parse(f->assembly, cases[i].text, nullptr), cases[i].status);
        assert_assembly(f->assembly, "rag+engraving=kept");
    }
}

static void test_resolves_former_names_and_spellings(void **state) {
    fixture *f = *state;
    fixture_parse(f->assembly, "Carbine+BORE:Coil-Barrel+harm=7");
    assert_assembly(f->assembly, "rifle+barrel:coil_barrel+damage=7");
}

static void test_reports_dropped_terms(void **state) {
    static const struct {
        const char *term;
        tenon_status status;
    } expected[] = {
        {"rail1:laser", TENON_UNKNOWN_ITEM},
        {"stock:scope", TENON_UNKNOWN_POINT},
        {"barrel.muzzle:lamp", TENON_NO_MOUNT},
        {"shine=2", TENON_UNKNOWN_STAT},
    };
    const char *text =
        "rifle+rail1:laser+stock:scope+barrel.muzzle:lamp+rail2:scope+shine=2+rail2.wear=0.5";
    fixture *f = *state;
    tenon_dropped_term dropped[4];
    uint32_t count = 0;
    assert_ok(tenon_assembly_load(f->assembly, text, dropped, 4, &count, nullptr));
    assert_assembly(f->assembly, DEFAULT_RIFLE "+rail2:scope+rail2.wear=0.5");
    assert_int_equal(count, 4);
    for (uint32_t i = 0; i < 4; i++) {
        assert_int_equal(dropped[i].length, strlen(expected[i].term));
        assert_memory_equal(text + dropped[i].offset, expected[i].term, dropped[i].length);
        assert_status(dropped[i].reason.status, expected[i].status);
    }
    assert_ok(tenon_assembly_load(f->assembly, text, nullptr, 0, &count, nullptr));
    assert_int_equal(count, 4);
    assert_status(tenon_assembly_load(f->assembly, "musket+scope", dropped, 4, &count, nullptr),
                  TENON_UNKNOWN_ITEM);
    assert_assembly(f->assembly, DEFAULT_RIFLE "+rail2:scope+rail2.wear=0.5");
}

static void test_keeps_one_side_of_conflict(void **state) {
    fixture *f = *state;
    uint32_t count = 0;
    const char *text = "rifle+barrel:coil_barrel+rail1:lamp+rail2:scope";
    assert_ok(tenon_assembly_load(f->assembly, text, nullptr, 0, &count, nullptr));
    assert_int_equal(count, 1);
    assert_non_null(strstr(fixture_text(f->assembly).chars, "rail2:scope"));
    fixture_parse(f->spare, fixture_text(f->assembly).chars);
}

// The dot fits the ring only while the ring is on a gun. Taken off, it must still be saveable.
static void test_round_trips_detached_subtrees(void **) {
    fixture *f = fixture_from_yaml("items:\n"
                                   "  gun: {points: {rail: {}}}\n"
                                   "  ring: {mounts: [rail], points: {top: {}}}\n"
                                   "  dot: {mounts: {top: {onto: [gun]}}}\n");
    fixture_parse(f->assembly, "gun+ring+dot");
    assert_ok(tenon_detach(f->assembly, 1, f->spare, nullptr));
    fixture_parse(f->assembly, fixture_text(f->spare).chars);
    assert_assembly(f->assembly, "ring+top:dot");
    fixture_destroy(f);
}

// The tube can go on the pistol only once its brake is off, and so that is how it is saved.
static void test_loads_save_without_incompatible_default(void **) {
    fixture *f =
        fixture_from_yaml("items:\n"
                          "  pistol: {points: {barrel: {}}}\n"
                          "  rifle: {points: {barrel: {}}}\n"
                          "  tube: {mounts: [barrel], points: {muzzle: {default: brake}}}\n"
                          "  brake: {mounts: {muzzle: {onto: [rifle]}}}\n");
    static const char SAVE[] = "pistol+barrel:tube+barrel.muzzle:";
    uint32_t dropped;
    fixture_parse(f->spare, "tube+muzzle:");
    fixture_parse(f->assembly, "pistol");
    assert_ok(tenon_swap(f->assembly, TENON_ROOT, 0, f->spare, nullptr, nullptr));
    assert_assembly(f->assembly, SAVE);
    fixture_parse(f->spare, SAVE);
    assert_assembly(f->spare, SAVE);
    assert_ok(tenon_assembly_load(f->spare, SAVE, nullptr, 0, &dropped, nullptr));
    assert_assembly(f->spare, SAVE);

    assert_status(tenon_assembly_parse(f->spare, "pistol+barrel:tube", nullptr), TENON_WRONG_HOST);
    fixture_destroy(f);
}

// These were saved before the tube had a brake, the duct a cap and the pipe a welded brake.
static void test_keeps_part_with_incompatible_new_default(void **) {
    fixture *f = fixture_from_yaml(
        "items:\n"
        "  pistol: {points: {barrel: {}}}\n"
        "  rifle: {points: {barrel: {}}}\n"
        "  tube: {mounts: [barrel], points: {muzzle: {default: brake}}}\n"
        "  duct: {mounts: [barrel], points: {end: {default: cap}}}\n"
        "  cap: {mounts: [end], points: {muzzle: {default: brake, locked: true}}}\n"
        "  pipe: {mounts: [barrel], points: {muzzle: {default: brake, locked: true}}}\n"
        "  brake: {mounts: {muzzle: {onto: [rifle]}}}\n");
    static const struct {
        const char *saved, *loaded;
        uint32_t dropped;
    } CASES[] = {{"pistol+barrel:tube", "pistol+barrel:tube+barrel.muzzle:", 1},
                 {"pistol+barrel:duct", "pistol+barrel:duct+barrel.end:", 1},
                 {"pistol+barrel:pipe", "pistol", 1},
                 {"rifle+barrel:pipe", "rifle+barrel:pipe+barrel.muzzle:brake", 0}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        uint32_t dropped;
        assert_ok(tenon_assembly_load(f->assembly, CASES[i].saved, nullptr, 0, &dropped, nullptr));
        assert_assembly(f->assembly, CASES[i].loaded);
        assert_int_equal(dropped, CASES[i].dropped);
    }
    fixture_destroy(f);
}

// The new default stock comes with a pad, and each conflicts with one of the saved parts.
static void test_loads_save_with_two_conflicting_defaults(void **) {
    fixture *f = fixture_from_yaml("items:\n"
                                   "  gun: {points: {back: {default: stock}, loop: {}, side: {}}}\n"
                                   "  stock: {mounts: [back], points: {butt: {default: pad}}}\n"
                                   "  pad: {mounts: [butt], conflicts: [sling]}\n"
                                   "  sling: {mounts: [loop]}\n"
                                   "  holster: {mounts: [side], conflicts: [stock]}\n");
    uint32_t dropped;
    assert_ok(tenon_assembly_load(f->assembly, "gun+loop:sling+side:holster", nullptr, 0, &dropped,
                                  nullptr));
    assert_assembly(f->assembly, "gun+back:+loop:sling+side:holster");
    assert_int_equal(dropped, 2); // the pad, and then the stock
    fixture_destroy(f);
}

static void test_limit_text_length(void **) {
    fixture *f = fixture_from_yaml("stats: {note: {type: text}}\n"
                                   "items: {box: {mounts: [lid], points: {lid: {}}}}\n");
    static const char PREFIX[] = "box+note=";
    const size_t limit = TENON_MAX_TEXT_LENGTH;
    char *text = calloc(limit + 2, 1);
    memset(text, 'a', limit + 1);
    memcpy(text, PREFIX, sizeof PREFIX - 1);
    tenon_error error;
    uint32_t count;
    assert_status(tenon_assembly_parse(f->assembly, text, &error), TENON_PAST_LIMIT);
    assert_non_null(strstr(error.message, "16 MiB"));
    assert_status(tenon_assembly_load(f->assembly, text, nullptr, 0, &count, nullptr),
                  TENON_PAST_LIMIT);

    // A value that is one byte too long to save is rejected when it is set.
    tenon_value note = {.type = TENON_TEXT, .text = text + sizeof PREFIX - 1};
    uint32_t stat = tenon_find_stat(f->db, "note");
    fixture_parse(f->assembly, "box");
    assert_status(tenon_own_set(f->assembly, TENON_ROOT, stat, &note), TENON_PAST_LIMIT);
    assert_assembly(f->assembly, "box");
    text[limit] = '\0';
    assert_ok(tenon_own_set(f->assembly, TENON_ROOT, stat, &note));
    assert_ok(tenon_assembly_format(f->assembly, text, limit + 1, nullptr));
    assert_ok(tenon_assembly_parse(f->assembly, text, nullptr));
    fixture_parse(f->spare, "box");
    assert_status(tenon_swap(f->spare, TENON_ROOT, 0, f->assembly, nullptr, nullptr),
                  TENON_PAST_LIMIT);

    // The canonical text spells this character in three bytes.
    text[limit - 1] = '!';
    assert_status(tenon_assembly_parse(f->spare, text, nullptr), TENON_PAST_LIMIT);
    assert_assembly(f->spare, "box");
    free(text);
    fixture_destroy(f);
}

// The save has the most parts, and each of its 255 cells has since gained a default cap.
static void test_evict_defaults_past_part_limit(void **) {
    fixture *f = fixture_from_yaml("items:\n"
                                   "  rack: {points: {bay: {count: 255}}}\n"
                                   "  cell: {mounts: [bay], points: {top: {default: cap}}}\n"
                                   "  cap: {mounts: [top]}\n");
    char save[4096] = "rack";
    for (int bay = 1; bay < TENON_MAX_PARTS; bay++) {
        (void)snprintf(save + strlen(save), sizeof save - strlen(save), "+bay%d:cell", bay);
    }
    tenon_dropped_term first;
    uint32_t count;
    assert_ok(tenon_assembly_load(f->assembly, save, &first, 1, &count, nullptr));
    assert_int_equal(count, 255);
    assert_status(first.reason.status, TENON_DEFAULT_REMOVED);
    assert_int_equal(first.length, 0);
    for (uint32_t point = 0; point < 255; point++) {
        assert_int_equal(tenon_part_at(f->assembly, TENON_ROOT, point), point + 1);
    }
    fixture_destroy(f);
}

// Each frame comes with 200 pins, which the canonical text removes only after the deepest frame.
static void test_load_save_with_many_removed_defaults(void **) {
    fixture *f =
        fixture_from_yaml("items:\n"
                          "  frame: {mounts: [n], points: {n: {}, p: {count: 200, default: pin}}}\n"
                          "  pin: {mounts: [p]}\n");
    fixture_parse(f->assembly, "frame");
    for (uint32_t frame = 0; frame < TENON_MAX_DEPTH; frame++) {
        if (frame > 0) {
            assert_ok(tenon_attach(f->assembly, frame - 1, 0, fixture_item(f, "frame"), nullptr));
        }
        while (tenon_part_count(f->assembly) > frame + 1) {
            assert_ok(tenon_detach(f->assembly, frame + 1, nullptr, nullptr));
        }
    }
    static char save[1 << 17];
    assert_ok(tenon_assembly_format(f->assembly, save, sizeof save, nullptr));
    assert_ok(tenon_assembly_parse(f->spare, save, nullptr));
    assert_int_equal(tenon_part_count(f->spare), TENON_MAX_DEPTH);
    fixture_destroy(f);
}

int main() {
    const struct CMUnitTest tests[] = {
        fixture_test(test_creates_default_parts),
        fixture_test(test_rejects_invalid_edits_atomically),
        fixture_test(test_keeps_locked_part),
        cmocka_unit_test(test_load_save_with_many_removed_defaults),
        cmocka_unit_test(test_limit_text_length),
        cmocka_unit_test(test_evict_defaults_past_part_limit),
        fixture_test(test_replace_default_only_if_returned),
        fixture_test(test_detaches_subtree_with_instance_values),
        fixture_test(test_exchanges_parts_by_swap),
        fixture_test(test_ignores_conflicts_with_removed_part),
        fixture_test(test_accepts_assembly_as_its_own_source),
        fixture_test(test_copies_independently),
        fixture_test(test_numbers_parts_in_tree_order),
        fixture_test(test_enforces_depth_and_size_limits),
        fixture_test(test_sets_reads_and_clears_instance_values),
        fixture_test(test_sets_instance_value_from_another),
        fixture_test(test_round_trips_instance_numbers_exactly),
        fixture_test(test_parses_printf_exponents),
        fixture_test(test_parses_bom_and_crlf),
        fixture_test(test_draws_rolls_uniformly),
        fixture_test(test_derives_roll_from_relative_path),
        cmocka_unit_test(test_loads_save_without_incompatible_default),
        cmocka_unit_test(test_keeps_part_with_incompatible_new_default),
        cmocka_unit_test(test_loads_save_with_two_conflicting_defaults),
        fixture_test(test_rejects_invalid_text_atomically),
        fixture_test(test_resolves_former_names_and_spellings),
        fixture_test(test_reports_dropped_terms),
        fixture_test(test_keeps_one_side_of_conflict),
        cmocka_unit_test(test_round_trips_detached_subtrees),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
