// Aligned columns. A row's last cell, and any very long cell, does not affect the column's width.
#ifndef TN_TOOLS_CLI_BASE_TABLE_H
#define TN_TOOLS_CLI_BASE_TABLE_H

#include "output.h"

typedef enum cell_kind {
    CELL_LEFT,
    CELL_RIGHT,
    CELL_JOINED // left-aligned with no gap before it, for a number's fractional part
} cell_kind;

// Zero-initialize it, except for `indent`.
typedef struct table {
    size_t indent;
    tn_string_builder text;
    struct cell *cells;
    size_t count;
    size_t capacity;
    size_t column; // of the next cell
    size_t column_count;
} table;

// Starts the next cell, and returns the builder for its text.
tn_string_builder *begin_cell(table *rows, cell_kind kind);

// Adds a cell with sanitized `text`.
void add_cell(table *rows, style text_style, const char *text);

void end_row(table *rows);

// Prints and frees `rows`.
void print_table(table *rows);

#endif
