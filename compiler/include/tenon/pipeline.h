// What a build system needs beside the database: a header of ids, and what the build depends on.
#ifndef TENON_PIPELINE_H
#define TENON_PIPELINE_H

#include <tenon/compiler.h>
#include <tenon/database.h>

// Writes to `buffer` a C and C++ header with a constant for each id of `db`, such as
// TENON_ID_ITEM_RIFLE, and a function, tenon_id_matches, that tests a database for those ids. The
// text depends on names and ids alone. `prefix` replaces TENON_ID unless it is NULL; an invalid one
// is TENON_BAD_VALUE.
TENON_API tenon_status tenon_header_format(const tenon_db *db, const char *prefix, char *buffer,
                                           size_t capacity, size_t *length);

// Returns 1 if `prefix` is an ASCII letter followed by letters, digits and '_'; else 0.
TENON_API int32_t tenon_header_prefix_is_valid(const char *prefix);

// `path` is valid during the call.
typedef void tenon_input_visitor(void *context, const char *path);

// Calls `visit`, in order of path, for each file that `build` read, and each directory that a
// search of its sources enters now. A directory's path ends in '/'. It works for a failed build
// too.
TENON_API tenon_status tenon_build_visit_inputs(const tenon_build *build,
                                                tenon_input_visitor *visit, void *context);

// Writes a file for Make and Ninja which says that `target` depends on those inputs. An input
// whose name one of them can't read is listed through a link, in a hidden directory beside `path`.
// It fails as tenon_write_file does, and also if Make can't read the name `target`.
TENON_API tenon_status tenon_depfile_write(const tenon_build *build, const char *path,
                                           const char *target, tenon_error *error);

// The start of an OBJ file that `tenon shape --obj` wrote.
#define TENON_OBJ_SIGNATURE "# Tenon shape "

// The check that every write makes, for use before the first of several files is written. `bytes`
// need be only the start of the new content, and `build` may be NULL. TENON_CANNOT_WRITE if the
// path leads to a file that the build read, or to one that is not an earlier output and has a
// source's extension, contains a script or has several hard links. An OBJ with TENON_OBJ_SIGNATURE
// may be replaced only by another.
TENON_API tenon_status tenon_build_check_write(const tenon_build *build, const char *path,
                                               const void *bytes, size_t size, tenon_error *error);

// The same for content that is not such an OBJ.
TENON_API tenon_status tenon_build_may_write(const tenon_build *build, const char *path,
                                             tenon_error *error);

// Returns 1 if `first` and `second` name one regular file, which need not exist yet; else 0.
TENON_API int32_t tenon_output_paths_conflict(const char *first, const char *second);

#endif
