-- Works out how likely its card is to win, raises with good odds, and now and then bluffs.

local BLUFF = 0.12   -- how often it raises with a bad card when nobody has raised
local RANKS = { jack = 1, queen = 2, king = 3 }

-- The five cards that are not ours, as ranks.
local function otherCards(mine)
  local cards = {}
  for _, rank in pairs(RANKS) do
    cards[#cards + 1] = rank
    if rank ~= mine then cards[#cards + 1] = rank end
  end
  return cards
end

local function strength(rank, shared)
  return rank == shared and 4 or rank
end

-- How often the opponent has raised in a round. The opener makes the odd bets.
local function theirRaises(game, round)
  local raises = 0
  for n = game.opener == game.me and 2 or 1, 4, 2 do
    if game.said(round, n) == "raise" then raises = raises + 1 end
  end
  return raises
end

-- The share of the pot that we can expect at a showdown, over all the deals that are still
-- possible. Each raise makes the deals in which the opponent is strong count for more.
local function equity(game)
  local mine, known = RANKS[game.card(game.me).rank], game.shared and RANKS[game.shared.rank]
  local early, late = theirRaises(game, 1), theirRaises(game, 2)
  local cards, won, total = otherCards(mine), 0, 0
  for i, theirs in ipairs(cards) do
    for j, shared in ipairs(cards) do
      if i ~= j and shared == (known or shared) then
        local we, they = strength(mine, shared), strength(theirs, shared)
        local weight = theirs ^ (early / 2) * they ^ late
        won = won + weight * (we > they and 1 or we == they and 0.5 or 0)
        total = total + weight
      end
    end
  end
  return won / total
end

function decide(game)
  local share, price = equity(game), game.toCall(game.me)
  local bluffs = price == 0 and math.random() < BLUFF
  if game.isLegal("raise") and (share > 0.55 or bluffs) then return "raise" end
  -- Calling pays if our share of the larger pot is worth the price.
  return share * (game.pot + price) >= price and "call" or "fold"
end
