-- Runs one of three algorithms in each decision, and prints its result.

local function breadthFirst(side)
  local dx, dy = { 0, 1, 0, -1 }, { 1, 0, -1, 0 }
  local distance, queue, next = {}, { 0 }, 1
  for cell = 0, side * side - 1 do distance[cell] = -1 end
  distance[0] = 0
  while next <= #queue do
    local cell = queue[next]
    next = next + 1
    for d = 1, 4 do
      local x, y = cell % side + dx[d], cell // side + dy[d]
      if x >= 0 and x < side and y >= 0 and y < side and distance[y * side + x] < 0 then
        distance[y * side + x] = distance[cell] + 1
        queue[#queue + 1] = y * side + x
      end
    end
  end
  return distance[side * side - 1]
end

local function insertionSort(count)
  local items = {}
  for i = 0, count - 1 do items[i + 1] = i * 7919 % 1009 end
  for i = 2, count do
    local item, j = items[i], i
    while j > 1 and items[j - 1] > item do
      items[j] = items[j - 1]
      j = j - 1
    end
    items[j] = item
  end
  return items[count // 2 + 1]
end

local function minimax(sticks)
  local best = -1
  for taken = 1, 3 do
    if taken <= sticks then
      local value = -minimax(sticks - taken)
      if value > best then best = value end
    end
  end
  return best
end

function decide(game)
  local side, turn = game.width, game.turns(game.me)
  if turn == 0 then print(breadthFirst(side))
  elseif turn == 1 then print(insertionSort(side * 10))
  else print(minimax(side - 7)) end
end
