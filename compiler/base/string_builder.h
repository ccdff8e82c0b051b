// A growable string on the heap. The first failure is recorded in `status`, so a caller appends
// without checks and tests it once. (tn_writer fills a buffer of fixed size, and never allocates.)
#ifndef TN_COMPILER_BASE_STRING_BUILDER_H
#define TN_COMPILER_BASE_STRING_BUILDER_H

#include <stdarg.h>
#include <string.h>

#include <tenon/base.h>

// Zero-initialize it, and free() `data`. Only tn_builder_get_string adds a terminating NUL.
typedef struct tn_string_builder {
    char *data;
    size_t length;
    size_t capacity;
    tenon_status status; // the first failure, after which the contents are incomplete
} tn_string_builder;

// Records `status` unless an earlier failure is recorded. Returns whether `status` is TENON_OK.
static inline bool tn_builder_check(tn_string_builder *out, tenon_status status) {
    if (out->status == TENON_OK) {
        out->status = status;
    }
    return status == TENON_OK;
}

// The slow path of tn_builder_reserve.
bool tn_builder_grow(tn_string_builder *out, size_t size);

// Ensures capacity for `size` more bytes and a NUL. Returns false if out of memory.
static inline bool tn_builder_reserve(tn_string_builder *out, size_t size) {
    return (out->data != nullptr && out->capacity - out->length > size) ||
           tn_builder_grow(out, size);
}

static inline void tn_append_bytes(tn_string_builder *out, const char *bytes, size_t length) {
    if (tn_builder_reserve(out, length)) {
        memcpy(out->data + out->length, bytes, length);
        out->length += length;
    }
}

static inline void tn_append_char(tn_string_builder *out, char c) {
    tn_append_bytes(out, &c, 1);
}

static inline void tn_append(tn_string_builder *out, const char *text) {
    tn_append_bytes(out, text, strlen(text));
}

void tn_append_spaces(tn_string_builder *out, size_t count);
[[gnu::format(printf, 2, 3)]] void tn_append_format(tn_string_builder *out, const char *format,
                                                    ...);
void tn_append_vformat(tn_string_builder *out, const char *format, va_list arguments);

// Returns the contents with a NUL, valid until the next change; "" if out of memory.
const char *tn_builder_get_string(tn_string_builder *out);

// Replaces the contents of `out` by the output of a public function whose last parameters are
// (buffer, capacity, length), such as tenon_assembly_format. Leaves it empty on failure.
#define TN_FORMAT_INTO(out, function, ...)                                                         \
    while (tn_builder_should_retry(                                                                \
        (out), function(__VA_ARGS__ __VA_OPT__(, )(out)->data, (out)->capacity, &(out)->length)))  \
    continue

// For TN_FORMAT_INTO: grows `out` and returns true if `status` is TENON_BUFFER_TOO_SMALL.
bool tn_builder_should_retry(tn_string_builder *out, tenon_status status);

#endif
