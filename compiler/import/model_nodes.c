#include "model_nodes.h"

#include "compiler/cache/cache.h"

// A serialized node is this header, its two names, its vertices and its edges, each padded to 8
// bytes.
typedef struct node_header {
    tn_vec3 origin;
    tn_mat3 basis;
    uint32_t name_size, mesh_name_size; // with their NULs
    uint32_t vertex_count, edge_count;
} node_header;

tn_text tn_pack_scene(tn_arena *arena, tn_scene scene) {
    tn_serializer serializer = {.arena = arena};
    TN_EACH (const tn_scene_node, node, scene) {
        node_header header = {node->origin,
                              node->basis,
                              (uint32_t)strlen(node->name) + 1,
                              (uint32_t)strlen(node->mesh_name) + 1,
                              node->vertices.count,
                              node->edges.count};
        tn_serialize_block(&serializer, &header, sizeof header);
        tn_serialize_block(&serializer, node->name, header.name_size);
        tn_serialize_block(&serializer, node->mesh_name, header.mesh_name_size);
        tn_serialize_block(&serializer, node->vertices.data, header.vertex_count * sizeof(tn_vec3));
        tn_serialize_block(&serializer, node->edges.data, header.edge_count * sizeof(tn_edge));
    }
    return tn_get_serialized_bytes(&serializer);
}

// Returns nullptr if `rest` is too short.
static const void *read_block(tn_text *rest, uint64_t count, size_t size) {
    uint64_t padded = (count * size + 7) & ~(uint64_t)7;
    if (padded > rest->length) {
        return nullptr;
    }
    const char *block = rest->data;
    *rest = (tn_text){block + padded, rest->length - (size_t)padded};
    return block;
}

static const char *read_string(tn_text *rest, uint32_t size) {
    const char *string = read_block(rest, size, 1);
    return string && size > 0 && string[size - 1] == '\0' ? string : nullptr;
}

static bool read_node(tn_text *rest, tn_scene_node *node) {
    const node_header *header = read_block(rest, 1, sizeof *header);
    if (!header) {
        return false;
    }
    *node = (tn_scene_node){.origin = header->origin,
                            .basis = header->basis,
                            .vertices.count = header->vertex_count,
                            .edges.count = header->edge_count};
    node->name = read_string(rest, header->name_size);
    node->mesh_name = read_string(rest, header->mesh_name_size);
    node->vertices.data = read_block(rest, header->vertex_count, sizeof(tn_vec3));
    node->edges.data = read_block(rest, header->edge_count, sizeof(tn_edge));
    return node->name && node->mesh_name && node->vertices.data && node->edges.data;
}

static const char *check_node(const tn_scene_node *node) {
    TN_EACH (const tn_edge, edge, node->edges) {
        if (edge->from >= node->vertices.count || edge->to >= node->vertices.count) {
            return TN_INVALID_FACE;
        }
    }
    bool is_finite = tn_vec3_is_finite(node->origin) && tn_vec3_is_finite(node->basis.x) &&
                     tn_vec3_is_finite(node->basis.y) && tn_vec3_is_finite(node->basis.z);
    TN_EACH (const tn_vec3, vertex, node->vertices) {
        is_finite &= tn_vec3_is_finite(*vertex);
    }
    return is_finite ? nullptr : "one of its coordinates is infinite or not a number";
}

const char *tn_unpack_scene(tn_arena *arena, tn_text bytes, tn_scene *scene) {
    *scene = (tn_scene){};
    while (bytes.length > 0) {
        tn_scene_node node;
        const char *error = read_node(&bytes, &node)
                                ? check_node(&node)
                                : "it is corrupt: the import process returned a malformed scene";
        if (error) {
            return error;
        }
        TN_PUSH(arena, *scene, node);
    }
    return nullptr;
}
