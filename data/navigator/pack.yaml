# Two things to find the way by. North is -Z, and east is +X.
pack: {name: navigator}

stats:
  tile_size: {default: 4, min: 0.1, unit: m}

items:
  compass:
    stats: {effects: [needle]}
    points: {lid: {at: [0, 0.01, 0]}}
    mass: 0.15
    shape:
      case: {cylinder: [0.04, 0.02]}
  map:
    stats: {effects: [charting]}
    mounts: [lid]
    mass: 0.02
    shape:
      sheet: {box: [0.1, 0.004, 0.1], at: [0, 0.002, 0]}

effects:
  # The sheet has eight frames of 128 pixels, four to a row. Frame 0 points ahead, and the rest
  # go round clockwise.
  needle:
    asset: ui/needle_sheet
    params: {frame: -1}
    script: |
      on start
        while true do
          var page = nearest(position, 'page')
          if page != none then
            var way = page.position - position
            var bearing = atan2(way.z, way.x) - atan2(forward.z, forward.x)
            var best = round(bearing / 45) % 8
            if best != frame then
              frame = best
              emit show_frame(frame = frame, page = page,
                              x = frame % 4 * 128, y = floor(frame / 4) * 128, width = 128, height = 128)
            end
          end
          yield
        end
      end

  # Unturned, the six icons have walls at: nowhere; north; north and east; north and south; all
  # but west; all four sides. Rotation is clockwise.
  charting:
    script: |
      var corner = vec(0, 0, 0)         -- the north-west corner of tile 0, 0
      var visited: points

      on enter_room(reference: body, column: number, row: number)
        corner = reference.position - vec(column, 0, row) * tile_size
      end

      function wall(middle: vec, x: number, z: number): number
        return 1 if ray(middle, middle + vec(x, 0, z) * tile_size * 0.6).hit else 0
      end

      function chart(tile: vec)
        var middle = corner + (tile + vec(0.5, 0, 0.5)) * tile_size
        middle.y = position.y
        var walls = (wall(middle, 0, -1) + 2 * wall(middle, 1, 0)
                     + 4 * wall(middle, 0, 1) + 8 * wall(middle, -1, 0))
        emit new_tile(column = tile.x, row = tile.z,
                      icon =          [0, 1, 1, 2, 1, 3, 2, 4, 1, 2, 3, 4, 2, 4, 4, 5][walls],
                      rotation = 90 * [0, 0, 1, 0, 2, 0, 1, 0, 3, 3, 1, 3, 2, 2, 1, 0][walls])
      end

      on start
        while true do
          yield                         -- first, so that the game can name the room
          var offset = (position - corner) / tile_size
          var tile = vec(floor(offset.x), 0, floor(offset.z))
          if not (tile in visited) then
            visited = visited + tile
            chart(tile)
          end
        end
      end
