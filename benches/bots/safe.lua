-- Goes in the last direction that is safe. Nearly all of its time is spent in calls to the rules.
function decide(game)
  local head = game.getHead(game.me)
  for _, way in ipairs(game.legal()) do
    local ahead = game.newPosition(head, way)
    if game.insideLimits(ahead) and game.isFreeOfSnakes(ahead) then
      game.direction = way
    end
  end
end
