-- Alpha-beta search that looks ever deeper, with a transposition table.
--
-- It assumes that all other seats play against it. It suits games without
-- chance or secrets; in others it searches one guess at how things will go.

local me, others
local known      -- the transposition table: what earlier searches found, by a state's hash
local horizon    -- how many steps ahead this search looks
local cutShort   -- whether this search has stopped anywhere before the end of the game

-- How far we are ahead of the best other seat.
local function evaluate(state)
  local rival
  for _, seat in ipairs(others) do rival = math.max(rival or -math.huge, state.score(seat)) end
  return state.score(me) - (rival or 0)
end

local search

-- The value of a move. A rival who moves in the same step is taken to know ours, and to reply.
local function try(state, move, depth, alpha, beta)
  local acting = state.turn == me and state.acting
  if not acting or #acting ~= 2 then return (search(state.after(move), depth, alpha, beta)) end
  local weAreFirst, worst = acting[1] == me, math.huge
  for _, reply in ipairs(state.legal(acting[weAreFirst and 2 or 1])) do
    local outcome = weAreFirst and state.after(move, reply) or state.after(reply, move)
    worst = math.min(worst, (search(outcome, depth, alpha, math.min(beta, worst))))
    if worst <= alpha then break end
  end
  return worst
end

-- The state's value and best move. A value outside alpha..beta is only a bound.
function search(state, depth, alpha, beta)
  if state.terminal then return evaluate(state) end
  if depth == 0 then
    cutShort = true
    return evaluate(state)
  end

  local key = state.hash()
  local entry = known[key]
  if entry and entry.depth == depth and entry.horizon == horizon then
    if entry.low >= beta or entry.low == entry.high then return entry.low, entry.move end
    if entry.high <= alpha then return entry.high, entry.move end
  end

  -- The move that was best before goes first, since it is likely to cut off the others.
  local moves = state.legal()
  for i, move in ipairs(moves) do
    local j = math.random(i)
    moves[i], moves[j] = moves[j], move
  end
  for i, move in ipairs(moves) do
    if entry and move == entry.move then moves[1], moves[i] = move, moves[1] end
  end

  local ours, low, high = state.turn == me, alpha, beta
  local best, bestMove
  for _, move in ipairs(moves) do
    local value = try(state, move, depth - 1, low, high)
    if not best or (ours and value > best) or (not ours and value < best) then
      best, bestMove = value, move
      if ours then low = math.max(low, best) else high = math.min(high, best) end
      if low >= high then break end
    end
  end

  known[key] = {
    depth = depth,
    horizon = horizon,
    move = bestMove,
    low = best > alpha and best or -math.huge,
    high = best < beta and best or math.huge,
  }
  return best, bestMove
end

-- Running out of fuel may end the search: the move of the last whole depth stands.
local function think(game)
  me, others, known, horizon = game.me, {}, {}, 0
  for _, seat in ipairs(game.seats) do
    if seat ~= me then others[#others + 1] = seat end
  end

  local reserve = game.matchFuel and game.matchFuel * 0.97
  local root = game.fork()
  repeat
    horizon, cutShort = horizon + 1, false
    local _, move = search(root, horizon, -math.huge, math.huge)
    game.move = move
  until not cutShort or (reserve and game.matchFuel < reserve)
end

function decide(game)
  game.move = game.randomMove()
  if #game.legal() == 1 then return end
  -- Rules with secrets need not allow looking ahead.
  local finished, why = pcall(think, game)
  if not finished then print("no search:", why) end
end
