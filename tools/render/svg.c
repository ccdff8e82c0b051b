#include "svg.h"

#include <math.h>
#include <stdlib.h>

#include "tools/report/unicode.h"

svg_color svg_mix(svg_color from, svg_color to, double fraction) {
    svg_color mixed = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        double a = from >> shift & 0xFF;
        double b = to >> shift & 0xFF;
        mixed |= (svg_color)(a + (b - a) * fmin(fmax(fraction, 0), 1) + 0.5) << shift;
    }
    return mixed;
}

svg_color svg_get_palette_color(uint32_t index) {
    static const svg_color palette[] = {0x7C93B2FF, 0xF2A541FF, 0x4FB99FFF, 0xE56B6FFF, 0x9B7EDEFF,
                                        0x5AB1EFFF, 0xA3C14AFF, 0xE98FC6FF, 0xB98B5EFF, 0xE8D44DFF};
    if (index < sizeof palette / sizeof *palette) {
        return palette[index];
    }
    // Golden-angle steps never repeat a hue.
    svg_color color = 0xFF;
    for (int channel = 0; channel < 3; channel++) {
        double level = 140 + 20 * (index % 3) + 70 * cos(index * 2.39996 + channel * 2.0944);
        color |= (svg_color)level << (24 - 8 * channel);
    }
    return color;
}

int svg_choose_scale_bar(double max_length, double *unit) {
    *unit = pow(10, floor(log10(max_length)));
    return max_length >= 5 * *unit ? 5 : max_length >= 2 * *unit ? 2 : 1;
}

// Rounds to a hundredth of a pixel.
static void append_length(tn_string_builder *out, double length) {
    tn_append_format(out, "%.10g", isfinite(length) ? round(length * 100) / 100 + 0.0 : 0);
}

static void append_attribute(tn_string_builder *out, const char *name, double length) {
    tn_append_format(out, " %s=\"", name);
    append_length(out, length);
    tn_append_char(out, '"');
}

static void append_paint(tn_string_builder *out, const char *name, svg_color color) {
    if (color == 0) {
        return;
    }
    tn_append_format(out, " %s=\"#%06x\"", name, (unsigned)(color >> 8));
    if ((color & 0xFF) != 0xFF) {
        tn_append_format(out, " %s-opacity=\"%.3f\"", name, (color & 0xFF) / 255.0);
    }
}

static void end_element(tn_string_builder *out, svg_style style) {
    append_paint(out, "fill", style.fill);
    append_paint(out, "stroke", style.stroke);
    if (style.stroke != 0) {
        append_attribute(out, "stroke-width", style.width);
    }
    if (style.dash > 0) {
        append_attribute(out, "stroke-dasharray", style.dash);
    }
    tn_append(out, "/>\n");
}

static void append_escaped(tn_string_builder *out, const char *text, size_t length) {
    for (size_t offset = 0; offset < length;) {
        uint32_t c;
        size_t size = decode_character(text + offset, length - offset, &c);
        if (c == '<' || c == '>' || c == '&') {
            tn_append(out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
        } else if (c >= '\t' && c <= '\r') {
            tn_append_char(out, ' ');
        } else if (tn_is_unprintable(c) || c == REPLACEMENT_CHARACTER || c == 0xFFFE ||
                   c == 0xFFFF) { // the last two are not valid XML
            tn_append_char(out, '?');
        } else {
            tn_append_bytes(out, text + offset, size);
        }
        offset += size;
    }
}

static void append_title(tn_string_builder *out, const char *title) {
    tn_append(out, "<title>");
    append_escaped(out, title, strlen(title));
    tn_append(out, "</title>\n");
}

void svg_begin(tn_string_builder *out, double width, double height, const char *title) {
    width = ceil(width);
    height = ceil(height);
    tn_append_format(out,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%g\" height=\"%g\" "
                     "viewBox=\"0 0 %g %g\"",
                     width, height, width, height);
    tn_append(out, " fill=\"none\" stroke-linejoin=\"round\" stroke-linecap=\"round\""
                   " font-family=\"Inter, Helvetica, Arial, sans-serif\">\n");
    append_title(out, title);
}

void svg_end(tn_string_builder *out) {
    tn_append(out, "</svg>\n");
}

void svg_begin_group(tn_string_builder *out, const char *title) {
    tn_append(out, "<g>");
    append_title(out, title);
}

void svg_end_group(tn_string_builder *out) {
    tn_append(out, "</g>\n");
}

void svg_draw_rect(tn_string_builder *out, svg_box box, double corner_radius, svg_style style) {
    tn_append(out, "<rect");
    append_attribute(out, "x", box.x);
    append_attribute(out, "y", box.y);
    append_attribute(out, "width", box.width);
    append_attribute(out, "height", box.height);
    append_attribute(out, "rx", corner_radius);
    end_element(out, style);
}

void svg_draw_circle(tn_string_builder *out, double x, double y, double radius, svg_style style) {
    tn_append(out, "<circle");
    append_attribute(out, "cx", x);
    append_attribute(out, "cy", y);
    append_attribute(out, "r", radius);
    end_element(out, style);
}

void svg_draw_line(tn_string_builder *out, double x1, double y1, double x2, double y2,
                   svg_style style) {
    svg_path path = {out, false};
    svg_move_to(&path, x1, y1);
    svg_line_to(&path, x2, y2);
    svg_end_path(&path, style);
}

static void append_path_command(svg_path *path, char kind, double x, double y) {
    tn_append(path->out, path->has_begun ? "" : "<path d=\"");
    path->has_begun = true;
    tn_append_char(path->out, kind);
    append_length(path->out, x);
    tn_append_char(path->out, ' ');
    append_length(path->out, y);
}

void svg_move_to(svg_path *path, double x, double y) {
    append_path_command(path, 'M', x, y);
}

void svg_line_to(svg_path *path, double x, double y) {
    append_path_command(path, 'L', x, y);
}

void svg_close_subpath(svg_path *path) {
    tn_append_char(path->out, 'Z');
}

void svg_end_path(svg_path *path, svg_style style) {
    if (path->has_begun) {
        tn_append_char(path->out, '"');
        end_element(path->out, style);
    }
    path->has_begun = false;
}

static double get_column_width(svg_font font) {
    return font.size * (font.is_bold ? 0.64 : 0.58);
}

double svg_measure_text(svg_font font, const char *text) {
    double width = (double)get_text_width(text, strlen(text)) * get_column_width(font);
    return font.max_width > 0 ? fmin(width, font.max_width) : width;
}

// The number of bytes of `text` that fit in `font.max_width`.
static size_t get_fitting_length(svg_font font, const char *text) {
    size_t length = strlen(text);
    if (font.max_width == 0 || svg_measure_text(font, text) < font.max_width) {
        return length;
    }
    size_t offset = 0;
    for (double width = 2 * get_column_width(font); offset < length && width <= font.max_width;) {
        uint32_t c;
        size_t size = decode_character(text + offset, length - offset, &c);
        width += (double)get_text_width(text + offset, size) * get_column_width(font);
        offset += size;
    }
    return offset;
}

static void append_text(tn_string_builder *out, double x, double y, svg_font font, bool is_halo,
                        const char *text) {
    static const char *const anchors[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
    tn_append(out, "<text");
    append_attribute(out, "x", x);
    append_attribute(out, "y", y);
    append_attribute(out, "font-size", font.size);
    append_paint(out, is_halo ? "stroke" : "fill", is_halo ? font.halo : font.color);
    tn_append(out, is_halo ? " stroke-width=\"3\" aria-hidden=\"true\"" : "");
    tn_append(out, anchors[font.anchor]);
    tn_append(out, font.is_bold ? " font-weight=\"600\">" : ">");
    size_t length = get_fitting_length(font, text);
    append_escaped(out, text, length);
    tn_append(out, text[length] != '\0' ? "…</text>\n" : "</text>\n");
}

void svg_draw_text(tn_string_builder *out, double x, double y, svg_font font, const char *text) {
    if (font.halo != 0) {
        append_text(out, x, y, font, true, text);
    }
    append_text(out, x, y, font, false, text);
}
