// A game that reloads a rebuilt database while it runs, and keeps the player's items.
// Usage: reload DATABASE FRAMES STAT ASSEMBLY...
//
//     tenon build data -o items.tenon --watch &
//     reload items.tenon 6000 damage rifle+coil_barrel sword
//
// Ids are valid for one database only, so each assembly is transferred as text, and the running
// effects as a snapshot.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include <tenon/tenon.h>

enum {
    MAX_SLOTS = 8,
    MAX_DROPPED = 64,
    TEXT_SIZE = 4096,
    FRAME_NANOSECONDS = 20 * 1000 * 1000
};

typedef struct slot {
    tenon_assembly *assembly;
    // Terms that the current database rejects, such as "+rail1:scope". They are retried at each
    // reload, so an error in the data costs the player nothing.
    char deferred_terms[TEXT_SIZE];
} slot;

// A database, and the objects that were created from it.
typedef struct game {
    tenon_db *db;
    tenon_outcome *outcome;
    tenon_runner *runner; // each slot is the actor whose id is its index
    slot slots[MAX_SLOTS];
    int slot_count;
} game;

static void close_game(game *state) {
    for (int i = 0; i < state->slot_count; i++) {
        tenon_assembly_destroy(state->slots[i].assembly);
    }
    tenon_runner_destroy(state->runner);
    tenon_outcome_destroy(state->outcome);
    tenon_db_close(state->db);
}

static tenon_status open_game(game *state, const char *path, tenon_error *error) {
    tenon_status status = tenon_db_load(path, NULL, &state->db, error);
    status = status ? status : tenon_runner_create(state->db, NULL, NULL, &state->runner);
    return status ? status : tenon_outcome_create(state->db, NULL, &state->outcome);
}

// One member of a flags value can be retried only within its whole term.
static void defer_term(slot *target, const char *text, const tenon_dropped_term *dropped) {
    const char *term = text + dropped->offset;
    size_t length = dropped->length;
    if (dropped->reason.status == TENON_UNKNOWN_MEMBER) {
        while (term[-1] != '+') {
            term--;
        }
        length = strcspn(term, "+");
    }
    char added[TEXT_SIZE];
    snprintf(added, sizeof added, "+%.*s", (int)length, term);
    size_t used = strlen(target->deferred_terms);
    size_t size = strlen(added);
    if (used < size || strcmp(target->deferred_terms + used - size, added) != 0) {
        snprintf(target->deferred_terms + used, TEXT_SIZE - used, "%s", added);
    }
    printf("set aside %s: %s\n", added + 1, dropped->reason.message);
}

// The load is lenient: it keeps every part that still exists and fits.
static tenon_status add_slot(game *state, const char *text, tenon_error *error) {
    slot *added = &state->slots[state->slot_count++];
    tenon_dropped_term dropped[MAX_DROPPED];
    uint32_t count = 0;
    tenon_status status = tenon_assembly_create(state->db, NULL, &added->assembly);
    if (status == TENON_OK) {
        status = tenon_assembly_load(added->assembly, text, dropped, MAX_DROPPED, &count, error);
    }
    if (status == TENON_OK && (count > MAX_DROPPED || strlen(text) >= TEXT_SIZE)) {
        status = TENON_BUFFER_TOO_SMALL;
    }
    for (uint32_t i = 0; status == TENON_OK && i < count; i++) {
        if (dropped[i].length > 0) {
            defer_term(added, text, &dropped[i]);
        } else {
            printf("%s\n", dropped[i].reason.message);
        }
    }
    return status;
}

static tenon_status transfer_slot(game *next, const game *state, int index, tenon_error *error) {
    const slot *source = &state->slots[index];
    const tenon_assembly *current = tenon_actor_assembly(state->runner, (uint32_t)index);
    char text[2 * TEXT_SIZE];
    size_t length = 0;
    tenon_status status = tenon_assembly_format(current, text, TEXT_SIZE, &length);
    if (status == TENON_OK) {
        memcpy(text + length, source->deferred_terms, TEXT_SIZE);
        status = add_slot(next, text, error);
    }
    return status;
}

// Effects whose scripts are unchanged resume where they were.
static tenon_status transfer_effects(game *next, const game *state, tenon_error *error) {
    size_t size = 0;
    tenon_runner_save(state->runner, NULL, 0, &size);
    void *snapshot = malloc(size);
    tenon_status status =
        snapshot ? tenon_runner_save(state->runner, snapshot, size, &size) : TENON_OUT_OF_MEMORY;
    status = status ? status : tenon_runner_restore(next->runner, snapshot, size, error);
    free(snapshot);
    tenon_restore_change change = {.size = sizeof change};
    for (uint32_t i = 0; tenon_restore_change_get(next->runner, i, &change) == TENON_OK; i++) {
        puts(change.message);
    }
    // The slots also have the terms that were deferred and now load again.
    for (int i = 0; status == TENON_OK && i < next->slot_count; i++) {
        status = tenon_actor_set_assembly(next->runner, (uint32_t)i, next->slots[i].assembly);
    }
    return status;
}

static void tick_effects(game *state) {
    tenon_command command = {.size = sizeof command};
    tenon_tick(state->runner, (double)FRAME_NANOSECONDS / 1e9);
    for (uint32_t i = 0; tenon_command_get(state->runner, i, &command) == TENON_OK; i++) {
        if (command.kind == TENON_COMMAND_EMIT) {
            printf("%s emits %s\n", command.effect_name, command.name);
        }
    }
}

static void print_stat(game *state, const char *stat_name) {
    uint32_t stat = tenon_find_stat(state->db, stat_name);
    for (int i = 0; i < state->slot_count; i++) {
        const tenon_assembly *assembly = state->slots[i].assembly;
        char text[TEXT_SIZE];
        double number = 0;
        tenon_assembly_format(assembly, text, sizeof text, NULL);
        if (tenon_resolve(state->outcome, assembly, NULL, NULL) == TENON_OK &&
            tenon_read_number(state->outcome, TENON_ROOT, stat, &number) == TENON_OK) {
            printf("%s: %s %g\n", text, stat_name, number);
        } else {
            printf("%s: no %s\n", text, stat_name);
        }
    }
}

// The new state is built separately, so the old one is kept if anything fails.
static void reload_database(game *state, const char *path, const char *stat_name) {
    game next = {0};
    tenon_error error = {TENON_OK, ""};
    tenon_status status = open_game(&next, path, &error);
    if (status == TENON_OK && tenon_db_checksum(next.db) == tenon_db_checksum(state->db)) {
        close_game(&next);
        return;
    }
    for (int i = 0; status == TENON_OK && i < state->slot_count; i++) {
        status = transfer_slot(&next, state, i, &error);
    }
    status = status ? status : transfer_effects(&next, state, &error);
    if (status != TENON_OK) {
        printf("kept the old database: %s %s\n", tenon_status_name(status), error.message);
        close_game(&next);
        return;
    }
    close_game(state);
    *state = next;
    puts("reloaded");
    print_stat(state, stat_name);
}

static bool has_changed(const char *path, struct stat *previous) {
    struct stat current;
    if (stat(path, &current) != 0) {
        return false;
    }
    bool differs = current.st_ino != previous->st_ino || current.st_size != previous->st_size ||
                   current.st_mtim.tv_sec != previous->st_mtim.tv_sec ||
                   current.st_mtim.tv_nsec != previous->st_mtim.tv_nsec;
    *previous = current;
    return differs;
}

static void run_frames(game *state, const char *path, long frames, const char *stat_name) {
    struct stat previous = {0};
    print_stat(state, stat_name);
    for (long frame = 0; frame < frames; frame++) {
        if (has_changed(path, &previous)) {
            reload_database(state, path, stat_name);
        }
        tick_effects(state);
        fflush(stdout);
        nanosleep(&(struct timespec){.tv_nsec = FRAME_NANOSECONDS}, NULL);
    }
}

int main(int argc, char **argv) {
    if (argc < 5 || argc > 4 + MAX_SLOTS) {
        fputs("usage: reload DATABASE FRAMES STAT ASSEMBLY...\n", stderr);
        return 2;
    }
    game state = {0};
    tenon_error error = {TENON_OK, ""};
    tenon_status status = open_game(&state, argv[1], &error);
    for (int i = 4; status == TENON_OK && i < argc; i++) {
        uint32_t actor;
        status = add_slot(&state, argv[i], &error);
        status = status ? status
                        : tenon_actor_add(state.runner, state.slots[i - 4].assembly, NULL, &actor);
    }
    if (status == TENON_OK) {
        run_frames(&state, argv[1], strtol(argv[2], NULL, 10), argv[3]);
    } else {
        fprintf(stderr, "%s %s\n", tenon_status_name(status), error.message);
    }
    close_game(&state);
    return status != TENON_OK;
}
