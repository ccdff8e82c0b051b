// Parses the JSON of a glTF file. yajl_tree is unsuitable: it has no depth limit, can't use an
// arena, and rejects strings that are not UTF-8.
#include "gltf.h"

#include <math.h>
#include <yajl/yajl_parse.h>

#include "compiler/base/yajl_allocator.h"
#include "runtime/base/number.h"

enum {
    MAX_JSON_DEPTH = 1024
};

typedef struct tree_builder {
    tn_arena *arena;
    const tn_json *root;
    TN_ARRAY(tn_json *) stack; // the open arrays and objects
    const char *key;
} tree_builder;

static int add_value(tree_builder *builder, tn_json value) {
    value.key = builder->key;
    builder->key = "";
    tn_json *copy = tn_arena_copy(builder->arena, &value, sizeof value);
    if (builder->stack.count == 0) {
        builder->root = copy;
    } else {
        TN_PUSH(builder->arena, builder->stack.data[builder->stack.count - 1]->children, copy);
    }
    if (value.type == TN_JSON_ARRAY || value.type == TN_JSON_OBJECT) {
        TN_PUSH(builder->arena, builder->stack, copy);
    }
    return builder->stack.count <= MAX_JSON_DEPTH;
}

static int add_null(void *builder) {
    return add_value(builder, (tn_json){.type = TN_JSON_NULL});
}

static int add_boolean(void *builder, int value) {
    return add_value(builder, (tn_json){.type = TN_JSON_BOOLEAN, .number = value});
}

static int add_number(void *builder, const char *digits, size_t length) {
    double number;
    bool is_valid = tn_parse_number((tn_text){digits, length}, &number);
    return add_value(builder,
                     (tn_json){.type = TN_JSON_NUMBER, .number = is_valid ? number : (double)NAN});
}

static int add_string(void *context, const unsigned char *bytes, size_t length) {
    tree_builder *builder = context;
    const char *string =
        tn_arena_copy_string(builder->arena, (tn_text){(const char *)bytes, length});
    return add_value(builder, (tn_json){.type = TN_JSON_STRING, .string = string});
}

static int set_key(void *context, const unsigned char *bytes, size_t length) {
    tree_builder *builder = context;
    builder->key = tn_arena_copy_string(builder->arena, (tn_text){(const char *)bytes, length});
    return true;
}

static int open_object(void *builder) {
    return add_value(builder, (tn_json){.type = TN_JSON_OBJECT});
}

static int open_array(void *builder) {
    return add_value(builder, (tn_json){.type = TN_JSON_ARRAY});
}

static int close_container(void *context) {
    tree_builder *builder = context;
    TN_ASSERT(builder->stack.count > 0);
    builder->stack.count--;
    return true;
}

const char *tn_parse_gltf_json(tn_arena *arena, tn_text text, const tn_json **root) {
    static const yajl_callbacks CALLBACKS = {.yajl_null = add_null,
                                             .yajl_boolean = add_boolean,
                                             .yajl_number = add_number,
                                             .yajl_string = add_string,
                                             .yajl_start_map = open_object,
                                             .yajl_map_key = set_key,
                                             .yajl_end_map = close_container,
                                             .yajl_start_array = open_array,
                                             .yajl_end_array = close_container};
    tree_builder builder = {.arena = arena, .key = ""};
    yajl_alloc_funcs allocator = tn_make_yajl_allocator(arena);
    yajl_handle parser = yajl_alloc(&CALLBACKS, &allocator, &builder);
    yajl_config(parser, yajl_dont_validate_strings, 1); // some exporters write names in Latin-1
    yajl_status status = yajl_parse(parser, (const unsigned char *)text.data, text.length);
    size_t offset = status == yajl_status_ok ? text.length : yajl_get_bytes_consumed(parser);
    if (status == yajl_status_ok && yajl_complete_parse(parser) == yajl_status_ok) {
        *root = builder.root;
        return nullptr;
    }
    size_t line = 1;
    for (size_t i = 0; i + 1 < offset && i < text.length; i++) {
        line += text.data[i] == '\n';
    }
    return status == yajl_status_client_canceled
               ? tn_arena_format(arena, "JSON nested more than %d levels deep at line %zu",
                                 MAX_JSON_DEPTH, line)
               : tn_arena_format(arena, "invalid JSON at line %zu", line);
}

const tn_json *tn_find_json_member(const tn_json *object, const char *key) {
    if (object && object->type == TN_JSON_OBJECT) {
        TN_EACH (tn_json *const, member, object->children) {
            if (strcmp((*member)->key, key) == 0) {
                return (*member)->type == TN_JSON_NULL ? nullptr : *member;
            }
        }
    }
    return nullptr;
}
