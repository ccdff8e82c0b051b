// Statuses, errors and memory, and the rules that hold for every call:
//
//  - A call that fails returns a status and changes nothing, unless its comment says otherwise.
//    Nothing aborts, exits or prints. An `error` argument may be NULL.
//  - There is no global state. Any number of threads may read a database, or an assembly or
//    context that nobody is changing. Every other object belongs to one thread at a time.
//  - Text is UTF-8. Names match without regard to ASCII case, and a space or '-' is '_'.
//  - Ids count from 0 and hold for one database only. TENON_NONE is never a valid id: given as an
//    argument it fails the call, so a look-up can be passed on unchecked.
//  - A struct that starts with `size` must have it set to sizeof the struct, whether the call
//    reads it or fills it. Its other fields mean their defaults when they are zero.
//  - A call that writes text takes `buffer`, `capacity` and `length`. It always ends the buffer
//    with a NUL, and sets `*length` (if not NULL) to the length of the whole text without the NUL.
//    If that did not fit it returns TENON_BUFFER_TOO_SMALL. The buffer may be NULL at capacity 0.
//  - Destroying NULL does nothing. A database must outlive all that was made from it.
#ifndef TENON_BASE_H
#define TENON_BASE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define TENON_LINKAGE extern "C"
#else
#define TENON_LINKAGE extern
#endif

// Define TENON_BUILD_DLL while compiling the runtime into a Windows DLL.
#if defined(_WIN32) && defined(TENON_BUILD_DLL)
#define TENON_API TENON_LINKAGE __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define TENON_API TENON_LINKAGE __attribute__((visibility("default")))
#else
#define TENON_API TENON_LINKAGE
#endif

#define TENON_VERSION "0.1.0"

#define TENON_NONE 0xFFFFFFFFu

// The longest name, in bytes.
#define TENON_MAX_NAME 255

typedef enum tenon_status {
    TENON_OK = 0,

    // The call itself.
    TENON_OUT_OF_MEMORY = 1,
    TENON_BAD_ID = 2,       // an id or index is out of range
    TENON_BAD_ARGUMENT = 3, // a struct's `size` is wrong, or objects of two databases were mixed
    TENON_BUFFER_TOO_SMALL = 4, // the length that is needed has been reported
    TENON_WRONG_TYPE = 5,       // the stat or variable has another type
    TENON_EMPTY = 6,            // the assembly has no root yet, or the outcome is not resolved
    TENON_PAST_LIMIT = 7,       // the input exceeds a limit that the manual states

    // Files.
    TENON_CANNOT_READ = 20,
    TENON_CANNOT_WRITE = 21,
    TENON_NOT_A_DATABASE = 22,
    TENON_WRONG_VERSION = 23, // made by another version of the compiler: rebuild it
    TENON_DAMAGED = 24,
    TENON_MISALIGNED = 25,      // the bytes don't start at a multiple of 8
    TENON_BAD_DEFINITIONS = 26, // the compiler found errors

    // Text.
    TENON_BAD_SYNTAX = 40,
    TENON_BAD_VALUE = 41,
    TENON_UNKNOWN_ITEM = 42,
    TENON_UNKNOWN_POINT = 43,
    TENON_UNKNOWN_STAT = 44,
    TENON_UNKNOWN_VARIABLE = 45,
    TENON_UNKNOWN_MEMBER = 46,  // a lenient load dropped one member of a flags value
    TENON_DEFAULT_REMOVED = 47, // a lenient load removed a default part

    // Why a part does not fit.
    TENON_NO_MOUNT = 60,     // it has no mount of the point's kind
    TENON_NOT_ACCEPTED = 61, // it has none of the point's `accepts` tags
    TENON_WRONG_HOST = 62,   // the host has none of the mount's `onto` tags
    TENON_CONFLICT = 63,
    TENON_NOT_UNIQUE = 64,
    TENON_POINT_TAKEN = 65,
    TENON_POINT_EMPTY = 66,
    TENON_POINT_LOCKED = 67,

    // Recipes.
    TENON_NO_RECIPE = 80,
    TENON_RECIPE_TIE = 81,

    // Effects.
    TENON_FULL = 100,           // a capacity in tenon_runner_options is exhausted
    TENON_OTHER_DATABASE = 101, // no call returns this: a snapshot restores with any database

    // Searches.
    TENON_OUT_OF_STEPS = 120 // the work budget ran out
} tenon_status;

// Filled only when a call fails.
typedef struct tenon_error {
    tenon_status status;
    char message[508]; // human-readable: one line, without a full stop
} tenon_error;

// Returns the name of `status` as a static string, such as "TENON_CONFLICT".
TENON_API const char *tenon_status_name(tenon_status status);

// A memory allocator. Calls that take one copy it; NULL means malloc and free.
typedef struct tenon_allocator {
    uint32_t size;
    // As realloc: `memory` is NULL to allocate, and `new_size` is 0 to free. Returns NULL on
    // failure, and leaves `memory` unchanged. Blocks must be aligned to 8 bytes.
    void *(*reallocate)(void *context, void *memory, size_t old_size, size_t new_size);
    void *context;
} tenon_allocator;

// Initializes `allocator` as a bump allocator over the `capacity` bytes of `buffer`. Only the
// latest block can be freed, so it suits objects that are created once and reused. It is not
// thread-safe.
TENON_API tenon_status tenon_buffer_allocator(void *buffer, size_t capacity,
                                              tenon_allocator *allocator);

#endif
