// Reading all of what the runtime hands out.
#include <string.h>

#include "exercise.h"

static volatile size_t sink;

void exercise_text(const char *text) {
    sink += text ? strlen(text) : 0;
}

void exercise_value(const tenon_db *db, const tenon_value *value) {
    char buffer[4096];
    tenon_value_format(db, value, buffer, sizeof buffer, nullptr);
}
