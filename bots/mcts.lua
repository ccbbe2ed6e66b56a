-- Monte Carlo tree search: tries moves, plays on at random, and prefers what scores well.
--
-- The tree holds moves and not states. Each round starts from a new fork, so it
-- also averages over chance and over guesses at what this seat cannot see.

local EXPLORATION = 0.7    -- how readily a move that looks worse gets another try
local RIVALRY = 0.9        -- below 1, so that it also wants points that all seats get
local PLAYOUT_STEPS = 200  -- a longer playout is scored where it stands

local lowest, highest = math.huge, -math.huge   -- the range of the leads seen so far

-- How far a seat is ahead of the others, on average.
local function lead(scores, seat)
  local sum, others = 0, 0
  for other, score in pairs(scores) do
    if other ~= seat then sum, others = sum + score, others + 1 end
  end
  return scores[seat] - RIVALRY * sum / math.max(others, 1)
end

-- The move to try next: one that is new, or else the best by the UCB1 formula.
local function pick(node, state)
  local moves = state.legal()
  local bonus = EXPLORATION * math.max(highest - lowest, 1) * math.sqrt(math.log(node.visits + 1))
  local best, bestValue, offset = nil, -math.huge, math.random(#moves)
  for i = 1, #moves do
    local move = moves[(i + offset) % #moves + 1]
    local child = node.children[move]
    if not child then return move end
    local value = child.total / child.visits + bonus / math.sqrt(child.visits)
    if value > bestValue then best, bestValue = move, value end
  end
  return best
end

-- Walks down the tree, adds one node, plays on from it, and records the scores on the way back.
local function explore(node, state)
  local scores
  if node.visits == 0 or state.terminal then
    scores = state.playouts(1, PLAYOUT_STEPS)
  else
    local move = pick(node, state)
    local child = node.children[move] or { visits = 0, total = 0, children = {} }
    scores = explore(child, state.after(move))
    local value = lead(scores, state.turn)
    if value < lowest then lowest = value end
    if value > highest then highest = value end
    child.total = child.total + value
    node.children[move] = child
  end
  node.visits = node.visits + 1
  return scores
end

-- The move that was tried most, and of several the one that scored best.
local function favourite(node)
  local best, bestChild = nil, { visits = 0 }
  for move, child in pairs(node.children) do
    local isTie = child.visits == bestChild.visits
    if child.visits > bestChild.visits or (isTie and child.total > bestChild.total) then
      best, bestChild = move, child
    end
  end
  return best
end

-- Running out of fuel is how the search ends: the last move that it set stands.
local function think(game)
  local reserve = game.matchFuel and game.matchFuel * 0.95
  local root = { visits = 1, children = {} }
  while not reserve or game.matchFuel > reserve do
    for _ = 1, 1 + root.visits // 16 do explore(root, game.fork()) end
    game.move = favourite(root)
  end
end

function decide(game)
  game.move = game.randomMove()
  if #game.legal() == 1 then return end
  -- Rules with secrets need not allow looking ahead.
  local finished, why = pcall(think, game)
  if not finished then print("no search:", why) end
end
