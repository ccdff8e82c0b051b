#include "svg_report.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/portable_math.h"

// ---- Panel: one orthographic view of the world ----

constexpr uint32_t FOREGROUND = 0x24292FFFu;
constexpr uint32_t BACKGROUND = 0xFFFFFFFFu;
constexpr double SPAWN_RADIUS = 4.0;

typedef struct panel {
    svg_box box;
    tn_vec3 center; // the world position at the center of `box`
    tn_vec3 right, down;
    double scale; // pixels per unit of length
} panel;

typedef struct layer_style {
    const char *name;
    svg_style style;
} layer_style;

constexpr int OUTLINE_STEPS = 96;
constexpr int MAX_RINGS = 3;
constexpr int MAX_LABELS = 64;
constexpr double LABEL_HEIGHT = 13.0;
constexpr double MAX_COORDINATE = 1e5; // pixels; SVG viewers drop lines far beyond it

static const layer_style layer_styles[LAYER_COUNT] = {
    [TENON_TRACE_RAY] = {"ray", {.stroke = 0xD1242F58, .width = 0.8}},
    [TENON_TRACE_SIGHT] = {"line of sight", {.stroke = 0x0969DA70, .width = 0.8}},
    [TENON_TRACE_CONE] = {"cone", {.fill = 0xF5C51816, .stroke = 0xBF8700A0, .width = 1}},
    [TENON_TRACE_AIM] = {"aim", {.stroke = 0x1A7F3760, .width = 5}},
    [TENON_TRACE_FLIGHT] = {"flight", {.stroke = 0xE16F24FF, .width = 1.3}},
    [LAYER_MOVE] = {"movement", {.stroke = 0x8250DFFF, .width = 1.3}},
};

typedef struct pixel {
    double x, y;
} pixel;

typedef struct labels {
    svg_box occupied[MAX_LABELS];
    size_t count;
} labels;

static double project_onto_axis(const panel *view, tn_vec3 point, tn_vec3 axis) {
    double offset = tn_vec3_dot(tn_vec3_sub(point, view->center), axis) * view->scale;
    return fmax(-MAX_COORDINATE, fmin(offset, MAX_COORDINATE));
}

// Returns coordinates relative to the panel.
static pixel project_point(const panel *view, tn_vec3 point) {
    return (pixel){view->box.width / 2 + project_onto_axis(view, point, view->right),
                   view->box.height / 2 + project_onto_axis(view, point, view->down)};
}

// Samples the silhouette of a convex solid by its support function.
static void draw_outline(tn_string_builder *out, const panel *view, const solid *shape,
                         svg_style style) {
    svg_path path = {.out = out};
    pixel last = {};
    for (int i = 0; i < OUTLINE_STEPS; i++) {
        double angle = 0.01 + 360.0 * i / OUTLINE_STEPS;
        tn_vec3 direction = tn_vec3_add_scaled(tn_vec3_scale(view->right, tn_cos(angle)),
                                               view->down, tn_sin(angle));
        pixel position = project_point(view, solid_find_support(shape, direction));
        if (i == 0 || position.x != last.x || position.y != last.y) {
            (i == 0 ? svg_move_to : svg_line_to)(&path, position.x, position.y);
        }
        last = position;
    }
    svg_close_subpath(&path);
    svg_end_path(&path, style);
}

static svg_style get_body_style(const tenon_scene_body *body, const body_state *state) {
    if (state->is_removed) {
        return (svg_style){.stroke = 0x8C959FFF, .width = 1, .dash = 4};
    }
    if (body->inward) {
        return (svg_style){.stroke = 0x57606AFF, .width = 2};
    }
    return body->mass > 0 ? (svg_style){.fill = 0x8250DF30, .stroke = 0x8250DFFF, .width = 1}
                          : (svg_style){.fill = 0x8C959F28, .stroke = 0x6E7781FF, .width = 1};
}

static void draw_body(tn_string_builder *out, const panel *view, const simulation_world *world,
                      uint32_t id) {
    const tenon_scene_body *body = &world->scene->bodies[id];
    const body_state *state = &world->bodies[id];
    pixel position = project_point(view, state->pose.position);
    svg_begin_group(out, body->name);
    if (body->solid == TENON_SOLID_NONE) {
        svg_draw_circle(out, position.x, position.y, 9,
                        (svg_style){.stroke = FOREGROUND, .width = 1});
    } else {
        draw_outline(out, view, &world->solids[id], get_body_style(body, state));
    }
    svg_end_group(out);
}

static void draw_layer(tn_string_builder *out, const panel *view, const trace_layer *layer,
                       svg_style style) {
    const trace_point *points = layer->points.data;
    size_t count = layer->points.count;
    svg_path path = {.out = out};
    for (size_t i = 0; i < count; i++) {
        pixel position = project_point(view, points[i].position);
        (points[i].is_first ? svg_move_to : svg_line_to)(&path, position.x, position.y);
        if (style.fill != 0 && (i + 1 == count || points[i + 1].is_first)) {
            svg_close_subpath(&path);
            svg_end_path(&path, style);
        }
    }
    svg_end_path(&path, style);
}

static bool can_place_label(const panel *view, const labels *placed, svg_box box) {
    for (size_t i = 0; i < placed->count; i++) {
        if (svg_boxes_overlap(box, placed->occupied[i])) {
            return false;
        }
    }
    return box.x >= 0 && box.y >= 0 && box.x + box.width <= view->box.width &&
           box.y + box.height <= view->box.height;
}

// Puts the label in the body's top left corner if it fits, or else beside it. Omits it if every
// candidate position overlaps another label.
static void draw_label(tn_string_builder *out, const panel *view, const solid *shape,
                       labels *placed) {
    svg_font font = {.size = 11, .color = 0x424A53FF, .halo = 0xFFFFFFD0, .max_width = 140};
    double width = svg_measure_text(font, shape->source->name);
    double gap = shape->source->solid == TENON_SOLID_NONE ? 11 : 3;
    pixel a = project_point(view, shape->bounds.low), b = project_point(view, shape->bounds.high);
    double left = fmax(a.x, 0), right = fmin(b.x, view->box.width);
    double top = fmax(fmin(a.y, b.y), 0), bottom = fmin(fmax(a.y, b.y), view->box.height);
    double center = (left + right - width) / 2, level = (top + bottom - LABEL_HEIGHT) / 2;
    bool fits_inside =
        right - left > 2 * width && bottom - top > LABEL_HEIGHT + 2 && shape->hull != nullptr;
    pixel candidates[] = {{left + 5, top + 2},
                          {center, top - gap - LABEL_HEIGHT},
                          {center, bottom + gap},
                          {right + gap, level},
                          {left - gap - width, level}};
    for (size_t i = fits_inside ? 0 : 1;
         i < TN_COUNT_OF(candidates) && left <= right && top <= bottom; i++) {
        svg_box box = {candidates[i].x, candidates[i].y, width, LABEL_HEIGHT};
        if (placed->count < MAX_LABELS && can_place_label(view, placed, box)) {
            placed->occupied[placed->count++] = box;
            font.anchor = i == 0 ? SVG_START : SVG_MIDDLE;
            svg_draw_text(out, box.x + (i == 0 ? 0 : width / 2), box.y + 10, font,
                          shape->source->name);
            return;
        }
    }
}

static void draw_spawn_mark(tn_string_builder *out, double x, double y, double radius,
                            uint32_t name_index) {
    svg_draw_circle(
        out, x, y, radius,
        (svg_style){.fill = svg_get_palette_color(name_index), .stroke = BACKGROUND, .width = 1});
}

// Effects that spawn together at one position are concentric rings, the first outermost.
static void draw_spawns(tn_string_builder *out, const panel *view, const spawn_mark *marks,
                        size_t count) {
    for (size_t i = 0; i < count; i++) {
        pixel position = project_point(view, marks[i].position);
        double radius = SPAWN_RADIUS;
        for (size_t next = i + 1; next < count && next <= i + MAX_RINGS; next++) {
            pixel other = project_point(view, marks[next].position);
            if (marks[next].name_index == marks[next - 1].name_index ||
                hypot(other.x - position.x, other.y - position.y) > 1) {
                break;
            }
            radius += 3;
        }
        draw_spawn_mark(out, position.x, position.y, radius, marks[i].name_index);
    }
}

static void draw_panel(tn_string_builder *out, const panel *view, const simulation_world *world,
                       const recording *recorded) {
    svg_draw_rect(out, view->box, 0,
                  (svg_style){.fill = 0xFBFCFDFF, .stroke = 0xD0D7DEFF, .width = 1});
    // A nested svg element translates and clips its contents.
    tn_append_format(out, "<svg x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\">\n",
                     view->box.x, view->box.y, view->box.width, view->box.height);
    for (uint32_t id = 0; id < world->scene->body_count; id++) {
        draw_body(out, view, world, id);
    }
    static const unsigned back_to_front[LAYER_COUNT] = {TENON_TRACE_CONE, TENON_TRACE_AIM,
                                                        TENON_TRACE_RAY,  TENON_TRACE_SIGHT,
                                                        LAYER_MOVE,       TENON_TRACE_FLIGHT};
    for (size_t i = 0; i < LAYER_COUNT; i++) {
        unsigned kind = back_to_front[i];
        draw_layer(out, view, &recorded->traces.layers[kind], layer_styles[kind].style);
    }
    draw_spawns(out, view, recorded->marks.data, recorded->marks.count);
    labels placed = {.count = 0};
    for (uint32_t id = world->scene->body_count; id-- > 0;) {
        draw_label(out, view, &world->solids[id], &placed);
    }
    tn_append(out, "</svg>\n");
}

// ---- Page ----

constexpr double WIDTH = 860.0;
constexpr double MARGIN = 20.0;
constexpr double PADDING = 26.0; // inside a panel
constexpr double HEADING = 28.0;
constexpr double KEY_ROW = 20.0;
constexpr double MAX_HEIGHT = 420.0; // of a panel's contents

// Bodies are shown to at least this distance around the traces.
constexpr double MIN_CONTEXT_DISTANCE = 10.0;

static const svg_font key_font = {.size = 12, .color = FOREGROUND, .max_width = 220};

static void extend_bounds(tn_bounds *bounds, tn_vec3 point) {
    if (isfinite(tn_vec3_length(point))) {
        *bounds = tn_bounds_join(bounds, &(tn_bounds){point, point});
    }
}

// The lowest Y of any static solid. Traces that fall below it do not extend the view.
static double find_ground_height(const simulation_world *world) {
    double lowest = INFINITY;
    for (uint32_t id = 0; id < world->scene->body_count; id++) {
        const tenon_scene_body *body = &world->scene->bodies[id];
        if (body->solid != TENON_SOLID_NONE && body->mass == 0) {
            lowest = fmin(lowest, world->solids[id].bounds.low.y);
        }
    }
    return lowest < INFINITY ? lowest : -INFINITY;
}

static tn_bounds compute_trace_bounds(const simulation_world *world, const recording *recorded) {
    tn_vec3 holder = tn_vec3_load(world->scene->bodies[world_get_holder(world)].at);
    tn_bounds bounds = {holder, holder};
    double ground = find_ground_height(world);
    for (unsigned kind = 0; kind < LAYER_COUNT; kind++) {
        const trace_layer *layer = &recorded->traces.layers[kind];
        for (size_t i = 0; i < layer->points.count; i++) {
            tn_vec3 position = layer->points.data[i].position;
            extend_bounds(&bounds,
                          position.y >= ground || kind <= TENON_TRACE_CONE ? position : holder);
        }
    }
    for (size_t i = 0; i < recorded->marks.count; i++) {
        extend_bounds(&bounds, recorded->marks.data[i].position);
    }
    return bounds;
}

// Clips bodies to the neighborhood of the traces, so that a large floor does not set the scale.
static tn_bounds compute_view_bounds(const simulation_world *world, const recording *recorded) {
    tn_bounds bounds = compute_trace_bounds(world, recorded);
    double distance = fmax(tn_vec3_length(tn_get_bounds_size(&bounds)), MIN_CONTEXT_DISTANCE);
    tn_vec3 low = tn_vec3_sub(bounds.low, (tn_vec3){distance, distance, distance});
    tn_vec3 high = tn_vec3_add(bounds.high, (tn_vec3){distance, distance, distance});
    for (uint32_t id = 0; id < world->scene->body_count; id++) {
        const tn_bounds *body = &world->solids[id].bounds;
        if (tn_compute_bounds_gap(body, &(tn_bounds){low, high}) <= 0) {
            extend_bounds(&bounds, tn_vec3_max(body->low, low));
            extend_bounds(&bounds, tn_vec3_min(body->high, high));
        }
    }
    return bounds;
}

typedef struct key_cursor {
    tn_string_builder *out;
    double x, y;
} key_cursor;

// Draws `name`, and returns the x coordinate for its swatch.
static double add_key_entry(key_cursor *key, double swatch_width, const char *name) {
    double width = swatch_width + 6 + svg_measure_text(key_font, name);
    if (key->x + width > WIDTH - MARGIN) {
        *key = (key_cursor){key->out, MARGIN, key->y + KEY_ROW};
    }
    double x = key->x;
    svg_draw_text(key->out, x + swatch_width + 6, key->y + 4, key_font, name);
    key->x += width + 20;
    return x;
}

static void draw_key(key_cursor *key, const recording *recorded) {
    for (unsigned kind = 0; kind < LAYER_COUNT; kind++) {
        svg_style style = layer_styles[kind].style;
        if (recorded->traces.layers[kind].points.count == 0) {
            continue;
        }
        double x = add_key_entry(key, 20, layer_styles[kind].name);
        if (style.fill != 0) {
            svg_draw_rect(key->out, (svg_box){x, key->y - 5, 20, 10}, 0, style);
        } else {
            style.width = fmax(style.width, 2);
            svg_draw_line(key->out, x, key->y, x + 20, key->y, style);
        }
    }
    for (uint32_t i = 0; i < recorded->effect_names.count; i++) {
        double x = add_key_entry(key, 8, recorded->effect_names.data[i]);
        draw_spawn_mark(key->out, x + 4, key->y, SPAWN_RADIUS, i);
    }
    if (recorded->traces.is_truncated) {
        add_key_entry(key, 0, "(too much to draw it all)");
    }
}

// Draws it to the right of the heading at `y`.
static void draw_scale_bar(tn_string_builder *out, double y, double scale) {
    double unit;
    int steps = svg_choose_scale_bar(120 / scale, &unit);
    double length = unit * steps;
    char text[32];
    snprintf(text, sizeof text, "%g", length);
    double left = WIDTH - MARGIN - length * scale;
    svg_draw_line(out, left, y - 4, WIDTH - MARGIN, y - 4,
                  (svg_style){.stroke = FOREGROUND, .width = 2});
    svg_draw_text(out, left - 6, y, (svg_font){.size = 12, .color = FOREGROUND, .anchor = SVG_END},
                  text);
}

// Returns the height of the image.
static double draw_contents(tn_string_builder *out, const simulation_world *world,
                            const recording *recorded, double y) {
    static const struct {
        const char *heading;
        tn_vec3 down;
    } views[] = {{"From above: X to the right, Z down", {0, 0, 1}},
                 {"From the side: X to the right, Y up", {0, -1, 0}}};
    tn_bounds bounds = compute_view_bounds(world, recorded);
    tn_vec3 size = tn_vec3_max(tn_get_bounds_size(&bounds), (tn_vec3){1, 0, 0});
    double width = WIDTH - 2 * MARGIN;
    double scale = fmin((width - 2 * PADDING) / size.x, MAX_HEIGHT / fmax(size.y, size.z));
    draw_scale_bar(out, y + HEADING - 8, scale);
    for (size_t i = 0; i < TN_COUNT_OF(views); i++) {
        double height = round(fabs(tn_vec3_dot(size, views[i].down)) * scale + 2 * PADDING);
        y += HEADING;
        svg_draw_text(out, MARGIN, y - 8, (svg_font){.size = 12, .color = 0x57606AFF},
                      views[i].heading);
        panel view = {{MARGIN, y, width, height},
                      tn_get_bounds_center(&bounds),
                      {1, 0, 0},
                      views[i].down,
                      scale};
        draw_panel(out, &view, world, recorded);
        y += height;
    }
    key_cursor key = {out, MARGIN, y + KEY_ROW + 2};
    draw_key(&key, recorded);
    return key.y + MARGIN;
}

tenon_status render_simulation_svg(tn_string_builder *out, const char *title,
                                   const simulation_world *world, const recording *recorded) {
    tn_string_builder contents = {};
    svg_font font = {
        .size = 16, .color = FOREGROUND, .is_bold = true, .max_width = WIDTH - 2 * MARGIN};
    svg_draw_text(&contents, MARGIN, MARGIN + 12, font, title);
    double height = draw_contents(&contents, world, recorded, MARGIN + 16);
    svg_begin(out, WIDTH, height, title);
    svg_draw_rect(out, (svg_box){0, 0, WIDTH, height}, 0, (svg_style){.fill = BACKGROUND});
    if (tn_builder_check(out, contents.status)) {
        tn_append_bytes(out, contents.data, contents.length);
    }
    svg_end(out);
    free(contents.data);
    return out->status;
}
