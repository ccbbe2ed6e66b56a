module SnakeTests
  scenario "a snake that hits the wall shrinks" with seats = 2, width = 10
    given current := yellow, forall i in 1..3 do cell(yellow, i) := (i, 1) end
    move west
    expect size(yellow) = 2, getHead(yellow) = (1, 1)
  end
end
