// Hands rows of numbers to a LuaJIT script, and reads its results back.
#ifndef TESTS_BENCH_LUA_PEER_HPP
#define TESTS_BENCH_LUA_PEER_HPP

#include <cmath>
#include <luajit-2.1/lua.hpp>
#include <vector>

#include "harness.h"

using Numbers = std::vector<double>;
using Rows = std::vector<Numbers>;

// The script returns a function that takes the tables and a table for its results, and returns the
// function to time.
class LuaPeer {
  public:
    LuaPeer(const char *script, const std::vector<const Rows *> &tables, size_t result_count)
        : lua(luaL_newstate()) {
        luaL_openlibs(lua);
        push(Numbers(result_count));
        if (luaL_dofile(lua, script)) {
            bench_fail("%s", lua_tostring(lua, -1));
        }
        for (const Rows *rows : tables) {
            push(*rows);
        }
        lua_pushvalue(lua, RESULTS);
        lua_call(lua, static_cast<int>(tables.size()) + 1, 1);
    }

    ~LuaPeer() {
        lua_close(lua);
    }

    void run() {
        lua_pushvalue(lua, -1);
        lua_call(lua, 0, 0);
    }

    Numbers results() {
        Numbers numbers(lua_objlen(lua, RESULTS));
        for (size_t i = 0; i < numbers.size(); i++) {
            lua_rawgeti(lua, RESULTS, static_cast<int>(i + 1));
            numbers[i] = lua_tonumber(lua, -1);
            lua_pop(lua, 1);
        }
        return numbers;
    }

  private:
    static constexpr int RESULTS = 1; // its place on the Lua stack

    void push(double number) {
        lua_pushnumber(lua, number);
    }

    template <typename Element> void push(const std::vector<Element> &elements) {
        lua_createtable(lua, static_cast<int>(elements.size()), 0);
        int key = 0;
        for (const Element &element : elements) {
            push(element);
            lua_rawseti(lua, -2, ++key);
        }
    }

    lua_State *lua;
};

inline void require_equal(const Numbers &tenon, const Numbers &peer, const char *who) {
    BENCH_REQUIRE(tenon.size() == peer.size());
    for (size_t i = 0; i < tenon.size(); i++) {
        if (!(std::fabs(tenon[i] - peer[i]) <= 1e-9 * std::fabs(tenon[i]))) {
            bench_fail("assembly %zu: %.17g, but %s gives %.17g", i, tenon[i], who, peer[i]);
        }
    }
}

#endif
