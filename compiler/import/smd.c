#include "smd.h"

#include "runtime/base/number.h"

enum {
    MAX_LINKS = 32 // distinct bones in the weight list of one vertex
};

constexpr double DEGREES_PER_RADIAN = 57.29577951308232;
constexpr double MIN_WEIGHT = 0.05; // studiomdl's threshold

typedef struct parser {
    tn_arena *arena;
    tn_smd *smd;
    tn_text unread_lines;
    uint32_t line;
    tn_text first_word;
    tn_text unread_words;
    tn_key_table bone_indices; // keyed by the bytes of an id as an int64_t
} parser;

// ---- Lines and words ----

// Returns an empty word at the end of the line.
static tn_text read_word(parser *p) {
    tn_text line = p->unread_words;
    bool is_quoted = line.length > 0 && line.data[0] == '"';
    size_t end = is_quoted;
    while (end < line.length &&
           (is_quoted ? line.data[end] != '"' : !tn_is_space(line.data[end]))) {
        end++;
    }
    tn_text word = {line.data + is_quoted, end - is_quoted};
    end += end < line.length;
    p->unread_words = tn_text_trim((tn_text){line.data + end, line.length - end});
    return word;
}

static bool is_comment(tn_text line) {
    return line.data[0] == '#' || line.data[0] == ';' || strncmp(line.data, "//", 2) == 0;
}

// Skips blank lines and comments. Returns false at the end of the file.
static bool read_line(parser *p) {
    for (tn_text line; tn_text_split(&p->unread_lines, '\n', &line);) {
        p->line++;
        if (line.length > 0 && !is_comment(line)) {
            p->unread_words = line;
            p->first_word = read_word(p);
            return true;
        }
    }
    return false;
}

static bool is_keyword(const parser *p, const char *keyword) {
    return tn_matches_name(p->first_word, keyword);
}

static const char *format_mismatch(const parser *p, const char *expected, tn_text found) {
    return found.length == 0
               ? tn_arena_format(p->arena, "line %u: expected %s, found the end of the line",
                                 p->line, expected)
               : tn_arena_format(p->arena, "line %u: expected %s, found '%.*s'", p->line, expected,
                                 TN_QUOTED(found));
}

static const char *format_truncation(const parser *p, const char *section) {
    return tn_arena_format(p->arena, "the file is truncated: its %s section has no 'end'", section);
}

// On failure, `*word` is the first word that is not a number.
static bool read_vector(parser *p, tn_vec3 *vector, tn_text *word) {
    double numbers[3];
    for (size_t i = 0; i < 3; i++) {
        *word = read_word(p);
        if (!tn_parse_number(*word, &numbers[i])) {
            return false;
        }
    }
    *vector = tn_vec3_load(numbers);
    return true;
}

// ---- Bones ----

static bool parse_integer(tn_text word, int64_t *integer) {
    double number;
    if (!tn_parse_number(word, &number) || fabs(number) > 0x1p53 || number != trunc(number)) {
        return false;
    }
    *integer = (int64_t)number;
    return true;
}

static const char *find_bone(const parser *p, tn_text word, uint32_t *index) {
    int64_t id;
    if (!parse_integer(word, &id)) {
        return format_mismatch(p, "a bone id", word);
    }
    *index = tn_key_get(&p->bone_indices, (tn_text){(const char *)&id, sizeof id});
    return *index != TN_NO_KEY
               ? nullptr
               : tn_arena_format(p->arena, "line %u: bone id %.*s is not in the nodes section",
                                 p->line, TN_QUOTED(word));
}

// A parent may be listed after its child, so parents are resolved at the end of the section.
static const char *resolve_parents(const parser *p, const tn_text *parent_ids, uint32_t count) {
    parser at_bone = *p;
    const char *error = nullptr;
    for (uint32_t i = 0; !error && i < count; i++) {
        tn_smd_bone *bone = &p->smd->bones.data[p->smd->bones.count - count + i];
        at_bone.line = bone->line;
        int64_t id;
        bool is_root = parse_integer(parent_ids[i], &id) && id < 0;
        error = is_root ? nullptr : find_bone(&at_bone, parent_ids[i], &bone->parent);
    }
    return error;
}

static const char *parse_nodes(parser *p) {
    TN_ARRAY(tn_text) parent_ids = {};
    while (read_line(p)) {
        if (is_keyword(p, "end")) {
            return resolve_parents(p, parent_ids.data, parent_ids.count);
        }
        int64_t id;
        if (!parse_integer(p->first_word, &id)) {
            return format_mismatch(p, "a bone id or 'end'", p->first_word);
        }
        tn_text key = {tn_arena_copy(p->arena, &id, sizeof id), sizeof id};
        tn_key_set(&p->bone_indices, p->arena, key, p->smd->bones.count);
        tn_smd_bone bone = {read_word(p), TENON_NONE, p->line, false, TN_POSE_IDENTITY};
        TN_PUSH(p->arena, p->smd->bones, bone);
        TN_PUSH(p->arena, parent_ids, read_word(p));
    }
    return format_truncation(p, "nodes");
}

static const char *parse_pose(parser *p, bool is_first_frame) {
    uint32_t index = TENON_NONE;
    const char *error = find_bone(p, p->first_word, &index);
    if (error) {
        return error;
    }
    tn_vec3 position, radians;
    tn_text word;
    if (!read_vector(p, &position, &word) || !read_vector(p, &radians, &word)) {
        return format_mismatch(p, "6 numbers after the bone id", word);
    }
    tn_vec3 degrees = tn_vec3_scale(radians, DEGREES_PER_RADIAN);
    if (!tn_vec3_is_finite(degrees)) {
        return tn_arena_format(p->arena, "line %u: an angle of bone id %.*s is out of range",
                               p->line, TN_QUOTED(p->first_word));
    }
    tn_smd_bone *bone = &p->smd->bones.data[index];
    if (is_first_frame && !bone->has_pose) {
        bone->has_pose = true;
        bone->pose = (tn_pose){position, tn_quat_from_degrees(degrees.x, degrees.y, degrees.z)};
    }
    return nullptr;
}

static const char *parse_skeleton(parser *p, tn_smd_extent extent) {
    uint32_t frame_count = 0;
    while (read_line(p)) {
        bool starts_frame = is_keyword(p, "time");
        frame_count += starts_frame;
        if (is_keyword(p, "end") || (extent == TN_SMD_FIRST_FRAME && frame_count > 1)) {
            return nullptr;
        }
        const char *error = starts_frame ? nullptr : parse_pose(p, frame_count <= 1);
        if (error) {
            return error;
        }
    }
    return format_truncation(p, "skeleton");
}

// ---- Triangles ----

typedef struct link_list {
    uint32_t count;
    uint32_t bones[MAX_LINKS];
    double weights[MAX_LINKS];
} link_list;

// Parses one `id weight` pair. The weights of a repeated bone are summed.
static const char *parse_link(parser *p, link_list *links) {
    uint32_t bone = TENON_NONE;
    const char *error = find_bone(p, read_word(p), &bone);
    if (error) {
        return error;
    }
    double weight;
    tn_text word = read_word(p);
    if (!tn_parse_number(word, &weight)) {
        return format_mismatch(p, "a bone weight", word);
    }
    for (uint32_t i = 0; i < links->count; i++) {
        if (links->bones[i] == bone) {
            links->weights[i] += weight;
            return nullptr;
        }
    }
    if (links->count == MAX_LINKS) {
        return tn_arena_format(p->arena, "line %u: the vertex exceeds the limit of %d bone weights",
                               p->line, MAX_LINKS);
    }
    links->bones[links->count] = bone;
    links->weights[links->count++] = weight;
    return nullptr;
}

// Selects the largest weight, and then the next ones while they reach MIN_WEIGHT.
static void select_bones(link_list *links, tn_smd_vertex *vertex) {
    while (vertex->bone_count < TN_SMD_BONES_PER_VERTEX) {
        uint32_t largest = 0;
        for (uint32_t i = 1; i < links->count; i++) {
            largest = links->weights[i] > links->weights[largest] ? i : largest;
        }
        if (vertex->bone_count > 0 && links->weights[largest] < MIN_WEIGHT) {
            return;
        }
        vertex->bones[vertex->bone_count++] = links->bones[largest];
        links->weights[largest] = 0;
    }
}

// Parses what follows the normal. A weight list replaces the bone at the start of the line.
static const char *parse_weights(parser *p, tn_smd_vertex *vertex) {
    read_word(p); // the two texture coordinates
    read_word(p);
    int64_t link_count;
    if (!parse_integer(read_word(p), &link_count) || link_count <= 0) {
        vertex->bone_count = 1;
        return find_bone(p, p->first_word, &vertex->bones[0]);
    }
    link_list links = {};
    for (int64_t i = 0; i < link_count; i++) {
        const char *error = parse_link(p, &links);
        if (error) {
            return error;
        }
    }
    select_bones(&links, vertex);
    return nullptr;
}

static const char *parse_vertex(parser *p, tn_vec3 position) {
    tn_smd_vertex vertex = {.position = {(float)position.x, (float)position.y, (float)position.z}};
    if (!tn_vec3_is_finite(vertex.position)) {
        return tn_arena_format(p->arena, "line %u: position (%g, %g, %g) is out of range", p->line,
                               position.x, position.y, position.z);
    }
    vertex.position = tn_vec3_add(vertex.position, (tn_vec3){}); // converts -0 to 0
    tn_text word;
    if (read_vector(p, &vertex.normal, &word)) {
        vertex.normal = tn_vec3_normalize(vertex.normal);
    }
    if (!p->smd->weight_error) {
        p->smd->weight_error = parse_weights(p, &vertex);
    }
    TN_PUSH(p->arena, p->smd->vertices, vertex);
    return nullptr;
}

// A material name may be blank or look like a comment, so its line is optional.
static const char *parse_triangles(parser *p) {
    bool expects_vertex = false;
    while (read_line(p)) {
        tn_vec3 position;
        tn_text word;
        if (read_vector(p, &position, &word)) {
            const char *error = parse_vertex(p, position);
            if (error) {
                return error;
            }
            expects_vertex = p->smd->vertices.count % 3 != 0;
        } else if (expects_vertex) {
            int64_t id;
            return parse_integer(p->first_word, &id)
                       ? format_mismatch(p, "3 coordinates after the bone id", word)
                       : format_mismatch(p, "a vertex of the triangle", p->first_word);
        } else if (is_keyword(p, "end")) {
            return nullptr;
        } else {
            expects_vertex = true;
        }
    }
    return format_truncation(p, "triangles");
}

// ---- The file ----

const char *tn_parse_smd(tn_arena *arena, tn_text text, tn_smd_extent extent, tn_smd *smd) {
    *smd = (tn_smd){};
    parser p = {.arena = arena, .smd = smd, .unread_lines = text, .bone_indices.is_exact = true};
    bool is_whole_file = extent == TN_SMD_WHOLE_FILE;
    while (read_line(&p)) {
        bool is_skeleton = is_keyword(&p, "skeleton");
        const char *error = is_skeleton               ? parse_skeleton(&p, extent)
                            : is_keyword(&p, "nodes") ? parse_nodes(&p)
                            : is_whole_file && is_keyword(&p, "triangles") ? parse_triangles(&p)
                                                                           : nullptr;
        if (error || (is_skeleton && !is_whole_file)) {
            return error;
        }
    }
    return is_whole_file ? nullptr : "the file has no skeleton section";
}

// ---- The scene ----

enum {
    MAX_BONES = 4096
};

typedef struct bone_state {
    uint32_t first_child, next_sibling; // indices, or TENON_NONE
    bool is_visited;
    tn_pose pose; // in model space
} bone_state;

static tn_scene_node make_node(const char *name, tn_pose pose) {
    return (tn_scene_node){.name = name,
                           .mesh_name = "",
                           .origin = pose.position,
                           .basis = tn_quat_to_mat3(pose.rotation)};
}

static tn_scene_node make_root_node(tn_arena *arena, const tn_smd *smd) {
    uint32_t vertex_count = smd->vertices.count;
    tn_vec3 *positions = TN_NEW(arena, tn_vec3, vertex_count);
    tn_edge *edges = TN_NEW(arena, tn_edge, vertex_count - (vertex_count / 3));
    uint32_t edge_count = 0;
    for (uint32_t i = 0; i < vertex_count; i++) {
        positions[i] = smd->vertices.data[i].position;
        if (i % 3 > 0) {
            edges[edge_count++] = (tn_edge){i - (i % 3), i};
        }
    }
    tn_scene_node root = make_node("", TN_POSE_IDENTITY);
    root.vertices = (tn_vertices){positions, vertex_count};
    root.edges = (tn_edges){edges, edge_count};
    return root;
}

// The state at index `bones.count` is the parent of all root bones.
static bone_state *link_children(tn_arena *arena, const tn_smd *smd) {
    uint32_t count = smd->bones.count;
    bone_state *states = TN_NEW(arena, bone_state, count + 1);
    for (uint32_t i = 0; i <= count; i++) {
        states[i] = (bone_state){TENON_NONE, TENON_NONE, false, TN_POSE_IDENTITY};
    }
    for (uint32_t i = count; i-- > 0;) {
        uint32_t parent =
            smd->bones.data[i].parent == TENON_NONE ? count : smd->bones.data[i].parent;
        states[i].next_sibling = states[parent].first_child;
        states[parent].first_child = i;
    }
    return states;
}

// Adds the bones that descend from a root, in preorder.
static void add_bone_nodes(tn_arena *arena, const tn_smd *smd, bone_state *states,
                           tn_scene *scene) {
    TN_ARRAY(uint32_t) stack = {};
    TN_PUSH(arena, stack, states[smd->bones.count].first_child);
    while (stack.count > 0) {
        uint32_t index = stack.data[--stack.count];
        if (index == TENON_NONE) {
            continue;
        }
        const tn_smd_bone *bone = &smd->bones.data[index];
        bone_state *state = &states[index];
        state->is_visited = true;
        state->pose = bone->parent == TENON_NONE
                          ? bone->pose
                          : tn_pose_compose(states[bone->parent].pose, bone->pose);
        tn_scene_node node = make_node(tn_arena_copy_string(arena, bone->name), state->pose);
        TN_PUSH(arena, *scene, node);
        TN_PUSH(arena, stack, state->next_sibling);
        TN_PUSH(arena, stack, state->first_child);
    }
}

const char *tn_build_smd_scene(tn_arena *arena, const tn_smd *smd, tn_scene *scene) {
    if (smd->bones.count > MAX_BONES) {
        return tn_arena_format(arena, "line %u: the file exceeds the limit of %d bones",
                               smd->bones.data[MAX_BONES].line, MAX_BONES);
    }
    *scene = (tn_scene){};
    tn_scene_node root = make_root_node(arena, smd);
    TN_PUSH(arena, *scene, root);
    bone_state *states = link_children(arena, smd);
    add_bone_nodes(arena, smd, states, scene);
    for (uint32_t i = 0; i < smd->bones.count; i++) {
        const tn_smd_bone *bone = &smd->bones.data[i];
        if (!states[i].is_visited) {
            return tn_arena_format(arena, "line %u: the ancestors of bone '%.*s' form a cycle",
                                   bone->line, TN_QUOTED(bone->name));
        }
        if (!tn_vec3_is_finite(states[i].pose.position)) {
            return tn_arena_format(arena, "line %u: the position of bone '%.*s' is out of range",
                                   bone->line, TN_QUOTED(bone->name));
        }
    }
    return nullptr;
}
