// Parses the commands of a .qc into a tn_qc_model.
#include "compiler/read/keyvalues/keyvalues.h"
#include "qc.h"
#include "runtime/base/name.h"
#include "runtime/base/number.h"

typedef struct parser {
    tn_reader *reader;
    tn_qc_tokens *tokens;
    const tn_qc_token *next;
    tn_qc_model model;
    tn_qc_token command;
    const char *usage;                    // of `command`
    uint32_t hitbox_set_count;            // boxes before any $hboxset form an implicit set
    tn_text base_directory;               // that of $cd
    TN_ARRAY(tn_text) pushed_directories; // each as a path from the main file's directory
    bool has_base_directory;              // there was a $cd, even if `base_directory` is empty
    tn_key_table mesh_paths;              // indexes of `mesh_scales`
    TN_ARRAY(double) mesh_scales;
    bool has_animation;
    tn_qc_root animation_root; // `model.root` at the first animation
} parser;

static bool is_command(const tn_qc_token *token) {
    return token->kind == TN_QC_BARE && token->text.length > 0 && token->text.data[0] == '$' &&
           token->unset_variable.length == 0;
}

// ---- Arguments ----

static bool has_argument(const parser *p) {
    return tn_qc_is_string(p->next) && !is_command(p->next);
}

static bool expect_argument(const parser *p) {
    if (!has_argument(p) && !p->tokens->has_stopped) {
        tn_error(p->reader->log, p->command.location, "too few values; expected %s", p->usage);
    }
    return has_argument(p);
}

static bool expect_word(parser *p, tn_qc_token *word) {
    if (!expect_argument(p)) {
        return false;
    }
    *word = tn_qc_take_token(p->tokens);
    return word->unset_variable.length == 0;
}

static bool expect_number(parser *p, double *number) {
    tn_qc_token word;
    if (!expect_word(p, &word)) {
        return false;
    }
    if (!tn_parse_number(word.text, number)) {
        tn_error(p->reader->log, word.location, "'%.*s' is not a number%s; expected %s",
                 TN_QUOTED(word.text),
                 tn_text_contains(word.text, ',') ? ", as it has a comma" : "", p->usage);
        return false;
    }
    return true;
}

static bool expect_vector(parser *p, tn_vec3 *vector) {
    return expect_number(p, &vector->x) && expect_number(p, &vector->y) &&
           expect_number(p, &vector->z);
}

static bool expect_rotation(parser *p, tn_quat *rotation) {
    double pitch, yaw, roll;
    if (!expect_number(p, &pitch) || !expect_number(p, &yaw) || !expect_number(p, &roll)) {
        return false;
    }
    *rotation = tn_quat_from_degrees(roll, pitch, yaw);
    return true;
}

// The rotation about the unit vector `axis` by the angle atan2(sine, cosine).
static tn_quat make_axis_rotation(tn_vec3 axis, double sine, double cosine) {
    double radius = tn_vec3_length((tn_vec3){sine, cosine, 0});
    tn_vec3 vector = tn_vec3_scale(axis, cosine < 0 ? radius - cosine : sine);
    return tn_quat_normalize(
        (tn_quat){vector.x, vector.y, vector.z, cosine < 0 ? sine : radius + cosine});
}

// The rotation that maps X to `x_axis`, and Z to the component of `z_axis` perpendicular to it.
// Returns false if either axis is zero or they are parallel.
static bool make_rotation_from_axes(tn_vec3 x_axis, tn_vec3 z_axis, tn_quat *rotation) {
    constexpr double MIN_SINE = 1e-9;
    tn_vec3 x = tn_vec3_normalize(x_axis);
    tn_vec3 z = tn_vec3_normalize(z_axis);
    tn_quat yaw = make_axis_rotation((tn_vec3){0, 0, 1}, x.y, x.x);
    tn_quat pitch =
        make_axis_rotation((tn_vec3){0, 1, 0}, -x.z, tn_vec3_length((tn_vec3){x.x, x.y, 0}));
    tn_quat direction = tn_quat_compose(yaw, pitch);
    tn_vec3 local_z = tn_quat_apply(tn_quat_inverse(direction), z);
    tn_quat roll = make_axis_rotation((tn_vec3){1, 0, 0}, -local_z.y, local_z.z);
    *rotation = tn_quat_compose(direction, roll);
    return tn_vec3_length(tn_vec3_cross(x, z)) > MIN_SINE;
}

// ---- Directories ----

static tn_text get_current_directory(const parser *p) {
    uint32_t count = p->pushed_directories.count;
    return count > 0 ? p->pushed_directories.data[count - 1] : p->base_directory;
}

// Takes a path relative to the current directory, and returns it relative to the main file's. The
// file may never be needed, so its variables need not be set.
static tn_qc_token read_path(parser *p) {
    tn_text directory = get_current_directory(p);
    tn_qc_token path = *p->next;
    tn_qc_skip_token(p->tokens);
    // studiomdl concatenates the directory and the path, so a leading slash is only a separator.
    bool has_directory = p->has_base_directory || p->pushed_directories.count > 0;
    while (has_directory && path.text.length > 0 && tn_is_slash(path.text.data[0])) {
        path.text = (tn_text){path.text.data + 1, path.text.length - 1};
    }
    if (directory.length == 0 || tn_is_absolute_path(path.text)) {
        return path;
    }
    if (!tn_reader_add_expansion(p->reader, directory.length, path.location)) {
        tn_qc_stop_tokens(p->tokens);
        return path;
    }
    bool has_slash = tn_is_slash(directory.data[directory.length - 1]);
    path.text = tn_make_text(tn_arena_format(p->reader->arena, "%.*s%s%.*s", (int)directory.length,
                                             directory.data, has_slash ? "" : "/",
                                             (int)path.text.length, path.text.data));
    return path;
}

// Older scripts and decompilers give an absolute path on the author's computer, such as
// "C:\models\lamp". The main file's directory is used instead.
static void read_base_directory(parser *p) {
    if (expect_argument(p)) {
        tn_text directory = p->next->text;
        tn_qc_skip_token(p->tokens);
        p->has_base_directory = true;
        bool has_drive = directory.length >= 2 && directory.data[1] == ':';
        p->base_directory = has_drive ? tn_make_text("") : directory;
    }
}

static void push_directory(parser *p) {
    if (expect_argument(p)) {
        tn_text directory = read_path(p).text;
        TN_PUSH(p->reader->arena, p->pushed_directories, directory);
    }
}

static void pop_directory(parser *p) {
    p->pushed_directories.count -= p->pushed_directories.count > 0;
}

// ---- $keyvalues blocks: the grammar of KeyValues, with the tokens of a .qc ----

// Returns whether all conditions at the cursor are true. Sets TN_NODE_CONDITIONAL if there are any.
static bool read_conditions(tn_qc_tokens *tokens, uint8_t *flags) {
    bool is_true = true;
    while (tokens->next.kind == TN_QC_CONDITION) {
        is_true &= tn_qc_take_token(tokens).is_true;
        *flags |= TN_NODE_CONDITIONAL;
    }
    return is_true;
}

static tn_node read_block(tn_qc_tokens *tokens, uint32_t depth);

static void read_entry(tn_qc_tokens *tokens, uint32_t depth, uint32_t first) {
    tn_qc_token key = tn_qc_take_token(tokens);
    uint8_t flags = 0;
    bool is_enabled = read_conditions(tokens, &flags);
    tn_node value;
    if (tokens->next.kind == TN_QC_OPEN) {
        value = read_block(tokens, depth + 1);
    } else if (tn_qc_is_string(&tokens->next) && !tn_qc_reject_joined_brace(tokens)) {
        tn_qc_token word = tn_qc_take_token(tokens);
        value = tn_make_keyvalues_scalar(word.text, word.location);
    } else {
        if (tokens->next.kind == TN_QC_CLOSE) {
            tn_report_missing_value(tokens->reader, key.text, key.location, first);
        }
        return;
    }
    tn_reader_set_key(tokens->reader, &value, key.text, key.location);
    if (read_conditions(tokens, &flags) && is_enabled) {
        value.flags |= flags;
        tn_reader_push_node(tokens->reader, &value);
    }
}

static tn_node read_block(tn_qc_tokens *tokens, uint32_t depth) {
    TN_ASSERT(tokens->next.kind == TN_QC_OPEN);
    tn_location opening = tn_qc_take_token(tokens).location;
    uint32_t first = tokens->reader->scratch.stack.count;
    if (!tn_reader_check_depth(tokens->reader, depth, opening)) {
        tn_qc_stop_tokens(tokens);
    }
    while (tn_qc_is_string(&tokens->next) && !tn_qc_reject_joined_brace(tokens)) {
        read_entry(tokens, depth, first);
    }
    if (tokens->next.kind == TN_QC_CLOSE) {
        tn_qc_skip_token(tokens);
    } else if (tokens->next.kind == TN_QC_END) {
        tn_qc_fail(tokens, opening, "this block is never closed");
    } else {
        tn_qc_fail(tokens, tokens->next.location,
                   "expected a key; is a key or a value missing before this?");
    }
    return tn_close_keyvalues_block(tokens->reader, first, opening);
}

// ---- Commands ----

static void read_model_name(parser *p) {
    expect_word(p, &p->model.name);
}

static void read_scale(parser *p) {
    expect_number(p, &p->model.scale);
}

static void read_origin(parser *p) {
    if (expect_vector(p, &p->model.root.origin) && has_argument(p)) {
        expect_number(p, &p->model.root.degrees.z);
    }
}

static void read_up_axis(parser *p) {
    // studiomdl's angles, which make +X point down and treat -Z as Z.
    static const struct {
        const char *name;
        double x_degrees;
        double y_degrees;
    } AXES[] = {{"x", 0, 90},   {"-x", 0, -90}, {"y", 90, 0},
                {"-y", -90, 0}, {"z", 0, 0},    {"-z", 0, 0}};
    tn_qc_token axis;
    if (!expect_word(p, &axis)) {
        return;
    }
    for (size_t i = 0; i < TN_COUNT_OF(AXES); i++) {
        if (tn_matches_name(axis.text, AXES[i].name)) {
            p->model.root.degrees.x = AXES[i].x_degrees;
            p->model.root.degrees.y = AXES[i].y_degrees;
            return;
        }
    }
    tn_error(p->reader->log, axis.location, "'%.*s' is not an axis; expected %s",
             TN_QUOTED(axis.text), p->usage);
}

static void read_static_prop(parser *p) {
    p->model.is_static_prop = true;
}

static void read_auto_center(parser *p) {
    p->model.auto_center_location = p->command.location;
}

// An animation copies the root transform when it is declared, and the first one poses the model.
static void read_animation(parser *p) {
    if (!p->has_animation) {
        p->has_animation = true;
        p->animation_root = p->model.root;
    }
}

static void read_bone(parser *p) {
    tn_qc_bone bone;
    if (expect_word(p, &bone.name) && expect_word(p, &bone.parent) &&
        expect_vector(p, &bone.pose.position) && expect_rotation(p, &bone.pose.rotation)) {
        TN_PUSH(p->reader->arena, p->model.bones, bone);
    }
}

// Returns false after an error. Of rotate, absolute and x_and_z_axes, the last sets the rotation.
static bool read_attachment_option(parser *p, tn_qc_attachment *attachment) {
    tn_qc_token option = tn_qc_take_token(p->tokens);
    tn_quat *rotation = &attachment->pose.rotation;
    if (tn_matches_name(option.text, "rotate")) {
        return expect_rotation(p, rotation);
    }
    if (tn_matches_name(option.text, "x_and_z_axes")) {
        tn_vec3 x_axis, z_axis;
        if (!expect_vector(p, &x_axis) || !expect_vector(p, &z_axis)) {
            return false;
        }
        if (!make_rotation_from_axes(x_axis, z_axis, rotation)) {
            attachment->invalid_axes = option.location;
        }
    } else if (tn_matches_name(option.text, "absolute")) {
        tn_vec3 degrees = p->model.root.degrees;
        *rotation = tn_quat_inverse(
            tn_quat_from_degrees(degrees.x, degrees.y, degrees.z + TN_QC_DEFAULT_YAW));
        attachment->is_absolute = true;
    } else if (tn_matches_name(option.text, "world_align")) {
        attachment->is_world_aligned = true;
    } else if (!tn_matches_name(option.text, "rigid") && !attachment->unknown_option.location) {
        attachment->unknown_option = option;
    }
    return true;
}

static void read_attachment(parser *p) {
    tn_qc_attachment attachment = {.pose = TN_POSE_IDENTITY};
    if (!expect_word(p, &attachment.name) || !expect_word(p, &attachment.bone) ||
        !expect_vector(p, &attachment.pose.position)) {
        return;
    }
    attachment.pose.position = tn_vec3_scale(attachment.pose.position, p->model.scale);
    while (has_argument(p)) {
        if (!read_attachment_option(p, &attachment)) {
            return;
        }
    }
    TN_PUSH(p->reader->arena, p->model.attachments, attachment);
}

static void read_hitbox_set(parser *p) {
    p->hitbox_set_count++;
}

// In later games, three angles and a capsule's radius may follow the corners. A single number there
// is the hitbox's name.
static void read_hitbox_options(parser *p, tn_qc_hitbox *box) {
    double numbers[4] = {};
    size_t count = 0;
    while (count < 4 && has_argument(p) && tn_parse_number(p->next->text, &numbers[count])) {
        tn_qc_skip_token(p->tokens);
        count++;
    }
    box->rotation = tn_quat_from_degrees(numbers[2], count > 1 ? numbers[0] : 0, numbers[1]);
    box->radius = numbers[3] > 0 ? numbers[3] * p->model.scale : 0;
}

static void read_hitbox(parser *p) {
    tn_qc_hitbox box = {.location = p->command.location};
    double group;
    tn_vec3 a, b;
    p->hitbox_set_count += p->hitbox_set_count == 0;
    if (p->hitbox_set_count > 1 || !expect_number(p, &group) || !expect_word(p, &box.bone) ||
        !expect_vector(p, &a) || !expect_vector(p, &b)) {
        return;
    }
    if (group < 0 || group > INT32_MAX || group != floor(group)) {
        tn_error(p->reader->log, box.location, "a hitbox's group is a whole number, from 0");
        return;
    }
    read_hitbox_options(p, &box);
    box.group = (uint32_t)group;
    box.from = tn_vec3_scale(a, p->model.scale);
    box.to = tn_vec3_scale(b, p->model.scale);
    TN_PUSH(p->reader->arena, p->model.hitboxes, box);
}

// Skips a block and its nested commands, except for tokens that the optional `read_inner` consumes.
static void walk_block(parser *p, bool (*read_inner)(parser *p)) {
    tn_location opening = p->next->location;
    TN_ASSERT(p->next->kind == TN_QC_OPEN);
    size_t depth = 0;
    do {
        if (p->next->kind == TN_QC_END) {
            tn_qc_fail(p->tokens, opening,
                       "this block is never closed; a brace needs a space on each side");
            return;
        }
        depth += p->next->kind == TN_QC_OPEN;
        depth -= p->next->kind == TN_QC_CLOSE;
        if (!read_inner || !read_inner(p)) {
            tn_qc_skip_token(p->tokens);
        }
    } while (depth > 0);
}

static bool is_next_word(const parser *p, const char *word) {
    return tn_qc_is_string(p->next) && tn_matches_name(p->next->text, word);
}

// studiomdl loads a file once, so `scale` applies only if no earlier command named `path`.
static tn_qc_mesh declare_mesh(parser *p, tn_qc_token path, double scale) {
    tn_arena *arena = p->reader->arena;
    if (tn_get_path_extension(path.text).length == 0) {
        path.text =
            tn_make_text(tn_arena_format(arena, "%.*s.smd", (int)path.text.length, path.text.data));
    }
    uint32_t index = tn_key_get(&p->mesh_paths, path.text);
    if (index == TN_NO_KEY) {
        index = p->mesh_scales.count;
        tn_key_set(&p->mesh_paths, arena, path.text, index);
        TN_PUSH(arena, p->mesh_scales, scale);
    }
    tn_qc_mesh mesh = {path, p->mesh_scales.data[index]};
    if (index == 0) {
        p->model.first_mesh = mesh;
    }
    return mesh;
}

// Consumes the options after a body's file. Returns its `scale`, which overrides $scale.
static double read_body_scale(parser *p) {
    double scale = p->model.scale;
    while (has_argument(p) && !is_next_word(p, "studio")) {
        bool is_scale = is_next_word(p, "scale");
        tn_qc_skip_token(p->tokens);
        if (is_scale) {
            expect_number(p, &scale);
        }
    }
    return scale;
}

// The next token is the body's name, or the word "studio".
static void read_body(parser *p) {
    if (has_argument(p)) {
        tn_qc_skip_token(p->tokens);
    }
    if (has_argument(p)) {
        tn_qc_token path = read_path(p);
        tn_qc_mesh mesh = declare_mesh(p, path, read_body_scale(p));
        TN_PUSH(p->reader->arena, p->model.bodies, mesh);
    }
}

static bool read_bodygroup_member(parser *p) {
    bool is_mesh = is_next_word(p, "studio") && has_argument(p);
    if (is_mesh) {
        read_body(p);
    }
    return is_mesh;
}

static void read_bodygroup(parser *p) {
    if (has_argument(p)) {
        tn_qc_skip_token(p->tokens);
    }
    if (p->next->kind == TN_QC_OPEN) {
        walk_block(p, read_bodygroup_member);
    }
}

static bool read_collision_option(parser *p) {
    p->model.is_concave |= is_next_word(p, "$concave");
    if (is_next_word(p, "$mass")) {
        p->command = tn_qc_take_token(p->tokens);
        p->model.mass_location = p->next->location;
        // In studiomdl, a negative mass selects the automatic mass.
        if (expect_number(p, &p->model.mass) && p->model.is_jointed && p->model.mass < 0) {
            p->model.mass_location = TN_NO_LOCATION;
        }
        return true;
    }
    if (is_next_word(p, "$masscenter")) {
        p->command = tn_qc_take_token(p->tokens);
        p->model.mass_center_location = p->next->location;
        expect_vector(p, &p->model.mass_center);
        return true;
    }
    bool is_merge = is_next_word(p, "$jointmerge");
    if (p->model.is_jointed && (is_merge || is_next_word(p, "$jointskip"))) {
        p->command = tn_qc_take_token(p->tokens);
        tn_qc_joint_merge merge = {.parent.kind = TN_QC_END};
        if ((!is_merge || expect_word(p, &merge.parent)) && expect_word(p, &merge.child)) {
            TN_PUSH(p->reader->arena, p->model.joint_merges, merge);
        }
        return true;
    }
    return false;
}

static void read_collision_model(parser *p) {
    if (!expect_argument(p)) {
        return;
    }
    p->model.is_jointed = tn_matches_name(p->command.text, "$collisionjoints");
    p->model.collision = declare_mesh(p, read_path(p), p->model.scale);
    if (p->next->kind == TN_QC_OPEN) {
        walk_block(p, read_collision_option);
    } else if (has_argument(p)) {
        tn_qc_reject_joined_brace(p->tokens);
    }
}

static void read_keyvalues(parser *p) {
    if (p->next->kind == TN_QC_OPEN) {
        tn_node block = read_block(p->tokens, 2); // its entries have the nesting depth of an item
        TN_EACH_CHILD (entry, &block) {
            TN_PUSH(p->reader->arena, p->model.keyvalues, *entry);
        }
    } else if (!tn_qc_reject_joined_brace(p->tokens)) {
        tn_qc_fail(p->tokens, p->command.location, "$keyvalues must be followed by a { block }");
    }
}

static const struct {
    const char *name;
    const char *usage;
    void (*read)(parser *p);
} COMMANDS[] = {
    {"$animation", "$animation name file", read_animation},
    {"$attachment",
     "$attachment name bone x y z [rotate pitch yaw roll] [x_and_z_axes x y z x y z]",
     read_attachment},
    {"$autocenter", "$autocenter", read_auto_center},
    {"$body", "$body name file [scale factor]", read_body},
    {"$bodygroup", "$bodygroup name { studio file [scale factor] }", read_bodygroup},
    {"$cd", "$cd directory", read_base_directory},
    {"$collisionjoints",
     "$collisionjoints file { $mass number $masscenter x y z $jointskip bone $jointmerge parent "
     "child }",
     read_collision_model},
    {"$collisionmodel", "$collisionmodel file { $concave $mass number $masscenter x y z }",
     read_collision_model},
    {"$definebone", "$definebone name parent x y z pitch yaw roll", read_bone},
    {"$hbox", "$hbox group bone x y z x y z", read_hitbox},
    {"$hboxset", "$hboxset name", read_hitbox_set},
    {"$keyvalues", "$keyvalues { ... }", read_keyvalues},
    {"$model", "$model name file [scale factor]", read_body},
    {"$modelname", "$modelname path", read_model_name},
    {"$origin", "$origin x y z [yaw]", read_origin},
    {"$popd", "$popd", pop_directory},
    {"$pushd", "$pushd directory", push_directory},
    {"$scale", "$scale factor", read_scale},
    {"$sequence", "$sequence name file", read_animation},
    {"$staticprop", "$staticprop", read_static_prop},
    {"$upaxis", "$upaxis X, Y, Z, -X, -Y or -Z", read_up_axis},
};

static void read_command(parser *p) {
    if (tn_qc_reject_joined_brace(p->tokens)) {
        return;
    }
    p->command = tn_qc_take_token(p->tokens);
    for (size_t i = 0; i < TN_COUNT_OF(COMMANDS); i++) {
        if (tn_matches_name(p->command.text, COMMANDS[i].name)) {
            p->usage = COMMANDS[i].usage;
            COMMANDS[i].read(p);
        }
    }
}

tn_qc_model tn_qc_read_commands(tn_qc_tokens *tokens) {
    parser p = {tokens->reader, tokens, &tokens->next, .model.scale = 1};
    while (p.next->kind != TN_QC_END) {
        if (is_command(p.next)) {
            read_command(&p);
        } else if (p.next->kind == TN_QC_OPEN) {
            walk_block(&p, nullptr);
        } else if (p.next->kind == TN_QC_CLOSE) {
            tn_qc_fail(tokens, p.next->location, "this '}' closes no block");
        } else {
            tn_qc_skip_token(tokens);
        }
    }
    if (p.has_animation && !p.model.is_static_prop) {
        p.model.root = p.animation_root;
    }
    return p.model;
}
