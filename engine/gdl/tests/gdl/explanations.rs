//! Answers to "why".

use agon_gdl::Evaluation;
use insta::assert_snapshot;

use crate::{TestMatch, source};

const SHEET: &str = "(role a) (init (at 1))
(road 1 2) (road 2 1) (road 2 3)
(<= (reach ?y) (reach ?x) (road ?x ?y))
(<= (reach ?x) (true (at ?x)))
(<= (legal a (go ?y)) (true (at ?x)) (road ?x ?y) (not (true (seen ?y))))
(<= (next (at ?y)) (does a (go ?y)))
(<= (next (seen ?x)) (true (at ?x)))
(<= terminal (true (at 3)))
(<= (goal a 100) (reach 3))";

/// The answer to `question`, at the start or after one move.
fn why(mv: Option<&str>, question: &str) -> String {
    why_in(SHEET, mv, question)
}

fn why_in(sheet: &str, mv: Option<&str>, question: &str) -> String {
    let mut table = TestMatch::on(Evaluation::Adaptive, sheet);
    let before = table.machine.facts(None).unwrap();
    let moves = mv.map(|text| [table.game.move_value(table.read(text)[0])]);
    mv.inspect(|text| table.play(text));
    let arrival = moves.as_ref().map(|moves| (&before[..], &moves[..]));
    match agon_gdl::why(&source(sheet), &table.machine.facts(None).unwrap(), arrival, question) {
        Ok(proofs) => Vec::from_iter(proofs.iter().map(ToString::to_string)).join("\n"),
        Err(error) => error.message,
    }
}

#[test]
fn a_fact_is_explained_by_how_it_came_about() {
    assert_snapshot!(why(None, "(at 1)"), @"(init (at 1))  stated on line 1");
    assert_snapshot!(why(Some("(go 2)"), "(true (AT ?where))"), @"
    (next (at 2))  by the rule on line 6
      (does a (go 2))  the move made
    ");
}

#[test]
fn a_move_is_explained_whether_or_not_it_is_legal() {
    assert_snapshot!(why(None, "(go 2)"), @"
    (legal a (go 2))  by the rule on line 5
      (true (at 1))  in the state
      (road 1 2)  stated on line 2
      (not (true (seen 2)))
    ");
    assert_snapshot!(why(Some("(go 2)"), "(go 1)"), @"
    (legal a (go 1))  does not hold
      (not (true (seen 1)))  fails in the rule on line 5
    ");
}

#[test]
fn a_proof_never_goes_round_in_a_circle() {
    assert_snapshot!(why(None, "(goal a ?points)"), @"
    (goal a 100)  by the rule on line 9
      (reach 3)  by the rule on line 3
        (reach 2)  by the rule on line 3
          (reach 1)  by the rule on line 4
            (true (at 1))  in the state
          (road 1 2)  stated on line 2
        (road 2 3)  stated on line 2
    ");
}

#[test]
fn unclear_questions_are_refused() {
    assert_eq!(why(None, "(fly 1)"), "cannot explain `(fly 1)`: the rules have no such thing");
    assert_eq!(why(None, "at 1"), "cannot explain `at 1`: it is not one sentence");
    assert_eq!(why(None, "(at 99)"), "(init (at 99))  does not hold");
}

#[test]
fn a_sentence_about_the_moves_is_explained_by_the_last_step() {
    let sheet = format!("{SHEET}\n(<= (left ?x) (does a (go ?y)) (true (at ?x)))");
    assert_snapshot!(why_in(&sheet, Some("(go 2)"), "(left ?x)"), @"
    (left 1)  by the rule on line 10
      (does a (go 2))  the move made
      (true (at 1))  in the state
    ");
}

#[test]
fn one_way_to_meet_a_rule_is_enough() {
    let digits: String = (0..40).map(|digit| format!("(d {digit})")).collect();
    let conditions: String = (0..8).map(|place| format!("(d ?x{place})")).collect();
    let sheet = format!("(role a) (legal a go) {digits} (<= (next off) {conditions})");
    assert_eq!(why_in(&sheet, Some("go"), "off").matches("(d 0)").count(), 8);
}

#[test]
fn the_condition_that_fails_is_found_wherever_it_stands() {
    for (length, place) in [(1, 0), (2, 0), (2, 1), (5, 2), (5, 4), (9000, 7777)] {
        let conditions: String =
            (0..length).map(|at| if at == place { "(d 2)" } else { "(d 1)" }).collect();
        let sheet = format!("(role a) (d 1) (<= terminal {conditions})");
        let expected = "terminal  does not hold\n  (d 2)  fails in the rule on line 1";
        assert_eq!(why_in(&sheet, None, "terminal"), expected);
    }
}
