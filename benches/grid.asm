-- A walk from one corner of a grid to the other: a game with any number of states.
module Grid
  param width : 2..100000 = 100
  param height : 2..100000 = 100
  seats walker

  type Way = enum { north, east, south, west }

  public dynamic x : 1..width = 1
  public dynamic y : 1..height = 1

  controlled way : Seat -> Way
  legal(s, w) =
    case w when north then y < height when east then x < width
           when south then y > 1 when west then x > 1 end

  agent for each Seat
    case way(self) when north then y := y + 1 when east then x := x + 1
                   when south then y := y - 1 when west then x := x - 1 end
  end

  terminal = x = width and y = height
  score(s) = if x = width and y = height then 100 else 0 end
end
