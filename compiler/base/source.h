// The text of every file that a build reads, and source locations within it.
#ifndef TN_COMPILER_BASE_SOURCE_H
#define TN_COMPILER_BASE_SOURCE_H

#include "paths.h"

// Identifies one byte of one source. Each source is assigned a range of locations when it is
// loaded. The ranges depend on thread scheduling, so no output may depend on their order.
typedef uint32_t tn_location;
constexpr uint32_t TN_NO_LOCATION = 0u;

typedef struct tn_source {
    const char *path;      // as it was reached from the command line: for messages
    const char *real_path; // absolute, with links resolved: for identity
    tn_text text;          // UTF-8, with no BOM, '\n' ending each line, and a NUL after the end
    tn_location start;
    uint32_t line_count;
    const uint32_t *line_starts; // offsets into the text
    // False if `text` has invalid UTF-8, which a reader must reject wherever it uses the text.
    bool is_utf8;
} tn_source;

// Threads may add sources concurrently. A file that is reached by two paths has two entries.
typedef struct tn_sources tn_sources;

tn_sources *tn_sources_create(tn_arena *arena, tn_file_access access);
tn_file_access tn_get_file_access(const tn_sources *sources);

// Loads a file, unless the same `path` was loaded before. On failure, returns nullptr and sets
// `*error` to text that can follow "can't read it: ".
const tn_source *tn_source_load(tn_sources *sources, tn_arena *arena, const char *path,
                                const char **error);

// Converts a file's `bytes`, which end in a NUL and may be overwritten, to UTF-8 with no byte order
// mark and with LF line endings.
tn_text tn_decode_text(tn_arena *arena, char *bytes, size_t size);

// Adds a source that is not a file, such as an expression from the command line. `name` must be
// unique. Returns nullptr if its locations would overflow tn_location.
const tn_source *tn_source_add_text(tn_sources *sources, tn_arena *arena, const char *name,
                                    tn_text text);

// Updates the index that the next three functions use. No thread may be loading a source.
void tn_update_source_index(tn_sources *sources, tn_arena *arena);

uint32_t tn_get_source_count(const tn_sources *sources);

// Sources are in order of `start`.
const tn_source *tn_source_get(const tn_sources *sources, uint32_t index);
uint32_t tn_find_source_index(const tn_sources *sources, tn_location location);

// Lines count from 1.
uint32_t tn_find_source_line(const tn_source *source, tn_location location);

// The same, but faster if the result is close to the line `guess`.
uint32_t tn_find_source_line_near(const tn_source *source, tn_location location, uint32_t guess);

// `at` points into the source's text, or at its end.
static inline tn_location tn_get_source_location(const tn_source *source, const char *at) {
    return source->start + (tn_location)(at - source->text.data);
}

#endif
