-- Two players drop discs into columns in turn. Four in a line win.
module Connect4
  use Draw

  public param columns : 4..20 = 7
  public param rows : 4..20 = 6
  seats red, yellow

  type Column = 1..columns
  type Cell = (x : Column, y : 1..rows)
  type Axis = enum { across, upright, rising, falling }

  public dynamic discs(s : Seat) : set of Cell      -- where a seat's discs lie
  public dynamic filled(x : Column) : 0..rows = 0   -- how many discs a column holds
  public dynamic winner : Seat                      -- who has four in a line

  -- The column to drop a disc into.
  controlled drop : Seat -> Column
  legal(s, x) = filled(x) < rows

  along(a : Axis) =
    case a when across then (1, 0) when upright then (0, 1)
           when rising then (1, 1) when falling then (1, -1) end

  -- Does a line of four of these cells start at c?
  startsLine(cells : set of Cell, c : Cell, a : Axis) = all i in 0..3 : c + i * along(a) in cells

  agent for each Seat
    let x = drop(self); c = Cell(x, filled(x) + 1); mine = discs(self) + {c} in
      discs(self) := mine,
      filled(x) := c.y,
      if exists first in mine, a in Axis : startsLine(mine, first, a) then winner := self end
    end
  end

  terminal = winner != undef or count(discs(red) + discs(yellow)) = columns * rows
  ending = if winner != undef then "four in a line" else "the board is full" end
  score(s) = if winner = undef then 50 elseif winner = s then 100 else 0 end

  observer
    drawBoard((columns, rows), "#2456c4", pattern: "plain"),
    drawDisc(Cell, "night", size: 84),
    forall s in Seat, c in discs(s) do
      drawPiece(c, s, enter: (c.x, rows + 1))
    end,
    forall s in Seat, c in discs(s), a in Axis with startsLine(discs(s), c, a) do
      forall i in 0..3 do drawRing(c + i * along(a), "white", size: 84, width: 8) end
    end
  end
end
