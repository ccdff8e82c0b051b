-- Resolving in LuaJIT: flat arrays, and scratch tables that are reused, so nothing is collected.

local HOST_STATS, HOST_CHILDREN, PART_MODIFIERS = 24, 6, 5
local ADD, MULTIPLY = 0, 1

---@param count integer
---@return number[]
local function zeros(count)
    local array = {}
    for i = 1, count do
        array[i] = 0
    end
    return array
end

local bases, sums, factors, setters = zeros(256), zeros(256), zeros(256), zeros(256)

---@param hosts number[][] stat, base, stat, base…
---@param parts number[][] stat, operation, value, stat…
---@param loadouts integer[][] a host, then its parts
---@param results number[] gets the sum of the host's stats, for each loadout
local function resolve_all(hosts, parts, loadouts, results)
    for index = 1, #loadouts do
        local loadout = loadouts[index]
        local host = hosts[loadout[1]]
        for i = 1, 2 * HOST_STATS, 2 do
            local stat = host[i]
            bases[stat], sums[stat], factors[stat], setters[stat] = host[i + 1], 0, 1, 0
        end
        for child = 2, HOST_CHILDREN + 1 do
            local id = loadout[child]
            local part = parts[id]
            for i = 1, 3 * PART_MODIFIERS, 3 do
                local stat, operation, value = part[i], part[i + 1], part[i + 2]
                if operation == ADD then
                    sums[stat] = sums[stat] + value
                elseif operation == MULTIPLY then
                    factors[stat] = factors[stat] * value
                elseif id > setters[stat] then
                    bases[stat], setters[stat] = value, id
                end
            end
        end
        local total = 0
        for i = 1, 2 * HOST_STATS, 2 do
            local stat = host[i]
            total = total + (bases[stat] + sums[stat]) * factors[stat]
        end
        results[index] = total
    end
end

---@param hosts number[][]
---@param parts number[][]
---@param loadouts integer[][]
---@param results number[]
---@return fun() # what is timed
return function(hosts, parts, loadouts, results)
    return function() resolve_all(hosts, parts, loadouts, results) end
end
