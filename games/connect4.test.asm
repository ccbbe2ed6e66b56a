module Connect4Tests
  scenario "a disc falls onto the one before"
    move 4  move 4
    expect discs(red) = {(4, 1)}, discs(yellow) = {(4, 2)}, filled(4) = 2
  end

  scenario "a full column takes no more"
    move 1  move 1  move 1  move 1  move 1  move 1
    expect not legal(red, 1), legal(red, 2), not terminal
  end

  scenario "four on top of each other win"
    move 1  move 2  move 1  move 2  move 1  move 2  move 1
    expect terminal, score(red) = 100, score(yellow) = 0
  end

  scenario "filling the gap in a row wins"
    move 4  move 4  move 5  move 5  move 7  move 7  move 6
    expect winner = red
  end

  scenario "a rising diagonal wins"
    move 1  move 2  move 2  move 3  move 4  move 3  move 3  move 4  move 7  move 4  move 4
    expect winner = red
  end

  scenario "a falling diagonal wins"
    move 7  move 6  move 6  move 5  move 4  move 5  move 5  move 4  move 1  move 4  move 4
    expect winner = red
  end

  scenario "a line does not go round the edge"
    move 6  move 6  move 7  move 7  move 1  move 1  move 2
    expect not terminal
  end

  scenario "a full board without a line is a draw" with columns = 4, rows = 4
    move 1  move 2  move 3  move 4  move 1  move 2  move 3  move 4
    move 2  move 1  move 4  move 3  move 2  move 1  move 4  move 3
    expect terminal, score(red) = 50, score(yellow) = 50
  end
end
