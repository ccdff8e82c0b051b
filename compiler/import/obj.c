#include "model_files.h"

#include "runtime/base/name.h"
#include "runtime/base/number.h"

// Consecutive elements with one name.
typedef struct element_group {
    const char *name;
    TN_ARRAY(uint32_t) indices; // of positions, from 0; they may refer to later lines
    TN_ARRAY(tn_edge) edges;    // between entries of `indices`
} element_group;

typedef struct parser {
    tn_arena *arena;
    const char *at, *end;
    uint32_t line;
    TN_ARRAY(tn_vec3) positions;
    TN_ARRAY(element_group) groups;
    uint32_t max_index; // from 1
    uint32_t max_index_line;
    const char *new_name; // a name that no element has used yet, or nullptr
    uint32_t new_name_line;
    bool is_new_name_marker;
    const char *object_with_role; // the current object, if it is a marker or for collisions
} parser;

// ---- Words ----

// A backslash continues a line.
static bool is_at_continuation(const parser *p) {
    return p->at[0] == '\\' && p->at + 1 < p->end && p->at[1] == '\n';
}

static bool is_blank(char character) {
    return (uint8_t)character <= ' ';
}

// Returns an empty word at the end of a line, or at a comment.
static tn_text read_word(parser *p) {
    while (p->at < p->end && *p->at != '\n' && (is_blank(*p->at) || is_at_continuation(p))) {
        p->line += *p->at == '\\';
        p->at += *p->at == '\\' ? 2 : 1;
    }
    const char *start = p->at;
    while (p->at < p->end && *start != '#' && !is_blank(*p->at) && !is_at_continuation(p)) {
        p->at++;
    }
    return (tn_text){start, (size_t)(p->at - start)};
}

static void skip_line(parser *p) {
    const char *line_end = memchr(p->at, '\n', (size_t)(p->end - p->at));
    p->at = line_end ? line_end + 1 : p->end;
    p->line++;
}

// ---- Names ----

static const char *read_name(parser *p) {
    TN_ARRAY(char) name = {};
    for (tn_text word; (word = read_word(p)).length > 0;) {
        for (size_t i = 0; i < word.length; i++) {
            TN_PUSH(p->arena, name, word.data[i]);
        }
        TN_PUSH(p->arena, name, ' ');
    }
    return name.count > 0 ? tn_arena_copy_string(p->arena, (tn_text){name.data, name.count - 1})
                          : "";
}

static const char *check_empty_marker(const parser *p) {
    if (!p->new_name || !p->is_new_name_marker) {
        return nullptr;
    }
    return tn_arena_format(p->arena,
                           "line %u: '%.120s' has no face, line or point to give it a position",
                           p->new_name_line, p->new_name);
}

static const char *parse_name(parser *p, bool is_object) {
    const char *name = read_name(p);
    tn_label label = tn_read_label(p->arena, name);
    bool has_role = label.role != TN_ROLE_NONE;
    // Exporters put groups within an object, and may name them after it. Their faces stay with it.
    const char *owner = is_object ? nullptr : p->object_with_role;
    if (owner && (!has_role || strncmp(name, owner, strlen(owner)) == 0)) {
        return nullptr;
    }
    bool is_repeated = p->new_name && strcmp(p->new_name, name) == 0;
    const char *error = is_repeated ? nullptr : check_empty_marker(p);
    p->object_with_role = is_object && has_role ? name : nullptr;
    p->new_name = name;
    p->new_name_line = p->line;
    p->is_new_name_marker = tn_is_marker(label) && label.stem.length > 0;
    return error;
}

// Returns the group of the next element, which it starts if the name has changed.
static element_group *open_group(parser *p) {
    if (p->groups.count == 0 ||
        (p->new_name && strcmp(p->new_name, p->groups.data[p->groups.count - 1].name) != 0)) {
        TN_PUSH(p->arena, p->groups,
                (element_group){.name = p->new_name ? p->new_name : "defaultobject"});
    }
    p->new_name = nullptr;
    return &p->groups.data[p->groups.count - 1];
}

// ---- Vertices and elements ----

// Some exporters write a decimal comma.
static tn_text replace_decimal_comma(tn_arena *arena, tn_text word) {
    const char *comma = memchr(word.data, ',', word.length);
    if (!comma || comma == word.data) {
        return word;
    }
    char *copy = tn_arena_copy_string(arena, word);
    copy[comma - word.data] = '.';
    return (tn_text){copy, word.length};
}

// Coordinates have single precision, as in the other formats. A weight or a color may follow them.
static const char *parse_vertex(parser *p) {
    double coordinates[3];
    for (int axis = 0; axis < 3; axis++) {
        tn_text word = read_word(p);
        if (word.length == 0) {
            return tn_arena_format(p->arena, "line %u: expected 3 vertex coordinates, found %d",
                                   p->line, axis);
        }
        double number;
        bool is_number = tn_parse_number(replace_decimal_comma(p->arena, word), &number);
        if (!is_number || !isfinite((float)number)) {
            return tn_arena_format(p->arena, "line %u: vertex coordinate '%.*s' is %s", p->line,
                                   TN_QUOTED(word),
                                   is_number ? "out of range" : "not a finite number");
        }
        coordinates[axis] = (float)number;
    }
    TN_PUSH(p->arena, p->positions, tn_vec3_load(coordinates));
    return nullptr;
}

// `word` is "vertex/texture/normal". A negative vertex index counts back from the last vertex.
static const char *parse_index(parser *p, tn_text word) {
    const char *slash = memchr(word.data, '/', word.length);
    tn_text digits = {word.data, slash ? (size_t)(slash - word.data) : word.length};
    bool is_relative = word.data[0] == '-';
    size_t length = is_relative;
    int64_t number = 0;
    for (; length < digits.length && tn_is_digit(word.data[length]); length++) {
        number = number > INT32_MAX ? number : (number * 10) + (word.data[length] - '0');
    }
    if (length < digits.length || length == is_relative) {
        return tn_arena_format(p->arena, "line %u: expected a vertex index, found '%.*s'", p->line,
                               TN_QUOTED(word));
    }
    int64_t absolute = is_relative ? p->positions.count + 1 - number : number;
    if (number == 0 || number > INT32_MAX || absolute < 1) {
        const char *sign = is_relative ? "-" : "";
        return tn_arena_format(p->arena, "line %u: vertex index %.*s is out of range (%s1 to %s%u)",
                               p->line, TN_QUOTED(digits), sign, sign, p->positions.count);
    }
    if (absolute > p->max_index) {
        p->max_index = (uint32_t)absolute;
        p->max_index_line = p->line;
    }
    element_group *group = open_group(p);
    TN_PUSH(p->arena, group->indices, (uint32_t)absolute - 1);
    return nullptr;
}

// Parses a face, a line or a point. Only a face connects its vertices.
static const char *parse_element(parser *p, bool is_face) {
    uint32_t count = 0;
    for (tn_text word; (word = read_word(p)).length > 0; count++) {
        const char *error = parse_index(p, word);
        if (error) {
            return error;
        }
    }
    if (is_face && count < 3 && p->at == p->end) {
        return tn_arena_format(
            p->arena, "line %u: the file is truncated: expected 3 or more vertex indices, found %u",
            p->line, count);
    }
    for (uint32_t i = 1; is_face && count >= 3 && i < count; i++) {
        element_group *group = &p->groups.data[p->groups.count - 1];
        uint32_t first = group->indices.count - count;
        TN_PUSH(p->arena, group->edges, (tn_edge){first, first + i});
    }
    return nullptr;
}

// ---- The file ----

static const char *parse_statement(parser *p) {
    tn_text keyword = read_word(p);
    char letter = (char)(keyword.length == 1 ? tn_fold_char(keyword.data[0]) : '\0');
    switch (letter) {
    case 'v': return parse_vertex(p);
    case 'f':
    case 'l':
    case 'p': return parse_element(p, letter == 'f');
    case 'o':
    case 'g': return parse_name(p, letter == 'o');
    default: return nullptr;
    }
}

// The format has no end marker. But a truncated file nearly always ends within a line, and before
// the faces that use its last vertex.
static const char *check_ending(const parser *p) {
    uint32_t vertex_count = p->positions.count;
    if (vertex_count == 0) {
        return "it has no vertices";
    }
    if (p->max_index > vertex_count) {
        return tn_arena_format(p->arena, "line %u: vertex index %u is out of range (1 to %u)",
                               p->max_index_line, p->max_index, vertex_count);
    }
    if (p->end[-1] != '\n' && p->max_index < vertex_count) {
        return tn_arena_format(
            p->arena,
            "line %u: the file seems truncated: this line has no line break, and "
            "no face uses the last vertex, %u",
            p->line - 1, vertex_count);
    }
    return check_empty_marker(p);
}

static tn_scene_node make_node(const char *name) {
    return (tn_scene_node){
        .name = name, .mesh_name = "", .basis = tn_quat_to_mat3(TN_QUAT_IDENTITY)};
}

static tn_scene build_scene(const parser *p) {
    tn_scene scene = {};
    TN_PUSH(p->arena, scene, make_node(""));
    if (p->groups.count == 0) { // a point cloud
        scene.data[0].vertices = (tn_vertices){p->positions.data, p->positions.count};
    }
    TN_EACH (const element_group, group, p->groups) {
        tn_vec3 *vertices = tn_arena_allocate(p->arena, group->indices.count * sizeof *vertices);
        for (uint32_t i = 0; i < group->indices.count; i++) {
            vertices[i] = p->positions.data[group->indices.data[i]];
        }
        // A name in angle brackets is a placeholder, as in the other formats.
        tn_scene_node node = make_node(group->name[0] == '<' ? "" : group->name);
        node.vertices = (tn_vertices){vertices, group->indices.count};
        node.edges = (tn_edges){group->edges.data, group->edges.count};
        TN_PUSH(p->arena, scene, node);
    }
    return scene;
}

const char *tn_parse_obj(tn_arena *arena, tn_text text, tn_scene *scene) {
    parser p = {.arena = arena, .at = text.data, .end = text.data + text.length, .line = 1};
    const char *error = nullptr;
    for (; !error && p.at < p.end; skip_line(&p)) {
        error = parse_statement(&p);
    }
    error = error ? error : check_ending(&p);
    if (!error) {
        *scene = build_scene(&p);
    }
    return error;
}
