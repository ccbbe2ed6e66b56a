module BreakthroughTests
  scenario "white has 22 first moves"
    expect count(pawns(white)) = 16, count(pawns(black)) = 16
    expect (count m in Move : legal(white, m)) = 22
  end

  scenario "white goes up the board and black down"
    move (straight, (1, 2))
    move (west, (8, 7))
    expect (1, 3) in pawns(white), (1, 2) not in pawns(white), (7, 6) in pawns(black)
  end

  scenario "a pawn captures diagonally, and not straight"
    given pawns(white) := {(4, 4)}, pawns(black) := {(4, 5), (5, 5)}
    expect not legal(white, Move(straight, (4, 4)))
    move (east, (4, 4))
    expect pawns(white) = {(5, 5)}, pawns(black) = {(4, 5)}
  end

  scenario "reaching the far row wins"
    given pawns(white) := {(1, 7)}, pawns(black) := {(8, 5)}
    move (straight, (1, 7))
    expect terminal, score(white) = 100, score(black) = 0
  end

  scenario "capturing the last pawn wins"
    given pawns(white) := {(4, 4)}, pawns(black) := {(3, 5)}
    move (west, (4, 4))
    expect terminal, score(white) = 100
  end
end
