// Splits the mesh of a $collisionjoints into one solid for each bone.
#include "qc.h"

#include "runtime/base/name.h"

// Returns TN_NO_KEY, with a warning, if there is no such bone: studiomdl ignores the command.
static uint32_t find_joint(tn_reader *reader, const tn_key_table *bones, const tn_qc_token *name) {
    uint32_t index = tn_key_get(bones, name->text);
    if (index == TN_NO_KEY) {
        tn_warning(reader->log, name->location,
                   "the collision model has no bone '%.*s', so this command is ignored",
                   TN_QUOTED(name->text));
    }
    return index;
}

// Union-find with path halving. Returns TENON_NONE if the path from `bone` ends at a skipped bone.
static uint32_t find_root(uint32_t *roots, uint32_t bone) {
    while (bone != TENON_NONE && roots[bone] != bone) {
        uint32_t parent = roots[bone];
        roots[bone] = parent == TENON_NONE ? parent : roots[parent];
        bone = roots[bone];
    }
    return bone;
}

// Returns a forest for find_root: each bone's root is the bone whose solid takes its triangles.
static uint32_t *merge_bones(tn_reader *reader, const tn_qc_model *model, const tn_smd *smd) {
    uint32_t *roots = TN_NEW(reader->arena, uint32_t, smd->bones.count);
    tn_key_table bones = {};
    for (uint32_t i = smd->bones.count; i-- > 0;) {
        roots[i] = i;
        tn_key_set(&bones, reader->arena, smd->bones.data[i].name, i);
    }
    TN_EACH (const tn_qc_joint_merge, merge, model->joint_merges) {
        bool is_skip = merge->parent.kind == TN_QC_END;
        uint32_t parent = is_skip ? TENON_NONE : find_joint(reader, &bones, &merge->parent);
        uint32_t child = find_joint(reader, &bones, &merge->child);
        if (child != TN_NO_KEY && (is_skip || parent != TN_NO_KEY)) {
            roots[child] = find_root(roots, parent);
        }
    }
    return roots;
}

static void remap_vertices(tn_smd *smd, uint32_t *roots) {
    TN_EACH (tn_smd_vertex, vertex, smd->vertices) {
        uint32_t bone_count = 0;
        for (uint32_t i = 0; i < vertex->bone_count; i++) {
            uint32_t root = find_root(roots, vertex->bones[i]);
            if (root != TENON_NONE) {
                vertex->bones[bone_count++] = root;
            }
        }
        vertex->bone_count = bone_count;
    }
}

const char *tn_qc_load_smd(tn_reader *reader, const char *path, tn_smd *smd) {
    if (!tn_matches_name(tn_get_path_extension(tn_make_text(path)), "smd")) {
        return "it is not an SMD file";
    }
    const char *error = nullptr;
    const tn_source *source = tn_source_load(reader->sources, reader->arena, path, &error);
    return source ? tn_parse_smd(reader->arena, source->text, TN_SMD_WHOLE_FILE, smd) : error;
}

tn_solids tn_qc_read_joints(tn_reader *reader, const tn_qc_model *model, const char *path) {
    tn_arena *arena = reader->arena;
    tn_smd smd = {};
    const char *error = tn_qc_load_smd(reader, path, &smd);
    error = error ? error : smd.weight_error;
    tn_solids solids = {};
    if (!error && smd.vertices.count > 0) {
        // A static prop has one bone, so all of its `roots` are 0.
        uint32_t *roots = model->is_static_prop ? TN_NEW(arena, uint32_t, smd.bones.count)
                                                : merge_bones(reader, model, &smd);
        remap_vertices(&smd, roots);
        solids = tn_split_smd_by_bones(arena, arena, &smd);
    }
    if (solids.count == 0) {
        tn_warning(reader->log, model->collision.name.location,
                   "can't read the model '%.300s': %s; $collisionjoints gives no pieces", path,
                   error ? error : "none of its joints has a triangle");
    }
    return solids;
}
