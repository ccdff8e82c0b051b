#include "lexer.h"

#include <math.h>

#include "runtime/base/name.h"
#include "runtime/base/number.h"

typedef struct spelling {
    tn_token_kind kind;
    const char *text;
    size_t length;
} spelling;

#define SPELLING(name, text) {TN_TOKEN_##name, text, sizeof(text) - 1},

static tn_token_kind classify_word(tn_text word) {
    static const spelling KEYWORDS[] = {TN_KEYWORDS(SPELLING)};
    for (size_t i = 0; i < TN_COUNT_OF(KEYWORDS); i++) {
        if (word.length == KEYWORDS[i].length && tn_matches_name(word, KEYWORDS[i].text)) {
            return KEYWORDS[i].kind;
        }
    }
    return TN_TOKEN_NAME;
}

bool tn_is_keyword(tn_text name) {
    return classify_word(name) != TN_TOKEN_NAME;
}

static bool starts_with(tn_text text, const char *start) {
    size_t length = strlen(start);
    return text.length >= length && memcmp(text.data, start, length) == 0;
}

// A scanned token. Unlike tn_token, it is small enough to be returned in registers.
typedef struct scan_result {
    tn_token_kind kind;
    uint32_t length;
    union {
        double number;
        const char *error;
    };
} scan_result;

static scan_result make_scan_result(tn_token_kind kind, size_t length) {
    return (scan_result){.kind = kind, .length = (uint32_t)length};
}

static scan_result make_scan_error(const char *message) {
    return (scan_result){.kind = TN_TOKEN_ERROR, .error = message};
}

static inline tn_token finish_token(scan_result token, const char *source, uint32_t offset) {
    uint32_t quote = token.kind == TN_TOKEN_QUOTED;
    return (tn_token){.kind = token.kind,
                      .offset = offset,
                      .end = offset + token.length,
                      .text = {source + offset + quote, token.length - 2 * quote},
                      .number = token.kind == TN_TOKEN_NUMBER ? token.number : 0,
                      .error = token.kind == TN_TOKEN_ERROR ? token.error : nullptr};
}

static scan_result scan_number(tn_text rest) {
    double number = 0;
    size_t length = tn_scan_number(rest, &number);
    if (tn_measure_word((tn_text){rest.data + length, rest.length - length}) > 0) {
        return make_scan_error(
            "this is not a number; a name that starts with a digit must be quoted, as in '9mm'");
    }
    if (!isfinite(number)) {
        return make_scan_error("this number is too large");
    }
    return (scan_result){TN_TOKEN_NUMBER, (uint32_t)length, {number}};
}

static scan_result scan_quoted(tn_text rest) {
    const char *close = memchr(rest.data + 1, rest.data[0], rest.length - 1);
    if (!close) {
        return make_scan_error("the quote opened here is never closed");
    }
    return make_scan_result(TN_TOKEN_QUOTED, (size_t)(close - rest.data) + 1);
}

// Suggests replacements for other languages' operators and for typographic characters.
static const char *get_character_advice(tn_text rest) {
    static const char *const ADVICE[][2] = {
        {"&", "write 'and' for '&&'"},
        {"|", "write 'or' for '||'"},
        {"!", "write 'not' for '!'"},
        {"~=", "write '!=' for '~='"},
        {"=", "write '==' to compare"},
        {"?", "write 'a if condition else b' for '?:'"},
        {"#", "a color in an expression must be quoted, as in '#ff8800'"},
        {"×", "write '*' to multiply"},
        {"−", "this is a typographic minus: write '-'"},
        {"–", "this is a dash: write '-'"},
        {"‘", "this is a typographic quote: write '"},
        {"’", "this is a typographic quote: write '"},
        {"\xC2\xA0", "this is a no-break space: write an ASCII space"}};
    for (size_t i = 0; i < TN_COUNT_OF(ADVICE); i++) {
        if (starts_with(rest, ADVICE[i][0])) {
            return ADVICE[i][1];
        }
    }
    return "this character can't be in an expression";
}

static scan_result scan_symbol(tn_text rest) {
    static const spelling SYMBOLS[] = {TN_SYMBOLS(SPELLING)};
    if (starts_with(rest, "**")) {
        return make_scan_error("write '^' for a power");
    }
    for (size_t i = 0; i < TN_COUNT_OF(SYMBOLS); i++) {
        if (rest.data[0] == SYMBOLS[i].text[0] && starts_with(rest, SYMBOLS[i].text)) {
            return make_scan_result(SYMBOLS[i].kind, SYMBOLS[i].length);
        }
    }
    return make_scan_error(get_character_advice(rest));
}

static scan_result scan_token(tn_text rest) {
    if (rest.length == 0) {
        return make_scan_result(TN_TOKEN_END, 0);
    }
    if (tn_is_digit(rest.data[0]) ||
        (rest.data[0] == '.' && rest.length > 1 && tn_is_digit(rest.data[1]))) {
        return scan_number(rest);
    }
    if (rest.data[0] == '\'' || rest.data[0] == '"') {
        return scan_quoted(rest);
    }
    size_t length = tn_measure_word(rest);
    return length > 0 ? make_scan_result(classify_word((tn_text){rest.data, length}), length)
                      : scan_symbol(rest);
}

tn_token tn_scan_token(tn_text source, uint32_t offset) {
    while (offset < source.length && tn_is_space(source.data[offset])) {
        offset++;
    }
    scan_result token = scan_token((tn_text){source.data + offset, source.length - offset});
    return finish_token(token, source.data, offset);
}

static scan_result scan_script_token(tn_text rest) {
    if (starts_with(rest, "\n") || starts_with(rest, ":")) {
        return make_scan_result(rest.data[0] == ':' ? TN_TOKEN_COLON : TN_TOKEN_LINE_END, 1);
    }
    if (starts_with(rest, "=") && !starts_with(rest, "==")) {
        return make_scan_result(TN_TOKEN_ASSIGN, 1);
    }
    if (starts_with(rest, "#") || starts_with(rest, "//")) {
        return make_scan_error("a comment starts with '--', and a color is quoted");
    }
    if (starts_with(rest, ";")) {
        return make_scan_error("a statement ends at the end of its line, with no ';'");
    }
    scan_result token = scan_token(rest);
    return token.kind == TN_TOKEN_QUOTED &&
                   tn_text_contains((tn_text){rest.data, token.length}, '\n')
               ? make_scan_error("the quote opened here is not closed on its line")
               : token;
}

tn_token tn_scan_script_token(tn_text source, uint32_t offset, bool emits_line_ends) {
    for (bool is_comment = false; offset < source.length; offset++) {
        tn_text rest = {source.data + offset, source.length - offset};
        is_comment = rest.data[0] != '\n' && (is_comment || starts_with(rest, "--"));
        if (rest.data[0] == '\n' ? emits_line_ends : !is_comment && !tn_is_space(rest.data[0])) {
            break;
        }
    }
    scan_result token = scan_script_token((tn_text){source.data + offset, source.length - offset});
    return finish_token(token, source.data, offset);
}
