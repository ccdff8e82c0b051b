// Resolving that is mostly formulas and conditions, beside LuaJIT. formulas.lua has the same ones.
#include <numeric>
#include <string>

#include "lua_peer.hpp"
#include "workload.h"

namespace {

const char *const BASES[] = {"damage", "rate", "magazine", "reload", "cone",       "range",
                             "energy", "cost", "weight",   "crit",   "crit_bonus", "pierce"};

const char *const FORMULAS[][2] = {
    {"hit", "damage * (1 + min(crit, 100) / 100 * crit_bonus / 50)"},
    {"cycle", "magazine / rate + reload"},
    {"dps", "hit * magazine / cycle"},
    {"shots", "floor(energy / cost)"},
    {"spread", "distance * cone / 57.3"},
    {"falloff", "1 if distance < range else max(0.2, range / distance)"},
    {"accuracy", "clamp(2 / (1 + spread), 0, 1)"},
    {"armour", "max(0, level * 10 - pierce)"},
    {"dealt", "hit * falloff * accuracy * 100 / (100 + armour)"},
    {"to_kill", "ceil(500 / dealt)"},
    {"speed", "(3 if aiming else 6) * 50 / (50 + weight)"},
    {"score", "dps * accuracy + speed * 10 - to_kill"}};

const char *const CONDITIONS[] = {"aiming", "not aiming", "distance < 40",
                                  "quality > 50 and level >= 2"};
const char *const VALUES[] = {"2 * level", "quality / 10", "min(quality, distance) / 4"};

constexpr uint32_t BASE_COUNT = std::size(BASES);
constexpr uint32_t FORMULA_COUNT = std::size(FORMULAS);
constexpr uint32_t CHILDREN = 6;
constexpr uint32_t MODIFIERS = 5; // two constant, two with a condition, and one computed

struct Workload {
    Rows hosts, parts, loadouts;
};

void write_declarations(FILE *out) {
    fputs("context: {aiming: {type: bool}, distance: {}, level: {}}\nstats:\n  quality: {}\n", out);
    for (const char *name : BASES) {
        fprintf(out, "  %s: {}\n", name);
    }
    for (const auto &formula : FORMULAS) {
        fprintf(out, "  %s: {formula: \"%s\"}\n", formula[0], formula[1]);
    }
}

Numbers write_host(FILE *out, random_state *random, size_t index) {
    Numbers bases;
    fprintf(out, "  host_%zu:\n    points: {slot: {count: %u}}\n    stats:\n", index, CHILDREN);
    for (const char *name : BASES) {
        // Many digits, so that no quotient is so near a whole number that only Tenon forgives it.
        bases.push_back(draw_workload_value(random) + draw_random_below(random, 1000000) / 1e6);
        fprintf(out, "      %s: %.17g\n", name, bases.back());
    }
    return bases;
}

// The quality, then for each modifier its stat, whether it multiplies, its value, its condition and
// its computed value. The indexes count from 1, and 0 is none.
Numbers write_part(FILE *out, random_state *random, size_t index) {
    Numbers row{draw_workload_value(random)};
    uint32_t stats[MODIFIERS];
    pick_workload_stats(random, BASE_COUNT, stats, MODIFIERS);
    fprintf(out, "  part_%zu:\n    mounts: [slot]\n    stats: {quality: %.17g}\n    modifiers:\n",
            index, row[0]);
    for (uint32_t i = 0; i < MODIFIERS; i++) {
        uint32_t condition =
            i == 2 || i == 3 ? 1 + draw_random_below(random, std::size(CONDITIONS)) : 0;
        uint32_t computed = i == 4 ? 1 + draw_random_below(random, std::size(VALUES)) : 0;
        bool multiplies = !computed && draw_random_chance(random, 50);
        double value =
            multiplies ? 0.5 + draw_workload_value(random) / 100 : draw_workload_value(random);
        fprintf(out, "      %s: {%s: \"%s\", if: \"%s\"}\n", BASES[stats[i]],
                multiplies ? "multiply" : "add",
                computed ? VALUES[computed - 1] : bench_text("%.17g", value),
                condition ? CONDITIONS[condition - 1] : "true");
        row.insert(row.end(), {stats[i] + 1.0, multiplies ? 1.0 : 0.0, value, 1.0 * condition,
                               1.0 * computed});
    }
    return row;
}

Workload write_workload(const char *path, uint32_t item_count, uint32_t loadout_count) {
    Workload work;
    random_state random{7};
    FILE *out = bench_open(path, "w");
    write_declarations(out);
    fputs("items:\n", out);
    while (work.hosts.size() < item_count / 10) {
        work.hosts.push_back(write_host(out, &random, work.hosts.size()));
    }
    while (work.hosts.size() + work.parts.size() < item_count) {
        work.parts.push_back(write_part(out, &random, work.parts.size()));
    }
    bench_close(out);
    while (work.loadouts.size() < loadout_count) {
        Numbers loadout{1.0 + draw_random_below(&random, item_count / 10)};
        while (loadout.size() <= CHILDREN) {
            loadout.push_back(1.0 + draw_random_below(&random, item_count - item_count / 10));
        }
        work.loadouts.push_back(loadout);
    }
    return work;
}

class TenonSide {
  public:
    TenonSide(const char *source, const Rows &loadouts)
        : db(bench_compile(source, "formulas.tenon")) {
        BENCH_OK(tenon_outcome_create(db, nullptr, &outcome));
        BENCH_OK(tenon_context_create(db, nullptr, &context));
        for (const char *assignment : {"aiming=true", "distance=30", "level=3"}) {
            BENCH_OK(tenon_context_parse(context, assignment, nullptr));
        }
        for (const auto &formula : FORMULAS) {
            stats.push_back(tenon_find_stat(db, formula[0]));
        }
        for (const Numbers &loadout : loadouts) {
            assemblies.push_back(assemble(loadout));
        }
        sums.resize(loadouts.size());
    }

    ~TenonSide() {
        for (tenon_assembly *assembly : assemblies) {
            tenon_assembly_destroy(assembly);
        }
        tenon_context_destroy(context);
        tenon_outcome_destroy(outcome);
        tenon_db_close(db);
    }

    void run() {
        for (size_t i = 0; i < assemblies.size(); i++) {
            double numbers[FORMULA_COUNT];
            BENCH_OK(tenon_resolve(outcome, assemblies[i], context, nullptr));
            BENCH_OK(tenon_read_numbers(outcome, TENON_ROOT, stats.data(), FORMULA_COUNT, numbers));
            sums[i] = std::accumulate(numbers, numbers + FORMULA_COUNT, 0.0);
        }
    }

    Numbers sums;

  private:
    tenon_assembly *assemble(const Numbers &loadout) const {
        std::string text;
        for (double number : loadout) {
            text +=
                (text.empty() ? "host_" : "+part_") + std::to_string(static_cast<int>(number) - 1);
        }
        tenon_assembly *assembly = nullptr;
        BENCH_OK(tenon_assembly_create(db, nullptr, &assembly));
        BENCH_OK(tenon_assembly_parse(assembly, text.c_str(), nullptr));
        return assembly;
    }

    tenon_db *db;
    tenon_outcome *outcome = nullptr;
    tenon_context *context = nullptr;
    std::vector<uint32_t> stats;
    std::vector<tenon_assembly *> assemblies;
};

void compare_with_peer(const char *size, uint32_t item_count) {
    const uint32_t loadout_count = 20000;
    const char *source = bench_path("formulas.yaml");
    Workload work = write_workload(source, item_count, loadout_count);
    TenonSide tenon(source, work.loadouts);
    LuaPeer lua("tests/bench/formulas.lua", {&work.hosts, &work.parts, &work.loadouts},
                loadout_count);
    auto run_tenon = [&] { tenon.run(); };
    auto run_peer = [&] { lua.run(); };
    bench_side sides[] = {bench_side_of(run_tenon), bench_side_of(run_peer)};
    bench_compare(sides, 2, 7);
    require_equal(tenon.sums, lua.results(), "LuaJIT");
    bench_print_comparison(bench_text("Resolve 12 formulas and 18 computed modifiers, %s", size),
                           sides[0].seconds / loadout_count, "LuaJIT",
                           sides[1].seconds / loadout_count, 2);
}

} // namespace

void bench_area(int, char **) {
    compare_with_peer("100 items", 100);
    compare_with_peer("1,000 items", 1000);
    compare_with_peer("10,000 items", 10000);
}
