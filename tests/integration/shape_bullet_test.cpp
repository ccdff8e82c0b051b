// A real engine takes a merged shape: Bullet, through the example's own glue.
#include <algorithm>
#include <vector>

#include <btBulletDynamicsCommon.h>

#include "runtime/examples/bullet/handoff.h"
extern "C" {
#include "tests/support/fixture.h"
}

static btVector3 load_vector(const double *v) {
    return {btScalar(v[0]), btScalar(v[1]), btScalar(v[2])};
}

static tenon_shape *merge_assembly(fixture *f, const char *text) {
    tenon_shape *shape;
    fixture_resolve(f, text);
    assert_ok(tenon_shape_create(f->db, nullptr, &shape));
    assert_ok(tenon_shape_merge(shape, f->outcome, TENON_ROOT, nullptr));
    return shape;
}

static tenon_shape_info get_info(const tenon_shape *shape) {
    tenon_shape_info info{};
    info.size = sizeof info;
    assert_ok(tenon_shape_get(shape, &info));
    return info;
}

static std::vector<btVector3> vertices_of(const tenon_shape *shape) {
    std::vector<btVector3> all;
    for (uint32_t piece = 0; piece < get_info(shape).piece_count; piece++) {
        tenon_hull hull{};
        hull.size = sizeof hull;
        double vertices[3 * TENON_MAX_HULL_VERTICES];
        assert_ok(tenon_shape_piece_hull(shape, piece, &hull));
        assert_ok(tenon_shape_vertices(shape, piece, vertices, TENON_MAX_HULL_VERTICES));
        for (uint32_t i = 0; i < hull.vertex_count; i++) {
            all.push_back(load_vector(vertices + 3 * i));
        }
    }
    return all;
}

static double find_min_height(const physics_body *body, const std::vector<btVector3> &vertices) {
    tenon_pose pose;
    physics_get_pose(body, &pose);
    btVector3 axis = load_vector(pose.rotation);
    btTransform host({axis.x(), axis.y(), axis.z(), btScalar(pose.rotation[3])},
                     load_vector(pose.position));
    double lowest = HUGE_VAL;
    for (const btVector3 &vertex : vertices) {
        lowest = std::min<double>(lowest, host(vertex).y());
    }
    return lowest;
}

struct fall {
    double lowest_ever;
    double lowest_at_rest;
};

// Drops one shape muzzle first, and follows the vertices of the whole rifle.
static fall drop_rifle(const char *physical, uint32_t max_pieces) {
    fixture *f = fixture_from_path("data");
    tenon_shape *whole = merge_assembly(f, "rifle+coil_barrel+scope");
    tenon_shape *dropped = merge_assembly(f, physical);
    assert_ok(tenon_shape_limit(dropped, max_pieces, nullptr));
    std::vector<btVector3> vertices = vertices_of(whole);
    std::vector<physics_hull *> shared(tenon_hull_count(f->db));
    const tenon_pose start = {{0, 1.2, 0}, {0.1, 0.1, -0.5, 0.8544}};
    physics_world *world = physics_create();
    physics_body *body;
    assert_ok(hand_off(world, shared.data(), dropped, &start, &body));
    fall seen = {HUGE_VAL, HUGE_VAL};
    for (int step = 0; step < 20 * 240 && !physics_is_at_rest(body); step++) {
        physics_step(world, 1.0 / 240);
        seen.lowest_at_rest = find_min_height(body, vertices);
        seen.lowest_ever = std::min(seen.lowest_ever, seen.lowest_at_rest);
    }
    assert_true(physics_is_at_rest(body));
    physics_destroy(world);
    tenon_shape_destroy(dropped);
    tenon_shape_destroy(whole);
    fixture_destroy(f);
    return seen;
}

// Falling 1.2 m it reaches 5 m/s, which is 2 cm in the one step before Bullet sees the contact.
static void test_rests_merged_rifle_on_floor(void **) {
    fall seen = drop_rifle("rifle+coil_barrel+scope", 0);
    assert_true(seen.lowest_ever > -0.025);
    assert_true(seen.lowest_at_rest > -0.0005 && seen.lowest_at_rest < 0.003);
}

static void test_rests_budgeted_rifle_on_floor(void **) {
    fall seen = drop_rifle("rifle+coil_barrel+scope", 3);
    assert_true(seen.lowest_ever > -0.025);
    assert_true(seen.lowest_at_rest > -0.0005);
}

static void test_lets_barrel_through_with_host_shape_only(void **) {
    assert_true(drop_rifle("rifle+barrel:+cell:", 0).lowest_ever < -0.2);
}

static btTransform make_transform(btScalar x, btScalar y, btScalar z, const btVector3 &degrees) {
    btMatrix3x3 turn;
    turn.setEulerZYX(btRadians(degrees.x()), btRadians(degrees.y()), btRadians(degrees.z()));
    return btTransform(turn, {x, y, z});
}

// Bullet's side is built from the same numbers, with none of our results.
static void test_matches_inertia_of_box_compound(void **) {
    fixture *f = fixture_from_yaml(
        "items:\n"
        "  frame:\n"
        "    points: {arm: {at: [1, 0.5, 0], rotate: [10, 20, 30]}}\n"
        "    shape:\n"
        "      a: {box: [2, 1, 0.5], mass: 3}\n"
        "      b: {box: [0.4, 3, 0.6], at: [-1, 1, 0.3], rotate: [40, 0, -15], mass: 2}\n"
        "  arm:\n"
        "    mounts: {arm: {at: [-0.7, 0, 0.1], rotate: [0, 25, 5]}}\n"
        "    shape: {c: {box: [1.5, 0.3, 0.8], at: [0.2, 0, 0], rotate: [70, 0, 0], mass: 5}}\n");
    btBoxShape boxes[] = {btVector3(1, 0.5F, 0.25F), btVector3(0.2F, 1.5F, 0.3F),
                          btVector3(0.75F, 0.15F, 0.4F)};
    const btScalar masses[] = {3, 2, 5};
    btCompoundShape compound;
    compound.addChildShape(btTransform::getIdentity(), &boxes[0]);
    compound.addChildShape(make_transform(-1, 1, 0.3F, {40, 0, -15}), &boxes[1]);
    compound.addChildShape(make_transform(1, 0.5F, 0, {10, 20, 30}) *
                               make_transform(-0.7F, 0, 0.1F, {0, 25, 5}).inverse() *
                               make_transform(0.2F, 0, 0, {70, 0, 0}),
                           &boxes[2]);
    btTransform principal;
    btVector3 moments;
    compound.calculatePrincipalAxisTransform(masses, principal, moments);
    btMatrix3x3 tensor = principal.getBasis().scaled(moments) * principal.getBasis().transpose();

    tenon_shape *shape = merge_assembly(f, "frame+arm");
    tenon_shape_info info = get_info(shape);
    assert_near(info.mass, 10);
    assert_true(principal.getOrigin().distance(load_vector(info.center)) < 1e-5);
    for (int row = 0; row < 3; row++) {
        assert_true(tensor[row].distance(load_vector(info.inertia + 3 * row)) < 1e-3);
    }
    tenon_shape_destroy(shape);
    fixture_destroy(f);
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(test_rests_merged_rifle_on_floor),
        cmocka_unit_test(test_rests_budgeted_rifle_on_floor),
        cmocka_unit_test(test_lets_barrel_through_with_host_shape_only),
        cmocka_unit_test(test_matches_inertia_of_box_compound),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
