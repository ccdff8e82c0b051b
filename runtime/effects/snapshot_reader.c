// Decodes the integers, names and values of a snapshot, and records what a restore changes.
#include "snapshot.h"

#include <stdarg.h>
#include <stdio.h>

#include "../base/error.h"
#include "../base/memory.h"

enum {
    MAX_SAVED_NAME_SIZE = 4096,
    MAX_CHANGE_MESSAGE_SIZE = 1024
};

bool tn_require_ok(tn_snapshot_reader *reader, tenon_status status) {
    reader->status = reader->status == TENON_OK ? status : reader->status;
    return reader->status == TENON_OK;
}

// Empty after a failure.
static tn_text decode_bytes(tn_snapshot_reader *reader, size_t size) {
    if (!tn_require_valid(reader, size <= reader->remaining.length)) {
        return (tn_text){"", 0};
    }
    tn_text bytes = {reader->remaining.data, size};
    reader->remaining = (tn_text){bytes.data + size, reader->remaining.length - size};
    return bytes;
}

static inline uint64_t decode_integer(tn_snapshot_reader *reader, size_t size) {
    uint64_t value = 0;
    tn_text bytes = decode_bytes(reader, size);
    if (bytes.length > 0) {
        memcpy(&value, bytes.data, size);
    }
    return value;
}

uint8_t tn_decode_u8(tn_snapshot_reader *reader) {
    return (uint8_t)decode_integer(reader, sizeof(uint8_t));
}

uint32_t tn_decode_u32(tn_snapshot_reader *reader) {
    return (uint32_t)decode_integer(reader, sizeof(uint32_t));
}

uint64_t tn_decode_u64(tn_snapshot_reader *reader) {
    return decode_integer(reader, sizeof(uint64_t));
}

double tn_decode_f64_or_nan(tn_snapshot_reader *reader) {
    uint64_t bits = tn_decode_u64(reader);
    double value;
    memcpy(&value, &bits, sizeof value);
    return tn_require_valid(reader, !isinf(value)) ? value : 0;
}

double tn_decode_f64(tn_snapshot_reader *reader) {
    double value = tn_decode_f64_or_nan(reader);
    return tn_require_valid(reader, !isnan(value)) ? value : 0;
}

tn_vec3 tn_decode_vec(tn_snapshot_reader *reader) {
    tn_vec3 vec;
    vec.x = tn_decode_f64(reader);
    vec.y = tn_decode_f64(reader);
    vec.z = tn_decode_f64(reader);
    return vec;
}

const char *tn_decode_inline_text(tn_snapshot_reader *reader) {
    const char *end = memchr(reader->remaining.data, '\0', reader->remaining.length);
    return decode_bytes(reader, end ? (size_t)(end - reader->remaining.data) + 1 : SIZE_MAX).data;
}

static bool is_valid_blob(uint32_t type, tn_text content) {
    size_t element_size = sizeof(uint32_t) * (type == TENON_POINTS ? TN_WORDS_IN_POINT : 1);
    return content.length > 0 && (tn_uses_handles(type) ? content.data[content.length - 1] == '\0'
                                                        : content.length % element_size == 0);
}

// Gives its index, counting from 1, or 0 if it is empty or the reader has failed.
static uint32_t decode_blob(tn_snapshot_reader *reader, uint32_t type) {
    uint32_t index = tn_decode_u32(reader);
    if (index == reader->blobs.count + 1) {
        tn_saved_blob blob = {.content = decode_bytes(reader, tn_decode_u32(reader)), .type = type};
        if (tn_require_valid(reader, is_valid_blob(type, blob.content))) {
            tn_require_memory(reader, TN_APPEND(&reader->runner->memory, reader->blobs, blob));
        }
    }
    bool is_valid =
        index == 0 || (index <= reader->blobs.count && reader->blobs.data[index - 1].type == type);
    return tn_require_valid(reader, is_valid) ? index : 0;
}

static tn_text get_saved_content(const tn_snapshot_reader *reader, uint32_t blob) {
    return blob > 0 ? reader->blobs.data[blob - 1].content : (tn_text){"", 0};
}

const char *tn_decode_name(tn_snapshot_reader *reader) {
    tn_text name = get_saved_content(reader, decode_blob(reader, TENON_TEXT));
    return tn_require_valid(reader, name.length <= MAX_SAVED_NAME_SIZE) ? name.data : "";
}

tn_saved_value tn_decode_named_value(tn_snapshot_reader *reader) {
    tn_saved_value saved = {.name = tn_decode_name(reader), .member = ""};
    uint8_t tag = tn_decode_u8(reader);
    saved.type = tag % TN_SNAPSHOT_NO_VALUE;
    saved.has_value = tag < TN_SNAPSHOT_NO_VALUE;
    if (!tn_require_valid(reader, tenon_type_name((tenon_type)saved.type) != NULL) ||
        !saved.has_value) {
        saved.numbers[0] = saved.numbers[1] = saved.numbers[2] = TN_NO_VALUE;
    } else if (tn_is_blob_type(saved.type)) {
        saved.blob = decode_blob(reader, saved.type);
    } else if (saved.type == TENON_CHOICE) {
        saved.member = tn_decode_name(reader);
    } else if (saved.type == TENON_BODY || saved.type == TENON_EFFECT) {
        saved.numbers[0] = tn_id_to_handle(tn_decode_u32(reader));
    } else {
        for (uint32_t i = 0; i < tn_get_type_width(saved.type); i++) {
            saved.numbers[i] = tn_decode_f64_or_nan(reader);
        }
    }
    return saved;
}

// ---- Conversion for the runner's database ----

static void report_removed_member(tn_snapshot_reader *reader, const tn_saved_value *saved,
                                  const char *member) {
    if (member && member[0] != '\0') {
        tn_report_change(reader, TENON_RESTORE_VALUE_DROPPED, saved->name,
                         "'%s' held the member '%s', which no longer exists", saved->name, member);
    }
}

// TENON_NONE if the member no longer exists.
static uint32_t convert_choice(tn_snapshot_reader *reader, const tn_saved_value *saved,
                               uint32_t domain) {
    uint32_t member = tenon_find_member(tn_get_runner_db(reader->runner), domain, saved->member);
    report_removed_member(reader, saved, member == TENON_NONE ? saved->member : NULL);
    return member;
}

// Fills `reader->members` with ascending ids. Gives the first name that no longer exists, or NULL.
static const char *convert_flags(tn_snapshot_reader *reader, tn_text names, uint32_t domain) {
    const char *removed_member = NULL;
    tn_ids *members = &reader->members;
    members->count = 0;
    for (const char *name = names.data; name < names.data + names.length;
         name += strlen(name) + 1) {
        uint32_t member = tenon_find_member(tn_get_runner_db(reader->runner), domain, name);
        if (member != TENON_NONE) {
            tn_require_memory(reader, TN_APPEND(&reader->runner->memory, *members, member));
        } else if (!removed_member) {
            removed_member = name;
        }
    }
    members->count = tn_sort_ids(members->data, members->count);
    return removed_member;
}

static double convert_blob(tn_snapshot_reader *reader, const tn_saved_value *saved,
                           uint32_t domain) {
    tn_saved_blob *blob = &reader->blobs.data[saved->blob - 1];
    if (blob->handle == 0 || blob->domain != domain) {
        tn_text content = blob->content;
        void *words;
        blob->domain = domain;
        if (blob->type == TENON_FLAGS) {
            blob->removed_member = convert_flags(reader, content, domain);
            content = (tn_text){(const char *)reader->members.data,
                                reader->members.count * sizeof(uint32_t)};
        }
        tenon_status status = tn_value_heap_add(&reader->runner->value_heap,
                                                (content.length + 3) / 4, &words, &blob->handle);
        if (tn_require_ok(reader, status) && content.length > 0) {
            memcpy(words, content.data, content.length);
        }
    }
    report_removed_member(reader, saved, blob->removed_member);
    return blob->handle;
}

bool tn_convert_script_value(tn_snapshot_reader *reader, const tn_saved_value *saved,
                             tn_value_type type, double *value) {
    if (saved->type != type.type) {
        return false;
    }
    if (saved->blob > 0) {
        *value = convert_blob(reader, saved, type.domain);
    } else if (saved->type == TENON_CHOICE && saved->has_value) {
        *value = convert_choice(reader, saved, type.domain);
    } else {
        memcpy(value, saved->numbers, tn_get_type_width(type.type) * sizeof *value);
    }
    return true;
}

bool tn_convert_context_value(tn_snapshot_reader *reader, const tn_saved_value *saved,
                              tenon_context *context, uint32_t variable) {
    tn_value_type type = tn_get_variable_type(tn_get_runner_db(reader->runner), variable);
    if (saved->type != type.type) {
        return false;
    }
    tn_text content = get_saved_content(reader, saved->blob);
    tenon_value value = {
        .type = (tenon_type)type.type, .number = saved->numbers[0], .text = content.data};
    if (type.type == TENON_CHOICE) {
        value.number = convert_choice(reader, saved, type.domain);
    } else if (type.type == TENON_FLAGS) {
        report_removed_member(reader, saved, convert_flags(reader, content, type.domain));
        value.members = reader->members.data;
        value.member_count = reader->members.count;
    } else if (type.type == TENON_COLOR && value.number >= 0 && value.number <= UINT32_MAX) {
        value.color = (uint32_t)value.number;
    }
    tenon_status status = tenon_context_set(context, variable, &value);
    tn_require_memory(reader, status != TENON_OUT_OF_MEMORY);
    return status == TENON_OK || type.type == TENON_CHOICE;
}

// ---- The report ----

// Gives the copy's offset.
static uint32_t append_change_text(tn_snapshot_reader *reader, const char *text) {
    tenon_runner *runner = reader->runner;
    uint32_t offset = runner->change_texts.count;
    size_t size = strlen(text) + 1;
    if (tn_require_memory(reader,
                          TN_RESERVE(&runner->memory, runner->change_texts, offset + size))) {
        memcpy(runner->change_texts.data + offset, text, size);
        runner->change_texts.count += (uint32_t)size;
    }
    return offset;
}

void tn_report_change(tn_snapshot_reader *reader, tenon_restore_change_kind kind,
                      const char *subject, const char *format, ...) {
    char message[MAX_CHANGE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tn_restore_change change = {.kind = kind, .actor = reader->actor, .effect = reader->effect};
    change.subject = append_change_text(reader, subject);
    change.message = append_change_text(reader, message);
    tn_require_memory(reader, TN_APPEND(&reader->runner->memory, reader->runner->changes, change));
}

uint32_t tenon_restore_change_count(const tenon_runner *runner) {
    return runner->changes.count;
}

tenon_status tenon_restore_change_get(const tenon_runner *runner, uint32_t index,
                                      tenon_restore_change *change) {
    TN_TRY(TN_CHECK_GET(index < runner->changes.count, change));
    const tn_restore_change *found = &runner->changes.data[index];
    *change = (tenon_restore_change){.size = change->size,
                                     .kind = found->kind,
                                     .actor = found->actor,
                                     .effect = found->effect,
                                     .subject = runner->change_texts.data + found->subject,
                                     .message = runner->change_texts.data + found->message};
    return TENON_OK;
}
