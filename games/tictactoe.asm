-- Two players mark cells of a 3 by 3 board in turn. Three in a line win.
module TicTacToe
  use Draw
  seats x, o

  type Cell = (x : 1..3, y : 1..3)

  public dynamic marks(s : Seat) : set of Cell   -- the cells that a seat has marked
  public free = Cell - marks(x) - marks(o)       -- the cells that nobody has marked

  -- The cell to mark.
  controlled mark : Seat -> Cell
  legal(s, c) = c in free

  agent for each Seat
    insert mark(self) into marks(self)
  end

  -- Lines 1 to 3 are the columns, 4 to 6 the rows, 7 and 8 the diagonals.
  public line(n : 1..8) =
    { c in Cell : if n <= 3 then c.x = n
                  elseif n <= 6 then c.y = n - 3
                  elseif n = 7 then c.x = c.y
                  else c.x + c.y = 4 end }

  public hasLine(s : Seat) = exists n in 1..8 : line(n) subset marks(s)   -- has s won?

  terminal = free = {} or exists s in Seat : hasLine(s)
  ending = if exists s in Seat : hasLine(s) then "three in a line" else "the board is full" end
  score(s) = if hasLine(s) then 100 elseif hasLine(next(s)) then 0 else 50 end

  observer
    drawBoard((3, 3), pattern: "lines"),
    forall s in Seat, n in 1..8 with line(n) subset marks(s) do
      drawBox(line(n), s, size: 86, opacity: 20)
    end,
    drawCross(marks(x), x, size: 62),
    drawRing(marks(o), o, size: 52, width: 11)
  end
end
