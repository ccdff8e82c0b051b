// UTF-8 for display, independent of the locale.
#ifndef TN_TOOLS_REPORT_UNICODE_H
#define TN_TOOLS_REPORT_UNICODE_H

#include <stddef.h>

#include "compiler/base/printable.h"

constexpr uint32_t REPLACEMENT_CHARACTER = 0xFFFDU;

// Decodes one character from `length` (> 0) bytes and returns its size. An invalid byte decodes as
// REPLACEMENT_CHARACTER, with size 1.
size_t decode_character(const char *text, size_t length, uint32_t *character);

// Returns the width of `text` in terminal columns, counting one for each control character.
size_t get_text_width(const char *text, size_t length);

#endif
