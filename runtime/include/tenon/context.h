// The values of the variables that the game supplies, such as whether the player is aiming.
// Wherever a call takes a `context`, NULL means every variable's default.
#ifndef TENON_CONTEXT_H
#define TENON_CONTEXT_H

#include "base.h"
#include "value.h"

typedef struct tenon_context tenon_context;

// Creates `*context` with every variable at its default.
TENON_API tenon_status tenon_context_create(const tenon_db *db, const tenon_allocator *allocator,
                                            tenon_context **context);
TENON_API void tenon_context_destroy(tenon_context *context);

// Sets `variable` to `value`. This call and the next two clamp a number to the variable's `min` and
// `max`.
TENON_API tenon_status tenon_context_set(tenon_context *context, uint32_t variable,
                                         const tenon_value *value);

// Sets `variable` to `number`: a number, a bool (0 or 1) or a choice's member id. It allocates
// nothing.
TENON_API tenon_status tenon_context_set_number(tenon_context *context, uint32_t variable,
                                                double number);

// Sets one variable from `assignment`, such as "aiming=true" or "weather=rain,fog".
TENON_API tenon_status tenon_context_parse(tenon_context *context, const char *assignment,
                                           tenon_error *error);

// Reads `variable`. The pointers in `value` are valid until `context` changes.
TENON_API tenon_status tenon_context_get(const tenon_context *context, uint32_t variable,
                                         tenon_value *value);

#endif
