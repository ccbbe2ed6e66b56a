module Count seats a, b controlled add : Seat -> 1..2 dynamic play : 0..9 = 0
  agent for each Seat play := min(9, play + add(self)) end
  terminal = play = 9 score(s) = 0 end
module Tests
  scenario "within" with seats = 2 given play := 1 move 2 play b against random within 3 steps
    forbid 1 expect play > 4 end
  scenario "for" play a for 2 steps allow 1, 2 end
end
