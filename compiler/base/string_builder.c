#include "string_builder.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

constexpr size_t MIN_CAPACITY = 256;

bool tn_builder_grow(tn_string_builder *out, size_t size) {
    bool is_in_range = out->length < SIZE_MAX / 4 && size < SIZE_MAX / 4;
    size_t capacity = 2 * out->length + size + MIN_CAPACITY;
    char *data = is_in_range ? realloc(out->data, capacity) : nullptr;
    if (data == nullptr) {
        tn_builder_check(out, TENON_OUT_OF_MEMORY);
        return false;
    }
    out->data = data;
    out->capacity = capacity;
    return true;
}

void tn_append_spaces(tn_string_builder *out, size_t count) {
    if (tn_builder_reserve(out, count)) {
        memset(out->data + out->length, ' ', count);
        out->length += count;
    }
}

void tn_append_vformat(tn_string_builder *out, const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(nullptr, 0, format, copy);
    va_end(copy);
    if (length > 0 && tn_builder_reserve(out, (size_t)length)) {
        (void)vsnprintf(out->data + out->length, (size_t)length + 1, format, arguments);
        out->length += (size_t)length;
    }
}

void tn_append_format(tn_string_builder *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tn_append_vformat(out, format, arguments);
    va_end(arguments);
}

const char *tn_builder_get_string(tn_string_builder *out) {
    if (!tn_builder_reserve(out, 0)) {
        return "";
    }
    out->data[out->length] = '\0';
    return out->data;
}

bool tn_builder_should_retry(tn_string_builder *out, tenon_status status) {
    if (status == TENON_OK) {
        return false;
    }
    size_t required_length = out->length;
    out->length = 0;
    if (status == TENON_BUFFER_TOO_SMALL) {
        return tn_builder_grow(out, required_length);
    }
    tn_builder_check(out, status);
    return false;
}
