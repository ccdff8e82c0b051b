// Effects: resuming coroutines compared with two Luas, their memory, timers, spawning, live
// parameters and snapshots. Memory is the total that the runner has allocated, including unused
// capacity.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/effects.h>

#include "harness.h"

constexpr int COUNT = 10000;
constexpr int TIMER_COUNT = 100000;
constexpr int BATCH = 100;
constexpr int TICKS = 100;
constexpr int IDLE_TICKS = 100000;
constexpr int ROUNDS = 15;

static const double DT = 1.0 / 64;

// ---- Ours ----

typedef struct effects_fixture {
    tenon_runner *runner;
    tenon_context *context;
    uint32_t actor;
    double bytes;
    uint32_t effects[COUNT + 1];
    double upgrade, sum;
    void *snapshot;
    size_t snapshot_size;
} effects_fixture;

static void *count_bytes(void *context, void *memory, size_t old_size, size_t new_size) {
    *(double *)context += (double)new_size - (double)old_size;
    if (new_size == 0) {
        free(memory);
        return nullptr;
    }
    return realloc(memory, new_size);
}

static effects_fixture *create_fixture(const tenon_db *db) {
    effects_fixture *made = calloc(1, sizeof *made);
    BENCH_REQUIRE(made);
    tenon_allocator allocator = {sizeof allocator, count_bytes, &made->bytes};
    tenon_runner_options options = {
        .size = sizeof options, .max_effects = 2 * TIMER_COUNT, .max_coroutines = 2 * TIMER_COUNT};
    tenon_assembly *assembly;
    BENCH_OK(tenon_runner_create(db, &options, &allocator, &made->runner));
    BENCH_OK(tenon_context_create(db, nullptr, &made->context));
    BENCH_OK(tenon_assembly_create(db, nullptr, &assembly));
    BENCH_OK(tenon_assembly_parse(assembly, "stage", nullptr));
    BENCH_OK(tenon_actor_add(made->runner, assembly, nullptr, &made->actor));
    BENCH_OK(tenon_tick(made->runner, DT));
    tenon_assembly_destroy(assembly);
    return made;
}

static void destroy_fixture(effects_fixture *open) {
    tenon_runner_destroy(open->runner);
    tenon_context_destroy(open->context);
    free(open->snapshot);
    free(open);
}

// Has the director, which is effect 0, make some of a thing. Gives the bytes that each took.
static double create_runner(effects_fixture *on, const char *what, uint32_t count, uint32_t batch) {
    double before = on->bytes;
    tenon_argument argument = {"count", {.type = TENON_NUMBER, .number = batch}};
    for (uint32_t done = 0; done < count; done += batch) {
        BENCH_OK(tenon_effect_send(on->runner, 0, what, &argument, 1));
        BENCH_OK(tenon_tick(on->runner, DT));
    }
    return (on->bytes - before) / count;
}

static void run_ticks(void *data) {
    for (int i = 0; i < TICKS; i++) {
        BENCH_OK(tenon_tick(((effects_fixture *)data)->runner, DT));
    }
}

static double count_laps(effects_fixture *on) {
    double laps = 0;
    BENCH_OK(tenon_actor_send(on->runner, on->actor, "report", nullptr, 0));
    BENCH_OK(tenon_tick(on->runner, DT));
    BENCH_REQUIRE(tenon_command_count(on->runner) == COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        tenon_argument argument;
        BENCH_OK(tenon_command_argument(on->runner, i, 0, &argument));
        laps += argument.value.number;
    }
    return laps;
}

// ---- Lua ----

typedef struct lua_peer {
    void *library;
    void *state;
    double result;
} lua_peer;

static void (*find_function(const lua_peer *lua, const char *name))(void) {
    void *symbol = dlsym(lua->library, name);
    void (*function)(void);
    memcpy(&function, &symbol, sizeof function);
    return function;
}

#define LUA(lua, name, result, ...) ((result (*)(__VA_ARGS__))find_function(lua, name))

static double run_lua(const lua_peer *lua, const char *code) {
    BENCH_REQUIRE(LUA(lua, "luaL_loadstring", int, void *, const char *)(lua->state, code) == 0);
    if (find_function(lua, "lua_callk")) {
        LUA(lua, "lua_callk", void, void *, int, int, intptr_t, void *)(lua->state, 0, 1, 0,
                                                                        nullptr);
    } else {
        LUA(lua, "lua_call", void, void *, int, int)(lua->state, 0, 1);
    }
    double result = LUA(lua, "lua_tonumberx", double, void *, int, int *)(lua->state, -1, nullptr);
    LUA(lua, "lua_settop", void, void *, int)(lua->state, 0);
    return result;
}

// Its result is the bytes that each coroutine takes.
static lua_peer open_lua(const char *library) {
    lua_peer lua = {.library = dlopen(library, RTLD_NOW | RTLD_LOCAL)};
    if (!lua.library) {
        bench_fail("%s", dlerror());
    }
    lua.state = LUA(&lua, "luaL_newstate", void *, void)();
    LUA(&lua, "luaL_openlibs", void, void *)(lua.state);
    lua.result = run_lua(&lua, "bench = dofile('tests/bench/effects.lua') return bench.start()");
    return lua;
}

static void run_lua_ticks(void *data) {
    lua_peer *lua = data;
    lua->result = run_lua(lua, bench_text("return bench.run(%d)", TICKS));
}

// ---- The rows ----

static void print_bytes(const char *work, double tenon, double luajit, double limit) {
    bench_print(&(bench_row){.work = work,
                             .tenon = tenon,
                             .peer_name = luajit > 0 ? "LuaJIT" : nullptr,
                             .peer = luajit,
                             .limit = limit,
                             .unit = BENCH_BYTES});
}

static void save_snapshot(void *data) {
    effects_fixture *on = data;
    BENCH_OK(tenon_runner_save(on->runner, on->snapshot, on->snapshot_size, &on->snapshot_size));
}

static void restore_snapshot(void *data) {
    effects_fixture *on = data;
    BENCH_OK(tenon_runner_restore(on->runner, on->snapshot, on->snapshot_size, nullptr));
}

static void bench_snapshots(effects_fixture *on) {
    tenon_runner_save(on->runner, nullptr, 0, &on->snapshot_size);
    on->snapshot = malloc(on->snapshot_size);
    BENCH_REQUIRE(on->snapshot);
    bench_print_time("save 10,000 effects in mid-wait", bench_best(save_snapshot, on, ROUNDS));
    bench_print_time("restore them", bench_best(restore_snapshot, on, ROUNDS));
    print_bytes("their snapshot, for each", (double)on->snapshot_size / COUNT, 0, 0);
}

static void bench_coroutines(const tenon_db *db) {
    effects_fixture *tenon = create_fixture(db);
    // All in one tick, so that they are in step with Lua's.
    tenon_argument batch = {"count", {.type = TENON_NUMBER, .number = BATCH}};
    for (int done = 0; done < COUNT; done += BATCH) {
        BENCH_OK(tenon_effect_send(tenon->runner, 0, "counters", &batch, 1));
    }
    BENCH_OK(tenon_tick(tenon->runner, DT));
    lua_peer luajit = open_lua("libluajit-5.1.so.2");
    lua_peer lua = open_lua("liblua5.4.so.0");
    double luajit_bytes = luajit.result;
    double lua_bytes = lua.result;
    bench_side sides[] = {
        {run_ticks, tenon, 0}, {run_lua_ticks, &luajit, 0}, {run_lua_ticks, &lua, 0}};
    bench_compare(sides, 3, ROUNDS);
    BENCH_REQUIRE(lua.result > 0 && luajit.result == lua.result && count_laps(tenon) == lua.result);
    const char *work = "resume one of 10,000 coroutines";
    double resumes = TICKS * COUNT;
    bench_print_comparison(work, sides[0].seconds / resumes, "LuaJIT", sides[1].seconds / resumes,
                           2);
    bench_print_comparison(work, sides[0].seconds / resumes, "Lua 5.4", sides[2].seconds / resumes,
                           0);

    effects_fixture *shared = create_fixture(db);
    effects_fixture *apart = create_fixture(db);
    double coroutine_bytes = create_runner(shared, "loops", COUNT, BATCH);
    print_bytes("a live coroutine", coroutine_bytes, luajit_bytes, 128);
    bench_print(&(bench_row){.work = "a live coroutine",
                             .tenon = coroutine_bytes,
                             .peer_name = "Lua 5.4",
                             .peer = lua_bytes,
                             .unit = BENCH_BYTES});
    print_bytes("a running effect with its coroutine",
                create_runner(apart, "counters", COUNT, BATCH), 0, 0);
    bench_snapshots(tenon);
    destroy_fixture(apart);
    destroy_fixture(shared);
    destroy_fixture(tenon);
}

static void run_idle_ticks(void *data) {
    for (int i = 0; i < IDLE_TICKS / TICKS; i++) {
        run_ticks(data);
    }
}

static void bench_timers(const tenon_db *db) {
    effects_fixture *asleep = create_fixture(db);
    effects_fixture *empty = create_fixture(db);
    create_runner(asleep, "timers", TIMER_COUNT, BATCH);
    bench_side sides[] = {{run_idle_ticks, asleep, 0}, {run_idle_ticks, empty, 0}};
    bench_compare(sides, 2, ROUNDS);
    BENCH_REQUIRE(tenon_runner_effects(asleep->runner, nullptr, 0) == TIMER_COUNT + 1);
    bench_print_comparison("a tick with 100,000 timers", sides[0].seconds / IDLE_TICKS,
                           "an empty tick", sides[1].seconds / IDLE_TICKS, 0);
    destroy_fixture(empty);
    destroy_fixture(asleep);
}

static void spawn_sparks(void *data) {
    create_runner(data, "sparks", COUNT, 10 * BATCH);
    BENCH_REQUIRE(tenon_command_count(((effects_fixture *)data)->runner) == 2 * 10 * BATCH);
}

static void read_params(void *data) {
    effects_fixture *on = data;
    on->sum = 0;
    for (uint32_t i = 1; i <= COUNT; i++) {
        tenon_argument radius;
        BENCH_OK(tenon_effect_param(on->runner, on->effects[i], 0, &radius));
        on->sum += radius.value.number;
    }
    BENCH_REQUIRE(on->sum == COUNT * 2 * (1 + on->upgrade / 4));
}

static void read_changed_params(void *data) {
    effects_fixture *on = data;
    BENCH_OK(tenon_context_set_number(on->context, 0, ++on->upgrade));
    BENCH_OK(tenon_actor_set_context(on->runner, on->actor, on->context));
    read_params(on);
}

void bench_area(int, char **) {
    tenon_db *db = bench_compile("tests/bench/effects.yaml", "effects.tenon");
    bench_coroutines(db);
    bench_timers(db);
    effects_fixture *on = create_fixture(db);
    bench_print_time("spawn, start and stop an effect",
                     bench_best(spawn_sparks, on, ROUNDS) / COUNT);
    create_runner(on, "glows", COUNT, BATCH);
    BENCH_REQUIRE(tenon_runner_effects(on->runner, on->effects, COUNT + 1) == COUNT + 1);
    bench_print_time("read a live parameter", bench_best(read_params, on, ROUNDS) / COUNT);
    bench_print_time("read it after a change of context",
                     bench_best(read_changed_params, on, ROUNDS) / COUNT);
    destroy_fixture(on);
    tenon_db_close(db);
}
