-- Snakes take turns on a grid. They grow by eating the vitamin or another
-- snake's tail, and shrink when they hit something or are bitten. The first
-- to reach the target size wins.
module Snake
  use Fair

  public param width : 5..200 = 20        -- cells from west to east
  public param height : 5..200 = 20       -- cells from south to north
  public param target : 4..1000 = 20      -- the size that wins
  public param rounds : 1..100000 = 500   -- turns per snake
  public param hunger : Bool = false      -- must a snake eat a vitamin before each bite?
  seats 2..8 = 3 named yellow, red, blue, green, purple, orange, cyan, pink
  invariant seats <= width, "each snake needs a column of its own to start in"

  type Direction = enum { north, east, south, west }
  type Position = (x : Int, y : Int)
  type Cell = (x : 1..width, y : 1..height)

  -- Where the snake goes on its turn. Every direction is always legal.
  controlled direction : Seat -> Direction = north

  public dynamic setOfSnakes : set of Seat = Seat         -- the snakes that are still in
  public dynamic size(s : Seat) : 0..target = 3           -- how many cells the snake has
  public dynamic cell(s : Seat, i : 1..target) : Cell     -- its i-th cell; 1 is the head
  public dynamic vitaminPos : Cell                        -- where the vitamin lies
  public dynamic hungry(s : Seat) : Bool = false          -- with `hunger`: may it bite?
  public dynamic turns(s : Seat) : 0..rounds = 0          -- how many turns it has had
  dynamic outAfter(s : Seat) : 0..seats * rounds          -- the step in which it went out

  public getHead(s : Seat) = cell(s, 1)                   -- the snake's first cell
  public getTail(s : Seat) = cell(s, max(size(s), 1))     -- the snake's last cell
  public getDirection(s : Seat) = direction(s)            -- where it went on its last turn

  offset(d : Direction) =
    case d when north then (0, 1) when east then (1, 0)
           when south then (0, -1) when west then (-1, 0) end
  occupied = { cell(s, i) : s in Seat, i in 1..size(s) }

  -- The position next to p in direction d, which may be outside the board.
  public newPosition(p : Position, d : Direction) : Position = p + offset(d)
  public insideLimits(p : Position) = p in Cell           -- is p on the board?
  public isFreeOfSnakes(p : Position) = p not in occupied -- is no snake on p?
  public isSnakeTail(p : Position) =                      -- is p the last cell of some snake?
    exists s in setOfSnakes : getTail(s) = p

  action advance(s, p, length) :=
    cell(s, 1) := p,
    forall i in 2..length do cell(s, i) := cell(s, i - 1) end

  action moveToPosition(s, p) := advance(s, p, size(s))
  action growToPosition(s, p) := advance(s, p, size(s) + 1), size(s) := size(s) + 1

  action cut(s, length) :=
    size(s) := length,
    forall i in length + 1..size(s) do cell(s, i) := undef end,
    if length = 0 then remove s from setOfSnakes, outAfter(s) := sum t in Seat : turns(t) end

  action shrink(s) := cut(s, size(s) - 1)

  action defNewVitaminPos :=
    choose p in Cell - occupied - {vitaminPos} do vitaminPos := p
    ifnone vitaminPos := undef end

  action tryMoveTo(p) :=
    if p = vitaminPos then
      growToPosition(self, p), defNewVitaminPos, hungry(self) := hunger
    elseif isFreeOfSnakes(p) or p = getTail(self) then
      moveToPosition(self, p)
    elseif isSnakeTail(p) and (hungry(self) or not hunger) then
      forall s in setOfSnakes do
        if getTail(s) = p then shrink(s) end
      end,
      growToPosition(self, p), hungry(self) := false
    else
      shrink(self)
    end

  agent for each Seat while self in setOfSnakes
    turns(self) := turns(self) + 1,
    let p = newPosition(getHead(self), getDirection(self)); in
      if forfeited(self) then cut(self, 0)
      elseif insideLimits(p) then tryMoveTo(p)
      else shrink(self) end
    end
  end

  startCell(x, y) = (x, y)   -- for a variant with other cells to override

  -- The snakes start in evenly spaced columns, facing north and south in turn.
  action place(s, lane) :=
    let x = (2 * (lane + 1) * (width + 1) + seats + 1) / (2 * seats + 2);
        d = if lane mod 2 = 0 then north else south end;
        y = if d = north then height / 8 + 3 else height - height / 8 - 2 end in
      direction(s) := d,
      forall i in 1..3 do cell(s, i) := startCell(x, y) - (i - 1) * offset(d) end
    end

  -- Lots decide who gets which column and who moves first, so no seat is favoured.
  init
    seq
      choose shift in 1..seats, first in Seat do
        forall s in Seat do place(s, (ordinal(s) + shift) mod seats) end,
        current := first
      end;
      choose p in Cell - occupied do vitaminPos := p end
    end
  end

  fullGrown = exists s in Seat : size(s) = target
  terminal = fullGrown or count(setOfSnakes) <= 1 or turns(current) = rounds
  ending = if fullGrown then "a snake reached the target size"
           elseif count(setOfSnakes) <= 1 then "one snake is left"
           else "the rounds are over" end
  score(s) = size(s)
  tiebreak(s) = if s in setOfSnakes then 0 else outAfter(s) end

  observer
    draw board(to: max(Cell), fill: "#183642", pace: count(setOfSnakes)),
    draw star(at: vitaminPos, fill: "lime"),
    forall s in Seat do
      forall i in 1..size(s) do draw path(at: cell(s, i), fill: s, id: s, size: 80, taper: 60) end,
      draw face(at: getHead(s), fill: s, id: s, facing: offset(direction(s)), tongue: 30),
      if size(s) = 0 then draw event(text: (s, " is out"), fill: s) end
    end
  end
end
