// Reading a scene file: the small world in which `tenon play` tries an item. tenon-scene(5)
// describes the file.
#ifndef TENON_SCENE_H
#define TENON_SCENE_H

#include <tenon/compiler.h>
#include <tenon/effects.h>

#define TENON_MAX_SCENE_BODIES 4096

typedef enum tenon_solid {
    TENON_SOLID_BOX = 0,
    TENON_SOLID_SPHERE = 1,
    TENON_SOLID_CYLINDER = 2,
    TENON_SOLID_CAPSULE = 3,
    TENON_SOLID_HULL = 4,
    TENON_SOLID_NONE = 5 // a marker: it has a position, but no collision
} tenon_solid;

typedef struct tenon_scene_body {
    const char *name;
    const char *surface;
    const char *const *tags;
    uint32_t tag_count;
    tenon_solid solid;
    double radius, length; // of the round solids, as in a shape piece
    // Of a box or a hull, in its own space: three numbers for each of at most 255 vertices.
    const double *vertices;
    uint32_t vertex_count;
    uint32_t inward;
    double at[3];
    double rotation[4]; // x, y, z, w
    double mass;        // 0 for a static body
    double velocity[3];
    double slides[3]; // a unit vector, or zero if it moves freely
} tenon_scene_body;

typedef enum tenon_scene_action {
    TENON_SCENE_SEND = 0,
    TENON_SCENE_MOVE = 1,
    TENON_SCENE_REMOVE = 2
} tenon_scene_action;

typedef struct tenon_scene_event {
    double time;
    tenon_scene_action action;
    uint32_t body;    // the index of what is moved or removed
    const char *name; // of the event that is sent, or of what is moved or removed
    const tenon_argument *arguments;
    uint32_t argument_count;
    const double *at, *rotation, *velocity; // each NULL if a move does not change it
} tenon_scene_event;

typedef struct tenon_scene {
    double gravity[3];
    const tenon_scene_body *bodies;  // in the file's order, and last of all the holder
    const tenon_scene_event *events; // by time, then in the file's order
    uint32_t body_count;
    uint32_t event_count;
} tenon_scene;

// Reads the one source in `options`; with none, the scene has every default. The handlers in `db`
// give the events' arguments their types. It returns as tenon_compile does, and the build's output
// is a tenon_scene.
TENON_API tenon_status tenon_compile_scene(const tenon_build_options *options, const tenon_db *db,
                                           tenon_build **build, tenon_error *error);

#endif
