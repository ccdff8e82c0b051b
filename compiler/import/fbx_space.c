#include "assimp_protocol.h"

#include <assimp/commonMetaData.h>

static const tn_mat3 Z_UP_AXES = {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}};

// Returns nullptr unless `metadata` has a value of `type` for `key`.
static const void *find_metadata(const struct aiMetadata *metadata, const char *key,
                                 aiMetadataType type) {
    for (uint32_t i = 0; metadata && i < metadata->mNumProperties; i++) {
        if (metadata->mValues[i].mType == type && strcmp(metadata->mKeys[i].data, key) == 0) {
            return metadata->mValues[i].mData;
        }
    }
    return nullptr;
}

// Returns the zero vector if the axis index is not 0, 1 or 2, or the sign is 0.
static tn_vec3 read_axis(const struct aiMetadata *metadata, const char *index_key,
                         const char *sign_key) {
    const int32_t *index = find_metadata(metadata, index_key, AI_INT32);
    const int32_t *sign = find_metadata(metadata, sign_key, AI_INT32);
    if (!index || !sign) {
        return (tn_vec3){};
    }
    return tn_vec3_scale((tn_vec3){*index == 0, *index == 1, *index == 2},
                         (*sign > 0) - (*sign < 0));
}

// In centimeters. Its type depends on the version of Assimp.
static double read_unit_scale_factor(const struct aiMetadata *metadata) {
    const float *as_float = find_metadata(metadata, "UnitScaleFactor", AI_FLOAT);
    const double *as_double = find_metadata(metadata, "UnitScaleFactor", AI_DOUBLE);
    return as_float ? (double)*as_float : as_double ? *as_double : 1;
}

const char *tn_read_fbx_space(tn_arena *arena, const struct aiScene *source, tn_fbx_space *space) {
    const struct aiMetadata *metadata = source->mMetaData;
    const struct aiString *creator =
        find_metadata(metadata, AI_METADATA_SOURCE_GENERATOR, AI_AISTRING);
    double unit_scale_factor = read_unit_scale_factor(metadata);
    tn_mat3 axes = {read_axis(metadata, "CoordAxis", "CoordAxisSign"),
                    read_axis(metadata, "UpAxis", "UpAxisSign"),
                    read_axis(metadata, "FrontAxis", "FrontAxisSign")};
    double meters_per_unit = unit_scale_factor / 100;
    tn_mat3 root_basis = {tn_vec3_scale(axes.x, meters_per_unit),
                          tn_vec3_scale(axes.y, meters_per_unit),
                          tn_vec3_scale(axes.z, meters_per_unit)};
    *space = (tn_fbx_space){axes, root_basis,
                            creator && strncmp(creator->data, "Blender", strlen("Blender")) == 0};
    if (!isfinite(unit_scale_factor) || unit_scale_factor <= 0) {
        return tn_arena_format(arena,
                               "its UnitScaleFactor is %g, but must be positive and finite; a "
                               "pack's 'import' overrides it",
                               unit_scale_factor);
    }
    if (tn_vec3_dot(tn_vec3_cross(axes.x, axes.y), axes.z) == 0) {
        return "its CoordAxis, UpAxis and FrontAxis must be 0, 1 and 2 in some order, each with a "
               "sign of 1 or -1; a pack's 'import' overrides them";
    }
    return nullptr;
}

// Blender rotates only its top-level objects into the declared axes, so every object's local axes
// remain Z up. Its glTF exporter converts those of objects, and leaves those of bones unchanged.
tn_mat3 tn_convert_fbx_local_axes(const tn_fbx_space *space, const struct aiNode *node,
                                  tn_mat3 basis) {
    const bool *is_null = find_metadata(node->mMetaData, "IsNull", AI_BOOL);
    bool is_mesh_or_empty = node->mNumMeshes > 0 || (is_null && *is_null);
    if (space->is_from_blender && !is_mesh_or_empty) {
        return basis;
    }
    const tn_mat3 *local_axes = space->is_from_blender ? &Z_UP_AXES : &space->axes;
    return (tn_mat3){tn_mat3_apply(local_axes, basis.x), tn_mat3_apply(local_axes, basis.y),
                     tn_mat3_apply(local_axes, basis.z)};
}
