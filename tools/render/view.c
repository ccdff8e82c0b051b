#include "drawing.h"

#include <stdlib.h>

#include "runtime/base/error.h"

enum {
    MAX_LABELS = 48, // with more points than this, none is labeled
    LABEL_RINGS = 10
};

// ---- Pieces ----

static svg_color get_figure_color(const merged_object *object, const figure *projected) {
    return svg_get_palette_color(find_part_index(object, projected->piece->info.part));
}

static svg_color shade_color(svg_color color, tn_vec3 normal) {
    double light = tn_vec3_dot(normal, (tn_vec3){-0.30, -0.72, 0.62}) - 0.58;
    return light > 0 ? svg_mix(color, BACKGROUND, 0.95 * light)
                     : svg_mix(color, FOREGROUND, -0.42 * light);
}

static int compare_depth(const void *first, const void *second) {
    const figure *a = first, *b = second;
    double nearer = tn_get_bounds_center(&a->bounds).z - tn_get_bounds_center(&b->bounds).z;
    return nearer > 0 ? 1 : nearer < 0 ? -1 : (a->piece > b->piece) - (a->piece < b->piece);
}

// Lists the figures that may occlude `projected`, nearest first, since those occlude the most.
static uint32_t list_occluders(const figure *figures, uint32_t count, const figure *projected,
                               const figure **occluders) {
    uint32_t listed = 0;
    while (count-- > 0) {
        if (can_occlude(&figures[count], projected)) {
            occluders[listed++] = &figures[count];
        }
    }
    return listed;
}

// The stroke covers the seams that antialiasing leaves between faces.
static tenon_status fill_figure(tn_string_builder *out, const figure *projected, svg_color color,
                                const figure *const *occluders, uint32_t count) {
    for (uint32_t face = 0; face < projected->piece->hull.face_count; face++) {
        if (is_front_facing(projected, face)) {
            svg_path path = {out, false};
            svg_color lit = shade_color(color, projected->normals[face]);
            TN_TRY(trace_face(&path, projected, face, occluders, count));
            svg_end_path(&path, (svg_style){lit, lit, 0.6, 0});
        }
    }
    return TENON_OK;
}

static void outline_figure(tn_string_builder *out, const figure *projected, svg_style style,
                           const figure *const *occluders, uint32_t count) {
    svg_path path = {out, false};
    for (uint32_t i = 0; i < projected->edge_count; i++) {
        trace_edge(&path, projected->edges[i], occluders, count);
    }
    svg_end_path(&path, style);
}

// Draws back to front, so a piece's faces are clipped only against pieces drawn before it.
static tenon_status draw_solids(tn_string_builder *out, const merged_object *object,
                                figure *figures, const figure **occluders) {
    uint32_t count = object->info.piece_count;
    TN_ASSERT(count <= object->total_piece_count);
    qsort(figures, count, sizeof *figures, compare_depth);
    for (uint32_t i = 0; i < count; i++) {
        const figure *projected = &figures[i];
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): count <= total_piece_count
        svg_begin_group(out, object->item_names[projected->piece->info.part]);
        TN_TRY(fill_figure(out, projected, get_figure_color(object, projected), occluders,
                           list_occluders(figures, i, projected, occluders)));
        svg_end_group(out);
    }
    for (uint32_t i = 0; i < count; i++) {
        svg_style style = {0, svg_mix(get_figure_color(object, &figures[i]), FOREGROUND, 0.72), 0.9,
                           0};
        outline_figure(out, &figures[i], style, occluders,
                       list_occluders(figures, count, &figures[i], occluders));
    }
    return TENON_OK;
}

svg_style get_dropped_style(svg_color color) {
    return (svg_style){0, svg_mix(color, FOREGROUND, 0.66), 1.2, 3.5};
}

// ---- Marks ----

void draw_point(tn_string_builder *out, double x, double y, bool is_filled) {
    svg_draw_circle(out, x, y, 3.4,
                    is_filled ? (svg_style){FOREGROUND, BACKGROUND, 1.2, 0}
                              : (svg_style){BACKGROUND, FOREGROUND, 1.2, 0});
}

// The center-of-mass symbol: a disc with two dark quadrants.
void draw_center(tn_string_builder *out, double x, double y) {
    const double radius = 6.5;
    svg_draw_circle(out, x, y, radius + 1.5, (svg_style){.fill = BACKGROUND});
    svg_path path = {out, false};
    for (int side = -1; side <= 1; side += 2) {
        svg_move_to(&path, x, y);
        for (int step = 0; step <= 4; step++) {
            double angle = step * M_PI / 8;
            svg_line_to(&path, x + side * radius * cos(angle), y + side * radius * sin(angle));
        }
        svg_close_subpath(&path);
    }
    svg_end_path(&path, (svg_style){.fill = FOREGROUND});
    svg_draw_circle(out, x, y, radius, (svg_style){0, FOREGROUND, 1.2, 0});
}

typedef struct label_layout {
    svg_box area;
    const figure *figures;
    uint32_t figure_count;
    svg_box occupied[2 * MAX_LABELS + 1]; // the markers, and the labels so far
    uint32_t occupied_count;
} label_layout;

// The penalty for a label at `box`, in pixels of leader line.
static double compute_label_cost(const label_layout *labels, svg_box box) {
    svg_box area = labels->area;
    bool is_free = box.x >= area.x && box.x + box.width <= area.x + area.width && box.y >= area.y &&
                   box.y + box.height <= area.y + area.height;
    for (uint32_t i = 0; i < labels->occupied_count && is_free; i++) {
        is_free = !svg_boxes_overlap(box, labels->occupied[i]);
    }
    for (uint32_t i = 0; i < labels->figure_count && is_free; i++) {
        const tn_bounds *bounds = &labels->figures[i].bounds;
        tn_vec3 size = tn_get_bounds_size(bounds);
        if (svg_boxes_overlap(box, (svg_box){bounds->low.x, bounds->low.y, size.x, size.y})) {
            return 120;
        }
    }
    return is_free ? 0 : HUGE_VAL;
}

// The penalty for a leader line that crosses another marker or a label.
static double compute_leader_cost(const label_layout *labels, tn_vec3 from, const double *direction,
                                  double distance) {
    for (int along = 10; along < distance; along += 4) {
        svg_box probe = {from.x + direction[0] * along, from.y + direction[1] * along, 0, 0};
        for (uint32_t i = 0; i < labels->occupied_count; i++) {
            if (svg_boxes_overlap(probe, labels->occupied[i])) {
                return 70;
            }
        }
    }
    return 0;
}

static void draw_label(tn_string_builder *out, label_layout *labels, tn_vec3 position,
                       const char *name) {
    static const double directions[][2] = {{0, -1},     {0, 1},       {1, 0},     {-1, 0},
                                           {0.7, -0.9}, {-0.7, -0.9}, {0.7, 0.9}, {-0.7, 0.9}};
    const svg_font font = {12, FOREGROUND, SVG_MIDDLE, false, PANEL_BACKGROUND, 140};
    svg_box box = {0, 0, svg_measure_text(font, name) + 6, 18};
    svg_box best = box;
    tn_vec3 tip = position;
    double min_cost = HUGE_VAL;
    for (int i = 0; i < 8 * LABEL_RINGS; i++) {
        const double *direction = directions[i % 8];
        double distance = 14 + 12 * floor(i / 8.0);
        tn_vec3 end = {position.x + direction[0] * distance, position.y + direction[1] * distance,
                       0};
        box.x = end.x + (direction[0] - 1) * box.width / 2;
        box.y = end.y + (direction[1] - 1) * box.height / 2;
        double cost = distance + (i % 8 < 4 ? 0 : 20) + compute_label_cost(labels, box) +
                      compute_leader_cost(labels, position, direction, distance);
        if (cost < min_cost) {
            min_cost = cost;
            best = box;
            tip = end;
        }
    }
    if (min_cost < HUGE_VAL) {
        labels->occupied[labels->occupied_count++] = best;
        svg_draw_line(out, position.x, position.y, tip.x, tip.y,
                      (svg_style){0, FOREGROUND, 0.7, 0});
        svg_draw_text(out, best.x + best.width / 2, best.y + 13, font, name);
    }
}

static void draw_labels(tn_string_builder *out, const drawing *contents, const camera *view,
                        label_layout *labels) {
    uint32_t count = contents->point_count;
    tn_vec3 center = project_point(view, tn_vec3_load(contents->object->info.center));
    labels->occupied[labels->occupied_count++] = (svg_box){center.x - 8, center.y - 8, 16, 16};
    for (uint32_t i = 0; i < count; i++) {
        tn_vec3 position = project_point(view, contents->points[i].position);
        labels->occupied[labels->occupied_count++] =
            (svg_box){position.x - 5, position.y - 5, 10, 10};
    }
    for (uint32_t i = 0; i < count; i++) {
        draw_label(out, labels, project_point(view, contents->points[i].position),
                   contents->points[i].name);
    }
}

static void draw_marks(tn_string_builder *out, const drawing *contents, const camera *view) {
    for (uint32_t i = 0; i < contents->point_count; i++) {
        tn_vec3 position = project_point(view, contents->points[i].position);
        svg_begin_group(out, contents->points[i].name);
        draw_point(out, position.x, position.y, contents->points[i].is_filled);
        svg_end_group(out);
    }
    if (contents->object->info.mass > 0) {
        tn_vec3 position = project_point(view, tn_vec3_load(contents->object->info.center));
        draw_center(out, position.x, position.y);
    }
}

// `figures` and `occluders` are scratch arrays with an element for each piece.
static tenon_status draw_figures(tn_string_builder *out, const drawing *contents,
                                 const camera *view, const svg_box *label_area, figure *figures,
                                 const figure **occluders) {
    const merged_object *object = contents->object;
    for (uint32_t i = 0; i < object->total_piece_count; i++) {
        TN_TRY(create_figure(&figures[i], &object->pieces[i], view));
    }
    TN_TRY(draw_solids(out, object, figures, occluders));
    for (uint32_t i = object->info.piece_count; i < object->total_piece_count; i++) {
        outline_figure(out, &figures[i], get_dropped_style(get_figure_color(object, &figures[i])),
                       nullptr, 0);
    }
    if (label_area && contents->point_count <= MAX_LABELS) {
        label_layout labels = {
            .area = *label_area, .figures = figures, .figure_count = object->total_piece_count};
        draw_labels(out, contents, view, &labels);
    }
    draw_marks(out, contents, view);
    return TENON_OK;
}

tenon_status draw_view(tn_string_builder *out, const drawing *contents, const camera *view,
                       const svg_box *label_area) {
    size_t count = contents->object->total_piece_count;
    figure *figures = calloc(count + 1, sizeof *figures);
    const figure **occluders = calloc(count + 1, sizeof *occluders);
    tenon_status status = figures && occluders
                              ? draw_figures(out, contents, view, label_area, figures, occluders)
                              : TENON_OUT_OF_MEMORY;
    for (size_t i = 0; figures != nullptr && i < count; i++) {
        free_figure(&figures[i]);
    }
    free(occluders);
    free(figures);
    return status;
}
