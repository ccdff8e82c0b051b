#include "diagnostics.h"

#include <stdlib.h>
#include <utf8proc.h>

#include "runtime/base/name.h"

// ---- Gathering ----

static void add_diagnostic(tn_diagnostics *log, tn_diagnostic diagnostic, const char *format,
                           va_list arguments) {
    char *message = tn_arena_format_list(log->arena, format, arguments);
    tn_utf8_make_printable(message);
    diagnostic.message = message;
    TN_PUSH(log->arena, log->list, diagnostic);
    log->error_count += diagnostic.severity == TENON_ERROR;
}

void tn_error(tn_diagnostics *log, tn_location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_diagnostic(log, (tn_diagnostic){.severity = TENON_ERROR, .location = location}, format,
                   arguments);
    va_end(arguments);
}

void tn_warning(tn_diagnostics *log, tn_location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_diagnostic(log, (tn_diagnostic){.severity = TENON_WARNING, .location = location}, format,
                   arguments);
    va_end(arguments);
}

void tn_file_error(tn_diagnostics *log, const char *path, const char *format, ...) {
    const char *kept = path ? tn_arena_copy_string(log->arena, tn_make_text(path)) : nullptr;
    va_list arguments;
    va_start(arguments, format);
    add_diagnostic(log, (tn_diagnostic){.severity = TENON_ERROR, .path = kept}, format, arguments);
    va_end(arguments);
}

void tn_note(tn_diagnostics *log, tn_location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_diagnostic(log, (tn_diagnostic){.severity = TENON_NOTE, .location = location}, format,
                   arguments);
    va_end(arguments);
}

void tn_diagnostics_append(tn_diagnostics *log, const tn_diagnostics *other) {
    TN_EACH (const tn_diagnostic, diagnostic, other->list) {
        TN_PUSH(log->arena, log->list, *diagnostic);
    }
    log->error_count += other->error_count;
}

// ---- Ordering ----

// A diagnostic whose position no longer depends on the order in which sources were loaded.
typedef struct located_diagnostic {
    const tn_diagnostic *diagnostic;
    const tn_source *source; // nullptr if it has no location
    const char *path;
    const char *real_path;
    int64_t offset; // -1 if it has no location
    uint32_t line;
    uint32_t column;
} located_diagnostic;

// An error or a warning, then its notes.
typedef struct group {
    const located_diagnostic *members;
    uint32_t count;
} group;

static located_diagnostic locate_diagnostic(const tn_diagnostic *diagnostic,
                                            const tn_sources *sources) {
    if (diagnostic->location == TN_NO_LOCATION) {
        const char *path = diagnostic->path ? diagnostic->path : "";
        return (located_diagnostic){diagnostic, nullptr, path, path, .offset = -1};
    }
    const tn_source *source =
        tn_source_get(sources, tn_find_source_index(sources, diagnostic->location));
    return (located_diagnostic){diagnostic, source, source->path, source->real_path,
                                .offset = diagnostic->location - source->start};
}

static int compare_numbers(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

static int compare_groups(const group *a, const group *b, bool by_real_path) {
    for (uint32_t i = 0; i < a->count && i < b->count; i++) {
        const located_diagnostic *x = &a->members[i];
        const located_diagnostic *y = &b->members[i];
        int order = by_real_path ? strcmp(x->real_path, y->real_path) : strcmp(x->path, y->path);
        order = order ? order : compare_numbers(x->offset, y->offset);
        order = order ? order : compare_numbers(x->diagnostic->severity, y->diagnostic->severity);
        order = order ? order : strcmp(x->diagnostic->message, y->diagnostic->message);
        if (order) {
            return order;
        }
    }
    return compare_numbers(a->count, b->count);
}

static int compare_by_path(const void *a, const void *b) {
    return compare_groups(a, b, false);
}

static int compare_by_real_path(const void *a, const void *b) {
    int order = compare_groups(a, b, true);
    return order ? order : compare_by_path(a, b);
}

// Returns the number of groups that remain.
static uint32_t sort_unique_groups(group *groups, uint32_t count) {
    qsort(groups, count, sizeof *groups, compare_by_real_path);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kept == 0 || compare_groups(&groups[kept - 1], &groups[i], true) != 0) {
            groups[kept++] = groups[i];
        }
    }
    qsort(groups, kept, sizeof *groups, compare_by_path);
    return kept;
}

// ---- Excerpts ----

enum {
    MAX_BYTES_BEFORE_CARET = 100, // bytes
    MAX_EXCERPT_BYTES = 160
};

static bool is_continuation_byte(char c) {
    return ((uint8_t)c & 0xC0) == 0x80;
}

// Writes sanitized text, at most four bytes for each one. Returns its width in terminal columns.
static uint32_t write_sanitized(tn_writer *writer, const char *cursor, const char *end) {
    uint32_t width = 0;
    while (cursor < end) {
        uint32_t c = 0;
        size_t size = tn_utf8_decode(cursor, (size_t)(end - cursor), &c);
        bool is_bidi_control = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
        if (c < 0x20 || (c >= 0x7F && c < 0xA0) || is_bidi_control) {
            tn_write(writer, c == '\t' ? "    " : "?");
            width += c == '\t' ? 4 : 1;
        } else {
            tn_write_text(writer, (tn_text){cursor, size});
            width += (uint32_t)utf8proc_charwidth((utf8proc_int32_t)c);
        }
        cursor += size > 0 ? size : 1;
    }
    return width;
}

static void add_excerpt(tn_arena *arena, tenon_diagnostic *result, tn_text line,
                        const char *position) {
    const char *line_end = line.data + line.length;
    const char *start = position - line.data > MAX_BYTES_BEFORE_CARET
                            ? position - MAX_BYTES_BEFORE_CARET
                            : line.data;
    const char *end = line_end - start > MAX_EXCERPT_BYTES ? start + MAX_EXCERPT_BYTES : line_end;
    while (start > line.data && start < position && is_continuation_byte(*start)) {
        start++;
    }
    while (end > position && is_continuation_byte(*end)) {
        end--;
    }
    char buffer[4 * MAX_EXCERPT_BYTES + 8];
    tn_writer writer = {buffer, sizeof buffer, 0};
    tn_write(&writer, start > line.data ? "..." : "");
    result->caret = (uint32_t)writer.length;
    result->caret += write_sanitized(&writer, start, position);
    write_sanitized(&writer, position, end);
    tn_write(&writer, end < line_end ? "..." : "");
    result->excerpt = tn_arena_copy_string(arena, (tn_text){buffer, writer.length});
}

// ---- End positions ----
//
// A location is where a token starts. Each function here returns the length in bytes of the token
// that starts `text`, or 0 if the token is not of its kind.

enum {
    MAX_TOKEN_LENGTH = 1024 // bounds the work for a file that is all on one line
};

// The first text that `message` quotes, such as a name with spaces in it.
static size_t measure_quoted_subject(tn_text text, const char *message) {
    const char *start = strchr(message, '\'');
    const char *end = start ? strchr(start + 1, '\'') : nullptr;
    size_t length = end ? (size_t)(end - start) - 1 : 0;
    return length <= text.length && length > 0 && memcmp(text.data, start + 1, length) == 0 ? length
                                                                                            : 0;
}

// A string with its quotes, or brackets with their contents.
static size_t measure_delimited_token(tn_text text) {
    size_t depth = 0;
    char quote = '\0';
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (quote != '\0') {
            i += quote == '"' && c == '\\';
            quote = c == quote ? '\0' : quote;
        } else if (c == '"' || (c == '\'' && (i == 0 || tn_is_space(text.data[i - 1])))) {
            quote = c;
        } else if (c == '(' || c == '[' || c == '{') {
            depth++;
        } else if (depth == 0) {
            return 0;
        } else if (c == ')' || c == ']' || c == '}') {
            depth--;
        }
        if (depth == 0 && quote == '\0') {
            return i + 1;
        }
    }
    return 0;
}

// A name, number, path or command, or else one character.
static size_t measure_word(tn_text text) {
    size_t length = text.length > 0;
    bool is_word = length > 0 && (tn_measure_name_char(text) > 0 ||
                                  tn_text_contains(tn_make_text("+-#$."), text.data[0]));
    while (length < text.length) {
        tn_text rest = {text.data + length, text.length - length};
        if (!is_continuation_byte(rest.data[0]) &&
            !(is_word &&
              (tn_measure_name_char(rest) > 0 || rest.data[0] == '.' || rest.data[0] == '/'))) {
            break;
        }
        length++;
    }
    return length;
}

static uint32_t count_characters(const char *cursor, const char *end) {
    uint32_t count = 0;
    for (; cursor < end; count++) {
        uint32_t character;
        size_t size = tn_utf8_decode(cursor, (size_t)(end - cursor), &character);
        cursor += size > 0 ? size : 1;
    }
    return count;
}

static void set_end_position(tenon_diagnostic *result, tn_text line, const char *start) {
    size_t rest_length = (size_t)(line.data + line.length - start);
    tn_text text = {start, rest_length < MAX_TOKEN_LENGTH ? rest_length : MAX_TOKEN_LENGTH};
    size_t length = measure_quoted_subject(text, result->message);
    length = length > 0 ? length : measure_delimited_token(text);
    length = length > 0 ? length : measure_word(text);
    result->end_line = result->line;
    result->end_column = result->column + count_characters(start, start + length);
}

// ---- The final list ----

static tn_text get_line_text(const tn_source *source, uint32_t line) {
    size_t start = source->line_starts[line - 1];
    size_t end = line < source->line_count ? source->line_starts[line] - 1 : source->text.length;
    return (tn_text){source->text.data + start, end - start};
}

static void count_columns(tn_arena *arena, located_diagnostic *members, uint32_t count) {
    uint64_t *order = TN_NEW(arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (uint64_t)members[i].diagnostic->location << 32 | i;
    }
    tn_sort_keys(order, count);
    const located_diagnostic *before = nullptr;
    for (uint32_t i = 0; i < count; i++) {
        located_diagnostic *member = &members[(uint32_t)order[i]];
        if (member->source) {
            const char *text = member->source->text.data;
            member->line = tn_find_source_line(member->source, member->diagnostic->location);
            // A whole catalog may be on one line, so the count continues from `before`.
            bool follows =
                before && before->source == member->source && before->line == member->line;
            const char *start =
                follows ? text + before->offset : get_line_text(member->source, member->line).data;
            member->column =
                (follows ? before->column : 1) + count_characters(start, text + member->offset);
        }
        before = member;
    }
}

static tenon_diagnostic export_diagnostic(tn_arena *arena, const located_diagnostic *member) {
    char *file = tn_arena_copy_string(arena, tn_make_text(member->path));
    tn_utf8_make_printable(file);
    tenon_diagnostic result = {.size = sizeof result,
                               .severity = member->diagnostic->severity,
                               .message = member->diagnostic->message,
                               .file = file,
                               .line = member->line,
                               .column = member->column,
                               .excerpt = ""};
    if (member->source) {
        tn_text line = get_line_text(member->source, member->line);
        const char *start = member->source->text.data + member->offset;
        add_excerpt(arena, &result, line, start);
        set_end_position(&result, line, start);
    }
    return result;
}

tn_diagnostic_list tn_diagnostics_finish(const tn_diagnostics *log, const tn_sources *sources) {
    located_diagnostic *members = TN_NEW(log->arena, located_diagnostic, log->list.count);
    group *groups = TN_NEW(log->arena, group, log->list.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < log->list.count; i++) {
        members[i] = locate_diagnostic(&log->list.data[i], sources);
        if (count == 0 || log->list.data[i].severity != TENON_NOTE) {
            groups[count++].members = &members[i];
        }
        groups[count - 1].count++;
    }
    count_columns(log->arena, members, log->list.count);
    count = sort_unique_groups(groups, count);

    tn_diagnostic_list report = {};
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < groups[i].count; j++) {
            TN_PUSH(log->arena, report, export_diagnostic(log->arena, &groups[i].members[j]));
        }
    }
    return report;
}
