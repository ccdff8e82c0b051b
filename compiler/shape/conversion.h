// From the units and axes of a model or a .qc to those of the database.
#ifndef TN_COMPILER_SHAPE_CONVERSION_H
#define TN_COMPILER_SHAPE_CONVERSION_H

#include "runtime/base/pose.h"

typedef struct tn_conversion {
    double scale;
    bool is_z_up; // Z becomes Y, by a quarter turn about X
} tn_conversion;

#define TN_NO_CONVERSION ((tn_conversion){1, false})

static inline tn_vec3 tn_convert_point(tn_conversion conversion, tn_vec3 point) {
    tn_vec3 rotated = conversion.is_z_up ? (tn_vec3){point.x, point.z, 0 - point.y} : point;
    return tn_vec3_scale(rotated, conversion.scale);
}

static inline tn_vec3 tn_convert_size(tn_conversion conversion, tn_vec3 size) {
    tn_vec3 rotated = conversion.is_z_up ? (tn_vec3){size.x, size.z, size.y} : size;
    return tn_vec3_scale(rotated, conversion.scale);
}

// The same angle about the converted axis. The identity stays the identity, so it matches the
// points and mounts of other packs.
static inline tn_quat tn_convert_rotation(tn_conversion conversion, tn_quat q) {
    return conversion.is_z_up ? (tn_quat){q.x, q.z, 0 - q.y, q.w} : q;
}

#endif
