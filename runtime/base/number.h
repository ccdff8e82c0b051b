// Numbers as text, the same in every locale and on every platform.
#ifndef TN_BASE_NUMBER_H
#define TN_BASE_NUMBER_H

#include "text.h"

// Reads the decimal number at the start of the text (`010`, `+2`, `.5`, `1e3`), correctly rounded.
// Returns how many bytes it took: 0 if there is none. One too large for a double is infinite.
size_t tn_scan_number(tn_text text, double *number);

// Whether the whole text, spaces around it aside, is one finite number.
bool tn_parse_number(tn_text text, double *number);

// Writes the shortest text that round-trips. It has no '+', and is valid JSON. `number` must be
// finite.
void tn_write_number(tn_writer *writer, double number);

// Writes `number` rounded to at most `digits` (1 to 17) significant digits.
void tn_write_rounded(tn_writer *writer, double number, int digits);

// ---- Literals of bools, colors and number lists, shared by definitions and assembly text ----

// true/false, yes/no, on/off or 1/0, in any case.
bool tn_parse_bool(tn_text text, bool *value);

// Parses numbers separated by spaces or commas, optionally in [brackets] or {braces} as in Valve's
// formats. Returns the count, or 0 on a syntax error or more than `capacity` numbers.
size_t tn_parse_numbers(tn_text text, double *numbers, size_t capacity);

// #rrggbb[aa], or three or four numbers from 0 to 255. The result is 0xRRGGBBAA.
bool tn_parse_color(tn_text text, uint32_t *color);
bool tn_pack_color(const double *numbers, size_t count, uint32_t *color);

typedef struct tn_color_error {
    char text[96];
} tn_color_error;

// Whether the numbers are a color on a scale of 0 to 1: one is fractional, and none is above 1. The
// two functions above reject such a color. If so, `error` names the color that was likely meant.
bool tn_detect_unit_color(const double *numbers, size_t count, tn_color_error *error);
bool tn_detect_unit_color_text(tn_text text, tn_color_error *error);

#endif
