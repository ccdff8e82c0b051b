# Gloves that throw two magnets: one pulls whalium, and one pushes it. Each flies as a spark, and
# works once it is made a pearl, which hangs in the air.
pack: {name: magnets}

stats:
  polarity: {type: choice, values: [pull, push]}
  attraction: {unit: N}               # at no distance
  magnet_reach: {min: 0.1, default: 1, better: higher, unit: m}
  throw_speed: {unit: m/s}

items:
  magnet_gloves:
    stats: {attraction: 40, magnet_reach: 4, throw_speed: 8, effects: [pearl_pair]}
    points: {cuff: {at: [-0.1, 0, 0]}}
    mass: 0.4
    shape:
      hand: {box: [0.2, 0.04, 0.1]}
  reversing_coil:
    mounts: [cuff]
    modifiers:
      attraction: {reverse: true}
    mass: 0.1
    shape:
      ring: {cylinder: [0.06, 0.03], rotate: [0, 0, 90]}

effects:
  pearl_pair:
    script: |
      var puller: effect
      var pusher: effect

      on start                  -- these two are all that there will ever be
        puller = spawn pearl(kind = 'pull')
        pusher = spawn pearl(kind = 'push')
      end

      on swap
        send puller become(mode = pusher.state, place = pusher.position, motion = pusher.velocity)
        send pusher become(mode = puller.state, place = puller.position, motion = puller.velocity)
      end

  pearl:
    asset: fx/pearl
    params: {kind: polarity}
    script: pearl.script
