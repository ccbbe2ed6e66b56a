-- Plays any legal move, all equally likely.
function decide(game)
  return game.randomMove()
end
