#include "yaml.h"

#include "runtime/base/text.h"

// ---- Input that is rejected before parsing ----

bool tn_yaml_report_unsupported_input(tn_diagnostics *log, const tn_source *source) {
    // libyaml follows YAML 1.1, where these three characters end a line, but JSON, YAML 1.2 and
    // most editors treat them as text. One would silently end a comment, or change a string's
    // whitespace.
    const char *end = source->text.data + source->text.length;
    for (const char *lead = "\xC2\xE2"; *lead; lead++) {
        for (const char *at = source->text.data; (at = strchr(at, *lead)); at++) {
            uint32_t c = 0;
            tn_utf8_decode(at, (size_t)(end - at), &c);
            if (c == 0x85 || c == 0x2028 || c == 0x2029) {
                tn_error(log, tn_get_source_location(source, at),
                         "U+%04X is a line break to some programs and not to others; delete it, "
                         "or write \\u%04X in double quotes",
                         c, c);
                return true;
            }
        }
    }
    // libyaml takes time quadratic in the number of %TAG directives, within one call.
    for (const char *at = source->text.data; (at = strchr(at, '%')); at++) {
        if ((at == source->text.data || at[-1] == '\n') && strncmp(at, "%TAG", 4) == 0) {
            tn_error(log, tn_get_source_location(source, at),
                     "%%TAG declares YAML tags, and Tenon has none; delete the line");
            return true;
        }
    }
    return false;
}

// ---- Mistakes that are valid YAML ----

bool tn_yaml_report_split_call(tn_diagnostics *log, const tn_node *scalar) {
    int64_t open = 0;
    for (uint32_t i = 0; i < scalar->length; i++) {
        open += (scalar->text[i] == '(') - (scalar->text[i] == ')');
    }
    if (open > 0) {
        tn_error(log, scalar->location,
                 "inside { } or [ ] a comma ends the value, which cuts this one off at '%.*s'; put "
                 "the whole expression in quotes",
                 TN_QUOTED(tn_get_node_text(scalar)));
    }
    return open > 0;
}

static void report_missing_space(tn_diagnostics *log, tn_location colon) {
    tn_error(log, colon, "a space is missing after this ':'; YAML needs one between key and value");
}

void tn_yaml_report_key_without_colon(tn_diagnostics *log, const tn_node *entry,
                                      const tn_node *previous) {
    const char *colon = memchr(entry->key, ':', entry->key_length);
    if (colon) {
        report_missing_space(log, entry->key_location + (tn_location)(colon - entry->key));
    } else if (previous && previous->kind == TN_SCALAR && previous->length > 0 &&
               previous->location + previous->length + 1 == entry->key_location &&
               tn_is_digit(previous->text[previous->length - 1]) && tn_is_digit(entry->key[0])) {
        tn_error(log, entry->key_location - 1,
                 "the comma in '%.*s,%.*s' ends the value; a decimal number takes a point, as in "
                 "0.5",
                 TN_QUOTED(tn_get_node_text(previous)), TN_QUOTED(tn_get_node_key(entry)));
    }
}

bool tn_yaml_report_unquoted_color(tn_diagnostics *log, const tn_source *source, const char *at) {
    at += strspn(at, " \t");
    int digits = 0;
    while (*at == '#' && digits <= 8 && tn_parse_hex_digit(at[1 + digits]) >= 0) {
        digits++;
    }
    if ((digits != 6 && digits != 8) || !strchr(" \t\n,]}", at[1 + digits])) {
        return false;
    }
    tn_error(log, tn_get_source_location(source, at),
             "'#' starts a comment, which leaves this value empty; put the color in quotes: "
             "\"%.*s\"",
             1 + digits, at);
    return true;
}

// ---- Syntax errors ----
//
// libyaml has no error codes, so its messages are matched by substring. If they change, the
// diagnostics fall back to libyaml's text.

static tn_location get_location(const tn_yaml_failure *failure, const char *at) {
    return tn_get_source_location(failure->source, at);
}

static const char *find_line_start(const tn_yaml_failure *failure, const char *at) {
    const tn_source *source = failure->source;
    return source->text.data +
           source->line_starts[tn_find_source_line(source, get_location(failure, at)) - 1];
}

static bool report_tab(tn_diagnostics *log, const tn_yaml_failure *failure) {
    const char *line = find_line_start(failure, failure->at);
    const char *tab = memchr(line, '\t', strspn(line, " \t"));
    if (*failure->at != '\t' && (!tab || failure->open_bracket)) {
        return false;
    }
    tn_error(log, get_location(failure, tab ? tab : failure->at),
             "YAML can't be indented with a tab; use spaces");
    return true;
}

// In flow context, the comment also includes the closing bracket.
static bool report_color_in_brackets(tn_diagnostics *log, const tn_yaml_failure *failure) {
    const char *at = failure->open_bracket ? failure->open_bracket
                                           : find_line_start(failure, failure->context_at);
    for (; at < failure->at; at++) {
        if (strchr(":,[", *at) && tn_yaml_report_unquoted_color(log, failure->source, at + 1)) {
            return true;
        }
    }
    return false;
}

// Returns the ':' of a line that starts like `damage:5`, or nullptr.
static const char *find_colon_without_space(const char *line) {
    const char *key = line + strspn(line, " -");
    const char *colon = key + strcspn(key, ":\n#\"'{[");
    return colon > key && *colon == ':' && colon[1] && !tn_is_space(colon[1]) ? colon : nullptr;
}

static bool report_colon_without_space(tn_diagnostics *log, const tn_yaml_failure *failure) {
    const char *colon = nullptr;
    if (strstr(failure->problem, "unexpected ':'")) {
        colon = failure->at;
    } else if (strstr(failure->problem, "expected ':'")) {
        colon = find_colon_without_space(failure->context_at);
    } else if (strstr(failure->problem, "mapping values") && failure->last_end) {
        // The key started a multi-line plain scalar.
        const char *next = failure->last_end + strspn(failure->last_end, ": \n");
        bool is_same_line =
            find_line_start(failure, failure->last_end) == find_line_start(failure, next);
        colon = find_colon_without_space(is_same_line ? find_line_start(failure, next) : next);
        colon =
            colon || !failure->last_start ? colon : find_colon_without_space(failure->last_start);
    }
    if (colon && colon <= failure->at) {
        report_missing_space(log, get_location(failure, colon));
    }
    return colon && colon <= failure->at;
}

static bool is_adjacent_to_last_token(const tn_yaml_failure *failure) {
    return failure->last_start && strstr(failure->problem, "did not find expected") &&
           failure->last_end + strspn(failure->last_end, " \t") == failure->at && *failure->at &&
           *failure->at != '\n';
}

// Returns the indicator character at the start of a value that caused the error, or nullptr.
static const char *find_indicator(const tn_yaml_failure *failure) {
    if (strstr(failure->context, "scanning an alias") || strstr(failure->context, "an anchor") ||
        strstr(failure->context, "a tag") || strstr(failure->problem, "expected comment")) {
        return failure->context_at;
    }
    bool is_within_line = failure->at > find_line_start(failure, failure->at) +
                                            strspn(find_line_start(failure, failure->at), " ");
    if (strstr(failure->problem, "cannot start any token") ||
        (strstr(failure->problem, "entries are not allowed") && is_within_line)) {
        return failure->at;
    }
    return nullptr;
}

// Returns the start of a value that needs quotes, or nullptr.
static const char *find_unquoted_start(const tn_yaml_failure *failure) {
    const char *indicator = find_indicator(failure);
    if (indicator) {
        // libyaml scans a list item's whole line before it parses any of it.
        const char *item = find_line_start(failure, indicator);
        item += strspn(item, " -");
        bool is_in_item = item < indicator && strchr("'\"[", *item) &&
                          !memchr(item, ':', (size_t)(indicator - item));
        return is_in_item ? item : indicator;
    }
    bool may_lack_comma =
        failure->open_bracket &&
        (strchr("\"{", *failure->at) || failure->at[strcspn(failure->at, ": \n")] == ':');
    bool has_trailing_text =
        is_adjacent_to_last_token(failure) && !strchr("]}", *failure->at) && !may_lack_comma;
    return has_trailing_text && strchr("'\"[*", *failure->last_start) ? failure->last_start
                                                                      : nullptr;
}

// Detects a quoted scalar whose apparent closing quote opens a string on a later line.
static bool report_unclosed_quote(tn_diagnostics *log, const tn_yaml_failure *failure) {
    bool is_open = failure->last_start && failure->last_end == failure->at &&
                   (*failure->last_start == '"' || *failure->last_start == '\'') &&
                   find_line_start(failure, failure->at) > failure->last_start;
    if (is_open) {
        tn_error(log, get_location(failure, failure->last_start),
                 "this quote is not closed on its line");
    }
    return is_open;
}

// libyaml limits a simple key to MAX_KEY_LENGTH characters, and then reports its ':' as unexpected.
static bool report_long_key(tn_diagnostics *log, const tn_yaml_failure *failure) {
    constexpr int MAX_KEY_LENGTH = 1024;
    const char *key = strstr(failure->context, "simple key") ? failure->context_at
                      : failure->last_end == failure->at     ? failure->last_start
                                                             : nullptr;
    bool is_long = key && *failure->at == ':' && failure->at - key > MAX_KEY_LENGTH &&
                   key >= find_line_start(failure, failure->at);
    if (is_long) {
        tn_error(log, get_location(failure, key), "a key is limited to %d characters",
                 MAX_KEY_LENGTH);
    }
    return is_long;
}

// Detects artifacts of text copied from a web page, between the last token's line and the error.
static bool report_paste_artifact(tn_diagnostics *log, const tn_yaml_failure *failure) {
    const char *at =
        find_line_start(failure, failure->last_start ? failure->last_start : failure->last_end);
    for (; at <= failure->at && *at; at++) {
        bool starts_line = at == failure->source->text.data || at[-1] == '\n';
        bool is_spacing = starts_line || at[-1] == ':' || at[-1] == '-';
        const char *cause = is_spacing ? tn_describe_invisible(at) : nullptr;
        if (starts_line && strncmp(at, "```", 3) == 0) {
            cause = "this is a Markdown fence; delete the line";
        }
        if (cause) {
            tn_error(log, get_location(failure, at), "%s", cause);
            return true;
        }
    }
    return false;
}

static void report_generic_error(tn_diagnostics *log, const tn_yaml_failure *failure) {
    tn_location here = get_location(failure, failure->at);
    tn_location context = get_location(failure, failure->context_at);
    if (strstr(failure->context, "quoted scalar") && strstr(failure->problem, "found unexpected")) {
        tn_error(log, context, "this quote is never closed");
    } else if (strstr(failure->problem, "escape") || strstr(failure->problem, "hexdecimal")) {
        tn_error(log, here,
                 "in double quotes '\\' starts an escape, and this is none; write '\\\\'");
    } else if (strstr(failure->problem, "expected ':'")) {
        tn_error(log, context, "expected 'key: value' here, but there is no ':'");
    } else if (strstr(failure->problem, "expected ','")) {
        tn_error(log, here, "expected ',' or '%c'", strstr(failure->problem, "]") ? ']' : '}');
        tn_note(log, context, "the bracket was opened here");
    } else if (strstr(failure->context, "parsing a block") && !is_adjacent_to_last_token(failure) &&
               !strchr("]},", *failure->at)) {
        tn_error(log, here,
                 "this line does not continue the block above it; check its indentation");
    } else {
        tn_error(log, here, "this is not valid YAML: %s%s%s", failure->problem,
                 *failure->context ? " " : "", failure->context);
    }
}

void tn_yaml_report_failure(tn_diagnostics *log, const tn_yaml_failure *failure) {
    if (report_tab(log, failure) || report_paste_artifact(log, failure) ||
        report_unclosed_quote(log, failure) || report_long_key(log, failure) ||
        report_color_in_brackets(log, failure) || report_colon_without_space(log, failure)) {
        return;
    }
    const char *start = find_unquoted_start(failure);
    if (start) {
        tn_error(log, get_location(failure, start),
                 "YAML gives a special meaning to a value that starts with %c; put the whole "
                 "value in %squotes",
                 *start,
                 *start == '"'    ? "single "
                 : *start == '\'' ? "double "
                                  : "");
    } else if (strstr(failure->problem, "mapping values")) {
        const char *line = find_line_start(failure, failure->at);
        bool has_key = memchr(line, ':', (size_t)(failure->at - line)) != nullptr;
        tn_error(log, get_location(failure, failure->at), "%s",
                 has_key ? "a second ': ' on one line; put the whole value in quotes, or start a "
                           "new line"
                         : "this key is indented under a value; line it up with the keys beside "
                           "it, or add the ':' that the line above lacks");
    } else if (failure->open_bracket && is_adjacent_to_last_token(failure) && *failure->at == '[') {
        tn_error(log, get_location(failure, failure->last_start),
                 "inside { } or [ ] a '[' ends the value; put the whole expression in quotes");
    } else {
        report_generic_error(log, failure);
    }
}
