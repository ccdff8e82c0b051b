// Appends SVG to a string builder. Lengths are in pixels, with Y down. All text is escaped, so it
// may be untrusted.
#ifndef TN_TOOLS_RENDER_SVG_H
#define TN_TOOLS_RENDER_SVG_H

#include <stdint.h>

#include "compiler/base/string_builder.h"

// 0xRRGGBBAA; 0 means no paint.
typedef uint32_t svg_color;

// Interpolates linearly, with `fraction` clamped to 0 (`from`) to 1 (`to`).
svg_color svg_mix(svg_color from, svg_color to, double fraction);

// A categorical palette: any `index` has a color that is distinct from its neighbors'.
svg_color svg_get_palette_color(uint32_t index);

// Sets `*unit` to a power of ten, and returns the most units (1, 2 or 5) that fit in `max_length`.
int svg_choose_scale_bar(double max_length, double *unit);

typedef struct svg_style {
    svg_color fill;
    svg_color stroke;
    double width; // of the stroke
    double dash;  // the length of its dashes, or 0
} svg_style;

typedef struct svg_box {
    double x, y, width, height;
} svg_box;

static inline bool svg_boxes_overlap(svg_box a, svg_box b) {
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
           b.y < a.y + a.height;
}

void svg_begin(tn_string_builder *out, double width, double height, const char *title);
void svg_end(tn_string_builder *out);

// SVG viewers show `title` as a tooltip.
void svg_begin_group(tn_string_builder *out, const char *title);
void svg_end_group(tn_string_builder *out);

void svg_draw_rect(tn_string_builder *out, svg_box box, double corner_radius, svg_style style);
void svg_draw_circle(tn_string_builder *out, double x, double y, double radius, svg_style style);
void svg_draw_line(tn_string_builder *out, double x1, double y1, double x2, double y2,
                   svg_style style);

// A path of subpaths, each of which starts with svg_move_to. An empty path writes nothing.
typedef struct svg_path {
    tn_string_builder *out;
    bool has_begun;
} svg_path;

void svg_move_to(svg_path *path, double x, double y);
void svg_line_to(svg_path *path, double x, double y);
void svg_close_subpath(svg_path *path);
void svg_end_path(svg_path *path, svg_style style);

typedef enum svg_anchor {
    SVG_START,
    SVG_MIDDLE,
    SVG_END
} svg_anchor;

typedef struct svg_font {
    double size;
    svg_color color;
    svg_anchor anchor;
    bool is_bold;
    svg_color halo;   // an outline that keeps the text legible over graphics
    double max_width; // longer text is truncated with an ellipsis; 0 for no limit
} svg_font;

// `y` is the baseline.
void svg_draw_text(tn_string_builder *out, double x, double y, svg_font font, const char *text);

// An overestimate, as the viewer chooses the font.
double svg_measure_text(svg_font font, const char *text);

#endif
