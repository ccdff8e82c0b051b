// Failure handling for the platform tests, which are cross-compiled without cmocka.
#ifndef TESTS_PLATFORMS_SUPPORT_H
#define TESTS_PLATFORMS_SUPPORT_H

#include <stdio.h>
#include <stdlib.h>

#include "tools/report/report.h"

[[noreturn]] static inline void exit_with_error(const char *operation, const char *cause) {
    fprintf(stderr, "error: %s: %s\n", operation, cause);
    exit(EXIT_FAILURE);
}

static inline void require_ok(tenon_status status) {
    if (status != TENON_OK) {
        exit_with_error("unexpected status", tenon_status_name(status));
    }
}

#endif
