#include "queries.h"

#include <BulletCollision/NarrowPhaseCollision/btGjkEpa2.h>

#include "objects.hpp"

static void store_vector(const btVector3 &v, double *numbers) {
    for (int axis = 0; axis < 3; axis++) {
        numbers[axis] = v[axis];
    }
}

// Bullet's index is -1, and so TENON_NONE, until it is set.
static uint32_t get_body_id(const void *object) {
    return uint32_t(static_cast<const btCollisionObject *>(object)->getUserIndex());
}

physics_body *physics_body_at(physics_world *world, uint32_t id) {
    return id < world->bodies.size() ? &world->bodies[id] : nullptr;
}

int physics_cast(physics_world *world, const double from[3], const double to[3], uint32_t ignored,
                 tenon_ray_hit *hit) {
    struct first_hit : btCollisionWorld::ClosestRayResultCallback {
        using ClosestRayResultCallback::ClosestRayResultCallback;
        uint32_t ignored = TENON_NONE;
        bool needsCollision(btBroadphaseProxy *proxy) const override {
            return ignored == TENON_NONE || get_body_id(proxy->m_clientObject) != ignored;
        }
    } first(load_vector(from), load_vector(to));
    first.ignored = ignored;
    world->dynamics.rayTest(load_vector(from), load_vector(to), first);
    if (first.hasHit()) {
        store_vector(first.m_hitPointWorld, hit->point);
        store_vector(first.m_hitNormalWorld, hit->normal);
        hit->body = get_body_id(first.m_collisionObject);
    }
    return first.hasHit();
}

void physics_visit_nearby(physics_world *world, const double point[3], double max_distance,
                          void (*visit)(void *context, uint32_t id), void *context) {
    struct visitor : btBroadphaseAabbCallback {
        void (*visit)(void *, uint32_t) = nullptr;
        void *context = nullptr;
        bool process(const btBroadphaseProxy *proxy) override {
            if (get_body_id(proxy->m_clientObject) != TENON_NONE) {
                visit(context, get_body_id(proxy->m_clientObject));
            }
            return true;
        }
    } each;
    each.visit = visit;
    each.context = context;
    btVector3 half = btVector3(1, 1, 1) * btScalar(btMin(max_distance, double(BT_LARGE_FLOAT)));
    world->broadphase.aabbTest(load_vector(point) - half, load_vector(point) + half, each);
}

double physics_closest(physics_body *body, const double point[3], double closest[3]) {
    btScalar min_distance = BT_LARGE_FLOAT;
    for (int i = 0; i < body->shape.getNumChildShapes(); i++) {
        btGjkEpaSolver2::sResults found;
        btScalar distance = btGjkEpaSolver2::SignedDistance(
            load_vector(point), 0, static_cast<btConvexShape *>(body->shape.getChildShape(i)),
            body->rigid.getWorldTransform() * body->shape.getChildTransform(i), found);
        if (distance < min_distance) {
            min_distance = distance;
            store_vector(found.witnesses[0], closest);
        }
    }
    return min_distance;
}

void physics_describe(const physics_body *body, tenon_body *info) {
    btVector3 low, high;
    body->rigid.getAabb(low, high);
    store_vector(low, info->low);
    store_vector(high, info->high);
    store_vector(body->rigid.getCenterOfMassPosition(), info->position);
    btTransform host = body->rigid.getWorldTransform() * body->principal.inverse();
    store_vector(host.getBasis().getColumn(0), info->forward);
}

void physics_push(physics_body *body, const double force[3], const double point[3]) {
    btVector3 center = body->rigid.getCenterOfMassPosition();
    body->rigid.activate();
    body->rigid.applyForce(load_vector(force), (point ? load_vector(point) : center) - center);
}
