// Which characters of untrusted text must not reach a terminal.
#ifndef TN_COMPILER_BASE_PRINTABLE_H
#define TN_COMPILER_BASE_PRINTABLE_H

#include <stdint.h>

// U+FFFD in UTF-8.
#define TN_REPLACEMENT_TEXT "\xEF\xBF\xBD"

// True for C0 and C1 controls, line and paragraph separators, and bidirectional formatting.
static inline bool tn_is_unprintable(uint32_t c) {
    return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
}

#endif
