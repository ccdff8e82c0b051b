-- The workload of formulas_bench.cpp for LuaJIT. Formulas, conditions and computed values are Lua
-- functions. The formulas are called by name and in order, so that the compiler can inline them.
local min, max, floor, ceil = math.min, math.max, math.floor, math.ceil

local damage, rate, magazine, reload, cone, range = 1, 2, 3, 4, 5, 6
local energy, cost, weight, crit, crit_bonus, pierce = 7, 8, 9, 10, 11, 12
local STATS = 12

---@alias Stats number[]
---@alias Formulas table<string, number>
---@alias Context {aiming: boolean, distance: number, level: number}
---@alias Part table its quality, and a list of modifiers

---@type fun(s: Stats): number
local function hit(s) return s[damage] * (1 + min(s[crit], 100) / 100 * s[crit_bonus] / 50) end
---@type fun(s: Stats): number
local function cycle(s) return s[magazine] / s[rate] + s[reload] end
---@type fun(s: Stats, f: Formulas): number
local function dps(s, f) return f.hit * s[magazine] / f.cycle end
---@type fun(s: Stats): number
local function shots(s) return floor(s[energy] / s[cost]) end
---@type fun(s: Stats, c: Context): number
local function spread(s, c) return c.distance * s[cone] / 57.3 end
---@type fun(s: Stats, c: Context): number
local function falloff(s, c)
    return c.distance < s[range] and 1 or max(0.2, s[range] / c.distance)
end
---@type fun(f: Formulas): number
local function accuracy(f) return min(max(2 / (1 + f.spread), 0), 1) end
---@type fun(s: Stats, c: Context): number
local function armour(s, c) return max(0, c.level * 10 - s[pierce]) end
---@type fun(f: Formulas): number
local function dealt(f) return f.hit * f.falloff * f.accuracy * 100 / (100 + f.armour) end
---@type fun(f: Formulas): number
local function to_kill(f) return ceil(500 / f.dealt) end
---@type fun(s: Stats, c: Context): number
local function speed(s, c) return (c.aiming and 3 or 6) * 50 / (50 + s[weight]) end
---@type fun(f: Formulas): number
local function score(f) return f.dps * f.accuracy + f.speed * 10 - f.to_kill end

-- Each takes the context, and the quality of the part that carries the modifier.
---@type (fun(c: Context, quality: number): boolean)[]
local CONDITIONS = {
    function(c) return c.aiming end,
    function(c) return not c.aiming end,
    function(c) return c.distance < 40 end,
    function(c, quality) return quality > 50 and c.level >= 2 end,
}
---@type (fun(c: Context, quality: number): number)[]
local VALUES = {
    function(c) return 2 * c.level end,
    function(_, quality) return quality / 10 end,
    function(c, quality) return min(quality, c.distance) / 4 end,
}

---@type fun(row: number[]): Part
local function prepare_part(row)
    local part = { quality = row[1] }
    for at = 2, #row, 5 do
        part[#part + 1] = {
            stat = row[at],
            multiplies = row[at + 1] == 1,
            value = row[at + 2],
            condition = CONDITIONS[row[at + 3]] or false,
            computed = VALUES[row[at + 4]] or false,
        }
    end
    return part
end

local sums, factors, stats, f = {}, {}, {}, {}

---@type fun(part: Part, c: Context)
local function apply(part, c)
    for i = 1, #part do
        local m = part[i]
        if not m.condition or m.condition(c, part.quality) then
            local value = m.computed and m.computed(c, part.quality) or m.value
            if m.multiplies then
                factors[m.stat] = factors[m.stat] * value
            else
                sums[m.stat] = sums[m.stat] + value
            end
        end
    end
end

---@type fun(host: Stats, parts: Part[], loadout: integer[], c: Context): number
local function resolve(host, parts, loadout, c)
    for stat = 1, STATS do
        sums[stat], factors[stat] = 0, 1
    end
    for i = 2, #loadout do
        apply(parts[loadout[i]], c)
    end
    for stat = 1, STATS do
        stats[stat] = (host[stat] + sums[stat]) * factors[stat]
    end
    f.hit = hit(stats)
    f.cycle = cycle(stats)
    f.dps = dps(stats, f)
    f.shots = shots(stats)
    f.spread = spread(stats, c)
    f.falloff = falloff(stats, c)
    f.accuracy = accuracy(f)
    f.armour = armour(stats, c)
    f.dealt = dealt(f)
    f.to_kill = to_kill(f)
    f.speed = speed(stats, c)
    f.score = score(f)
    return f.hit + f.cycle + f.dps + f.shots + f.spread + f.falloff + f.accuracy + f.armour
        + f.dealt + f.to_kill + f.speed + f.score
end

-- Gives the function that is timed, which leaves a sum for each loadout in `results`.
---@type fun(hosts: Stats[], part_rows: number[][], loadouts: integer[][], results: number[]): fun()
return function(hosts, part_rows, loadouts, results)
    local parts = {}
    for i, row in ipairs(part_rows) do
        parts[i] = prepare_part(row)
    end
    local context = { aiming = true, distance = 30, level = 3 }
    return function()
        for i = 1, #loadouts do
            local loadout = loadouts[i]
            results[i] = resolve(hosts[loadout[1]], parts, loadout, context)
        end
    end
end
