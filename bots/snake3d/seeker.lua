-- Makes for the vitamin if it can be the first there, and keeps out of dead ends.

local function distance(p, q)
  return math.abs(p.x - q.x) + math.abs(p.y - q.y) + math.abs(p.z - q.z)
end

local function isOpen(game, p)
  return game.insideLimits(p) and game.isFreeOfSnakes(p)
end

-- The vitamin, unless another snake is nearer to it. Then the middle, to wait for the next one.
local function destination(game, head)
  local vitamin = game.vitaminPos
  for _, snake in ipairs(game.setOfSnakes) do
    if not vitamin or distance(game.getHead(snake), vitamin) < distance(head, vitamin) then
      return { x = (game.width + 1) / 2, y = (game.height + 1) / 2, z = (game.levels + 1) / 2 }
    end
  end
  return vitamin
end

-- Whether a snake that enters p finds at least `needed` open cells from there on.
local function hasRoom(game, directions, p, needed)
  local cells, found = { p }, { [p] = true }
  for _, cell in ipairs(cells) do
    if #cells >= needed then return true end
    for _, direction in ipairs(directions) do
      local q = game.newPosition(cell, direction)
      if not found[q] and isOpen(game, q) then cells[#cells + 1], found[q] = q, true end
    end
  end
  return false
end

function decide(game)
  local head, directions = game.getHead(game.me), game.legal()
  local goal, needed, lowest = destination(game, head), math.min(game.size(game.me), 30), math.huge
  for _, direction in ipairs(directions) do
    local p = game.newPosition(head, direction)
    if isOpen(game, p) then
      -- The random part only breaks ties, so that the snake uses all three dimensions.
      local cost = distance(p, goal) + math.random() / 2
      if not hasRoom(game, directions, p, needed) then cost = cost + 1000 end
      if cost < lowest then game.direction, lowest = direction, cost end
    end
  end
end
