#ifndef TN_BASE_ERROR_H
#define TN_BASE_ERROR_H

#include "../include/tenon/base.h"
#include "platform.h"

// Returns from the calling function with the status of a call that failed.
#define TN_TRY(call)                                                                               \
    do {                                                                                           \
        tenon_status tried = (call);                                                               \
        if (tried != TENON_OK) {                                                                   \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

// Whether the caller set the `size` of a public struct.
#define TN_IS_SIZED(pointer) ((pointer)->size >= sizeof *(pointer))

// Whether the `size` of a public struct covers `field`, the last one that is required. Fields after
// it were added later, and a caller's struct may end before them.
#define TN_HAS_FIELD(pointer, type, field)                                                         \
    ((pointer)->size >= offsetof(type, field) + sizeof(pointer)->field)

// Checks the struct size and the id: the first step of each function that fills a public struct.
#define TN_CHECK_GET(id_is_valid, pointer)                                                         \
    (!TN_IS_SIZED(pointer) ? TENON_BAD_ARGUMENT : (id_is_valid) ? TENON_OK : TENON_BAD_ID)

// Fills `error`, unless it is NULL. `format` must have no floating-point conversion, which would
// depend on the locale.
TN_PRINTF(3) void tn_set_error(tenon_error *error, tenon_status status, const char *format, ...);

// As tn_set_error, but evaluates to `status`: `return TN_FAIL(error, status, ...)`.
#define TN_FAIL(error, status, ...)                                                                \
    (tn_set_error(error, status, __VA_ARGS__), (tenon_status)(status))

// Fills `error` with the default message of `status`.
void tn_set_default_error(tenon_error *error, tenon_status status);

static inline tenon_status tn_report_status(tenon_error *error, tenon_status status) {
    if (status != TENON_OK) {
        tn_set_default_error(error, status);
    }
    return status;
}

#endif
