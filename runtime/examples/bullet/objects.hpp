// The definitions of the opaque types of physics.h.
#ifndef EXAMPLES_BULLET_OBJECTS_HPP
#define EXAMPLES_BULLET_OBJECTS_HPP

#include <deque>

#include <btBulletDynamicsCommon.h>

struct physics_hull {
    btConvexHullShape shape;
};

struct physics_body {
    btTransform principal; // Bullet puts a body's origin at its center, along its principal axes
    btCompoundShape shape;
    btRigidBody rigid{1, nullptr, &shape};
};

struct physics_world {
    std::deque<physics_hull> hulls;
    std::deque<physics_body> bodies;
    btStaticPlaneShape plane{{0, 1, 0}, 0};
    btRigidBody floor{0, nullptr, &plane};
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld dynamics{&dispatcher, &broadphase, &solver, &configuration};
};

inline btVector3 load_vector(const double *v) {
    return {btScalar(v[0]), btScalar(v[1]), btScalar(v[2])};
}

#endif
