-- Goes for the corners, which can never be flipped, and leaves the opponent few moves.

-- What a disc is worth, by how far it is from the nearest edge one way and the other.
-- A disc next to a corner lets the opponent in.
local WORTH = {
  { 100, -20, 10 },
  { -20, -50, -2 },
  { 10, -2, 0 },
}
local MOBILITY = 8   -- what each move that the opponent has costs us

local function worth(game, cell)
  local function depth(n) return math.min(n, game.size + 1 - n, #WORTH) end
  return WORTH[depth(cell.x)][depth(cell.y)]
end

-- How good a state is for `me`, with the other to move.
local function judge(game, state, me, other)
  local mine, theirs, replies = state.discs(me), state.discs(other), state.choices(other)
  -- Discs change hands so often that their number counts only when the board is nearly full.
  local lateness = ((#mine + #theirs) / game.size ^ 2) ^ 8
  local value, bestReply = 20 * lateness * (#mine - #theirs) - MOBILITY * #replies, 0
  for _, cell in ipairs(mine) do value = value + worth(game, cell) end
  for _, cell in ipairs(theirs) do value = value - worth(game, cell) end
  for _, cell in ipairs(replies) do bestReply = math.max(bestReply, worth(game, cell)) end
  return value - bestReply
end

function decide(game)
  local other, highest = game.me == "black" and "white" or "black", -math.huge
  for _, cell in ipairs(game.legal()) do
    local value = judge(game, game.after(cell), game.me, other) + math.random() / 10
    if value > highest then game.place, highest = cell, value end
  end
end
