#include "machine.h"

// An instruction that scans a text or a set costs one extra step per this many elements.
enum {
    BYTES_PER_STEP = 64,
    MEMBERS_PER_STEP = 8
};

// `result`, unless either operand has no value. Operands are never infinite.
static double propagate_no_value(double left, double right, double result) {
    return isunordered(left, right) ? TN_NO_VALUE : result;
}

static double interpolate_curve(const tenon_db *db, tn_list points, double x) {
    const double *values = db->values.data;
    if (isnan(x) || points.count < 2) {
        return TN_NO_VALUE;
    }
    uint32_t passed = 0; // the number of points at or below x
    for (uint32_t end = points.count / 2; passed < end;) {
        uint32_t middle = passed + (end - passed) / 2;
        if (values[points.data[2 * middle]] <= x) {
            passed = middle + 1;
        } else {
            end = middle;
        }
    }
    uint32_t next = 2 * passed;
    if (next == 0 || next + 1 >= points.count) {
        return values[points.data[next == 0 ? 1 : next - 1]];
    }
    double x0 = values[points.data[next - 2]];
    double y0 = values[points.data[next - 1]];
    double x1 = values[points.data[next]];
    double y1 = values[points.data[next + 1]];
    return tn_normalize_number(y0 + (y1 - y0) * ((x - x0) / (x1 - x0)));
}

// `index` must be an integer within the tolerance of tn_round; otherwise there is no value.
static double get_list_element(const tenon_db *db, tn_list elements, double index) {
    double whole = tn_round(index, 1, TN_ROUND_DOWN);
    bool is_valid =
        whole >= 0 && whole < elements.count && whole == tn_round(index, 1, TN_ROUND_UP);
    return is_valid ? db->values.data[elements.data[(uint32_t)whole]] : TN_NO_VALUE;
}

static double compare_heap_texts(tn_machine *machine, double left, double right) {
    const char *a = tn_heap_get_text(&machine->heap, left);
    const char *b = tn_heap_get_text(&machine->heap, right);
    machine->remaining_steps -= (int64_t)(strlen(a) / BYTES_PER_STEP);
    return propagate_no_value(left, right, strcmp(a, b) == 0);
}

static double compare_heap_sets(tn_machine *machine, double left, double right) {
    tn_list a = tn_heap_get_set(&machine->heap, left);
    tn_list b = tn_heap_get_set(&machine->heap, right);
    machine->remaining_steps -= a.count / MEMBERS_PER_STEP;
    return propagate_no_value(
        left, right,
        a.count == b.count &&
            (a.count == 0 || memcmp(a.data, b.data, a.count * sizeof *a.data) == 0));
}

static double test_set_member(const tn_heap *heap, double member, double handle) {
    tn_list set = tn_heap_get_set(heap, handle);
    return propagate_no_value(member, handle,
                              member >= 0 && member <= TN_MAX_LIST &&
                                  tn_contains_id(set.data, set.count, (uint32_t)member));
}

double tn_machine_combine_sets(tn_machine *machine, tn_set_op op, double left, double right) {
    double result = TN_NO_VALUE;
    uint32_t members =
        tn_heap_get_set(&machine->heap, left).count + tn_heap_get_set(&machine->heap, right).count;
    machine->remaining_steps -= members / MEMBERS_PER_STEP;
    if (!tn_heap_combine(&machine->heap, op, left, right, &result)) {
        machine->out_of_memory = true;
    }
    return result;
}

// Steps are charged at the end of each straight-line run of instructions.
typedef struct code_cursor {
    int64_t next;
    int64_t run_start;
} code_cursor;

static inline void jump_if(tn_machine *machine, code_cursor *cursor, bool condition,
                           uint32_t target) {
    if (condition) {
        machine->remaining_steps -= cursor->next - cursor->run_start;
        *cursor = (code_cursor){target, target};
    }
}

static inline uint32_t exit_to_caller(tn_machine *machine, code_cursor cursor) {
    machine->remaining_steps -= cursor.next - cursor.run_start;
    return (uint32_t)(cursor.next - 1);
}

// Macros, because with variables the compiler would load all three for every instruction.
#define REG_A registers[now->a]
#define REG_B registers[now->b]
#define REG_C registers[now->c]

uint32_t tn_execute_code(tn_machine *machine, const tn_instruction *code, uint32_t part,
                         uint32_t start, double *registers) {
    const tn_heap *heap = &machine->heap;
    for (code_cursor cursor = {start, start};;) {
        const tn_instruction *now = &code[cursor.next++];
        switch (now->opcode) {
        case TN_DO_CONSTANT: REG_A = heap->db->values.data[now->k]; break;
        case TN_DO_MOVE: REG_A = REG_B; break;
        case TN_DO_ADD: REG_A = tn_normalize_number(REG_B + REG_C); break;
        case TN_DO_SUBTRACT: REG_A = tn_normalize_number(REG_B - REG_C); break;
        case TN_DO_MULTIPLY: REG_A = tn_normalize_number(REG_B * REG_C); break;
        case TN_DO_DIVIDE: REG_A = tn_normalize_number(REG_B / REG_C); break;
        case TN_DO_MODULO: REG_A = tn_normalize_number(tn_modulo(REG_B, REG_C)); break;
        case TN_DO_POWER: REG_A = tn_normalize_number(tn_pow(REG_B, REG_C)); break;
        case TN_DO_MIN:
            REG_A = propagate_no_value(REG_B, REG_C, REG_B < REG_C ? REG_B : REG_C);
            break;
        case TN_DO_MAX:
            REG_A = propagate_no_value(REG_B, REG_C, REG_B > REG_C ? REG_B : REG_C);
            break;
        case TN_DO_ATAN2: REG_A = tn_normalize_number(tn_atan2(REG_B, REG_C)); break;
        case TN_DO_NEGATE: REG_A = 0 - REG_B; break;
        case TN_DO_ABS: REG_A = fabs(REG_B); break;
        case TN_DO_FLOOR: REG_A = tn_normalize_number(tn_round(REG_B, 1, TN_ROUND_DOWN)); break;
        case TN_DO_CEIL: REG_A = tn_normalize_number(tn_round(REG_B, 1, TN_ROUND_UP)); break;
        case TN_DO_ROUND: REG_A = tn_normalize_number(tn_round(REG_B, 1, TN_ROUND_NEAREST)); break;
        case TN_DO_SQRT: REG_A = REG_B >= 0 ? sqrt(REG_B) : TN_NO_VALUE; break;
        case TN_DO_SIN: REG_A = tn_normalize_number(tn_sin(REG_B)); break;
        case TN_DO_COS: REG_A = tn_normalize_number(tn_cos(REG_B)); break;
        case TN_DO_TAN: REG_A = tn_normalize_number(tn_tan(REG_B)); break;
        case TN_DO_CURVE:
            REG_A = interpolate_curve(heap->db, tn_get_list(heap->db, now->k), REG_B);
            break;
        case TN_DO_INDEX:
            REG_A = get_list_element(heap->db, tn_get_list(heap->db, now->k), REG_B);
            break;
        case TN_DO_NOT: REG_A = 1 - REG_B; break;
        case TN_DO_LESS: REG_A = propagate_no_value(REG_B, REG_C, REG_B < REG_C); break;
        case TN_DO_LESS_EQUAL: REG_A = propagate_no_value(REG_B, REG_C, REG_B <= REG_C); break;
        case TN_DO_EQUAL: REG_A = propagate_no_value(REG_B, REG_C, REG_B == REG_C); break;
        case TN_DO_TEXT_EQUAL: REG_A = compare_heap_texts(machine, REG_B, REG_C); break;
        case TN_DO_SET_EQUAL: REG_A = compare_heap_sets(machine, REG_B, REG_C); break;
        case TN_DO_SET_HAS: REG_A = test_set_member(heap, REG_B, REG_C); break;
        case TN_DO_SET_SIZE:
            REG_A = propagate_no_value(REG_B, REG_B, tn_heap_get_set(heap, REG_B).count);
            break;
        case TN_DO_SET_UNION:
            REG_A = tn_machine_combine_sets(machine, TN_SET_UNION, REG_B, REG_C);
            break;
        case TN_DO_SET_DIFFERENCE:
            REG_A = tn_machine_combine_sets(machine, TN_SET_DIFFERENCE, REG_B, REG_C);
            break;
        case TN_DO_SET_INTERSECTION:
            REG_A = tn_machine_combine_sets(machine, TN_SET_INTERSECTION, REG_B, REG_C);
            break;
        case TN_DO_JUMP: jump_if(machine, &cursor, true, now->k); break;
        case TN_DO_JUMP_UNLESS_TRUE: jump_if(machine, &cursor, REG_A != 1, now->k); break;
        case TN_DO_JUMP_UNLESS_FALSE: jump_if(machine, &cursor, REG_A != 0, now->k); break;
        case TN_DO_JUMP_IF_NO_VALUE: jump_if(machine, &cursor, isnan(REG_A), now->k); break;
        case TN_DO_READ_VARIABLE: REG_A = machine->variables[now->k]; break;
        case TN_DO_READ_OWN:
        case TN_DO_READ_PARENT:
        case TN_DO_READ_HOST:
        case TN_DO_READ_WEARER:
        case TN_DO_READ_OTHER:
        case TN_DO_READ_TOTAL:
        case TN_DO_READ_COUNT:
        case TN_DO_READ_HAS:
        case TN_DO_READ_ATTACHED:
        case TN_DO_READ_WORN: REG_A = machine->read(machine, part, *now); break;
        case TN_DO_GET_VALUE: REG_A = machine->values[now->k]; break;
        case TN_DO_SET_VALUE: machine->values[now->k] = REG_A; break;
        case TN_DO_TIME: REG_A = machine->time; break;
        case TN_DO_DT: REG_A = machine->dt; break;
        case TN_DO_IS_NONE: REG_A = isnan(REG_B) != 0; break;
        case TN_DO_BRANCH:
            if (isnan(REG_A)) {
                return exit_to_caller(machine, cursor);
            }
            jump_if(machine, &cursor, REG_A != 1, now->k);
            break;
        case TN_DO_LOOP:
            if (cursor.next - cursor.run_start > machine->remaining_steps) {
                return exit_to_caller(machine, cursor);
            }
            jump_if(machine, &cursor, true, now->k);
            break;
        default: return exit_to_caller(machine, cursor);
        }
    }
}
