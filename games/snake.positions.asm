-- Test positions for Snake bots. The bot is yellow, and capitals are heads.
module SnakePositions
  -- Yellow's head is at `head`, and its body lies straight behind it.
  action layYellow(head, d) :=
    direction(yellow) := d,
    forall i in 1..3 do cell(yellow, i) := head - (i - 1) * offset(d) end,
    current := yellow

  action layRed(head, middle, tail) :=
    cell(red, 1) := head, cell(red, 2) := middle, cell(red, 3) := tail

  action redIsFarAway := layRed((18, 18), (18, 17), (18, 16)), direction(red) := north

  scenario "does not hit the wall" with seats = 2, width = 20, height = 20
    given layYellow((1, 10), west), redIsFarAway, vitaminPos := (10, 10)
    play yellow
    expect size(yellow) = 3
  end

  scenario "finds the only way out of a corner" with seats = 2, width = 20, height = 20
    given layYellow((1, 1), south), redIsFarAway, vitaminPos := (1, 10)
    play yellow
    allow east
  end

  scenario "does not turn back into itself" with seats = 2, width = 20, height = 20
    given layYellow((10, 10), east), redIsFarAway, vitaminPos := (5, 10)
    play yellow
    forbid west
  end

  --   . . . R . .
  --   y y Y r . *
  --   . . . r . .
  scenario "does not hit another snake" with seats = 2, width = 20, height = 20
    given layYellow((5, 10), east), layRed((6, 11), (6, 10), (6, 9)), vitaminPos := (8, 10)
    play yellow
    expect size(yellow) = 3
  end

  scenario "eats the vitamin beside its head" with seats = 2, width = 20, height = 20
    given layYellow((5, 5), north), redIsFarAway, vitaminPos := (6, 5)
    play yellow
    expect size(yellow) = 4
  end

  -- Two snakes take turns, so yellow has eight moves for a way of five.
  scenario "fetches a vitamin behind it" with seats = 2, width = 20, height = 20
    given layYellow((6, 6), north), redIsFarAway, vitaminPos := (4, 3)
    play yellow within 15 steps
    expect size(yellow) = 4
  end
end
