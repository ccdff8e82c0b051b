// The JSON writer and the string builder, with Jansson as the reference parser.
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "compiler/base/json_writer.h"
#include "tests/support/workspace.h"

static void assert_output(tn_json_writer *json, const char *expected) {
    assert_int_equal(tn_json_finish(json), TENON_OK);
    assert_string_equal(tn_builder_get_string(json->out), expected);
    free(json->out->data);
}

static void test_writes_compact_records(void **) {
    tn_json_writer json = {.out = &(tn_string_builder){}};
    tn_json_begin_object(&json, nullptr);
    tn_json_write_number(&json, "a", INFINITY);
    size_t start = json.out->length;
    tn_json_write_number(&json, "b", 0.1);
    size_t end = json.out->length;
    tn_json_begin_object(&json, "c");
    tn_json_repeat(&json, start, end);
    tn_json_end_object(&json);
    tn_json_end_object(&json);
    tn_json_begin_array(&json, nullptr);
    tn_json_write_string(&json, nullptr, "\t\"\xFF\u00E9\xE2\x80\xA8");
    tn_json_end_array(&json);
    assert_output(&json, "{\"a\":null,\"b\":0.1,\"c\":{\"b\":0.1}}\n"
                         "[\"\\u0009\\\"\uFFFD\u00E9\\u2028\"]\n");
}

static void test_indents_pretty_output(void **) {
    tn_json_writer json = {.out = &(tn_string_builder){}, .is_pretty = true};
    tn_json_begin_object(&json, nullptr);
    tn_json_write_bool(&json, "a", true);
    tn_json_write_optional_string(&json, "b", "");
    tn_json_break_line(&json, 1);
    tn_json_write_string(&json, "c", "\t");
    tn_json_break_line(&json, 0);
    tn_json_end_object(&json);
    assert_output(&json, "{\"a\": true, \"b\": null,\n  \"c\": \"\\t\"\n}\n");
}

static void test_escapes_every_byte_pair(void **) {
    tn_string_builder text = {};
    tn_json_writer json = {.out = &text};
    for (int pair = 0; pair < 0x10000; pair++) {
        const char bytes[] = {(char)(pair >> 8), (char)pair};
        text.length = 0;
        tn_json_write_text(&json, nullptr, bytes, sizeof bytes);
        json_t *parsed =
            json_loadb(text.data, text.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, nullptr);
        assert_non_null(parsed);
        json_t *expected = json_stringn(bytes, sizeof bytes); // nullptr unless it is UTF-8
        assert_true(expected == nullptr || json_equal(parsed, expected));
        json_decref(expected);
        json_decref(parsed);
    }
    free(text.data);
}

static void test_keeps_first_failure(void **) {
    tn_string_builder text = {};
    tn_json_writer json = {.out = &text};
    tn_append_spaces(&text, SIZE_MAX - 1);
    assert_false(tn_json_check(&json, TENON_BAD_ID));
    tn_json_write_null(&json, nullptr);
    assert_int_equal(tn_json_finish(&json), TENON_OUT_OF_MEMORY);
    free(text.data);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_writes_compact_records),
        cmocka_unit_test(test_indents_pretty_output),
        cmocka_unit_test(test_escapes_every_byte_pair),
        cmocka_unit_test(test_keeps_first_failure),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
