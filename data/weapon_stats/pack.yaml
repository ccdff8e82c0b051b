# The numbers that players compare weapons by. The pack has no items: require it, give your
# weapons the stats of the first group, and the formulas follow.
pack: {name: weapon_stats}

context:
  aiming: {type: bool}
  distance: {default: 1}              # to the target, in metres

stats:
  # What a weapon states.
  damage: {min: 0, better: higher}
  damage_types: {type: flags, values: [blunt, slash, pierce, shock, burn], better: higher}
  fire_rate: {default: 1, min: 0.1, max: 30, better: higher, unit: /s}
  fire_delay: {min: 0, better: lower, unit: s}          # from the trigger to the first shot
  magazine: {default: 1, min: 1, round: down, better: higher}
  reload_time: {min: 0, better: lower, unit: s}
  aim_cone: {min: 0, max: 90, better: lower, unit: °}   # the full angle
  range: {default: 1, min: 0.1, better: higher, unit: m}
  energy: {min: 0, better: higher}
  energy_cost: {min: 0, better: lower}                  # of one shot

  # What a target states.
  health: {default: 100, min: 0, better: higher}
  shielding: {min: 0, max: 0.9, better: higher}         # the share of damage that it stops
  neutralizes: {type: flags, values: {of: damage_types}, better: higher}

  # What follows for the weapon alone.
  dps:                                # damage per second, reloads included
    formula: damage * magazine / (magazine / fire_rate + reload_time)
    better: higher
  shots_per_charge:                   # no value for a weapon that uses no energy
    formula: floor(energy / energy_cost)
    better: higher

  # What follows at `distance`.
  spread:                             # the width of the circle that shots land in
    formula: 2 * distance * tan(aim_cone / 2)
    better: lower
    unit: m
  falloff:                            # full damage to half the range, then down to 40% at its end
    formula: curve(distance / range, [[0.5, 1], [1, 0.4]]) if distance <= range else 0
    better: higher

  # What follows against `other`. Damage is split evenly between its types.
  effective_share:
    formula: >-
      size(damage_types - other.neutralizes) / size(damage_types)
      if size(damage_types) > 0 else 1
    better: higher
  damage_dealt:
    formula: damage * falloff * effective_share * (1 - other.shielding)
    better: higher
  shots_to_kill:                      # no value if nothing gets through
    formula: ceil(other.health / damage_dealt)
    min: 1
    better: lower
  time_to_kill:
    formula: >-
      fire_delay + (shots_to_kill - 1) / fire_rate
      + floor((shots_to_kill - 1) / magazine) * reload_time
    better: lower
    unit: s
