// The instructions that scripts have beyond those of bytecode.h, whose READs they lack.
//
// A vec takes three registers. A body or an effect is its id + 1, so that 0 is `none`. A text, a
// set or a list is a handle: see runtime/effects/runner.h.
#ifndef TN_DATABASE_SCRIPT_CODE_H
#define TN_DATABASE_SCRIPT_CODE_H

#include "bytecode.h"

enum {
    TN_MAX_ROUTINES = 1024, // of one script
    TN_MAX_STATES = 255,
    TN_MAX_EFFECT_VALUES = 1024,
    TN_MAX_CONE_RAYS = 1024,
    TN_MAX_PATH_POINTS = 4096
};

typedef enum tn_script_operand {
    TN_SK_UNUSED,
    TN_SK_TARGET, // an instruction of the same routine: a later one, except for LOOP
    TN_SK_ROUTINE,
    TN_SK_SLOT, // among the effect's values
    TN_SK_PARAM,
    TN_SK_STATE,
    TN_SK_EVENT, // its arguments follow the span
    TN_SK_STRING,
    TN_SK_PROGRAM,
    TN_SK_STAT,
    TN_SK_MOTION
} tn_script_operand;

typedef enum tn_motion {
    TN_POSITION,
    TN_FORWARD,
    TN_VELOCITY,
    TN_MOTION_COUNT
} tn_motion;

// The register offsets of the fields of a ray's result.
enum {
    TN_HIT_HIT = 0,
    TN_HIT_POINT = 1,
    TN_HIT_NORMAL = 4,
    TN_HIT_DISTANCE = 7,
    TN_HIT_SURFACE = 8,
    TN_HIT_BODY = 9,
    TN_HIT_WIDTH = 10
};

// X(name, kind of k, span, required count). The arguments are in `span` consecutive registers from
// a, and the result overwrites them. The first `required_count` must have values.
#define TN_SCRIPT_OPCODES(X)                                                                       \
    X(GET_VALUE, SLOT, 1, 0) /* the machine executes these */                                      \
    X(SET_VALUE, SLOT, 1, 0)                                                                       \
    X(TIME, UNUSED, 1, 0)                                                                          \
    X(DT, UNUSED, 1, 0)                                                                            \
    X(IS_NONE, UNUSED, 1, 0) /* whether b has no value */                                          \
    X(BRANCH, TARGET, 1, 1)  /* jumps unless a is true */                                          \
    X(LOOP, TARGET, 1, 0)                                                                          \
    X(FINISH, UNUSED, 1, 0) /* from here on, the runner executes them */                           \
    X(CALL, ROUTINE, 1, 0)  /* a gets the return address */                                        \
    X(COME_BACK, UNUSED, 1, 1)                                                                     \
    X(YIELD, UNUSED, 1, 0)                                                                         \
    X(WAIT, UNUSED, 1, 1)                                                                          \
    X(GOTO, STATE, 1, 0)                                                                           \
    X(STOP, UNUSED, 1, 0)                                                                          \
    X(SPAWN, EVENT, 9, 9) /* position, forward, velocity */                                        \
    X(SEND, EVENT, 1, 0)                                                                           \
    X(EMIT, EVENT, 0, 0)                                                                           \
    X(DETACH, STRING, 1, 0) /* a point's name, or "" for the part itself */                        \
    X(EVALUATE, PROGRAM, 1, 0)                                                                     \
    X(EVALUATE_HANDLE, PROGRAM, 1, 0)                                                              \
    X(WRITE_OWN, STAT, 1, 1)                                                                       \
    X(WRITE_HOST, STAT, 1, 1)                                                                      \
    X(WRITE_WEARER, STAT, 1, 1)                                                                    \
    X(GET_PARAM, PARAM, 0, 0)                                                                      \
    X(SET_PARAM, PARAM, 0, 0)                                                                      \
    X(FETCH, UNUSED, 1, 0) /* from a store's handle to its heap's, for the machine */              \
    X(KEEP, UNUSED, 1, 0)  /* and back; it follows each instruction that makes a set */            \
    X(RANDOM, UNUSED, 2, 2)                                                                        \
    X(SELF, UNUSED, 1, 0)                                                                          \
    X(SPAWNER, UNUSED, 1, 0)                                                                       \
    X(HOLDER, UNUSED, 1, 0)                                                                        \
    X(IS_STOPPED, UNUSED, 1, 0)                                                                    \
    X(GET_MOTION, MOTION, 3, 0) /* of the effect in a */                                           \
    X(SET_MOTION, MOTION, 3, 3)                                                                    \
    X(GET_STATE, UNUSED, 1, 0)                                                                     \
    X(LAUNCH, UNUSED, 5, 5)                                                                        \
    X(HALT, UNUSED, 1, 0)                                                                          \
    X(COUNT_POINTS, UNUSED, 1, 1) /* from here on, the world and its lists */                      \
    X(COUNT_BODIES, UNUSED, 1, 1)                                                                  \
    X(POINT_AT, UNUSED, 3, 2)                                                                      \
    X(BODY_AT, UNUSED, 2, 2)                                                                       \
    X(ADD_POINT, UNUSED, 4, 4)                                                                     \
    X(ADD_BODY, UNUSED, 2, 2)                                                                      \
    X(HAS_POINT, UNUSED, 4, 4) /* the element, then the list */                                    \
    X(HAS_BODY, UNUSED, 2, 2)                                                                      \
    X(RAY, UNUSED, TN_HIT_WIDTH, 6)                                                                \
    X(VIEW_ANGLE, UNUSED, 9, 9)                                                                    \
    X(SEES, UNUSED, 9, 8)                                                                          \
    X(CONE, UNUSED, 12, 12)                                                                        \
    X(WITHIN, UNUSED, 5, 5)                                                                        \
    X(NEAREST, UNUSED, 4, 4)                                                                       \
    X(CLOSEST, UNUSED, 4, 4)                                                                       \
    X(PUSH, UNUSED, 4, 4)                                                                          \
    X(PUSH_AT, UNUSED, 7, 7)                                                                       \
    X(THROW_PATH, UNUSED, 9, 9)                                                                    \
    X(IS_GONE, UNUSED, 1, 0)                                                                       \
    X(BODY_MOTION, MOTION, 3, 0)                                                                   \
    X(BODY_NAME, UNUSED, 1, 0)                                                                     \
    X(BODY_HAS, UNUSED, 2, 1) /* the tag, then the body */

typedef enum tn_script_opcode {
    TN_BEFORE_SCRIPT_OPCODES = TN_OPCODE_COUNT - 1,
#define TN_SCRIPT_OPCODE_ENUM(name, operand, span, required_count) TN_DO_##name,
    TN_SCRIPT_OPCODES(TN_SCRIPT_OPCODE_ENUM) TN_SCRIPT_OPCODE_END
} tn_script_opcode;

typedef struct tn_opcode_info {
    uint8_t operand; // tn_script_operand
    uint8_t span;
    uint8_t required_count;
} tn_opcode_info;

static inline tn_opcode_info tn_get_opcode_info(uint32_t script_opcode) {
#define TN_SCRIPT_OPCODE_INFO(name, operand, span, required_count)                                 \
    {TN_SK_##operand, span, required_count},
    static const tn_opcode_info OPCODE_INFOS[] = {TN_SCRIPT_OPCODES(TN_SCRIPT_OPCODE_INFO)};
    return OPCODE_INFOS[script_opcode - TN_OPCODE_COUNT];
}

static inline bool tn_opcode_makes_set(uint32_t opcode) {
    return opcode >= TN_DO_SET_UNION && opcode <= TN_DO_SET_INTERSECTION;
}

static inline bool tn_opcode_reads(uint32_t opcode) {
    return opcode >= TN_DO_READ_OWN && opcode < TN_OPCODE_COUNT;
}

#endif
