//! `peers model|battlesnake SECONDS` plays random matches, and prints how many moves of one snake
//! that came to per second, and per match.
//!
//! It is an example because `cargo install --git` refuses a repository in which two packages have
//! a binary.

#[allow(dead_code, reason = "the tests read more of the model")]
#[path = "../../../tests/cli/snake_model.rs"]
mod snake_model;

use std::time::{Duration, Instant};

use battlesnake_game_types::compact_representation::StandardCellBoard4Snakes11x11 as Board;
use battlesnake_game_types::types::{
    RandomReasonableMovesGame, SimulableGame, SimulatorInstruments, StandardFoodPlaceableGame,
    VictorDeterminableGame, build_snake_id_map,
};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use snake_model::{Event, Model, Settings};

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [peer, seconds] = &arguments[..] else { panic!("usage: model|battlesnake SECONDS") };
    let time = Duration::from_secs_f64(seconds.parse().expect("a number of seconds"));
    match peer.as_str() {
        "model" => measure(time, model()),
        "battlesnake" => measure(time, battlesnake()),
        _ => panic!("there is no peer called {peer}"),
    }
}

fn measure(time: Duration, mut play: impl FnMut() -> u64) {
    let (began, mut matches, mut moves) = (Instant::now(), 0, 0);
    while began.elapsed() < time {
        moves += (0..1000).map(|_| play()).sum::<u64>();
        matches += 1000;
    }
    let per_second = moves as f64 / began.elapsed().as_secs_f64();
    println!(
        "{}",
        json!({"steps_per_second": per_second, "mean_length": moves as f64 / matches as f64})
    );
}

/// Agon's Snake with its default parameters and uniformly random moves, as `agon bench` plays it.
fn model() -> impl FnMut() -> u64 {
    const SIZE: i32 = 20;
    let bodies =
        [[(5, 5), (5, 4), (5, 3)], [(11, 16), (11, 17), (11, 18)], [(16, 5), (16, 4), (16, 3)]];
    let settings = Settings { width: SIZE, height: SIZE, target: 20, rounds: 500, hunger: false };
    let mut model = Model::new(settings);
    let place_vitamin = |model: &mut Model, random: &mut SmallRng| {
        let mut cells =
            std::iter::repeat_with(|| (random.random_range(1..=SIZE), random.random_range(1..=SIZE)));
        model.vitamin = cells.find(|cell| model.is_free(*cell));
    };
    let mut random = SmallRng::seed_from_u64(0);
    move || {
        let random = &mut random;
        model.start(&bodies, 0);
        place_vitamin(&mut model, random);
        let mut moves = 0;
        while !model.is_over() {
            if model.step((random.random::<u32>() >> 30) as usize) == Event::Ate {
                place_vitamin(&mut model, random);
            }
            moves += 1;
        }
        moves
    }
}

#[derive(Debug)]
struct Unobserved;

impl SimulatorInstruments for Unobserved {
    fn observe_simulation(&self, _: Duration) {}
}

/// Four snakes on the standard board, with the library's own random moves and food.
fn battlesnake() -> impl FnMut() -> u64 {
    let snakes = [(1, 1), (1, 9), (9, 1), (9, 9)].map(|(x, y)| {
        let (id, head) = (format!("{x}-{y}"), json!({"x": x, "y": y}));
        json!({"id": id, "name": id, "head": head, "body": [head, head, head], "health": 100})
    });
    let wire = serde_json::from_value(json!({
        "you": snakes[0],
        "board": {"width": 11, "height": 11, "food": [{"x": 5, "y": 5}], "snakes": snakes, "hazards": []},
        "turn": 0,
        "game": {"id": "bench", "ruleset": {"name": "standard", "version": "1"}, "timeout": 500},
    }))
    .expect("a valid game");
    let ids = build_snake_id_map(&wire);
    let start = Board::convert_from_game(wire, &ids).expect("a standard board");
    let mut random: peer_rand::rngs::SmallRng = peer_rand::SeedableRng::seed_from_u64(0);
    move || {
        let random = &mut random;
        let (mut board, mut moves) = (start, 0);
        while !board.is_over() {
            moves += board.alive_snake_count() as u64;
            let chosen =
                board.random_reasonable_move_for_each_snake(random).map(|(id, mv)| (id, [mv]));
            let next =
                board.simulate_with_moves(&Unobserved, chosen).next().expect("one joint move").1;
            board = next;
            board.place_food(random);
        }
        moves
    }
}
