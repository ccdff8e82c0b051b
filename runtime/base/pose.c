#include "pose.h"

#include "portable_math.h"

// Zero stays zero.
static tn_quat scale_to_unit_length(tn_quat q) {
    double largest = tn_max(tn_max(fabs(q.x), fabs(q.y)), tn_max(fabs(q.z), fabs(q.w)));
    if (largest == 0) {
        return q;
    }
    // Scale first, because the squares could overflow or underflow.
    q = (tn_quat){q.x / largest, q.y / largest, q.z / largest, q.w / largest};
    double length = sqrt((q.x * q.x + q.y * q.y) + (q.z * q.z + q.w * q.w));
    return (tn_quat){q.x / length, q.y / length, q.z / length, q.w / length};
}

tn_vec3 tn_vec3_normalize(tn_vec3 v) {
    tn_quat unit = scale_to_unit_length((tn_quat){v.x, v.y, v.z, 0});
    return (tn_vec3){unit.x, unit.y, unit.z};
}

tn_quat tn_quat_normalize(tn_quat q) {
    return q.x == 0 && q.y == 0 && q.z == 0 && q.w == 0 ? TN_QUAT_IDENTITY
                                                        : scale_to_unit_length(q);
}

tn_quat tn_quat_from_degrees(double x, double y, double z) {
    tn_quat about_x = {tn_sin(x / 2), 0, 0, tn_cos(x / 2)};
    tn_quat about_y = {0, tn_sin(y / 2), 0, tn_cos(y / 2)};
    tn_quat about_z = {0, 0, tn_sin(z / 2), tn_cos(z / 2)};
    tn_quat q = tn_quat_normalize(tn_quat_compose(about_z, tn_quat_compose(about_y, about_x)));
    // Adding zero turns -0 into 0.
    return (tn_quat){q.x + 0.0, q.y + 0.0, q.z + 0.0, q.w + 0.0};
}
