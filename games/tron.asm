-- Light cycles race across a grid, all moving at once, and leave walls behind
-- them. A cycle that hits a wall, the edge or another cycle is out. The one
-- that lasts longest wins.
module Tron
  use Simultaneous, Draw

  -- Cells along each side. An odd number gives a middle cell, where good bots all crash.
  public param size : 5..100 = 20
  seats 2..4 = 2 named blue, orange, green, purple

  type Direction = enum { north, east, south, west }
  type Position = (x : Int, y : Int)
  type Cell = (x : 1..size, y : 1..size)

  -- The cycles start opposite each other, each near the middle of an edge.
  near = size / 5 + 1
  far = size + 1 - near
  start(s : Seat) : Cell =
    case ordinal(s) when 0 then (near, (size + 1) / 2) when 1 then (far, size / 2 + 1)
                    when 2 then (size / 2 + 1, near) else ((size + 1) / 2, far) end

  -- Where the cycle goes next. Every direction is always legal.
  controlled direction(s : Seat) : Direction =
    case ordinal(s) when 0 then east when 1 then west when 2 then north else south end

  public dynamic racing : set of Seat = Seat                   -- the cycles that are still in
  public dynamic head(s : Seat) : Cell = start(s)              -- where a cycle is
  public dynamic trail(s : Seat) : set of Cell = {start(s)}    -- its wall, head included

  -- The position next to p in direction d, which may be outside the board.
  public newPosition(p : Position, d : Direction) : Position =
    p + case d when north then (0, 1) when east then (1, 0)
               when south then (0, -1) when west then (-1, 0) end

  -- Is p on the board and without a wall?
  public isFree(p : Position) = p in Cell and all s in Seat : p not in trail(s)

  ahead(s) = newPosition(head(s), direction(s))

  agent for each Seat while self in racing
    let p = ahead(self) in
      if forfeited(self) or not isFree(p) or exists s in racing : s != self and ahead(s) = p then
        remove self from racing
      else
        head(self) := p,
        insert p into trail(self)
      end
    end
  end

  terminal = count(racing) <= 1
  ending = if racing = {} then "the last cycles crashed together" else "one cycle is left" end
  score(s) = count(trail(s))

  observer
    drawBoard((size, size), "#0b1020", pattern: "lines"),
    forall s in Seat do
      drawBox(trail(s), s, opacity: 30),
      drawBox(trail(s), s, size: 66),
      if s in racing then
        drawPiece(head(s), s, size: 110, id: s, facing: ahead(s) - head(s))
      else
        drawStar(head(s), "white", size: 130), drawEvent((s, " crashes"), s)
      end
    end
  end
end
