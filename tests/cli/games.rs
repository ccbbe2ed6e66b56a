//! What must hold for every bundled game, with no exceptions.

use std::sync::Arc;

use agon_analysis::State;
use agon_core::{Chance, Game, Language, Machine, Move, Seats, Seed, Stream};

use crate::support::{Folder, agon};

fn each_game(test: impl Fn(&str, &Arc<dyn Game>)) {
    for name in agon_games::names() {
        // The name is shown with the output of a test that fails.
        println!("{name}");
        test(name, &agon_runner::rules::load(name, &[]).unwrap_or_else(|error| panic!("{error}")));
    }
}

fn random_moves(game: &dyn Game, machine: &mut dyn Machine, stream: &mut Stream) -> Vec<Move> {
    let mut moves = vec![Move::default(); game.info().seats.len()];
    for seat in machine.acting().iter() {
        moves[seat] = machine.random_move(seat, stream).unwrap().unwrap();
    }
    moves
}

fn saved(machine: &mut dyn Machine) -> Vec<u8> {
    let mut snapshot = Vec::new();
    machine.save(&mut snapshot);
    snapshot
}

/// Calls `visit` in the states of a few random matches, the last ones included.
fn each_state(game: &dyn Game, mut visit: impl FnMut(&mut dyn Machine, u32, &mut Stream)) {
    let mut machine = game.machine();
    for seed in (0..3).map(Seed) {
        let (mut chance, mut stream) = (Chance::of_match(seed), seed.stream("test", 0));
        machine.start(&mut chance).unwrap();
        for step in 0.. {
            if step < 40 || step % 50 == 0 || machine.is_terminal() {
                visit(&mut *machine, step, &mut stream);
            }
            if machine.is_terminal() {
                break;
            }
            assert!(step < 100_000, "the match does not end");
            let moves = random_moves(game, &mut *machine, &mut stream);
            machine.step(&moves, Seats::NONE, &mut chance).unwrap();
        }
    }
}

#[test]
fn check_passes() {
    each_game(|name, _| {
        let report =
            agon(&["check", name, "--matches", "40", "--max-states", "2000", "--json"]).json();
        assert_eq!(report["passed"], true, "{report}");
    });
}

#[test]
fn forks_are_independent_and_go_on_alike() {
    each_game(|_, game| {
        let game = &**game;
        let mut forks = [game.machine(), game.machine()];
        each_state(game, |machine, step, stream| {
            let (snapshot, state) = (saved(machine), State::of(game, machine, &[]).unwrap());
            for fork in &mut forks {
                fork.load(&snapshot);
                assert_eq!(State::of(game, &mut **fork, &[]).unwrap(), state);
            }
            if !state.terminal {
                forks[0].playouts(2, 20, step % 2 == 0, stream).unwrap();
                let moves = random_moves(game, &mut *forks[1], stream);
                for fork in &mut forks {
                    assert_eq!(saved(&mut **fork), snapshot);
                    fork.step(&moves, Seats::NONE, &mut Chance::of_match(Seed(7))).unwrap();
                }
                assert_eq!(saved(&mut *forks[0]), saved(&mut *forks[1]));
            }
            assert_eq!(saved(machine), snapshot);
        });
    });
}

#[test]
fn a_guess_keeps_what_the_seat_sees() {
    each_game(|_, game| {
        assert!(game.info().can_guess || !game.info().has_secrets, "bots cannot look ahead");
        let mut fork = game.machine();
        each_state(&**game, |machine, _, stream| {
            for seat in machine.acting().iter() {
                fork.load(&saved(machine));
                fork.guess(seat, &mut Chance::of_match(stream.seed())).unwrap();
                assert_eq!(fork.facts(Some(seat)).unwrap(), machine.facts(Some(seat)).unwrap());
            }
        });
    });
}

#[test]
fn listed_moves_are_legal_and_read_back() {
    each_game(|_, game| {
        let mut moves = Vec::new();
        each_state(&**game, |machine, _, _| {
            for seat in 0..game.info().seats.len() {
                machine.legal(seat, &mut moves).unwrap();
                assert_eq!(moves.is_empty(), !machine.acting().contains(seat));
                for mv in moves.iter().step_by(moves.len() / 50 + 1) {
                    let value = game.move_value(*mv);
                    assert!(machine.is_legal(seat, *mv).unwrap(), "{value}");
                    assert_eq!(game.move_from(&value), Some(*mv));
                    assert_eq!(game.read_move(&mut value.to_string().as_str()), Some(*mv));
                }
            }
        });
    });
}

#[test]
fn scores_are_in_range() {
    each_game(|name, game| {
        // Rules declare no range, so these are taken from the games' comments.
        let range = match name {
            "snake" | "snake3d" => 0..=20,
            "leduc" => -13 * 100..=13 * 100,
            "tron" => 1..=20 * 20,
            _ => 0..=100,
        };
        each_state(&**game, |machine, _, _| {
            let scores = machine.scores().unwrap();
            assert_eq!(scores.len(), game.info().seats.len());
            assert!(scores.iter().all(|score| range.contains(&score.points)), "{scores:?}");
        });
    });
}

#[test]
fn replays_verify_and_end_with_the_result() {
    each_game(|name, _| {
        let folder = Folder::new();
        let result =
            folder.agon(&["play", name, "--seed", "3", "--replay", "a.replay", "--json"]).json();
        let states = folder.agon(&["replay", "a.replay", "--json"]).json_lines();
        assert_eq!(result["steps"], states.len() - 1);
        let shown = folder.agon(&["watch", "a.replay", "--html=a.html", "--svg=a.svg"]).exits(0);
        assert!(!shown.stderr.contains("warning"), "{}", shown.stderr);
        for (seat, played) in result["seats"].as_array().unwrap().iter().enumerate() {
            assert_eq!(played["faults"], serde_json::json!([]));
            assert_eq!(played["score"], states[states.len() - 1]["scores"][seat]);
        }
    });
}

#[test]
fn the_scene_draws() {
    each_game(|_, game| {
        let info = game.info();
        assert!(info.draws || info.source.language == Language::Gdl, "it has no observer");
        each_state(&**game, |machine, _, _| {
            assert_eq!(agon_viewer::drawing_problems(&**game, machine), [""; 0]);
            for viewer in (0..info.seats.len()).map(Some).chain([None]) {
                assert_eq!(machine.scene(viewer).unwrap().is_empty(), !info.draws);
            }
        });
    });
}

#[test]
fn the_game_is_listed_and_described() {
    let list = agon(&["list", "--json"]).json();
    each_game(|name, game| {
        let listed =
            list["games"].as_array().unwrap().iter().find(|item| item["name"] == name).unwrap();
        assert!(listed["summary"].as_str().unwrap().ends_with('.'), "{listed}");
        let described = agon(&["describe", listed["name"].as_str().unwrap(), "--json"]).json();
        assert_eq!(described["seats"], serde_json::json!(game.info().seats));
        assert_ne!(described["doc"], "");
    });
}
