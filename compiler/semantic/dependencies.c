// The dependency graph between stats: cycle detection, and the dependents of each formula.
#include "model.h"

#include "compiler/base/hash_index.h"

enum {
    MAX_CYCLES_REPORTED = 20,
    MAX_EDGES_SHOWN = 24
};

static void add_dependency(tn_model *model, tn_dependency dependency) {
    uint32_t pair[] = {dependency.reader, dependency.read};
    tn_probe probe = {.hash = tn_hash_keyed_word((uint64_t)pair[0] << 32 | pair[1])};
    for (uint32_t id;
         (id = tn_find_next_in_index(&model->dependency_index, &probe)) != TENON_NONE;) {
        if (model->dependencies.data[id].reader == pair[0] &&
            model->dependencies.data[id].read == pair[1]) {
            return;
        }
    }
    tn_add_to_index(model->arena, &model->dependency_index, probe.hash, model->dependencies.count);
    TN_PUSH(model->arena, model->dependencies, dependency);
}

void tn_record_dependencies(tn_model *model, uint32_t stat, uint32_t program, bool is_upward,
                            tn_location location) {
    for (uint32_t i = 0; program != TENON_NONE && i < model->db.programs.data[program].count; i++) {
        tn_instruction read = model->db.code.data[model->db.programs.data[program].first + i];
        bool reads_subtree = read.opcode == TN_DO_READ_OWN || read.opcode == TN_DO_READ_TOTAL;
        bool is_acyclic =
            read.opcode == TN_DO_READ_OTHER || (is_upward && reads_subtree && read.k == stat);
        if (tn_get_operand_kind(read.opcode) == TN_K_STAT && !is_acyclic) {
            add_dependency(model, (tn_dependency){stat, read.k, location});
        }
    }
}

// ---- Cycle detection ----

// An iterative depth-first search, because a path can be as long as the stat count.
typedef struct cycle_search {
    tn_model *model;
    uint32_t *next_of_stat; // by stat: the next edge to follow, or TENON_NONE
    uint32_t *next_of_dependency;
    uint32_t *depths; // by stat: 0 if unvisited, 1 + its index in `path`, or TENON_NONE if done
    tn_ids path;      // edge indexes
    uint32_t reported_count;
} cycle_search;

static void report_cycle(cycle_search *search, uint32_t from) {
    const tn_model *model = search->model;
    const tn_named *names = model->scope.stats->list.data;
    TN_ASSERT(from < search->path.count);
    uint32_t length = search->path.count - from;
    uint32_t shown = length < MAX_EDGES_SHOWN ? length : MAX_EDGES_SHOWN;
    const tn_dependency *first = &model->dependencies.data[search->path.data[from]];
    const char *chain = "";
    for (uint32_t i = 0; i < shown; i++) {
        chain = tn_arena_format(
            model->arena, "%s%s -> ", chain,
            names[model->dependencies.data[search->path.data[from + i]].reader].name);
    }
    tn_error(model->scope.log, first->location, "dependency cycle between stats: %s%s%s%s", chain,
             shown < length ? "... -> " : "", names[first->reader].name,
             length == 1 ? "; to build on its own value, use 'percent', 'multiply' or 'inherited'"
                         : "");
    for (uint32_t i = 1; i < shown; i++) {
        const tn_dependency *edge = &model->dependencies.data[search->path.data[from + i]];
        tn_note(model->scope.log, edge->location, "'%s' reads '%s' here", names[edge->reader].name,
                names[edge->read].name);
    }
    search->reported_count++;
}

static void search_from_stat(cycle_search *search, uint32_t stat) {
    const tn_dependency *dependencies = search->model->dependencies.data;
    search->depths[stat] = 1;
    for (;;) {
        uint32_t next = search->next_of_stat[stat];
        if (next == TENON_NONE) {
            search->depths[stat] = TENON_NONE;
            if (search->path.count == 0) {
                return;
            }
            stat = dependencies[search->path.data[--search->path.count]].reader;
            continue;
        }
        uint32_t read = dependencies[next].read;
        search->next_of_stat[stat] = search->next_of_dependency[next];
        TN_PUSH(search->model->arena, search->path, next);
        if (search->depths[read] == 0) {
            search->depths[read] = search->path.count + 1;
            stat = read;
            continue;
        }
        if (search->depths[read] != TENON_NONE && search->reported_count < MAX_CYCLES_REPORTED) {
            report_cycle(search, search->depths[read] - 1);
        }
        search->path.count--;
    }
}

static void find_cycles(tn_model *model) {
    uint32_t stats = model->db.stats.count;
    cycle_search search = {.model = model,
                           .next_of_stat = TN_NEW(model->arena, uint32_t, stats),
                           .next_of_dependency =
                               TN_NEW(model->arena, uint32_t, model->dependencies.count),
                           .depths = TN_NEW(model->arena, uint32_t, stats)};
    memset(search.next_of_stat, 0xFF, stats * sizeof(uint32_t));
    for (uint32_t i = model->dependencies.count; i-- > 0;) {
        uint32_t *first = &search.next_of_stat[model->dependencies.data[i].reader];
        search.next_of_dependency[i] = *first;
        *first = i;
    }
    for (uint32_t stat = 0; stat < stats; stat++) {
        if (search.depths[stat] == 0) {
            search_from_stat(&search, stat);
        }
    }
}

// ---- Formula dependents ----

// Appends `stat` to the `dependents` of each stat that its formula reads from the same part.
// Returns true if the formula also aggregates over other parts, or reads no stat of its own part.
static bool list_as_dependent(tn_model *model, uint32_t stat, tn_ids *dependents) {
    const tn_program *formula = &model->db.programs.data[model->db.stats.data[stat].formula];
    bool reads_own = false;
    bool reads_aggregate = false;
    for (uint32_t i = 0; i < formula->count; i++) {
        tn_instruction read = model->db.code.data[formula->first + i];
        if (read.opcode == TN_DO_READ_OWN || read.opcode == TN_DO_READ_TOTAL) {
            TN_PUSH(model->arena, dependents[read.k], stat);
        }
        reads_own |= read.opcode == TN_DO_READ_OWN;
        reads_aggregate |= read.opcode == TN_DO_READ_TOTAL || read.opcode == TN_DO_READ_COUNT;
    }
    return reads_aggregate || !reads_own;
}

void tn_check_dependencies(tn_model *model) {
    find_cycles(model);
    tn_builder *db = &model->db;
    tn_ids *dependents = TN_NEW(model->arena, tn_ids, db->stats.count);
    tn_ids outward = {};
    for (uint32_t stat = 0; stat < db->stats.count; stat++) {
        if (db->stats.data[stat].formula != TENON_NONE &&
            list_as_dependent(model, stat, dependents)) {
            TN_PUSH(model->arena, outward, stat);
        }
    }
    for (uint32_t stat = 0; stat < db->stats.count; stat++) {
        db->stat_traits.data[stat].dependents =
            tn_add_set(db, TN_LIST_OF_STATS, dependents[stat].data, dependents[stat].count);
    }
    db->globals.data->nonlocal_formulas =
        tn_add_list(db, TN_LIST_OF_STATS, outward.data, outward.count);
}
