-- Leduc poker: a match of many hands, each with one hidden card per player.
--
-- The deck has two jacks, two queens and two kings. In a hand, both players pay
-- one chip and get a card. They bet, a shared card is turned up, and they bet
-- again. A pair with the shared card wins the pot, or else the higher card.
-- The score is the chips that a player has won, or minus those that he has lost.
module Leduc
  use Simultaneous, Draw

  public param hands : 1..10000 = 100     -- how many hands a match has
  seats red, blue
  fuel 200_000

  type Rank = enum { jack, queen, king }
  type Suit = enum { spades, hearts }
  type Card = (rank : Rank, suit : Suit)
  type Bet = enum { fold, call, raise }
  type Round = 1..2
  type Chips = -13 * hands..13 * hands

  public dynamic hand : 0..hands = 0              -- the number of this hand, from 1
  public dynamic chips(s : Seat) : Chips = 0      -- what a player has won in finished hands
  public dynamic stake(s : Seat) : 1..13 = 1      -- what he has put into this pot
  public dynamic opener : Seat                    -- who bets first in both rounds of this hand
  public dynamic shared : Card                    -- the card on the table, in the second round
  public dynamic said(r : Round, n : 1..4) : Bet  -- the n-th bet in a round of this hand
  public dynamic shown(s : Seat) : Card           -- his card in the hand before, if he showed it
  dynamic folded : Seat                           -- who has given up this hand

  -- A player's own card. The other sees it only at a showdown.
  hidden dynamic card(s : Seat) : Card
  visible card(s) to viewer when viewer = s or isShowdown

  -- BETTING

  public round : Round = if shared = undef then 1 else 2 end     -- which round of betting this is
  public pot = sum s in Seat : stake(s)                          -- the chips to be won
  public toCall(s : Seat) = max(stake(next(s)) - stake(s), 0)    -- what it costs to stay in
  public raiseSize = 2 * round                                   -- what a raise adds to that
  public raises = count n in 1..4 : said(round, n) = raise       -- how many this round has had
  betsMade = count n in 1..4 : said(round, n) != undef

  -- A round goes on until both have spoken and nobody owes anything.
  isBetting = folded = undef and (betsMade < 2 or stake(red) != stake(blue))
  speaker = if betsMade mod 2 = 0 then opener else next(opener) end

  -- To `call` when nothing is owed is to check. Only who owes can `fold`. A round has two raises.
  controlled bet : Seat -> Bet
  legal(s, b) = case b when fold then toCall(s) > 0 when raise then raises < 2 else true end

  agent for each Seat while isBetting and self = speaker
    said(round, betsMade + 1) := bet(self),
    case bet(self)
      when fold then folded := self
      when call then stake(self) := stake(next(self))
      when raise then stake(self) := stake(next(self)) + raiseSize
    end
  end

  -- THE DEALER

  deck = { c in Card : c != shared and all s in Seat : c != card(s) }   -- the cards not yet dealt
  action dealTo(s) := choose c in deck do card(s) := c end

  action startHand :=
    seq
      hand := hand + 1, shared := undef, folded := undef,
      forall s in Seat do card(s) := undef, stake(s) := 1 end,
      forall r in Round, n in 1..4 do said(r, n) := undef end;
      dealTo(red);
      dealTo(blue)
    end

  isShowdown = round = 2 and folded = undef and not isBetting
  isHandOver = folded != undef or isShowdown

  strength(s) = if card(s).rank = shared.rank then 3 else ordinal(card(s).rank) end
  wins(s) = if folded != undef then folded != s else strength(s) > strength(next(s)) end
  gain(s) =
    if not isHandOver then 0
    elseif wins(s) then stake(next(s))
    elseif wins(next(s)) then -stake(s)
    else 0 end

  agent dealer while not isBetting
    if isHandOver then
      forall s in Seat do
        chips(s) := chips(s) + gain(s),
        shown(s) := if isShowdown then card(s) else undef end
      end,
      opener := next(opener),
      startHand
    else
      choose c in deck do shared := c end
    end
  end

  -- A lot decides who opens the first hand. After that the players take turns.
  init choose s in Seat do opener := s end, startHand end

  -- For all that a player knows, the other holds any card that he cannot see.
  guess for viewer
    if card(next(viewer)) = undef then dealTo(next(viewer)) end
  end

  terminal = hand = hands and isHandOver
  ending = "all hands are played"
  score(s) = chips(s) + gain(s)

  -- DRAWING. The table is measured in tenths of a cell, from its middle.

  side(s) = if s = red then -1 else 1 end
  shoe = (0, 21)

  letter(c) = case c.rank when jack then "J" when queen then "Q" else "K" end
  action drawFaceUp(c, at, id) :=
    if c.suit = hearts then drawCard(at, "red", 230, id, (letter(c), "♥"), enter: shoe)
    else drawCard(at, "black", 230, id, (letter(c), "♠"), enter: shoe) end

  -- What a seat said last in this round, in a player's words.
  lastWord(s) =
    let n = if speaker = s then betsMade - 1 else betsMade end in
      if n < 1 then ""
      elseif said(round, n) = fold then "fold"
      elseif said(round, n) = raise then "raise"
      elseif raises = 0 then "check"
      else "call" end
    end

  action drawSeat(s) :=
    let x = 42 * side(s) in
      drawPiece((x - 12, 18), s, size: 45),
      drawText((x + 3, 18), (s, "  ", score(s)), "white", size: 45),
      if card(s) = undef then drawCard((x, 0), s, 230, (hand, s), enter: shoe)
      else drawFaceUp(card(s), (x, 0), (hand, s)) end,
      drawText((x, -19), lastWord(s), "white", size: 50),
      forall n in 0..stake(s) - 1 do
        drawPiece(((28 - 6 * (n / 5)) * side(s), 3 * (n mod 5) - 6), s, size: 56,
                  id: (hand, s, n), enter: (x, -19))
      end,
      if gain(s) > 0 then
        drawOutline((x - 9, -12), (x + 9, 12), "gold", size: 10),
        drawText((0, -19), (s, " wins ", gain(s)), "gold", size: 60),
        if gain(s) = 13 then drawEvent((s, " wins the largest pot"), s) end
      end
    end

  observer
    drawBoard((63, 27), "#0e131d", "plain", corner: (-63, -27), unit: 10, speed: 2),
    drawLine((-36, 0), (36, 0), "#5b3a22", size: 630),
    drawLine((-36, 0), (36, 0), "#17553b", size: 580),
    drawCard(shoe, "night", 110),
    drawOutline((-8, -11), (8, 11), "white", size: 10, opacity: 20),
    if shared != undef then drawFaceUp(shared, (0, 0), hand) end,
    forall s in Seat do drawSeat(s) end,
    drawCaption(("Hand ", hand, " of ", hands, "  ·  pot ", pot))
  end
end
