// The interface to the library that reads glTF and FBX files. import.mk selects its implementation.
#ifndef TN_COMPILER_IMPORT_MODEL_FILES_H
#define TN_COMPILER_IMPORT_MODEL_FILES_H

#include "compiler/base/names.h"
#include "compiler/cache/cache.h"
#include "compiler/platform/subprocess.h"
#include "model_file.h"

// Zero-initialize it and set every field but `child`. Call tn_stop_importer after use, even after
// running out of memory.
typedef struct tn_importer {
    tn_arena *arena;
    tn_file_access access;
    tn_child child; // reused from one model to the next
} tn_importer;

typedef struct tn_import {
    const char *error; // nullptr, or a message that can follow "can't read it: "
    tn_scene scene;
    tn_file_fingerprints files; // the model and every other file looked up, even after a failure
} tn_import;

tn_import tn_import_model(tn_importer *importer, const char *path, tn_model_space space);

// Ends the child process. `importer` can be used again afterwards.
void tn_stop_importer(tn_importer *importer);

// ---- The model files of one build. Each is read once, or taken from the cache ----

typedef struct tn_loaded_model {
    const tn_model_file *file;
    uint32_t fingerprint_index; // the index of the model's own fingerprint; unused after an error
} tn_loaded_model;

// Zero-initialize it and set `arena`, `scratch` and `access`.
typedef struct tn_model_files {
    tn_arena *arena;
    tn_arena *scratch;
    tn_file_access access;
    tn_cache *cache;                                  // or nullptr
    tn_importer *importer;                            // only during tn_run_with_importer
    tn_key_table by_real_path[TN_STANDARD_SPACE + 1]; // indexed by tn_model_space
    tn_key_table recorded_paths;                      // every path that has resolved to a model
    TN_ARRAY(tn_loaded_model) list;
    tn_file_fingerprints fingerprints; // of the models and every file that they refer to
} tn_model_files;

// Each file is read once for each `space`, however many paths resolve to it. Only an FBX depends on
// `space`.
const tn_model_file *tn_load_model_file(tn_model_files *files, const char *path,
                                        tn_model_space space);

// Runs `work` with one importer for all its models. Otherwise each model starts a child process.
void tn_run_with_importer(tn_model_files *files, void (*work)(void *context), void *context);

// ---- OBJ and SMD files, which the compiler parses itself, with or without Assimp ----

// `path` ends in .obj or .smd. Appends its fingerprint, in `scratch`, even after a failure. Returns
// nullptr, or an error message.
const char *tn_read_text_model(tn_arena *arena, tn_arena *scratch, tn_file_access access,
                               const char *path, tn_model_file *file,
                               tn_file_fingerprints *fingerprints);

// The two formats, from decoded text. Each returns nullptr, or an error message.
const char *tn_read_obj_model(tn_arena *arena, tn_arena *scratch, tn_text text,
                              tn_model_file *file);
const char *tn_read_smd_model(tn_arena *arena, tn_arena *scratch, tn_text text,
                              tn_model_file *file);

// Parses decoded OBJ text into an unnamed root node, and a node for each run of elements with one
// name. Only positions, faces, lines, points, and object and group names are read. Returns nullptr,
// or an error message.
const char *tn_parse_obj(tn_arena *arena, tn_text text, tn_scene *scene);

#endif
