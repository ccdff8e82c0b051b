// The sample scenes as plain data, since only the runtime goes to the other platforms and reading
// a scene takes the compiler. write_scenes.c makes the source that defines these.
#ifndef TESTS_PLATFORMS_SCENES_H
#define TESTS_PLATFORMS_SCENES_H

#include <tenon/scene.h>

typedef struct sample_scene {
    const char *assembly;
    tenon_scene scene;
} sample_scene;

extern const sample_scene sample_scenes[];
extern const size_t sample_scene_count;

#endif
