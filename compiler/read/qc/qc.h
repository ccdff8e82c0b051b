// The reader of Source model scripts (.qc). One file defines one item.
#ifndef TN_COMPILER_READ_QC_QC_H
#define TN_COMPILER_READ_QC_QC_H

#include "compiler/import/model_file.h"
#include "compiler/import/smd.h"
#include "runtime/base/pose.h"
#include "tokens.h"

// Unless `was_named`, skips a file with no hlss_settings, hlss_merge or tenon block.
void tn_read_qc(tn_reader *reader, bool was_named);

// ---- Commands (commands.c) ----

typedef struct tn_qc_bone {
    tn_qc_token name;
    tn_qc_token parent; // its text is empty for a root
    tn_pose pose;       // relative to the parent
} tn_qc_bone;

typedef TN_ARRAY(tn_qc_bone) tn_qc_bones;

typedef struct tn_qc_hitbox {
    tn_location location;
    uint32_t group;
    tn_qc_token bone;
    tn_quat rotation; // of its axes, relative to the bone
    tn_vec3 from;     // opposite corners, or the ends of a capsule's axis; already scaled
    tn_vec3 to;
    double radius; // 0 for a box
} tn_qc_hitbox;

typedef struct tn_qc_mesh {
    tn_qc_token name; // its path from the main file's directory; of kind TN_QC_END if there is none
    double scale;
} tn_qc_mesh;

typedef struct tn_qc_attachment {
    tn_qc_token name;
    tn_qc_token bone;
    tn_pose pose;          // relative to the bone, and already scaled
    bool is_absolute;      // `pose` is relative to the meshes' origin instead
    bool is_world_aligned; // its axes are those of the compiled model, whatever `pose` says
    tn_qc_token unknown_option;
    tn_location invalid_axes; // of an x_and_z_axes that gives no rotation, or TN_NO_LOCATION
} tn_qc_attachment;

// A $jointmerge or a $jointskip.
typedef struct tn_qc_joint_merge {
    tn_qc_token parent; // of kind TN_QC_END for $jointskip
    tn_qc_token child;
} tn_qc_joint_merge;

// studiomdl adds this yaw, in degrees, to every model. Item space is the compiled model's space
// without it.
constexpr double TN_QC_DEFAULT_YAW = 90;

// The state of $origin and $upaxis.
typedef struct tn_qc_root {
    tn_vec3 origin;  // $scale does not apply to it
    tn_vec3 degrees; // about X, then Y, then Z; without TN_QC_DEFAULT_YAW
} tn_qc_root;

typedef struct tn_qc_model {
    tn_qc_token name; // of kind TN_QC_END if there is no $modelname
    double scale;
    tn_qc_root root;
    bool is_static_prop;
    tn_location auto_center_location; // TN_NO_LOCATION if there is no $autocenter
    tn_qc_bones bones;
    TN_ARRAY(tn_qc_attachment) attachments;
    TN_ARRAY(tn_qc_hitbox) hitboxes; // of the first set
    TN_ARRAY(tn_qc_mesh) bodies;     // the visible meshes
    tn_qc_mesh collision;
    tn_qc_mesh first_mesh; // the body or collision model that is declared first
    bool is_concave;
    bool is_jointed; // `collision` is from $collisionjoints
    TN_ARRAY(tn_qc_joint_merge) joint_merges;
    double mass;
    tn_location mass_location; // TN_NO_LOCATION if there is no $mass
    tn_vec3 mass_center;
    tn_location mass_center_location; // TN_NO_LOCATION if there is no $masscenter
    tn_node_array keyvalues;          // the entries of every $keyvalues
} tn_qc_model;

tn_qc_model tn_qc_read_commands(tn_qc_tokens *tokens);

// ---- Bones (bones.c) ----
//
// The poses of a .qc's meshes, bones and attachments in item space: studiomdl's compiled space,
// rotated back by TN_QC_DEFAULT_YAW.

typedef struct tn_qc_skeleton {
    tn_reader *reader;
    const tn_qc_model *model;
    tn_qc_bones bones; // those of $definebone, then those of each mesh that has been read
    tn_key_table bone_names;
    uint32_t read_mesh_count;
    tn_key_table smd_paths; // the real paths of those meshes, so that none is read twice
    bool has_implicit_bone; // one bone is used and none defined, so it defaults to the origin
    bool has_warned;        // about the meshes lacking that bone
} tn_qc_skeleton;

tn_qc_skeleton tn_qc_make_skeleton(const tn_qc_model *model, tn_reader *reader);

// Returns false if all meshes have been read. A mesh is also read when a bone's pose needs it.
bool tn_qc_read_next_mesh(tn_qc_skeleton *skeleton);

// The transform from the space of the mesh files to item space.
tn_pose tn_qc_get_mesh_pose(const tn_qc_model *model);

// The transform from the compiled model's space to item space.
tn_pose tn_qc_get_compiled_pose();

// Reports an error if the pose is not known.
tn_pose tn_qc_get_bone_pose(tn_qc_skeleton *skeleton, const tn_qc_token *name);

// Reports an error if the attachment has an invalid option, or its bone's pose is not known.
tn_pose tn_qc_get_attachment_pose(tn_qc_skeleton *skeleton, const tn_qc_attachment *attachment);

// Resolves `mesh` from the main file's directory. Returns nullptr after reporting an error.
const char *tn_qc_resolve_mesh_path(tn_reader *reader, const tn_qc_mesh *mesh);

// ---- Generated entries (entries.c) ----
//
// These push the KeyValues entries that are equivalent to a .qc's commands on the reader's stack.

static inline uint32_t tn_qc_get_stack_size(const tn_reader *reader) {
    return reader->scratch.stack.count;
}

void tn_qc_push_entry(tn_reader *reader, tn_text key, tn_node value);

// Replaces the nodes from stack index `first` on with the entry `key { nodes }`.
void tn_qc_push_block(tn_reader *reader, tn_text key, uint32_t first, tn_location location);

// These mark their values TN_NODE_IMPORTED.
void tn_qc_push_number(tn_reader *reader, const char *key, double number, tn_location location);
void tn_qc_push_vector(tn_reader *reader, const char *key, tn_vec3 vector, tn_location location);

// Pushes the entries `at` and `rotate`.
void tn_qc_push_pose(tn_reader *reader, tn_pose pose, tn_location location);

// Converts a `block` of hlss_merge to `stat { OPERATION value  to parent|children }` and pushes it,
// or reports an error.
void tn_qc_push_modifier(tn_reader *reader, const tn_node *block);

// ---- Shapes (entries.c, joints.c) ----

// Pushes the entries of `shape`: a piece for each hitbox, or else the collision model.
void tn_qc_push_pieces(tn_qc_skeleton *skeleton);

// Returns an error message, or nullptr on success.
const char *tn_qc_load_smd(tn_reader *reader, const char *path, tn_smd *smd);

// Reads the SMD at `path`, applies the joint commands of `model`, and returns a solid for each bone
// that has triangles, in the file's space and scale. Returns no solids after a warning.
tn_solids tn_qc_read_joints(tn_reader *reader, const tn_qc_model *model, const char *path);

#endif
