// Scans raw tokens and macro definitions.
#include "compiler/read/keyvalues/keyvalues.h"
#include "runtime/base/name.h"
#include "tokens.h"

static bool report_scan_error(tn_reader *reader, const tn_qc_cursor *cursor, const char *at,
                              const char *message) {
    tn_error(reader->log, tn_get_source_location(cursor->source, at), "%s", message);
    return false;
}

static bool skip_whitespace(tn_reader *reader, tn_qc_cursor *cursor) {
    for (;;) {
        const char *at = cursor->at += strspn(cursor->at, " \t\n\v\f");
        if (*at == ';' || *at == '#' || strncmp(at, "//", 2) == 0) {
            cursor->at += strcspn(at, "\n");
        } else if (strncmp(at, "/*", 2) == 0) {
            const char *end = strstr(at + 2, "*/");
            if (!end) {
                return report_scan_error(reader, cursor, at, "this comment is never closed");
            }
            cursor->at = end + 2;
        } else {
            return true;
        }
    }
}

static bool scan_quoted(tn_reader *reader, tn_qc_cursor *cursor, tn_qc_token *token) {
    const char *quote = cursor->at;
    token->kind = TN_QC_QUOTED;
    token->text = (tn_text){quote + 1, strcspn(quote + 1, "\"")};
    const char *end = quote + 1 + token->text.length;
    // If a word follows immediately, the apparent closing quote opens another string.
    if (!*end ||
        (tn_text_contains(token->text, '\n') && tn_measure_name_char((tn_text){end + 1, 1}))) {
        return report_scan_error(reader, cursor, quote, "this quote is not closed on its line");
    }
    cursor->at = end + 1;
    return true;
}

static bool scan_bare(tn_reader *reader, tn_qc_cursor *cursor, tn_qc_token *token) {
    const char *at = cursor->at;
    token->text.length = strcspn(at, " \t\n\v\f;");
    bool is_brace = token->text.length == 1 && (*at == '{' || *at == '}');
    token->kind = !is_brace ? TN_QC_BARE : *at == '{' ? TN_QC_OPEN : TN_QC_CLOSE;
    cursor->at += token->text.length;
    // A command with an invisible character attached would be unknown, and so silently skipped.
    for (; at < cursor->at; at++) {
        const char *cause = tn_describe_invisible(at);
        if (cause) {
            return report_scan_error(reader, cursor, at, cause);
        }
    }
    return true;
}

bool tn_qc_scan_token(tn_reader *reader, tn_qc_cursor *cursor, tn_qc_token *token) {
    bool is_valid = skip_whitespace(reader, cursor);
    const char *at = cursor->at;
    *token = (tn_qc_token){.text = {at, 0}, .location = tn_get_source_location(cursor->source, at)};
    if (!is_valid || !*at) {
        return is_valid;
    }
    if (tn_is_condition_start(at)) {
        token->kind = TN_QC_CONDITION;
        token->is_true = tn_read_condition(reader, cursor->source, &cursor->at);
        return true;
    }
    return (*at == '"' ? scan_quoted : scan_bare)(reader, cursor, token) &&
           tn_reader_check_text(reader, cursor->source, token->text);
}

// ---- Macro definitions ----

// Returns the length of `line` before its first \\ continuation marker, or its whole length.
static size_t measure_until_continuation(const char *line) {
    size_t length = 0;
    while (line[length] && line[length] != '\n' && strncmp(line + length, "\\\\", 2) != 0) {
        length++;
    }
    return length;
}

static const char *find_end_of_definition(const char *at) {
    while (*(at += measure_until_continuation(at)) == '\\') {
        at += strcspn(at, "\n");
        at += *at == '\n';
    }
    return at;
}

// Returns a separately scannable copy of `part`, blanked from each \\ to the end of its line.
static tn_source copy_part(tn_arena *arena, const tn_source *source, tn_text part) {
    char *copy = tn_arena_copy_string(arena, part);
    for (char *at = copy; *(at += measure_until_continuation(at));) {
        size_t rest = strcspn(at, "\n");
        memset(at, ' ', rest);
        at += rest + (at[rest] == '\n');
    }
    return (tn_source){.text = {copy, part.length},
                       .start = tn_get_source_location(source, part.data),
                       .is_utf8 = source->is_utf8};
}

static bool read_signature(tn_reader *reader, const tn_source *signature, tn_qc_macro *macro) {
    tn_qc_cursor cursor = {signature, signature->text.data};
    tn_qc_token word;
    if (!tn_qc_scan_token(reader, &cursor, &word)) {
        return false;
    }
    if (!tn_qc_is_string(&word)) {
        tn_error(reader->log, word.location, "$definemacro needs a name, on the same line");
        return false;
    }
    macro->name = word.text;
    while (tn_qc_scan_token(reader, &cursor, &word)) {
        if (word.kind == TN_QC_END) {
            return true;
        }
        tn_key_set(&macro->parameters, reader->arena, word.text, macro->parameter_count++);
    }
    return false;
}

const tn_qc_macro *tn_qc_read_macro(tn_reader *reader, tn_qc_cursor *cursor) {
    tn_text first_line = {cursor->at, measure_until_continuation(cursor->at)};
    const char *body = first_line.data + first_line.length;
    cursor->at = find_end_of_definition(body);
    tn_qc_macro *macro = TN_NEW(reader->arena, tn_qc_macro, 1);
    macro->body =
        copy_part(reader->arena, cursor->source, (tn_text){body, (size_t)(cursor->at - body)});
    tn_source signature = copy_part(reader->arena, cursor->source, first_line);
    return read_signature(reader, &signature, macro) ? macro : nullptr;
}
