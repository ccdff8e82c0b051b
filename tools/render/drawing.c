#include "drawing.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/error.h"

// In pixels.
constexpr double PAGE_WIDTH = 1040.0;
constexpr double MARGIN = 20.0;
constexpr double GAP = 10.0;
constexpr double HEADER = 78.0;
constexpr double FOOTER = 46.0;
constexpr double LEGEND_WIDTH = 250.0;
constexpr double LEGEND_ROW = 22.0;
constexpr double CAPTION = 22.0;
constexpr double PADDING = 34.0;    // around a panel's contents
constexpr double MIN_WIDTH = 178.0; // of a panel, so that its caption fits
constexpr double MIN_HEIGHT = 124.0;
constexpr double MAX_HEIGHT = 520.0;

enum {
    MAX_LEGEND_PARTS = 20
};

static const svg_font body_font = {.size = 13, .color = FOREGROUND};
static const svg_font dim_font = {.size = 12, .color = DIM_FOREGROUND};

// ---- Contents ----

static tenon_status list_points(drawing *contents) {
    const merged_object *object = contents->object;
    size_t count = 0;
    for (uint32_t i = 0; i < object->part_count; i++) {
        count += object->parts[i].item.point_count;
    }
    contents->points = calloc(count + 1, sizeof *contents->points);
    if (contents->points == nullptr) {
        return TENON_OUT_OF_MEMORY;
    }
    for (uint32_t i = 0; i < object->part_count; i++) {
        const object_part *part = &object->parts[i];
        for (uint32_t point = 0; point < part->item.point_count; point++) {
            tenon_pose pose;
            TN_TRY(tenon_shape_point(object->shape, part->part, point, &pose));
            tenon_joint_info info = get_point_info(object->db, part->item_id, point);
            contents->points[contents->point_count++] =
                (point_mark){tn_vec3_load(pose.position), info.name,
                             tenon_part_at(object->assembly, part->part, point) != TENON_NONE};
        }
    }
    return TENON_OK;
}

static void include_point(tn_bounds *bounds, const camera *view, tn_vec3 point) {
    point = view ? project_point(view, point) : point;
    *bounds = tn_bounds_join(bounds, &(tn_bounds){point, point});
}

// The bounds of everything drawn: in page space, or in the host's space if `view` is nullptr.
static tn_bounds compute_bounds(const drawing *contents, const camera *view) {
    const merged_object *object = contents->object;
    tn_bounds bounds = {{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
    if (object->info.mass > 0 || object->total_piece_count == 0) {
        include_point(&bounds, view, tn_vec3_load(object->info.center));
    }
    for (uint32_t i = 0; i < object->total_piece_count; i++) {
        for (uint32_t vertex = 0; vertex < object->pieces[i].hull.vertex_count; vertex++) {
            include_point(&bounds, view, object->pieces[i].vertices[vertex]);
        }
    }
    for (uint32_t i = 0; i < contents->point_count; i++) {
        include_point(&bounds, view, contents->points[i].position);
    }
    return bounds;
}

// ---- Layout ----

typedef struct page_layout {
    tn_vec3 center;
    tn_vec3 size; // never zero
    double scale;
    svg_box perspective, legend, top, front, side;
    svg_box key; // in the corner beside stacked views, or at the bottom of the legend
    double height;
} page_layout;

// Puts the top view above the front view if `is_stacked`, or else after the side view. Returns
// false if the views do not fit at `scale`.
static bool arrange_views(page_layout *page, bool is_stacked, double scale) {
    tn_vec3 padding = {2 * PADDING, 2 * PADDING, 2 * PADDING};
    tn_vec3 span = tn_vec3_add_scaled(padding, page->size, scale);
    double x = fmax(span.x, MIN_WIDTH);
    double z = fmax(span.z, MIN_WIDTH);
    double y = fmax(span.y + CAPTION, MIN_HEIGHT);
    double top_height = fmax(span.z + CAPTION, MIN_HEIGHT);
    double slack = PAGE_WIDTH - 2 * MARGIN - (x + GAP + z) - (is_stacked ? 0 : GAP + x);
    double extra = slack / (is_stacked ? 2 : 3);
    double start = page->legend.y + page->legend.height + GAP;
    page->scale = scale;
    if (is_stacked) {
        page->top = (svg_box){MARGIN, start, x + extra, top_height};
        page->front = (svg_box){MARGIN, start + page->top.height + GAP, x + extra, y};
    } else {
        page->front = (svg_box){MARGIN, start, x + extra, fmax(y, top_height)};
        page->top = page->front;
        page->top.x = PAGE_WIDTH - MARGIN - page->top.width;
    }
    page->side = page->front;
    page->side.x += page->front.width + GAP;
    page->side.width = z + extra;
    page->key = is_stacked
                    ? (svg_box){page->side.x, start, page->side.width, top_height}
                    : (svg_box){page->legend.x, start - GAP - MIN_HEIGHT, LEGEND_WIDTH, MIN_HEIGHT};
    page->height = page->front.y + page->front.height + FOOTER;
    return slack >= 0 && page->height - FOOTER - start <= MAX_HEIGHT + 2 * PADDING;
}

static void compute_layout(page_layout *page, const drawing *contents) {
    tn_bounds bounds = compute_bounds(contents, nullptr);
    double length = tn_vec3_length(tn_get_bounds_size(&bounds));
    length = length > TN_HULL_MIN_SIZE && isfinite(length) ? length : 1;
    page->center = tn_get_bounds_center(&bounds);
    page->size =
        tn_vec3_max(tn_get_bounds_size(&bounds), tn_vec3_scale((tn_vec3){1, 1, 1}, length / 64));
    page->size = tn_vec3_min(page->size, (tn_vec3){length, length, length});

    double rows = fmin(contents->object->part_count, MAX_LEGEND_PARTS + 1);
    double height = fmax(340, rows * LEGEND_ROW + CAPTION + GAP + MIN_HEIGHT);
    page->legend = (svg_box){PAGE_WIDTH - MARGIN - LEGEND_WIDTH, HEADER, LEGEND_WIDTH, height};
    page->perspective = (svg_box){MARGIN, HEADER, page->legend.x - GAP - MARGIN, height};
    double scale = 2 * PAGE_WIDTH / length;
    while (!arrange_views(page, false, scale) && !arrange_views(page, true, scale)) {
        scale *= 0.99;
    }
}

// ---- Panels ----

// Returns the area below the caption.
static svg_box draw_panel(tn_string_builder *out, svg_box panel, const char *name,
                          const char *subtitle) {
    svg_font bold = {.size = 13, .color = FOREGROUND, .is_bold = true};
    svg_font right = dim_font;
    right.anchor = SVG_END;
    svg_draw_rect(out, panel, 8, (svg_style){.fill = PANEL_BACKGROUND});
    svg_draw_text(out, panel.x + 14, panel.y + CAPTION, bold, name);
    svg_draw_text(out, panel.x + panel.width - 14, panel.y + CAPTION, right, subtitle);
    return (svg_box){panel.x, panel.y + CAPTION + 4, panel.width, panel.height - CAPTION - 4};
}

static tenon_status draw_orthographic_views(tn_string_builder *out, const drawing *contents,
                                            const page_layout *page) {
    const struct {
        const char *name, *subtitle;
        svg_box panel;
        tn_mat3 axes;
    } views[] = {
        {"Front", "X right, Y up", page->front, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
        {"Side", "Z left, Y up", page->side, {{0, 0, -1}, {0, 1, 0}, {1, 0, 0}}},
        {"Top", "X right, Z down", page->top, {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}},
    };
    tn_vec3 size = page->size;
    const double areas[] = {size.x * size.y, size.z * size.y, size.x * size.z};
    int largest = areas[1] > areas[0];
    largest = areas[2] > areas[largest] ? 2 : largest;
    for (int i = 0; i < 3; i++) {
        svg_box area = draw_panel(out, views[i].panel, views[i].name, views[i].subtitle);
        camera view = {views[i].axes,
                       page->center,
                       0,
                       page->scale,
                       area.x + area.width / 2,
                       area.y + area.height / 2 - 4};
        TN_TRY(draw_view(out, contents, &view, i == largest ? &area : nullptr));
    }
    return TENON_OK;
}

static void draw_axes(tn_string_builder *out, const camera *view, double x, double y) {
    static const char *const names[] = {"X", "Y", "Z"};
    for (int i = 0; i < 3; i++) {
        tn_vec3 direction = tn_mat3_apply(&view->axes, (tn_vec3){i == 0, i == 1, i == 2});
        tn_vec3 outward = tn_vec3_normalize((tn_vec3){direction.x, direction.y, 0});
        svg_font font = {.size = 11, .color = DIM_FOREGROUND, .anchor = SVG_MIDDLE};
        svg_draw_line(out, x, y, x + 22 * direction.x, y - 22 * direction.y,
                      (svg_style){0, DIM_FOREGROUND, 1, 0});
        svg_draw_text(out, x + 22 * direction.x + 8 * outward.x,
                      y - 22 * direction.y - 8 * outward.y + 4, font, names[i]);
    }
}

static tenon_status draw_perspective(tn_string_builder *out, const drawing *contents,
                                     const page_layout *page) {
    svg_box area = draw_panel(out, page->perspective, "Perspective", "");
    double length = tn_vec3_length(page->size);
    // From above, and more from the side on which the object is longer.
    tn_vec3 back = tn_vec3_normalize(page->size.z > page->size.x ? (tn_vec3){1, 0.45, 0.62}
                                                                 : (tn_vec3){0.62, 0.45, 1});
    tn_vec3 right = tn_vec3_normalize(tn_vec3_cross((tn_vec3){0, 1, 0}, back));
    camera view = {{right, tn_vec3_cross(back, right), back}, page->center, 2.4 * length, 1, 0, 0};
    tn_bounds bounds = compute_bounds(contents, &view);
    tn_vec3 size = tn_vec3_max(tn_get_bounds_size(&bounds), (tn_vec3){length / 64, length / 64, 0});
    view.scale = fmin((area.width - 3 * PADDING) / size.x, (area.height - PADDING) / size.y);
    view.x = area.x + area.width / 2 - tn_get_bounds_center(&bounds).x * view.scale;
    view.y = area.y + area.height / 2 - 6 - tn_get_bounds_center(&bounds).y * view.scale;
    TN_TRY(draw_view(out, contents, &view, nullptr));
    draw_axes(out, &view, area.x + 40, area.y + area.height - 30);
    return TENON_OK;
}

static void draw_legend_part(tn_string_builder *out, const merged_object *object, uint32_t index,
                             double x, double y) {
    const object_part *part = &object->parts[index];
    svg_color color = svg_get_palette_color(index);
    svg_style solid = {color, svg_mix(color, FOREGROUND, 0.72), 0.9, 0};
    svg_draw_rect(out, (svg_box){x, y - 11, 13, 13}, 3,
                  part->piece_count > 0 ? solid : (svg_style){0, color, 1.6, 0});
    const char *name = part->item.name;
    svg_font font = body_font;
    font.max_width = 140;
    svg_draw_text(out, x + 22, y, font, name);
    svg_font right = {.size = 12, .color = DIM_FOREGROUND, .anchor = SVG_END};
    right.max_width = LEGEND_WIDTH - 52 - svg_measure_text(font, name);
    svg_draw_text(out, x + LEGEND_WIDTH - 28, y, right, object->paths[part->part]);
}

static void draw_legend(tn_string_builder *out, const merged_object *object, svg_box panel) {
    bool has_hollow = false;
    for (uint32_t i = 0; i < object->part_count; i++) {
        has_hollow |= object->parts[i].piece_count == 0;
    }
    draw_panel(out, panel, "Parts", has_hollow ? "hollow: adds no piece" : "");
    double x = panel.x + 14;
    double y = panel.y + CAPTION + 4;
    for (uint32_t i = 0; i < object->part_count && i < MAX_LEGEND_PARTS; i++) {
        draw_legend_part(out, object, i, x, y += LEGEND_ROW);
    }
    if (object->part_count > MAX_LEGEND_PARTS) {
        char more[32];
        snprintf(more, sizeof more, "and %u more", object->part_count - MAX_LEGEND_PARTS);
        svg_draw_text(out, x + 22, y + LEGEND_ROW, dim_font, more);
    }
}

static void draw_key(tn_string_builder *out, svg_box panel) {
    svg_box area = draw_panel(out, panel, "Key", "");
    double x = panel.x + 14;
    static const char *const keys[] = {"center of mass", "filled point", "empty point",
                                       "dropped piece"};
    double rows[4];
    for (int i = 0; i < 4; i++) {
        rows[i] = area.y + 18 + i * (LEGEND_ROW - 2);
        svg_draw_text(out, x + 22, rows[i] + 4, dim_font, keys[i]);
    }
    draw_center(out, x + 6.5, rows[0]);
    draw_point(out, x + 6.5, rows[1], true);
    draw_point(out, x + 6.5, rows[2], false);
    svg_draw_rect(out, (svg_box){x - 0.5, rows[3] - 5, 14, 10.5}, 0,
                  get_dropped_style(DIM_FOREGROUND));
}

static void draw_scale(tn_string_builder *out, const page_layout *page) {
    double length;
    int steps = svg_choose_scale_bar(200 / page->scale, &length);
    double y = page->height - FOOTER / 2 - 3;
    double step = length * page->scale;
    for (int i = 0; i < steps; i++) {
        svg_draw_rect(out, (svg_box){MARGIN + i * step, y, step, 5}, 0,
                      (svg_style){i % 2 ? BACKGROUND : FOREGROUND, FOREGROUND, 0.8, 0});
    }
    char text[64];
    snprintf(text, sizeof text, "%g in the front, side and top views", steps * length);
    svg_draw_text(out, MARGIN + steps * step + 8, y + 7, dim_font, text);
}

static void draw_titles(tn_string_builder *out, const merged_object *object,
                        const page_layout *page, const char *assembly_text) {
    tenon_item_info host = object->parts[0].item;
    svg_font title = {.size = 22, .color = FOREGROUND, .is_bold = true, .max_width = 520};
    svg_font dim = {.size = 12, .color = DIM_FOREGROUND, .max_width = PAGE_WIDTH - 2 * MARGIN};
    svg_font right = {.size = 13, .color = FOREGROUND, .anchor = SVG_END};
    svg_draw_text(out, MARGIN, 40, title, host.label[0] != '\0' ? host.label : host.name);
    svg_draw_text(out, MARGIN, 62, dim, assembly_text);
    char text[160];
    tn_vec3 size = tn_vec3_sub(tn_vec3_load(object->high), tn_vec3_load(object->low));
    snprintf(text, sizeof text, "%u piece%s  ·  mass %.4g  ·  %.3g × %.3g × %.3g",
             object->info.piece_count, object->info.piece_count == 1 ? "" : "s", object->info.mass,
             size.x, size.y, size.z);
    svg_draw_text(out, PAGE_WIDTH - MARGIN, 40, right, text);
    dim.anchor = SVG_END;
    snprintf(text, sizeof text, "fingerprint %s", object->fingerprint);
    svg_draw_text(out, PAGE_WIDTH - MARGIN, page->height - FOOTER / 2 + 4, dim, text);
}

static tenon_status draw_page(tn_string_builder *out, drawing *contents,
                              const char *assembly_text) {
    const merged_object *object = contents->object;
    page_layout page;
    TN_TRY(list_points(contents));
    compute_layout(&page, contents);
    svg_begin(out, PAGE_WIDTH, page.height, assembly_text);
    svg_draw_rect(out, (svg_box){0, 0, PAGE_WIDTH, ceil(page.height)}, 0,
                  (svg_style){.fill = BACKGROUND});
    draw_titles(out, object, &page, assembly_text);
    TN_TRY(draw_perspective(out, contents, &page));
    draw_legend(out, object, page.legend);
    draw_key(out, page.key);
    TN_TRY(draw_orthographic_views(out, contents, &page));
    draw_scale(out, &page);
    svg_end(out);
    return out->status;
}

tenon_status render_shape_svg(tn_string_builder *out, const merged_object *object) {
    drawing contents = {.object = object};
    tn_string_builder text = {};
    const char *assembly_text = format_assembly(&text, object->assembly);
    tenon_status status = text.status ? text.status : draw_page(out, &contents, assembly_text);
    free(text.data);
    free(contents.points);
    return status;
}
