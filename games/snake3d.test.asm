module Snake3DTests
  -- A snake of three cells in a row, with its tail to the west of its head.
  action lay(s, head) := forall i in 1..3 do cell(s, i) := head - (i - 1, 0, 0) end

  -- Yellow is to move, with red's tail above its head and the vitamin below.
  action setUp :=
    lay(yellow, (3, 3, 3)), lay(red, (5, 3, 4)), lay(blue, (9, 9, 7)),
    vitaminPos := (3, 3, 2), current := yellow

  scenario "snakes start apart, half way up"
    expect count(occupied) = 9, all c in occupied : c.z = 4
  end

  scenario "a snake dives for the vitamin"
    given setUp
    move down
    expect getHead(yellow) = (3, 3, 2), size(yellow) = 4, isFreeOfSnakes(vitaminPos)
  end

  scenario "a snake bites a tail above it"
    given setUp
    move up
    expect getHead(yellow) = (3, 3, 4), size(yellow) = 4, size(red) = 2
  end

  scenario "a snake passes beneath another"
    given setUp
    move east
    expect getHead(yellow) = (4, 3, 3), size(yellow) = 3, size(red) = 3
  end

  scenario "the ceiling is a wall"
    given setUp
    given current := blue
    move up
    expect getHead(blue) = (9, 9, 7), size(blue) = 2
  end
end
