-- The `counter` of effects.yaml, as coroutines. A wrapped coroutine is the quickest to resume.
local yield, wrap = coroutine.yield, coroutine.wrap
local COUNT, DT = 10000, 1 / 64
local coroutines = {}
local laps = 0

---@param speed number
local function counter(speed)
    local x = 0
    while true do
        x = x + speed * DT
        if x > 100 then
            x = 0
            laps = laps + 1
        end
        yield()
    end
end

local bench = {}

---@return number # the bytes that each takes
function bench.start()
    collectgarbage()
    local before = collectgarbage("count")
    for i = 1, COUNT do
        coroutines[i] = wrap(counter)
        coroutines[i](1 + i % 16)
    end
    collectgarbage()
    return (collectgarbage("count") - before) * 1024 / COUNT
end

---@param ticks integer
---@return integer # the laps so far
function bench.run(ticks)
    local all = coroutines
    for _ = 1, ticks do
        for i = 1, COUNT do
            all[i]()
        end
    end
    return laps
end

return bench
