// A real engine answers the world's callbacks: Bullet, through the example's own glue.
#include <cmath>
#include <vector>

#include "runtime/examples/bullet/handoff.h"
#include "runtime/examples/bullet/senses.h"
extern "C" {
#include "tests/support/fixture.h"
}

// Bullet works in floats, and its hulls have a margin of a millimetre.
#define assert_about(number, expected) assert_float_equal(float(number), expected, 0.005F)

static const char DEFINITIONS[] = R"(
items:
  crate: {mass: 2, shape: {wood: {box: [1, 1, 1]}}}
  hoist: {stats: {effects: [lift]}}
effects:
  lift:
    script: |
      on start
        while true do
          for thing in within(position, 7, 'iron') do push(thing, vec(0, 24, 0)) end
          yield
        end
      end
      on shove(thing: body) push(thing, vec(1, 0, 0)) end
)";

static const prop PROPS[] = {
    {"front", "wood", "planks"}, {"back", "iron", "plate"}, {"distant", "iron", "plate"}};

// Three cubes of a meter stand on the floor, at 3, 6 and 20 along X.
struct yard {
    fixture *f = fixture_from_yaml(DEFINITIONS);
    level game{physics_create(), PROPS};
    tenon_world world{};

    yard() {
        tenon_shape *shape;
        fixture_resolve(f, "crate");
        assert_ok(tenon_shape_create(f->db, nullptr, &shape));
        assert_ok(tenon_shape_merge(shape, f->outcome, TENON_ROOT, nullptr));
        std::vector<physics_hull *> shared(tenon_hull_count(f->db));
        for (double x : {3.0, 6.0, 20.0}) {
            tenon_pose pose{{x, 0.501, 0}, {0, 0, 0, 1}};
            physics_body *body;
            assert_ok(hand_off(game.physics, shared.data(), shape, &pose, &body));
        }
        tenon_shape_destroy(shape);
        sense_level(&game, &world);
    }

    ~yard() {
        physics_destroy(game.physics);
        fixture_destroy(f);
    }

    double height_of(uint32_t id) const {
        tenon_body body{};
        physics_describe(physics_body_at(game.physics, id), &body);
        return body.position[1];
    }
};

static const double EYE[] = {0, 0.5, 0};

static void test_casts_rays_at_crates(void **) {
    yard y;
    const double ahead[] = {30, 0.5, 0};
    tenon_ray_hit hit{};
    hit.size = sizeof hit;
    assert_ok(tenon_ray(&y.world, EYE, ahead, TENON_NONE, &hit));
    assert_about(hit.distance, 2.5F);
    assert_about(hit.normal[0], -1);
    assert_string_equal(hit.surface, "planks");
    assert_ok(tenon_ray(&y.world, EYE, ahead, 0, &hit));
    assert_int_equal(hit.body, 1);
    assert_about(hit.distance, 5.5F);

    tenon_view view{sizeof view, {0, 0.5, 0}, {1, 0, 0}, 120, 10};
    uint32_t seen;
    assert_ok(tenon_sees(&y.world, &view, 1, &seen));
    assert_false(seen);
    view.from[1] = 3;
    assert_ok(tenon_sees(&y.world, &view, 1, &seen));
    assert_true(seen);
}

static void test_finds_bodies_by_tag_and_distance(void **) {
    yard y;
    uint32_t bodies[3], count, nearest;
    assert_ok(tenon_within(&y.world, EYE, 5.6, "", bodies, 3, &count));
    assert_true(count == 2 && bodies[0] == 0 && bodies[1] == 1);
    assert_ok(tenon_nearest(&y.world, EYE, "iron", &nearest));
    assert_int_equal(nearest, 1);
    // The corner of the first crate is the square root of 3 away, though the boxes overlap.
    const double above[] = {1.5, 2, 1.5};
    assert_ok(tenon_within(&y.world, above, 1.7, "", bodies, 3, &count));
    assert_int_equal(count, 0);
    double closest[3];
    assert_ok(tenon_closest(&y.world, 0, above, closest));
    assert_about(closest[0], 2.5F);
    assert_about(closest[1], 1);
    assert_about(closest[2], 0.5F);
}

// It falls 5 m in a second.
static void test_lands_throw_on_floor(void **) {
    yard y;
    tenon_throw thrown{sizeof thrown, TENON_NONE, {0, 5, 0}, {0, 0, 4}, 1, 0, 0.03};
    double points[100][3];
    uint32_t count;
    assert_ok(tenon_throw_path(&y.world, &thrown, points[0], 100, &count));
    assert_int_equal(count, 35);
    assert_about(points[34][1], 0);
    assert_about(points[34][2], 4);
}

// 24 N on 2 kg, less gravity, is 2 m/s^2: 1 m in a second.
static void test_lifts_only_near_iron_crate(void **) {
    yard y;
    tenon_runner_options options{};
    options.size = sizeof options;
    options.world = &y.world;
    tenon_runner *runner;
    uint32_t actor;
    fixture_parse(y.f->assembly, "hoist");
    assert_ok(tenon_runner_create(y.f->db, &options, nullptr, &runner));
    assert_ok(tenon_actor_add(runner, y.f->assembly, nullptr, &actor));
    // A push on a body that is not there is passed over.
    tenon_argument absent{"thing", {}};
    absent.value.type = TENON_BODY;
    absent.value.number = 99;
    assert_ok(tenon_actor_send(runner, actor, "shove", &absent, 1));
    for (int tick = 0; tick < 500; tick++) {
        assert_ok(tenon_tick(runner, 0.002));
        apply_forces(&y.game, runner);
        physics_step(y.game.physics, 0.002);
    }
    assert_about(y.height_of(0), 0.5F);
    assert_about(y.height_of(1), 1.5F);
    assert_about(y.height_of(2), 0.5F);
    tenon_runner_destroy(runner);
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(test_casts_rays_at_crates),
        cmocka_unit_test(test_finds_bodies_by_tag_and_distance),
        cmocka_unit_test(test_lands_throw_on_floor),
        cmocka_unit_test(test_lifts_only_near_iron_crate),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
