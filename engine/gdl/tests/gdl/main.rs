//! Tests of the GDL engine through its public interface.

mod corpus;
mod explanations;
mod mistakes;
mod play;
mod random_sheets;

use std::sync::Arc;

use agon_core::{Chance, Game, Language, Machine, Move, Playouts, RuleError, Seats, Seed, Source};
use agon_gdl::Evaluation;

fn source(text: &str) -> Source {
    Source::new(Language::Gdl, "game.kif", text)
}

fn bundled(name: &str) -> &'static str {
    agon_games::find(name).unwrap().1
}

/// The sheet's initial state on each path.
fn tables(text: &str) -> [TestMatch; 2] {
    [Evaluation::Prover, Evaluation::Network].map(|path| TestMatch::on(path, text))
}

/// A game and one of its machines, with moves and facts as text.
struct TestMatch {
    game: Arc<dyn Game>,
    machine: Box<dyn Machine>,
}

impl TestMatch {
    fn new(game: Arc<dyn Game>) -> TestMatch {
        let mut table = TestMatch { machine: game.machine(), game };
        table.restart();
        table
    }

    fn on(path: Evaluation, text: &str) -> TestMatch {
        let game = agon_gdl::compile_for(source(text), path);
        TestMatch::new(game.unwrap_or_else(|errors| panic!("{errors}")))
    }

    fn playouts(
        &mut self,
        count: u64,
        steps: u32,
        batched: bool,
        seed: u128,
    ) -> Result<Playouts, RuleError> {
        self.machine.playouts(count, steps, batched, &mut Seed(seed).stream("test", 0))
    }

    fn legal_texts(&mut self, seat: usize) -> Vec<String> {
        self.legal()[seat].iter().map(|mv| self.game.move_value(*mv).to_string()).collect()
    }

    fn restart(&mut self) {
        self.machine.start(&mut Chance::first_outcome()).unwrap();
    }

    fn legal(&mut self) -> Vec<Vec<Move>> {
        let mut legal = vec![Vec::new(); self.game.info().seats.len()];
        for (seat, moves) in legal.iter_mut().enumerate() {
            self.machine.legal(seat, moves).unwrap();
        }
        legal
    }

    fn read(&self, mut text: &str) -> Vec<Move> {
        std::iter::from_fn(|| self.game.read_move(&mut text)).collect()
    }

    fn step(&mut self, moves: &[Move]) {
        self.machine.step(moves, Seats::NONE, &mut Chance::first_outcome()).unwrap();
    }

    fn play(&mut self, text: &str) {
        let moves = self.read(text);
        assert_eq!(moves.len(), self.game.info().seats.len(), "{text}");
        for (seat, mv) in moves.iter().enumerate() {
            assert!(self.machine.is_legal(seat, *mv).unwrap(), "{text}");
        }
        self.step(&moves);
    }

    fn facts(&mut self) -> Vec<String> {
        self.machine.facts(None).unwrap().iter().map(ToString::to_string).collect()
    }

    fn points(&mut self) -> Vec<i64> {
        self.machine.scores().unwrap().iter().map(|score| score.points).collect()
    }

    fn snapshot(&mut self) -> Vec<u8> {
        let mut snapshot = Vec::new();
        self.machine.save(&mut snapshot);
        snapshot
    }

    /// The number of paths of each length from the current state.
    fn perft(&mut self, depth: usize) -> Vec<u64> {
        let mut level = std::collections::HashMap::from([(self.snapshot(), 1)]);
        let mut counts = vec![0; depth];
        for (length, count) in counts.iter_mut().enumerate() {
            for (state, paths) in std::mem::take(&mut level) {
                self.machine.load(&state);
                let legal = self.legal();
                let joint_moves: u64 = legal.iter().map(|moves| moves.len() as u64).product();
                *count += paths * joint_moves;
                for mut index in (0..joint_moves as usize).take_while(|_| length + 1 < depth) {
                    let digit = |moves: &Vec<Move>| {
                        let mv = moves[index % moves.len()];
                        index /= moves.len();
                        mv
                    };
                    self.machine.load(&state);
                    self.step(&Vec::from_iter(legal.iter().map(digit)));
                    *level.entry(self.snapshot()).or_default() += paths;
                }
            }
        }
        counts
    }
}
