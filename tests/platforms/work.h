// The work that must come out the same on every platform.
#ifndef TESTS_PLATFORMS_WORK_H
#define TESTS_PLATFORMS_WORK_H

// Prints a line with a hash for each subject. The first of the databases is the samples'.
//
// Lines that start with "golden" are what a game relies on: they are the same on every platform,
// and from one version to the next unless that is meant. The others need only be the same on every
// platform, as they follow the file's layout, the search's tuning or the tests' own packs.
void print_digests(char *const *databases, int count, bool traces);

#endif
