// What an item does, line by line: as English ("+20% damage while aiming"), and as structured
// fields for a game that formats or translates them itself.
#ifndef TENON_DESCRIBE_H
#define TENON_DESCRIBE_H

#include "base.h"
#include "explain.h"
#include "value.h"

// The stats that a player has discovered. Lines about other stats are omitted, and so are the
// amounts and conditions that would name them. A NULL `known` means every stat.
typedef struct tenon_known {
    uint32_t size;
    uint32_t stat_count;
    const uint32_t *stats; // in any order
} tenon_known;

typedef enum tenon_line_kind {
    TENON_LINE_BASE = 0,     // stat, and value or expression
    TENON_LINE_ROLL = 1,     // stat, from `value` to `high`, and `step` unless it is continuous
    TENON_LINE_MODIFIER = 2, // stat, op, target, value or expression, condition, tags (`only`)
    TENON_LINE_MOUNT = 3,    // joint, tags (`onto`)
    TENON_LINE_POINT = 4,    // joint, count, tags (`accepts`)
    TENON_LINE_CONFLICT = 5, // tags
    TENON_LINE_UNIQUE = 6,
    TENON_LINE_REQUIRES = 7, // condition
    TENON_LINE_ACTIVE = 8    // condition
} tenon_line_kind;

// Fields that its kind does not use are TENON_NONE, "" or no value. Pointers are valid as long as
// the database.
typedef struct tenon_line {
    uint32_t size;
    tenon_line_kind kind;
    uint32_t stat;
    tenon_op op;
    tenon_target target;
    int32_t benefit; // 1 for a gain, -1 for a loss, 0 if undetermined
    tenon_value value;
    double high;
    // As written in the definition, so they serve as keys for translations. "?" stands for one
    // that reads a stat which the player does not know.
    const char *expression;
    const char *condition;
    const char *stack;
    const uint32_t *tags; // for one that matches nothing, a single tag whose name is ""
    uint32_t tag_count;
    uint32_t joint; // for tenon_point_get or tenon_mount_get
    uint32_t count; // how many points, from `joint` on, the line stands for
    double step;
} tenon_line;

// Fills `line` with the next line of `item`, or returns TENON_EMPTY after the last. Start with
// `*cursor` at 0. It allocates nothing.
TENON_API tenon_status tenon_describe(const tenon_db *db, uint32_t item, const tenon_known *known,
                                      uint32_t *cursor, tenon_line *line);

// Writes `line` of `item` to `buffer` as an English sentence, without a full stop.
TENON_API tenon_status tenon_line_format(const tenon_db *db, uint32_t item, const tenon_line *line,
                                         char *buffer, size_t capacity, size_t *length);

#endif
