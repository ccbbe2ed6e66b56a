module TicTacToeTests
  scenario "a marked cell is taken, and the turn passes"
    move (2, 2)
    expect marks(x) = {(2, 2)}, current = o, not legal(o, Cell(2, 2)), count(free) = 8
  end

  scenario "a diagonal wins"
    move (1, 3)  move (1, 1)  move (2, 2)  move (1, 2)
    expect not terminal
    move (3, 1)
    expect terminal, score(x) = 100, score(o) = 0
  end

  scenario "a column wins for the second player"
    given marks(x) := {(1, 1), (1, 2), (3, 3)}, marks(o) := {(2, 1), (2, 2)}, current := o
    move (2, 3)
    expect terminal, score(o) = 100
  end

  scenario "a full board without a line is a draw"
    given marks(x) := {(1, 1), (3, 3), (3, 2), (1, 3)}, marks(o) := {(2, 2), (1, 2), (3, 1), (2, 3)}
    move (2, 1)
    expect terminal, ending = "the board is full", score(x) = 50, score(o) = 50
  end
end
