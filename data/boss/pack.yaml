# Two attacks after Shredder's in Danger of the Ooze. Each is one script, read from top to bottom.
pack: {name: boss}

stats:
  droplets: {min: 0, round: down}
  droplet_delay: {min: 0, unit: s}
  sweep_angle: {unit: °}              # above and below the level
  sweep_time: {min: 0.1, default: 1, unit: s}

items:
  mutagen_cannon:
    stats:
      droplets: 6
      droplet_delay: 0.3
      sweep_angle: 30
      sweep_time: 1
      effects: [droplet_rain, beam_sweep]
    mass: 25
    shape:
      tank: {capsule: [0.15, 0.3], at: [-0.3, 0, 0]}
      nozzle: {cylinder: [0.08, 0.8], at: [0.2, 0, 0], rotate: [0, 0, 90]}

effects:
  droplet_rain:
    script: |
      on rain(left: vec, right: vec)
        for i = 1, droplets do
          if i > 1 then wait droplet_delay end
          spawn droplet at lerp(left, right, random(0, 1)) moving vec(0, -6, 0)
        end
        emit attack_done
      end

  droplet:
    asset: fx/droplet
    script: |
      on start
        launch(velocity, gravity = 0)
        wait 5
        stop
      end

      on collide(point: vec, body: body)
        emit splash(where = point, body = body)
        stop
      end

  beam_sweep:
    asset: fx/mutagen_beam
    script: |
      var is_charged = false

      on charged                -- the game sends this when its animation ends
        is_charged = true
      end

      on sweep(downward: bool)
        is_charged = false
        emit charging
        wait until is_charged

        var first = sweep_angle if downward else -sweep_angle
        var ticks = ceil(sweep_time / dt)
        for i = 0, ticks do
          var pitch = lerp(first, -first, i / ticks)
          var aim = forward * cos(pitch) + vec(0, sin(pitch), 0)
          var hit = ray(position, position + aim * 20)
          emit beam(pitch = pitch, to = hit.point, body = hit.body)
          yield
        end
        emit attack_done
      end
