module LeducTests
  -- Red opens, and the players hold these ranks.
  action hold(mine, theirs) :=
    opener := red, card(red) := (mine, spades), card(blue) := (theirs, hearts)

  scenario "a hand starts with two different cards and a chip each"
    expect card(red) != card(blue), shared = undef, pot = 2, hand = 1
    expect { b in Bet : legal(opener, b) } = {call, raise}
  end

  scenario "after two checks the dealer turns up a third card"
    move call  move call  step
    expect round = 2, count({card(red), card(blue), shared}) = 3, speaker = opener, pot = 2
  end

  scenario "a round has two raises, of two chips and then of four"
    given hold(king, jack)
    move raise  move raise
    expect stake(red) = 3, stake(blue) = 5, not legal(red, raise)
    move call  step
    move raise  move raise  move call
    expect pot = 26, isShowdown
  end

  scenario "a fold loses the stake, shows no card, and the other opens the next hand"
    given hold(king, jack)
    move call  move raise  move fold
    expect score(red) = -1, score(blue) = 1, not isShowdown
    step
    expect hand = 2, opener = blue, chips(blue) = 1, shown(red) = undef, pot = 2
  end

  scenario "the higher card wins, and both are shown"
    given hold(king, queen)
    move raise  move call  step
    given shared := (jack, spades)
    move call  move call  step
    expect chips(red) = 3, chips(blue) = -3, shown(blue) = (queen, hearts)
  end

  scenario "a pair beats a higher card"
    given hold(king, jack), shared := (jack, spades)
    move call  move call
    expect score(blue) = 1
  end

  scenario "equal ranks split the pot"
    given hold(queen, queen), shared := (king, spades)
    move raise  move call
    expect isShowdown, score(red) = 0, score(blue) = 0
  end

  scenario "the last hand ends the match, and counts"
    given hold(king, jack), hand := hands, chips(red) := 5, chips(blue) := -5
    move raise  move fold
    expect terminal, score(red) = 6, score(blue) = -6
  end
end
