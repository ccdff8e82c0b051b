# A firebomb, after the one in The Last of Us. One set of effects serves every upgrade level.
pack: {name: molotov}

context:
  upgrade: {default: 0}

items:
  bottle:
    mass: 0.6
    shape: &bottle
      body: {cylinder: [0.04, 0.18]}
      neck: {cylinder: [0.015, 0.08], at: [0, 0.13, 0]}
    label: Bottle of spirits
  rag:
    label: Rag
    mass: 0.05
    shape:
      cloth: {box: [0.15, 0.01, 0.1]}
  molotov:
    stats: {effects: [lit_bottle]}
    mass: 0.65
    shape:
      <<: *bottle
      wick: {box: [0.02, 0.06, 0.02], at: [0, 0.2, 0]}

recipes:
  molotov: {inputs: {bottle: 1, rag: 1}, makes: molotov}

effects:
  lit_bottle:
    asset: fx/lit_bottle
    script: |
      on throw(speed: number)
        launch(forward * (8 if speed == none else speed))
      end

      on collide(point: vec, normal: vec, surface: text, body: body)
        if surface == 'water' then stop end
        if body != none and 'character' in body then
          spawn character_burst at point facing normal
        elseif normal.y > 0.7 then
          spawn floor_burst at point facing normal
        elseif normal.y < -0.7 then
          spawn ceiling_burst at point facing normal
        else
          spawn wall_burst at point facing normal
        end
        spawn blaze at point + normal * 0.1 facing normal
        stop
      end

  floor_burst: {asset: fx/burst_floor}
  wall_burst: {asset: fx/burst_wall}
  ceiling_burst: {asset: fx/burst_ceiling}
  character_burst: {asset: fx/burst_character}

  # For 0.6 seconds it throws bits away from the surface, once around the compass.
  blaze:
    asset: fx/blaze
    params: {size: 1 + 0.25 * upgrade, rate: 10 + 5 * upgrade, speed: 4 + upgrade}
    script: |
      on start
        var bits = round(rate * 0.6)
        for i = 0, bits - 1 do
          var aside = vec(cos(360 * i / bits), 0, sin(360 * i / bits))
          spawn fiery_bit(size = size, sort = i % 3) moving (forward * 0.8 + aside * 0.6) * speed
          wait 1 / rate
        end
        stop
      end

  fiery_bit:
    asset: fx/fiery_bit
    params: {size: 1, sort: 0}
    script: |
      on start
        launch(velocity)
        wait 5                  -- it may never land
        stop
      end

      on collide(point: vec, normal: vec, surface: text)
        if surface == 'water' then stop end
        if sort == 0 and normal.y > 0.8 then
          spawn spreading_fire(size = size) at point
        elseif sort == 0 then
          spawn small_fire(size = size) at point facing normal
        elseif sort == 1 then
          spawn large_fire(size = size) at point facing normal
        else
          spawn smoke_and_light at point
          if surface == 'snow' then
            spawn melted_snow at point facing normal
          else
            spawn scorch at point facing normal
          end
        end
        stop
      end

  small_fire: &fire
    asset: fx/small_fire
    params: {size: 1, alpha: 1}
    script: |
      on start
        wait 2 * size
        while alpha > 0 do      -- the game reads alpha every frame
          alpha = max(0, alpha - 2 * dt)
          yield
        end
        stop
      end
  large_fire: {<<: *fire, asset: fx/large_fire}
  spreading_fire: {<<: *fire, asset: fx/spreading_fire}

  # These have no script, and last until the game stops them.
  smoke_and_light: {asset: fx/smoke_and_light}
  scorch: {asset: fx/scorch}
  melted_snow: {asset: fx/melted_snow}
