-- Advances where its pawns cover each other, captures what it safely can, and guards its home row.

-- How many pawns of a seat could capture on a cell.
local function attackers(game, seat, cell)
  local count = 0
  for _, pawn in ipairs(game.pawns(seat)) do
    local rowAhead = game.target(seat, { way = "straight", from = pawn }).y
    if rowAhead == cell.y and math.abs(pawn.x - cell.x) == 1 then count = count + 1 end
  end
  return count
end

local function hasPawn(game, seat, cell)
  for _, pawn in ipairs(game.pawns(seat)) do
    if pawn.x == cell.x and pawn.y == cell.y then return true end
  end
  return false
end

local function judge(game, move, me, other)
  local to = game.target(me, move)
  local rowsGone = math.abs(to.y - game.homeRow(me))
  if to.y == game.homeRow(other) then return math.huge end

  local value = rowsGone
  -- The nearer to our home row a pawn has come, the more urgent it is to capture it.
  if hasPawn(game, other, to) then value = value + 20 + 200 / rowsGone end
  -- A pawn that moves diagonally was one of the cell's defenders itself.
  local defenders = attackers(game, me, to) - (move.way == "straight" and 0 or 1)
  if attackers(game, other, to) > defenders then value = value - 30 end
  if move.from.y == game.homeRow(me) then value = value - 10 end
  return value
end

function decide(game)
  local other, highest = game.me == "white" and "black" or "white", -math.huge
  for _, move in ipairs(game.legal()) do
    local value = judge(game, move, game.me, other) + math.random()
    if value > highest then game.advance, highest = move, value end
  end
end
