# tenon play data armour+arc_emitter --scene data/from_earth/beams.scene.yaml
bodies:
  ground: {box: [8, 0.4, 8], at: [1, -0.2, 0]}
  boulder: {sphere: 1, at: [3, 1, 0]}
holder: {at: [0, 1, 0]}
events:
  - {time: 1.2, move: holder, forward: [1, 0, 1]}
  - {time: 2.2, move: holder, forward: [0, -1, 1]}
