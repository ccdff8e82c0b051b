// Vectors, rotations and rigid transforms, in right-handed space.
#ifndef TN_BASE_POSE_H
#define TN_BASE_POSE_H

#include <math.h>

#include "platform.h"

typedef struct tn_vec3 {
    double x, y, z;
} tn_vec3;

// A rotation. Only tn_quat_normalize takes one whose length is not 1.
typedef struct tn_quat {
    double x, y, z, w;
} tn_quat;

// Row-major.
typedef struct tn_mat3 {
    tn_vec3 x, y, z;
} tn_mat3;

// A rotation followed by a translation.
typedef struct tn_pose {
    tn_vec3 position;
    tn_quat rotation;
} tn_pose;

#define TN_QUAT_IDENTITY ((tn_quat){0, 0, 0, 1})
#define TN_POSE_IDENTITY ((tn_pose){{0, 0, 0}, {0, 0, 0, 1}})

// The API's vectors are arrays, and never hold -0.
static inline tn_vec3 tn_vec3_load(const double numbers[3]) {
    return (tn_vec3){numbers[0], numbers[1], numbers[2]};
}

static inline void tn_vec3_store(tn_vec3 v, double numbers[3]) {
    numbers[0] = v.x + 0.0;
    numbers[1] = v.y + 0.0;
    numbers[2] = v.z + 0.0;
}

static inline tn_vec3 tn_vec3_add(tn_vec3 a, tn_vec3 b) {
    return (tn_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline tn_vec3 tn_vec3_sub(tn_vec3 a, tn_vec3 b) {
    return (tn_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline tn_vec3 tn_vec3_scale(tn_vec3 v, double factor) {
    return (tn_vec3){v.x * factor, v.y * factor, v.z * factor};
}

// Never gives -0.
static inline tn_vec3 tn_vec3_negate(tn_vec3 v) {
    return (tn_vec3){0 - v.x, 0 - v.y, 0 - v.z};
}

// a + b * factor
static inline tn_vec3 tn_vec3_add_scaled(tn_vec3 a, tn_vec3 b, double factor) {
    return tn_vec3_add(a, tn_vec3_scale(b, factor));
}

static inline double tn_vec3_dot(tn_vec3 a, tn_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline tn_vec3 tn_vec3_cross(tn_vec3 a, tn_vec3 b) {
    return (tn_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double tn_vec3_length(tn_vec3 v) {
    return sqrt(tn_vec3_dot(v, v));
}

static inline tn_vec3 tn_vec3_min(tn_vec3 a, tn_vec3 b) {
    return (tn_vec3){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

static inline tn_vec3 tn_vec3_max(tn_vec3 a, tn_vec3 b) {
    return (tn_vec3){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

static inline bool tn_vec3_is_finite(tn_vec3 v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

// Of any finite vector, however long or short. Zero stays zero.
tn_vec3 tn_vec3_normalize(tn_vec3 v);

static inline tn_vec3 tn_mat3_apply(const tn_mat3 *m, tn_vec3 v) {
    return (tn_vec3){tn_vec3_dot(m->x, v), tn_vec3_dot(m->y, v), tn_vec3_dot(m->z, v)};
}

// For a rotation, this undoes tn_mat3_apply.
static inline tn_vec3 tn_mat3_apply_transposed(const tn_mat3 *m, tn_vec3 v) {
    return tn_vec3_add_scaled(tn_vec3_add_scaled(tn_vec3_scale(m->x, v.x), m->y, v.y), m->z, v.z);
}

// About the fixed X, then Y, then Z axis.
tn_quat tn_quat_from_degrees(double x, double y, double z);

// Of any finite quaternion. Zero becomes the identity.
tn_quat tn_quat_normalize(tn_quat q);

// First `inner`, then `outer`.
static inline tn_quat tn_quat_compose(tn_quat outer, tn_quat inner) {
    tn_quat a = outer;
    tn_quat b = inner;
    return (tn_quat){(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
                     (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
                     (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x),
                     (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z)};
}

static inline tn_quat tn_quat_inverse(tn_quat q) {
    return (tn_quat){0 - q.x, 0 - q.y, 0 - q.z, q.w};
}

// Dividing by the squared length cancels the rounding in sqrt(1/2), so that right angles, and any
// chain of them, give a matrix of exactly 0, 1 and -1.
static inline tn_mat3 tn_quat_to_mat3(tn_quat q) {
    double xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z, ww = q.w * q.w;
    double xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    double wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    double whole = (ww + xx) + (yy + zz);
    double half = whole / 2;
    return (tn_mat3){{((ww + xx) - (yy + zz)) / whole, (xy - wz) / half, (xz + wy) / half},
                     {(xy + wz) / half, ((ww + yy) - (xx + zz)) / whole, (yz - wx) / half},
                     {(xz - wy) / half, (yz + wx) / half, ((ww + zz) - (xx + yy)) / whole}};
}

// To rotate several vectors, call tn_quat_to_mat3 once instead.
static inline tn_vec3 tn_quat_apply(tn_quat q, tn_vec3 v) {
    tn_mat3 matrix = tn_quat_to_mat3(q);
    return tn_mat3_apply(&matrix, v);
}

static inline tn_vec3 tn_pose_apply(tn_pose pose, tn_vec3 point) {
    return tn_vec3_add(tn_quat_apply(pose.rotation, point), pose.position);
}

// First `inner`, then `outer`: a child's pose in the world is compose(parent, child).
static inline tn_pose tn_pose_compose(tn_pose outer, tn_pose inner) {
    return (tn_pose){tn_pose_apply(outer, inner.position),
                     tn_quat_compose(outer.rotation, inner.rotation)};
}

static inline tn_pose tn_pose_inverse(tn_pose pose) {
    tn_quat back = tn_quat_inverse(pose.rotation);
    return (tn_pose){tn_vec3_negate(tn_quat_apply(back, pose.position)), back};
}

#endif
