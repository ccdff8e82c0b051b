#include "expect.h"

#include <math.h>
#include <string.h>

#include <jansson.h>

#define JSON_READING (JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES)
#define NOT_UNDERSTOOD "this is not an expectation: see tests/cases/README.md"

static char *report_unless(bool holds, const char *why) {
    return holds ? nullptr : text_printf("%s", why);
}

// ---- Text ----

static bool has_line(const char *text, const char *line) {
    char *framed_text = text_printf("\n%s\n", text);
    char *framed_line = text_printf("\n%s\n", line);
    bool found = strstr(framed_text, framed_line) != nullptr;
    free(framed_text);
    free(framed_line);
    return found;
}

static char *expect_text(const char *text, const char *claim) {
    const char *expected;
    if ((expected = skip_prefix(claim, "contains ")) != nullptr && expected[0] != '\0') {
        return report_unless(strstr(text, expected) != nullptr, "it is not there");
    }
    if ((expected = skip_prefix(claim, "lacks ")) != nullptr) {
        return report_unless(strstr(text, expected) == nullptr, "it is there");
    }
    if ((expected = skip_prefix(claim, "line ")) != nullptr) {
        return report_unless(has_line(text, expected), "there is no such line");
    }
    if (strcmp(claim, "empty") == 0) {
        return report_unless(text[0] == '\0', "it is not empty");
    }
    return text_printf(NOT_UNDERSTOOD);
}

static char *expect_file(const workspace *space, const char *words) {
    int length = (int)strcspn(words, " ");
    const char *claim = words + length + (words[length] == ' ');
    char *path = text_printf("%s/%.*s", space->directory, length, words);
    char *text = read_file_text(path);
    char *why = strcmp(claim, "absent") == 0 ? report_unless(text == nullptr, "the file is there")
                : text == nullptr            ? text_printf("there is no such file")
                                             : expect_text(text, claim);
    free(text);
    free(path);
    return why;
}

// ---- JSON ----

// nullptr if any line is not JSON.
static json_t *parse_lines(const char *text) {
    json_t *list = json_array();
    char *copy = text_printf("%s", text);
    char *rest = copy;
    for (const char *line; list != nullptr && (line = text_next_line(&rest)) != nullptr;) {
        if (json_array_append_new(list, json_loads(line, JSON_READING, nullptr)) != 0) {
            json_decref(list);
            list = nullptr;
        }
    }
    free(copy);
    return list;
}

// Follows the first key or index of `*path`, and moves past it. nullptr if it is not there.
static json_t *follow_step(json_t *value, const char **path) {
    if (**path == '[') {
        char *end;
        long index = strtol(*path + 1, &end, 10);
        if (end == *path + 1 || *end != ']') {
            fail_with("a bad index: %s", *path);
        }
        *path = end + 1;
        return json_array_get(value, (size_t)index + (index < 0 ? json_array_size(value) : 0));
    }
    const char *key = *path + (**path == '.');
    size_t length = strcspn(key, ".[ ");
    *path = key + length;
    if (length == 0) {
        return value;
    }
    char *name = text_printf("%.*s", (int)length, key);
    json_t *member = json_object_get(value, name);
    free(name);
    return member;
}

// A negative tolerance stands for the default.
static bool is_close(double number, double expected, double tolerance) {
    return fabs(number - expected) <=
           (tolerance < 0 ? fmax(1e-9 * fabs(expected), 1e-12) : tolerance);
}

static bool matches(json_t *value, json_t *expected, double tolerance) {
    if (json_is_number(value) && json_is_number(expected)) {
        return is_close(json_number_value(value), json_number_value(expected), tolerance);
    }
    if (json_is_array(value) && json_is_array(expected)) {
        bool same = json_array_size(value) == json_array_size(expected);
        for (size_t i = 0; same && i < json_array_size(expected); i++) {
            same = matches(json_array_get(value, i), json_array_get(expected, i), tolerance);
        }
        return same;
    }
    if (json_is_object(value) && json_is_object(expected)) {
        bool same = json_object_size(value) == json_object_size(expected);
        for (void *at = json_object_iter(expected); same && at != nullptr;
             at = json_object_iter_next(expected, at)) {
            json_t *member = json_object_get(value, json_object_iter_key(at));
            same = matches(member, json_object_iter_value(at), tolerance);
        }
        return same;
    }
    return json_equal(value, expected);
}

static char *expect_equal(json_t *value, const char *text) {
    double tolerance = -1;
    size_t length = strlen(text);
    const char *sign = strstr(text, " +- ");
    if (sign != nullptr) {
        char *end;
        double number = strtod(sign + 4, &end);
        if (*end == '\0' && end > sign + 4) {
            tolerance = number;
            length = (size_t)(sign - text);
        }
    }
    json_t *expected = json_loadb(text, length, JSON_READING, nullptr);
    char *why = expected == nullptr
                    ? text_printf("the expected value is not JSON")
                    : report_unless(matches(value, expected, tolerance), "it differs");
    json_decref(expected);
    return why;
}

static char *expect_length(const json_t *value, const char *text) {
    if (!json_is_array(value) && !json_is_object(value)) {
        return text_printf("it has no length");
    }
    char *length = text_printf("%zu", json_array_size(value) + json_object_size(value));
    char *why = strcmp(length, text) == 0 ? nullptr : text_printf("its length is %s", length);
    free(length);
    return why;
}

static char *expect_of_value(json_t *value, const char *claim) {
    char *compact = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    const char *rest;
    char *why;
    if ((rest = skip_prefix(claim, "= ")) != nullptr) {
        why = expect_equal(value, rest);
    } else if ((rest = skip_prefix(claim, "length ")) != nullptr) {
        why = expect_length(value, rest);
    } else if (strcmp(claim, "absent") == 0) {
        why = text_printf("it is there");
    } else {
        why = expect_text(json_is_string(value) ? json_string_value(value) : compact, claim);
    }
    char *message = why != nullptr ? text_printf("%s; found %s", why, compact) : nullptr;
    free(why);
    free(compact);
    return message;
}

static char *expect_json(const char *out, const char *line) {
    bool by_line = line[0] == '@';
    json_t *root = by_line ? parse_lines(out) : json_loads(out, JSON_READING, nullptr);
    if (root == nullptr) {
        return text_printf("the output is not JSON, or " NOT_UNDERSTOOD);
    }
    const char *rest = line + by_line;
    json_t *value = root;
    while (value != nullptr && *rest != ' ' && *rest != '\0') {
        value = follow_step(value, &rest);
    }
    char *why = value != nullptr ? expect_of_value(value, rest + strspn(rest, " "))
                : strcmp(rest, " absent") == 0
                    ? nullptr
                    : text_printf("there is no %.*s", (int)(rest - line), line);
    json_decref(root);
    return why;
}

char *expect_line(const workspace *space, const char *line) {
    const char *rest;
    if ((rest = skip_prefix(line, "stdout ")) != nullptr) {
        return expect_text(space->out, rest);
    }
    if ((rest = skip_prefix(line, "stderr ")) != nullptr) {
        return expect_text(space->err, rest);
    }
    if ((rest = skip_prefix(line, "file ")) != nullptr) {
        return expect_file(space, rest);
    }
    return expect_json(space->out, line);
}
