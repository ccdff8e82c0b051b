# tenon play data/molotov molotov --scene data/molotov/yard.scene.yaml --with upgrade=2
bodies:
  paving: {box: [12, 0.4, 4], at: [1, -0.2, -0.5], surface: stone}
  snowdrift: {box: [12, 0.4, 2.5], at: [1, -0.2, 2.75], surface: snow}
  pond: {box: [12, 0.4, 1.5], at: [1, -0.2, -3.25], surface: water}
  wall: {box: [0.4, 3, 8], at: [7.2, 1.3, 0], surface: brick}
holder: {at: [-4, 1.5, 0], forward: [4, 3, 0]}
events:
  - {time: 0.2, send: throw, with: {speed: 8.5}}
