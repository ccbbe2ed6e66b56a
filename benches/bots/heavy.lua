-- Computes without calling the rules: path finding, recursion, sorting and strings.
-- The benchmark sets ROUNDS, and runs the same text in plain Lua.
local SIZE = 40

local function distances(start)
  local distance, queue, first = { [start] = 0 }, { start }, 1
  while queue[first] do
    local cell = queue[first]
    first = first + 1
    for _, other in ipairs({ cell - 1, cell + 1, cell - SIZE, cell + SIZE }) do
      if other >= 0 and other < SIZE * SIZE and other % 7 ~= 3 and not distance[other] then
        distance[other] = distance[cell] + 1
        queue[#queue + 1] = other
      end
    end
  end
  return queue, distance
end

local function negamax(position, depth)
  if depth == 0 then return position % 201 - 100 end
  local best = -math.huge
  for move = 1, 4 do
    best = math.max(best, -negamax((position * 31 + move) % 1000003, depth - 1))
  end
  return best
end

function compute()
  local sum = 0
  for round = 1, ROUNDS do
    local cells, distance = distances(round % SIZE)
    table.sort(cells, function(a, b) return distance[a] * 4096 - a < distance[b] * 4096 - b end)
    local keys = {}
    for i = 1, math.min(#cells, 200) do keys[i] = cells[i] // SIZE .. "," .. cells[i] % SIZE end
    sum = sum + #table.concat(keys, ";") + negamax(round, 7)
  end
  print(sum)
end

local done = false
function decide(game)
  if not done then compute() end
  done = true
  return game.legal()[1]
end
