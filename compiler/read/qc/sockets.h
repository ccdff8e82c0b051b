// The attachments and bones of a .qc, for the points and mounts that name one as their `socket`.
#ifndef TN_COMPILER_READ_QC_SOCKETS_H
#define TN_COMPILER_READ_QC_SOCKETS_H

#include "compiler/base/diagnostics.h"
#include "runtime/base/pose.h"

typedef struct tn_qc_socket {
    tn_text name;
    tn_pose pose; // in the model's space, before the pack's `import`
    bool is_bone;
    bool depends_on_meshes;
    tn_diagnostics log; // reported only if the socket is used
} tn_qc_socket;

typedef struct tn_qc_sockets {
    tn_text item_name;
    TN_ARRAY(tn_qc_socket) list;
    tn_diagnostics mesh_log; // from reading the meshes' bones; reported only if they are needed
} tn_qc_sockets;

struct tn_reader;
struct tn_qc_model;

// Reads the bones of all the model's meshes, and reports nothing.
const tn_qc_sockets *tn_qc_collect_sockets(struct tn_reader *reader,
                                           const struct tn_qc_model *model, tn_text item_name);

#endif
