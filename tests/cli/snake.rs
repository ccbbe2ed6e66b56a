//! `games/snake.asm` against the model, and its fairness.

use std::collections::BTreeMap;
use std::sync::Arc;

use agon_core::{Chance, Game, Machine, Move, Seats, Seed, Stream, Type, Value};

use crate::snake_model::{DIRECTIONS, Event, Model, Position, Settings};

const USUAL: Settings = Settings { width: 20, height: 20, target: 20, rounds: 500, hunger: false };

/// The rules and the model, side by side.
struct Pair {
    game: Arc<dyn Game>,
    machine: Box<dyn Machine>,
    model: Model,
    directions: [Move; 4],
    chance: Chance,
    stream: Stream,
}

impl Pair {
    fn new(seats: usize, settings: Settings) -> Pair {
        let Settings { width, height, target, rounds, hunger } = settings;
        let set = format!(
            "seats={seats} width={width} height={height} target={target} rounds={rounds} hunger={hunger}"
        );
        let set = set.split(' ').filter_map(|setting| setting.split_once('='));
        let set: Vec<_> = set.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let game =
            agon_runner::rules::load("snake", &set).unwrap_or_else(|error| panic!("{error}"));
        Pair {
            machine: game.machine(),
            model: Model::new(settings),
            directions: DIRECTIONS.map(|(name, _)| game.move_from(&Value::symbol(name)).unwrap()),
            chance: Chance::first_outcome(),
            stream: Seed(0).stream("test", 0),
            game,
        }
    }

    fn seats(&self) -> usize {
        self.game.info().seats.len()
    }

    /// A public function's value, as a bot reads it.
    fn read(&mut self, name: &str, arguments: &[i64]) -> Value {
        let functions = &self.game.info().functions;
        let index = functions.iter().position(|function| function.name == name).unwrap();
        let result: &Type = &functions[index].result;
        let mut words = vec![0; result.width()];
        self.machine.call(index, Some(0), arguments, &mut words).unwrap();
        result.decode(&words)
    }

    fn position(&mut self, name: &str, arguments: &[i64]) -> Option<Position> {
        match self.read(name, arguments) {
            Value::Undef => None,
            Value::Tuple(fields) => match fields[..] {
                [Value::Int(x), Value::Int(y)] => Some((x as i32, y as i32)),
                _ => panic!("{name} has the fields {fields:?}"),
            },
            other => panic!("{name} is {other}"),
        }
    }

    /// The model takes its start from the rules, once that has proved to be a proper one.
    fn start(&mut self, seed: Seed) {
        (self.chance, self.stream) = (Chance::of_match(seed), seed.stream("test", 0));
        self.machine.start(&mut self.chance).unwrap();
        let seats = 0..self.seats() as i64;
        let body = |seat| [1, 2, 3].map(|i| self.position("cell", &[seat, i]).unwrap());
        let bodies: Vec<_> = seats.map(body).collect();
        let mut cells = bodies.concat();
        cells.sort_unstable();
        assert!(cells.is_sorted_by(|a, b| a < b), "snakes overlap: {bodies:?}");
        for body in &bodies {
            assert!(body.iter().all(|cell| self.model.is_inside(*cell)));
            assert!(body.is_sorted_by(|a, b| distance(*a, *b) == 1), "{body:?} is not joined");
        }
        self.model.start(&bodies, self.machine.acting().iter().next().unwrap());
        self.take_vitamin();
    }

    /// A new vitamin is on a free cell, if there is one.
    fn take_vitamin(&mut self) {
        self.model.vitamin = self.position("vitaminPos", &[]);
        let Settings { width, height, .. } = self.model.settings;
        let taken: usize = self.model.snakes.iter().map(|snake| snake.cells.len()).sum();
        match self.model.vitamin {
            Some(cell) => assert!(self.model.is_free(cell), "the vitamin is on {cell:?}"),
            None => assert_eq!(taken as i32, width * height),
        }
    }

    fn step(&mut self, direction: usize, forfeits: Seats) -> Event {
        let moves = vec![self.directions[direction]; self.seats()];
        self.machine.step(&moves, forfeits, &mut self.chance).unwrap();
        forfeits.iter().for_each(|seat| self.model.snakes[seat].forfeited = true);
        let event = self.model.step(direction);
        if event == Event::Ate {
            self.take_vitamin();
        }
        event
    }

    /// Mostly towards the vitamin or a tail by a way that does no harm, and now and then anywhere.
    fn choose(&mut self, hunts: bool, whims: u64) -> usize {
        let (model, turn) = (&self.model, self.stream.below(4) as usize);
        if self.stream.below(100) < whims {
            return turn;
        }
        let others = model.snakes.iter().enumerate().filter(|(seat, _)| *seat != model.turn);
        let tails = others.filter_map(|(_, snake)| snake.cells.back().copied()).filter(|_| hunts);
        let goals: Vec<Position> = tails.chain(model.vitamin).collect();
        let cost = |direction: &usize| {
            let cell = model.ahead(*direction);
            let way = goals.iter().map(|goal| distance(cell, *goal)).min();
            (way != Some(0) && !model.is_free(cell), way)
        };
        (0..4).map(|direction| (direction + turn) % 4).min_by_key(cost).unwrap()
    }

    fn assert_equal(&mut self) {
        assert_eq!(self.machine.is_terminal(), self.model.is_over());
        let turn = (!self.model.is_over()).then_some(self.model.turn);
        assert_eq!(self.machine.acting(), turn.into_iter().collect());
        assert_eq!(self.position("vitaminPos", &[]), self.model.vitamin);
        let mut still_in = Vec::new();
        for seat in 0..self.seats() {
            let (snake, word) = (self.model.snakes[seat].clone(), seat as i64);
            let size = snake.cells.len();
            assert_eq!(self.read("size", &[word]), Value::Int(size as i64));
            for i in 0..self.model.settings.target.min(size + 1) {
                assert_eq!(
                    self.position("cell", &[word, i as i64 + 1]),
                    snake.cells.get(i).copied()
                );
            }
            if size > 0 {
                assert_eq!(self.position("getHead", &[word]), snake.cells.front().copied());
                assert_eq!(self.position("getTail", &[word]), snake.cells.back().copied());
                assert_eq!(self.read("hungry", &[word]), Value::Bool(snake.hungry));
                still_in.push(Value::symbol(&self.game.info().seats[seat]));
            }
        }
        assert_eq!(self.read("setOfSnakes", &[]), Value::Set(still_in));
        if turn.is_some() {
            let cell = self.model.ahead(self.stream.below(4) as usize);
            let inside = self.model.is_inside(cell);
            let is_tail = self.model.snakes.iter().any(|snake| snake.cells.back() == Some(&cell));
            let is_free = !inside || self.model.is_free(cell);
            for (name, truth) in
                [("insideLimits", inside), ("isFreeOfSnakes", is_free), ("isSnakeTail", is_tail)]
            {
                assert_eq!(
                    self.read(name, &[cell.0.into(), cell.1.into()]),
                    Value::Bool(truth),
                    "{name}"
                );
            }
        }
    }

    /// The score is the size; of those that are out, the one that lasted longer ranks higher.
    fn assert_same_ranking(&mut self) {
        let scores = self.machine.scores().unwrap();
        let snakes = || scores.iter().zip(&self.model.snakes);
        for (score, snake) in snakes() {
            assert_eq!(score.points, snake.cells.len() as i64);
            for (other_score, other) in snakes() {
                let standings = [snake, other].map(|snake| (snake.cells.len(), snake.out_at));
                assert_eq!(score.cmp(other_score), standings[0].cmp(&standings[1]));
            }
        }
    }
}

fn distance(a: Position, b: Position) -> i32 {
    (a.0 - b.0).abs() + (a.1 - b.1).abs()
}

#[test]
fn the_rules_agree_with_the_model_step_by_step() {
    let small =
        |width, height, target, hunger| Settings { width, height, target, rounds: 40, hunger };
    let mut events = BTreeMap::<Event, u32>::new();
    let mut endings = BTreeMap::<String, u32>::new();
    for (seats, settings, matches) in [
        (3, USUAL, 60),
        (2, small(5, 5, 6, false), 600),
        (3, small(7, 12, 8, true), 400),
        (4, small(9, 6, 10, false), 400),
        (5, small(5, 5, 30, true), 400),
        (6, small(13, 5, 7, false), 200),
        (7, small(8, 8, 5, true), 200),
        (8, small(8, 9, 12, false), 200),
        (2, Settings { width: 70, height: 33, ..small(0, 0, 4, true) }, 100),
    ] {
        let mut pair = Pair::new(seats, settings);
        for seed in 0..matches {
            pair.start(Seed(seed));
            pair.assert_equal();
            while !pair.model.is_over() {
                let direction = pair.choose(seed % 2 == 0, [0, 5, 30][seed as usize % 3]);
                let forfeits = (seed % 5 == 0 && pair.stream.below(30) == 0)
                    .then(|| pair.stream.below(seats as u64) as usize);
                *events.entry(pair.step(direction, forfeits.into_iter().collect())).or_default() +=
                    1;
                pair.assert_equal();
            }
            pair.assert_same_ranking();
            *endings.entry(pair.machine.ending().unwrap()).or_default() += 1;
        }
    }
    let is_common = |count: &u32| *count >= 100;
    assert!(events.len() == 8 && events.values().all(is_common), "{events:?}");
    assert!(endings.len() == 3 && endings.values().all(is_common), "{endings:?}");
}

#[test]
fn between_two_turns_of_a_snake_every_other_has_one() {
    let mut pair = Pair::new(8, Settings { width: 8, height: 8, ..USUAL });
    let mut rounds = 0;
    for seed in 0..300 {
        pair.start(Seed(seed));
        let mut turns = Vec::new();
        while let Some(seat) = pair.machine.acting().iter().next() {
            assert_eq!(pair.machine.acting().len(), 1);
            if let Some(last) = turns.iter().rposition(|earlier| *earlier == seat) {
                for other in (0..8).filter(|other| *other != seat) {
                    let between = turns[last..].iter().filter(|turn| **turn == other).count();
                    let is_out = pair.read("size", &[other as i64]) == Value::Int(0);
                    assert!(between == 1 || between == 0 && is_out, "{other} in {turns:?}");
                }
                rounds += 1;
            }
            turns.push(seat);
            let direction = pair.choose(true, 40);
            pair.step(direction, Seats::NONE);
        }
    }
    assert!(rounds > 10_000, "{rounds}");
}

#[test]
fn no_seat_wins_more_among_identical_bots() {
    const MATCHES: u32 = 10_000;
    let mut pair = Pair::new(3, Settings { target: 6, ..USUAL });
    let mut wins = [0.0; 3];
    for seed in 0..MATCHES {
        pair.start(Seed(seed.into()));
        while !pair.model.is_over() {
            let direction = pair.choose(false, 0);
            pair.step(direction, Seats::NONE);
        }
        let scores = pair.machine.scores().unwrap();
        let winners: Vec<_> =
            (0..3).filter(|seat| scores.iter().max() == Some(&scores[*seat])).collect();
        winners.iter().for_each(|seat| wins[*seat] += 1.0 / winners.len() as f64);
    }
    let fair = f64::from(MATCHES) / 3.0;
    let chi_squared: f64 = wins.iter().map(|wins| (wins - fair).powi(2) / fair).sum();
    // Fair seats exceed this once in a thousand times.
    assert!(chi_squared < 13.8, "{wins:?}");
}
