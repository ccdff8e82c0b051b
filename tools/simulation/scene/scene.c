// Compiles a scene file to a tenon_scene.
#include <tenon/scene.h>

#include "compiler/pipeline/build.h"
#include "compiler/platform/file.h"
#include "compiler/semantic/field_values.h"
#include "compiler/semantic/model.h"
#include "compiler/semantic/shapes.h"
#include "runtime/base/error.h"
#include "runtime/base/memory.h"
#include "runtime/base/portable_math.h"
#include "runtime/base/pose.h"
#include "runtime/geometry/cooked.h"

#define SCENE_FIELD(key_name, cardinality_name, type_name)                                         \
    {.key = (key_name),                                                                            \
     .key_length = sizeof(key_name) - 1,                                                           \
     .cardinality = TN_CARDINALITY_##cardinality_name,                                             \
     .value_type = TN_FIELD_##type_name}

typedef struct scene_reader {
    tn_model *model; // has no items; used to read and cook solids
    const tn_scope *scope;
    // outlives the build, as the scene does
    tn_arena *output_arena;
    const tenon_db *db;
    tn_names body_names; // indexed by body id
    const tenon_scene_body *bodies;
} scene_reader;

// Squares of such lengths, and sums of many squares, cannot overflow.
constexpr double MAX_VECTOR_LENGTH = 1e15;

// Computes `rotation` from `rotate` or `forward`. Returns false if neither is set.
static bool read_orientation(const tn_scope *scope, const tn_field_value *rotate,
                             const tn_field_value *forward, double rotation[4]) {
    tn_quat q = rotate ? tn_get_rotation_or_identity(rotate) : TN_QUAT_IDENTITY;
    if (tn_is_set(forward)) {
        tn_vec3 direction = tn_vec3_normalize(forward->vector);
        if (tn_is_set(rotate)) {
            tn_error(scope->log, forward->node->key_location,
                     "'forward' and 'rotate' both turn it; give one of them");
        } else if (tn_vec3_length(direction) == 0) {
            tn_error(scope->log, forward->node->location, "'forward' can't be all zeros");
        }
        // Pitch, then yaw about Y, so that there is no roll.
        double pitch =
            tn_atan2(direction.y, sqrt(direction.x * direction.x + direction.z * direction.z));
        q = tn_quat_compose(tn_quat_from_degrees(0, tn_atan2(0 - direction.z, direction.x), 0),
                            tn_quat_from_degrees(0, 0, pitch));
    }
    memcpy(rotation, (double[]){q.x, q.y, q.z, q.w}, 4 * sizeof *rotation);
    return tn_is_set(rotate) || tn_is_set(forward);
}

// Reports a vector longer than 1e15. A `setting` of nullptr gives the zero vector.
static void read_vector(const tn_scope *scope, const tn_field_value *setting, double vector[3]) {
    tn_vec3_store(setting ? tn_get_vector_or_zero(setting) : (tn_vec3){}, vector);
    if (setting && tn_vec3_length(tn_vec3_load(vector)) > MAX_VECTOR_LENGTH) {
        tn_error(scope->log, setting->node->location,
                 "a vector in a scene can be at most 1e15 long");
    }
}

// Returns a case-folded copy with the lifetime of the scene.
static const char *copy_name(const scene_reader *reader, tn_text spelling) {
    return tn_copy_folded_name(reader->output_arena, spelling);
}

// ---- Bodies ----

// A body has the fields of a shape piece up to `mass`, followed by these.
enum {
    BODY_FORWARD = TN_PIECE_MASS + 1,
    BODY_SURFACE,
    BODY_TAGS,
    BODY_VELOCITY,
    BODY_SLIDES,
    BODY_INWARD,
    BODY_FIELD_COUNT
};

static tn_mapping_schema create_body_schema(tn_arena *arena) {
    tn_field *fields = TN_NEW(arena, tn_field, BODY_FIELD_COUNT);
    memcpy(fields, TN_PIECE_SCHEMA.fields, BODY_FORWARD * sizeof *fields);
    fields[BODY_FORWARD] = (tn_field)SCENE_FIELD("forward", SINGLE, VECTOR);
    fields[BODY_SURFACE] = (tn_field)SCENE_FIELD("surface", SINGLE, TEXT);
    fields[BODY_TAGS] = (tn_field)SCENE_FIELD("tags", LIST, NAME);
    fields[BODY_VELOCITY] = (tn_field)SCENE_FIELD("velocity", SINGLE, VECTOR);
    fields[BODY_SLIDES] = (tn_field)SCENE_FIELD("slides", SINGLE, VECTOR);
    fields[BODY_INWARD] = (tn_field)SCENE_FIELD("inward", SINGLE, BOOL);
    return (tn_mapping_schema){"body", "a body", fields, BODY_FIELD_COUNT};
}

static void read_solid(const scene_reader *reader, const tn_field_value **settings,
                       tn_located_name name, tenon_scene_body *body) {
    tn_pieces pieces = {};
    if (!tn_read_solid(reader->model, settings) || !tn_find_solid_value(settings) ||
        !tn_cook_piece(reader->model, settings, name, 1, &pieces)) {
        return;
    }
    if (pieces.count > 1) {
        tn_error(reader->scope->log, settings[TN_PIECE_CONCAVE]->node->key_location,
                 "a body is one convex solid, but this mesh has %u parts", pieces.count);
    }
    const tn_solid *solid = &tn_find_solid_value(settings)->geometry->whole;
    double scale = tn_get_number_or(settings[TN_PIECE_SCALE], 1);
    body->solid = solid->points ? TENON_SOLID_HULL : (tenon_solid)solid->primitive.kind;
    body->radius = solid->primitive.radius * scale;
    body->length = solid->primitive.length * scale;
    if (body->solid == TENON_SOLID_HULL || body->solid == TENON_SOLID_BOX) {
        const tn_builder *db = &reader->model->db;
        const tn_cooked *hull =
            (const tn_cooked *)&db->hull_words.data[db->hulls.data[pieces.data[0].hull]];
        body->vertex_count = hull->vertex_count;
        body->vertices = tn_arena_copy(reader->output_arena, tn_get_cooked_vertices(hull),
                                       hull->vertex_count * sizeof(tn_vec3));
    }
}

static void read_motion(const tn_scope *scope, const tn_field_value *const *settings,
                        tenon_scene_body *body) {
    body->mass = tn_get_number_or(settings[TN_PIECE_MASS], 0);
    read_vector(scope, settings[BODY_VELOCITY], body->velocity);
    tn_vec3 axis = tn_vec3_normalize(tn_get_vector_or_zero(settings[BODY_SLIDES]));
    tn_vec3_store(axis, body->slides);
    if (tn_is_set(settings[BODY_SLIDES]) && tn_vec3_length(axis) == 0) {
        tn_error(scope->log, settings[BODY_SLIDES]->node->location,
                 "'slides' takes a direction, which can't be all zeros");
    }
    for (uint32_t field = BODY_VELOCITY; field <= BODY_SLIDES; field++) {
        if (body->mass == 0 && tn_is_set(settings[field])) {
            tn_warning(scope->log, settings[field]->node->key_location,
                       "this has no effect, since only a body with a 'mass' moves");
        }
    }
}

static void read_labels(const scene_reader *reader, const tn_field_value *const *settings,
                        tenon_scene_body *body) {
    if (tn_is_set(settings[BODY_SURFACE])) {
        body->surface = tn_arena_copy_string(reader->output_arena, settings[BODY_SURFACE]->text);
    }
    if (tn_is_set(settings[BODY_TAGS])) {
        tn_located_names names = settings[BODY_TAGS]->names;
        const char **tags = TN_NEW(reader->output_arena, const char *, names.count);
        for (uint32_t i = 0; i < names.count; i++) {
            tags[i] = copy_name(reader, names.data[i].text);
        }
        body->tags = tags;
        body->tag_count = names.count;
    }
}

// `node` may be nullptr.
static tenon_scene_body read_body(scene_reader *reader, const tn_mapping_schema *schema,
                                  tn_located_name name, const tn_node *node) {
    const tn_scope *scope = reader->scope;
    const tn_field_value *settings[BODY_FIELD_COUNT] = {};
    tenon_scene_body body = {
        .name = copy_name(reader, name.text), .surface = "", .solid = TENON_SOLID_NONE};
    tn_names_add(scope->arena, &reader->body_names, name.text, name.location);
    if (tn_is_given(node)) {
        tn_read_field_values(scope, node, schema, settings);
    }
    read_vector(scope, settings[TN_PIECE_AT], body.at);
    read_orientation(scope, settings[TN_PIECE_ROTATE], settings[BODY_FORWARD], body.rotation);
    read_solid(reader, settings, name, &body);
    read_motion(scope, settings, &body);
    read_labels(reader, settings, &body);
    body.inward = tn_get_integer_or(settings[BODY_INWARD], 0) != 0;
    tn_arena_clear(reader->model->scratch);
    return body;
}

// `bodies` and `holder` may be nullptr.
static void read_bodies(scene_reader *reader, const tn_node *bodies, const tn_node *holder,
                        tenon_scene *scene) {
    const tn_scope *scope = reader->scope;
    tn_mapping_schema schema = create_body_schema(scope->arena);
    tn_nodes entries = tn_get_entries(scope, bodies, "bodies, by name");
    if (entries.count > TENON_MAX_SCENE_BODIES) {
        tn_error(scope->log, entries.data[TENON_MAX_SCENE_BODIES].key_location,
                 "a scene can have at most %d bodies", TENON_MAX_SCENE_BODIES);
        entries.count = 0;
    }
    tenon_scene_body *parsed = TN_NEW(reader->output_arena, tenon_scene_body, entries.count + 1);
    TN_EACH (const tn_node, entry, entries) {
        tn_located_name name = {tn_get_node_key(entry), entry->key_location};
        if (tn_matches_name(name.text, "holder")) {
            tn_error(scope->log, name.location,
                     "'holder' is a section of its own: put it beside 'bodies', not in it");
        } else if (tn_expect_valid_name(scope, name.text, name.location)) {
            parsed[scene->body_count++] = read_body(reader, &schema, name, entry);
        }
    }
    schema.noun = "the holder";
    tn_located_name name = {tn_make_text("holder"), holder ? holder->key_location : TN_NO_LOCATION};
    parsed[scene->body_count++] = read_body(reader, &schema, name, holder);
    scene->bodies = reader->bodies = parsed;
}

// ---- Event arguments ----

static const tn_field_value *read_typed(const tn_scope *scope, tn_field_type value_type,
                                        const tn_node *node) {
    return tn_read_field_value(scope, &(tn_field){.key = "with", .value_type = value_type}, node);
}

static uint32_t expect_db_member(const scene_reader *reader, uint32_t domain,
                                 tn_located_name name) {
    uint32_t member = tenon_find_member(reader->db, domain, copy_name(reader, name.text));
    if (member == TENON_NONE) {
        tn_name_suggester nearest;
        tn_init_suggester(&nearest, name.text);
        for (uint32_t i = 0; i < tenon_member_count(reader->db, domain); i++) {
            tn_add_suggester_candidate(&nearest, tenon_member_name(reader->db, domain, i));
        }
        tn_report_unknown_name(reader->scope, name.location, "value", name.text, nearest.best);
    }
    return member;
}

// Reads a choice, flags, a body or a list of bodies.
static void read_ids(const scene_reader *reader, const tn_node *node, tenon_value *value) {
    bool is_body = value->type == TENON_BODY || value->type == TENON_BODIES;
    tn_located_names names = tn_read_names(reader->scope, node);
    uint32_t *ids = TN_NEW(reader->output_arena, uint32_t, names.count);
    for (uint32_t i = 0; i < names.count; i++) {
        tn_located_name name = names.data[i];
        ids[i] = is_body ? tn_expect_name(reader->scope, &reader->body_names, "body", name.text,
                                          name.location)
                         : expect_db_member(reader, value->domain, name);
    }
    if (value->type == TENON_FLAGS || value->type == TENON_BODIES) {
        value->members = ids;
        value->member_count = names.count;
    } else if (names.count == 1) {
        value->number = ids[0];
    } else {
        tn_report_expected(reader->scope, node, "one name");
    }
}

static void read_points(const scene_reader *reader, const tn_node *node, tenon_value *value) {
    tn_nodes elements = tn_get_elements(node);
    double *points = TN_NEW(reader->output_arena, double, (size_t)3 * elements.count);
    for (uint32_t i = 0; i < elements.count; i++) {
        tn_read_numbers(reader->scope, &elements.data[i], points + (size_t)3 * i, 3, 3,
                        "a point of three numbers");
    }
    value->points = points;
    value->member_count = elements.count;
}

// `value->type` and `value->domain` must be set.
static void read_value(const scene_reader *reader, const tn_node *node, tenon_value *value) {
    const tn_scope *scope = reader->scope;
    switch (value->type) {
    case TENON_NUMBER:
        value->number = tn_get_number_or(read_typed(scope, TN_FIELD_NUMBER, node), 0);
        break;
    case TENON_BOOL:
        value->number = tn_get_integer_or(read_typed(scope, TN_FIELD_BOOL, node), 0);
        break;
    case TENON_VEC: tn_read_numbers(scope, node, value->vec, 3, 3, "three numbers"); break;
    case TENON_COLOR: tn_read_color(scope, node, &value->color); break;
    case TENON_POINTS: read_points(reader, node, value); break;
    case TENON_TEXT:
        if (tn_expect_scalar(scope, node, "text")) {
            value->text = tn_arena_copy_string(reader->output_arena, tn_get_node_text(node));
        }
        break;
    case TENON_EFFECT:
        tn_error(scope->log, node->key_location, "a scene can't name a running effect");
        break;
    default: read_ids(reader, node, value);
    }
}

// Reads the `with` mapping of `event`, with the types that its handlers declare.
static void read_arguments(const scene_reader *reader, const tn_node *with,
                           tenon_scene_event *event) {
    const tn_scope *scope = reader->scope;
    tn_nodes entries = tn_get_entries(scope, with, "arguments, by name");
    if (entries.count > TENON_MAX_ARGUMENTS) {
        tn_error(scope->log, entries.data[TENON_MAX_ARGUMENTS].key_location,
                 "an event can have at most %d arguments", TENON_MAX_ARGUMENTS);
        return;
    }
    tenon_argument *arguments = TN_NEW(reader->output_arena, tenon_argument, entries.count);
    event->arguments = arguments;
    TN_EACH (const tn_node, entry, entries) {
        const char *name = copy_name(reader, tn_get_node_key(entry));
        tenon_value type;
        if (tenon_event_argument_type(reader->db, event->name, name, &type) != TENON_OK) {
            tn_warning(scope->log, entry->key_location, "no 'on %s' takes '%.*s'", event->name,
                       TN_QUOTED(tn_get_node_key(entry)));
        } else if (!tn_is_null(entry)) {
            tenon_argument *argument = &arguments[event->argument_count++];
            *argument = (tenon_argument){name, {.type = type.type, .domain = type.domain}};
            read_value(reader, entry, &argument->value);
        }
    }
}

// ---- Events ----

// The first three are in the order of tenon_scene_action.
enum {
    EVENT_SEND,
    EVENT_MOVE,
    EVENT_REMOVE,
    EVENT_TIME,
    EVENT_WITH,
    EVENT_AT,
    EVENT_FORWARD,
    EVENT_ROTATE,
    EVENT_VELOCITY,
    EVENT_FIELD_COUNT
};

static const tn_field EVENT_FIELDS[EVENT_FIELD_COUNT] = {
    [EVENT_SEND] = SCENE_FIELD("send", SINGLE, NAME),
    [EVENT_MOVE] = SCENE_FIELD("move", SINGLE, NAME),
    [EVENT_REMOVE] = SCENE_FIELD("remove", SINGLE, NAME),
    [EVENT_TIME] = SCENE_FIELD("time", SINGLE, NUMBER),
    [EVENT_WITH] = SCENE_FIELD("with", MAP, VALUE),
    [EVENT_AT] = SCENE_FIELD("at", SINGLE, VECTOR),
    [EVENT_FORWARD] = SCENE_FIELD("forward", SINGLE, VECTOR),
    [EVENT_ROTATE] = SCENE_FIELD("rotate", SINGLE, ROTATION),
    [EVENT_VELOCITY] = SCENE_FIELD("velocity", SINGLE, VECTOR),
};

static const tn_mapping_schema EVENT_SCHEMA = {"event", "an event", EVENT_FIELDS,
                                               EVENT_FIELD_COUNT};

// Returns TENON_NONE after reporting an error.
static uint32_t read_action(const tn_scope *scope, const tn_node *node,
                            const tn_field_value *const *settings) {
    uint32_t action = TENON_NONE;
    for (uint32_t field = EVENT_SEND; field <= EVENT_REMOVE; field++) {
        if (tn_is_set(settings[field]) && action != TENON_NONE) {
            tn_error(scope->log, settings[field]->node->key_location,
                     "an event can't both %s and %s; make them two events",
                     EVENT_FIELDS[action].key, EVENT_FIELDS[field].key);
            return TENON_NONE;
        }
        action = tn_is_set(settings[field]) ? field : action;
    }
    if (action == TENON_NONE) {
        tn_error(scope->log, node->location, "an event needs one of 'send', 'move' and 'remove'");
    }
    return action;
}

static void reject_unrelated_fields(const tn_scope *scope, const tn_field_value *const *settings,
                                    uint32_t action) {
    for (uint32_t field = EVENT_WITH; field < EVENT_FIELD_COUNT; field++) {
        uint32_t owner = field == EVENT_WITH ? EVENT_SEND : EVENT_MOVE;
        if (tn_is_set(settings[field]) && owner != action) {
            tn_error(scope->log, settings[field]->node->key_location,
                     "'%s' goes with '%s', not with '%s'", EVENT_FIELDS[field].key,
                     EVENT_FIELDS[owner].key, EVENT_FIELDS[action].key);
        }
    }
}

static const double *copy_vector(const scene_reader *reader, const tn_field_value *setting) {
    double vector[3];
    read_vector(reader->scope, setting, vector);
    return tn_is_set(setting) ? tn_arena_copy(reader->output_arena, vector, sizeof vector)
                              : nullptr;
}

static void read_move(const scene_reader *reader, const tn_field_value *const *settings,
                      tenon_scene_event *event) {
    double rotation[4];
    if (read_orientation(reader->scope, settings[EVENT_ROTATE], settings[EVENT_FORWARD],
                         rotation)) {
        event->rotation = tn_arena_copy(reader->output_arena, rotation, sizeof rotation);
    }
    event->at = copy_vector(reader, settings[EVENT_AT]);
    event->velocity = copy_vector(reader, settings[EVENT_VELOCITY]);
    if (event->velocity && event->body != TENON_NONE && reader->bodies[event->body].mass == 0) {
        tn_error(reader->scope->log, settings[EVENT_VELOCITY]->node->key_location,
                 "'%s' needs a 'mass' to have a velocity", event->name);
    }
}

static bool read_event(const scene_reader *reader, const tn_node *node, tenon_scene_event *event) {
    const tn_scope *scope = reader->scope;
    const tn_field_value *settings[EVENT_FIELD_COUNT];
    uint32_t action = tn_read_field_values(scope, node, &EVENT_SCHEMA, settings)
                          ? read_action(scope, node, settings)
                          : TENON_NONE;
    if (action == TENON_NONE) {
        return false;
    }
    const tn_field_value *subject = settings[action];
    *event = (tenon_scene_event){.time = tn_get_number_or(settings[EVENT_TIME], 0),
                                 .action = (tenon_scene_action)action,
                                 .body = TENON_NONE,
                                 .name = copy_name(reader, subject->text)};
    if (event->time < 0) {
        tn_error(scope->log, settings[EVENT_TIME]->node->location, "a time can't be below 0");
    }
    reject_unrelated_fields(scope, settings, action);
    if (action == EVENT_SEND) {
        tenon_value unused;
        if (tenon_event_argument_type(reader->db, event->name, nullptr, &unused) != TENON_OK) {
            tn_warning(scope->log, settings[EVENT_SEND]->node->location, "no script has an 'on %s'",
                       event->name);
        } else if (tn_is_set(settings[EVENT_WITH])) {
            read_arguments(reader, settings[EVENT_WITH]->node, event);
        }
        return true;
    }
    event->body =
        tn_expect_name(scope, &reader->body_names, "body", subject->text, subject->node->location);
    if (action == EVENT_MOVE) {
        read_move(reader, settings, event);
    } else if (strcmp(event->name, "holder") == 0) {
        tn_error(scope->log, subject->node->location, "the holder can't be removed");
    }
    return true;
}

typedef struct indexed_event {
    tenon_scene_event event;
    uint32_t index; // in the file
} indexed_event;

static bool is_earlier(const indexed_event *a, const indexed_event *b) {
    return a->event.time != b->event.time ? a->event.time < b->event.time : a->index < b->index;
}

TN_DEFINE_SORT(sort_events, indexed_event, is_earlier)

// The bodies must have been read.
static void read_events(const scene_reader *reader, const tn_node *events, tenon_scene *scene) {
    tn_nodes nodes = tn_get_elements(events);
    indexed_event *parsed = TN_NEW(reader->scope->arena, indexed_event, nodes.count);
    uint32_t count = 0;
    TN_EACH (const tn_node, node, nodes) {
        parsed[count].index = count;
        count += read_event(reader, node, &parsed[count].event);
    }
    sort_events(parsed, count);
    tenon_scene_event *sorted = TN_NEW(reader->output_arena, tenon_scene_event, count);
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = parsed[i].event;
    }
    scene->events = sorted;
    scene->event_count = count;
}

// ---- Scene ----

enum {
    SCENE_GRAVITY,
    SCENE_BODIES,
    SCENE_HOLDER,
    SCENE_EVENTS,
    SCENE_FIELD_COUNT
};

static const tn_field SCENE_FIELDS[] = {
    SCENE_FIELD("gravity", SINGLE, VECTOR),
    SCENE_FIELD("bodies", MAP, MAPPING),
    SCENE_FIELD("holder", SINGLE, MAPPING),
    SCENE_FIELD("events", LIST, MAPPING),
};

static const tn_mapping_schema SCENE_SCHEMA = {"scene", "a scene", SCENE_FIELDS, SCENE_FIELD_COUNT};

// tn_build_run passes only the options to its callback, so this struct extends them.
typedef struct scene_request {
    tenon_build_options options;
    const tenon_db *db;
} scene_request;

static tn_reading read_file(const tenon_build_options *options, tn_diagnostics *log) {
    if (options->source_count == 1 &&
        !tn_is_directory(tn_create_file_access(log->arena, options), options->sources[0])) {
        return tn_read_sources(options, log);
    }
    if (options->source_count == 1) {
        tn_file_error(log, options->sources[0], "a scene is one file, not a directory");
    }
    tn_sources *sources = tn_sources_create(log->arena, (tn_file_access){});
    return (tn_reading){.sources = sources};
}

static void start_scene_model(tn_model *model, tn_run *run) {
    tn_arena *arena = run->log.arena;
    *model = (tn_model){.options = run->options, .arena = arena, .scratch = run->scratch};
    model->reading = read_file(run->options, &run->log);
    run->sources = model->reading.sources;
    tn_builder_init(&model->db, arena);
    model->scope =
        (tn_scope){.log = &run->log, .sources = run->sources, .db = &model->db, .arena = arena};
    TN_PUSH(arena, model->packs,
            (tn_pack){.name = "", .directory = "", .import = TN_NO_CONVERSION});
    tn_init_shapes(model);
}

static tn_text read_scene(tn_run *run) {
    tn_model model;
    start_scene_model(&model, run);
    const tn_node *fields[SCENE_FIELD_COUNT] = {};
    if (model.reading.documents.count > 0) {
        tn_read_fields(&model.scope, &model.reading.documents.data[0].root, &SCENE_SCHEMA, fields);
    }
    if (model.reading.documents.count > 1) {
        tn_error(&run->log, model.reading.documents.data[1].root.location,
                 "a scene is one document, and this is a second");
    }
    tenon_scene *scene = TN_NEW(run->output_arena, tenon_scene, 1);
    scene->gravity[1] = -9.81;
    const tn_field_value *gravity =
        tn_read_optional_field(&model.scope, &SCENE_SCHEMA, fields, SCENE_GRAVITY);
    if (gravity) {
        read_vector(&model.scope, gravity, scene->gravity);
    }
    scene_reader reader = {.model = &model,
                           .scope = &model.scope,
                           .output_arena = run->output_arena,
                           .db = ((const scene_request *)run->options)->db};
    read_bodies(&reader, fields[SCENE_BODIES], fields[SCENE_HOLDER], scene);
    read_events(&reader, fields[SCENE_EVENTS], scene);
    return (tn_text){(const char *)scene, sizeof *scene};
}

tenon_status tenon_compile_scene(const tenon_build_options *options, const tenon_db *db,
                                 tenon_build **build, tenon_error *error) {
    scene_request request = {.db = db};
    *build = nullptr;
    TN_TRY(tn_copy_build_options(options, &request.options, error));
    if (request.options.source_count > 1) {
        return TN_FAIL(error, TENON_BAD_ARGUMENT, "source_count must be at most 1 for a scene");
    }
    request.options.max_vertices = TN_MAX_VERTEX_CAP;
    return tn_build_run(&request.options, read_scene, build, error);
}
