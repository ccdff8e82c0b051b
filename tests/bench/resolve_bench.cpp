// Resolving a host with its children and reading its stats: Tenon, C++ in two styles, and LuaJIT.
// Each side leaves the sum of the host's stats for every assembly, and the sums must agree.
#include <array>
#include <numeric>
#include <unordered_map>
#include <vector>

#include "lua_peer.hpp"
#include "resolve_workload.h"

namespace {

class TenonResolver {
  public:
    explicit TenonResolver(const resolve_workload &items) : a(items), host_stats(a.host_count) {
        BENCH_OK(tenon_outcome_create(a.db, nullptr, &outcome));
        for (uint32_t host = 0; host < a.host_count; host++) {
            for (size_t i = 0; i < HOST_STATS; i++) {
                host_stats[host][i] = a.stat_ids[a.hosts[host].stats[i]];
            }
        }
    }

    ~TenonResolver() {
        tenon_outcome_destroy(outcome);
    }

    template <bool one_call> void run(Numbers &sums) {
        for (uint32_t index = 0; index < a.loadout_count; index++) {
            const uint32_t *stats = host_stats[a.loadouts[index].host].data();
            double numbers[HOST_STATS];
            BENCH_OK(tenon_resolve(outcome, a.assemblies[index], nullptr, nullptr));
            if (one_call) {
                BENCH_OK(tenon_read_numbers(outcome, TENON_ROOT, stats, HOST_STATS, numbers));
            }
            for (int i = 0; !one_call && i < HOST_STATS; i++) {
                BENCH_OK(tenon_read_number(outcome, TENON_ROOT, stats[i], &numbers[i]));
            }
            sums[index] = std::accumulate(numbers, numbers + HOST_STATS, 0.0);
        }
    }

  private:
    const resolve_workload &a;
    std::vector<std::array<uint32_t, HOST_STATS>> host_stats;
    tenon_outcome *outcome = nullptr;
};

// The usual stat system: a hash map from stat to its base and its modifiers. Entries and their
// vectors outlive each resolve, so once warm it allocates nothing.
class MapResolver {
  public:
    explicit MapResolver(const resolve_workload &items) : a(items) {
        stats.reserve(WORKLOAD_STATS);
    }

    void run(Numbers &sums) {
        for (uint32_t index = 0; index < a.loadout_count; index++) {
            resolve(a.loadouts[index]);
            double sum = 0;
            for (uint32_t id : a.hosts[a.loadouts[index].host].stats) {
                sum += value(stats.find(id)->second);
            }
            sums[index] = sum;
        }
    }

  private:
    struct Modifier {
        workload_op op;
        uint32_t source;
        double value;
    };

    struct Stat {
        uint64_t generation = 0;
        double base = 0;
        std::vector<Modifier> modifiers;
    };

    Stat &touch(uint32_t id) {
        Stat &stat = stats[id];
        if (stat.generation != generation) {
            stat.generation = generation;
            stat.base = 0;
            stat.modifiers.clear();
        }
        return stat;
    }

    void resolve(const workload_loadout &loadout) {
        generation++;
        const workload_host &host = a.hosts[loadout.host];
        for (int i = 0; i < HOST_STATS; i++) {
            touch(host.stats[i]).base = host.bases[i];
        }
        for (uint32_t part : loadout.parts) {
            for (const workload_modifier &modifier : a.parts[part].modifiers) {
                touch(modifier.stat).modifiers.push_back({modifier.op, part, modifier.value});
            }
        }
    }

    static double value(const Stat &stat) {
        double base = stat.base;
        double sum = 0;
        double factor = 1;
        uint32_t setter = 0;
        for (const Modifier &modifier : stat.modifiers) {
            if (modifier.op == WORKLOAD_ADD) {
                sum += modifier.value;
            } else if (modifier.op == WORKLOAD_MULTIPLY) {
                factor *= modifier.value;
            } else if (modifier.source >= setter) {
                setter = modifier.source;
                base = modifier.value;
            }
        }
        return (base + sum) * factor;
    }

    const resolve_workload &a;
    std::unordered_map<uint32_t, Stat> stats;
    uint64_t generation = 0;
};

// The least that this workload can cost: a slot for every stat, and code that knows the three
// operations. No modifier is kept, so none could be conditional, explained or taken off again.
class ArrayResolver {
  public:
    explicit ArrayResolver(const resolve_workload &items) : a(items) {
    }

    void run(Numbers &sums) {
        for (uint32_t index = 0; index < a.loadout_count; index++) {
            const workload_loadout &loadout = a.loadouts[index];
            const workload_host &host = a.hosts[loadout.host];
            for (int i = 0; i < HOST_STATS; i++) {
                slots[host.stats[i]] = {0, 1, host.bases[i], 0};
            }
            for (uint32_t part : loadout.parts) {
                apply(part);
            }
            double sum = 0;
            for (uint32_t id : host.stats) {
                sum += (slots[id].base + slots[id].sum) * slots[id].factor;
            }
            sums[index] = sum;
        }
    }

  private:
    struct Slot {
        double sum, factor, base;
        uint32_t setter;
    };

    // Adds and factors come in no order that the processor could learn, so it picks between them
    // by index and not by a branch.
    void apply(uint32_t part) {
        for (const workload_modifier &modifier : a.parts[part].modifiers) {
            Slot &slot = slots[modifier.stat];
            const double addends[] = {modifier.value, 0, 0};
            const double factors[] = {1, modifier.value, 1};
            slot.sum += addends[modifier.op];
            slot.factor *= factors[modifier.op];
            if (modifier.op == WORKLOAD_SET && part >= slot.setter) {
                slot.setter = part;
                slot.base = modifier.value;
            }
        }
    }

    const resolve_workload &a;
    std::array<Slot, WORKLOAD_STATS> slots{};
};

template <typename Row, typename Flatten>
Rows get_rows(const Row *rows, uint32_t count, Flatten flatten) {
    Rows flat(count);
    for (uint32_t i = 0; i < count; i++) {
        flatten(rows[i], flat[i]);
    }
    return flat;
}

LuaPeer create_lua_resolver(const resolve_workload &a) {
    Rows hosts = get_rows(a.hosts, a.host_count, [](const workload_host &host, Numbers &row) {
        for (int i = 0; i < HOST_STATS; i++) {
            row.insert(row.end(), {host.stats[i] + 1.0, host.bases[i]});
        }
    });
    Rows parts = get_rows(a.parts, a.part_count, [](const workload_part &part, Numbers &row) {
        for (const workload_modifier &m : part.modifiers) {
            row.insert(row.end(), {m.stat + 1.0, static_cast<double>(m.op), m.value});
        }
    });
    Rows loadouts =
        get_rows(a.loadouts, a.loadout_count, [](const workload_loadout &one, Numbers &row) {
            row.push_back(one.host + 1.0);
            for (uint32_t part : one.parts) {
                row.push_back(part + 1.0);
            }
        });
    return {"tests/bench/resolve.lua", {&hosts, &parts, &loadouts}, a.loadout_count};
}

struct Times {
    double one_call, many_calls, map, arrays, lua; // for one assembly
};

Times compare_with_peer(uint32_t item_count, uint32_t assembly_count, int rounds) {
    resolve_workload a = create_workload(item_count, assembly_count);
    Rows sums(4, Numbers(assembly_count));
    Times times{};
    {
        TenonResolver tenon(a);
        MapResolver map(a);
        ArrayResolver arrays(a);
        LuaPeer lua = create_lua_resolver(a);
        auto one_call = [&] { tenon.run<true>(sums[0]); };
        auto many_calls = [&] { tenon.run<false>(sums[1]); };
        auto in_map = [&] { map.run(sums[2]); };
        auto in_arrays = [&] { arrays.run(sums[3]); };
        auto in_lua = [&] { lua.run(); };
        bench_side sides[] = {bench_side_of(one_call), bench_side_of(many_calls),
                              bench_side_of(in_map), bench_side_of(in_arrays),
                              bench_side_of(in_lua)};
        bench_compare(sides, 5, rounds);
        require_equal(sums[0], sums[1], "reading one at a time");
        require_equal(sums[0], sums[2], "the hash map");
        require_equal(sums[0], sums[3], "the arrays");
        require_equal(sums[0], lua.results(), "LuaJIT");
        auto each = [&](int side) { return sides[side].seconds / assembly_count; };
        times = {each(0), each(1), each(2), each(3), each(4)};
    }
    destroy_workload(&a);
    return times;
}

} // namespace

void bench_area(int, char **) {
    const char *map = "C++ hash map";
    Times large = compare_with_peer(10000, 100000, 9);
    const char *work = "Resolve and read 24 stats, 10,000 items";
    bench_print_comparison(work, large.one_call, map, large.map, 4);
    bench_print_comparison(work, large.one_call, "C++ arrays", large.arrays, 0);
    bench_print_comparison(work, large.one_call, "LuaJIT", large.lua, 0);
    bench_print_comparison("The same, with a call for each stat", large.many_calls, map, large.map,
                           0);
    Times small = compare_with_peer(100, 2000, 100);
    bench_print_comparison("Resolve and read 24 stats, 100 items", small.one_call, map, small.map,
                           0);
}
