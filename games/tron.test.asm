module TronTests
  action put(s, c) := head(s) := c, trail(s) := {c}

  scenario "both cycles move at once and leave walls"
    given put(blue, (5, 5)), put(orange, (9, 9))
    move east, south
    expect trail(blue) = {(5, 5), (6, 5)}, head(orange) = (9, 8), not isFree((9, 9))
  end

  scenario "the edge puts a cycle out"
    given put(blue, (1, 5))
    move west, west
    expect terminal, racing = {orange}, score(orange) > score(blue)
  end

  scenario "a cycle that turns back hits its own wall"
    move east, west
    move west, west
    expect racing = {orange}
  end

  scenario "two cycles that enter one cell are both out"
    given put(blue, (5, 5)), put(orange, (7, 5))
    move east, west
    expect racing = {}, score(blue) = score(orange)
  end

  scenario "two cycles cannot swap places"
    given put(blue, (5, 5)), put(orange, (6, 5))
    move east, west
    expect racing = {}
  end

  scenario "the others race on when one of three is out" with seats = 3
    given put(blue, (1, 1))
    move south, west, north
    expect racing = {orange, green}, not terminal
    move west, north
    expect not isFree((1, 1))
  end
end
