#include "world.h"

// The distance from the surface after a contact, so that the next ray starts outside it.
#define CONTACT_CLEARANCE 1e-4

static bool has_zero_velocity(const tn_projectile *projectile) {
    return projectile->velocity.x == 0 && projectile->velocity.y == 0 &&
           projectile->velocity.z == 0;
}

// `fraction` is the part of the step that elapsed before the contact.
static void bounce_projectile(tn_projectile *projectile, const tn_contact *contact, double fraction,
                              tn_vec3 acceleration, double seconds) {
    tn_vec3 position = tn_vec3_add_scaled(contact->point, contact->normal, CONTACT_CLEARANCE);
    tn_vec3 impact_velocity =
        tn_vec3_add_scaled(projectile->velocity, acceleration, fraction * seconds);
    double inward = tn_vec3_dot(impact_velocity, contact->normal);
    tn_vec3 reflected =
        tn_vec3_add_scaled(impact_velocity, contact->normal, inward < 0 ? -2 * inward : 0);
    // The speed is derived from conservation of energy, or the clearance would add energy to each
    // bounce.
    double speed_squared =
        tn_vec3_dot(projectile->velocity, projectile->velocity) +
        2 * tn_vec3_dot(acceleration, tn_vec3_sub(position, projectile->position));
    double speed = speed_squared > 0 ? sqrt(speed_squared) * projectile->bounce : 0;
    // At a lower speed it would hit the surface again within two steps, and jitter.
    projectile->resting = speed <= tn_vec3_length(acceleration) * seconds;
    projectile->velocity = projectile->resting ? (tn_vec3){0, 0, 0}
                                               : tn_vec3_scale(tn_vec3_normalize(reflected), speed);
    projectile->position = position;
}

static tn_contact step_projectile(tn_world_adapter *adapter, tn_projectile *projectile,
                                  double seconds) {
    tn_vec3 acceleration =
        tn_vec3_scale(tn_vec3_load(adapter->world->gravity), projectile->gravity);
    tn_vec3 velocity_change = tn_vec3_scale(acceleration, seconds);
    // The mean velocity keeps every point on the true parabola, however long the step.
    tn_vec3 move =
        tn_vec3_scale(tn_vec3_add_scaled(projectile->velocity, velocity_change, 0.5), seconds);
    tn_vec3 from = projectile->position;
    if (projectile->resting && has_zero_velocity(projectile)) {
        // A short step would not cross the clearance to the supporting surface.
        double probe_length = tn_vec3_length(move) + 4 * CONTACT_CLEARANCE;
        tn_vec3 below = tn_vec3_add_scaled(from, tn_vec3_normalize(velocity_change), probe_length);
        if (tn_query_contact(adapter, from, below, projectile->ignored).hit) {
            return (tn_contact){.body = TENON_NONE, .point = from, .surface = ""};
        }
    }
    tn_contact contact =
        tn_query_contact(adapter, from, tn_vec3_add(from, move), projectile->ignored);
    if (contact.hit) {
        bounce_projectile(projectile, &contact, contact.distance / tn_vec3_length(move),
                          acceleration, seconds);
    } else {
        projectile->position = contact.point;
        projectile->velocity = tn_vec3_add(projectile->velocity, velocity_change);
        projectile->resting = projectile->resting && has_zero_velocity(projectile);
    }
    return contact;
}

tn_contact tn_advance_projectile(tn_world_adapter *adapter, tn_projectile *projectile,
                                 double seconds) {
    tn_vec3 from = projectile->position;
    tn_contact contact = step_projectile(adapter, projectile, seconds);
    tn_trace_segment(adapter, TENON_TRACE_FLIGHT, from, projectile->position);
    return contact;
}

uint32_t tn_predict_path(tn_world_adapter *adapter, tn_projectile projectile, double step,
                         double *points, uint32_t capacity) {
    uint32_t count = 0;
    while (count < capacity) {
        if (count > 0 && !step_projectile(adapter, &projectile, step).hit && projectile.resting) {
            break;
        }
        // A launched effect faults here.
        if (!tn_vec3_is_finite(projectile.position) || !tn_vec3_is_finite(projectile.velocity)) {
            break;
        }
        tn_vec3_store(projectile.position, points + (size_t)3 * count++);
    }
    tn_trace_polyline(adapter, TENON_TRACE_AIM, points, count);
    return count;
}
