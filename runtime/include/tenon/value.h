// A value of any type, as stats, context variables and effect parameters hold them.
#ifndef TENON_VALUE_H
#define TENON_VALUE_H

#include "base.h"

typedef struct tenon_db tenon_db;

typedef enum tenon_type {
    TENON_NUMBER = 0,
    TENON_BOOL = 1,
    TENON_CHOICE = 2,
    TENON_FLAGS = 3,
    TENON_COLOR = 4,
    TENON_TEXT = 5,
    // Only effects have these.
    TENON_VEC = 8,
    TENON_BODY = 9,
    TENON_EFFECT = 10,
    TENON_POINTS = 11,
    TENON_BODIES = 12
} tenon_type;

// To pass one in, set `type` and the field of that type. The call copies what it points to.
typedef struct tenon_value {
    tenon_type type;
    // Choice, flags: the id of its list of members. See tenon_member_name.
    uint32_t domain;
    // Number: itself. Bool: 0 or 1. Choice, body, effect: its id. For every type, NaN means that
    // there is no value, as for `health / dps` at no damage, or a body that is `none`.
    double number;
    const char *text;        // text: itself. Choice, when returned: the member's name
    const uint32_t *members; // flags: member ids, ascending when returned. Bodies: their ids
    uint32_t member_count;   // also of points
    uint32_t color;          // 0xRRGGBBAA
    double vec[3];
    const double *points; // x, y and z of each
} tenon_value;

// Writes `value` to `buffer` as in assembly text, before %-escapes: the shortest number that reads
// back to the same bits, true or false, a name, names joined by commas, or #rrggbbaa. A vec is "1 0
// 0.5", a body or effect its id, a list has commas, and no value is "none". `db` may be NULL for
// all but choices and flags.
TENON_API tenon_status tenon_value_format(const tenon_db *db, const tenon_value *value,
                                          char *buffer, size_t capacity, size_t *length);

// Returns the name of `type` in lower case, such as "number" or "vec"; NULL if it is out of range.
TENON_API const char *tenon_type_name(tenon_type type);

#endif
