//! Facts, patterns, and moves as terms.

use agon_core::FaultKind::{Error, Forbidden, Illegal};

use crate::support::*;

/// Runs `body` with `s` as the state after x, o and x have marked (1 1), (2 1) and (3 3).
#[track_caller]
fn midgame(body: &str, expected: &str) {
    let moves =
        "local s = game.after({ 'mark', 1, 1 }).after('(mark 2 1)').after({ 'mark', '3', 3 })";
    let body = format!("if game.step == 1 then {moves} {body} end");
    prints(&compile(source("tictactoe_gdl")), &body, expected);
}

#[test]
fn a_fact_is_a_list_with_numbers() {
    midgame(
        "local f = s.facts('cell', 2)[1] print(f, #f, f[1], f[2] + 1, f[4])",
        "(cell 2 1 o) 4 cell 3 o",
    );
    midgame("print(#s.facts(), #game.facts(), game.facts()[1])", "4 1 (control x)");
    midgame("print(s.facts('cell', 2)[1] == s.fork().facts('cell', 2)[1])", "true");
}

#[test]
fn patterns_test_and_match() {
    midgame(
        "print(s.holds('cell', 1, 1, 'x'), s.holds('cell', 1, 1, 'o'), s.holds('nothing'))",
        "true false false",
    );
    midgame("print(#s.facts('cell', '?', '?', 'x'), #s.facts('cell', nil, 1))", "2 2");
    midgame("print(#s.facts('cell', '?n', '?n'), s.holds({ 'CONTROL', 'o' }))", "2 true");
    midgame("print(s.holds(s.facts()[1]), s.holds('control', 'o', 'extra'))", "true false");
}

#[test]
fn a_pattern_may_be_text() {
    midgame(
        "print(#s.facts('(cell ?n ?n x)'), s.holds('(CELL 2 1 o)'), s.holds('(cell 2 2)'))",
        "2 true false",
    );
    midgame("print(s.holds({ 'cell', '2', '1' }), s.holds('(control o) '))", "true true");
    let game = compile(source("tictactoe_gdl"));
    for pattern in ["'(cell 1'", "'(cell))'", "'(a) (b)'", "('('):rep(999) .. (')'):rep(999)"] {
        faults(&game, &format!("game.holds({pattern})"), Error, "cannot be part of a pattern");
    }
}

#[test]
fn a_record_matches_whatever_the_order_of_its_fields() {
    let body = "print(game.holds('at', game.at), game.holds('at', { row = 5, column = 2 }))";
    prints(&asm(ROOK), body, "true false");
}

#[test]
fn a_move_is_a_term_a_list_or_text() {
    let harness = Harness::new(&compile(source("tictactoe_gdl")));
    for chosen in ["game.legal()[5]", "{ 'mark', 2, 2 }", "'(mark 2 2)'"] {
        let bot =
            harness.compile(&deciding(&format!("if game.step == 1 then return {chosen} end")));
        let record = harness.play(&[&bot, &harness.compile(&deciding(""))], 1);
        assert_eq!(
            (record.move_texts[0].as_str(), record.seats[0].faults.len()),
            ("(mark 2 2)", 0)
        );
    }
    faults(
        &harness.game,
        "return { 'mark', 4, 4 }",
        Illegal,
        "{\"mark\", 4, 4} is not a legal move",
    );
    faults(
        &harness.game,
        "local t = {} t[1], t[2] = t, t return t",
        Illegal,
        "is not a legal move",
    );
    faults(&harness.game, "game.legal()[1][2] = 3", Forbidden, "cannot be changed");
}

#[test]
fn asm_facts_end_with_their_value_and_are_public() {
    prints(&SNAKE, "print(game.holds('size', 'red', 3), #game.facts('cell', game.me))", "true 3");
    prints(&SNAKE, "print(game.holds('vitaminPos', game.vitaminPos))", "true");
}
