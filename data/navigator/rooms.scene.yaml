# tenon play data/navigator compass+map --scene data/navigator/rooms.scene.yaml
bodies:
  cellar: {at: [0, 0, 0]}                       # a body with no shape marks a place
  north: {box: [12.2, 2, 0.2], at: [6, 1, 0]}
  west: {box: [0.2, 2, 4.2], at: [0, 1, 2]}
  south: {box: [8.2, 2, 0.2], at: [4, 1, 4]}
  east: {box: [0.2, 2, 8.2], at: [12, 1, 4]}
  first_page: {box: [0.3, 0.3, 0.3], at: [6, 1, 1], tags: [page]}
  last_page: {box: [0.3, 0.3, 0.3], at: [9, 1, 7], tags: [page]}
holder: {at: [2, 1.5, 2]}
events:
  - {time: 0, send: enter_room, with: {reference: cellar, column: 10, row: 5}}
  - {time: 1, move: holder, at: [6, 1.5, 2]}
  - {time: 1.5, remove: first_page}
  - {time: 2, move: holder, at: [10, 1.5, 2], forward: [0, 0, 1]}
  - {time: 3, move: holder, at: [10, 1.5, 6]}
  - {time: 4, move: holder, at: [10, 1.5, 2.5], forward: [0, 0, -1]}
