// A SIMD vector of two doubles. SSE2 gives results that are bit-identical to the scalar fallback,
// which defining TENON_NO_SIMD selects on any target.
#ifndef TN_GEOMETRY_SIMD_DOUBLE2_H
#define TN_GEOMETRY_SIMD_DOUBLE2_H

#include "../base/pose.h"

#if (defined(__SSE2__) || defined(_M_X64)) && !defined(TENON_NO_SIMD)
#include <emmintrin.h>

typedef __m128d tn_double2;

#define tn_double2_make _mm_setr_pd
#define tn_double2_get_first _mm_cvtsd_f64
#define tn_double2_add _mm_add_pd
#define tn_double2_sub _mm_sub_pd
#define tn_double2_mul _mm_mul_pd
#define tn_double2_div _mm_div_pd
#define tn_double2_sqrt _mm_sqrt_pd
#define tn_double2_min _mm_min_pd
#define tn_double2_max _mm_max_pd

static inline double tn_double2_get_second(tn_double2 a) {
    return _mm_cvtsd_f64(_mm_unpackhi_pd(a, a));
}

static inline tn_double2 tn_double2_hadd(tn_double2 a, tn_double2 b) {
    return _mm_add_pd(_mm_unpacklo_pd(a, b), _mm_unpackhi_pd(a, b));
}

static inline bool tn_double2_all_le(tn_double2 a, tn_double2 b) {
    return _mm_movemask_pd(_mm_cmple_pd(a, b)) == 3;
}

static inline tn_double2 tn_double2_mask_gt(tn_double2 a, tn_double2 b, tn_double2 value) {
    return _mm_and_pd(_mm_cmpgt_pd(a, b), value);
}

static inline tn_double2 tn_double2_signed_infinity(tn_double2 a) {
    return _mm_or_pd(_mm_and_pd(a, _mm_set1_pd(-0.0)), _mm_set1_pd(HUGE_VAL));
}
#else
typedef struct tn_double2 {
    double first, second;
} tn_double2;

static inline tn_double2 tn_double2_make(double first, double second) {
    return (tn_double2){first, second};
}

static inline double tn_double2_get_first(tn_double2 a) {
    return a.first;
}

static inline double tn_double2_get_second(tn_double2 a) {
    return a.second;
}

static inline tn_double2 tn_double2_add(tn_double2 a, tn_double2 b) {
    return (tn_double2){a.first + b.first, a.second + b.second};
}

static inline tn_double2 tn_double2_sub(tn_double2 a, tn_double2 b) {
    return (tn_double2){a.first - b.first, a.second - b.second};
}

static inline tn_double2 tn_double2_mul(tn_double2 a, tn_double2 b) {
    return (tn_double2){a.first * b.first, a.second * b.second};
}

static inline tn_double2 tn_double2_div(tn_double2 a, tn_double2 b) {
    return (tn_double2){a.first / b.first, a.second / b.second};
}

static inline tn_double2 tn_double2_sqrt(tn_double2 a) {
    return (tn_double2){sqrt(a.first), sqrt(a.second)};
}

// These two give `b` if either is NaN.
static inline tn_double2 tn_double2_min(tn_double2 a, tn_double2 b) {
    return (tn_double2){a.first < b.first ? a.first : b.first,
                        a.second < b.second ? a.second : b.second};
}

static inline tn_double2 tn_double2_max(tn_double2 a, tn_double2 b) {
    return (tn_double2){a.first > b.first ? a.first : b.first,
                        a.second > b.second ? a.second : b.second};
}

// The horizontal sums of `a` and of `b`.
static inline tn_double2 tn_double2_hadd(tn_double2 a, tn_double2 b) {
    return (tn_double2){a.first + a.second, b.first + b.second};
}

static inline bool tn_double2_all_le(tn_double2 a, tn_double2 b) {
    return a.first <= b.first && a.second <= b.second;
}

// For each lane, `value` if `a > b`, and otherwise zero.
static inline tn_double2 tn_double2_mask_gt(tn_double2 a, tn_double2 b, tn_double2 value) {
    return (tn_double2){a.first > b.first ? value.first : 0,
                        a.second > b.second ? value.second : 0};
}

static inline tn_double2 tn_double2_signed_infinity(tn_double2 a) {
    return (tn_double2){copysign(HUGE_VAL, a.first), copysign(HUGE_VAL, a.second)};
}
#endif

static inline tn_double2 tn_double2_splat(double value) {
    return tn_double2_make(value, value);
}

static inline tn_double2 tn_double2_load_xy(tn_vec3 v) {
    return tn_double2_make(v.x, v.y);
}

// Two 3D vectors, one in each lane.
typedef struct tn_vec3x2 {
    tn_double2 x, y, z;
} tn_vec3x2;

static inline tn_vec3x2 tn_vec3x2_make(const tn_vec3 *first, const tn_vec3 *second) {
    return (tn_vec3x2){tn_double2_make(first->x, second->x), tn_double2_make(first->y, second->y),
                       tn_double2_make(first->z, second->z)};
}

static inline tn_vec3 tn_vec3x2_get_first(tn_vec3x2 a) {
    return (tn_vec3){tn_double2_get_first(a.x), tn_double2_get_first(a.y),
                     tn_double2_get_first(a.z)};
}

static inline tn_vec3 tn_vec3x2_get_second(tn_vec3x2 a) {
    return (tn_vec3){tn_double2_get_second(a.x), tn_double2_get_second(a.y),
                     tn_double2_get_second(a.z)};
}

static inline tn_vec3x2 tn_vec3x2_sub(tn_vec3x2 a, tn_vec3x2 b) {
    return (tn_vec3x2){tn_double2_sub(a.x, b.x), tn_double2_sub(a.y, b.y),
                       tn_double2_sub(a.z, b.z)};
}

static inline tn_vec3x2 tn_vec3x2_scale(tn_vec3x2 a, tn_double2 factors) {
    return (tn_vec3x2){tn_double2_mul(a.x, factors), tn_double2_mul(a.y, factors),
                       tn_double2_mul(a.z, factors)};
}

static inline tn_vec3x2 tn_vec3x2_cross(tn_vec3x2 a, tn_vec3x2 b) {
    return (tn_vec3x2){tn_double2_sub(tn_double2_mul(a.y, b.z), tn_double2_mul(a.z, b.y)),
                       tn_double2_sub(tn_double2_mul(a.z, b.x), tn_double2_mul(a.x, b.z)),
                       tn_double2_sub(tn_double2_mul(a.x, b.y), tn_double2_mul(a.y, b.x))};
}

// The dot product in each lane.
static inline tn_double2 tn_vec3x2_dot(tn_vec3x2 a, tn_vec3x2 b) {
    return tn_double2_add(tn_double2_add(tn_double2_mul(a.x, b.x), tn_double2_mul(a.y, b.y)),
                          tn_double2_mul(a.z, b.z));
}

// The dot products of two vectors with a third.
static inline tn_double2 tn_vec3x2_dot_vec3(tn_vec3x2 vectors, tn_vec3 v) {
    return tn_vec3x2_dot(
        vectors, (tn_vec3x2){tn_double2_splat(v.x), tn_double2_splat(v.y), tn_double2_splat(v.z)});
}

static inline tn_double2 tn_double2_dot(const tn_vec3 *first, const tn_vec3 *second,
                                        const tn_vec3 *v) {
    return tn_vec3x2_dot_vec3(tn_vec3x2_make(first, second), *v);
}

static inline tn_vec3 tn_double2_append_z(tn_double2 xy, double z) {
    return (tn_vec3){tn_double2_get_first(xy), tn_double2_get_second(xy), z};
}

// For each lane, the maximum value so far and the first index that had it.
typedef struct tn_argmax2 {
    tn_double2 value;
    tn_double2 index;
} tn_argmax2;

// Indices must ascend from 0. A NaN is ignored.
static inline void tn_argmax2_update(tn_argmax2 *argmax, tn_double2 value, tn_double2 index) {
    argmax->index = tn_double2_max(tn_double2_mask_gt(value, argmax->value, index), argmax->index);
    argmax->value = tn_double2_max(value, argmax->value);
}

// Returns the maximum of both lanes, and sets `*index` to its index.
static inline double tn_argmax2_reduce(const tn_argmax2 *argmax, uint32_t *index) {
    double first = tn_double2_get_first(argmax->value);
    double second = tn_double2_get_second(argmax->value);
    int32_t indices[] = {(int32_t)tn_double2_get_first(argmax->index),
                         (int32_t)tn_double2_get_second(argmax->index)};
    *index = (uint32_t)indices[second > first];
    return second > first ? second : first;
}

#endif
