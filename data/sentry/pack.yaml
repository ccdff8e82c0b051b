# A guard's vision cone, after those in Teenage Mutant Ninja Turtles: Danger of the Ooze.
pack: {name: sentry}

stats:
  view_cone: {min: 0, max: 360, better: higher, unit: °}    # the full angle
  view_range: {min: 0, better: higher, unit: m}

items:
  sentry:
    stats: {view_cone: 40, view_range: 10, effects: [lookout]}
    points: {eye: {at: [0.2, 0, 0]}}
    mass: 12
    shape:
      head: {box: [0.4, 0.3, 0.3]}
      post: {cylinder: [0.05, 0.85], at: [0, -0.575, 0]}
  wide_lens:
    mounts: [eye]
    modifiers:
      view_cone: {add: 50}
    mass: 0.2
    shape:
      glass: {cylinder: [0.08, 0.04], at: [0.02, 0, 0], rotate: [0, 0, 90]}

effects:
  lookout:
    asset: fx/vision_cone
    script: |
      var intruder: body

      -- `sees` tests boxes first, and casts rays only at a body that passes.
      function can_see(who: body): bool
        return who != none and sees(position, forward, view_cone, view_range, who)
      end

      on start
        while true do
          emit outline(points = cone(position, forward, view_cone, view_range, 61))
          wait 1
        end
      end

      state calm
        on enter
          while true do
            for who in within(position, view_range, 'intruder') do
              if can_see(who) then
                intruder = who
                goto alert
              end
            end
            yield
          end
        end
      end

      state alert
        on enter
          emit spotted(who = intruder)
          wait until not can_see(intruder)
          emit lost
          goto calm
        end
      end
