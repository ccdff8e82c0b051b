context: {upgrade: {}}
stats: {power: {default: 2}}
items:
  stage: {stats: {effects: [director]}}
effects:
  director:
    script: |
      var made = 0
      on counters(count: number)
        for i = 1, count do
          made = made + 1
          spawn counter(speed = 1 + made % 16)
        end
      end
      on loops(count: number)
        for i = 1, count do
          send self loop(speed = 1 + i % 16)
        end
      end
      on loop(speed: number)
        var x = 0
        while true do
          x = x + speed * dt
          if x > 100 then x = 0 end
          yield
        end
      end
      on timers(count: number)
        for i = 1, count do spawn sleeper end
      end
      on sparks(count: number)
        for i = 1, count do spawn spark at vec(i, 0, 0) end
      end
      on glows(count: number)
        for i = 1, count do spawn glow end
      end
  counter:
    params: {speed: 0}
    script: |
      var laps = 0
      on start
        var rate = speed
        var x = 0
        while true do
          x = x + rate * dt
          if x > 100 then
            x = 0
            laps = laps + 1
          end
          yield
        end
      end
      on report
        emit counted(laps = laps)
      end
  sleeper:
    script: |
      on start
        wait random(1e6, 2e6)
      end
  spark:
    params: {size: 1 + upgrade}
    script: |
      on start
        stop
      end
  glow:
    params: {radius: power * (1 + upgrade / 4)}
