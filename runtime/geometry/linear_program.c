#include "simplify.h"

void tn_linear_begin(tn_linear *program, tn_vec3 objective, tn_vec3 low, tn_vec3 high) {
    program->objective = objective;
    program->point = (tn_vec3){objective.x < 0 ? high.x : low.x, objective.y < 0 ? high.y : low.y,
                               objective.z < 0 ? high.z : low.z};
    program->edges[0] = (tn_vec3){objective.x < 0 ? -1 : 1, 0, 0};
    program->edges[1] = (tn_vec3){0, objective.y < 0 ? -1 : 1, 0};
    program->edges[2] = (tn_vec3){0, 0, objective.z < 0 ? -1 : 1};
}

// Pivots onto a violated plane, along the edge that increases the objective least. False if no edge
// reaches it.
static bool pivot_onto_plane(tn_linear *program, tn_vec3 normal, double height) {
    double approach[3];
    double min_ratio = HUGE_VAL;
    double square = tn_vec3_dot(normal, normal);
    int chosen = -1;
    for (int i = 0; i < 3; i++) {
        tn_vec3 edge = program->edges[i];
        approach[i] = -tn_vec3_dot(normal, edge);
        double ratio = tn_vec3_dot(program->objective, edge) / approach[i];
        // An edge that is parallel to the plane within rounding error does not reach it.
        bool is_reachable =
            approach[i] * fabs(approach[i]) > 1e-22 * square * tn_vec3_dot(edge, edge);
        if (is_reachable && ratio < min_ratio) {
            min_ratio = ratio;
            chosen = i;
        }
    }
    if (chosen < 0) {
        return false;
    }
    tn_vec3 step = tn_vec3_scale(program->edges[chosen], 1 / approach[chosen]);
    program->point = tn_vec3_add_scaled(program->point, step, height);
    for (int i = 0; i < 3; i++) {
        program->edges[i] = tn_vec3_add_scaled(program->edges[i], step, -approach[i]);
    }
    program->edges[chosen] = step;
    return true;
}

bool tn_linear_solve(tn_linear *program, const tn_plane *planes, uint32_t count, double tolerance,
                     int max_iterations) {
    for (int iteration = 0; iteration < max_iterations; iteration++) {
        uint32_t worst = 0;
        double greatest = tolerance;
        for (uint32_t i = 0; i < count; i++) {
            double height = tn_compute_plane_height(&planes[i], program->point);
            worst = height > greatest ? i : worst;
            greatest = height > greatest ? height : greatest;
        }
        if (greatest == tolerance) {
            return true;
        }
        if (!pivot_onto_plane(program, planes[worst].normal, greatest)) {
            return false;
        }
    }
    return false;
}
