#include "physics.h"

#include "objects.hpp"

static btTransform load_transform(const tenon_pose &pose) {
    btVector3 axis = load_vector(pose.rotation);
    return btTransform({axis.x(), axis.y(), axis.z(), btScalar(pose.rotation[3])},
                       load_vector(pose.position));
}

physics_world *physics_create(void) {
    auto *world = new physics_world;
    world->dynamics.addRigidBody(&world->floor);
    return world;
}

void physics_destroy(physics_world *world) {
    delete world;
}

void physics_step(physics_world *world, double seconds) {
    world->dynamics.stepSimulation(btScalar(seconds), 0);
}

physics_hull *physics_add_hull(physics_world *world, const tenon_hull *hull) {
    physics_hull &added = world->hulls.emplace_back();
    added.shape.setMargin(0.001F); // the default, 4 cm, is wider than most parts
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        added.shape.addPoint(load_vector(hull->vertices + 3 * i), i + 1 == hull->vertex_count);
    }
    return &added;
}

physics_body *physics_add_body(physics_world *world, const physics_piece *pieces, uint32_t count,
                               const tenon_shape_info *info, const tenon_pose *start) {
    physics_body &body = world->bodies.emplace_back();
    btMatrix3x3 inertia(load_vector(info->inertia), load_vector(info->inertia + 3),
                        load_vector(info->inertia + 6));
    inertia.diagonalize(body.principal.getBasis(), 1e-6F, 20);
    body.principal.setOrigin(load_vector(info->center));
    for (uint32_t i = 0; i < count; i++) {
        body.shape.addChildShape(body.principal.inverse() * load_transform(pieces[i].pose),
                                 &pieces[i].hull->shape);
    }
    body.rigid.setMassProps(btScalar(info->mass), {inertia[0][0], inertia[1][1], inertia[2][2]});
    body.rigid.setCenterOfMassTransform(load_transform(*start) * body.principal);
    body.rigid.setUserIndex(int(world->bodies.size()) - 1);
    world->dynamics.addRigidBody(&body.rigid);
    return &body;
}

void physics_get_pose(const physics_body *body, tenon_pose *pose) {
    btTransform host = body->rigid.getWorldTransform() * body->principal.inverse();
    btVector3 origin = host.getOrigin();
    btQuaternion rotation = host.getRotation();
    *pose = {{origin.x(), origin.y(), origin.z()},
             {rotation.x(), rotation.y(), rotation.z(), rotation.w()}};
}

int physics_is_at_rest(const physics_body *body) {
    return !body->rigid.isActive();
}
