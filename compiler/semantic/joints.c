// Writes an item's points and mounts.
#include "shapes.h"

constexpr int MAX_FORMER_NAMES = 64; // per entry; `count` multiplies them

static uint32_t intern_record_name(tn_model *model, uint32_t name) {
    tn_name_use *use = &model->record_name_uses.data[name];
    if (use->string == 0) {
        use->string = tn_add_string(&model->db, tn_get_name_text(&model->record_names, name));
    }
    return use->string;
}

static uint32_t get_flag_if_set(const tn_field_value *value, uint32_t flag) {
    return tn_get_integer_or(value, 0) ? flag : 0;
}

static uint32_t add_joint(tn_model *model, const tn_joint_rule *rule, tn_vec3 position,
                          tn_location location) {
    tn_builder *db = &model->db;
    if (!tn_vec3_is_finite(position)) {
        tn_error(model->scope.log, location, "this position overflows: a coordinate is not finite");
    }
    tn_joint joint = {.rule = TN_INTERN(db, joint_rules, rule)};
    joint.at[0] = tn_add_value(db, position.x);
    joint.at[1] = tn_add_value(db, position.y);
    joint.at[2] = tn_add_value(db, position.z);
    return TN_INTERN(db, joints, &joint);
}

// ---- Points ----

typedef struct point_list {
    tn_model *model;
    uint32_t item;
    double scale;
    tn_ids joints;
    // All names and aliases. Filled only if `count` or `formerly` could cause a duplicate.
    tn_names names;
    bool checks_names;
} point_list;

static tn_text format_numbered_name(tn_arena *arena, tn_text name, uint32_t number) {
    return number == 0 ? name
                       : tn_make_text(
                             tn_arena_format(arena, "%.*s%u", (int)name.length, name.data, number));
}

// Reports a duplicate or overlong `name`. Returns its string offset.
static uint32_t register_point_name(point_list *points, tn_text name, tn_location location) {
    tn_model *model = points->model;
    if (name.length > TENON_MAX_NAME) {
        tn_error(model->scope.log, location,
                 "a name can be at most %d bytes long, with its point's number", TENON_MAX_NAME);
    }
    uint32_t count = points->names.list.count;
    uint32_t id = tn_names_add(model->scratch, &points->names, name, location);
    if (id < count) {
        tn_error(model->scope.log, location, "two points have the name '%s'",
                 points->names.list.data[id].name);
        tn_note(model->scope.log, points->names.list.data[id].location, "the other is here");
    }
    return tn_add_string(&model->db, tn_get_name_text(&points->names, id));
}

// A counted point that was formerly `slot` gets the aliases slot1, slot2 and so on. The first also
// gets `slot`, because the former point may have had no `count`.
static uint32_t add_former_point_names(point_list *points, const tn_record *point,
                                       uint32_t number) {
    tn_model *model = points->model;
    const tn_field_value *formerly = point->values[TN_POINT_FORMERLY];
    tn_ids strings = {};
    for (uint32_t i = 0; formerly && i < formerly->names.count; i++) {
        tn_located_name name = formerly->names.data[i];
        if (number <= 1) {
            TN_PUSH(model->scratch, strings, register_point_name(points, name.text, name.location));
        }
        if (number > 0 &&
            !tn_is_same_name(name.text, model->record_names.list.data[point->name].name)) {
            TN_PUSH(model->scratch, strings,
                    register_point_name(points,
                                        format_numbered_name(model->scratch, name.text, number),
                                        name.location));
        }
    }
    return tn_add_list(&model->db, TN_LIST_OF_STRINGS, strings.data, strings.count);
}

static uint32_t record_kind_use(tn_model *model, uint32_t kind, tn_location location,
                                bool is_point) {
    tn_name_use *use = &model->record_name_uses.data[kind];
    tn_location *first = is_point ? &use->as_point : &use->as_mount;
    *first = *first != TN_NO_LOCATION ? *first : location;
    return intern_record_name(model, kind);
}

// Returns the rule fields that all points of one entry share.
static tn_joint_rule make_shared_point_rule(tn_model *model, const tn_record *point) {
    const tn_field_value **values = point->values;
    const tn_field_value *kind = values[TN_POINT_KIND];
    tn_joint_rule rule = {.flags = get_flag_if_set(values[TN_POINT_REQUIRED], TN_JOINT_REQUIRED) |
                                   get_flag_if_set(values[TN_POINT_EQUIP], TN_JOINT_EQUIP)};
    uint32_t name = kind ? tn_intern_record_name(model, kind->text) : point->name;
    rule.kind = record_kind_use(model, name, kind ? kind->node->location : point->location, true);
    model->record_name_uses.data[name].merges |= !(rule.flags & TN_JOINT_EQUIP);
    rule.tags = tn_add_field_tags(&model->scope, values[TN_POINT_ACCEPTS]);
    rule.rotation =
        tn_add_rotation(&model->db, tn_get_rotation_or_identity(values[TN_POINT_ROTATE]));
    return rule;
}

// Returns 0 after an error.
static uint32_t check_point_count(const point_list *points, const tn_record *point) {
    tn_diagnostics *log = points->model->scope.log;
    const tn_field_value *defaults = point->values[TN_POINT_DEFAULT];
    const tn_field_value *counted = point->values[TN_POINT_COUNT];
    const tn_field_value *formerly = point->values[TN_POINT_FORMERLY];
    int32_t count = tn_get_integer_or(counted, 1);
    if (count < 1) {
        tn_error(log, counted->node->location,
                 "a count must be at least 1; to remove a point, give it null");
    } else if ((uint32_t)count > TN_MAX_JOINTS - points->joints.count) {
        tn_error(log, counted ? counted->node->location : point->location,
                 "an item can have at most %d points", TN_MAX_JOINTS);
    } else if (formerly && formerly->names.count > MAX_FORMER_NAMES) {
        tn_error(log, formerly->names.data[MAX_FORMER_NAMES].location,
                 "a point can have at most %d former names", MAX_FORMER_NAMES);
    } else if (defaults && defaults->ids.count > (uint32_t)count) {
        tn_error(log, defaults->node->location, "there are %u defaults here for %d point%s",
                 defaults->ids.count, count, count > 1 ? "s" : "");
    } else if (tn_get_integer_or(point->values[TN_POINT_LOCKED], 0) &&
               !(defaults && defaults->ids.count > 0) && !point->has_error) {
        tn_error(log, point->values[TN_POINT_LOCKED]->node->key_location,
                 "a locked point needs a 'default' to keep");
    } else {
        return (uint32_t)count;
    }
    return 0;
}

// A single default applies to every counted point, and a list applies by index.
static uint32_t get_default_item(const tn_field_value *defaults, uint32_t index) {
    if (!defaults || defaults->ids.count == 0) {
        return TENON_NONE;
    }
    bool is_single = defaults->node->kind == TN_SCALAR && defaults->ids.count == 1;
    return is_single                     ? defaults->ids.data[0]
           : index < defaults->ids.count ? defaults->ids.data[index]
                                         : TENON_NONE;
}

static void add_points_of_entry(point_list *points, const tn_record *point) {
    tn_model *model = points->model;
    const tn_field_value **values = point->values;
    tn_joint_rule shared = make_shared_point_rule(model, point);
    uint32_t count = check_point_count(points, point);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = values[TN_POINT_COUNT] ? i + 1 : 0;
        tn_text name = format_numbered_name(
            model->scratch, tn_get_name_text(&model->record_names, point->name), number);
        tn_joint_rule rule = shared;
        rule.name = points->checks_names ? register_point_name(points, name, point->location)
                                         : intern_record_name(model, point->name);
        rule.formerly = add_former_point_names(points, point, number);
        rule.default_item = get_default_item(values[TN_POINT_DEFAULT], i);
        rule.flags |= i > 0 ? TN_JOINT_REPEATS : 0;
        if (rule.default_item != TENON_NONE) {
            rule.flags |= get_flag_if_set(values[TN_POINT_LOCKED], TN_JOINT_LOCKED);
            TN_PUSH(model->arena, model->default_parts,
                    (tn_default_part){points->item, points->joints.count,
                                      values[TN_POINT_DEFAULT]->node->location});
        }
        tn_vec3 position = tn_vec3_add_scaled(tn_get_vector_or_zero(values[TN_POINT_AT]),
                                              tn_get_vector_or_zero(values[TN_POINT_STEP]), i);
        TN_PUSH(model->scratch, points->joints,
                add_joint(model, &rule, tn_vec3_scale(position, points->scale), point->location));
    }
}

tn_span tn_write_points(tn_model *model, tn_records points, double scale, uint32_t item) {
    point_list list = {.model = model, .item = item, .scale = scale};
    TN_ENSURE(model->scratch, list.joints, points.count);
    TN_EACH (const tn_record, point, points) {
        list.checks_names |= point->values[TN_POINT_COUNT] || point->values[TN_POINT_FORMERLY];
    }
    for (uint32_t i = 0; i < points.count && i <= TN_MAX_JOINTS; i++) {
        add_points_of_entry(&list, &points.data[i]);
    }
    uint32_t count = list.joints.count;
    return (tn_span){.first =
                         count > 0 ? TN_INTERN_RUN(&model->db, points, list.joints.data, count) : 0,
                     .count = (uint16_t)count};
}

void tn_write_merging_kinds(tn_model *model) {
    tn_ids kinds = {};
    TN_EACH (const tn_name_use, use, model->record_name_uses) {
        if (use->merges) {
            TN_PUSH(model->arena, kinds, use->string);
        }
    }
    model->db.globals.data->merging_kinds =
        tn_add_set(&model->db, TN_LIST_OF_STRINGS, kinds.data, kinds.count);
}

// ---- Mounts ----

uint32_t tn_write_mounts(tn_model *model, tn_records mounts, double scale) {
    uint32_t *joints = tn_arena_allocate(model->scratch, mounts.count * sizeof *joints);
    for (uint32_t i = 0; i < mounts.count; i++) {
        const tn_record *mount = &mounts.data[i];
        tn_joint_rule rule = {
            .default_item = TENON_NONE,
            .flags = get_flag_if_set(mount->values[TN_MOUNT_REPLACES], TN_JOINT_REPLACES)};
        rule.name = rule.kind = record_kind_use(model, mount->name, mount->location, false);
        rule.tags = tn_add_field_tags(&model->scope, mount->values[TN_MOUNT_ONTO]);
        rule.rotation = tn_add_rotation(
            &model->db, tn_get_rotation_or_identity(mount->values[TN_MOUNT_ROTATE]));
        tn_vec3 position = tn_vec3_scale(tn_get_vector_or_zero(mount->values[TN_MOUNT_AT]), scale);
        joints[i] = add_joint(model, &rule, position, mount->location);
    }
    if (mounts.count > TN_MAX_JOINTS) {
        tn_error(model->scope.log, mounts.data[TN_MAX_JOINTS].location,
                 "an item can have at most %d mounts", TN_MAX_JOINTS);
    }
    return tn_add_list(&model->db, TN_LIST_OF_JOINTS, joints, mounts.count);
}
