#include "gltf.h"

#include <math.h>

enum {
    GLB_JSON_OFFSET = 20,
    GLB_CHUNK_HEADER_SIZE = 8,
    COMPONENT_BYTE = 5120,
    COMPONENT_UNSIGNED_BYTE = 5121,
    COMPONENT_SHORT = 5122,
    COMPONENT_UNSIGNED_SHORT = 5123,
    COMPONENT_UNSIGNED_INT = 5125,
    COMPONENT_FLOAT = 5126
};

void tn_gltf_fail(tn_gltf *gltf, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    gltf->error = tn_arena_format_list(gltf->arena, format, arguments);
    va_end(arguments);
    longjmp(gltf->on_error, 1);
}

static bool has_prefix(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

static uint32_t load_little_endian(const char *bytes, uint32_t size) {
    uint32_t value = 0;
    for (uint32_t i = 0; i < size; i++) {
        value |= (uint32_t)(unsigned char)bytes[i] << 8 * i;
    }
    return value;
}

static tn_text slice_bytes(tn_gltf *gltf, tn_text bytes, uint64_t offset, uint64_t length,
                           const char *description) {
    if (offset > bytes.length || length > bytes.length - offset) {
        tn_gltf_fail(gltf, "it is corrupt or truncated: %s needs %llu bytes at offset %llu of %zu",
                     description, (unsigned long long)length, (unsigned long long)offset,
                     bytes.length);
    }
    return (tn_text){bytes.data + offset, (size_t)length};
}

// ---- Properties ----

uint32_t tn_gltf_count_elements(const tn_json *object, const char *key) {
    const tn_json *member = tn_find_json_member(object, key);
    return member ? member->children.count : 0;
}

const tn_json *tn_gltf_get_array(tn_gltf *gltf, const tn_json *object, const char *key) {
    static const tn_json EMPTY_ARRAY = {.type = TN_JSON_ARRAY};
    const tn_json *member = tn_find_json_member(object, key);
    if (member && member->type != TN_JSON_ARRAY) {
        tn_gltf_fail(gltf, "'%s' must be an array", key);
    }
    return member ? member : &EMPTY_ARRAY;
}

const char *tn_gltf_get_string(const tn_json *object, const char *key, const char *fallback) {
    const tn_json *member = tn_find_json_member(object, key);
    return member && member->string && member->string[0] ? member->string : fallback;
}

static bool is_unsigned(const tn_json *value) {
    return value->type == TN_JSON_NUMBER && value->number >= 0 && value->number <= UINT32_MAX &&
           value->number == floor(value->number);
}

uint32_t tn_gltf_get_unsigned(tn_gltf *gltf, const tn_json *object, const char *key,
                              uint32_t fallback) {
    const tn_json *member = tn_find_json_member(object, key);
    if (member && !is_unsigned(member)) {
        tn_gltf_fail(gltf, "'%.80s' must be an unsigned 32-bit integer", key);
    }
    return member ? (uint32_t)member->number : fallback;
}

bool tn_gltf_get_numbers(tn_gltf *gltf, const tn_json *object, const char *key, uint32_t count,
                         double *numbers) {
    const tn_json *array = tn_find_json_member(object, key);
    for (uint32_t i = 0; array && i < count; i++) {
        if (array->children.count != count || array->children.data[i]->type != TN_JSON_NUMBER) {
            tn_gltf_fail(gltf, "'%s' must be an array of %u numbers", key, count);
        }
        numbers[i] = (double)(float)array->children.data[i]->number;
    }
    return array != nullptr;
}

const tn_json *tn_gltf_find_extension(const tn_json *object, const char *name) {
    return tn_find_json_member(tn_find_json_member(object, "extensions"), name);
}

uint32_t tn_gltf_resolve_index(tn_gltf *gltf, const char *collection, const tn_json *reference) {
    const tn_json *elements = tn_find_json_member(gltf->root, collection);
    uint32_t count = elements ? elements->children.count : 0;
    if (reference && is_unsigned(reference)) {
        if (reference->number >= count) {
            tn_gltf_fail(gltf, "index %u is out of range for '%s', whose length is %u",
                         (uint32_t)reference->number, collection, count);
        }
        return (uint32_t)reference->number;
    }
    for (uint32_t i = 0; gltf->is_version_1 && reference && reference->string && i < count; i++) {
        if (strcmp(elements->children.data[i]->key, reference->string) == 0) {
            return i;
        }
    }
    tn_gltf_fail(gltf, "a reference to an element of '%s' is missing or invalid", collection);
}

const tn_json *tn_gltf_resolve_element(tn_gltf *gltf, const char *collection,
                                       const tn_json *reference) {
    uint32_t index = tn_gltf_resolve_index(gltf, collection, reference);
    return tn_find_json_member(gltf->root, collection)->children.data[index];
}

// ---- The container ----

static tn_text read_file(tn_gltf *gltf, const char *path) {
    tn_text bytes = gltf->callbacks->read_file(gltf->callbacks->context, path);
    if (!bytes.data) {
        tn_gltf_fail(gltf, "the file '%.200s' is missing or unreadable", path);
    }
    return bytes;
}

// Returns the JSON chunk, and sets `binary_chunk`.
static tn_text split_glb(tn_gltf *gltf, tn_text bytes) {
    const char *header = slice_bytes(gltf, bytes, 0, GLB_JSON_OFFSET, "the GLB header").data;
    tn_text json = slice_bytes(gltf, bytes, GLB_JSON_OFFSET, load_little_endian(header + 12, 4),
                               "the JSON chunk");
    size_t offset = (GLB_JSON_OFFSET + json.length + 3) & ~(size_t)3;
    if (load_little_endian(header + 4, 4) == 1 && offset <= bytes.length) {
        gltf->binary_chunk = (tn_text){bytes.data + offset, bytes.length - offset};
    } else if (offset + GLB_CHUNK_HEADER_SIZE <= bytes.length &&
               memcmp(bytes.data + offset + 4, "BIN", 4) == 0) {
        gltf->binary_chunk =
            slice_bytes(gltf, bytes, offset + GLB_CHUNK_HEADER_SIZE,
                        load_little_endian(bytes.data + offset, 4), "the BIN chunk");
    }
    return json;
}

static bool is_extension_accepted(const char *name) {
    static const char *const IMPLEMENTED[] = {"KHR_draco_mesh_compression", "KHR_mesh_quantization",
                                              "EXT_mesh_gpu_instancing", "KHR_binary_glTF"};
    // An extension is named VENDOR_scope_feature. These scopes can't change a vertex or a node.
    static const char *const IGNORED_SCOPES[] = {
        "_material", "_texture",   "_image", "_packing_", "_technique",      "_blend",
        "_lights_",  "_animation", "_audio", "_xmp",      "_node_visibility"};
    const char *scope = name + strcspn(name, "_");
    bool is_accepted = false;
    for (size_t i = 0; i < TN_COUNT_OF(IMPLEMENTED); i++) {
        is_accepted |= strcmp(name, IMPLEMENTED[i]) == 0;
    }
    for (size_t i = 0; i < TN_COUNT_OF(IGNORED_SCOPES); i++) {
        is_accepted |= has_prefix(scope, IGNORED_SCOPES[i]);
    }
    return is_accepted;
}

static void check_requirements(tn_gltf *gltf) {
    const tn_json *asset = tn_find_json_member(gltf->root, "asset");
    const tn_json *version = tn_find_json_member(asset, "version");
    double major = !version ? 0 : version->string ? version->string[0] - '0' : version->number;
    if (!(major >= 1 && major < 3)) {
        tn_gltf_fail(gltf, "it is not glTF 1 or 2: 'asset.version' is missing or unsupported");
    }
    gltf->is_version_1 = major < 2;
    const tn_json *required = tn_gltf_get_array(gltf, gltf->root, "extensionsRequired");
    TN_EACH (tn_json *const, extension, required->children) {
        const char *name = (*extension)->string ? (*extension)->string : "";
        if (!is_extension_accepted(name)) {
            tn_gltf_fail(gltf,
                         "it requires the unsupported glTF extension '%.100s'; export it without "
                         "that extension",
                         name);
        }
    }
}

void tn_gltf_open(tn_gltf *gltf) {
    tn_text json = read_file(gltf, gltf->path);
    if (json.length >= 4 && memcmp(json.data, "glTF", 4) == 0) {
        json = split_glb(gltf, json);
    }
    while (json.length > 0 && json.data[json.length - 1] == '\0') {
        json.length--;
    }
    const char *error = tn_parse_gltf_json(gltf->arena, json, &gltf->root);
    if (error) {
        tn_gltf_fail(gltf, "it is corrupt or truncated, or not glTF: %s", error);
    }
    check_requirements(gltf);
    gltf->buffers = TN_NEW(gltf->arena, tn_text, tn_gltf_count_elements(gltf->root, "buffers"));
    gltf->accessors =
        TN_NEW(gltf->arena, tn_gltf_accessor, tn_gltf_count_elements(gltf->root, "accessors"));
}

// ---- Buffers ----

static tn_text decode_data_uri(tn_gltf *gltf, const char *uri) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *marker = strstr(uri, ";base64,");
    if (!marker) {
        tn_gltf_fail(gltf, "a buffer's data URI is not base64");
    }
    char *bytes = tn_arena_allocate(gltf->arena, strlen(marker));
    size_t length = 0;
    uint32_t bits = 0, bit_count = 0;
    for (const char *next = strchr(marker, ',') + 1; *next && *next != '='; next++) {
        const char *digit = strchr(DIGITS, *next);
        if (!digit) {
            tn_gltf_fail(gltf, "a buffer's data URI has invalid base64 at offset %td", next - uri);
        }
        bits = (bits & 0xFF) << 6 | (uint32_t)(digit - DIGITS);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            bytes[length++] = (char)(bits >> bit_count & 0xFF);
        }
    }
    return (tn_text){bytes, length};
}

static tn_text read_uri(tn_gltf *gltf, const char *uri) {
    if (has_prefix(uri, "data:")) {
        return decode_data_uri(gltf, uri);
    }
    const char *slash = strrchr(gltf->path, '/');
    int directory_length = slash && uri[0] != '/' ? (int)(slash + 1 - gltf->path) : 0;
    char *path = tn_arena_format(gltf->arena, "%.*s%s", directory_length, gltf->path, uri);
    for (char *next = path + directory_length; (next = strchr(next, '\\'));) {
        *next = '/';
    }
    return read_file(gltf, path);
}

static tn_text load_buffer(tn_gltf *gltf, const tn_json *reference) {
    uint32_t index = tn_gltf_resolve_index(gltf, "buffers", reference);
    if (!gltf->buffers[index].data) {
        const tn_json *buffer = tn_gltf_resolve_element(gltf, "buffers", reference);
        const char *uri = tn_gltf_get_string(buffer, "uri", nullptr);
        bool is_embedded =
            gltf->is_version_1 ? strstr(buffer->key, "binary_glTF") != nullptr : index == 0 && !uri;
        if (is_embedded ? !gltf->binary_chunk.data : !uri) {
            tn_gltf_fail(gltf, "buffer %u has neither a 'uri' nor a BIN chunk", index);
        }
        gltf->buffers[index] = is_embedded ? gltf->binary_chunk : read_uri(gltf, uri);
    }
    return gltf->buffers[index];
}

static const tn_json *resolve_view(tn_gltf *gltf, const tn_json *owner) {
    return tn_gltf_resolve_element(gltf, "bufferViews", tn_find_json_member(owner, "bufferView"));
}

static tn_text load_view(tn_gltf *gltf, const tn_json *view) {
    return slice_bytes(gltf, load_buffer(gltf, tn_find_json_member(view, "buffer")),
                       tn_gltf_get_unsigned(gltf, view, "byteOffset", 0),
                       tn_gltf_get_unsigned(gltf, view, "byteLength", 0), "a buffer view");
}

// ---- Accessors ----

typedef struct component_format {
    uint32_t type, size;
    double maximum; // of an integer type
    bool is_signed, is_normalized;
} component_format;

static component_format get_component_format(tn_gltf *gltf, const tn_json *accessor) {
    static const component_format FORMATS[] = {
        {COMPONENT_BYTE, 1, INT8_MAX, true, false},
        {COMPONENT_UNSIGNED_BYTE, 1, UINT8_MAX, false, false},
        {COMPONENT_SHORT, 2, INT16_MAX, true, false},
        {COMPONENT_UNSIGNED_SHORT, 2, UINT16_MAX, false, false},
        {COMPONENT_UNSIGNED_INT, 4, UINT32_MAX, false, false},
        {COMPONENT_FLOAT, 4, 0, false, false}};
    uint32_t type = tn_gltf_get_unsigned(gltf, accessor, "componentType", 0);
    const tn_json *normalized = tn_find_json_member(accessor, "normalized");
    for (size_t i = 0; i < TN_COUNT_OF(FORMATS); i++) {
        if (FORMATS[i].type == type) {
            component_format format = FORMATS[i];
            format.is_normalized = normalized && normalized->number != 0;
            return format;
        }
    }
    tn_gltf_fail(gltf, "an accessor has the invalid 'componentType' %u", type);
}

static double decode_component(const char *bytes, component_format format) {
    uint32_t bits = load_little_endian(bytes, format.size);
    if (format.type == COMPONENT_FLOAT) {
        float number;
        memcpy(&number, &bits, sizeof number);
        return (double)number;
    }
    double value =
        format.is_signed && bits > format.maximum ? bits - 2 * (format.maximum + 1) : bits;
    return format.is_normalized ? fmax(value / format.maximum, -1) : value;
}

// `owner` has the bufferView and byteOffset: an accessor, or its sparse indices or values.
static double *decode_elements(tn_gltf *gltf, const tn_json *owner, component_format format,
                               uint32_t count, uint32_t component_count) {
    const tn_json *view = resolve_view(gltf, owner);
    uint64_t element_size = (uint64_t)format.size * component_count;
    uint64_t stride =
        tn_gltf_get_unsigned(gltf, gltf->is_version_1 ? owner : view, "byteStride", 0);
    stride = stride > 0 ? stride : element_size;
    tn_text bytes =
        slice_bytes(gltf, load_view(gltf, view), tn_gltf_get_unsigned(gltf, owner, "byteOffset", 0),
                    count > 0 ? (count - 1) * stride + element_size : 0, "an accessor");
    double *values = TN_NEW(gltf->arena, double, (size_t)count *component_count);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < component_count; j++) {
            values[i * component_count + j] =
                decode_component(bytes.data + i * stride + j * format.size, format);
        }
    }
    return values;
}

static void apply_sparse(tn_gltf *gltf, const tn_json *sparse, component_format format,
                         tn_gltf_accessor target) {
    uint32_t count = tn_gltf_get_unsigned(gltf, sparse, "count", 0);
    size_t width = target.component_count;
    const tn_json *owner = tn_find_json_member(sparse, "indices");
    const double *indices =
        decode_elements(gltf, owner, get_component_format(gltf, owner), count, 1);
    const double *values = decode_elements(gltf, tn_find_json_member(sparse, "values"), format,
                                           count, target.component_count);
    for (size_t i = 0; i < count; i++) {
        if (!(indices[i] >= 0 && indices[i] < target.count)) {
            tn_gltf_fail(gltf, "sparse index %.0f is out of range for an accessor of %u elements",
                         indices[i], target.count);
        }
        memcpy(&target.values[(size_t)indices[i] * width], &values[i * width],
               width * sizeof *values);
    }
}

static tn_gltf_accessor allocate_accessor(tn_gltf *gltf, const tn_json *reference,
                                          uint32_t component_count) {
    const tn_json *accessor = tn_gltf_resolve_element(gltf, "accessors", reference);
    uint32_t count = tn_gltf_get_unsigned(gltf, accessor, "count", 0);
    return (tn_gltf_accessor){TN_NEW(gltf->arena, double, (size_t)count *component_count), count,
                              component_count};
}

tn_gltf_accessor tn_gltf_read_accessor(tn_gltf *gltf, const tn_json *reference,
                                       uint32_t component_count) {
    static const char *const TYPES[] = {[1] = "SCALAR", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    TN_ASSERT(component_count < TN_COUNT_OF(TYPES) && TYPES[component_count]);
    uint32_t index = tn_gltf_resolve_index(gltf, "accessors", reference);
    tn_gltf_accessor *result = &gltf->accessors[index];
    if (result->component_count == component_count) {
        return *result;
    }
    const tn_json *accessor = tn_gltf_resolve_element(gltf, "accessors", reference);
    if (strcmp(tn_gltf_get_string(accessor, "type", ""), TYPES[component_count]) != 0) {
        tn_gltf_fail(gltf, "accessor %u must have the type %s", index, TYPES[component_count]);
    }
    component_format format = get_component_format(gltf, accessor);
    uint32_t count = tn_gltf_get_unsigned(gltf, accessor, "count", 0);
    *result =
        tn_find_json_member(accessor, "bufferView")
            ? (tn_gltf_accessor){decode_elements(gltf, accessor, format, count, component_count),
                                 count, component_count}
            : allocate_accessor(gltf, reference, component_count);
    const tn_json *sparse = tn_find_json_member(accessor, "sparse");
    if (sparse) {
        apply_sparse(gltf, sparse, format, *result);
    }
    return *result;
}

// ---- Draco ----

static void decompress_attribute(tn_gltf *gltf, const tn_json *primitive, const tn_json *extension,
                                 const char *name) {
    const tn_json *ids = tn_find_json_member(extension, "attributes");
    const tn_json *reference =
        tn_find_json_member(tn_find_json_member(primitive, "attributes"), name);
    const tn_json *index_reference = tn_find_json_member(primitive, "indices");
    tn_gltf_accessor *values =
        &gltf->accessors[tn_gltf_resolve_index(gltf, "accessors", reference)];
    tn_gltf_accessor *indices =
        &gltf->accessors[tn_gltf_resolve_index(gltf, "accessors", index_reference)];
    if (values->component_count > 0 && indices->component_count > 0) {
        return;
    }
    bool is_position = strcmp(name, "POSITION") == 0;
    const tn_json *accessor = tn_gltf_resolve_element(gltf, "accessors", reference);
    if (is_position && get_component_format(gltf, accessor).is_normalized) {
        // The decoder's output does not say whether it has applied the normalization.
        tn_gltf_fail(gltf, "a normalized POSITION (KHR_mesh_quantization) inside "
                           "KHR_draco_mesh_compression is unsupported; export with only one");
    }
    tn_gltf_accessor new_values = allocate_accessor(gltf, reference, is_position ? 3 : 4);
    tn_gltf_accessor new_indices = allocate_accessor(gltf, index_reference, 1);
    tn_draco_request request = {load_view(gltf, resolve_view(gltf, extension)),
                                tn_gltf_get_unsigned(gltf, ids, "POSITION", 0),
                                tn_gltf_get_unsigned(gltf, ids, name, 0),
                                new_values.count,
                                new_indices.count,
                                new_values.values,
                                new_indices.values};
    if (is_position != (request.attribute_id == request.position_id) ||
        !gltf->callbacks->decode_draco(gltf->callbacks->context, &request)) {
        tn_gltf_fail(gltf, "the KHR_draco_mesh_compression data of %.40s can't be decoded", name);
    }
    *values = new_values;
    *indices = new_indices;
}

bool tn_gltf_decompress_primitive(tn_gltf *gltf, const tn_json *primitive) {
    const tn_json *extension = tn_gltf_find_extension(primitive, "KHR_draco_mesh_compression");
    const tn_json *ids = tn_find_json_member(extension, "attributes");
    for (uint32_t i = 0; ids && i < ids->children.count; i++) {
        const char *name = ids->children.data[i]->key;
        if (strcmp(name, "POSITION") == 0 || has_prefix(name, "JOINTS_") ||
            has_prefix(name, "WEIGHTS_")) {
            decompress_attribute(gltf, primitive, extension, name);
        }
    }
    return ids != nullptr;
}
