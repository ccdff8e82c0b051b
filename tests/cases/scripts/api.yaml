# The pack of tests/api/effects_test.c.
context: {upgrade: {}, weather: {type: text}}
stats:
  heat: {state: true, min: 0, max: 100 + upgrade}
  modes: {type: flags, values: [a, b], state: true}
items:
  gun: {stats: {effects: [trigger]}, points: {rail: {count: 2}}}
  lamp: {mounts: [rail], stats: {effects: [light]}}
  weight: {mounts: [rail]}
effects:
  trigger:
    script: |
      var last = 'nothing'
      function pause(seconds: number): number
        wait seconds
        return time
      end
      on fire
        heat = heat + 1
        send spawner say(words = last)
        spawn shot(aim = forward * 2) moving vec(3, 0, 0)
      end
      on say(words: text)
        last = words
        emit said(words = words, sky = weather)
      end
      on nap
        emit woke(at = pause(10))
      end
      on shed
        detach rail2
      end
      on survey
        var path = throw_path(position + vec(0, 1, 0), forward, bounce = 0.5)
        var hit = ray(path[0], vec(0, -1, 0))
        for p in cone(position, forward, 60, 5, rays = 3) do
          if p in path or sees(p, forward, 90, 9, hit.body) then push(hit.body, p, hit.point) end
        end
        modes = modes + ['a'] + (['b'] if pause(random(1, 2)) > 3 else modes)
        emit surveyed(path = path + hit.normal, surface = hit.surface, modes = modes)
      end
      state calm
        on flip goto wild end
      end
      state wild
        on enter wait until self.state != 'wild' end
        on leave emit tamed end
        on flip goto calm end
      end
  light:
    params: {radius: 1 + upgrade + other.heat, age: 0, sky: weather}
    script: |
      on start
        while true do
          age = age + 1
          yield
        end
      end
      on flip
        spawn shot
      end
  shot:
    params: {aim: [0, 0, 0]}
    script: |
      on start
        launch(velocity)
        wait 3
        stop
      end
      on collide(surface: text, body: body)
        emit landed(surface = surface, body = body, heat = heat, near = within(position, 1))
        stop
      end
