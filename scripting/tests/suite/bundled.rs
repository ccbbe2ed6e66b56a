//! The bots that come with Agon.

use agon_core::{Language, Source};

use crate::support::*;

#[test]
fn every_bot_plays_every_game_that_it_is_for_without_a_fault() {
    for name in agon_games::names() {
        let mut harness = Harness::new(&compile(source(name)));
        harness.limits.steps = 12;
        for bot in agon_bots::for_game(name) {
            let submission = agon_scripting::Submission::single(bot.file(), bot.text);
            assert_eq!(harness.alone(&submission, 1).faults, [], "{} in {name}", bot.path);
        }
    }
}

#[test]
fn general_bots_cope_with_a_huge_move_type() {
    let game = asm("module Lottery
          seats 2
          dynamic rounds : 0..4 = 0
          controlled ticket : Seat -> (a : 1..1000, b : 1..1000, c : 1..1000)
          agent for each Seat rounds := rounds + 1 end
          terminal = rounds = 4
          score(s) = 0
        end");
    let harness = Harness::new(&game);
    for name in ["random", "mcts", "alphabeta"] {
        let record = harness.play(&[&harness.bundled(name), &harness.bundled("random")], 1);
        assert_eq!((record.seats[0].faults.len(), record.move_texts.len()), (0, 4), "{name}");
    }
}

#[test]
fn the_snake_bots_form_a_ladder() {
    let harness = Harness::new(&compile(source("snake").with("seats", 2)));
    for pair in ["random", "greedy", "pathfinder", "hunter"].windows(2) {
        let [wins, _, losses] =
            harness.duel(&harness.bundled(pair[1]), &harness.bundled(pair[0]), 40);
        assert!(wins >= 2 * losses.max(10), "{pair:?}: {wins} to {losses}");
    }
}

#[test]
fn the_snake_bots_cope_with_a_large_board_and_little_fuel() {
    let board = source("snake").with("seats", 2).with("width", 200).with("height", 200);
    let mut harness = Harness::new(&compile(board.with("rounds", 10)));
    harness.limits.fuel = 20_000;
    for name in ["pathfinder", "hunter"] {
        let bot = harness.bundled(name);
        let seats = harness.play(&[&bot, &bot], 1).seats;
        assert!(
            seats.iter().all(|seat| seat.faults.is_empty() && seat.score.points >= 3),
            "{name}"
        );
    }
}

#[track_caller]
fn mcts_beats_random(rules: Source) {
    let harness = Harness::new(&compile(rules));
    let [wins, ..] = harness.duel(&harness.bundled("mcts"), &harness.bundled("random"), 40);
    assert!(wins >= 38, "{wins} of 40");
}

#[test]
fn mcts_wins_connect_four() {
    mcts_beats_random(source("connect4"));
}

#[test]
#[ignore = "needs AGON_SHARED"]
fn mcts_wins_connect_four_in_gdl() {
    let path = format!("{}/gdl/games/connect4.kif", std::env::var("AGON_SHARED").unwrap());
    let text = std::fs::read_to_string(path).unwrap();
    mcts_beats_random(Source::new(Language::Gdl, "connect4.kif", &text));
}

#[test]
fn alpha_beta_never_loses_tic_tac_toe() {
    for name in ["tictactoe", "tictactoe_gdl"] {
        let harness = Harness::new(&compile(source(name)));
        let alphabeta = harness.bundled("alphabeta");
        for (opponent, matches) in [("random", 40), ("mcts", 10), ("alphabeta", 10)] {
            let [_, _, losses] = harness.duel(&alphabeta, &harness.bundled(opponent), matches);
            assert_eq!(losses, 0, "{name} against {opponent}");
        }
    }
}

#[test]
fn searching_bots_win_a_simultaneous_game() {
    let mut harness = Harness::new(&compile(source("tron")));
    harness.limits.fuel /= 10;
    for name in ["mcts", "alphabeta"] {
        let [wins, ..] = harness.duel(&harness.bundled(name), &harness.bundled("random"), 10);
        assert!(wins >= 9, "{name} won {wins} of 10");
    }
}

#[test]
fn searching_bots_solve_a_puzzle() {
    for game in ["river", "river_asm"] {
        let harness = Harness::new(&compile(source(game)));
        for name in ["mcts", "alphabeta"] {
            let record = harness.play(&[&harness.bundled(name)], 1);
            assert_eq!(record.seats[0].score.points, 100, "{name} in {game}");
        }
    }
}

#[test]
fn searching_bots_win_among_many_seats() {
    let mut harness = Harness::new(&compile(source("snake").with("seats", 6).with("rounds", 40)));
    harness.limits.fuel /= 10;
    for name in ["mcts", "alphabeta"] {
        let (bot, random) = (harness.bundled(name), harness.bundled("random"));
        for seed in 0..3 {
            let record = harness.play(&[&random, &random, &bot, &random, &random, &random], seed);
            assert_eq!((record.seats[2].rank, record.seats[2].log.len()), (1, 0), "{name}");
        }
    }
}

#[test]
fn searching_bots_spread_a_cap_over_the_match() {
    let mut harness = Harness::new(&compile(source("connect4")));
    harness.limits.match_fuel = Some(2_000_000);
    for name in ["mcts", "alphabeta"] {
        let [wins, ..] = harness.duel(&harness.bundled(name), &harness.bundled("random"), 6);
        assert!(wins >= 5, "{name}");
    }
}
