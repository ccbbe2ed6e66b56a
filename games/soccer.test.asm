module SoccerTests
  keeper(s) = Player(s, 1)
  striker(s) = Player(s, 5)

  action put(p, spot, heading) := place(p) := spot, facing(p) := heading
  action give(p) := holder := p, ballPos := place(p) + along(facing(p), 60)
  action loose(spot, speed) := holder := undef, ballPos := spot, ballSpeed := speed

  -- Lines everybody up along the north wall, out of the way and looking at it.
  action clear := forall p in Player do put(p, (0, sideLine), 9), told(p) := (look, 9) end

  -- Most scenarios start as the two strikers are told what to do, which is last in a tick.
  -- One `step` then moves the players, and another the ball.

  scenario "the teams start as each other's image, but for who kicks off"
    expect ballPos = (0, 0), holder = striker(opener)
    expect all n in 1..4 : place(Player(red, n)) + place(Player(blue, n)) = (0, 0)
    expect all h in Heading : along(h, 77) + along((h + 18) mod 36, 77) = (0, 0)
  end

  scenario "a tick is an order for each player, and then everybody moves at once"
    move (run, 9), (run, 27)
    expect player(red) = (red, 2), place(keeper(red)) = home(keeper(red))
    move (look, 0), (look, 0)  move (look, 0), (look, 0)
    move (look, 0), (look, 0)  move (look, 0), (look, 0)
    step  step
    expect place(keeper(red)) = (-1850, 100), place(keeper(blue)) = (1850, -100)
    expect tick = 1, player(red) = keeper(red)
  end

  scenario "the holder is slower, and the wall stops a runner"
    given clear, shirt := 5
    given put(striker(red), (0, 0), 0), put(striker(blue), (900, -1150), 0)
    given give(striker(red))
    move (run, 0), (run, 27)  step  step
    expect place(striker(red)) = (75, 0), ballPos = (135, 0), place(striker(blue)) = (900, -1200)
  end

  scenario "a loose ball rolls on and slows down"
    given clear, loose((0, 0), (200, -100)), phase := rolling
    step
    expect ballPos = (200, -100), ballSpeed = (184, -92)
  end

  scenario "the ball rebounds from the wall beside the goal"
    given clear, loose((1900, 500), (200, 0)), phase := rolling
    step
    expect ballPos = (1900, 500), ballSpeed = (-184, 0), goals(red) = 0
  end

  scenario "a pass reaches a team-mate"
    given clear, shirt := 5
    given put(striker(red), (0, 0), 0), put(Player(red, 4), (0, -400), 9)
    given give(striker(red))
    move (pass, 27), (look, 0)  step  step
    expect holder = (red, 4), passes(red) = 1
  end

  scenario "an opponent in the way cuts a pass off"
    given clear, shirt := 5
    given put(striker(red), (0, 0), 0), put(striker(blue), (300, 80), 18)
    given give(striker(red))
    move (pass, 0), (look, 18)  step  step
    expect holder = striker(blue), passes(red) = 0, passes(blue) = 0
  end

  scenario "a shot between the posts is a goal, and the other team kicks off"
    given clear, shirt := 5
    given put(striker(red), (1600, 0), 0)
    given give(striker(red))
    move (shoot, 0), (look, 0)  step  step
    expect goals(red) = 1, goals(blue) = 0, scorer = red
    given tick := restartAt, phase := rolling
    step
    expect holder = striker(blue), ballPos = (0, 0), scorer = undef, goals(red) = 1
  end

  scenario "a keeper holds a shot that would pass another player"
    given clear, loose((1400, 0), (480, 0)), phase := rolling
    given put(striker(blue), (1520, 90), 18), put(keeper(blue), (1850, 90), 18)
    step
    expect holder = keeper(blue)
  end

  scenario "a tackle wins the ball and leaves its holder on the ground"
    given clear, shirt := 5
    given put(striker(red), (0, 0), 0), put(striker(blue), (350, 0), 18)
    given give(striker(red))
    move (run, 0), (tackle, 18)  step  step
    expect holder = striker(blue), down(striker(blue)) = 0, down(striker(red)) > 0
  end

  scenario "a tackle that is dodged leaves the tackler on the ground, where he cannot run"
    given clear, shirt := 5
    given put(striker(red), (0, 0), 0), put(striker(blue), (350, 0), 18)
    given give(striker(red))
    move (run, 27), (tackle, 18)  step  step
    expect holder = striker(red), down(striker(blue)) = recovery
    given shirt := 5
    move (look, 27), (run, 0)  step
    expect place(striker(blue)) = (200, 0)
  end

  scenario "a player sees ahead and hears what is near, but misses what is behind or far"
    given clear, loose((0, 0), (0, 0)), phase := rolling
    given put(striker(red), (-300, -600), 0),
          put(Player(blue, 1), (1500, -600), 0), put(Player(blue, 2), (700, -100), 0),
          put(Player(blue, 3), (-600, -600), 0), put(Player(blue, 4), (-1000, -600), 0),
          put(Player(blue, 5), (-200, 200), 0)
    step
    expect spotted(red) = {(blue, 2), (blue, 3)}
  end

  scenario "the other team kicks off the second half"
    given tick := ticks / 2, phase := rolling, loose((500, 500), (0, 0))
    step
    expect holder.team = next(opener), ballPos = (0, 0)
  end

  scenario "the match ends at full time"
    given tick := ticks - 1, phase := rolling, goals(blue) := 2
    step
    expect terminal, score(red) = 0, score(blue) = 2
  end
end
