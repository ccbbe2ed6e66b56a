-- Goes for the nearest food: the vitamin, or the spot where a rival's tail is about to be.

local DIRECTIONS = { "north", "east", "south", "west" }
local SIGHT = 7   -- how many moves ahead it plans

local function distance(p, q)
  return math.abs(p.x - q.x) + math.abs(p.y - q.y)
end

-- For each cell of a snake, on which of our moves it will be that snake's tail; and whose it is.
local function survey(game)
  local tailAt, owner = {}, {}
  for _, snake in ipairs(game.setOfSnakes) do
    local size = game.size(snake)
    for i = 1, size do
      local p = game.cell(snake, i)
      tailAt[p], owner[p] = size - i + 1, snake
    end
  end
  return tailAt, owner
end

-- Where to go if no food is in sight: to the vitamin if we are nearest, or else to the middle.
local function destination(game, head)
  local middle = { x = (game.width + 1) / 2, y = (game.height + 1) / 2 }
  if not game.vitaminPos then return middle end
  for _, snake in ipairs(game.setOfSnakes) do
    if distance(game.getHead(snake), game.vitaminPos) < distance(head, game.vitaminPos) then
      return middle
    end
  end
  return game.vitaminPos
end

-- Breadth-first search, in which snakes' cells come free as time passes.
function decide(game)
  local me, vitamin, head = game.me, game.vitaminPos, game.getHead(game.me)
  local mayBite = not game.hunger or game.hungry(me)
  local tailAt, owner = survey(game)
  local frontier, first = { head }, {}

  for move = 1, SIGHT do
    local reached = {}
    for _, from in ipairs(frontier) do
      for _, direction in ipairs(DIRECTIONS) do
        local p = game.newPosition(from, direction)
        if not first[p] and p ~= head and game.insideLimits(p) then
          local isTail = tailAt[p] == move
          if p == vitamin or (isTail and owner[p] ~= me and mayBite) then
            return first[from] or direction
          elseif (tailAt[p] or 0) < move or (isTail and owner[p] == me) then
            first[p] = first[from] or direction
            reached[#reached + 1] = p
          end
        end
      end
    end
    if #reached == 0 then break end
    frontier = reached
  end

  -- Of the ways that stay open longest, take the one that passes nearest to the destination.
  local goal, best, shortest = destination(game, head), nil, math.huge
  for _, p in ipairs(frontier) do
    if distance(p, goal) < shortest then best, shortest = first[p], distance(p, goal) end
  end
  return best
end
