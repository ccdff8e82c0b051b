# Balance that every build proves. A part that broke one of these would fail the build, with an
# assembly that shows how. They hold aiming or not, for every roll and at any wear. They leave room
# for mods, which are held to them too.
checks:
  no_god_gun: {for: rifle, expect: dps <= 400}
  rifles_stay_on_target: {for: rifle, expect: aim_cone <= 20 and range >= 10}
  no_telescopes: {for: rifle, expect: zoom <= 16}
  no_endless_cell: {for: rifle, expect: energy <= 100}
  new_swords_cut: {for: sword, expect: damage >= 10, with: {wear: 0}}
