-- The river crossing again, in ASM. A farmer must ferry a wolf, a goat and a
-- cabbage across. The boat holds the farmer and at most one of them. Left
-- alone, the wolf eats the goat, and the goat eats the cabbage.
module RiverAsm
  use Draw
  seats farmer

  type Bank = enum { left, right }
  type Cargo = enum { nothing, wolf, goat, cabbage }
  things = {wolf, goat, cabbage}

  public dynamic boat : Bank = left                 -- where the farmer is
  public dynamic across : set of Cargo = {}         -- what has reached the right bank

  -- The bank that a thing is on.
  public bank(c : Cargo) : Bank = if c in across then right else left end

  -- What to take along.
  controlled carry : Seat -> Cargo
  legal(s, c) = c = nothing or bank(c) = boat

  agent for each Seat
    boat := if boat = left then right else left end,
    if carry(self) in things then
      if boat = left then insert carry(self) into across
      else remove carry(self) from across end
    end
  end

  alone(a : Cargo, b : Cargo) = bank(a) = bank(b) and bank(a) != boat
  eaten = alone(wolf, goat) or alone(goat, cabbage)

  terminal = eaten or across = things
  ending = if eaten then "something was eaten" else "everything is across" end
  score(s) = if across = things then 100 else 0 end

  coat(c) = case c when wolf then "grey" when goat then "white" else "lime" end

  observer
    drawBoard((7, 3), "grass"),
    drawBox((3, 1), "#2f7fd0", to: (5, 3)),
    let mooring = (if boat = left then 3 else 5 end, 2) in
      drawDisc(mooring, "brown", size: 100, id: "boat"),
      drawPiece(mooring, farmer, size: 70, id: farmer, text: farmer)
    end,
    forall c in things do
      drawPiece((if c in across then 6 else 2 end, ordinal(c)), coat(c), id: c, text: c)
    end
  end
end
