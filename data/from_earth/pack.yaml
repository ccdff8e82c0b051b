# Gear that merges the way it does in the game From Earth. The items are our own.
# Lengths are in metres, Y is up, and weapons point along +X.
pack: {name: from_earth, requires: [weapon_stats]}

patches:
  stats:
    damage_types: {values: [radiation]}     # one more than weapon_stats has

stats:
  value: {min: 0, better: higher, fuse: sum}
  ammo: {type: choice, values: [bolt, slug, plasma]}
  fire_mode: {type: choice, values: [single, automatic]}
  user_damage: {min: 0, better: lower, label: Damage to the user}
  charge: {min: 0, better: higher}          # the energy in a cell
  blade_length: {min: 0, unit: m}
  zoom: {default: 1, min: 1, max: 12, better: higher}
  muzzle_color: {type: color, default: "#ffb060"}
  light_color: {type: color}

  # State belongs to one copy of an item, and is saved with it.
  switched_on: {type: bool, default: true, state: true}
  wear: {min: 0, max: 1, better: lower, state: true, fuse: max}
  energy_spent: {min: 0, better: lower, state: true}

  wear_rate: {min: 0, better: lower}        # wear added by each blow
  blows_left: {formula: ceil((1 - wear) / wear_rate), better: higher}

effects:
  muzzle_flash: {asset: fx/muzzle_flash, params: {color: muzzle_color}}
  crackle: {asset: fx/crackle, params: {strength: damage / 30}}
  flames: {asset: fx/flames, params: {length: blade_length}}
  glow: {asset: fx/glow, params: {color: light_color}, if: switched_on}
  beams:
    asset: fx/beams
    if: size(spawn_beams) > 0 and (energy_cost == 0 or shots_per_charge >= 1)
    params:
      distance: spawn_beams_dist
      width: spawn_beams_width
      length: spawn_beams_length
    script: |
      on start                  -- twice a second, for as long as the energy lasts
        while true do
          var hit = ray(position, position + forward * length)
          emit beam(kinds = spawn_beams, to = hit.point, body = hit.body)
          energy_spent = energy_spent + energy_cost
          wait 0.5
        end
      end

  wearing_out:
    if: wear < 1
    script: |
      on strike
        emit blow(damage = damage)
        if blows_left > 1 then
          wear = wear + wear_rate
        else
          wear = 1              -- the shape's pieces follow it: see sword.yaml
          emit snapped
          detach blade
        end
      end
