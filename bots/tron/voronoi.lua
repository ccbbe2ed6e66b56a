-- Turns to where it can reach the most cells before any other cycle does.

local DIRECTIONS = { "north", "east", "south", "west" }
local HORIZON = 600   -- how many cells a survey covers, so that large boards cost no more fuel
local ROUT = -60      -- a lead in cells from which there is no coming back

local neighbours = {}   -- for each cell met so far: the four positions around it

local function around(game, cell)
  if not neighbours[cell] then
    neighbours[cell] = {}
    for i, direction in ipairs(DIRECTIONS) do
      neighbours[cell][i] = game.newPosition(cell, direction)
    end
  end
  return neighbours[cell]
end

-- Floods the board from `start` and from the rivals' heads at once.
-- Gives how many more cells we reach first than they do.
local function territory(game, isFree, start, rivals)
  local queue, owner, lead = {}, { [start] = 1 }, 0
  for i, head in ipairs(rivals) do queue[i], owner[head] = head, -1 end
  for i, cell in ipairs(queue) do
    if i == #rivals then queue[#queue + 1] = start end
    if i > HORIZON then break end
    for _, p in ipairs(around(game, cell)) do
      if not owner[p] and isFree[p] then
        queue[#queue + 1], owner[p], lead = p, owner[cell], lead + owner[cell]
      end
    end
  end
  return lead
end

function decide(game)
  -- Asks the game about each position only once.
  local isFree = setmetatable({}, {
    __index = function(known, p)
      known[p] = game.isFree(p)
      return known[p]
    end,
  })
  local rivals, contested = {}, {}
  for _, seat in ipairs(game.racing) do
    if seat ~= game.me then
      rivals[#rivals + 1] = game.head(seat)
      for _, p in ipairs(around(game, game.head(seat))) do contested[p] = true end
    end
  end

  local highest = -math.huge
  for i, p in ipairs(around(game, game.head(game.me))) do
    if isFree[p] then
      local value = territory(game, isFree, p, rivals)
      -- A rival may enter the same cell and crash with us, which is better only than a rout.
      if contested[p] then value = math.min(value, ROUT) end
      -- Among equals, hugging a wall wastes the least room.
      for _, q in ipairs(around(game, p)) do value = value - (isFree[q] and 0.2 or 0) end
      value = value + math.random() / 10
      if value > highest then game.direction, highest = DIRECTIONS[i], value end
    end
  end
end
