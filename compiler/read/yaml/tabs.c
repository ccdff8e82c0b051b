// Removes the tabs on blank and comment lines, which libyaml rejects as indentation. They are
// significant only in block scalars, so libyaml's scanner first finds those in a copy with all such
// tabs removed, and a second copy leaves their content intact.
#include "yaml.h"

static const char *get_line(const tn_source *source, size_t index) {
    return source->text.data + source->line_starts[index];
}

static bool is_blank_line(const char *line) {
    line += strspn(line, " \t");
    return *line == '\n' || *line == '\0';
}

// The length of a blank or comment line's leading whitespace, from its first tab on; otherwise 0.
static size_t measure_tab_run(const char *line) {
    const char *tab = line + strspn(line, " ");
    size_t length = strspn(tab, " \t");
    return tab[length] == '#' || is_blank_line(tab) ? length : 0;
}

static bool has_tab_run(const tn_source *source) {
    if (!tn_text_contains(source->text, '\t')) {
        return false;
    }
    for (uint32_t i = 0; i < source->line_count; i++) {
        if (measure_tab_run(get_line(source, i)) > 0) {
            return true;
        }
    }
    return false;
}

// Copies the source to the scratch text, without the tab runs of lines that are not `is_content`.
static tn_text copy_lines(tn_reader *reader, const bool *is_content, uint32_t *removed_counts) {
    const tn_source *source = reader->include_stack[0];
    TN_ENSURE(reader->arena, reader->scratch.text, source->text.length + 1);
    char *copy = reader->scratch.text.data;
    size_t length = 0;
    for (uint32_t i = 0; i < source->line_count; i++) {
        const char *line = get_line(source, i);
        size_t indent = strspn(line, " ");
        const char *rest = line + indent + (is_content[i] ? 0 : measure_tab_run(line));
        size_t rest_length = strcspn(rest, "\n") + 1; // with the line break, or the final NUL
        removed_counts[i] = source->line_starts[i] - (uint32_t)length;
        memcpy(copy + length, line, indent);
        memcpy(copy + length + indent, rest, rest_length);
        length += indent + rest_length;
    }
    return (tn_text){copy, length - 1};
}

// The spaces that precede the first other character of `value`, on that character's line.
static size_t measure_first_indent(const char *value) {
    const char *first = value + strspn(value, " \n");
    const char *line = first;
    while (line > value && line[-1] == ' ') {
        line--;
    }
    return (size_t)(first - line);
}

static void mark_block_content(const tn_source *source, const yaml_token_t *scalar,
                               bool *is_content) {
    const char *value = (const char *)scalar->data.scalar.value;
    size_t first = scalar->start_mark.line + 1;
    size_t indent = 1;
    if (value[strspn(value, " \n")] != '\0') {
        size_t index = first;
        while (index + 1 < source->line_count && is_blank_line(get_line(source, index))) {
            index++;
        }
        indent = strspn(get_line(source, index), " ") - measure_first_indent(value);
    }
    for (size_t i = first; i < source->line_count; i++) {
        const char *line = get_line(source, i);
        bool is_indented = strspn(line, " ") >= indent;
        if (!is_blank_line(line) && (!is_indented || i > scalar->end_mark.line ||
                                     (i == scalar->end_mark.line && !scalar->end_mark.column))) {
            return;
        }
        is_content[i] = is_indented;
    }
}

// Stops at a syntax error or past the nesting limit, which parsing then reports.
static void find_block_content(tn_reader *reader, tn_text text, bool *is_content) {
    yaml_parser_t scanner;
    if (!yaml_parser_initialize(&scanner)) {
        tn_arena_fail(reader->arena);
    }
    yaml_parser_set_encoding(&scanner, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&scanner, (const unsigned char *)text.data, text.length);
    int depth = 0;
    for (yaml_token_t token; depth >= 0 && depth <= TN_MAX_NESTING &&
                             yaml_parser_scan(&scanner, &token) && token.type != YAML_NO_TOKEN;
         yaml_token_delete(&token)) {
        depth += token.type == YAML_FLOW_SEQUENCE_START_TOKEN ||
                 token.type == YAML_FLOW_MAPPING_START_TOKEN;
        depth -=
            token.type == YAML_FLOW_SEQUENCE_END_TOKEN || token.type == YAML_FLOW_MAPPING_END_TOKEN;
        if (token.type == YAML_SCALAR_TOKEN &&
            (token.data.scalar.style == YAML_LITERAL_SCALAR_STYLE ||
             token.data.scalar.style == YAML_FOLDED_SCALAR_STYLE)) {
            mark_block_content(reader->include_stack[0], &token, is_content);
        }
    }
    bool is_out_of_memory = scanner.error == YAML_MEMORY_ERROR;
    yaml_parser_delete(&scanner);
    if (is_out_of_memory) {
        tn_arena_fail(reader->arena);
    }
}

tn_yaml_input tn_yaml_strip_tabs(tn_reader *reader) {
    const tn_source *source = reader->include_stack[0];
    if (!has_tab_run(source)) {
        return (tn_yaml_input){source->text, nullptr};
    }
    bool *is_content = TN_NEW(reader->arena, bool, source->line_count);
    uint32_t *removed_counts = TN_NEW(reader->arena, uint32_t, source->line_count);
    find_block_content(reader, copy_lines(reader, is_content, removed_counts), is_content);
    return (tn_yaml_input){copy_lines(reader, is_content, removed_counts), removed_counts};
}
