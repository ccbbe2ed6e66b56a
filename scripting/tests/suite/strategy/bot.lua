-- Of the safe directions, the first that comes nearest to the vitamin.
function decide(game)
  local head, goal = game.getHead(game.me), game.vitaminPos
  local shortest = math.huge
  for _, direction in ipairs(game.legal()) do
    local p = game.newPosition(head, direction)
    if game.insideLimits(p) and game.isFreeOfSnakes(p) then
      local distance = math.abs(p.x - goal.x) + math.abs(p.y - goal.y)
      if distance < shortest then shortest, game.direction = distance, direction end
    end
  end
end
