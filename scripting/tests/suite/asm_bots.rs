//! Bots in ASM.

use agon_core::FaultKind::{Error, Forbidden, Fuel, Illegal, Load, Memory};
use agon_core::SeatRecord;
use agon_scripting::Submission;

use crate::support::{Harness, Rules, SNAKE, asm, compile, has_fault, printed, source};

/// A bot whose agent has this rule, from line 2 on.
fn run(game: &Rules, rule: &str) -> SeatRecord {
    let text = format!("module Bot dynamic n : Int = 0 agent decide\n{rule}\nend end");
    Harness::new(game).alone(&Submission::single("bot.asm", text), 1)
}

#[test]
fn a_bot_keeps_its_functions_for_a_match() {
    let seat = run(&SNAKE, "n := n + 1, print(n, self)");
    assert_eq!(
        seat.log.iter().map(|line| &*line.text).collect::<Vec<_>>(),
        ["0 yellow", "1 yellow"]
    );
}

#[test]
fn an_update_of_the_game_is_refused_when_the_bot_is_compiled() {
    for rule in ["vitaminPos := getHead(self)", "size(self) := 9", "remove red from setOfSnakes"] {
        has_fault(&run(&SNAKE, rule), Load, "bot.asm:2: ");
    }
    has_fault(&run(&SNAKE, "print(outAfter(self))"), Load, "bot.asm:2: ");
    has_fault(&run(&SNAKE, "print(getHed(self))"), Load, "getHead");
}

#[test]
fn a_bot_cannot_move_for_another_seat() {
    let seat = run(&SNAKE, "direction(red) := west");
    assert!(matches!(seat.faults[0].kind, Load | Forbidden), "{:?}", seat.faults);
}

#[test]
fn faults_name_the_line() {
    has_fault(&run(&SNAKE, "while n >= 0 do n := n + 1 end"), Fuel, "bot.asm:1: out of fuel");
    has_fault(&run(&SNAKE, "n := 1 / n"), Error, "bot.asm:2: ");
    has_fault(
        &run(&SNAKE, "direction(self) := east, direction(self) := west"),
        Error,
        "bot.asm:2: ",
    );
    let cards = asm("module Cards
        seats a, b
        hidden dynamic card(s : Seat) : 1..9 = 5
        visible card(s) to viewer when s = viewer
        dynamic bids : 0..2 = 0
        controlled bid : Seat -> 1..9
        legal(s, n) = n <= card(s)
        agent for each Seat bids := bids + 1 end
        terminal = bids = 2
        score(s) = 0
      end");
    assert_eq!(run(&cards, "bid(self) := card(self)").faults, []);
    let sees = r#"print(game.canSee("card", self), game.canSee("card", b))"#;
    assert_eq!(printed(&run(&cards, sees)), "true false");
    has_fault(&run(&cards, "bid(self) := 6"), Illegal, "bot.asm:2: 6 is not a legal move");
    has_fault(&run(&cards, "bid(self) := card(b)"), Forbidden, "bot.asm:2: ");
}

#[test]
fn a_bot_looks_ahead_with_the_members_of_every_language() {
    let ahead = "let s = game.after(east) in
        print(s.turn, s.turns(self), turns(self), s.getHead(self).x - getHead(self).x),
        print(s.legal, s.acting, s.terminal, s.score(red), s.isLegal(west), s.move),
        print(game.hash = game.fork.hash, s.hash = game.hash, game.playouts(self, 4, 1) >= 8)
      end";
    let shown = printed(&run(&SNAKE, ahead));
    let lines: Vec<&str> = shown.lines().collect();
    assert_eq!(lines[0], "red 1 0 1");
    assert!(lines[1].starts_with("{north, east, south, west} {red} false 3 true "), "{shown}");
    assert_eq!(lines[2], "true false true");
    has_fault(&run(&SNAKE, "print(game.getHed(self))"), Load, "did you mean `getHead`?");
    has_fault(&run(&SNAKE, "print(vitaminPos.x(1))"), Load, "takes 0 arguments");
}

#[test]
fn states_count_against_memory_and_last_for_one_decision() {
    let bot = |rule: &str| {
        let text = format!("module Bot dynamic kept : State agent decide\n{rule}\nend end");
        let mut harness = Harness::new(&SNAKE);
        (harness.limits.fuel, harness.limits.memory) = (1 << 30, 4 << 20);
        harness.alone(&Submission::single("bot.asm", text), 1)
    };
    has_fault(&bot("while true do kept := game.fork end"), Memory, "bot.asm:2: out of memory");
    let late = bot("if kept = undef then kept := game.fork else print(kept.width) end");
    has_fault(&late, Error, "lasts only for the decision that made it");
}

#[test]
fn a_move_from_an_earlier_part_of_a_seq_stands_when_the_fuel_ends() {
    let seat = run(&SNAKE, "seq move := east; while n >= 0 do n := n + 1 end end");
    assert_eq!((seat.faults, seat.decisions), (vec![], vec![1_000_000; 2]));
}

#[test]
fn choose_asks_the_game_once_for_each_candidate() {
    let rule = "forall i in 1..400 do
        choose d in Direction with d != west and game.randomMove = d do print(d) end
      end";
    let seat = run(&SNAKE, rule);
    let count = |text| seat.log.iter().filter(|line| line.text == text).count();
    // Each has a third of the 58% of 800 draws that find any.
    assert!(["north", "east", "south"].map(count).iter().all(|n| (115..195).contains(n)));
    assert_eq!(count("west"), 0);
}

#[test]
fn a_seat_is_also_one_of_the_games_agents() {
    assert_eq!(
        printed(&run(&SNAKE, "print(size(red), current = self, red = current)")),
        "3 true false"
    );
}

#[test]
fn a_bot_may_need_tables() {
    let rule = "choose m in legalMoves do move := m end,
        choose k in 1..99 do print(sum i in 1..k : i * i mod 7) end";
    assert_eq!(run(&SNAKE, rule).faults, []);
}

#[test]
fn in_gdl_moves_are_numbers_and_facts_are_asked_for() {
    let gdl = compile(source("tictactoe_gdl"));
    let centre = r#"if game.step = 1 then
        choose m in legalMoves with game.after(m).holds("cell", 2, 2, "x") do move := m end
      else print(game.holds("cell", 2, 2, self), game.holds("cell", 2, 2, "o")) end"#;
    assert_eq!(printed(&run(&gdl, centre)), "true false");
    has_fault(&run(&gdl, "move := min(legalMoves) + 20"), Illegal, "bot.asm:2: ");
    has_fault(&run(&gdl, "print(game.after(99).score)"), Error, "99 is no move");
}
