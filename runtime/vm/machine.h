// The bytecode interpreter. The compiler also folds constants with it, so compile-time and run-time
// results are identical.
#ifndef TN_VM_MACHINE_H
#define TN_VM_MACHINE_H

#include "../database/heap.h"

typedef struct tn_machine {
    tn_heap heap;            // for the sets that it creates; also holds the database
    const double *variables; // for READ_VARIABLE
    // Handles the other READ instructions for `part`. It may reenter the machine.
    double (*read)(struct tn_machine *machine, uint32_t part, tn_instruction instruction);
    bool out_of_memory; // once set, results are meaningless

    // Each instruction costs at least one step, also in nested runs. Only TN_DO_LOOP checks it.
    int64_t remaining_steps;
    // For scripts: the values of the effect that is running, and the clock.
    double *values;
    double time;
    double dt;
} tn_machine;

// Calls tn_heap_combine, and sets `out_of_memory` on failure.
double tn_machine_combine_sets(tn_machine *machine, tn_set_op op, double left, double right);

// Runs `code` from `start` up to an instruction that the caller must handle, such as RETURN, and
// returns that instruction's index.
uint32_t tn_execute_code(tn_machine *machine, const tn_instruction *code, uint32_t part,
                         uint32_t start, double *registers);

// As tn_execute_code, on the database's expression code.
static inline uint32_t tn_execute_expression(tn_machine *machine, uint32_t part, uint32_t start,
                                             double *registers) {
    return tn_execute_code(machine, machine->heap.db->code.data, part, start, registers);
}

static inline double tn_execute_program(tn_machine *machine, uint32_t part,
                                        const tn_program *program, double *registers) {
    uint32_t last = tn_execute_expression(machine, part, program->first, registers);
    return registers[machine->heap.db->code.data[last].a];
}

#endif
