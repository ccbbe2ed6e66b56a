//! Bots in ASM.

use agon_core::FaultKind::{Error, Forbidden, Fuel, Illegal, Load};
use agon_core::SeatRecord;
use agon_scripting::Submission;

use crate::support::{Rules, SNAKE, Table, asm, compile, has_fault, source};

/// A bot whose agent has this rule, from line 2 on.
fn run(game: &Rules, rule: &str) -> SeatRecord {
    let text = format!("module Bot dynamic n : Int = 0 agent decide\n{rule}\nend end");
    Table::new(game).alone(&Submission::single("bot.asm", text), 1)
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
    has_fault(&run(&compile(source("tictactoe_gdl")), "skip"), Load, "ASM");
}

#[test]
fn a_bot_cannot_move_for_another_seat() {
    let seat = run(&SNAKE, "direction(red) := west");
    assert!(matches!(seat.faults[0].kind, Load | Forbidden), "{:?}", seat.faults);
}

#[test]
fn faults_name_the_line() {
    has_fault(&run(&SNAKE, "while n >= 0 do n := n + 1 end"), Fuel, "bot.asm:2: out of fuel");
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
    has_fault(&run(&cards, "bid(self) := 6"), Illegal, "bot.asm:2: 6 is not a legal move");
    has_fault(&run(&cards, "bid(self) := card(b)"), Forbidden, "bot.asm:2: ");
}
