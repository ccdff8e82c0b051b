// Prints the C source that defines what scenes.h declares. Usage: write_scenes DATABASE SCENE...
// Each scene's first line must be the command that plays it, which names the assembly.
#include <stdio.h>

#include <tenon/scene.h>

#include "support.h"

#define NUMBERS(owner, field)                                                                      \
    write_numbers(#field, "", (owner)->field, sizeof(owner)->field / sizeof(double))
#define NUMBER(owner, field) printf(".%s = %a, ", #field, (owner)->field)
#define INTEGER(owner, field) printf(".%s = %uu, ", #field, (unsigned)(owner)->field)
#define TEXT(owner, field) write_text("." #field " = ", (owner)->field)
#define POINTED(owner, field, count)                                                               \
    write_numbers(#field, "(const double[])", (owner)->field, count)

// Hexadecimal, which every compiler reads to the same bits.
static void write_numbers(const char *field, const char *cast, const double *numbers,
                          size_t count) {
    if (numbers != nullptr && count > 0) {
        printf(".%s = %s{", field, cast);
        for (size_t i = 0; i < count; i++) {
            printf("%a, ", numbers[i]);
        }
        printf("}, ");
    }
}

static void write_text(const char *before, const char *text) {
    if (text != nullptr) {
        printf("%s\"", before);
        for (; *text != '\0'; text++) {
            printf("\\%03o", (unsigned char)*text);
        }
        printf("\", ");
    }
}

// Opens or closes a field's list around its element `index`. An empty list thus stays nullptr.
static void open_list(const char *field, const char *type, uint32_t index) {
    if (index == 0) {
        printf("\n.%s = (%s const[]){", field, type);
    }
}

static void close_list(uint32_t index, uint32_t count) {
    fputs(index + 1 == count ? "}, " : "", stdout);
}

static void write_body(const tenon_scene_body *body) {
    printf("\n{");
    TEXT(body, name), TEXT(body, surface), INTEGER(body, solid), INTEGER(body, inward);
    NUMBER(body, radius), NUMBER(body, length), NUMBER(body, mass);
    NUMBERS(body, at), NUMBERS(body, rotation), NUMBERS(body, velocity), NUMBERS(body, slides);
    INTEGER(body, vertex_count), POINTED(body, vertices, (size_t)3 * body->vertex_count);
    INTEGER(body, tag_count);
    for (uint32_t i = 0; i < body->tag_count; i++) {
        open_list("tags", "const char *", i);
        write_text("", body->tags[i]);
        close_list(i, body->tag_count);
    }
    printf("}, ");
}

static void write_value(const tenon_value *value) {
    printf(".value = {");
    INTEGER(value, type), INTEGER(value, domain), INTEGER(value, color);
    NUMBER(value, number), TEXT(value, text), NUMBERS(value, vec);
    INTEGER(value, member_count), POINTED(value, points, (size_t)3 * value->member_count);
    for (uint32_t i = 0; value->members != nullptr && i < value->member_count; i++) {
        open_list("members", "uint32_t", i);
        printf("%u, ", value->members[i]);
        close_list(i, value->member_count);
    }
    printf("}");
}

static void write_event(const tenon_scene_event *event) {
    printf("\n{");
    NUMBER(event, time), INTEGER(event, action), INTEGER(event, body), TEXT(event, name);
    POINTED(event, at, 3), POINTED(event, rotation, 4), POINTED(event, velocity, 3);
    INTEGER(event, argument_count);
    for (uint32_t i = 0; i < event->argument_count; i++) {
        open_list("arguments", "tenon_argument", i);
        write_text("{.name = ", event->arguments[i].name);
        write_value(&event->arguments[i].value);
        printf("}, ");
        close_list(i, event->argument_count);
    }
    printf("}, ");
}

static void write_scene(const tenon_scene *scene) {
    printf(".scene = {");
    NUMBERS(scene, gravity), INTEGER(scene, body_count), INTEGER(scene, event_count);
    for (uint32_t i = 0; i < scene->body_count; i++) {
        open_list("bodies", "tenon_scene_body", i);
        write_body(&scene->bodies[i]);
        close_list(i, scene->body_count);
    }
    for (uint32_t i = 0; i < scene->event_count; i++) {
        open_list("events", "tenon_scene_event", i);
        write_event(&scene->events[i]);
        close_list(i, scene->event_count);
    }
    printf("}");
}

static void write_sample(const tenon_db *db, const char *path) {
    char assembly[256];
    FILE *file = fopen(path, "r");
    if (file == nullptr || fscanf(file, "# tenon play %*s %255s", assembly) != 1) {
        exit_with_error(path, "it does not start with '# tenon play DATA ASSEMBLY'");
    }
    fclose(file);
    tenon_build_options options = {.size = sizeof options, .sources = &path, .source_count = 1};
    tenon_build *build;
    size_t size;
    require_ok(tenon_compile_scene(&options, db, &build, nullptr));
    write_text("{.assembly = ", assembly);
    write_scene(tenon_build_output(build, &size));
    puts("},");
    tenon_build_destroy(build);
}

int main(int argc, char **argv) {
    if (argc < 3) {
        exit_with_error("usage", "write_scenes DATABASE SCENE...");
    }
    tenon_db *db;
    require_ok(tenon_db_load(argv[1], nullptr, &db, nullptr));
    puts("#include <math.h>\n#include \"tests/platforms/scenes.h\"\n#define nan NAN");
    puts("const sample_scene sample_scenes[] = {");
    for (int i = 2; i < argc; i++) {
        write_sample(db, argv[i]);
    }
    printf("};\nconst size_t sample_scene_count = %d;\n", argc - 2);
    tenon_db_close(db);
    return 0;
}
