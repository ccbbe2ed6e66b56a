-- Test positions for Connect Four bots. Red moves first.
module Connect4Positions
  scenario "takes the win in a column" with columns = 7, rows = 6
    move 2  move 5  move 2  move 6  move 2  move 5
    play red
    expect winner = red
  end

  scenario "takes the win in the gap of a row" with columns = 7, rows = 6
    move 4  move 4  move 5  move 5  move 7  move 7
    play red
    expect winner = red
  end

  scenario "takes the win on a diagonal" with columns = 7, rows = 6
    move 1  move 2  move 2  move 3  move 4  move 3  move 3  move 4  move 7  move 4
    play red
    expect winner = red
  end

  scenario "blocks a column" with columns = 7, rows = 6
    move 6  move 1  move 6  move 2  move 6
    play yellow
    allow 6
  end

  scenario "blocks a row" with columns = 7, rows = 6
    move 1  move 1  move 2  move 2  move 3
    play yellow
    allow 4
  end

  scenario "wins rather than blocks" with columns = 7, rows = 6
    move 7  move 1  move 7  move 1  move 7  move 1
    play red
    expect winner = red
  end

  --   y y y . . . .
  --   r r y . . r r
  scenario "does not play below the other's winning cell" with columns = 7, rows = 6
    move 1  move 3  move 2  move 1  move 6  move 2  move 7  move 3
    play red
    forbid 4
  end

  -- Three in a row with both ends open cannot be stopped.
  scenario "wins in two moves" with columns = 7, rows = 6
    move 3  move 3  move 4  move 4
    play red against alphabeta within 3 steps
    expect winner = red
  end
end
