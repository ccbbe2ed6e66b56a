-- The river crossing again, in ASM. A farmer must ferry a wolf, a goat and a
-- cabbage across. The boat holds the farmer and at most one of them. Left
-- alone, the wolf eats the goat, and the goat eats the cabbage.
module RiverAsm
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
end
