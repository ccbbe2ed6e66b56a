-- Finds a shortest way around the snakes to the vitamin, and bites the tails that it passes.

local DIRECTIONS = { "north", "east", "south", "west" }

local function distance(p, q)
  return math.abs(p.x - q.x) + math.abs(p.y - q.y)
end

-- A* search. Gives the first direction of a shortest way to `goal`, if there is one.
-- A step either leads closer or makes the way two longer, so two stacks serve as its queue.
local function firstStep(game, head, goal)
  local closer, detours, visited = { { at = head } }, {}, {}
  while #closer > 0 do
    local node = table.remove(closer)
    if node.at == goal then return node.first end
    if not visited[node.at] then
      visited[node.at] = true
      for _, direction in ipairs(DIRECTIONS) do
        local p = game.newPosition(node.at, direction)
        if not visited[p] and game.insideLimits(p) and game.isFreeOfSnakes(p) then
          local stack = distance(p, goal) < distance(node.at, goal) and closer or detours
          stack[#stack + 1] = { at = p, first = node.first or direction }
        end
      end
    end
    if #closer == 0 then closer, detours = detours, closer end
  end
end

-- Whether another snake's head is nearer to p than ours.
local function isTaken(game, head, p)
  for _, snake in ipairs(game.setOfSnakes) do
    if distance(game.getHead(snake), p) < distance(head, p) then return true end
  end
  return false
end

-- The free direction that leads nearest to the middle, and into no dead end if it can.
local function towardsMiddle(game, head)
  local middle = { x = (game.width + 1) / 2, y = (game.height + 1) / 2 }
  local best, lowest = nil, math.huge
  for _, direction in ipairs(DIRECTIONS) do
    local p = game.newPosition(head, direction)
    if game.insideLimits(p) and game.isFreeOfSnakes(p) then
      local cost = distance(p, middle) + 1000
      for _, onward in ipairs(DIRECTIONS) do
        local q = game.newPosition(p, onward)
        if game.insideLimits(q) and game.isFreeOfSnakes(q) then cost = distance(p, middle) end
      end
      if cost < lowest then best, lowest = direction, cost end
    end
  end
  return best
end

-- The direction of a rival's tail next to our head, if there is one that we may eat.
local function bite(game, head)
  if game.hunger and not game.hungry(game.me) then return end
  for _, direction in ipairs(DIRECTIONS) do
    local p = game.newPosition(head, direction)
    if game.isSnakeTail(p) and p ~= game.getTail(game.me) then return direction end
  end
end

-- If a rival will reach the vitamin first, the middle is the best place to wait for the next.
function decide(game)
  local head, vitamin = game.getHead(game.me), game.vitaminPos
  local tail = bite(game, head)
  if tail then return tail end
  -- On a large board the search may use up the fuel, so a move is set before it.
  game.direction = towardsMiddle(game, head) or game.direction
  if vitamin and not isTaken(game, head, vitamin) then
    game.direction = firstStep(game, head, vitamin) or game.direction
  end
end
