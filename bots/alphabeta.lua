-- Alpha-beta search that looks ever deeper, with a transposition table.
--
-- It assumes that all other seats play against it. It suits games without
-- chance or secrets; in others it searches one guess at how things will go.

local me, others
local known      -- the transposition table: what earlier searches found, by a state's hash
local cutShort   -- whether this search has stopped anywhere before the end of the game

-- How far we are ahead of the best other seat.
local function evaluate(state)
  local rival
  for _, seat in ipairs(others) do rival = math.max(rival or -math.huge, state.score(seat)) end
  return state.score(me) - (rival or 0)
end

-- The state's value and best move. A value outside alpha..beta is only a bound.
local function search(state, depth, alpha, beta)
  if state.terminal then return evaluate(state) end
  if depth == 0 then
    cutShort = true
    return evaluate(state)
  end

  local key = state.hash()
  local entry = known[key]
  if entry and entry.depth == depth then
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
    local value = search(state.after(move), depth - 1, low, high)
    if not best or (ours and value > best) or (not ours and value < best) then
      best, bestMove = value, move
      if ours then low = math.max(low, best) else high = math.min(high, best) end
      if low >= high then break end
    end
  end

  known[key] = {
    depth = depth,
    move = bestMove,
    low = best > alpha and best or -math.huge,
    high = best < beta and best or math.huge,
  }
  return best, bestMove
end

function decide(game)
  game.move = game.randomMove()
  if #game.legal() == 1 then return end

  me, others, known = game.me, {}, {}
  for _, seat in ipairs(game.seats) do
    if seat ~= me then others[#others + 1] = seat end
  end

  -- Running out of fuel may end the search: the move of the last whole depth stands.
  local reserve = game.matchFuel and game.matchFuel * 0.97
  local root, depth = game.fork(), 0
  repeat
    depth, cutShort = depth + 1, false
    local _, move = search(root, depth, -math.huge, math.huge)
    game.move = move
  until not cutShort or (reserve and game.matchFuel < reserve)
end
