// What the writer and the reader of snapshots share. tenon-snapshot(5) specifies the format.
//
// Snapshots are players' saves: every later release must read each version that has been released.
// So nothing in one may depend on an id, offset, handle or register of a database.
#ifndef TN_EFFECTS_SNAPSHOT_H
#define TN_EFFECTS_SNAPSHOT_H

#include "runner.h"

#define TN_SNAPSHOT_MAGIC "\x89TNSNAP\n"
#define TN_SNAPSHOT_VERSION 2u

enum {
    TN_SNAPSHOT_CHECKSUM_OFFSET = 16,
    TN_SNAPSHOT_HEADER_SIZE = 24,
    TN_SNAPSHOT_NO_VALUE = 0x80 // added to a value's type
};

_Static_assert(TN_ACTOR_LIVE == 1 && TN_ACTOR_RETAINED == 2 && TN_MESSAGE_STOP == 1 &&
                   TN_MESSAGE_TO_EFFECT == 2 && TN_MESSAGE_TO_ACTOR == 3 &&
                   TN_MESSAGE_TO_REMAINING == 4 && TN_PINNED == 7 && TN_IS_FLYING == 8 &&
                   TN_HAS_BEGUN == 32 && TN_AWAITS_MESSAGE == 64,
               "snapshots contain these values");

#define TN_SNAPSHOT_EFFECT_FLAGS (TN_PINNED | TN_IS_FLYING | TN_HAS_BEGUN | TN_AWAITS_MESSAGE)

// Whether a value of `type` is saved as a blob, which equal values share.
static inline bool tn_is_blob_type(uint32_t type) {
    return tn_uses_handles(type) || type == TENON_POINTS || type == TENON_BODIES;
}

// NULL for TENON_NONE, which ends a list.
static inline const tn_script_variable *tn_get_script_variable(const tenon_db *db, uint32_t index) {
    return index == TENON_NONE ? NULL : &db->script_variables.data[index];
}

static inline bool tn_is_variable_in_bounds(const tn_script_variable *variable, uint32_t count) {
    return (uint64_t)variable->index + tn_get_type_width(variable->type) <= count;
}

// ---- Decoding (snapshot_reader.c) ----
//
// The first failure is kept in `status`. Every later read returns zeros, so loops terminate.

typedef struct tn_saved_blob {
    tn_text content;
    uint32_t type;
    // The result of converting it for `domain`, which later references reuse. 0 until then.
    double handle;
    uint32_t domain;
    const char *removed_member;
} tn_saved_blob;

typedef struct tn_snapshot_reader {
    tenon_runner *runner; // the one being built
    tn_text remaining;
    tenon_status status;
    uint32_t actor, effect; // the ids that changes are reported for, or TENON_NONE
    TN_ARRAY(tn_saved_blob) blobs;
    tn_ids members; // scratch
} tn_snapshot_reader;

// A named value that has not been converted for the runner's database.
typedef struct tn_saved_value {
    const char *name;
    uint32_t type;
    bool has_value;
    double numbers[3];
    const char *member; // of a choice
    uint32_t blob;      // counts from 1; 0 is empty
} tn_saved_value;

// Each of these three is true if the reader has not failed, now or before.
bool tn_require_ok(tn_snapshot_reader *reader, tenon_status status);

static inline bool tn_require_valid(tn_snapshot_reader *reader, bool is_valid) {
    return tn_require_ok(reader, is_valid ? TENON_OK : TENON_DAMAGED) && is_valid;
}

static inline bool tn_require_memory(tn_snapshot_reader *reader, bool is_allocated) {
    return tn_require_ok(reader, is_allocated ? TENON_OK : TENON_OUT_OF_MEMORY) && is_allocated;
}

uint8_t tn_decode_u8(tn_snapshot_reader *reader);
uint32_t tn_decode_u32(tn_snapshot_reader *reader);
uint64_t tn_decode_u64(tn_snapshot_reader *reader);
double tn_decode_f64_or_nan(tn_snapshot_reader *reader);
double tn_decode_f64(tn_snapshot_reader *reader);
tn_vec3 tn_decode_vec(tn_snapshot_reader *reader);
const char *tn_decode_inline_text(tn_snapshot_reader *reader);
const char *tn_decode_name(tn_snapshot_reader *reader);
tn_saved_value tn_decode_named_value(tn_snapshot_reader *reader);

// Decodes a u32, and repeats the loop's body that many times or until the reader fails.
#define TN_EACH_ELEMENT(remaining_count, reader)                                                   \
    for (uint32_t remaining_count = tn_decode_u32(reader);                                         \
         (remaining_count) > 0 && (reader)->status == TENON_OK; (remaining_count)--)

// Converts `saved` to a script's value of `type`. False, with nothing written, if its type differs.
// A member that no longer exists is reported. A choice then equals no member.
bool tn_convert_script_value(tn_snapshot_reader *reader, const tn_saved_value *saved,
                             tn_value_type type, double *value);

// The same for a context variable, which keeps its value if the saved choice no longer exists.
bool tn_convert_context_value(tn_snapshot_reader *reader, const tn_saved_value *saved,
                              tenon_context *context, uint32_t variable);

TN_PRINTF(4)
void tn_report_change(tn_snapshot_reader *reader, tenon_restore_change_kind kind,
                      const char *subject, const char *format, ...);

// ---- Restoring one effect (restore_effect.c) ----

// For each saved part of an actor, its index in the restored assembly, or TENON_NONE.
typedef struct tn_saved_parts {
    uint32_t count;
    uint32_t indices[TENON_MAX_PARTS];
} tn_saved_parts;

uint32_t tn_decode_part(tn_snapshot_reader *reader, const tn_saved_parts *parts);

// Resumes the effect if its script is unchanged. Otherwise it is restarted or dropped, and that is
// reported. The caller must queue a TN_MESSAGE_BEGIN for each restarted effect.
void tn_restore_effect(tn_snapshot_reader *reader, uint32_t actor, const tn_saved_parts *parts);

#endif
