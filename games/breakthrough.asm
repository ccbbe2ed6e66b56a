-- Two armies of pawns advance on each other. A pawn steps one row forward,
-- straight or diagonally, and captures diagonally. The first player to reach
-- the far row, or to capture every pawn, wins.
module Breakthrough
  use Draw

  public param size : 5..16 = 8   -- cells along each side
  seats white, black

  type Cell = (x : 1..size, y : 1..size)
  type Way = enum { west, straight, east }
  type Move = (way : Way, from : Cell)

  -- The row that a seat starts from, and its opponent is heading for.
  public homeRow(s : Seat) = if s = white then 1 else size end
  row(y : 1..size) = { c in Cell : c.y = y }

  -- Where a seat's pawns stand.
  public dynamic pawns(s : Seat) : set of Cell = { c in Cell : abs(c.y - homeRow(s)) <= 1 }

  -- Where a move of seat s ends, which may be outside the board.
  public target(s : Seat, m : Move) : (x : Int, y : Int) =
    m.from + (ordinal(m.way) - 1, if s = white then 1 else -1 end)

  -- Which pawn to move, and which way.
  controlled advance : Seat -> Move
  legal(s, m) =
    m.from in pawns(s) and target(s, m) in Cell and target(s, m) not in pawns(s)
    and (m.way = straight implies target(s, m) not in pawns(next(s)))

  agent for each Seat
    let m = advance(self); to = target(self, m) in
      pawns(self) := pawns(self) - {m.from} + {Cell(to.x, to.y)},
      remove to from pawns(next(self))
    end
  end

  hasArrived(s : Seat) = pawns(s) & row(homeRow(next(s))) != {}
  hasWon(s : Seat) = hasArrived(s) or pawns(next(s)) = {}

  terminal = exists s in Seat : hasWon(s)
  ending = if exists s in Seat : hasArrived(s) then "a pawn broke through"
           else "one side has no pawns left" end
  score(s) = if hasWon(s) then 100 else 0 end

  observer
    drawBoard((size, size), "#a9794a"),
    forall s in Seat do
      drawPiece(pawns(s), s, size: 76, id: s),
      drawRing(pawns(s) & row(homeRow(next(s))), "gold", size: 90, width: 8)
    end,
    drawCaption(("white ", count(pawns(white)), " – ", count(pawns(black)), " black"))
  end
end
