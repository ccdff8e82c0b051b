#include "keyvalues.h"

#include "compiler/platform/file.h"

// The text ends at its first NUL, which is the sentinel for every loop.
typedef struct parser {
    tn_reader *reader;
    const tn_source *source;
    const char *at; // between tokens, always at the start of the next
    bool has_escapes;
    bool has_stopped;
} parser;

typedef struct token {
    tn_text text;
    tn_location location;
    uint8_t flags; // for a key: the flags to set on its entry
} token;

// ---- Tokens ----

enum {
    SPACE = 1,
    ENDS_BARE = 2,
    ENDS_FAST_PATH = 4 // within quotes
};

static const uint8_t CLASSES[256] = {
    ['\0'] = ENDS_BARE | ENDS_FAST_PATH,
    ['"'] = ENDS_BARE | ENDS_FAST_PATH,
    ['\\'] = ENDS_FAST_PATH,
    ['\n'] = SPACE | ENDS_BARE | ENDS_FAST_PATH,
    [' '] = SPACE | ENDS_BARE,
    ['\t'] = SPACE | ENDS_BARE,
    ['\v'] = SPACE | ENDS_BARE,
    ['\f'] = SPACE | ENDS_BARE,
    ['{'] = ENDS_BARE,
    ['}'] = ENDS_BARE,
};

static bool has_class(char c, uint8_t class) {
    return CLASSES[(uint8_t)c] & class;
}

static tn_location get_location(const parser *p, const char *at) {
    return tn_get_source_location(p->source, at);
}

// Skips the rest of the file after an unrecoverable error.
static void stop_parsing(parser *p) {
    p->at = p->source->text.data + p->source->text.length;
    p->has_stopped = true;
}

static void fail_parsing(parser *p, const char *at, const char *message) {
    if (!p->has_stopped) {
        tn_error(p->reader->log, get_location(p, at), "%s", message);
    }
    stop_parsing(p);
}

static TN_NOINLINE void skip_comments(parser *p) {
    while (p->at[0] == '/' && (p->at[1] == '/' || p->at[1] == '*')) {
        if (p->at[1] == '/') {
            p->at += strcspn(p->at, "\n");
        } else {
            tn_error(p->reader->log, get_location(p, p->at),
                     "KeyValues has no '/*' comments; start each line with '//'");
            const char *end = strstr(p->at + 2, "*/");
            if (!end || tn_reader_is_at_error_limit(p->reader)) {
                stop_parsing(p);
                return;
            }
            p->at = end + 2;
        }
        p->at += strspn(p->at, " \t\n\v\f");
    }
}

static inline void advance_to_token(parser *p, const char *at) {
    while (has_class(*at, SPACE)) {
        at++;
    }
    p->at = at;
    if (TN_UNLIKELY(*at == '/')) {
        skip_comments(p);
    }
}

// Returns whether the \" at `closing_quote` was probably meant as an escape. "dir\" is a valid
// string, but not if it leaves the quotes on the rest of its line unbalanced.
static bool is_probable_escape(const char *closing_quote) {
    const char *at = closing_quote + 1;
    if (!has_class(*at, ENDS_BARE) && !tn_is_condition_start(at) && strncmp(at, "//", 2) != 0) {
        return true;
    }
    bool is_inside = false;
    for (; *at && *at != '\n' && (is_inside || strncmp(at, "//", 2) != 0); at++) {
        if (at[0] == '\\' && at[1] == '"') {
            return !is_inside; // otherwise that string is checked when it is read
        }
        is_inside ^= *at == '"';
    }
    return is_inside;
}

static bool is_escape(const char *at) {
    return at[0] == '\\' && (at[1] == 'n' || at[1] == 't' || at[1] == '\\' || at[1] == '"');
}

static tn_text unescape_string(tn_arena *arena, tn_text escaped) {
    char *text = tn_arena_allocate(arena, escaped.length);
    size_t length = 0;
    for (const char *at = escaped.data; at < escaped.data + escaped.length; at++) {
        char c = *at;
        if (is_escape(at)) {
            at++;
            c = (char)(*at == 'n' ? '\n' : *at == 't' ? '\t' : *at);
        }
        text[length++] = c;
    }
    return (tn_text){text, length};
}

// The slow path, for a string with a backslash or a line break, or in a file that is not UTF-8.
static TN_NOINLINE tn_text read_string_slow(parser *p) {
    const char *start = p->at;
    bool is_quoted = *start == '"';
    const char *end = start + is_quoted;
    while (is_quoted ? *end && *end != '"' : !has_class(*end, ENDS_BARE)) {
        end += is_quoted && p->has_escapes && is_escape(end) ? 2 : 1;
    }
    tn_text text = {start + is_quoted, (size_t)(end - start) - is_quoted};
    if (is_quoted && !*end) {
        fail_parsing(p, start, "this quote is never closed");
    } else if (is_quoted && !p->has_escapes && end[-1] == '\\' && is_probable_escape(end)) {
        fail_parsing(
            p, end - 1,
            "escapes are off, so the quote in \\\" ends the string; --kv-escapes turns them on");
    } else if (is_quoted && tn_text_contains(text, '\n') && !has_class(end[1], ENDS_BARE) &&
               end[1] != '/' && end[1] != '[') {
        // The apparent closing quote opens another string.
        fail_parsing(p, start, "this quote is not closed on its line");
    } else if (!tn_reader_check_text(p->reader, p->source, text)) {
        stop_parsing(p);
    } else {
        advance_to_token(p, end + is_quoted);
    }
    bool has_escapes = is_quoted && p->has_escapes && tn_text_contains(text, '\\');
    return has_escapes ? unescape_string(p->reader->arena, text) : text;
}

static inline token read_string(parser *p) {
    const char *start = p->at;
    bool is_quoted = *start == '"';
    uint8_t ending = is_quoted ? ENDS_FAST_PATH : ENDS_BARE;
    const char *end = start + 1;
    while (!has_class(*end, ending)) {
        end++;
    }
    if (TN_UNLIKELY((is_quoted && *end != '"') || !p->source->is_utf8)) {
        return (token){read_string_slow(p), get_location(p, start), 0};
    }
    advance_to_token(p, end + is_quoted);
    return (token){
        {start + is_quoted, (size_t)(end - start) - is_quoted}, get_location(p, start), 0};
}

// Returns whether all conditions at the cursor are true. Sets TN_NODE_CONDITIONAL if there are any.
static inline bool read_conditions(parser *p, uint8_t *flags) {
    bool is_true = true;
    while (TN_UNLIKELY(tn_is_condition_start(p->at))) {
        const char *at = p->at;
        is_true &= tn_read_condition(p->reader, p->source, &at);
        *flags |= TN_NODE_CONDITIONAL;
        advance_to_token(p, at);
    }
    return is_true;
}

// ---- Blocks ----

// A missing value shifts all later pairs, so the note points at the likely cause.
void tn_report_missing_value(tn_reader *reader, tn_text key, tn_location location, uint32_t first) {
    tn_error(reader->log, location, "the key '%.*s' has no value", TN_QUOTED(key));
    const tn_source *source = reader->include_stack[reader->include_depth - 1];
    for (uint32_t i = first; i < reader->scratch.stack.count; i++) {
        const tn_node *entry = &reader->scratch.stack.data[i];
        if (entry->kind == TN_SCALAR && entry->key_location - source->start < source->text.length &&
            tn_find_source_line(source, entry->key_location) <
                tn_find_source_line(source, entry->location)) {
            tn_note(reader->log, entry->key_location,
                    "'%.*s' took its value from a later line; is its own missing?",
                    TN_QUOTED(tn_get_node_key(entry)));
            return;
        }
    }
}

static bool check_key_is_next(parser *p) {
    if (TN_UNLIKELY(*p->at == '{')) {
        fail_parsing(p, p->at, "this block has no name; is a key or a value missing before it?");
    } else if (TN_UNLIKELY(tn_is_condition_start(p->at))) {
        fail_parsing(p, p->at, "a condition goes after a key or a value");
    } else if (TN_UNLIKELY(tn_reader_is_at_error_limit(p->reader))) {
        stop_parsing(p);
    }
    return !p->has_stopped;
}

static inline void add_entry(parser *p, token key, tn_node *value, bool is_enabled) {
    tn_reader_set_key(p->reader, value, key.text, key.location);
    value->flags |= key.flags;
    if (read_conditions(p, &value->flags) && is_enabled) {
        tn_reader_push_node(p->reader, value);
    }
}

static tn_node read_block(parser *p, uint32_t depth) {
    TN_ASSERT(*p->at == '{');
    const char *opening = p->at;
    uint32_t first = p->reader->scratch.stack.count;
    advance_to_token(p, opening + 1);
    if (!tn_reader_check_depth(p->reader, depth, get_location(p, opening))) {
        stop_parsing(p);
    }
    while (*p->at && *p->at != '}' && check_key_is_next(p)) {
        token key = read_string(p);
        bool is_enabled = read_conditions(p, &key.flags);
        if (*p->at == '{') {
            tn_node block = read_block(p, depth + 1);
            add_entry(p, key, &block, is_enabled);
        } else if (*p->at == '}') {
            tn_report_missing_value(p->reader, key.text, key.location, first);
        } else if (*p->at) {
            token value = read_string(p);
            tn_node scalar = tn_make_keyvalues_scalar(value.text, value.location);
            add_entry(p, key, &scalar, is_enabled);
        }
    }
    if (*p->at) {
        advance_to_token(p, p->at + 1);
    } else {
        fail_parsing(p, opening, "this block is never closed");
    }
    return tn_close_keyvalues_block(p->reader, first, get_location(p, opening));
}

// ---- Files ----

typedef struct directive {
    token file;
    bool is_base;
} directive;

typedef TN_ARRAY(directive) directives;

static void read_directive(parser *p, token name, bool is_enabled, directives *list) {
    if (!*p->at || *p->at == '{' || *p->at == '}') {
        fail_parsing(p, p->at, "expected the name of a file");
        return;
    }
    tn_arena *arena = p->reader->arena;
    token file = read_string(p);
    if (read_conditions(p, &file.flags) && is_enabled) {
        TN_PUSH(arena, *list, (directive){file, tn_matches_name(name.text, "#base")});
        return;
    }
    // Marks the disabled file as included, so that the directory search does not read it either.
    const char *path = tn_reader_resolve_path(p->reader, p->source, file.text, file.location);
    const char *real_path =
        path ? tn_resolve_path(arena, tn_get_file_access(p->reader->sources), path) : nullptr;
    if (real_path) {
        TN_PUSH(arena, p->reader->included_paths, real_path);
    }
}

static void read_root(parser *p, directives *list) {
    token name = read_string(p);
    bool is_enabled = read_conditions(p, &name.flags);
    if (tn_matches_name(name.text, "#include") || tn_matches_name(name.text, "#base")) {
        read_directive(p, name, is_enabled, list);
    } else if (*p->at == '{') {
        tn_node block = read_block(p, 2);
        add_entry(p, name, &block, is_enabled);
    } else if (!p->has_stopped) {
        tn_error(p->reader->log, name.location,
                 "'%.*s' is at the top level, where a name must be followed by a { block }%s",
                 TN_QUOTED(name.text),
                 tn_text_contains(name.text, '#') ? "; a comment starts with '//'" : "");
        stop_parsing(p);
    }
}

// The base file's roots are on the stack from index `start`.
static void keep_first_root(tn_reader *reader, uint32_t start) {
    tn_node_array *open = &reader->scratch.stack;
    if (open->count > start + 1) {
        tn_warning(reader->log, open->data[start + 1].key_location,
                   "#base takes only a file's first block, so '%.*s' is not read; #include takes "
                   "them all",
                   TN_QUOTED(tn_get_node_key(&open->data[start + 1])));
        open->count = start + 1;
    }
}

// Pops the roots from index `first_base` on, and merges them into the root at index `target`.
static void merge_bases(tn_reader *reader, uint32_t target, uint32_t first_base) {
    if (reader->scratch.stack.count > first_base) {
        tn_node bases = tn_close_keyvalues_block(reader, first_base, TN_NO_LOCATION);
        tn_node merged = reader->scratch.stack.data[target];
        tn_merge_bases(reader, &merged, bases.children, bases.length);
        reader->scratch.stack.data[target] = merged;
    }
}

static void push_roots(tn_reader *reader, const tn_source *source);

// Pushes the roots of each #base file if `is_base`, and otherwise those of each #include file.
static void process_directives(const parser *p, const directives *list, bool is_base) {
    tn_reader *reader = p->reader;
    TN_EACH (const directive, entry, *list) {
        if (entry->is_base != is_base || tn_reader_is_at_error_limit(reader)) {
            continue;
        }
        const tn_source *source =
            tn_reader_include(reader, p->source, entry->file.text, entry->file.location);
        uint32_t start = reader->scratch.stack.count;
        if (source) {
            push_roots(reader, source);
            reader->include_depth--;
        }
        if (is_base) {
            keep_first_root(reader, start);
        }
    }
}

static void push_roots(tn_reader *reader, const tn_source *source) {
    if (!tn_reader_check_no_nul(reader, source)) {
        return;
    }
    parser p = {.reader = reader, .source = source, .has_escapes = reader->options->kv_escapes};
    directives list = {};
    uint32_t first = reader->scratch.stack.count;
    advance_to_token(&p, source->text.data);
    while (*p.at && check_key_is_next(&p)) {
        if (*p.at == '}') {
            fail_parsing(&p, p.at, "this '}' closes no block");
        } else {
            read_root(&p, &list);
        }
    }
    process_directives(&p, &list, false);
    uint32_t first_base = reader->scratch.stack.count;
    process_directives(&p, &list, true);
    // A file with no root block uses that of its first base.
    merge_bases(reader, first, first_base > first ? first_base : first + 1);
}

void tn_read_keyvalues(tn_reader *reader) {
    push_roots(reader, reader->include_stack[0]);
    tn_node root = tn_close_keyvalues_block(reader, 0, reader->include_stack[0]->start);
    if (root.length > 0) {
        TN_PUSH(reader->arena, reader->documents, root);
    }
}
