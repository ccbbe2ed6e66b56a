module RiverTests
  scenario "the goat is safe in the boat"
    move goat
    expect across = {goat}, boat = right, not terminal
  end

  scenario "only what is on the boat's bank can be carried"
    move goat
    expect { c in Cargo : legal(farmer, c) } = {nothing, goat}
  end

  scenario "the wolf eats the goat"
    move cabbage
    expect terminal, ending = "something was eaten", score(farmer) = 0
  end

  scenario "the goat eats the cabbage"
    move wolf
    expect terminal, score(farmer) = 0
  end

  scenario "seven crossings solve it"
    move goat  move nothing  move wolf  move goat  move cabbage  move nothing  move goat
    expect terminal, score(farmer) = 100
  end
end
