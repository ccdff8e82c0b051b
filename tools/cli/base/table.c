#include "table.h"

#include <stdlib.h>

#include "tools/report/unicode.h"

enum {
    GAP = 2,
    MAX_COLUMN_WIDTH = 160 // so that one huge label does not pad every other row
};

// A cell's text ends at the next cell's `start`.
typedef struct cell {
    size_t start;
    size_t column;
    cell_kind kind;
} cell;

tn_string_builder *begin_cell(table *rows, cell_kind kind) {
    if (rows->count == rows->capacity) {
        rows->capacity = 2 * rows->capacity + 64;
        rows->cells = resize_array(rows->cells, rows->capacity, sizeof(cell));
    }
    rows->cells[rows->count++] = (cell){rows->text.length, rows->column++, kind};
    if (rows->column > rows->column_count) {
        rows->column_count = rows->column;
    }
    reserve_bytes(&rows->text, 0);
    return &rows->text;
}

void add_cell(table *rows, style text_style, const char *text) {
    put_styled(begin_cell(rows, CELL_LEFT), text_style, text);
}

void end_row(table *rows) {
    rows->column = 0;
}

static bool is_last_in_row(const table *rows, size_t index) {
    return index + 1 == rows->count || rows->cells[index + 1].column == 0;
}

static size_t get_cell_length(const table *rows, size_t index) {
    size_t end = index + 1 < rows->count ? rows->cells[index + 1].start : rows->text.length;
    return end - rows->cells[index].start;
}

// The text is sanitized, so its only escapes are color codes, which end in 'm' and have no width.
static size_t get_cell_width(const table *rows, size_t index) {
    const char *text = rows->text.data + rows->cells[index].start;
    const char *end = text + get_cell_length(rows, index);
    size_t width = 0;
    for (const char *code; (code = memchr(text, '\033', (size_t)(end - text))) != nullptr;) {
        width += get_text_width(text, (size_t)(code - text));
        const char *last = memchr(code, 'm', (size_t)(end - code));
        text = last != nullptr ? last + 1 : end;
    }
    return width + get_text_width(text, (size_t)(end - text));
}

void print_table(table *rows) {
    size_t *widths = resize_array(nullptr, rows->column_count, sizeof *widths);
    memset(widths, 0, rows->column_count * sizeof *widths);
    for (size_t i = 0; i < rows->count; i++) {
        size_t width = is_last_in_row(rows, i) ? 0 : get_cell_width(rows, i);
        size_t *column_width = &widths[rows->cells[i].column];
        *column_width = width > *column_width && width <= MAX_COLUMN_WIDTH ? width : *column_width;
    }
    size_t pending_spaces = rows->indent; // deferred, to avoid trailing spaces
    for (size_t i = 0; i < rows->count; i++) {
        const cell *entry = &rows->cells[i];
        size_t column_width = widths[entry->column];
        size_t width = get_cell_width(rows, i);
        size_t padding = column_width > width ? column_width - width : 0;
        bool gap = entry->column > 0 && entry->kind != CELL_JOINED && column_width + width > 0;
        pending_spaces += (gap ? GAP : 0) + (entry->kind == CELL_RIGHT ? padding : 0);
        if (get_cell_length(rows, i) > 0) {
            put_spaces(output, pending_spaces);
            put_bytes(output, rows->text.data + entry->start, get_cell_length(rows, i));
            pending_spaces = 0;
        }
        pending_spaces += entry->kind == CELL_RIGHT ? 0 : padding;
        if (is_last_in_row(rows, i)) {
            put_char(output, '\n');
            flush_output_if_full();
            pending_spaces = rows->indent;
        }
    }
    free(widths);
    free(rows->cells);
    free(rows->text.data);
}
