#include "error.h"

#include <stdarg.h>
#include <stdio.h>

#include "text.h"

void tn_set_error(tenon_error *error, tenon_status status, const char *format, ...) {
    if (!error) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    tn_utf8_make_printable(error->message);
}

static const char *get_default_message(tenon_status status) {
    switch (status) {
    case TENON_OUT_OF_MEMORY: return "out of memory";
    case TENON_BAD_ID: return "an id is out of range";
    case TENON_BAD_ARGUMENT: return "a struct's size is not set, or two databases were mixed";
    case TENON_EMPTY: return "the assembly is empty";
    case TENON_BAD_VALUE: return "a value is out of range";
    default: return tenon_status_name(status);
    }
}

void tn_set_default_error(tenon_error *error, tenon_status status) {
    tn_set_error(error, status, "%s", get_default_message(status));
}

#define NAMED(status)                                                                              \
    case status: return #status

const char *tenon_status_name(tenon_status status) {
    switch (status) {
        NAMED(TENON_OK);
        NAMED(TENON_OUT_OF_MEMORY);
        NAMED(TENON_BAD_ID);
        NAMED(TENON_BAD_ARGUMENT);
        NAMED(TENON_BUFFER_TOO_SMALL);
        NAMED(TENON_WRONG_TYPE);
        NAMED(TENON_EMPTY);
        NAMED(TENON_PAST_LIMIT);
        NAMED(TENON_CANNOT_READ);
        NAMED(TENON_CANNOT_WRITE);
        NAMED(TENON_NOT_A_DATABASE);
        NAMED(TENON_WRONG_VERSION);
        NAMED(TENON_DAMAGED);
        NAMED(TENON_MISALIGNED);
        NAMED(TENON_BAD_DEFINITIONS);
        NAMED(TENON_BAD_SYNTAX);
        NAMED(TENON_BAD_VALUE);
        NAMED(TENON_UNKNOWN_ITEM);
        NAMED(TENON_UNKNOWN_POINT);
        NAMED(TENON_UNKNOWN_STAT);
        NAMED(TENON_UNKNOWN_VARIABLE);
        NAMED(TENON_UNKNOWN_MEMBER);
        NAMED(TENON_DEFAULT_REMOVED);
        NAMED(TENON_NO_MOUNT);
        NAMED(TENON_NOT_ACCEPTED);
        NAMED(TENON_WRONG_HOST);
        NAMED(TENON_CONFLICT);
        NAMED(TENON_NOT_UNIQUE);
        NAMED(TENON_POINT_TAKEN);
        NAMED(TENON_POINT_EMPTY);
        NAMED(TENON_POINT_LOCKED);
        NAMED(TENON_NO_RECIPE);
        NAMED(TENON_RECIPE_TIE);
        NAMED(TENON_FULL);
        NAMED(TENON_OTHER_DATABASE);
        NAMED(TENON_OUT_OF_STEPS);
    }
    return "TENON_UNKNOWN_STATUS";
}
