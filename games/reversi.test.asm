module ReversiTests
  scenario "black has four first moves, and each turns one disc"
    expect count(choices(black)) = 4
    move min(choices(black))
    expect count(discs(black)) = 4, count(discs(white)) = 1
  end

  scenario "a disc turns every line that it closes, and no open one"
    given discs(black) := {(4, 1), (3, 3)},
          discs(white) := {(2, 1), (3, 1), (2, 2), (1, 2), (1, 3)}
    move (1, 1)
    expect discs(white) = {(1, 2), (1, 3)}, count(discs(black)) = 6
  end

  scenario "a line does not go round the edge"
    given discs(black) := {(1, 2), (2, 1)}, discs(white) := {(8, 1), (1, 8)}
    expect choices(black) = {}
  end

  scenario "a player who cannot place a disc passes"
    given discs(black) := {(1, 1), (1, 8)}, discs(white) := {(2, 1), (2, 8)}
    move (3, 1)
    expect choices(white) = {}, not terminal
    step
    move (3, 8)
    expect terminal, ending = "neither player can move", score(black) = 100, score(white) = 0
  end
end
