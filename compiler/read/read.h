// The first pass: finds the source files, and reads them into trees on all cores.
#ifndef TN_COMPILER_READ_READ_H
#define TN_COMPILER_READ_READ_H

#include <tenon/compiler.h>

#include "compiler/base/diagnostics.h"
#include "compiler/cache/cache.h"
#include "compiler/read/qc/sockets.h"
#include "tree.h"

// A file, or one of the YAML documents in it.
typedef struct tn_document {
    const tn_source *source; // the file that was found or named; what it includes is in its tree
    // The real path of the outermost directory given that holds the file; nullptr if it was only
    // named.
    const char *directory;
    tn_node root;                 // its children are the sections, if it is a map
    const tn_qc_sockets *sockets; // nullptr unless the file is a .qc
} tn_document;

typedef struct tn_reading {
    tn_sources *sources; // every file that was loaded, included ones too
    // In order of real path, then of position. Each file is here once, however often it was
    // reached. Empty documents, files with errors and included files are left out.
    TN_ARRAY(tn_document) documents;
} tn_reading;

// All memory ends up in the log's arena.
tn_reading tn_read_sources(const tenon_build_options *options, tn_diagnostics *log);

// The same in two steps, with a cache look-up for the whole build between them.
typedef struct tn_source_scan {
    tn_sources *sources; // all that parsing needs are loaded
    uint64_t digest;     // of all inputs of parsing; 0 without a cache
    struct tn_reading_pass *pass;
} tn_source_scan;

// `cache` may be nullptr.
tn_source_scan tn_scan_sources(const tenon_build_options *options, tn_cache *cache,
                               tn_diagnostics *log);
tn_reading tn_finish_reading(const tn_source_scan *scan, tn_diagnostics *log);

// Reports the error that the finished reading holds no definitions, with the files that were
// skipped and why.
void tn_report_no_definitions(const tn_source_scan *scan, tn_diagnostics *log);

// ---- Trees as JSON ----
//
// A map is written as a list of [key, value] pairs.

// Reads the one file in `options`, and returns a JSON value for each of its documents. The text is
// invalid if errors were reported.
tn_text tn_read_as_json(const tenon_build_options *options, tn_diagnostics *log,
                        const tn_sources **sources);

// ---- Cached trees ----
//
// The trees of a file that has no diagnostics and includes no other file.

// `digest` covers the source's text and how it is read. `documents` is a list of the roots.
bool tn_get_trees(tn_cache *cache, tn_arena *arena, uint64_t digest, const tn_source *source,
                  tn_node *documents);
void tn_put_trees(tn_cache *cache, tn_arena *arena, uint64_t digest, const tn_source *source,
                  const tn_node *documents);

#endif
