// Renders a merged object as SVG (a perspective view, a legend, and three orthographic views at one
// scale) or as OBJ.
#ifndef TN_TOOLS_RENDER_DRAWING_H
#define TN_TOOLS_RENDER_DRAWING_H

#include "svg.h"
#include "tools/report/merged_object.h"

// These append a file to `out`, and fail with TENON_OUT_OF_MEMORY.
tenon_status render_shape_svg(tn_string_builder *out, const merged_object *object);
// Writes one OBJ object for each piece.
tenon_status render_shape_obj(tn_string_builder *out, const merged_object *object);

// ---- Camera ----

typedef struct camera {
    tn_mat3 axes; // right, up, and towards the viewer
    tn_vec3 target;
    double distance; // from the target; 0 for an orthographic view
    double scale;    // pixels per unit of length, at the target
    double x, y;     // the target's position on the page
} camera;

// Returns the page position, with a depth in `z` that grows toward the viewer. The mapping is
// projective, so planes stay planes.
static inline tn_vec3 project_point(const camera *view, tn_vec3 point) {
    tn_vec3 projected = tn_mat3_apply(&view->axes, tn_vec3_sub(point, view->target));
    double scale = view->scale / (view->distance > 0 ? 1 - projected.z / view->distance : 1);
    return (tn_vec3){view->x + projected.x * scale, view->y - projected.y * scale,
                     projected.z * scale};
}

// ---- View ----

constexpr uint32_t BACKGROUND = 0xFFFFFFFFu;
constexpr uint32_t PANEL_BACKGROUND = 0xF5F7FAFFu;
constexpr uint32_t FOREGROUND = 0x232B38FFu;
constexpr uint32_t DIM_FOREGROUND = 0x6B7686FFu;

typedef struct point_mark {
    tn_vec3 position;
    const char *name;
    bool is_filled;
} point_mark;

typedef struct drawing {
    const merged_object *object;
    point_mark *points;
    uint32_t point_count;
} drawing;

// Draws the object's pieces and markers. Points are labeled within `label_area`, unless that is
// nullptr.
tenon_status draw_view(tn_string_builder *out, const drawing *contents, const camera *view,
                       const svg_box *label_area);

// The markers, which the key also shows.
svg_style get_dropped_style(svg_color color);
void draw_point(tn_string_builder *out, double x, double y, bool is_filled);
void draw_center(tn_string_builder *out, double x, double y);

// ---- Hidden-surface removal ----
// A figure is a convex piece projected into one view. The painter's algorithm cannot draw pieces
// that intersect, but the region that a convex piece occludes (its shadow volume) is convex, so
// other pieces can be clipped against it exactly.

// A silhouette edge or a crease.
typedef struct figure_edge {
    tn_vec3 from, to;
} figure_edge;

typedef struct figure {
    const object_piece *piece;
    tn_vec3 *points;  // its vertices, projected
    tn_vec3 *normals; // of its faces, on the page
    tn_bounds bounds;
    figure_edge *edges;
    uint32_t edge_count;
    tn_plane *shadow;
    uint32_t shadow_count;
} figure;

// Call free_figure even after a failure.
tenon_status create_figure(figure *projected, const object_piece *piece, const camera *view);
void free_figure(figure *projected);

bool is_front_facing(const figure *projected, uint32_t face);

// A conservative test, by bounds, of whether `front` occludes part of `back`.
bool can_occlude(const figure *front, const figure *back);

// These append to `path` what remains after clipping against the shadow volumes of `occluders`.
tenon_status trace_face(svg_path *path, const figure *projected, uint32_t face,
                        const figure *const *occluders, uint32_t count);
void trace_edge(svg_path *path, figure_edge edge, const figure *const *occluders, uint32_t count);

#endif
