#include "item.h"

typedef struct socket_entry {
    tn_pose pose;
    const tn_qc_socket *qc_socket; // nullptr for a model's node
    uint32_t rank;                 // entries are added by rank, and the first of a name is used
    bool is_ambiguous;
} socket_entry;

// The names in one .qc or model file.
typedef struct socket_index {
    tn_names names;
    TN_ARRAY(socket_entry) entries; // by name
} socket_index;

typedef struct qc_source {
    const tn_document *document; // nullptr unless the item is a .qc's
    socket_index *index;         // built on first use
    bool has_reported_meshes;
} qc_source;

struct tn_socket_resolver {
    tn_model *model;
    qc_source *qc_sources;        // by item definition; nullptr if the build has no .qc
    tn_key_table model_index_ids; // by the address of a tn_model_file
    TN_ARRAY(socket_index *) model_indexes;
};

// A file in which one item's sockets are looked up.
typedef struct socket_source {
    const socket_index *index;
    tn_conversion conversion;
    const char *path;
    qc_source *qc; // nullptr for a model
} socket_source;

typedef struct item_context {
    tn_socket_resolver *resolver;
    tn_ids ancestors;
    uint32_t definition;
    const tn_item_model *item_model;
    TN_ARRAY(socket_source) sources; // in order of precedence; listed on first use
    bool uses_sockets;
} item_context;

tn_socket_resolver *tn_create_socket_resolver(tn_model *model) {
    const tn_names *items = &model->catalogs[TN_SECTION_ITEMS].names;
    tn_socket_resolver *resolver = TN_NEW(model->arena, tn_socket_resolver, 1);
    *resolver = (tn_socket_resolver){.model = model, .model_index_ids.is_exact = true};
    TN_EACH (const tn_document, document, model->reading.documents) {
        uint32_t item =
            document->sockets ? tn_names_find(items, document->sockets->item_name) : TENON_NONE;
        if (item == TENON_NONE) {
            continue;
        }
        if (!resolver->qc_sources) {
            resolver->qc_sources = TN_NEW(model->arena, qc_source, items->list.count);
        }
        resolver->qc_sources[item].document = document;
    }
    return resolver;
}

// ---- Indexes ----

static void add_entry(tn_arena *arena, socket_index *index, tn_text name, socket_entry entry) {
    uint32_t id = tn_names_add(arena, &index->names, tn_text_trim(name), TN_NO_LOCATION);
    if (id == index->entries.count) {
        TN_PUSH(arena, index->entries, entry);
    } else if (index->entries.data[id].rank == entry.rank) {
        index->entries.data[id].is_ambiguous = true;
    }
}

static const socket_index *get_qc_index(tn_arena *arena, qc_source *qc) {
    if (!qc->index) {
        qc->index = TN_NEW(arena, socket_index, 1);
        TN_EACH (const tn_qc_socket, socket, qc->document->sockets->list) {
            add_entry(arena, qc->index, socket->name,
                      (socket_entry){socket->pose, socket, socket->is_bone, false});
        }
    }
    return qc->index;
}

// Assimp adds such a node above a scene's own, and it must not make a bone "root" ambiguous.
static bool is_generated_root(const tn_model_file *file, const tn_marker *node) {
    return node == file->nodes.data && (tn_text_equals(node->name, tn_make_text("ROOT")) ||
                                        tn_text_equals(node->name, tn_make_text("RootNode")));
}

static const socket_index *get_model_index(tn_socket_resolver *resolver,
                                           const tn_model_file *file) {
    tn_arena *arena = resolver->model->arena;
    uintptr_t address = (uintptr_t)file;
    tn_text key = {(const char *)&address, sizeof address};
    uint32_t id = tn_key_get(&resolver->model_index_ids, key);
    if (id != TN_NO_KEY) {
        return resolver->model_indexes.data[id];
    }
    socket_index *index = TN_NEW(arena, socket_index, 1);
    const tn_markers by_rank[] = {file->nodes, file->sockets, file->mounts};
    for (uint32_t rank = 0; rank < TN_COUNT_OF(by_rank); rank++) {
        TN_EACH (const tn_marker, marker, by_rank[rank]) {
            if (!is_generated_root(file, marker)) {
                add_entry(arena, index, marker->name,
                          (socket_entry){.pose = marker->pose, .rank = rank});
            }
        }
    }
    if (file->nodes.count > 0 && is_generated_root(file, file->nodes.data)) {
        add_entry(arena, index, file->nodes.data->name,
                  (socket_entry){.pose = file->nodes.data->pose, .rank = TN_COUNT_OF(by_rank)});
    }
    key.data = tn_arena_copy(arena, key.data, key.length);
    tn_key_set(&resolver->model_index_ids, arena, key, resolver->model_indexes.count);
    TN_PUSH(arena, resolver->model_indexes, index);
    return index;
}

// ---- One item ----

static bool declares_model(const tn_model *model, uint32_t item, const tn_item_model *item_model) {
    for (uint32_t i = 0; i < model->catalogs[TN_SECTION_ITEMS].layers.data[item].count; i++) {
        if (tn_get_sparse_field(model->item_headers[item].fields[i], TN_ITEM_MODEL) ==
            item_model->node) {
            return true;
        }
    }
    return false;
}

// Later layers come first. An item's `model` is later than its own .qc commands.
static void list_sources(item_context *context) {
    tn_socket_resolver *resolver = context->resolver;
    tn_model *model = resolver->model;
    const tn_item_model *item_model = context->item_model;
    for (uint32_t i = context->ancestors.count; i-- > 0;) {
        uint32_t item = context->ancestors.data[i];
        if (item_model && item_model->file && declares_model(model, item, item_model)) {
            TN_PUSH(
                model->scratch, context->sources,
                (socket_source){get_model_index(resolver, item_model->file), item_model->conversion,
                                tn_arena_copy_string(model->scratch, item_model->path), nullptr});
        }
        qc_source *qc = resolver->qc_sources ? &resolver->qc_sources[item] : nullptr;
        if (qc && qc->document) {
            const tn_source *source = qc->document->source;
            TN_PUSH(model->scratch, context->sources,
                    (socket_source){get_qc_index(model->arena, qc),
                                    model->packs.data[tn_find_source_pack(model, source)].import,
                                    source->path, qc});
        }
    }
}

static void report_mesh_diagnostics(tn_diagnostics *log, qc_source *qc) {
    if (qc && !qc->has_reported_meshes) {
        qc->has_reported_meshes = true;
        tn_diagnostics_append(log, &qc->document->sockets->mesh_log);
    }
}

static void report_unknown_socket(const item_context *context, const tn_field_value *socket) {
    const tn_model *model = context->resolver->model;
    tn_diagnostics *log = model->scope.log;
    if (model->item_headers[context->definition].has_error ||
        (context->item_model && !context->item_model->file)) {
        return; // the reported error may be why the name is missing
    }
    if (context->sources.count == 0) {
        tn_error(log, socket->node->location,
                 "there is no socket '%.*s': the item '%s' has no 'model', and is not defined by "
                 "a .qc or derived from one",
                 TN_QUOTED(socket->text),
                 model->catalogs[TN_SECTION_ITEMS].names.list.data[context->definition].name);
        return;
    }
    tn_name_suggester nearest;
    tn_init_suggester(&nearest, tn_text_trim(socket->text));
    TN_EACH (const socket_source, source, context->sources) {
        tn_names_offer(&source->index->names, &nearest);
        report_mesh_diagnostics(log, source->qc);
    }
    tn_error(log, socket->node->location, "there is no %s '%.*s' in '%.300s'%s%s%s",
             context->sources.data->qc ? "attachment or bone" : "node", TN_QUOTED(socket->text),
             context->sources.data->path, TN_SUGGESTION(nearest.best));
}

static void report_entry_diagnostics(tn_diagnostics *log, const socket_source *source,
                                     const socket_entry *entry, const tn_field_value *socket) {
    const tn_qc_socket *qc_socket = entry->qc_socket;
    if (entry->is_ambiguous) {
        tn_error(log, socket->node->location,
                 "the socket '%.*s' is ambiguous: '%.300s' has several %s of that name; rename "
                 "all but one",
                 TN_QUOTED(socket->text), source->path,
                 !qc_socket           ? "nodes"
                 : qc_socket->is_bone ? "bones"
                                      : "attachments");
    }
    if (qc_socket) {
        tn_diagnostics_append(log, &qc_socket->log);
        report_mesh_diagnostics(log, qc_socket->depends_on_meshes ? source->qc : nullptr);
    }
}

// Returns the identity pose after an error.
static tn_pose get_socket_pose(item_context *context, const tn_field_value *socket) {
    if (!context->uses_sockets) {
        context->uses_sockets = true;
        list_sources(context);
    }
    TN_EACH (const socket_source, source, context->sources) {
        uint32_t id = tn_names_find(&source->index->names, tn_text_trim(socket->text));
        if (id != TENON_NONE) {
            const socket_entry *entry = &source->index->entries.data[id];
            report_entry_diagnostics(context->resolver->model->scope.log, source, entry, socket);
            return (tn_pose){tn_convert_point(source->conversion, entry->pose.position),
                             tn_convert_rotation(source->conversion, entry->pose.rotation)};
        }
    }
    report_unknown_socket(context, socket);
    return TN_POSE_IDENTITY;
}

static void resolve_joints(item_context *context, tn_records joints, uint32_t socket_field) {
    tn_arena *scratch = context->resolver->model->scratch;
    TN_EACH (const tn_record, joint, joints) {
        const tn_field_value **values = joint->values;
        const tn_field_value *socket = values[socket_field];
        if (!socket) {
            continue;
        }
        tn_pose pose = get_socket_pose(context, socket);
        if (!tn_is_written(values[TN_POINT_AT])) {
            values[TN_POINT_AT] = socket;
            tn_copy_field_value(scratch, &values[TN_POINT_AT])->vector = pose.position;
        }
        if (!tn_is_written(values[TN_POINT_ROTATE])) {
            values[TN_POINT_ROTATE] = socket;
            tn_copy_field_value(scratch, &values[TN_POINT_ROTATE])->rotation = pose.rotation;
        }
    }
}

void tn_resolve_sockets(tn_socket_resolver *resolver, tn_ids ancestors, uint32_t definition,
                        tn_item_fields *item) {
    item_context context = {.resolver = resolver,
                            .ancestors = ancestors,
                            .definition = definition,
                            .item_model = item->shape.model};
    resolve_joints(&context, item->points, TN_POINT_SOCKET);
    resolve_joints(&context, item->mounts, TN_MOUNT_SOCKET);
    if (item->shape.model && !context.uses_sockets) {
        tn_report_empty_model(resolver->model, item->shape.model);
    }
}
