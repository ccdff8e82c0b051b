#include "random_fixture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "expressions.h"
#include "generate.h"
#include "print.h"

enum {
    CHANGES = 60,
    MAX_PARTS = 16 // of the two trees together, which keeps them within Tenon's depth
};

static const naive_tree no_tree;

random_fixture *create_random_fixture(uint64_t seed) {
    random_fixture *t = test_calloc(1, sizeof *t);
    t->seed = t->random.state = seed;
    naive_pack_generate(&t->pack, &t->random);
    t->yaml = naive_pack_yaml(&t->pack);
    assert_non_null(t->yaml);
    t->f = fixture_from_yaml(t->yaml);
    char name[16];
    for (int stat = 0; stat < STATS; stat++) {
        snprintf(name, sizeof name, "s%d", stat);
        t->stat_ids[stat] = fixture_stat(t->f, name);
    }
    for (int item = 0; item < ITEMS; item++) {
        snprintf(name, sizeof name, "i%d", item);
        t->item_ids[item] = fixture_item(t->f, name);
    }
    return t;
}

void destroy_random_fixture(random_fixture *t) {
    fixture_destroy(t->f);
    free(t->yaml);
    test_free(t);
}

void fail_random_fixture(const random_fixture *t, const char *format, ...) {
    fprintf(stderr, "%s\nseed %llu: '%s' --against '%s' --with level=%g --with alert=%d\n", t->yaml,
            (unsigned long long)t->seed, fixture_text(t->f->assembly).chars,
            fixture_text(t->f->spare).chars, t->level, t->alert);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    fail();
}

naive_value read_fixture_value(const tenon_value *value) {
    if (isnan(value->number) || value->type <= TENON_CHOICE) {
        return (naive_value){.number = isnan(value->number) ? NAN : value->number};
    }
    naive_value converted = {};
    if (value->type == TENON_FLAGS) {
        for (uint32_t i = 0; i < value->member_count; i++) {
            assert_int_equal(value->members[i] % FLAG_SPACING, 0);
            converted.number += 1u << value->members[i] / FLAG_SPACING;
        }
    } else if (value->type == TENON_COLOR) {
        for (int channel = 0; channel < 4; channel++) {
            converted.channels[channel] = value->color >> (24 - 8 * channel) & 0xFF;
        }
    } else {
        int text = 0;
        while (text < TEXTS && strcmp(value->text, naive_texts[text]) != 0) {
            text++;
        }
        converted.number = text;
    }
    return converted;
}

static int draw_below(random_fixture *t, int limit) {
    return (int)draw_random_below(&t->random, (uint32_t)limit);
}

static const naive_item *get_item(const random_fixture *t, int part) {
    return &t->pack.items[t->tree.parts[part].item];
}

static void expect_same_parts(const random_fixture *t, const tenon_assembly *assembly,
                              const naive_tree *tree) {
    if (tenon_part_count(assembly) != (uint32_t)tree->count) {
        fail_random_fixture(t, "expected %d parts in '%s'", tree->count,
                            fixture_text(assembly).chars);
    }
    for (int part = 0; part < tree->count; part++) {
        tenon_part_info info = {.size = sizeof info};
        assert_ok(tenon_part_get(assembly, (uint32_t)part, &info));
        assert_int_equal(info.item, t->item_ids[tree->parts[part].item]);
        assert_int_equal(info.parent, (uint32_t)tree->parts[part].parent);
        assert_int_equal(info.point, (uint32_t)tree->parts[part].point);
        assert_int_equal(info.host, naive_host(&t->pack, tree, part));
        assert_int_equal(info.depth, naive_depth(tree, part));
        assert_int_equal(info.end, part + copy_naive_subtree(tree, part).count);
    }
}

// If several rejection reasons apply, `status` may be any one of them.
static bool expect_verdict(random_fixture *t, const char *call, int part, int point,
                           tenon_status status, unsigned reasons) {
    bool incompatible = status >= TENON_NO_MOUNT && status <= TENON_POINT_LOCKED;
    if (reasons == 0 ? status != TENON_OK : !incompatible || !(reasons & REASON(status))) {
        fail_random_fixture(
            t, "%s at point %d of part %d gave %s, but the expected rejection reasons are %#x",
            call, point, part, tenon_status_name(status), reasons);
    }
    t->rejection_reasons |= incompatible ? REASON(status) : 0;
    return status == TENON_OK;
}

static bool attach(random_fixture *t, int part, int point) {
    int item = draw_below(t, ITEMS);
    naive_tree incoming = make_naive_tree(&t->pack, item);
    naive_tree after = naive_graft(&t->tree, part, point, &incoming);
    if (after.count + t->spare.count > MAX_PARTS) {
        return false;
    }
    unsigned reasons = find_naive_violations(&t->pack, &after);
    if (naive_part_at(&t->tree, part, point) != NOTHING) {
        reasons = REASON(TENON_POINT_TAKEN);
    }
    tenon_assembly *assembly = t->f->assembly;
    uint32_t id = t->item_ids[item];
    tenon_status forecast =
        tenon_can_attach(assembly, (uint32_t)part, (uint32_t)point, id, nullptr);
    tenon_status status = tenon_attach(assembly, (uint32_t)part, (uint32_t)point, id, nullptr);
    assert_status(forecast, status);
    if (!expect_verdict(t, tenon_item_name(t->f->db, id), part, point, status, reasons)) {
        return false;
    }
    t->tree = after;
    return true;
}

// Exchanges the spare with what is in a point. With no spare, that is a detach.
static bool exchange(random_fixture *t, int part, int point) {
    fixture *f = t->f;
    int leaving = naive_part_at(&t->tree, part, point);
    if (leaving == NOTHING && t->spare.count == 0) {
        return false;
    }
    naive_tree after = naive_graft(&t->tree, part, point, &t->spare);
    unsigned reasons = find_naive_violations(&t->pack, &after);
    reasons |= get_item(t, part)->points[point].locked ? REASON(TENON_POINT_LOCKED) : 0;
    tenon_status status =
        t->spare.count == 0
            ? tenon_detach(f->assembly, (uint32_t)leaving, f->spare, nullptr)
            : tenon_swap(f->assembly, (uint32_t)part, (uint32_t)point, f->spare, f->spare, nullptr);
    if (!expect_verdict(t, "an exchange", part, point, status, reasons)) {
        return false;
    }
    t->spare = copy_naive_subtree(&t->tree, leaving);
    t->tree = after;
    return true;
}

static void set_own_value(random_fixture *t, int part) {
    int stat = draw_below(t, draw_below(t, 2) ? STATE_STATS : STATS);
    tenon_type type = t->pack.stats[stat].type;
    naive_value own = random_value(&t->random, type);
    uint32_t members[FLAGS];
    tenon_value value = {.type = type, .members = members};
    if (type == TENON_FLAGS || type == TENON_TEXT) {
        own.number = draw_below(t, 4) ? own.number : 0; // empty ones too
        value.text = type == TENON_TEXT ? naive_texts[(int)own.number] : nullptr;
    } else {
        value.number = own.number;
    }
    for (int flag = FLAGS - 1; type == TENON_FLAGS && flag >= 0; flag--) {
        if ((unsigned)own.number >> flag & 1) {
            members[value.member_count++] = (uint32_t)(flag * FLAG_SPACING);
        }
    }
    for (int channel = 0; channel < 4; channel++) {
        value.color = value.color << 8 | (uint32_t)own.channels[channel];
    }
    assert_ok(tenon_own_set(t->f->assembly, (uint32_t)part, t->stat_ids[stat], &value));
    t->tree.parts[part].owns[stat] = true;
    t->tree.parts[part].own[stat] = own;
}

static void start(random_fixture *t, tenon_assembly *assembly, naive_tree *tree) {
    int item = draw_below(t, ITEMS);
    *tree = make_naive_tree(&t->pack, item);
    assert_ok(tenon_assembly_start(assembly, t->item_ids[item], nullptr));
}

static void change_random_point(random_fixture *t, int part) {
    assembly_text before = fixture_text(t->f->assembly);
    assembly_text spare_before = fixture_text(t->f->spare);
    int point = draw_below(t, get_item(t, part)->point_count);
    if (!(draw_below(t, 4) ? attach : exchange)(t, part, point)) {
        assert_assembly(t->f->assembly, before.chars);
        assert_assembly(t->f->spare, spare_before.chars);
    }
    expect_same_parts(t, t->f->assembly, &t->tree);
    expect_same_parts(t, t->f->spare, &t->spare);
}

void build_random_assembly(random_fixture *t) {
    fixture *f = t->f;
    start(t, f->assembly, &t->tree);
    start(t, f->spare, &t->spare);
    for (int change = 0; change < CHANGES; change++) {
        int part = draw_below(t, t->tree.count);
        if (draw_below(t, 10) == 0) {
            set_own_value(t, part);
        } else if (get_item(t, part)->point_count > 0) {
            change_random_point(t, part);
        }
    }
    t->level = random_value(&t->random, TENON_NUMBER).number;
    t->alert = draw_below(t, 2);
    assert_ok(tenon_context_set_number(f->context, tenon_find_variable(f->db, "level"), t->level));
    assert_ok(tenon_context_set_number(f->context, tenon_find_variable(f->db, "alert"), t->alert));
}

// Through a second spare, since the first may be the other side of a resolve.
static void exchange_neighbors(random_fixture *t, int parent, int point) {
    int first = naive_part_at(&t->tree, parent, point);
    naive_tree a = copy_naive_subtree(&t->tree, first);
    naive_tree b = copy_naive_subtree(&t->tree, naive_part_at(&t->tree, parent, point + 1));
    t->tree = naive_graft(&t->tree, parent, point + 1, &no_tree);
    t->tree = naive_graft(&t->tree, parent, point, &b);
    t->tree = naive_graft(&t->tree, parent, point + 1, &a);

    tenon_assembly *assembly = t->f->assembly;
    tenon_assembly *held = nullptr;
    assert_ok(tenon_assembly_create(t->f->db, nullptr, &held));
    assert_ok(tenon_detach(assembly, (uint32_t)first, held, nullptr));
    assert_ok(tenon_swap(assembly, (uint32_t)parent, (uint32_t)point + 1, held, held, nullptr));
    if (b.count > 0) {
        assert_ok(tenon_swap(assembly, (uint32_t)parent, (uint32_t)point, held, nullptr, nullptr));
    }
    tenon_assembly_destroy(held);
    expect_same_parts(t, assembly, &t->tree);
}

int permute_random_assembly(random_fixture *t) {
    for (int part = 1; part < t->tree.count; part++) {
        int parent = t->tree.parts[part].parent;
        int point = t->tree.parts[part].point;
        const naive_point *at = &get_item(t, parent)->points[point];
        if (at->index + 1 < at->count) {
            exchange_neighbors(t, parent, point);
            return parent;
        }
    }
    return NOTHING;
}
