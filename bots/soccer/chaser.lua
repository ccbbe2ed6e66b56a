-- Everybody but the keeper runs after the ball, and whoever gets it makes for the goal.

local function distance(a, b)
  return math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2)
end

-- The order to do `act` from one point towards another. A heading counts tens of degrees.
local function order(act, from, to)
  local degrees = math.deg(math.atan(to.y - from.y, to.x - from.x))
  return { act = act, heading = math.floor(degrees / 10 + 0.5) % 36 }
end

-- Called once per tick for each of our players.
function decide(game)
  local player = game.player(game.me)
  local here, ball, holder = game.place(player), game.ballPos, game.holder
  local target = { x = game.forward(game.me) * game.goalLine, y = 0 }

  if holder == player then
    local kicks = player.number == 1 or distance(here, target) < 1100
    return order(kicks and "shoot" or "run", here, target)
  elseif holder and holder.team ~= game.me and distance(here, ball) < 200 then
    return order("tackle", here, ball)
  elseif player.number == 1 and game.players > 1 and distance(here, ball) > 300 then
    local home = game.home(player)
    return distance(here, home) > 60 and order("run", here, home) or order("look", here, ball)
  end
  return order("run", here, ball)
end
