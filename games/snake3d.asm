-- Snake in a cube. The snakes can also go up and down; the rest of the rules
-- are those of Snake, whose module this one builds on.
module Snake3D
  use Snake, Draw

  override param width : 5..40 = 9        -- cells from west to east
  override param height : 5..40 = 9       -- cells from south to north
  public param levels : 2..40 = 7         -- cells from the floor to the ceiling

  override type Direction = enum { north, east, south, west, up, down }
  override type Position = (x : Int, y : Int, z : Int)
  override type Cell = (x : 1..width, y : 1..height, z : 1..levels)

  override offset(d : Direction) =
    case d when north then (0, 1, 0) when south then (0, -1, 0)
           when east then (1, 0, 0) when west then (-1, 0, 0)
           when up then (0, 0, 1) when down then (0, 0, -1) end

  -- The snakes start as in Snake, half way up.
  override startCell(x, y) = (x, y, (levels + 1) / 2)

  override observer
    drawBoard(max(Cell), "#183642", pace: count(setOfSnakes), speed: 5 * seats),
    drawCamera(turn: 25, tilt: 22),
    drawStar(vitaminPos, "lime"),
    forall s in Seat do
      forall i in 1..size(s) do drawPath(cell(s, i), s, size: 60, id: s, taper: 65) end,
      drawFace(getHead(s), s, id: s, facing: offset(direction(s))),
      if size(s) = 0 then drawEvent((s, " is out"), s) end
    end
  end
end
