#include <math.h>
#include <stdlib.h>

#include "tools/cli/base/table.h"
#include "tools/cli/shared/resolver.h"
#include "tools/render/drawing.h"
#include "tools/report/merged_object.h"

static const option_spec object_option = {
    "object", 0, "PATH", "the object that this part belongs to, such as a worn one"};
static const option_spec max_pieces_option = {"max-pieces", 0, "N",
                                              "join pieces until at most N are left"};
static const option_spec obj_option = {"obj", 0, "FILE", "write the pieces for a modeller"};
static const option_spec svg_option = {"svg", 0, "FILE", "write a drawing"};
static const option_spec ray_option = {"ray", 0, "X,Y,Z:X,Y,Z",
                                       "cast a ray from one point to another"};
static const option_spec closest_option = {"closest", 0, "X,Y,Z", "find the nearest point"};
static const option_spec contains_option = {"contains", 0, "X,Y,Z",
                                            "find the part that holds a point"};

// ---- Terminal text ----

// Prints 0 for a `number` that is within rounding error of it, relative to `scale`.
static void put_quantity(tn_string_builder *out, double number, double scale) {
    put_format(out, STYLE_NORMAL, "%.6g", fabs(number) <= 1e-12 * scale ? 0 : number);
}

static void put_vector(tn_string_builder *out, const double *v, double scale) {
    for (int i = 0; i < 3; i++) {
        put_text(out, i > 0 ? ", " : "");
        put_quantity(out, v[i], scale);
    }
}

static void put_part(tn_string_builder *out, const merged_object *object, uint32_t part) {
    if (part != TENON_ROOT) {
        put_format(out, STYLE_DIM, "%s:", object->paths[part]);
    }
    put_styled(out, STYLE_NAME, object->item_names[part]);
}

static tn_string_builder *begin_row(table *rows, const char *label) {
    add_cell(rows, STYLE_DIM, label);
    return begin_cell(rows, CELL_LEFT);
}

static void add_totals(table *rows, const merged_object *object) {
    const tenon_shape_info *info = &object->info;
    put_quantity(begin_row(rows, "mass"), info->mass, 0);
    end_row(rows);
    put_vector(begin_row(rows, "center"), info->center, get_object_size(object));
    end_row(rows);
    for (int row = 0; row < 3; row++) {
        put_vector(begin_row(rows, row == 0 ? "inertia" : ""), info->inertia + 3 * row,
                   info->inertia[0] + info->inertia[4]);
        end_row(rows);
    }
    tn_string_builder *cell = begin_row(rows, "bounds");
    put_vector(cell, object->low, get_object_size(object));
    put_styled(cell, STYLE_DIM, " to ");
    put_vector(cell, object->high, get_object_size(object));
    end_row(rows);
    for (uint32_t i = 0; i < info->hidden_count; i++) {
        put_styled(begin_row(rows, i == 0 ? "hidden" : ""), STYLE_NORMAL,
                   get_hidden_path(object, i));
        end_row(rows);
    }
    put_text(begin_row(rows, "fingerprint"), object->fingerprint);
    end_row(rows);
}

static void add_hit(table *rows, const char *label, const merged_object *object,
                    const tenon_hit *hit) {
    tn_string_builder *cell = begin_row(rows, label);
    if (hit->part == TENON_NONE) {
        put_text(cell, "nothing");
    } else {
        put_part(cell, object, hit->part);
        put_styled(cell, STYLE_DIM, " at ");
        put_vector(cell, hit->point, get_object_size(object));
        put_styled(cell, STYLE_DIM, "  distance ");
        put_quantity(cell, hit->distance, 0);
        put_styled(cell, STYLE_DIM, "  normal ");
        put_vector(cell, hit->normal, 1);
    }
    end_row(rows);
}

static void add_queries(table *rows, const merged_object *object, const shape_queries *queries) {
    if (queries->ray) {
        add_hit(rows, "ray hits", object, queries->ray);
    }
    if (queries->closest) {
        add_hit(rows, "closest", object, queries->closest);
    }
    if (queries->containing_part) {
        tn_string_builder *cell = begin_row(rows, "inside");
        if (*queries->containing_part == TENON_NONE) {
            put_text(cell, "nothing");
        } else {
            put_part(cell, object, *queries->containing_part);
        }
        end_row(rows);
    }
}

static void put_fates(tn_string_builder *out, const merged_object *object, uint32_t part) {
    uint32_t counts[TENON_PIECE_COVERED + 1] = {};
    for (uint32_t i = 0; i < object->total_piece_count; i++) {
        counts[object->pieces[i].info.fate] += object->pieces[i].info.part == part;
    }
    const char *separator = "";
    for (tenon_piece_fate fate = TENON_PIECE_JOINED; fate <= TENON_PIECE_COVERED; fate++) {
        if (counts[fate] > 0) {
            put_format(out, STYLE_DIM, "%s%u %s", separator, counts[fate], get_fate_name(fate));
            separator = ", ";
        }
    }
}

static void print_parts(const merged_object *object) {
    table rows = {.indent = 2};
    add_cell(&rows, STYLE_DIM, "part");
    add_cell(&rows, STYLE_DIM, "at");
    add_cell(&rows, STYLE_DIM, "pieces");
    end_row(&rows);
    for (const object_part *part = object->parts; part < object->parts + object->part_count;
         part++) {
        put_part(begin_cell(&rows, CELL_LEFT), object, part->part);
        put_vector(begin_cell(&rows, CELL_LEFT), part->placement.pose.position,
                   get_object_size(object));
        put_format(begin_cell(&rows, CELL_LEFT), STYLE_NORMAL, "%u", part->piece_count);
        put_fates(begin_cell(&rows, CELL_LEFT), object, part->part);
        end_row(&rows);
    }
    print_table(&rows);
}

static void print_shape(const merged_object *object, const shape_queries *queries) {
    put_styled(output, STYLE_BOLD, object->item_names[object->info.host]);
    put_text(output, ": ");
    put_count(output, object->info.piece_count, "piece");
    put_text(output, "\n\n");
    print_parts(object);
    put_char(output, '\n');
    table rows = {.indent = 2};
    add_totals(&rows, object);
    add_queries(&rows, object, queries);
    print_table(&rows);
}

// ---- Command ----

typedef struct shape_request {
    uint64_t max_pieces;
    double ray[6];
    double closest[3];
    double contains[3];
} shape_request;

// Reads one point, or two with a colon between them.
static cli_status read_points(const command_line *line, const option_spec *option, double *numbers,
                              int count) {
    const char *text = get_option_value(line, option);
    const char *cursor = text;
    for (int i = 0; text != nullptr && i < count; i++) {
        char *end;
        numbers[i] = strtod(cursor, &end);
        bool is_number = end != cursor && fabs(numbers[i]) <= MAX_QUERY_COORDINATE;
        cursor = end + strspn(end, " ");
        if (!is_number || *cursor++ != (i + 1 == count ? '\0' : i == 2 ? ':' : ',')) {
            return USAGE_ERROR(line, "'--%s' takes %s, with numbers up to 1e50, not '%s'",
                               option->name, option->value, text);
        }
    }
    return CLI_OK;
}

static cli_status read_request(const command_line *line, shape_request *request) {
    cli_status status =
        parse_integer_option(line, &max_pieces_option, 1, UINT32_MAX, &request->max_pieces);
    const char *obj = get_option_value(line, &obj_option);
    const char *svg = get_option_value(line, &svg_option);
    if (status == CLI_OK && obj != nullptr && svg != nullptr && strcmp(obj, svg) == 0) {
        return USAGE_ERROR(line, "'--obj' and '--svg' both name '%s'", obj);
    }
    status = status ? status : read_points(line, &ray_option, request->ray, 6);
    status = status ? status : read_points(line, &closest_option, request->closest, 3);
    return status ? status : read_points(line, &contains_option, request->contains, 3);
}

static cli_status merge_shape(const command_line *line, const resolver *work, uint32_t max_pieces,
                              tenon_shape *shape) {
    const char *path = get_option_value(line, &object_option);
    tenon_error error;
    uint32_t part;
    tenon_status status = tenon_part_find(work->assembly, path ? path : "", &part, &error);
    status = status ? status : tenon_shape_merge(shape, work->outcome, part, &error);
    return report_status(status ? status : tenon_shape_limit(shape, max_pieces, &error), &error);
}

static cli_status render_file(const char *path,
                              tenon_status (*render)(tn_string_builder *, const merged_object *),
                              const merged_object *object) {
    if (path == nullptr) {
        return CLI_OK;
    }
    tn_string_builder file = {};
    require_ok(render(&file, object));
    cli_status status = save_file(path, file.data, file.length);
    free(file.data);
    return status;
}

static void run_queries(const command_line *line, const shape_request *request,
                        const merged_object *object) {
    tenon_hit ray = {.size = sizeof ray};
    tenon_hit closest = {.size = sizeof closest};
    uint32_t containing_part;
    shape_queries queries = {};
    if (has_option(line, &ray_option)) {
        require_ok(tenon_shape_ray(object->shape, request->ray, request->ray + 3, &ray));
        queries.ray = &ray;
    }
    if (has_option(line, &closest_option)) {
        require_ok(tenon_shape_closest(object->shape, request->closest, &closest));
        queries.closest = &closest;
    }
    if (has_option(line, &contains_option)) {
        require_ok(tenon_shape_contains(object->shape, request->contains, &containing_part));
        queries.containing_part = &containing_part;
    }
    if (has_option(line, &json_option)) {
        require_ok(write_shape_report(json_output, object, &queries));
    } else {
        print_shape(object, &queries);
    }
}

static cli_status output_shape(const command_line *line, const shape_request *request,
                               const resolver *work, const tenon_shape *shape) {
    merged_object object;
    require_ok(read_merged_object(&object, work->db, work->assembly, shape));
    cli_status status = render_file(get_option_value(line, &obj_option), render_shape_obj, &object);
    status = status ? status
                    : render_file(get_option_value(line, &svg_option), render_shape_svg, &object);
    if (status == CLI_OK) {
        run_queries(line, request, &object);
    }
    free_merged_object(&object);
    return status;
}

static cli_status show_shape(const command_line *line, resolver *work) {
    shape_request request = {};
    tenon_shape *shape;
    require_ok(tenon_shape_create(work->db, nullptr, &shape));
    cli_status status = read_request(line, &request);
    status = status ? status : resolve_text(work, line->operands[1]);
    status = status ? status : merge_shape(line, work, (uint32_t)request.max_pieces, shape);
    status = status ? status : output_shape(line, &request, work, shape);
    tenon_shape_destroy(shape);
    return status;
}

const command shape_command = {
    .name = "shape",
    .operands = "DATA ASSEMBLY",
    .min_operands = 2,
    .max_operands = 2,
    .options = OPTIONS(&object_option, &max_pieces_option, &obj_option, &svg_option, &ray_option,
                       &closest_option, &contains_option, RESOLVER_OPTIONS),
    .summary = "merge an object's convex pieces, and weigh, draw or probe them",
    .details = "Shows the physical shape of the root's object: its pieces, mass, center of mass\n"
               "and inertia, in the space of its host. Queries name the part that they find, and\n"
               "ignore --max-pieces.",
    .examples = "tenon shape data rifle+coil_barrel+scope --svg rifle.svg\n"
                "tenon shape data rifle+scope --max-pieces 3 --obj rifle.obj\n"
                "tenon shape data rifle --ray 0.5,1,0:0.5,-1,0 --json",
    .run_with_resolver = show_shape,
};
