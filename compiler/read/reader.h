// The state shared by the readers of all formats, for one file and everything that it includes.
#ifndef TN_COMPILER_READ_READER_H
#define TN_COMPILER_READ_READER_H

#include "compiler/base/diagnostics.h"
#include "compiler/base/names.h"
#include "compiler/base/paths.h"
#include "tree.h"

constexpr int TN_MAX_NAMED_FILES = 4096; // per file, including indirect references

typedef TN_ARRAY(tn_node) tn_node_array;

// Memory that a thread reuses from file to file.
typedef struct tn_scratch {
    tn_node_array stack; // the stack of children of all unclosed lists and maps
    tn_key_table keys;
    TN_ARRAY(char) text;
} tn_scratch;

typedef struct tn_reader {
    const tenon_build_options *options;
    tn_sources *sources;
    tn_arena *arena;
    tn_diagnostics *log; // for this file only
    tn_scratch scratch;
    tn_node_array documents;
    const struct tn_qc_sockets *sockets; // of the item, if the file is a .qc
    tn_string_list referenced_paths;     // the paths that tn_reader_resolve_path returned
    tn_string_list included_paths;       // real paths
    // The include stack: the file itself, then each included file that is being read.
    const tn_source *include_stack[TN_MAX_NESTING];
    uint32_t include_depth;
    uint64_t expanded_size;
} tn_reader;

// Returns whether reading should stop, because more errors would only obscure the first.
static inline bool tn_reader_is_at_error_limit(const tn_reader *reader) {
    return reader->log->error_count >= 100;
}

// Adds `size` bytes from an alias, variable, macro or include to `expanded_size`. Reports an error
// and returns false if the total exceeds TN_MAX_SOURCE_SIZE.
bool tn_reader_add_expansion(tn_reader *reader, uint64_t size, tn_location location);

// Reports an error and returns false if `depth` (from 1) exceeds TN_MAX_NESTING.
bool tn_reader_check_depth(tn_reader *reader, uint32_t depth, tn_location location);

// Reports an error and returns false if `part` of the source has a NUL or is not UTF-8.
bool tn_reader_check_text(tn_reader *reader, const tn_source *source, tn_text part);

// Reports an error and returns false if `source` has a NUL, even in a comment, where it would be
// mistaken for the end of the text. Trailing NULs are accepted: the text ends at the first.
bool tn_reader_check_no_nul(tn_reader *reader, const tn_source *source);

// Returns an error message if `at` starts a no-break space or a byte order mark; otherwise nullptr.
const char *tn_describe_invisible(const char *at);

// Resolves the file `name` relative to `referrer`, by Valve's path rules. Reports an error at
// `location` and returns nullptr past TN_MAX_NAMED_FILES.
const char *tn_reader_resolve_path(tn_reader *reader, const tn_source *referrer, tn_text name,
                                   tn_location location);

// Resolves and loads an included file and pushes it on the include stack; the caller pops it.
// Reports an error at `location` and returns nullptr if the file is unreadable, forms a cycle or
// exceeds a limit.
const tn_source *tn_reader_include(tn_reader *reader, const tn_source *referrer, tn_text name,
                                   tn_location location);

void tn_reader_report_long_key(tn_reader *reader, tn_location location);

static inline void tn_reader_set_key(tn_reader *reader, tn_node *node, tn_text key,
                                     tn_location location) {
    node->key = key.data;
    node->key_length = (uint16_t)key.length;
    node->key_location = location;
    if (TN_UNLIKELY(key.length > UINT16_MAX)) {
        tn_reader_report_long_key(reader, location);
    }
}

static inline void tn_reader_push_node(tn_reader *reader, const tn_node *node) {
    TN_PUSH(reader->arena, reader->scratch.stack, *node);
}

void tn_reader_push_children(tn_reader *reader, const tn_node *parent);

// Pops the nodes from stack index `first` on, and makes them the children of `parent`.
void tn_reader_close_collection(tn_reader *reader, tn_node *parent, uint32_t first);

// Merges as KeyValues' #base does: adds to `map`, from each of `bases` in order, the entries whose
// keys it lacks, and recurses into maps that both have. Duplicate keys within one base are kept.
void tn_merge_bases(tn_reader *reader, tn_node *map, const tn_node *bases, uint32_t base_count);

#endif
