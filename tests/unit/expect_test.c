// The case files prove something only if each kind of expectation can fail.
#include "tests/support/expect.h"

typedef struct claim {
    const char *line;
    bool holds;
} claim;

static void check_expectations(const char *command, const claim *claims) {
    workspace *space = workspace_create();
    workspace_run(space, command, "");
    for (; claims->line != nullptr; claims++) {
        char *why = expect_line(space, claims->line);
        if ((why == nullptr) != claims->holds) {
            fail_with("%s: %s", claims->line, why != nullptr ? why : "it held");
        }
        free(why);
    }
    workspace_destroy(space);
}

static void test_evaluates_text_expectations(void **) {
    static const claim claims[] = {
        {"stdout contains ne tw", true}, {"stdout contains three", false},
        {"stdout lacks three", true},    {"stdout lacks one", false},
        {"stdout line one two", true},   {"stdout line one", false},
        {"stderr empty", true},          {"stdout empty", false},
        {"file note contains x", true},  {"file note lacks x", false},
        {"file other absent", true},     {"file note absent", false},
        {"file other lacks x", false},   {"stdout has one", false},
        {"stdot contains one", false},   {nullptr, false}};
    check_expectations("echo one two; echo x > note", claims);
}

static void test_evaluates_json_expectations(void **) {
    static const claim claims[] = {
        {"a = 35", true},           {"a = 35.000001", false},
        {"a = 35.1 +- 0.2", true},  {"a = 35.1 +- 0.05", false},
        {"a = \"35\"", false},      {"a = thirty", false},
        {"b[1] = null", true},      {"b[2] = null", false},
        {"b[-2].c = \"xy\"", true}, {"b[0].c contains z", false},
        {"b length 2", true},       {"b length 1", false},
        {"b[0] = {}", false},       {"b = [{\"c\": \"xy\"}, null]", true},
        {"d absent", true},         {"a absent", false},
        {"d.e absent", false},      {"@[0].a = 35", true},
        {"@ length 2", false},      {". length 2", true},
        {"a is 35", false},         {nullptr, false}};
    check_expectations("echo '{\"a\": 35, \"b\": [{\"c\": \"xy\"}, null]}'", claims);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_evaluates_text_expectations),
                                       cmocka_unit_test(test_evaluates_json_expectations)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
