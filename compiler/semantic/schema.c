// The JSON Schema for editors, made from the list of fields. It is as lenient as the compiler
// about types, since a YAML tool takes an item named `no` for a bool, and strict about keys.
#include <stdlib.h>

#include <tenon/compiler.h>

#include "compiler/base/json_writer.h"
#include "fields.h"
#include "runtime/base/text.h"

#define SCALAR "{\"$ref\": \"#/definitions/scalar\"}"
#define NUMBER "{\"type\": [\"number\", \"string\"]}"
#define ROW(min, max)                                                                              \
    "{\"type\": [\"array\", \"string\"], \"items\": " NUMBER ", \"minItems\": " #min               \
    ", \"maxItems\": " #max "}"
#define SCALAR_ARRAY "{\"type\": \"array\", \"items\": " SCALAR "}"
#define NULL_TYPE "{\"type\": \"null\"}"

static void write_literal(tn_json_writer *json, const char *literal) {
    tn_json_write_literal(json, nullptr, literal);
}

static void write_reference(tn_json_writer *json, const tn_mapping_schema *schema) {
    json->scratch.length = 0;
    tn_append_format(&json->scratch, "#/definitions/%s", schema->name);
    tn_json_begin_object(json, nullptr);
    tn_json_write_string(json, "$ref", tn_builder_get_string(&json->scratch));
    tn_json_end_object(json);
}

static void write_enum(tn_json_writer *json, const char *const *words) {
    tn_json_begin_object(json, nullptr);
    tn_json_begin_array(json, "enum");
    for (; *words; words++) {
        tn_json_write_string(json, nullptr, *words);
    }
    tn_json_end_array(json);
    tn_json_end_object(json);
}

// Opens {"type": TYPE, KEY: {"anyOf": [, for a container whose elements have alternatives.
static void begin_container(tn_json_writer *json, const char *type, const char *key) {
    tn_json_begin_object(json, nullptr);
    tn_json_write_literal(json, "type", type);
    tn_json_begin_object(json, key);
    tn_json_begin_array(json, "anyOf");
}

static void end_container(tn_json_writer *json) {
    tn_json_end_array(json);
    tn_json_end_object(json);
    tn_json_end_object(json);
}

static void write_value_schema(tn_json_writer *json, const tn_field *field) {
    switch (field->value_type) {
    case TN_FIELD_BOOL: write_literal(json, "{\"$ref\": \"#/definitions/bool\"}"); break;
    case TN_FIELD_INTEGER: write_literal(json, "{\"type\": [\"integer\", \"string\"]}"); break;
    case TN_FIELD_MASS:
    case TN_FIELD_SCALE:
    case TN_FIELD_NUMBER: write_literal(json, NUMBER); break;
    case TN_FIELD_WORD: write_enum(json, field->words); break;
    case TN_FIELD_VECTOR: write_literal(json, ROW(3, 3)); break;
    case TN_FIELD_ROTATION: write_literal(json, ROW(3, 4)); break;
    case TN_FIELD_NUMBERS:
        write_literal(json,
                      "{\"type\": [\"array\", \"string\", \"number\"], \"items\": " NUMBER "}");
        if (field->schema) {
            write_reference(json, field->schema);
        }
        break;
    case TN_FIELD_VALUE:
        write_literal(json, SCALAR);
        write_literal(json, SCALAR_ARRAY);
        break;
    case TN_FIELD_MEMBERS:
        write_literal(json, SCALAR);
        write_reference(json, field->schema);
        begin_container(json, "\"object\"", "additionalProperties");
        write_reference(json, &TN_MEMBER_SCHEMA);
        write_literal(json, NULL_TYPE);
        end_container(json);
        break;
    case TN_FIELD_MAPPING: write_reference(json, field->schema); break;
    default: write_literal(json, SCALAR); break;
    }
}

// Writes alternatives for an "anyOf". Null removes a field or an entry.
static void write_alternatives(tn_json_writer *json, const tn_field *field, bool may_be_list) {
    write_value_schema(json, field);
    if (may_be_list) {
        begin_container(json, "\"array\"", "items");
        write_value_schema(json, field);
        end_container(json);
    }
    write_literal(json, NULL_TYPE);
}

// Starts the next member on its own line, and returns `json`.
static tn_json_writer *start_line(tn_json_writer *json) {
    tn_json_break_line(json, json->depth);
    return json;
}

static void end_multiline_object(tn_json_writer *json) {
    tn_json_break_line(json, json->depth - 1);
    tn_json_end_object(json);
}

static void write_field(tn_json_writer *json, const tn_field *field) {
    tn_json_begin_object(start_line(json), field->key);
    tn_json_write_string(start_line(json), "description", field->help);
    tn_json_begin_array(start_line(json), "anyOf");
    if (field->cardinality >= TN_CARDINALITY_MAP) {
        begin_container(json, "[\"object\", \"null\"]", "additionalProperties");
        write_alternatives(json, field, field->cardinality == TN_CARDINALITY_MAP_OF_LISTS);
        end_container(json);
        if (field->cardinality == TN_CARDINALITY_MERGED_MAP) {
            write_literal(json, SCALAR);
            write_literal(json, SCALAR_ARRAY);
        }
    } else {
        write_alternatives(json, field, field->cardinality != TN_CARDINALITY_SINGLE);
    }
    tn_json_end_array(json);
    end_multiline_object(json);
}

static void write_mapping_schema(tn_json_writer *json, const tn_mapping_schema *schema) {
    tn_json_begin_object(start_line(json), schema->name);
    tn_json_write_string(start_line(json), "type", "object");
    tn_json_write_bool(start_line(json), "additionalProperties", false);
    tn_json_begin_object(start_line(json), "properties");
    if (schema == &TN_SECTION_SCHEMA) {
        tn_json_write_literal(start_line(json), TN_SCHEMA_KEY, "{\"type\": \"string\"}");
    }
    for (uint32_t i = 0; i < schema->count; i++) {
        write_field(json, &schema->fields[i]);
    }
    end_multiline_object(json);
    end_multiline_object(json);
}

static void write_document(tn_json_writer *json) {
    tn_json_begin_object(json, nullptr);
    tn_json_write_string(start_line(json), "$schema", "http://json-schema.org/draft-07/schema#");
    tn_json_write_string(start_line(json), "title", "Tenon definitions");
    tn_json_write_literal(start_line(json), "anyOf",
                          "[{\"$ref\": \"#/definitions/file\"}, " NULL_TYPE "]");
    tn_json_begin_object(start_line(json), "definitions");
    tn_json_write_literal(start_line(json), "scalar",
                          "{\"type\": [\"string\", \"number\", \"boolean\"]}");
    tn_json_write_literal(start_line(json), "bool",
                          "{\"enum\": [true, false, 1, 0, \"yes\", \"no\", \"on\", \"off\"]}");
#define WRITE_SCHEMA(name, schema_name, noun) write_mapping_schema(json, &TN_##name##_SCHEMA);
    TN_SCHEMAS(WRITE_SCHEMA)
    end_multiline_object(json);
    end_multiline_object(json);
}

tenon_status tenon_schema_format(char *buffer, size_t capacity, size_t *length) {
    tn_string_builder text = {};
    tn_json_writer json = {.out = &text, .is_pretty = true};
    write_document(&json);
    tenon_status status = tn_json_finish(&json);
    tn_writer out = {buffer, capacity, 0};
    tn_write_text(&out, (tn_text){text.data, status == TENON_OK ? text.length : 0});
    free(text.data);
    tenon_status written = tn_writer_finish(&out, length);
    return status == TENON_OK ? written : status;
}
