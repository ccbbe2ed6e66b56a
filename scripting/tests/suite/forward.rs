//! Looking ahead.

use agon_core::FaultKind::{Error, Fuel};
use agon_core::{Language, Source};

use crate::support::*;

/// Counts the paths of four moves, and the different states at their ends.
const COUNT: &str = "
    if game.step > 1 then return end
    local paths, states, seen = 0, 0, {}
    local function walk(state, depth)
      if depth == 0 then
        paths = paths + 1
        if not seen[state.hash()] then seen[state.hash()], states = true, states + 1 end
      else
        for _, move in ipairs(state.legal()) do walk(state.after(move), depth - 1) end
      end
    end
    walk(game.fork(), 4)
    print(paths, states)";

#[test]
fn search_sees_the_same_game_in_both_rule_languages() {
    for name in ["tictactoe", "tictactoe_gdl"] {
        let mut harness = Harness::new(&compile(source(name)));
        harness.limits.fuel = 100_000_000;
        assert_eq!(printed(&harness.alone(&deciding(COUNT), 1)), "3024 756", "{name}");
    }
}

#[test]
fn a_state_has_the_games_functions_and_never_changes() {
    let body = "
        if game.step > 1 then return end
        local start = game.fork()
        local one, other = start.after(4), start:after(2)
        local won = one.after(1).after(4).after(1).after(4).after(1).after(4)
        print(one.filled(4), other.filled(4), start.filled(4), game.filled(4), one.turn, one.me)
        print(won.terminal, won.turn, #won.legal(), won.winner, won.score(), won.score('yellow'))
        print(won.playouts(3).red, one.discs('red')[1], start.hash() == game.hash())";
    let expected = "1 0 0 0 yellow red\ntrue nil 0 red 100 0\n100.0 (4, 1) true";
    prints(&compile(source("connect4")), body, expected);
}

#[test]
fn simultaneous_seats_each_take_a_move() {
    let tron = compile(source("tron"));
    let body = "
        local both, one = game.after('north', 'south'), game.after('north')
        print(#game.acting, both.head('blue'), both.head('orange'), one.head('blue'), one.turn)";
    prints(&tron, body, "2 (5, 11) (16, 10) (5, 11) blue");
    faults(
        &tron,
        "game.after('north', 'north', 'north')",
        Error,
        "one for each acting seat: blue, orange",
    );
}

#[test]
fn a_wrong_simulated_move_is_only_an_error() {
    let connect4 = compile(source("connect4"));
    faults(&connect4, "game.after(9)", Error, "9 is not a legal move for red in this state");
    faults(&connect4, "local s = game while true do s = s.after() end", Error, "the match is over");
    faults(&connect4, "game.playouts(0)", Error, "`count` must be an integer from 1 up, not 0");
    prints(&connect4, "print((pcall(game.after, 9)))", "false");
}

#[test]
fn playouts_give_mean_scores_and_cost_fuel() {
    // Under random play the first player wins 58.49% of tic-tac-toe and draws 12.70%.
    for name in ["tictactoe", "tictactoe_gdl"] {
        let mut harness = Harness::new(&compile(source(name)));
        harness.limits.fuel = 1 << 40;
        let bot = deciding("if game.step == 1 then print(game.playouts(20000).x) end");
        let seat = harness.alone(&bot, 1);
        let mean: f64 = printed(&seat).parse().unwrap();
        assert!((mean - 64.84).abs() < 1.5, "{name}: {mean}");
        assert!(seat.decisions[0] > 20_000 * 7 * harness.game.info().weight);
        faults(&harness.game, "game.playouts(1 << 60)", Fuel, "out of fuel");
    }
}

#[test]
fn a_fork_does_not_know_future_chance() {
    let dice = asm("module Dice
          seats 1
          public dynamic rolled : 1..1000
          controlled roll : Seat -> Bool
          agent for each Seat choose n in 1..1000 do rolled := n end end
          terminal = rolled != undef
          score(s) = if rolled = undef then 0 else rolled end
        end");
    let harness = Harness::new(&dice);
    let (seer, blind) = (deciding("print(game.after(true).rolled)"), deciding(""));
    let mut foreseen = 0;
    for seed in 0..30 {
        let seat = harness.alone(&seer, seed);
        foreseen += u32::from(printed(&seat) == seat.score.points.to_string());
        assert_eq!(seat.score, harness.alone(&blind, seed).score, "looking ahead changed the roll");
    }
    assert!(foreseen <= 1);
}

#[test]
fn going_back_and_forth_between_gdl_states_is_paid_for() {
    let harness = Harness::new(&compile(source("tictactoe_gdl")));
    let cost = |second: &str| {
        let body = format!(
            "local one, other = game.fork(), game.after()
             for _ = 1, 100 do local _, _ = one.acting, {second}.acting end"
        );
        harness.alone(&deciding(&body), 1).decisions[0]
    };
    assert!(cost("other") - cost("one") > 190 * harness.game.info().weight);
}

#[test]
fn a_look_ahead_on_the_prover_pays_for_its_work_alike_in_every_match() {
    // The counter rules out a network. From the tenth step on, `terminal` tries `size` cubed ways.
    let harness = |size: u32| {
        let cells: String = (0..size).map(|cell| format!("(cell {cell})")).collect();
        let text = format!(
            "(role a) (legal a go) (goal a 0) (init (n 0)) (<= (next (n (s ?x))) (true (n ?x)))
            {cells} (<= (place ?x) (cell ?x))
            (<= terminal (true (n (s (s (s (s (s (s (s (s (s (s ?n))))))))))))
                (place ?x) (place ?y) (place ?z) (not (distinct (f ?x ?y ?z) ?n)))"
        );
        let mut harness = Harness::new(&compile(Source::new(Language::Gdl, "slow.kif", &text)));
        harness.limits.steps = 1;
        harness
    };
    let bot = deciding("local s = game for _ = 1, 10 do s = s.after() end");
    let small = harness(20);
    let program = small.compile(&bot);
    let [first, second] = [1, 1].map(|seed| small.play(&[&program], seed).seats.remove(0));
    assert!(first.faults.is_empty() && first.fuel() > 20 * 20 * 20, "{first:?}");
    assert_eq!(first.fuel(), second.fuel());

    let mut huge = harness(2000);
    huge.limits.fuel = 50_000;
    has_fault(&huge.alone(&bot, 1), Fuel, "out of fuel");
}

#[test]
fn a_simulated_move_pays_for_the_proof_that_it_is_legal() {
    let cells: String = (0..2000).map(|cell| format!("(cell {cell})")).collect();
    let text = format!(
        "(role a) (legal a go) (goal a 0) (init (n 0)) (<= (next (n (s ?x))) (true (n ?x)))
        {cells} (<= (place ?x) (cell ?x)) (<= terminal (true (n never)))
        (<= (legal a jump) (true (n (s (s (s (s (s (s (s (s (s (s ?n))))))))))))
            (place ?x) (place ?y) (place ?z) (not (distinct (f ?x ?y ?z) ?n)))"
    );
    let mut harness = Harness::new(&compile(Source::new(Language::Gdl, "slow.kif", &text)));
    (harness.limits.steps, harness.limits.fuel) = (1, 50_000);
    for last in ["", "'jump'", "'no move'"] {
        let bot = format!("local s = game for _ = 1, 10 do s = s.after('go') end s.after({last})");
        has_fault(&harness.alone(&deciding(&bot), 1), Fuel, "out of fuel");
    }
}
