// Evaluates KeyValues conditions by recursive descent.
#include "keyvalues.h"

typedef struct condition {
    const tenon_build_options *options;
    const char *at;
    const char *end;
    const char *expected; // the description of the token missing at `at`; nullptr until an error
} condition;

static bool accept_symbol(condition *state, const char *symbol) {
    const char *next = state->at + strspn(state->at, " \t");
    bool found = !state->expected && strncmp(next, symbol, strlen(symbol)) == 0;
    state->at = found ? next + strlen(symbol) : state->at;
    return found;
}

static bool expect_symbol(condition *state, const char *symbol, const char *description) {
    if (!accept_symbol(state, symbol) && !state->expected) {
        state->expected = description;
    }
    return !state->expected;
}

static bool is_defined(const tenon_build_options *options, tn_text spelling) {
    tn_name name;
    tn_fold_name(spelling, &name);
    for (uint32_t i = options->define_count; i-- > 0;) {
        const char *define_name = options->defines[i].name;
        if (tn_matches_name(tn_make_text(define_name + (define_name[0] == '$')), name.data)) {
            return options->defines[i].value != 0;
        }
    }
    return tn_matches_name(spelling, "win32"); // Valve defines it on every PC platform
}

static bool read_name(condition *state) {
    if (!expect_symbol(state, "$", "a name such as $WIN32")) {
        return false;
    }
    const char *start = state->at;
    for (size_t size = 1; size > 0; state->at += size) {
        size = tn_measure_name_char((tn_text){state->at, (size_t)(state->end - state->at)});
    }
    if (state->at == start) {
        state->expected = "a name after '$'";
    }
    return is_defined(state->options, (tn_text){start, (size_t)(state->at - start)});
}

static bool read_disjunction(condition *state, uint32_t depth);

static bool read_term(condition *state, uint32_t depth) {
    bool is_negated = false;
    while (accept_symbol(state, "!")) {
        is_negated = !is_negated;
    }
    bool is_square = depth < TN_MAX_NESTING && accept_symbol(state, "[");
    if (!is_square && !(depth < TN_MAX_NESTING && accept_symbol(state, "("))) {
        return read_name(state) != is_negated;
    }
    bool is_true = read_disjunction(state, depth + 1);
    expect_symbol(state, is_square ? "]" : ")",
                  is_square ? "'&&', '||' or ']'" : "'&&', '||' or ')'");
    return is_true != is_negated;
}

static bool read_disjunction(condition *state, uint32_t depth) {
    bool any = false;
    do {
        bool all = true;
        do {
            all &= read_term(state, depth);
        } while (accept_symbol(state, "&&"));
        any |= all;
    } while (accept_symbol(state, "||"));
    return any;
}

bool tn_read_condition(tn_reader *reader, const tn_source *source, const char **at) {
    condition state = {reader->options, *at, source->text.data + source->text.length, nullptr};
    bool is_true = read_disjunction(&state, 0);
    if (state.expected) {
        tn_error(reader->log, tn_get_source_location(source, state.at),
                 "expected %s in this condition", state.expected);
        state.at += strcspn(state.at, "\n");
    }
    *at = state.at;
    return is_true;
}
