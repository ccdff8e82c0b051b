// The shape API: random objects against a naive second method, its limits, its memory, and forged
// databases. tests/cases/merging has the rules one by one.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/shape.h>

#include "runtime/base/hash.h"
#include "runtime/database/layout.h"
#include "tests/support/fixture.h"
#include "tests/support/random.h"

static const char PACK[] =
    "stats: {wear: {state: true}, worn_out: {type: bool, formula: wear >= 1}}\n"
    "items:\n"
    "  frame:\n"
    "    points:\n"
    "      arm: {at: [1, 0.25, 0], rotate: [10, 20, 30]}\n"
    "      core: {}\n"
    "      hand: {equip: true, kind: arm}\n"
    "    shape:\n"
    "      body: {box: [2, 1, 1]}\n"
    "      cap: {sphere: 0.4, at: [1, 0, 0], point: arm}\n"
    "      fin: {cylinder: [0.1, 2], rotate: [35, 0, 0], if: not worn_out}\n"
    "  arm:\n"
    "    mounts: {arm: {at: [0, -0.5, 0], rotate: [0, 45, 0], replaces: true}}\n"
    "    points: {arm: {at: [0, 0.5, 0], rotate: [50, 0, 0]}}\n"
    "    shape: {bone: {capsule: [0.2, 1]}}\n"
    "  chip: {mounts: [core], shape: {body: {box: [0.1, 0.1, 0.1]}}}\n";

#define BUSY "frame+arm+arm+chip+hand:arm"

static tenon_shape *create_shape(const fixture *f, const tenon_allocator *allocator) {
    tenon_shape *shape;
    assert_ok(tenon_shape_create(f->db, allocator, &shape));
    return shape;
}

static tenon_status merge_assembly(fixture *f, tenon_shape *shape, const char *text,
                                   tenon_error *error) {
    fixture_resolve(f, text);
    return tenon_shape_merge(shape, f->outcome, TENON_ROOT, error);
}

static tenon_shape_info get_info(const tenon_shape *shape) {
    tenon_shape_info info = {.size = sizeof info};
    assert_ok(tenon_shape_get(shape, &info));
    return info;
}

typedef struct solid {
    tenon_piece_info info;
    tenon_hull hull;
    double vertices[TENON_MAX_HULL_VERTICES][3];
    double planes[TENON_MAX_HULL_FACES][4];
} solid;

static void read_solid(const tenon_shape *shape, uint32_t piece, solid *read) {
    read->info.size = sizeof read->info;
    read->hull.size = sizeof read->hull;
    assert_ok(tenon_shape_piece(shape, piece, &read->info));
    assert_ok(tenon_shape_piece_hull(shape, piece, &read->hull));
    assert_ok(
        tenon_shape_vertices(shape, piece, (double *)read->vertices, read->hull.vertex_count));
    assert_ok(tenon_shape_planes(shape, piece, (double *)read->planes, read->hull.face_count));
}

static double compute_height(const solid *piece, const double *p) {
    double height = -HUGE_VAL;
    for (uint32_t face = 0; face < piece->hull.face_count; face++) {
        const double *plane = piece->planes[face];
        height = fmax(height, plane[0] * p[0] + plane[1] * p[1] + plane[2] * p[2] - plane[3]);
    }
    return height;
}

// ---- Random chains of boxes, followed point by point with libm's trigonometry ----

enum {
    LINKS = 6
};

typedef struct frame {
    double at[3], degrees[3];
} frame;

typedef struct chain_link {
    frame mount, point, box;
    double size[3], mass;
} chain_link;

static void rotate_about_axis(double *p, int axis, double degrees) {
    double *u = &p[(axis + 1) % 3], *v = &p[(axis + 2) % 3];
    double c = cos(degrees * M_PI / 180), s = sin(degrees * M_PI / 180);
    double turned = c * *u - s * *v;
    *v = s * *u + c * *v;
    *u = turned;
}

static void transform_out_of_frame(const frame *from, double *p) {
    for (int axis = 0; axis < 3; axis++) {
        rotate_about_axis(p, axis, from->degrees[axis]);
    }
    for (int axis = 0; axis < 3; axis++) {
        p[axis] += from->at[axis];
    }
}

static void transform_into_frame(const frame *into, double *p) {
    for (int axis = 0; axis < 3; axis++) {
        p[axis] -= into->at[axis];
    }
    for (int axis = 2; axis >= 0; axis--) {
        rotate_about_axis(p, axis, -into->degrees[axis]);
    }
}

// A corner of a link's box, drawn in by `share`, in the host's space.
static void find_corner(const chain_link *links, int link, int corner, double share, double *p) {
    for (int axis = 0; axis < 3; axis++) {
        p[axis] = links[link].size[axis] * (corner >> axis & 1 ? 0.5 : -0.5) * share;
    }
    transform_out_of_frame(&links[link].box, p);
    for (; link > 0; link--) {
        transform_into_frame(&links[link].mount, p);
        transform_out_of_frame(&links[link - 1].point, p);
    }
}

static frame write_pose(FILE *yaml, random_state *random) {
    frame made;
    bool is_turned = draw_random_chance(random, 70);
    for (int axis = 0; axis < 3; axis++) {
        made.at[axis] = draw_random_hundredths(random, -100, 100);
        made.degrees[axis] = is_turned ? draw_random_hundredths(random, -18000, 18000) : 0;
    }
    fprintf(yaml, "at: [%g, %g, %g], rotate: [%g, %g, %g]}}\n", made.at[0], made.at[1], made.at[2],
            made.degrees[0], made.degrees[1], made.degrees[2]);
    return made;
}

static fixture *compile_chain(random_state *random, chain_link *links) {
    static char text[1 << 14];
    FILE *yaml = fmemopen(text, sizeof text, "w");
    fputs("items:\n", yaml);
    for (int i = 0; i < LINKS; i++) {
        chain_link *link = &links[i];
        link->mass = draw_random_hundredths(random, 10, 900);
        for (int axis = 0; axis < 3; axis++) {
            link->size[axis] = draw_random_hundredths(random, 5, 300);
        }
        fprintf(yaml, "  link%d:\n    mass: %g\n    mounts: {next: {", i, link->mass);
        link->mount = write_pose(yaml, random);
        fputs("    points: {next: {", yaml);
        link->point = write_pose(yaml, random);
        fprintf(yaml, "    shape: {body: {box: [%g, %g, %g], ", link->size[0], link->size[1],
                link->size[2]);
        link->box = write_pose(yaml, random);
    }
    fclose(yaml);
    return fixture_from_yaml(text);
}

// Eight equal masses at 1/sqrt(3) of the way to a box's corners have its inertia exactly.
static void check_mass(const chain_link *links, tenon_shape_info info) {
    double mass = 0, lever[3] = {}, inertia[9] = {};
    for (int i = 0; i < 8 * LINKS; i++) {
        double p[3], share = links[i / 8].mass / 8;
        find_corner(links, i / 8, i % 8, 1 / sqrt(3), p);
        mass += share;
        for (int axis = 0; axis < 3; axis++) {
            p[axis] -= info.center[axis];
            lever[axis] += share * p[axis];
        }
        double square = p[0] * p[0] + p[1] * p[1] + p[2] * p[2];
        for (int k = 0; k < 9; k++) {
            inertia[k] += share * ((k % 4 == 0 ? square : 0) - p[k / 3] * p[k % 3]);
        }
    }
    assert_near(info.mass, mass);
    for (int k = 0; k < 9; k++) {
        assert_true(fabs(lever[k % 3]) < 1e-9 && fabs(inertia[k] - info.inertia[k]) < 1e-8);
    }
}

static void apply_pose(const tenon_pose *pose, const double *p, double *moved) {
    const double *q = pose->rotation;
    double along = q[0] * p[0] + q[1] * p[1] + q[2] * p[2];
    for (int i = 0; i < 3; i++) {
        double across = q[(i + 1) % 3] * p[(i + 2) % 3] - q[(i + 2) % 3] * p[(i + 1) % 3];
        moved[i] =
            pose->position[i] + (2 * q[3] * q[3] - 1) * p[i] + 2 * along * q[i] + 2 * q[3] * across;
    }
}

static double compute_distance(const double *a, const double *b) {
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

// The shared hull at its pose, the vertices and the planes must all be the link's box.
static void check_piece(const fixture *f, const chain_link *links, const solid *piece) {
    tenon_hull shared = {.size = sizeof shared};
    assert_ok(tenon_hull_get(f->db, piece->info.hull, &shared));
    assert_int_equal(shared.vertex_count, 8);
    for (int corner = 0; corner < 8; corner++) {
        double p[3], nearest = HUGE_VAL;
        apply_pose(&piece->info.pose, shared.vertices + 3 * corner, p);
        assert_true(compute_distance(p, piece->vertices[corner]) < 1e-10);
        find_corner(links, (int)piece->info.part, corner, 1, p);
        for (int i = 0; i < 8; i++) {
            nearest = fmin(nearest, compute_distance(p, piece->vertices[i]));
        }
        assert_true(nearest < 1e-10 && fabs(compute_height(piece, p)) < 1e-10);
    }
}

static void check_joints(const tenon_shape *shape, const chain_link *links) {
    for (uint32_t part = 1; part < LINKS; part++) {
        tenon_placement child = {.size = sizeof child};
        tenon_pose point;
        double mount[3];
        assert_ok(tenon_shape_part(shape, part, &child));
        assert_ok(tenon_shape_point(shape, part - 1, 0, &point));
        apply_pose(&child.pose, links[part].mount.at, mount);
        assert_true(compute_distance(mount, point.position) < 1e-10);
    }
}

static void check_enclosed(const tenon_shape *shape, const chain_link *links) {
    static solid piece;
    bool is_enclosed[8 * LINKS] = {false};
    for (uint32_t index = 0; index < get_info(shape).piece_count; index++) {
        read_solid(shape, index, &piece);
        assert_true(piece.hull.vertex_count <= 32);
        for (int i = 0; i < 8 * LINKS; i++) {
            double p[3];
            find_corner(links, i / 8, i % 8, 1, p);
            is_enclosed[i] |= compute_height(&piece, p) < 1e-3;
        }
    }
    assert_null(memchr(is_enclosed, false, sizeof is_enclosed));
}

static void test_matches_naive_method_on_random_chains(void **) {
    static solid piece;
    random_state random = {3};
    for (int round = 0; round < 150; round++) {
        chain_link links[LINKS];
        fixture *f = compile_chain(&random, links);
        tenon_shape *shape = create_shape(f, nullptr);
        assert_ok(merge_assembly(f, shape, "link0+link1+link2+link3+link4+link5", nullptr));
        tenon_shape_info info = get_info(shape);
        assert_int_equal(info.piece_count + info.dropped_count, LINKS);
        check_mass(links, info);
        check_joints(shape, links);
        for (uint32_t i = 0; i < LINKS; i++) {
            read_solid(shape, i, &piece);
            check_piece(f, links, &piece);
        }
        for (uint32_t budget = 1; budget <= info.piece_count; budget++) {
            assert_ok(tenon_shape_limit(shape, budget, nullptr));
            assert_int_equal(get_info(shape).piece_count, budget);
            check_enclosed(shape, links);
        }
        tenon_shape_destroy(shape);
        fixture_destroy(f);
    }
}

// ---- The contract ----

static int set_up(void **state) {
    *state = fixture_from_yaml(PACK);
    return 0;
}

// These pin the bits, not the geometry: every compiler and processor must arrive at them.
static void test_computes_portable_fingerprint(void **state) {
    tenon_shape *shape = create_shape(*state, nullptr);
    assert_ok(merge_assembly(*state, shape, BUSY, nullptr));
    assert_int_equal(tenon_shape_fingerprint(shape), 0xC88D6508D175127A);
    assert_ok(tenon_shape_limit(shape, 2, nullptr));
    assert_int_equal(tenon_shape_fingerprint(shape), 0x1E71F46DE449B19E);
    assert_ok(tenon_shape_limit(shape, 0, nullptr));
    assert_int_equal(tenon_shape_fingerprint(shape), 0xC88D6508D175127A);
    tenon_shape_destroy(shape);
}

static void test_merges_without_allocation_when_warm(void **state) {
    tracked_memory memory;
    tracked_memory_start(&memory, 0);
    tenon_shape *shape = create_shape(*state, &memory.allocator);
    assert_ok(merge_assembly(*state, shape, BUSY, nullptr));
    assert_ok(tenon_shape_limit(shape, 2, nullptr));
    size_t requests = memory.requests;
    for (int i = 0; i < 4; i++) {
        assert_ok(merge_assembly(*state, shape, i == 2 ? "frame+wear=1" : BUSY, nullptr));
        assert_ok(tenon_shape_limit(shape, 2, nullptr));
    }
    assert_int_equal(memory.requests, requests);
    tenon_shape_destroy(shape);
    assert_int_equal(memory.live_blocks, 0);
}

static tenon_status take_step(tenon_shape *shape, tenon_outcome *outcome, int step) {
    return step % 2 ? tenon_shape_limit(shape, step == 1 ? 1 : 3, nullptr)
                    : tenon_shape_merge(shape, outcome, TENON_ROOT, nullptr);
}

// A step that runs out must leave the shape as it was, and work when it is tried again.
static uint64_t grow_despite_failure(fixture *f, tracked_memory *memory) {
    tenon_shape *shape;
    tenon_outcome *outcome;
    if (tenon_shape_create(f->db, &memory->allocator, &shape) != TENON_OK) {
        shape = create_shape(f, &memory->allocator);
    }
    if (tenon_outcome_create(f->db, &memory->allocator, &outcome) != TENON_OK) {
        assert_ok(tenon_outcome_create(f->db, &memory->allocator, &outcome));
    }
    for (int step = 0; step < 4; step++) {
        fixture_parse(f->assembly, step < 2 ? "frame" : BUSY);
        if (tenon_resolve(outcome, f->assembly, nullptr, nullptr) != TENON_OK) {
            assert_ok(tenon_resolve(outcome, f->assembly, nullptr, nullptr));
        }
        uint64_t before = tenon_shape_fingerprint(shape);
        tenon_status status = take_step(shape, outcome, step);
        if (status != TENON_OK) {
            assert_status(status, TENON_OUT_OF_MEMORY);
            assert_int_equal(tenon_shape_fingerprint(shape), before);
            assert_ok(take_step(shape, outcome, step));
        }
    }
    uint64_t fingerprint = tenon_shape_fingerprint(shape);
    tenon_shape_destroy(shape);
    tenon_outcome_destroy(outcome);
    assert_int_equal(memory->live_blocks, 0);
    return fingerprint;
}

static void test_survives_each_allocation_failure(void **state) {
    tracked_memory memory;
    tracked_memory_start(&memory, 0);
    uint64_t expected = grow_despite_failure(*state, &memory);
    size_t requests = memory.requests;
    assert_true(requests > 20);
    for (size_t failing_request = 1; failing_request <= requests; failing_request++) {
        tracked_memory_start(&memory, failing_request);
        assert_int_equal(grow_despite_failure(*state, &memory), expected);
    }
}

static void test_rejects_misuse(void **state) {
    fixture *f = *state;
    tenon_shape *shape = create_shape(f, nullptr);
    tenon_placement placement = {.size = sizeof placement};
    tenon_piece_info piece = {.size = sizeof piece};
    tenon_hull hull = {.size = sizeof hull};
    tenon_hit hit = {.size = sizeof hit};
    tenon_pose pose;
    uint32_t part, point;
    double numbers[32] = {0, 0, 0, NAN};
    assert_int_equal(get_info(shape).host, TENON_NONE);
    assert_status(tenon_shape_part(shape, TENON_NONE, &placement), TENON_BAD_ID);
    assert_status(tenon_shape_merge(shape, f->outcome, TENON_ROOT, nullptr), TENON_EMPTY);

    assert_ok(merge_assembly(f, shape, "frame+hand:arm", nullptr));
    assert_status(tenon_shape_merge(shape, f->outcome, 2, nullptr), TENON_BAD_ID);
    assert_status(tenon_shape_part(shape, 1, &placement), TENON_BAD_ID);
    assert_status(tenon_shape_point(shape, TENON_ROOT, 3, &pose), TENON_BAD_ID);
    assert_status(tenon_shape_hidden(shape, 1, &part, &point), TENON_BAD_ID);
    assert_status(tenon_shape_piece(shape, 3, &piece), TENON_BAD_ID);
    assert_status(tenon_hull_get(f->db, tenon_hull_count(f->db), &hull), TENON_BAD_ID);
    assert_status(tenon_shape_vertices(shape, 0, numbers, 7), TENON_BUFFER_TOO_SMALL);
    assert_status(tenon_shape_planes(shape, 0, numbers, 5), TENON_BUFFER_TOO_SMALL);
    assert_status(tenon_shape_ray(shape, numbers, numbers + 3, &hit), TENON_BAD_VALUE);
    assert_status(tenon_shape_closest(shape, numbers + 3, &hit), TENON_BAD_VALUE);
    assert_status(tenon_shape_closest(shape, (double[]){1e200, 0, 0}, &hit), TENON_BAD_VALUE);
    assert_status(tenon_shape_contains(shape, numbers + 3, &part), TENON_BAD_VALUE);
    assert_status(tenon_shape_ray(shape, numbers, numbers, &(tenon_hit){}), TENON_BAD_ARGUMENT);

    fixture *other = fixture_from_yaml(PACK);
    assert_status(merge_assembly(other, shape, "frame", nullptr), TENON_BAD_ARGUMENT);
    fixture_destroy(other);
    tenon_shape_destroy(shape);
}

// 32 combs of 32 teeth are just within the limit.
static void test_limits_only_present_pieces(void **) {
    static char text[1 << 13];
    FILE *yaml = fmemopen(text, sizeof text, "w");
    fputs("stats: {extra: {}}\nitems:\n  rack:\n"
          "    shape: {one_more: {box: [1, 1, 1], at: [-9, 0, 0], if: extra > 0}}\n"
          "    points: {slot: {count: 32, step: [0, 2, 0]}}\n"
          "  comb:\n    mounts: [slot]\n    shape:\n",
          yaml);
    char assembly[256] = "rack";
    for (int i = 0; i < 32; i++) {
        fprintf(yaml, "      tooth%d: {box: [1, 1, 1], at: [%d, 0, 0]}\n", i, 2 * i);
        memcpy(assembly + 4 + 5 * i, "+comb", 6);
    }
    fclose(yaml);
    fixture *f = fixture_from_yaml(text);
    tenon_shape *shape = create_shape(f, nullptr);
    tenon_error error;
    assert_ok(merge_assembly(f, shape, assembly, nullptr));
    memcpy(assembly + strlen(assembly), "+extra=1", 9);
    assert_status(merge_assembly(f, shape, assembly, &error), TENON_PAST_LIMIT);
    assert_non_null(strstr(error.message, "1024 pieces"));
    assert_int_equal(get_info(shape).piece_count, TENON_MAX_PIECES);
    assert_ok(tenon_shape_limit(shape, 8, nullptr));
    assert_int_equal(get_info(shape).piece_count, 8);
    tenon_shape_destroy(shape);
    fixture_destroy(f);
}

// ---- Forged databases. A read out of bounds shows under `make sanitize`. ----

static void use_shape(tenon_shape *shape) {
    static solid piece;
    const double from[] = {3, 2, 1}, to[] = {0, 0, 0};
    tenon_hit hit = {.size = sizeof hit};
    tenon_placement placement = {.size = sizeof placement};
    tenon_shape_info info = get_info(shape);
    for (uint32_t i = 0; i < info.piece_count + info.dropped_count; i++) {
        read_solid(shape, i, &piece);
        assert_ok(tenon_shape_part(shape, piece.info.part, &placement));
        assert_true(strlen(placement.model) < sizeof PACK);
    }
    assert_ok(tenon_shape_ray(shape, from, to, &hit));
    assert_ok(tenon_shape_closest(shape, from, &hit));
    assert_ok(tenon_shape_contains(shape, to, &hit.part));
    tenon_shape_fingerprint(shape);
}

static bool merge_if_it_opens(uint8_t *bytes, size_t size) {
    uint64_t sum = tn_hash(bytes + TN_CHECKSUM_START, size - TN_CHECKSUM_START, 0);
    memcpy(bytes + offsetof(tn_header, checksum), &sum, sizeof sum);
    tenon_db *db;
    if (tenon_db_open(bytes, size, nullptr, &db, nullptr) != TENON_OK) {
        return false;
    }
    fixture *f = fixture_from_db(db);
    tenon_shape *shape = create_shape(f, nullptr);
    bool is_merged = tenon_assembly_parse(f->assembly, BUSY, nullptr) == TENON_OK &&
                     tenon_resolve(f->outcome, f->assembly, nullptr, nullptr) == TENON_OK &&
                     tenon_shape_merge(shape, f->outcome, TENON_ROOT, nullptr) == TENON_OK;
    tenon_shape_limit(shape, 3, nullptr);
    use_shape(shape);
    tenon_shape_destroy(shape);
    fixture_destroy(f);
    return is_merged;
}

static void test_handles_forged_database(void **state) {
    // As counts and indexes, and as the upper half of a double: NaN, huge, tiny and negative.
    static const uint32_t words[] = {0, 1, 7, 300, 0xFFFFFFFF, 0x7FE00000, 0x00100000, 0xC0500000};
    size_t size;
    const uint8_t *original = tenon_build_output(((fixture *)*state)->build, &size);
    const tn_header *header = (const tn_header *)original;
    uint8_t *bytes = malloc(size);
    assert_non_null(bytes);
    random_state random = {5};
    int merged = 0, tried = 0;
    for (size_t at = TN_CHECKSUM_START; at < size; at += 4) {
        bool is_hull = at - header->hull_words.offset < 8 * (size_t)header->hull_words.count;
        for (size_t i = 0; i < TN_COUNT_OF(words); i++) {
            if (draw_random_chance(&random, is_hull ? 3 : 40)) {
                memcpy(bytes, original, size);
                memcpy(bytes + at, &words[i], 4);
                merged += merge_if_it_opens(bytes, size);
                tried++;
            }
        }
    }
    assert_in_range(merged, tried / 10, tried * 9 / 10);
    free(bytes);
}

#define shape_test(test) cmocka_unit_test_setup_teardown(test, set_up, fixture_teardown)

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_matches_naive_method_on_random_chains),
        shape_test(test_computes_portable_fingerprint),
        shape_test(test_merges_without_allocation_when_warm),
        shape_test(test_survives_each_allocation_failure),
        shape_test(test_rejects_misuse),
        cmocka_unit_test(test_limits_only_present_pieces),
        shape_test(test_handles_forged_database),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
