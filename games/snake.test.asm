module SnakeTests
  -- A snake of three cells, from its head to its tail.
  action lay(s, head, middle, tail) := cell(s, 1) := head, cell(s, 2) := middle, cell(s, 3) := tail

  -- Yellow is to move, with red's tail to the east of its head and red's body to the north-east.
  --
  --   6  . . . R .
  --   5  . . . r .
  --   4  y y Y r .
  --      1 2 3 4 5
  action setUp :=
    lay(yellow, (3, 4), (2, 4), (1, 4)),
    lay(red, (4, 6), (4, 5), (4, 4)),
    lay(blue, (15, 15), (15, 14), (15, 13)),
    vitaminPos := (3, 3),
    current := yellow

  scenario "snakes start three cells long, apart from each other and the vitamin"
    expect all s in Seat : size(s) = 3, count(occupied) = 9, isFreeOfSnakes(vitaminPos)
  end

  scenario "a snake moves to a free cell, and then it is the next one's turn"
    given setUp
    move north
    expect getHead(yellow) = (3, 5), getTail(yellow) = (2, 4), size(yellow) = 3, current = red
  end

  scenario "a snake grows by the vitamin, and a new one appears on a free cell"
    given setUp
    move south
    expect getHead(yellow) = (3, 3), getTail(yellow) = (1, 4), size(yellow) = 4
    expect insideLimits(vitaminPos), isFreeOfSnakes(vitaminPos)
  end

  scenario "a snake may follow its own tail"
    given setUp
    given size(yellow) := 4, cell(yellow, 3) := (2, 5), cell(yellow, 4) := (3, 5)
    move north
    expect getHead(yellow) = (3, 5), getTail(yellow) = (2, 5), size(yellow) = 4
  end

  scenario "a snake grows by another's tail, and the other loses that cell"
    given setUp
    move east
    expect getHead(yellow) = (4, 4), size(yellow) = 4, getTail(red) = (4, 5), size(red) = 2
  end

  scenario "a snake that hits another's body stays and shrinks"
    given setUp
    given lay(yellow, (3, 5), (2, 5), (1, 5))
    move east
    expect getHead(yellow) = (3, 5), size(yellow) = 2, size(red) = 3
  end

  scenario "a snake that hits its own body stays and shrinks"
    given setUp
    move west
    expect getHead(yellow) = (3, 4), size(yellow) = 2, isFreeOfSnakes((1, 4))
  end

  scenario "a snake that hits the wall stays and shrinks"
    given setUp
    given lay(yellow, (1, 1), (2, 1), (3, 1))
    move west
    expect getHead(yellow) = (1, 1), size(yellow) = 2
  end

  scenario "a snake whose last cell is eaten is out, and its turn is skipped"
    given setUp
    given size(red) := 1, lay(red, (4, 4), undef, undef)
    move east
    expect setOfSnakes = {yellow, blue}, current = blue, not terminal
  end

  scenario "the match ends with one snake left, and who lasted longer ranks higher"
    given setUp
    given size(red) := 1, lay(red, (4, 4), undef, undef)
    given size(blue) := 1, lay(blue, (20, 20), undef, undef)
    move east
    move east
    expect terminal, ending = "one snake is left", tiebreak(blue) > tiebreak(red)
  end

  scenario "reaching the target size ends the match" with target = 4, rounds = 1
    given setUp
    move south
    expect terminal, score(yellow) = 4, score(red) = 3
  end

  scenario "the match ends when every snake has had its rounds" with target = 4, rounds = 1
    given setUp
    move north
    move north
    expect not terminal
    move north
    expect terminal, ending = "the rounds are over"
  end

  scenario "with hunger, a tail is an obstacle until the snake has eaten" with hunger = true
    given setUp
    move east
    expect getHead(yellow) = (3, 4), size(yellow) = 2, size(red) = 3
  end

  scenario "with hunger, a vitamin allows one bite" with hunger = true
    given setUp
    move south
    expect hungry(yellow)
    given lay(red, (6, 3), (5, 3), (4, 3)), vitaminPos := (20, 1), current := yellow
    move east
    expect size(yellow) = 5, size(red) = 2, not hungry(yellow)
  end
end
