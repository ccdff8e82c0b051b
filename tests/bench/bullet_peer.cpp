#include "bullet_peer.h"

#include <memory>
#include <optional>
#include <vector>

#include <LinearMath/btConvexHullComputer.h>
#include <btBulletCollisionCommon.h>

struct bullet_peer {
    btConvexHullComputer computer;
    std::vector<std::unique_ptr<btConvexHullShape>> shapes;
    std::vector<btTransform> transforms;
    std::vector<btScalar> masses;
    std::optional<btCompoundShape> compound;
    btCollisionObject object;
};

static btVector3 load_vector(const double *v) {
    return {btScalar(v[0]), btScalar(v[1]), btScalar(v[2])};
}

bullet_peer *bullet_create(void) {
    return new bullet_peer;
}

void bullet_destroy(bullet_peer *peer) {
    delete peer;
}

int bullet_hull(bullet_peer *peer, const double *points, int count) {
    peer->computer.compute(points, 3 * sizeof *points, count, 0, 0);
    return peer->computer.vertices.size();
}

void bullet_add_piece(bullet_peer *peer, const double *points, int count, const double *rotation,
                      const double *position) {
    auto shape = std::make_unique<btConvexHullShape>();
    shape->setMargin(0);
    for (int i = 0; i < count; i++) {
        shape->addPoint(load_vector(points + 3 * i));
    }
    peer->shapes.push_back(std::move(shape));
    peer->transforms.emplace_back(
        btMatrix3x3(load_vector(rotation), load_vector(rotation + 3), load_vector(rotation + 6)),
        load_vector(position));
    peer->masses.push_back(1);
}

void bullet_merge(bullet_peer *peer) {
    btCompoundShape &compound = peer->compound.emplace(true, int(peer->shapes.size()));
    for (size_t i = 0; i < peer->shapes.size(); i++) {
        compound.addChildShape(peer->transforms[i], peer->shapes[i].get());
    }
    btTransform principal;
    btVector3 inertia;
    compound.calculatePrincipalAxisTransform(peer->masses.data(), principal, inertia);
    peer->object.setCollisionShape(&compound);
}

double bullet_ray(bullet_peer *peer, const double *from, const double *to) {
    btTransform start(btMatrix3x3::getIdentity(), load_vector(from));
    btTransform end(btMatrix3x3::getIdentity(), load_vector(to));
    btCollisionWorld::ClosestRayResultCallback result(start.getOrigin(), end.getOrigin());
    btCollisionWorld::rayTestSingle(start, end, &peer->object, peer->object.getCollisionShape(),
                                    btTransform::getIdentity(), result);
    return result.m_closestHitFraction;
}
