# The monster of Salmonomicon: don't look at it. Once the pages are found, hide from its laser.
pack: {name: watcher}

stats:
  creep_speed: {unit: m/s}
  rush_speed: {unit: m/s}             # when it is looked straight at
  laser_turn: {unit: °/s}
  laser_margin: {unit: °}
  laser_reach: {unit: m}

items:
  watcher:
    stats:
      creep_speed: 0.5
      rush_speed: 3.5
      laser_turn: 90
      laser_margin: 3
      laser_reach: 12
      effects: [haunt]
    mass: 80
    shape:
      body: {capsule: [0.4, 1]}

effects:
  haunt:
    asset: fx/watcher
    params: {pace: 0, laser_length: 0}
    script: |
      var player: body

      on start
        player = nearest(position, 'player')
        if player == none then stop end
      end

      function has_cover(): bool
        return ray(position, player.position, player).hit
      end

      state chasing
        on enter
          while length(player.position - position) > 1 do
            var stare = max(0, 1 - view_angle(player.position, player.forward, position) / 90)
            pace = creep_speed if has_cover() else lerp(creep_speed, rush_speed, stare)
            forward = normalize(player.position - position)
            position = position + forward * pace * dt
            emit chase(pace = pace, where = position)
            yield
          end
          emit caught
        end

        on pages_found
          goto spinning
        end
      end

      state spinning
        on enter
          var angle = atan2(forward.z, forward.x)
          while true do
            forward = vec(cos(angle), 0, sin(angle))
            laser_length = ray(position, position + forward * laser_reach, player).distance
            emit laser(length = laser_length)
            -- No tick lands exactly on the player, so a near miss counts.
            var is_aimed = view_angle(position, forward, player.position) <= laser_margin
            if is_aimed and length(player.position - position) <= laser_reach and not has_cover() then
              emit burned
            end
            angle = angle + laser_turn * dt
            yield
          end
        end

        on banish
          emit curse_lifted     -- the game's cue to remove the fence
          stop
        end
      end
