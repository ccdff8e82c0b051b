// Host calls that query the world, and operations on the lists that they return.
#include "../base/portable_math.h"
#include "../world/world.h"
#include "effects.h"

enum {
    INITIAL_BODY_CAPACITY = 64
};

static tn_fault read_list(const tn_call *call) {
    double *registers = call->registers;
    bool has_points = call->opcode == TN_DO_COUNT_POINTS || call->opcode == TN_DO_POINT_AT;
    tn_datum datum = {"", {has_points ? TENON_POINTS : TENON_BODIES, 0}, {registers[0]}};
    tenon_value list = tn_value_heap_export(&call->runner->value_heap, &datum);
    if (call->opcode == TN_DO_COUNT_POINTS || call->opcode == TN_DO_COUNT_BODIES) {
        registers[0] = list.member_count;
    } else if (!(registers[1] >= 0 && registers[1] < list.member_count &&
                 registers[1] == floor(registers[1]))) {
        return TN_FAULT_INDEX;
    } else if (has_points) {
        tn_store_vec_registers(tn_vec3_load(list.points + 3 * (size_t)registers[1]), registers);
    } else {
        registers[0] = tn_id_to_handle(list.members[(size_t)registers[1]]);
    }
    return TN_NO_FAULT;
}

// An element in the representation that lists use.
typedef struct list_element {
    uint32_t words[TN_WORDS_IN_POINT];
    uint32_t count;
} list_element;

static list_element load_list_element(const double *registers, bool is_point) {
    list_element element = {{tn_handle_to_id(registers[0])}, is_point ? TN_WORDS_IN_POINT : 1};
    if (is_point) {
        memcpy(element.words, registers, sizeof element.words);
    }
    return element;
}

// Lists are immutable, so this creates a longer copy. Appending `none` is a no-op.
static tn_fault add_element(const tn_call *call, bool is_point) {
    tn_value_heap *value_heap = &call->runner->value_heap;
    list_element element = load_list_element(call->registers + 1, is_point);
    double old = call->registers[0];
    uint32_t count = tn_value_heap_get_list(value_heap, old).count;
    void *words;
    if (!is_point && element.words[0] == TENON_NONE) {
        return TN_NO_FAULT;
    }
    tn_charge_steps(call, count / TN_WORDS_IN_POINT);
    TN_TRY_STATUS(
        tn_value_heap_add(value_heap, (size_t)count + element.count, &words, call->registers));
    if (count > 0) {
        memcpy(words, tn_value_heap_get_list(value_heap, old).data, count * sizeof(uint32_t));
    }
    memcpy((uint32_t *)words + count, element.words, element.count * sizeof(uint32_t));
    return TN_NO_FAULT;
}

static bool has_element(const tn_call *call, bool is_point) {
    list_element element = load_list_element(call->registers, is_point);
    tn_list list =
        tn_value_heap_get_list(&call->runner->value_heap, call->registers[is_point ? 3 : 1]);
    tn_charge_steps(call, list.count / TN_WORDS_IN_POINT);
    for (uint32_t offset = 0; offset + element.count <= list.count; offset += element.count) {
        if (memcmp(list.data + offset, element.words, element.count * sizeof(uint32_t)) == 0) {
            return true;
        }
    }
    return false;
}

static tn_fault cast_ray(const tn_call *call, tn_world_adapter *adapter) {
    double *registers = call->registers;
    tn_contact contact = tn_query_ray(adapter, tn_vec3_load(registers), tn_vec3_load(registers + 3),
                                      tn_handle_to_id(registers[6]));
    registers[TN_HIT_HIT] = contact.hit;
    tn_store_vec_registers(contact.point, registers + TN_HIT_POINT);
    tn_store_vec_registers(contact.normal, registers + TN_HIT_NORMAL);
    registers[TN_HIT_DISTANCE] = tn_normalize_number(contact.distance);
    registers[TN_HIT_BODY] = tn_id_to_handle(contact.body);
    return tn_convert_to_fault(tn_value_heap_add_text(&call->runner->value_heap, contact.surface,
                                                      registers + TN_HIT_SURFACE));
}

static tn_view load_view_registers(const double *registers) {
    return (tn_view){tn_vec3_load(registers), tn_vec3_load(registers + 3), registers[6],
                     registers[7]};
}

static tn_fault report_range_fault(const tn_call *call, const char *subject) {
    call->runner->fault_subject = subject;
    return TN_FAULT_RANGE;
}

static tn_fault cast_cone_rays(const tn_call *call, tn_world_adapter *adapter) {
    double *registers = call->registers;
    tn_view view = load_view_registers(registers);
    if (registers[8] < 2 || registers[8] > (double)TN_MAX_CONE_RAYS) {
        return report_range_fault(call, "a cone's number of rays, which goes from 2 to 1024,");
    }
    uint32_t count = (uint32_t)registers[8] + 1;
    void *points;
    TN_TRY_STATUS(tn_value_heap_add(&call->runner->value_heap, (size_t)count * TN_WORDS_IN_POINT,
                                    &points, registers));
    tn_cast_cone(adapter, &view, tn_vec3_load(registers + 9), points, count);
    return TN_NO_FAULT;
}

// If `dt` is 0, as in some first ticks, the path has only its start point.
static tn_fault predict_path(const tn_call *call, tn_world_adapter *adapter) {
    double *registers = call->registers;
    double dt = call->runner->machine.dt;
    tn_projectile projectile = tn_load_projectile(call, tn_vec3_load(registers), registers + 3);
    double steps =
        dt > 0 ? tn_round(tn_min(TN_MAX_PATH_POINTS - 1, registers[8] / dt), 1, TN_ROUND_UP) : 0;
    if (registers[8] < 0) {
        return report_range_fault(call, "a path's number of seconds, which can't be negative,");
    }
    uint32_t capacity = (uint32_t)steps + 1;
    tn_value_heap *value_heap = &call->runner->value_heap;
    void *points;
    TN_TRY_STATUS(
        tn_value_heap_add(value_heap, (size_t)capacity * TN_WORDS_IN_POINT, &points, registers));
    uint32_t count = tn_predict_path(adapter, projectile, dt, points, capacity);
    tn_value_heap_shrink(value_heap, count * TN_WORDS_IN_POINT);
    tn_charge_steps(call, capacity);
    return TN_NO_FAULT;
}

// Repeats the query with a larger capacity if the result does not fit.
static tn_fault find_within(const tn_call *call, tn_world_adapter *adapter) {
    tn_value_heap *value_heap = &call->runner->value_heap;
    double *registers = call->registers;
    tn_vec3 center = tn_vec3_load(registers);
    for (uint32_t capacity = INITIAL_BODY_CAPACITY;;) {
        void *bodies;
        TN_TRY_STATUS(tn_value_heap_add(value_heap, capacity, &bodies, registers));
        uint32_t count =
            tn_query_within(adapter, center, registers[3],
                            tn_value_heap_get_text(value_heap, registers[4]), bodies, capacity);
        tn_value_heap_shrink(value_heap, count <= capacity ? count : 0);
        if (count <= capacity) {
            return TN_NO_FAULT;
        }
        capacity = count;
    }
}

// Pushing `none` is a no-op.
static tn_fault push_body(const tn_call *call) {
    tenon_runner *runner = call->runner;
    const double *registers = call->registers;
    if (tn_handle_to_id(registers[0]) == TENON_NONE) {
        return TN_NO_FAULT;
    }
    tn_charge_steps(call, TN_STEPS_FOR_CALL);
    TN_TRY_FAULT(tn_acquire_command_budget(runner, call->effect, 3));
    tn_add_command(runner, TENON_COMMAND_FORCE, tn_get_caller(call));
    tn_add_command_argument(runner, (tn_datum){"body", {TENON_BODY, 0}, {registers[0]}});
    tn_add_command_argument(runner, tn_make_vec_datum("force", tn_vec3_load(registers + 1)));
    if (call->opcode == TN_DO_PUSH_AT) {
        tn_add_command_argument(runner, tn_make_vec_datum("point", tn_vec3_load(registers + 4)));
    }
    return TN_NO_FAULT;
}

static tn_fault read_body(const tn_call *call, tn_world_adapter *adapter) {
    double *registers = call->registers;
    uint32_t id = tn_handle_to_id(registers[0]);
    tn_body body;
    bool exists = id != TENON_NONE && tn_query_body(adapter, id, &body);
    if (call->opcode == TN_DO_IS_GONE) {
        registers[0] = !exists;
    } else if (!exists) {
        return TN_FAULT_NO_BODY;
    } else if (call->opcode == TN_DO_BODY_NAME) {
        return tn_convert_to_fault(
            tn_value_heap_add_text(&call->runner->value_heap, body.name, registers));
    } else {
        tn_store_vec_registers(call->k == TN_POSITION ? body.position : body.forward, registers);
    }
    return TN_NO_FAULT;
}

static tn_fault find_closest(const tn_call *call, tn_world_adapter *adapter) {
    uint32_t id = tn_handle_to_id(call->registers[0]);
    tn_vec3 closest;
    if (id == TENON_NONE ||
        !tn_query_closest(adapter, id, tn_vec3_load(call->registers + 1), &closest)) {
        return TN_FAULT_NO_BODY;
    }
    tn_store_vec_registers(closest, call->registers);
    return TN_NO_FAULT;
}

// Queries that can't fault: `none` has no tags and is never visible.
static double evaluate_world_query(const tn_call *call, tn_world_adapter *adapter) {
    const tn_value_heap *value_heap = &call->runner->value_heap;
    const double *registers = call->registers;
    switch (call->opcode) {
    case TN_DO_VIEW_ANGLE:
        return tn_normalize_number(tn_compute_view_angle(
            tn_vec3_load(registers), tn_vec3_load(registers + 3), tn_vec3_load(registers + 6)));
    case TN_DO_NEAREST:
        return tn_id_to_handle(tn_query_nearest(adapter, tn_vec3_load(registers),
                                                tn_value_heap_get_text(value_heap, registers[3])));
    case TN_DO_HAS_POINT:
    case TN_DO_HAS_BODY: return has_element(call, call->opcode == TN_DO_HAS_POINT);
    case TN_DO_SEES: {
        tn_view view = load_view_registers(registers);
        return tn_handle_to_id(registers[8]) != TENON_NONE &&
               tn_is_body_visible(adapter, &view, tn_handle_to_id(registers[8]));
    }
    default:
        return tn_handle_to_id(registers[1]) != TENON_NONE &&
               tn_query_tag(adapter, tn_handle_to_id(registers[1]),
                            tn_value_heap_get_text(value_heap, registers[0]));
    }
}

static tn_fault dispatch_world_call(const tn_call *call, tn_world_adapter *adapter) {
    switch (call->opcode) {
    case TN_DO_COUNT_POINTS:
    case TN_DO_COUNT_BODIES:
    case TN_DO_POINT_AT:
    case TN_DO_BODY_AT: return read_list(call);
    case TN_DO_ADD_POINT:
    case TN_DO_ADD_BODY: return add_element(call, call->opcode == TN_DO_ADD_POINT);
    case TN_DO_RAY: return cast_ray(call, adapter);
    case TN_DO_CONE: return cast_cone_rays(call, adapter);
    case TN_DO_THROW_PATH: return predict_path(call, adapter);
    case TN_DO_WITHIN: return find_within(call, adapter);
    case TN_DO_CLOSEST: return find_closest(call, adapter);
    case TN_DO_PUSH:
    case TN_DO_PUSH_AT: return push_body(call);
    case TN_DO_IS_GONE:
    case TN_DO_BODY_MOTION:
    case TN_DO_BODY_NAME: return read_body(call, adapter);
    default: call->registers[0] = evaluate_world_query(call, adapter); return TN_NO_FAULT;
    }
}

tn_fault tn_call_world(const tn_call *call) {
    tn_world_adapter adapter = tn_make_world_adapter(&call->runner->world);
    tn_fault fault = dispatch_world_call(call, &adapter);
    tn_charge_steps(call, adapter.call_count * TN_STEPS_FOR_CALL);
    return fault;
}
