// The preprocessor: expands includes, variables and macros.
#include "tokens.h"

enum {
    // Bytes that each macro call adds to the expanded size, which bounds the number of calls.
    MACRO_CALL_OVERHEAD = 64
};

void tn_qc_stop_tokens(tn_qc_tokens *tokens) {
    tokens->has_stopped = true;
    tokens->next = (tn_qc_token){.kind = TN_QC_END, .text = {"", 0}};
}

void tn_qc_fail(tn_qc_tokens *tokens, tn_location location, const char *message) {
    if (!tokens->has_stopped) {
        tn_error(tokens->reader->log, location, "%s", message);
    }
    tn_qc_stop_tokens(tokens);
}

bool tn_qc_reject_joined_brace(tn_qc_tokens *tokens) {
    const tn_qc_token *next = &tokens->next;
    bool is_joined = next->kind == TN_QC_BARE &&
                     (tn_text_contains(next->text, '{') || tn_text_contains(next->text, '}'));
    if (is_joined) {
        tn_qc_fail(tokens, next->location, "in a .qc, a brace needs a space on each side");
    }
    return is_joined;
}

// ---- Frames ----

static tn_qc_frame *get_current_frame(tn_qc_tokens *tokens) {
    TN_ASSERT(tokens->depth > 0);
    return &tokens->frames[tokens->depth - 1];
}

static bool check_frame_capacity(tn_qc_tokens *tokens, tn_location location) {
    if (!tn_reader_check_depth(tokens->reader, tokens->depth + 1, location)) {
        tn_qc_stop_tokens(tokens);
    }
    return !tokens->has_stopped;
}

static bool contains_word(tn_text text, const char *word) {
    size_t size = strlen(word);
    for (size_t at = 0; at + size <= text.length; at++) {
        if (tn_fold_char(text.data[at]) == word[0] &&
            tn_matches_name((tn_text){text.data + at, size}, word)) {
            return true;
        }
    }
    return false;
}

static void enter_file(tn_qc_tokens *tokens, const tn_source *source) {
    TN_ASSERT(tokens->depth < TN_COUNT_OF(tokens->frames));
    tokens->frames[tokens->depth++] =
        (tn_qc_frame){{source, source->text.data}, nullptr, tokens->arguments.count};
    tokens->may_define_item |=
        contains_word(source->text, "hlss_") || contains_word(source->text, "tenon");
    if (!tn_reader_check_no_nul(tokens->reader, source)) {
        tokens->may_define_item = true; // the unread text might
        tn_qc_stop_tokens(tokens);
    }
}

static void leave_frame(tn_qc_tokens *tokens) {
    const tn_qc_frame *popped = &tokens->frames[--tokens->depth];
    tokens->arguments.count = popped->first_argument;
    tokens->reader->include_depth -= popped->macro == nullptr;
}

// ---- Variables ----

// Returns the name in a `$name$` at the start of `text`, or empty text.
static tn_text match_variable(tn_text text) {
    size_t end = 1;
    for (size_t size = text.data[0] == '$'; size > 0; end += size) {
        size = tn_measure_name_char((tn_text){text.data + end, text.length - end});
    }
    return (tn_text){text.data + 1, end < text.length && text.data[end] == '$' ? end - 1 : 0};
}

// A parameter of the current macro shadows a variable. Returns nullptr if `name` is neither.
static const tn_qc_token *find_variable(tn_qc_tokens *tokens, tn_text name) {
    const tn_qc_frame *frame = get_current_frame(tokens);
    uint32_t index = frame->macro ? tn_key_get(&frame->macro->parameters, name) : TN_NO_KEY;
    if (index != TN_NO_KEY) {
        return &tokens->arguments.data[frame->first_argument + index];
    }
    index = tn_key_get(&tokens->variable_names, name);
    return index != TN_NO_KEY ? &tokens->variables.data[index] : nullptr;
}

static void write_substituted(tn_qc_tokens *tokens, tn_qc_token *token, tn_writer *writer) {
    tn_text text = token->text;
    for (size_t at = 0; at < text.length; at++) {
        tn_text name = match_variable((tn_text){text.data + at, text.length - at});
        const tn_qc_token *value = name.length > 0 ? find_variable(tokens, name) : nullptr;
        if (token->unset_variable.length == 0) {
            token->unset_variable = value ? value->unset_variable : name;
        }
        if (value) {
            tn_write_text(writer, value->text);
            at += name.length + 1;
        } else {
            tn_write_char(writer, text.data[at]);
        }
    }
}

static tn_qc_token scan_substituted(tn_qc_tokens *tokens) {
    tn_qc_token token;
    if (!tn_qc_scan_token(tokens->reader, &get_current_frame(tokens)->cursor, &token)) {
        tn_qc_stop_tokens(tokens);
    }
    if (tokens->has_stopped || token.text.length < 3 ||
        !memchr(token.text.data + 2, '$', token.text.length - 2)) {
        return token;
    }
    tn_writer measure = {};
    write_substituted(tokens, &token, &measure);
    if (!tn_reader_add_expansion(tokens->reader, measure.length, token.location)) {
        tn_qc_stop_tokens(tokens);
        return token;
    }
    tn_writer writer = {tn_arena_allocate(tokens->reader->arena, measure.length), measure.length,
                        0};
    write_substituted(tokens, &token, &writer);
    token.text = (tn_text){writer.buffer, writer.length};
    return token;
}

static void check_variables(tn_qc_tokens *tokens, const tn_qc_token *token) {
    if (token->unset_variable.length > 0) {
        tn_error(tokens->reader->log, token->location, "no $definevariable before this sets '%.*s'",
                 TN_QUOTED(token->unset_variable));
    }
}

// ---- Preprocessor directives ----

static bool scan_argument(tn_qc_tokens *tokens, const tn_qc_token *command, const char *description,
                          tn_qc_token *argument) {
    *argument = scan_substituted(tokens);
    if (!tokens->has_stopped && !tn_qc_is_string(argument)) {
        tn_error(tokens->reader->log, command->location, "%.*s needs %s", TN_QUOTED(command->text),
                 description);
        tn_qc_stop_tokens(tokens);
    }
    return !tokens->has_stopped;
}

static void define_variable(tn_qc_tokens *tokens, const tn_qc_token *command) {
    tn_qc_token name;
    tn_qc_token value;
    if (scan_argument(tokens, command, "a name and a value", &name) &&
        scan_argument(tokens, command, "a name and a value", &value)) {
        tn_arena *arena = tokens->reader->arena;
        check_variables(tokens, &value);
        tn_key_set(&tokens->variable_names, arena, name.text, tokens->variables.count);
        TN_PUSH(arena, tokens->variables, (tn_qc_token){.text = value.text});
    }
}

static void include_file(tn_qc_tokens *tokens, const tn_qc_token *command) {
    tn_reader *reader = tokens->reader;
    tn_qc_token name;
    if (!scan_argument(tokens, command, "the name of a file", &name) ||
        !check_frame_capacity(tokens, name.location)) {
        return;
    }
    const tn_source *source =
        tn_reader_include(reader, reader->include_stack[0], name.text, name.location);
    if (source) {
        enter_file(tokens, source);
    } else if (tokens->failed_include == TN_NO_LOCATION) {
        tokens->failed_include = name.location;
    }
}

// As in studiomdl, the first definition of a name is used.
static void define_macro(tn_qc_tokens *tokens) {
    tn_arena *arena = tokens->reader->arena;
    const tn_qc_macro *macro = tn_qc_read_macro(tokens->reader, &get_current_frame(tokens)->cursor);
    if (!macro) {
        tn_qc_stop_tokens(tokens);
    } else if (tn_key_get(&tokens->macro_names, macro->name) == TN_NO_KEY) {
        tn_key_set(&tokens->macro_names, arena, macro->name, tokens->macros.count);
        TN_PUSH(arena, tokens->macros, macro);
    }
}

// Arguments must be on the line of the call, or a missing one would consume the next command.
static void push_arguments(tn_qc_tokens *tokens, const tn_qc_token *call, uint32_t count) {
    const tn_qc_cursor *cursor = &get_current_frame(tokens)->cursor;
    for (uint32_t i = 0; i < count && !tokens->has_stopped; i++) {
        tn_text gap = {cursor->at, 0};
        tn_qc_token argument = scan_substituted(tokens);
        gap.length = argument.location - tn_get_source_location(cursor->source, gap.data);
        if (!tokens->has_stopped && (!tn_qc_is_string(&argument) || tn_text_contains(gap, '\n'))) {
            tn_error(tokens->reader->log, call->location,
                     "the macro %.*s takes %u value%s, on the same line", TN_QUOTED(call->text),
                     count, count > 1 ? "s" : "");
            tn_qc_stop_tokens(tokens);
        }
        TN_PUSH(tokens->reader->arena, tokens->arguments, argument);
    }
}

static void enter_macro(tn_qc_tokens *tokens, const tn_qc_token *call, const tn_qc_macro *macro) {
    tn_qc_frame frame = {{&macro->body, macro->body.text.data}, macro, tokens->arguments.count};
    push_arguments(tokens, call, macro->parameter_count);
    if (tokens->has_stopped ||
        !tn_reader_add_expansion(tokens->reader, MACRO_CALL_OVERHEAD + macro->body.text.length,
                                 call->location)) {
        tn_qc_stop_tokens(tokens);
    } else if (check_frame_capacity(tokens, call->location)) {
        tokens->frames[tokens->depth++] = frame;
    }
}

// Returns false if `token` is neither a directive nor a macro call.
static bool run_directive(tn_qc_tokens *tokens, const tn_qc_token *token) {
    if (token->kind != TN_QC_BARE || token->text.length == 0 || token->text.data[0] != '$') {
        return false;
    }
    tn_text name = {token->text.data + 1, token->text.length - 1};
    uint32_t macro = tn_key_get(&tokens->macro_names, name);
    if (tn_matches_name(name, "include")) {
        include_file(tokens, token);
    } else if (tn_matches_name(name, "definevariable") ||
               tn_matches_name(name, "redefinevariable")) {
        define_variable(tokens, token);
    } else if (tn_matches_name(name, "definemacro")) {
        define_macro(tokens);
    } else if (macro != TN_NO_KEY) {
        enter_macro(tokens, token, tokens->macros.data[macro]);
    } else {
        return false;
    }
    return true;
}

void tn_qc_skip_token(tn_qc_tokens *tokens) {
    while (!tokens->has_stopped && !tn_reader_is_at_error_limit(tokens->reader)) {
        tn_qc_token token = scan_substituted(tokens);
        if (tokens->has_stopped) {
            break;
        }
        if (token.kind == TN_QC_END && tokens->depth > 1) {
            leave_frame(tokens);
        } else if (!run_directive(tokens, &token)) {
            tokens->next = token;
            return;
        }
    }
    tn_qc_stop_tokens(tokens);
}

tn_qc_token tn_qc_take_token(tn_qc_tokens *tokens) {
    tn_qc_token token = tokens->next;
    check_variables(tokens, &token);
    tn_qc_skip_token(tokens);
    return token;
}

void tn_qc_start_tokens(tn_qc_tokens *tokens) {
    enter_file(tokens, tokens->reader->include_stack[0]);
    tn_qc_skip_token(tokens);
}
