// Rigid-body motion: bodies with a mass move as axis-aligned boxes, without rotation, friction or
// restitution. A constant force F displaces a body by exactly F t^2 / 2m, at any time step.
#include "world.h"

// Boxes that overlap by less than this are in contact, not penetrating.
constexpr double CONTACT_TOLERANCE = 1e-9;

// A move can be deflected by a floor and two walls.
constexpr int MAX_SLIDE_ITERATIONS = 3;

typedef struct contact {
    double fraction; // of the move that precedes the contact
    tn_vec3 normal;
} contact;

// Swept AABB test (slab method); updates `first` if the contact is earlier. A box that `moving`
// already overlaps is ignored, so that the two can separate.
static void sweep_against_box(const tn_bounds *moving, tn_vec3 displacement, const tn_bounds *fixed,
                              contact *first) {
    double gap_positive[3], gap_negative[3], delta[3], normal[3] = {};
    tn_vec3_store(tn_vec3_sub(fixed->low, moving->high), gap_positive);
    tn_vec3_store(tn_vec3_sub(moving->low, fixed->high), gap_negative);
    tn_vec3_store(displacement, delta);
    double entry_time = -1, exit_time = INFINITY;
    int entry_axis = 0;
    for (int axis = 0; axis < 3; axis++) {
        double gap = delta[axis] > 0 ? gap_positive[axis] : gap_negative[axis];
        double depth = -(delta[axis] > 0 ? gap_negative[axis] : gap_positive[axis]);
        double speed = fabs(delta[axis]);
        if (depth <= CONTACT_TOLERANCE ||
            (gap >= -CONTACT_TOLERANCE && (speed == 0 || gap > speed))) {
            return;
        }
        if (gap >= -CONTACT_TOLERANCE && fmax(gap, 0) / speed > entry_time) {
            entry_time = fmax(gap, 0) / speed;
            entry_axis = axis;
        }
        exit_time = speed > 0 ? fmin(exit_time, depth / speed) : exit_time;
    }
    if (entry_time >= 0 && entry_time < exit_time && entry_time < first->fraction) {
        normal[entry_axis] = delta[entry_axis] > 0 ? -1 : 1;
        *first = (contact){entry_time, tn_vec3_load(normal)};
    }
}

// A box is inside a convex solid if all its corners are. The rays start at its center, because a
// corner in contact with `enclosure` may have been rounded to the outside.
static void sweep_against_enclosure(const tn_bounds *moving, tn_vec3 displacement,
                                    const solid *enclosure, contact *first) {
    for (unsigned i = 0; i < 8; i++) {
        tn_vec3 corner = {i & 1 ? moving->high.x : moving->low.x,
                          i & 2 ? moving->high.y : moving->low.y,
                          i & 4 ? moving->high.z : moving->low.z};
        solid_hit found;
        if (!solid_cast_ray(enclosure, tn_get_bounds_center(moving),
                            tn_vec3_add(corner, displacement), &found)) {
            continue;
        }
        double clearance = fmax(0, tn_vec3_dot(tn_vec3_sub(corner, found.point), found.normal));
        double approach = -tn_vec3_dot(displacement, found.normal);
        if (approach > 0 && clearance / approach < first->fraction) {
            *first = (contact){clearance / approach, found.normal};
        }
    }
}

static contact find_first_contact(const simulation_world *world, uint32_t id,
                                  tn_vec3 displacement) {
    contact first = {.fraction = 1};
    const tn_bounds *moving = &world->solids[id].bounds;
    tn_bounds swept = tn_bounds_join(moving, &(tn_bounds){tn_vec3_add(moving->low, displacement),
                                                          tn_vec3_add(moving->high, displacement)});
    for (uint32_t other = 0; other < world->scene->body_count; other++) {
        const solid *shape = &world->solids[other];
        if (tn_compute_bounds_gap(&swept, &shape->bounds) > CONTACT_TOLERANCE || other == id ||
            world->bodies[other].is_removed || shape->source->solid == TENON_SOLID_NONE) {
            continue;
        }
        if (shape->source->inward) {
            sweep_against_enclosure(moving, displacement, shape, &first);
        } else {
            sweep_against_box(moving, displacement, &shape->bounds, &first);
        }
    }
    return first;
}

static tn_vec3 clip_to_surface(tn_vec3 v, tn_vec3 normal) {
    return tn_vec3_add_scaled(v, normal, -fmin(tn_vec3_dot(v, normal), 0));
}

static void move_and_slide(simulation_world *world, uint32_t id, tn_vec3 displacement,
                           bool is_constrained) {
    body_state *body = &world->bodies[id];
    for (int iteration = 0; iteration < MAX_SLIDE_ITERATIONS && tn_vec3_length(displacement) > 0;
         iteration++) {
        contact hit = find_first_contact(world, id, displacement);
        TN_ASSERT(hit.fraction >= 0 && hit.fraction <= 1);
        tn_vec3 reached = tn_vec3_add_scaled(body->pose.position, displacement, hit.fraction);
        world_set_pose(world, id, (tn_pose){reached, body->pose.rotation});
        if (hit.fraction < 1 && is_constrained) {
            body->velocity = (tn_vec3){0, 0, 0};
            return;
        }
        body->velocity = clip_to_surface(body->velocity, hit.normal);
        displacement = clip_to_surface(tn_vec3_scale(displacement, 1 - hit.fraction), hit.normal);
    }
}

static void advance_body(simulation_world *world, uint32_t id, double seconds) {
    const tenon_scene_body *source = &world->scene->bodies[id];
    body_state *body = &world->bodies[id];
    tn_vec3 acceleration =
        tn_vec3_add_scaled(tn_vec3_load(world->scene->gravity), body->force, 1 / source->mass);
    tn_vec3 axis = tn_vec3_load(source->slides);
    bool is_constrained = tn_vec3_length(axis) > 0;
    if (is_constrained) {
        acceleration = tn_vec3_scale(axis, tn_vec3_dot(acceleration, axis));
        body->velocity = tn_vec3_scale(axis, tn_vec3_dot(body->velocity, axis));
    }
    tn_vec3 displacement =
        tn_vec3_scale(tn_vec3_add_scaled(body->velocity, acceleration, seconds / 2), seconds);
    // A move that overflows a double is skipped.
    if (isfinite(tn_vec3_length(tn_vec3_add(body->pose.position, displacement)))) {
        body->velocity = tn_vec3_add_scaled(body->velocity, acceleration, seconds);
        move_and_slide(world, id, displacement, is_constrained);
    }
}

void world_advance(simulation_world *world, double seconds) {
    for (uint32_t id = 0; id < world->scene->body_count; id++) {
        if (world->scene->bodies[id].mass > 0 && !world->bodies[id].is_removed) {
            advance_body(world, id, seconds);
        }
        world->bodies[id].force = (tn_vec3){0, 0, 0};
    }
}
