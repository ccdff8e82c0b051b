// Bullet's side of the geometry benchmarks, callable from C.
#ifndef TESTS_BENCH_BULLET_PEER_H
#define TESTS_BENCH_BULLET_PEER_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bullet_peer bullet_peer;

bullet_peer *bullet_create();
void bullet_destroy(bullet_peer *peer);

// Points are three doubles each. Returns the number of vertices.
int bullet_hull(bullet_peer *peer, const double *points, int count);

// Adds a piece of mass 1. The rotation is a matrix, by rows.
void bullet_add_piece(bullet_peer *peer, const double *points, int count, const double *rotation,
                      const double *position);

// Makes the compound of the pieces, with its tree and principal axes, in place of the last one.
void bullet_merge(bullet_peer *peer);

// The fraction at which the ray hits the compound, or 1.
double bullet_ray(bullet_peer *peer, const double *from, const double *to);

#ifdef __cplusplus
}
#endif

#endif
