// The expectations of a case file, which tests/cases/README.md describes.
#ifndef TESTS_SUPPORT_EXPECT_H
#define TESTS_SUPPORT_EXPECT_H

#include "workspace.h"

// Checks one line against the workspace's latest command. Returns nullptr on success, or else a
// failure message, which the caller frees.
char *expect_line(const workspace *space, const char *line);

#endif
