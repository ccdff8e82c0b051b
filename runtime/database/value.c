#include "value.h"

#include "../base/error.h"
#include "../base/name.h"
#include "../base/number.h"

tn_value_type tn_get_operand_type(tn_value_type stat_type, uint32_t op) {
    if (tn_is_product_op(op)) {
        return (tn_value_type){TENON_NUMBER, 0};
    }
    return tn_get_operation(op)->combination == TN_COMBINE_TOGGLE ? (tn_value_type){TENON_BOOL, 0}
                                                                  : stat_type;
}

static bool is_integer_below(double number, double bound) {
    return number >= 0 && number < bound && number == floor(number);
}

static bool are_members(const tenon_db *db, uint32_t domain, tn_list members) {
    uint32_t count = tenon_member_count(db, domain);
    for (uint32_t i = 0; i < members.count; i++) {
        if (members.data[i] >= count) {
            return false;
        }
    }
    return true;
}

// For the types that need no heap.
static bool is_in_range(const tenon_db *db, tn_value_type type, double number) {
    switch (type.type) {
    case TENON_BOOL: return is_integer_below(number, 2);
    case TENON_CHOICE: return is_integer_below(number, tenon_member_count(db, type.domain));
    case TENON_COLOR: return is_integer_below(number, 4294967296.0);
    default: return isfinite(number);
    }
}

tenon_value tn_export_value(const tn_heap *heap, tn_value_type type, double value) {
    tenon_value exported = {
        .type = (tenon_type)type.type, .domain = type.domain, .number = TN_NO_VALUE, .text = ""};
    tn_list members = type.type == TENON_FLAGS ? tn_heap_get_set(heap, value) : (tn_list){NULL, 0};
    if (!is_in_range(heap->db, type, value) ||
        (members.count > 0 && !are_members(heap->db, type.domain, members))) {
        return exported;
    }
    exported.number = tn_is_scalar_type(type.type) ? value : 0;
    exported.members = members.data;
    exported.member_count = members.count;
    if (type.type == TENON_CHOICE) {
        exported.text = tenon_member_name(heap->db, type.domain, (uint32_t)value);
    } else if (type.type == TENON_TEXT) {
        exported.text = tn_heap_get_text(heap, value);
    } else if (type.type == TENON_COLOR) {
        exported.color = (uint32_t)value;
    }
    return exported;
}

tenon_value tn_export_constant(const tenon_db *db, tn_value_type type, double value) {
    tn_heap none = {.db = db};
    return tn_export_value(&none, type, value);
}

tenon_value tn_export_vec(const double vec[3]) {
    bool has_value = isfinite(vec[0]) && isfinite(vec[1]) && isfinite(vec[2]);
    tenon_value exported = {.type = TENON_VEC, .number = has_value ? 0 : TN_NO_VALUE, .text = ""};
    for (int i = 0; has_value && i < 3; i++) {
        exported.vec[i] = tn_normalize_number(vec[i]);
    }
    return exported;
}

// `bytes` may point into `heap`, which tn_heap_add may reallocate.
static uint32_t *store_bytes(tn_heap *heap, const void *bytes, size_t size, double *stored) {
    uintptr_t offset = (uintptr_t)bytes - (uintptr_t)heap->words.data;
    bool is_inside = offset < heap->words.count * sizeof(uint32_t);
    uint32_t *block = tn_heap_add(heap, (size + 3) / 4, stored);
    if (block && size > 0) {
        memcpy(block, is_inside ? (const char *)heap->words.data + offset : bytes, size);
    }
    return block;
}

static tenon_status store_set(tn_heap *heap, uint32_t domain, tn_list members, double *stored) {
    if ((members.count > 0 && !members.data) || !are_members(heap->db, domain, members)) {
        return TENON_BAD_VALUE;
    }
    uint32_t *block = store_bytes(heap, members.data, members.count * sizeof *block, stored);
    if (!block) {
        return TENON_OUT_OF_MEMORY;
    }
    tn_heap_shrink(heap, *stored, tn_sort_ids(block, members.count));
    return TENON_OK;
}

static tenon_status store_text(tn_heap *heap, const char *text, double *stored) {
    size_t length = text ? strlen(text) : 0;
    if (!text || tn_measure_utf8_prefix(text, length) != length) {
        return TENON_BAD_VALUE;
    }
    return store_bytes(heap, text, length + 1, stored) ? TENON_OK : TENON_OUT_OF_MEMORY;
}

tenon_status tn_store_value(tn_heap *heap, tn_value_type type, const tenon_value *value,
                            double *stored) {
    if ((uint32_t)value->type != type.type) {
        return TENON_WRONG_TYPE;
    }
    if (isnan(value->number)) {
        return TENON_BAD_VALUE;
    }
    switch (type.type) {
    case TENON_FLAGS:
        return store_set(heap, type.domain, (tn_list){value->members, value->member_count}, stored);
    case TENON_TEXT: return store_text(heap, value->text, stored);
    case TENON_COLOR: *stored = value->color; return TENON_OK;
    default:
        *stored = tn_normalize_number(value->number);
        return is_in_range(heap->db, type, *stored) ? TENON_OK : TENON_BAD_VALUE;
    }
}

const char *tenon_type_name(tenon_type type) {
    static const char *const NAMES[] = {
        "number", "bool",   "choice", "flags", "color", "text", [TENON_VEC] = "vec",
        "body",   "effect", "points", "bodies"};
    return (size_t)type < TN_COUNT_OF(NAMES) ? NAMES[type] : NULL;
}

// ---- Values in assembly text and context assignments ----

// The state of parsing one value.
typedef struct value_source {
    tn_heap *heap;
    uint32_t domain;
    const char *name;
    tn_text text;
    tenon_error *error;
    tn_unknown_member_handler *on_unknown_member; // or NULL, which makes one an error
    void *context;
} value_source;

static tenon_status reject_value_text(const value_source *source, const char *expected) {
    return TN_FAIL(source->error, TENON_BAD_VALUE, "'%s' takes %s, not '%.*s'", source->name,
                   expected, TN_QUOTED(source->text));
}

static tenon_status reject_color(const value_source *source) {
    tn_color_error cause;
    return tn_detect_unit_color_text(source->text, &cause)
               ? TN_FAIL(source->error, TENON_BAD_VALUE, "'%s': %s", source->name, cause.text)
               : reject_value_text(source, "a color such as #ff8800");
}

static tenon_status parse_member(const value_source *source, tn_text spelling, uint32_t *member) {
    const tenon_db *db = source->heap->db;
    *member = tn_find_name(db, TN_MEMBER_SCOPE + source->domain, spelling);
    if (*member != TENON_NONE) {
        return TENON_OK;
    }
    if (!source->error) {
        return TENON_BAD_VALUE;
    }
    const char *nearest = tn_suggest_name_in_scope(db, TN_MEMBER_SCOPE + source->domain, spelling);
    return TN_FAIL(source->error, TENON_BAD_VALUE, "'%.*s' is not a value of '%s'%s%s%s",
                   TN_QUOTED(spelling), source->name, TN_SUGGESTION(nearest));
}

static tenon_status parse_flags(const value_source *source, double *stored) {
    uint32_t *members = tn_heap_add(source->heap, source->text.length / 2 + 1, stored);
    if (!members) {
        return tn_report_status(source->error, TENON_OUT_OF_MEMORY);
    }
    uint32_t count = 0;
    tn_text rest = source->text;
    for (tn_text spelling; tn_text_split(&rest, ',', &spelling);) {
        if (spelling.length == 0) {
            continue;
        }
        tenon_status status = parse_member(source, spelling, &members[count]);
        if (status == TENON_OK) {
            count++;
        } else if (source->on_unknown_member) {
            source->on_unknown_member(source->context, spelling, source->error);
        } else {
            return status;
        }
    }
    tn_heap_shrink(source->heap, *stored, tn_sort_ids(members, count));
    return TENON_OK;
}

// Returns the byte that the %XX at the start of `text` encodes, or -1.
static int decode_escaped_byte(const char *text, size_t length) {
    int high = length >= 3 ? tn_parse_hex_digit(text[1]) : -1;
    int low = length >= 3 ? tn_parse_hex_digit(text[2]) : -1;
    return high < 0 || low < 0 ? -1 : high * 16 + low;
}

static tenon_status parse_escaped_text(const value_source *source, double *stored) {
    tn_text text = source->text;
    char *decoded = (char *)tn_heap_add(source->heap, text.length / 4 + 1, stored);
    if (!decoded) {
        return tn_report_status(source->error, TENON_OUT_OF_MEMORY);
    }
    size_t length = 0;
    for (size_t at = 0; at < text.length; at += text.data[at] == '%' ? 3 : 1) {
        int byte = text.data[at] == '%' ? decode_escaped_byte(text.data + at, text.length - at)
                                        : (uint8_t)text.data[at];
        if (byte <= 0) {
            return reject_value_text(source, "text in which '%' starts an escape from %01 to %FF");
        }
        decoded[length++] = (char)byte;
    }
    // Snapshots expose the block size, so it must not depend on how the text was escaped.
    tn_heap_shrink(source->heap, *stored, (uint32_t)(length / 4 + 1));
    return tn_measure_utf8_prefix(decoded, length) == length
               ? TENON_OK
               : reject_value_text(source, "UTF-8 text");
}

static tenon_status parse_typed(const value_source *source, uint32_t type, double *stored) {
    bool truth = false;
    uint32_t word = 0;
    switch (type) {
    case TENON_FLAGS: return parse_flags(source, stored);
    case TENON_TEXT: return parse_escaped_text(source, stored);
    case TENON_CHOICE: TN_TRY(parse_member(source, source->text, &word)); break;
    case TENON_COLOR:
        if (!tn_parse_color(source->text, &word)) {
            return reject_color(source);
        }
        break;
    case TENON_BOOL:
        if (!tn_parse_bool(source->text, &truth)) {
            return reject_value_text(source, "true or false");
        }
        word = truth;
        break;
    default:
        if (!tn_parse_number(source->text, stored)) {
            bool has_comma = tn_text_contains(source->text, ',');
            return reject_value_text(source, has_comma ? "a number with a point for the comma"
                                                       : "a number");
        }
        *stored = tn_normalize_number(*stored);
        return TENON_OK;
    }
    *stored = word;
    return TENON_OK;
}

tenon_status tn_parse_value_text(tn_heap *heap, tn_value_type type, const char *name, tn_text text,
                                 double *stored, tenon_error *error) {
    value_source source = {heap, type.domain, name, text, error, NULL, NULL};
    uint32_t used = heap->words.count;
    tenon_status status = parse_typed(&source, type.type, stored);
    if (status != TENON_OK) {
        heap->words.count = used;
    }
    return status;
}

tenon_status tn_parse_known_flags(tn_heap *heap, uint32_t domain, const char *name, tn_text text,
                                  tn_unknown_member_handler *handler, void *context, double *stored,
                                  tenon_error *error) {
    value_source source = {heap, domain, name, text, error, handler, context};
    for (tn_text spelling; tn_text_split(&text, ',', &spelling);) {
        if (tn_measure_name_prefix(spelling) < spelling.length) {
            return reject_value_text(&source, "flags joined by commas");
        }
    }
    return parse_flags(&source, stored);
}

static void write_hex(tn_writer *writer, uint32_t number, int digits, const char *alphabet) {
    while (digits-- > 0) {
        tn_write_char(writer, alphabet[number >> 4 * digits & 0xF]);
    }
}

static void write_member(tn_writer *writer, const tenon_db *db, uint32_t domain, double member) {
    bool is_known = db && member >= 0 && member < tenon_member_count(db, domain);
    tn_write(writer, is_known ? tenon_member_name(db, domain, (uint32_t)member) : "?");
}

static void write_vec(tn_writer *writer, const double *vec) {
    for (int i = 0; i < 3; i++) {
        tn_write(writer, i > 0 ? " " : "");
        if (isfinite(vec[i])) {
            tn_write_number(writer, vec[i]);
        } else {
            tn_write(writer, "none");
        }
    }
}

void tn_write_value(tn_writer *writer, const tenon_db *db, const tenon_value *value) {
    if (!isfinite(value->number)) {
        tn_write(writer, "none");
        return;
    }
    switch (value->type) {
    case TENON_NUMBER:
    case TENON_BODY:
    case TENON_EFFECT: tn_write_number(writer, value->number); break;
    case TENON_VEC: write_vec(writer, value->vec); break;
    case TENON_BOOL: tn_write(writer, value->number != 0 ? "true" : "false"); break;
    case TENON_CHOICE: write_member(writer, db, value->domain, value->number); break;
    case TENON_TEXT: tn_write(writer, value->text ? value->text : ""); break;
    case TENON_COLOR:
        tn_write_char(writer, '#');
        write_hex(writer, value->color, 8, "0123456789abcdef");
        break;
    case TENON_FLAGS:
    case TENON_POINTS:
    case TENON_BODIES:
        for (uint32_t i = 0; i < value->member_count; i++) {
            tn_write(writer, i > 0 ? "," : "");
            if (value->type == TENON_POINTS) {
                write_vec(writer, value->points + 3 * (size_t)i);
            } else if (value->type == TENON_BODIES) {
                tn_write_number(writer, value->members[i]);
            } else {
                write_member(writer, db, value->domain, value->members[i]);
            }
        }
        break;
    }
}

void tn_write_escaped_value(tn_writer *writer, const tenon_db *db, const tenon_value *value) {
    if (value->type != TENON_TEXT) {
        tn_write_value(writer, db, value);
        return;
    }
    for (const char *at = value->text; *at != '\0'; at++) {
        if (*at == '.' || *at == '-' || tn_measure_name_char((tn_text){at, 1}) > 0) {
            tn_write_char(writer, *at);
        } else {
            tn_write_char(writer, '%');
            write_hex(writer, (uint8_t)*at, 2, "0123456789ABCDEF");
        }
    }
}

tenon_status tenon_value_format(const tenon_db *db, const tenon_value *value, char *buffer,
                                size_t capacity, size_t *length) {
    tn_writer writer = {buffer, capacity, 0};
    tn_write_value(&writer, db, value);
    return tn_writer_finish(&writer, length);
}
