#include "model_files.h"

#include "compiler/base/paths.h"
#include "compiler/base/source.h"
#include "runtime/base/name.h"
#include "smd.h"

const char *tn_read_obj_model(tn_arena *arena, tn_arena *scratch, tn_text text,
                              tn_model_file *file) {
    tn_scene scene;
    const char *error = tn_parse_obj(scratch, text, &scene);
    return error ? error : tn_interpret_scene(arena, scratch, scene, false, file);
}

const char *tn_read_smd_model(tn_arena *arena, tn_arena *scratch, tn_text text,
                              tn_model_file *file) {
    tn_smd smd;
    tn_scene scene = {};
    const char *error = tn_parse_smd(scratch, text, TN_SMD_WHOLE_FILE, &smd);
    error = error ? error : tn_build_smd_scene(scratch, &smd, &scene);
    error = error ? error : tn_interpret_scene(arena, scratch, scene, true, file);
    if (!error) {
        tn_split_smd_by_normals(arena, scratch, &smd, file);
    }
    return error;
}

const char *tn_read_text_model(tn_arena *arena, tn_arena *scratch, tn_file_access access,
                               const char *path, tn_model_file *file,
                               tn_file_fingerprints *fingerprints) {
    tn_file_fingerprint fingerprint;
    size_t size;
    const char *error;
    char *bytes = tn_read_fingerprinted_file(scratch, access, path, &fingerprint, &size, &error);
    TN_PUSH(scratch, *fingerprints, fingerprint);
    if (!bytes) {
        return error;
    }
    tn_text text = tn_decode_text(scratch, bytes, size);
    if (text.length == 0) {
        return "it is empty";
    }
    return tn_matches_name(tn_get_path_extension(tn_make_text(path)), "obj")
               ? tn_read_obj_model(arena, scratch, text, file)
               : tn_read_smd_model(arena, scratch, text, file);
}
