-- Plays as a team: one player goes for the ball, the others find space, and passes find them.

local MEMORY = 6          -- for how many ticks an opponent out of sight is taken to stay put
local SHOT_RANGE = 1300   -- from further away, the keeper has time to get to any shot
local PASS_RANGE = 1700   -- a longer pass gets so slow that anybody can cut it off
local SAFE = 200          -- a ball that clears the opponents by this much is out of their reach

local game                -- as given to the latest decision
local seen = {}           -- for each opponent: where he was last seen, and in which tick
local attacking = false   -- whether we were the last to hold the ball

local function distance(a, b)
  return math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2)
end

-- The vector a + b * times.
local function plus(a, b, times)
  return { x = a.x + b.x * times, y = a.y + b.y * times }
end

-- The point so far up the pitch and to the left, as our team sees it from either end.
local function spot(up, left)
  local forward = game.forward(game.me)
  return { x = up * forward, y = left * forward }
end

-- How far up the pitch a point is.
local function progress(point)
  return point.x * game.forward(game.me)
end

-- The order to do `act` from one point towards another. A heading counts tens of degrees.
local function order(act, from, to)
  local degrees = math.deg(math.atan(to.y - from.y, to.x - from.x))
  return { act = act, heading = math.floor(degrees / 10 + 0.5) % 36 }
end

-- Runs to `there`, and once there watches the ball.
local function goTo(here, there)
  if distance(here, there) > 60 then return order("run", here, there) end
  return order("look", here, game.ballPos)
end

-- Where the opponents who are on their feet were last seen, forgetting old news.
local function opponents()
  for _, p in ipairs(game.spotted(game.me)) do
    seen[p] = game.down(p) <= 1 and { at = game.place(p), tick = game.tick } or nil
  end
  local places = {}
  for _, news in pairs(seen) do
    if game.tick - news.tick <= MEMORY then places[#places + 1] = news.at end
  end
  return places
end

-- How far the nearest of `foes` is from a point, up to 600.
local function space(point, foes)
  local least = 600
  for _, foe in ipairs(foes) do least = math.min(least, distance(point, foe)) end
  return least
end

-- By how much a ball from `from` to `to` stays clear of foes who run to cut it off,
-- up to SAFE.
local function clearance(from, to, speed, foes)
  local least, length = SAFE, distance(from, to)
  for gone = 150, length, 100 do
    local point = plus(from, plus(to, from, -1), gone / length)
    least = math.min(least, space(point, foes) - game.runSpeed * (gone // speed))
  end
  return least
end

-- What it is worth to have the ball at a point: it should be near their goal, and unmarked.
local function worth(point, foes)
  return space(point, foes) - distance(point, spot(game.goalLine - 500, 0))
end

-- Shoots if there is a good chance, and otherwise passes or dribbles to the best point.
local function withBall(here)
  local foes, best, bestWorth = opponents(), nil, -math.huge
  local function consider(act, to, value)
    if value > bestWorth then best, bestWorth = order(act, here, to), value end
  end

  for _, side in ipairs({ -0.6, 0.6 }) do
    local corner = spot(game.goalLine, side * game.post)
    if distance(here, corner) < SHOT_RANGE and math.abs(here.y) < 900 then
      consider("shoot", corner, 500 + 4 * clearance(here, corner, game.shotSpeed, foes))
    end
  end
  for _, mate in ipairs(game.squad(game.me)) do
    local there = game.place(mate)
    local length = distance(here, there)
    if mate.number > 1 and game.down(mate) == 0 and length > 400 and length < PASS_RANGE
      and clearance(here, there, game.passSpeed, foes) > SAFE / 2 then
      consider("pass", there, worth(there, foes))
    end
  end
  local risk = space(here, foes) < 300 and 700 or 0   -- of being tackled while we dribble
  for heading = 0, 33, 3 do
    local there = plus(here, game.along(heading, 150), 1)
    if math.abs(there.x) < game.goalLine and math.abs(there.y) < game.sideLine then
      consider("run", there, worth(there, foes) - risk)
    end
  end
  return best
end

-- The first point on the ball's way that a player at `here` can get to in time.
local function meeting(here)
  local ball, speed = game.ballPos, game.ballSpeed
  for ticks = 1, 12 do
    ball, speed = plus(ball, speed, 1), plus(speed, speed, game.momentum / 100 - 1)
    ball.x = math.max(-game.goalLine, math.min(ball.x, game.goalLine))
    ball.y = math.max(-game.sideLine, math.min(ball.y, game.sideLine))
    if distance(here, ball) <= game.runSpeed * ticks + 100 then break end
  end
  return ball
end

-- Whether no team-mate is nearer to where he would meet the ball. The keeper stays in his area.
local function isFirstToBall(player)
  local function way(p)
    local here = game.place(p)
    local there = meeting(here)
    local mustStay = p.number == 1 and game.players > 1
      and distance(there, game.goal(game.me)) > game.area
    return mustStay and math.huge or distance(here, there) + game.runSpeed * game.down(p)
  end
  local own = way(player)
  for _, mate in ipairs(game.squad(game.me)) do
    if way(mate) < own then return false end
  end
  return own < math.huge
end

-- The keeper stands between the ball and the goal, or where a shot is going to pass him.
local function keepGoal(here)
  local ball, speed, goal = game.ballPos, game.ballSpeed, game.goal(game.me)
  if progress(speed) < -game.runSpeed then
    local crossing = plus(ball, speed, (here.x - ball.x) / speed.x)
    if math.abs(crossing.y) < game.post + 100 then
      local mustDive = distance(here, crossing) > 220 and distance(here, ball) < 800
      return mustDive and order("tackle", here, crossing) or goTo(here, crossing)
    end
  end
  return goTo(here, plus(goal, plus(ball, goal, -1), 150 / math.max(distance(ball, goal), 150)))
end

-- A player's place in the formation, which moves with the ball. In attack it opens out,
-- and he picks the point nearby that a pass would reach most safely.
local function station(player)
  local home, ball = game.home(player), game.ballPos
  local up = progress(home) + 0.55 * progress(ball) + (attacking and 1550 or 200)
  local base = { x = spot(up, 0).x, y = home.y * (attacking and 1.2 or 0.6) + ball.y * 0.25 }
  if not attacking then return base end

  local foes, best, bestValue = opponents(), base, -math.huge
  for heading = 0, 30, 6 do
    local there = plus(base, game.along(heading, 300), 1)
    local value = worth(there, foes) / 4 + clearance(ball, there, game.passSpeed, foes)
    if value > bestValue then best, bestValue = there, value end
  end
  return best
end

-- Called once per tick for each of our players.
function decide(latest)
  game = latest
  local player, holder = game.player(game.me), game.holder
  local here = game.place(player)
  if holder then attacking = holder.team == game.me end

  if game.scorer then return goTo(here, game.home(player)) end
  if holder == player then return withBall(here) end
  local ballIsFast = distance(game.ballSpeed, spot(0, 0)) > 2 * game.runSpeed
  if player.number == 1 and ballIsFast then return keepGoal(here) end
  if not (holder and attacking) and isFirstToBall(player) then
    if not holder then return order("run", here, meeting(here)) end
    local ahead = plus(game.ballPos, game.along(game.facing(holder), game.dribbleSpeed), 1)
    return order(distance(here, ahead) < 200 and "tackle" or "run", here, ahead)
  end
  if player.number == 1 then return keepGoal(here) end
  return goTo(here, station(player))
end
